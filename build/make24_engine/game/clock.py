"""A time limit for searches."""

import math
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TypeAlias, TypeVar

from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import float_option

DEFAULT_TIMEOUT = 30.0

Watched = TypeVar("Watched")
Watch: TypeAlias = Callable[[], None]
"""Called now and then during long work, which it can stop by raising."""


def carry_on() -> None:
    """The watch that never stops anything."""


def seconds_allowed(timeout: float | None) -> float:
    seconds = math.inf if timeout is None else float_option(timeout, "--timeout")
    if not seconds > 0:
        raise InputError(f"--timeout must be more than 0 seconds, not {seconds:g}.")
    return seconds


class Clock:
    """Starts when made. With no timeout it never runs out."""

    def __init__(self, timeout: float | None = None) -> None:
        self._timeout = seconds_allowed(timeout)
        self.restart()

    def restart(self) -> None:
        self._deadline = monotonic() + self._timeout

    def share(self, parts: int) -> "Clock":
        """A clock for one of so many equal parts of the time that is left."""
        part, now = Clock(self._timeout), monotonic()
        part._deadline = now + (self._deadline - now) / parts
        return part

    @property
    def has_run_out(self) -> bool:
        return monotonic() > self._deadline

    def check(self) -> None:
        if monotonic() > self._deadline:
            raise TimeLimitError(f"Undecided after {self._timeout:g} s. Try a longer --timeout.")

    def watched(self, items: Iterable[Watched]) -> Iterator[Watched]:
        """The items, for as long as there is time."""
        for item in items:
            self.check()
            yield item


class OutOfStepsError(Exception):
    """A search has had its share of steps, though there may be time left."""


class StepClock(Clock):
    """Counts a search's steps, so that it gives up at the same place on any machine."""

    def __init__(self, clock: Clock, steps: int) -> None:
        self._clock, self._steps = clock, steps
        super().__init__()

    def restart(self) -> None:
        super().restart()
        self._steps_left = self._steps

    def check(self) -> None:
        self._clock.check()
        self._steps_left -= 1
        if self._steps_left < 0:
            raise OutOfStepsError


class WatchedClock(Clock):
    """For a search that something other than the time may have to stop."""

    def __init__(self, timeout: float | None, watch: Watch) -> None:
        super().__init__(timeout)
        self._watch = watch

    def check(self) -> None:
        self._watch()
        super().check()
