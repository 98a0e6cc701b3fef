"""Ctrl-C, SIGTERM and SIGHUP: each stops the command, which tidies up and leaves in silence."""

import os
import signal
import sys
import threading
import time

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP")
_REPEAT_SECONDS = 0.2
_TIDYING_SECONDS = 10


class Signals:
    """Catches them from when it is made."""

    def __init__(self) -> None:
        self.status: int | None = None
        """The exit status for the first signal, once one has come."""
        self.command_is_running = True
        self._deadline = 0.0
        for number in (getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)):
            # Under nohup a hang-up is ignored, and in a script's background job, Ctrl-C.
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._stop)

    def _stop(self, number: int, _frame: object) -> None:
        if not self.command_is_running:
            os._exit(self.status or 128 + number)
        if self.status is None:
            self.status, self._deadline = 128 + number, time.monotonic() + _TIDYING_SECONDS
            # Python would print an interrupt that lands in a finalizer.
            sys.unraisablehook = lambda _: None
            threading.Thread(target=_repeat, args=[number], daemon=True).start()
            raise KeyboardInterrupt
        is_tidying = sys.exception() is not None
        if not is_tidying or time.monotonic() > self._deadline:
            raise KeyboardInterrupt


def _repeat(number: int) -> None:
    """A finalizer or a library may swallow the interrupt, so it comes until the process ends."""
    while True:
        time.sleep(_REPEAT_SECONDS)
        signal.raise_signal(number)
