"""Messages and progress bars, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

_LONG_SECONDS = 1


class Progress(NamedTuple):
    shown: bool

    def say(self, message: str) -> None:
        if self.shown:
            print(message, file=sys.stderr, flush=True)

    def bar(
        self, total: int | None, unit: str, *, done: int = 0, delay: float = 0
    ) -> "tqdm[NoReturn]":
        from tqdm import tqdm

        # In a log file each update stays, so they come seldom there.
        interval = 0.1 if sys.stderr and sys.stderr.isatty() else 2
        return tqdm(
            total=total,
            initial=done,
            unit=f" {unit}",
            unit_scale=total is None or total >= 10_000,
            smoothing=0.05,
            mininterval=interval,
            delay=delay,
            disable=not self.shown or total == 0,
        )

    @contextmanager
    def if_long(self, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
        """Gives a function to tell how much is done. Short work shows no bar, nor loads tqdm."""
        start, bar = monotonic(), None

        def show(done: int) -> None:
            nonlocal bar
            if bar is not None:
                bar.update(done - bar.n)
            elif self.shown and monotonic() - start > _LONG_SECONDS:
                bar = stack.enter_context(self.bar(total, unit, done=done))

        with ExitStack() as stack:
            yield show
