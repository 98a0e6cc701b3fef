"""Each legal next step from a position, and whether it can still win."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from make24_engine.errors import MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.game.working import next_steps, step_line
from make24_engine.progress import Progress

# The clock is read between batches, so one must take little time to set up.
_HANDS_AT_ONCE = 256
_MOST_CARDS_LISTED = 10_000_000


class Move(NamedTuple):
    """One legal next step."""

    step: str
    left: Hand
    """The cards after it."""
    solvable: bool | None
    """Whether those can still make the target. None if time or memory ran out."""


Position: TypeAlias = tuple[tuple[Number, bool], ...]
"""Numbers, each with whether it is a card as dealt. Only those can be joined."""


def moves_of(
    hand: Hand, target: int, rules: Rules, clock: Clock, *, solvable: bool | None
) -> tuple[Move, ...]:
    """Raises `TimeLimitError` if they cannot even be listed."""
    dealt = {card: (card, True) for card in hand}
    # In order, one step may fit in several places, which leave different cards free to be joined.
    found: dict[tuple[str, Hand], list[Position]] = defaultdict(list)
    for op, operands, value, at, rest in next_steps(hand, rules, clock):
        cards = [dealt[card] for card in rest]
        left = rules.hand((*rest[:at], value, *rest[at:]))
        position = (*cards[:at], (value, False), *cards[at:])
        places = found[step_line(op, operands, value), left]
        if not places or (rules.ordered and position not in places):
            places.append(position)
        if len(found) * len(hand) > _MOST_CARDS_LISTED:
            raise MemoryLimitError(f"There are too many moves to list: over {len(found) - 1:,}.")
    if solvable is False:
        return tuple(Move(step, left, False) for step, left in found)
    positions = [position for each in found.values() for position in each]
    wins = iter(can_win(positions, target, rules, clock))
    return tuple(
        Move(*move, _best_of(list(islice(wins, len(each))))) for move, each in found.items()
    )


def _best_of(wins: list[bool | None]) -> bool | None:
    if True in wins:
        return True
    return None if None in wins else False


def can_win(
    positions: Sequence[Position], target: int, rules: Rules, clock: Clock
) -> list[bool | None]:
    """For each position, whether the target can be made from it. None if time ran out."""
    wins: list[bool | None] = [None] * len(positions)
    joins = "join" in rules.operators
    with suppress(TimeLimitError):
        # Most positions that win need no join, and the ways to join can be countless.
        hands = (hand_of(position, rules) for position in positions)
        for at, win in enumerate(_win_without_joins(hands, target, rules, clock)):
            if win or not joins:
                wins[at] = win
        if joins:
            undecided = [at for at, win in enumerate(wins) if win is None]
            for at in sorted(undecided, key=lambda at: len(positions[at])):
                wins[at] = _wins_with_joins(positions[at], target, rules, clock)
    return wins


def hand_of(position: Position, rules: Rules) -> Hand:
    return rules.hand([number for number, _ in position])


def _wins_with_joins(position: Position, target: int, rules: Rules, clock: Clock) -> bool | None:
    hands = (hand_of(each, rules) for each in _joinings(position, rules, clock, set()))
    all_decided = True
    for win in _win_without_joins(hands, target, rules, clock):
        if win:
            return True
        if win is None:
            all_decided = False
    return False if all_decided else None


def _win_without_joins(
    hands: Iterator[Hand], target: int, rules: Rules, clock: Clock
) -> Iterator[bool | None]:
    """An answer for each hand, until `TimeLimitError`."""
    from make24_engine.solve import first_solutions

    others = ",".join(op for op in rules.operators if op != "join")
    while batch := list(islice(hands, _HANDS_AT_ONCE)):
        clock.check()
        if not others:
            yield from (target in hand and (rules.subsets or len(hand) == 1) for hand in batch)
            continue
        answers = first_solutions(
            [(hand, target) for hand in batch],
            rules.changed(ops=others),
            timeout=None,
            progress=Progress(False),
            clock=clock,
        )
        yield from (solvable for solvable, _ in answers)


def _joinings(
    position: Position, rules: Rules, clock: Clock, seen: set[Position]
) -> Iterator[Position]:
    """The position, and all that joining its cards can make of it, but for those `seen`."""
    clock.check()
    position = position if rules.ordered else tuple(sorted(position))
    if position in seen:
        return
    seen.add(position)
    yield position
    # A result stands in as a negative number, which is never joined.
    marks = tuple(
        number if dealt and number >= 0 else -1 - place
        for place, (number, dealt) in enumerate(position)
    )
    marked = dict(zip(marks, position, strict=True))
    for _, _, value, at, rest in next_steps(marks, rules.changed(ops="join"), clock):
        after = [marked[mark] for mark in rest]
        yield from _joinings((*after[:at], (value, False), *after[at:]), rules, clock, seen)
