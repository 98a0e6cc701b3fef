"""What one hand can make."""

from dataclasses import dataclass
from typing import NamedTuple, Unpack

from make24.options import rules_and_target
from make24_engine import solve
from make24_engine.errors import InputError, MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Cards, Hand, readings
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets

_TARGETS_AT_ONCE = 256


class ReachRow(NamedTuple):
    """The answer for one target."""

    target: int
    solvable: bool | None
    """None if time ran out."""
    solution: str | None
    reading: str | None = None
    """What the solution takes jokers and face cards for, if the hand has any."""


@dataclass(frozen=True, kw_only=True)
class Reach:
    """What a hand can make."""

    cards: Hand
    """Ascending, unless the rules are `ordered`. A joker shows as its lowest value."""
    rows: tuple[ReachRow, ...] = ()
    """By target. Empty with `least_missing`."""
    least_missing: int | None = None
    """The least positive integer that it cannot make, if that was asked for and time allowed."""
    timed_out: bool = False
    """Whether some of what was asked for is undecided."""


def reach(
    cards: Cards,
    *,
    targets: Numbers | None = None,
    least_missing: bool = False,
    rules: str | Rules | None = None,
    faces: str | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: bool = True,
    **flags: Unpack[RuleFlags],
) -> Reach:
    """A row for each of `targets`, or with none, for each positive integer that the hand makes.

    >>> [(row.target, row.solution) for row in reach("2 3").rows]
    [(1, '3-2'), (5, '3+2'), (6, '3*2')]
    >>> reach("1 2 3 4", least_missing=True, subsets=True).least_missing
    29
    """
    if least_missing and targets is not None:
        raise InputError("--least-missing looks at every target. Leave out --targets.")
    game, clock, shown = rules_and_target(rules, **flags)[0], Clock(timeout), Progress(progress)
    hands = {game.hand(hand): text for hand, text in readings(cards, faces).items()}
    first, wanted = next(iter(hands)), None if targets is None else parse_targets(targets)
    try:
        if least_missing:
            return Reach(cards=first, least_missing=_least_missing(hands, game, clock, shown))
        rows = _rows(hands, wanted, game, clock, shown)
    except MemoryLimitError as error:
        raise InputError(f"{error} Use --whole, fewer operators or fewer cards.") from None
    except TimeLimitError:
        return Reach(cards=first, timed_out=True)
    return Reach(cards=first, rows=rows, timed_out=any(row.solvable is None for row in rows))


def _rows(
    hands: dict[Hand, str | None],
    targets: tuple[int, ...] | None,
    rules: Rules,
    clock: Clock,
    progress: Progress,
) -> tuple[ReachRow, ...]:
    """A target is made if any reading makes it."""
    rows: dict[int, ReachRow] = {}
    for hand, reading in hands.items():
        left = targets and [
            target for target in targets if target not in rows or not rows[target].solvable
        ]
        for target, solvable, solution in (
            solve.reach(hand, left, rules, clock, progress) if left != [] else ()
        ):
            if target not in rows or (solvable is not False and not rows[target].solvable):
                rows[target] = ReachRow(target, solvable, solution, reading if solvable else None)
    return tuple(rows.values() if len(hands) == 1 else sorted(rows.values()))


def _least_missing(
    hands: dict[Hand, str | None], rules: Rules, clock: Clock, progress: Progress
) -> int:
    least = max(solve.least_missing(hand, rules, clock, progress) for hand in hands)
    while len(hands) > 1:
        for row in _rows(
            hands, tuple(range(least, least + _TARGETS_AT_ONCE)), rules, clock, progress
        ):
            if row.solvable is None:
                raise TimeLimitError
            if not row.solvable:
                return row.target
        least += _TARGETS_AT_ONCE
    return least
