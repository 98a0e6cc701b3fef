"""Whether "no solution" is true."""

from functools import lru_cache

from make24.grading.verdict import Puzzle
from make24_engine.game.clock import Clock
from make24_engine.solve import one_solution


@lru_cache(maxsize=1 << 16)
def is_solvable(puzzle: Puzzle, timeout: float | None) -> bool:
    """Whether any answer would be graded correct, so negation counts where it is allowed."""
    hand, target, rules, allow_negation = puzzle
    rules = rules.changed(ops=f"{rules.ops},neg") if allow_negation else rules
    return one_solution(hand, target, rules, Clock(timeout)) is not None
