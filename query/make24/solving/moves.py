"""Each legal next step from a position, and whether it can still win."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from make24_engine.game.cards import Hand, Number, hand_text
from make24_engine.game.clock import Clock
from make24_engine.game.expression import step_text
from make24_engine.game.rules import Rules
from make24_engine.game.working import next_steps
from make24_engine.progress import Progress


class Move(NamedTuple):
    """One legal next step."""

    step: str
    left: Hand
    """The cards after it."""
    solvable: bool | None
    """Whether those can still make the target. None if time ran out."""


Position = Sequence[tuple[Number, bool]]
"""Numbers, each with whether it is a card as dealt. Only those can be joined."""


def moves_of(
    hand: Hand, target: int, rules: Rules, clock: Clock, *, solvable: bool | None
) -> tuple[Move, ...]:
    found: dict[tuple[str, Hand], tuple[Number, int, Hand]] = {}
    for op, operands, value, at, rest in next_steps(hand, rules):
        step = f"join {hand_text(operands)}" if op == "join" else step_text(op, *operands)
        found[f"{step} = {value}", rules.hand((*rest[:at], value, *rest[at:]))] = value, at, rest
    if solvable is False:
        return tuple(Move(step, left, False) for step, left in found)
    positions = [
        [*zip(rest[:at], repeat(True)), (value, False), *zip(rest[at:], repeat(True))]
        for value, at, rest in found.values()
    ]
    wins = can_win(positions, target, rules, clock)
    return tuple(Move(*move, win) for move, win in zip(found, wins, strict=True))


def can_win(
    positions: Sequence[Position], target: int, rules: Rules, clock: Clock
) -> list[bool | None]:
    """For each position, whether the target can be made from it. None if time ran out."""
    from make24_engine.solve import first_solutions

    joins = "join" in rules.operators
    hands = [
        {*_joinings(position, rules)} if joins else {rules.hand([number for number, _ in position])}
        for position in positions
    ]
    if joins:
        others = ",".join(op for op in rules.operators if op != "join")
        if not others:
            return [
                any(target in hand and (rules.subsets or len(hand) == 1) for hand in each)
                for each in hands
            ]
        rules = rules.changed(ops=others)
    puzzles = [(hand, target) for hand in set[Hand]().union(*hands)]
    answers = first_solutions(puzzles, rules, timeout=None, progress=Progress(False), clock=clock)
    wins = {hand: solvable for (hand, _), (solvable, _) in zip(puzzles, answers, strict=True)}
    return [
        any(wins[hand] for hand in each)
        or (None if any(wins[hand] is None for hand in each) else False)
        for each in hands
    ]


def _joinings(position: Position, rules: Rules) -> Iterator[Hand]:
    """The position, and all that joining its cards can make of it."""
    numbers = tuple(number for number, _ in position)
    yield rules.hand(numbers)
    # A result stands in as a negative number, which is never joined.
    marked = tuple(
        number if dealt and number >= 0 else -1 - place
        for place, (number, dealt) in enumerate(position)
    )
    for _, _, value, at, rest in next_steps(marked, rules.changed(ops="join", whole=False)):
        after = [position[marked.index(card)] for card in rest]
        yield from _joinings([*after[:at], (value, False), *after[at:]], rules)
