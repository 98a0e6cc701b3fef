"""Messages and progress bars, on standard error."""

import sys
from typing import TYPE_CHECKING, NamedTuple, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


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
