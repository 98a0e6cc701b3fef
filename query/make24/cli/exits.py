"""How a command ends: with an exit status, or by a signal."""

import os
import signal
import sys
import threading
import time

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP")
_REPEAT_SECONDS = 0.2
_TIDYING_SECONDS = 10


class Status:
    """A command returns one, or None for DONE."""

    DONE = 0
    NO = 1
    """A hand is unsolvable, an answer is wrong, or faults were found."""
    ERROR = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def file_status(invalid: int, undecided: int) -> int:
    """The status after a file, of whose rows so many were bad, or ran out of time."""
    if invalid:
        return Status.ERROR
    return Status.UNDECIDED if undecided else Status.DONE


class Signals:
    """Ctrl-C, SIGTERM and SIGHUP each stop the command, which tidies up and leaves in silence.

    They are caught from when this is made.
    """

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
            self.status = 128 + number
            self._deadline = time.monotonic() + _TIDYING_SECONDS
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
