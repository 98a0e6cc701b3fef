"""Keeps Ctrl-C from being lost, or taken for another error.

Python raises KeyboardInterrupt in whatever code is running. If a library called that code, it
may raise an error of its own instead, as DuckDB does, or go on as if nothing had happened.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Protocol, TypeAlias
from weakref import WeakSet, finalize

_Handler: TypeAlias = Callable[[int, FrameType | None], object]


class Stoppable(Protocol):
    def stop(self) -> None: ...


_stopped_by_interrupts: WeakSet[Stoppable] = WeakSet()


def stop_on_interrupt(work: Stoppable) -> None:
    """Let Ctrl-C reach work in a library's threads, while the main thread waits in that library.

    Only Python's own handler is replaced, by one that raises as it does, and only for as long as
    there is such work.
    """
    if work not in _stopped_by_interrupts:
        _stopped_by_interrupts.add(work)
        finalize(work, _restore_if_idle)
    _replace_handler(signal.default_int_handler, _stop_and_raise)


def _restore_if_idle() -> None:
    if not list(_stopped_by_interrupts):
        _replace_handler(_stop_and_raise, signal.default_int_handler)


def _replaceable_handler() -> _Handler | None:
    """Ctrl-C's handler, if it is a Python function and this thread may replace it."""
    handler = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    return handler if is_main and callable(handler) else None


def _replace_handler(old: _Handler, new: _Handler) -> None:
    if _replaceable_handler() is old:
        signal.signal(signal.SIGINT, new)


def _stop_and_raise(_number: int, _frame: FrameType | None) -> None:
    for work in list(_stopped_by_interrupts):
        work.stop()
    raise KeyboardInterrupt


@contextmanager
def interrupts_kept() -> Iterator[None]:
    """A block, or a function, that Ctrl-C has hit ends in KeyboardInterrupt."""
    handler = _replaceable_handler()
    if handler is None:
        yield
        return
    interrupted = False

    def pass_on(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        try:
            handler(number, frame)
        except KeyboardInterrupt:
            interrupted = True
            raise

    try:
        signal.signal(signal.SIGINT, pass_on)
        yield
    except Exception:
        if not interrupted:
            raise
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupted:
        raise KeyboardInterrupt


@contextmanager
def interrupts_put_off() -> Iterator[None]:
    """Ctrl-C waits for the end of a short block. NumPy cannot be loaded again once it is cut."""
    handler = _replaceable_handler()
    if handler is None:
        yield
        return
    arrived: list[int] = []
    try:
        signal.signal(signal.SIGINT, lambda number, _frame: arrived.append(number))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if arrived:
            signal.raise_signal(signal.SIGINT)
