"""Whether "no solution" is true."""

from collections.abc import Set
from functools import cache, lru_cache

from make24.grading.verdict import Puzzle
from make24_engine.game.arithmetic import Number, calculate
from make24_engine.game.cards import Hand, splits
from make24_engine.game.clock import Clock
from make24_engine.game.search import Search


@lru_cache(maxsize=1 << 16)
def is_solvable(puzzle: Puzzle, timeout: float | None) -> bool:
    """Whether any answer would be graded correct, so negation counts where it is allowed."""
    hand, target, rules, allow_negation = puzzle
    clock = Clock(timeout)
    if not allow_negation or rules.whole:
        return Search(rules, clock=clock).solution(hand, target) is not None
    # With negation, + and - stand in for each other. Powers apart, each sign can then be moved
    # out to the front: a*-b is -(a*b), and -a-b is -(a+b).
    if "+" in rules.ops or "-" in rules.ops:
        rules = rules.changed(ops=rules.ops + "+-")
    if Search(rules, clock=clock).solution(hand, abs(target)) is not None:
        return True
    return "^" in rules.ops and _signed_powers_make(puzzle, clock)


def _signed_powers_make(puzzle: Puzzle, clock: Clock) -> bool:
    @cache
    def values(hand: Hand) -> Set[Number]:
        made: set[Number | None] = {hand[0]} if len(hand) == 1 else set()
        for small, large in splits(hand):
            for a in values(large):
                clock.check()
                for b in values(small):
                    for op in puzzle.rules.ops:
                        made.update((calculate(op, a, b), calculate(op, b, a)))
        return {sign * value for value in made if value is not None for sign in (1, -1)}

    return any(puzzle.target in values(hand) for hand in puzzle.rules.playable(puzzle.hand))
