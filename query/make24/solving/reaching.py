"""What one hand can make."""

from dataclasses import dataclass
from itertools import starmap
from typing import Literal, NamedTuple, Unpack

from make24.arguments import checked
from make24.options import setup_of
from make24_engine import solve
from make24_engine.errors import InputError, MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Cards, Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets

_TARGETS_AT_ONCE = 256


class ReachRow(NamedTuple):
    """The answer for one target."""

    target: int
    solvable: bool | None
    """None if time or memory ran out."""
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
    ran_out_of: Literal["time", "memory"] | None = None
    """Why it is undecided. More time is no help against a want of memory."""


@checked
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
    setup = setup_of(rules, flags, faces=faces)
    clock = Clock(timeout)
    shown = Progress(progress)
    hands, setup = setup.as_typed(cards)
    first = next(iter(hands))
    wanted = None if targets is None else parse_targets(targets)
    if setup.target_is_given:
        if least_missing or wanted not in (None, (setup.target,)):
            flag = "--least-missing" if least_missing else "--targets"
            raise InputError(
                f"The cards name one target, and {flag} asks for others. "
                f"Leave out = {setup.target}, or {flag}."
            )
        wanted = (setup.target,)
    try:
        if least_missing:
            least = _least_missing(hands, setup.rules, clock, shown)
            return Reach(cards=first, least_missing=least)
        rows = _rows(hands, wanted, setup.rules, clock, shown)
    except MemoryLimitError as error:
        raise InputError(f"{error} Use --whole, fewer operators or fewer cards.") from None
    except TimeLimitError:
        return _undecided(first, (), clock)
    if any(row.solvable is None for row in rows):
        return _undecided(first, rows, clock)
    return Reach(cards=first, rows=rows)


def _undecided(cards: Hand, rows: tuple[ReachRow, ...], clock: Clock) -> Reach:
    """A search gives up only for want of time or of memory."""
    return Reach(
        cards=cards, rows=rows, timed_out=True, ran_out_of="time" if clock.has_run_out else "memory"
    )


def _rows(
    hands: dict[Hand, str | None],
    targets: tuple[int, ...] | None,
    rules: Rules,
    clock: Clock,
    progress: Progress,
) -> tuple[ReachRow, ...]:
    """A target is made if any reading makes it."""
    first = next(iter(hands))
    if hands == {first: None}:  # With no joker or face card, there is nothing to merge.
        return tuple(starmap(ReachRow, solve.reach(first, targets, rules, clock, progress)))
    rows: dict[int, ReachRow] = {}
    left = None if targets is None else list(targets)
    for hand, reading in hands.items():
        if left is not None and rows and clock.has_run_out:
            rows |= {target: ReachRow(target, None, None) for target in left}
            break
        for target, solvable, solution in solve.reach(hand, left, rules, clock, progress):
            # A solution outranks "undecided", and that outranks "unsolvable".
            if target not in rows or (solvable is not False and not rows[target].solvable):
                rows[target] = ReachRow(target, solvable, solution, reading if solvable else None)
        if left is not None:
            left = [target for target in left if not rows[target].solvable]
            if not left:
                break
    return tuple(sorted(rows.values()))


def _least_missing(
    hands: dict[Hand, str | None], rules: Rules, clock: Clock, progress: Progress
) -> int:
    least = max(solve.least_missing(hand, rules, clock, progress) for hand in hands)
    if len(hands) == 1:
        return least
    # What one reading misses, another may make.
    while True:
        targets = tuple(range(least, least + _TARGETS_AT_ONCE))
        for row in _rows(hands, targets, rules, clock, progress):
            if row.solvable is None:
                raise TimeLimitError
            if not row.solvable:
                return row.target
        least += _TARGETS_AT_ONCE
