"""Each legal next step from a position, and whether it can still win."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from make24_engine.errors import MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Hand, Number
from make24_engine.game.choices import next_numerals, next_steps
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules

# The clock is read between batches, so one must take little time to set up.
_HANDS_AT_ONCE = 256
_MOST_CARDS_LISTED = 10_000_000
_QUICK_CARDS = 4


class Move(NamedTuple):
    """One legal next step."""

    step: str
    left: Hand
    """The cards after it."""
    solvable: bool | None
    """Whether those can still make the target. None if time or memory ran out."""


Position: TypeAlias = tuple[tuple[Number, bool], ...]
"""Numbers, each with whether it is a card as dealt. Only those can make a numeral."""


def moves_of(
    hand: Hand, target: int, rules: Rules, clock: Clock, *, solvable: bool | None
) -> tuple[Move, ...]:
    """Raises `TimeLimitError` if they cannot even be listed."""
    if len(hand) <= _QUICK_CARDS and not rules.wider_operators:
        return _remembered_moves(hand, target, rules, solvable)
    return _moves(hand, target, rules, clock, solvable)


@lru_cache(maxsize=2**12)
def _remembered_moves(
    hand: Hand, target: int, rules: Rules, solvable: bool | None
) -> tuple[Move, ...]:
    """Play comes back to the same few positions, and these are too quick to need a clock."""
    return _moves(hand, target, rules, Clock(), solvable)


def _moves(
    hand: Hand, target: int, rules: Rules, clock: Clock, solvable: bool | None
) -> tuple[Move, ...]:
    most = _MOST_CARDS_LISTED // len(hand)
    steps = list(islice(next_steps(hand, rules, clock), most + 1))
    if len(steps) > most:
        raise MemoryLimitError(f"There are too many moves to list: over {most:,}.")
    if solvable is False:
        wins: list[bool | None] = [False] * len(steps)
    elif rules.numeral_operators:
        wins = can_win([_position(left, at) for _, left, at in steps], target, rules, clock)
    else:
        wins = _decided([left for _, left, _ in steps], target, rules, clock)
    moves = [Move(step, left, win) for (step, left, _), win in zip(steps, wins, strict=True)]
    return tuple(_merged(moves) if rules.ordered else moves)


def _position(left: Hand, result_at: int) -> Position:
    return tuple((number, place != result_at) for place, number in enumerate(left))


def _merged(moves: list[Move]) -> Iterator[Move]:
    """In order, one step may fit in several places, which leave different cards to be joined."""
    found: dict[tuple[str, Hand], list[bool | None]] = defaultdict(list)
    for step, left, win in moves:
        found[step, left].append(win)
    return (Move(*move, _best_of(wins)) for move, wins in found.items())


def _best_of(wins: list[bool | None]) -> bool | None:
    if True in wins:
        return True
    return None if None in wins else False


def can_win(
    positions: Sequence[Position], target: int, rules: Rules, clock: Clock
) -> list[bool | None]:
    """For each position, whether the target can be made from it. None if time ran out."""
    # Most positions that win need no numeral, and the numerals can be countless.
    wins = _decided([hand_of(position, rules) for position in positions], target, rules, clock)
    if not rules.numeral_operators:
        return wins
    wins = [win or None for win in wins]
    undecided = [at for at, win in enumerate(wins) if win is None]
    with suppress(TimeLimitError):
        for at in sorted(undecided, key=lambda at: len(positions[at])):
            wins[at] = _wins_with_numerals(positions[at], target, rules, clock)
    return wins


def _decided(hands: list[Hand], target: int, rules: Rules, clock: Clock) -> list[bool | None]:
    """For each hand, whether it wins with no numeral. None if time ran out."""
    wins: list[bool | None] = []
    with suppress(TimeLimitError):
        for batch in _win_without_numerals(iter(hands), target, rules, clock):
            wins += batch
    return wins + [None] * (len(hands) - len(wins))


def hand_of(position: Position, rules: Rules) -> Hand:
    return rules.hand([number for number, _ in position])


def _wins_with_numerals(position: Position, target: int, rules: Rules, clock: Clock) -> bool | None:
    hands = (hand_of(each, rules) for each in _with_numerals(position, rules, clock, set()))
    all_decided = True
    for wins in _win_without_numerals(hands, target, rules, clock):
        if True in wins:
            return True
        if None in wins:
            all_decided = False
    return False if all_decided else None


def _win_without_numerals(
    hands: Iterator[Hand], target: int, rules: Rules, clock: Clock
) -> Iterator[list[bool | None]]:
    """An answer for each hand, a batch at a time, until `TimeLimitError`."""
    from make24_engine.solve import verdicts

    others = _without_numerals(rules)
    while batch := list(islice(hands, _HANDS_AT_ONCE)):
        clock.check()
        if others:
            yield verdicts(batch, target, others, clock)
        else:
            yield [target in hand and (rules.subsets or len(hand) == 1) for hand in batch]


@cache
def _without_numerals(rules: Rules) -> Rules | None:
    """None if there is no other operator."""
    others = ",".join(op for op in rules.operators if op not in rules.numeral_operators)
    return rules.changed(ops=others) if others else None


def _with_numerals(
    position: Position, rules: Rules, clock: Clock, seen: set[Position]
) -> Iterator[Position]:
    """The position, and all that numerals of its cards can make of it, but for those `seen`."""
    clock.check()
    position = position if rules.ordered else tuple(sorted(position))
    if position in seen:
        return
    seen.add(position)
    yield position
    # A result stands in as a negative number, which is in no numeral.
    marks = tuple(
        number if dealt and number >= 0 else -1 - place
        for place, (number, dealt) in enumerate(position)
    )
    marked = dict(zip(marks, position, strict=True))
    for _, left, at in next_numerals(rules.hand(marks), rules, clock):
        after = tuple(
            (mark, False) if place == at else marked[mark] for place, mark in enumerate(left)
        )
        yield from _with_numerals(after, rules, clock, seen)
