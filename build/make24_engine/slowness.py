"""Tells the user, once, when solving is slow for want of the kernels."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from make24_engine.library import library, why_no_kernels

_PATIENCE_SECONDS = 2


class NoKernelsWarning(UserWarning):
    """The Python solver has been doing the kernels' work for a while."""


def no_kernels_notice() -> str | None:
    """What the user should know, if this install has no kernels."""
    if cause := why_no_kernels():
        return f"Without its compiled kernels, make24 uses a far slower Python solver. {cause}"
    return None


class _Stopwatch:
    """Adds up the time of all solving, as a file of hands takes long in many short steps."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._told = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        if self._told.locked() or library() is not None:
            yield
            return
        start = monotonic()
        timer = threading.Timer(_PATIENCE_SECONDS - self._seconds, self._tell)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            self._seconds += monotonic() - start
        if self._seconds > _PATIENCE_SECONDS:
            self._tell()

    def _tell(self) -> None:
        if self._told.acquire(blocking=False):
            warnings.warn(str(no_kernels_notice()), NoKernelsWarning, stacklevel=1)


slow_without_kernels = _Stopwatch().running
"""Marks a block, or a function, that the kernels would make quick."""
