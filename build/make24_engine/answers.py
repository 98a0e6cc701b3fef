"""What the solvers are asked, what they give back, and the stored columns for that."""

from typing import Any, NamedTuple, TypeAlias

from make24_engine.game.cards import Hand
from make24_engine.game.difficulty import SCORED_SIZE, difficulty
from make24_engine.game.expression import Expression

Puzzle: TypeAlias = tuple[Hand, int]
Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if that is undecided, and a solution."""
Cells: TypeAlias = dict[str, Any]
"""A stored row, by column."""

UNDECIDED: Answer = (None, None)


class Listing(NamedTuple):
    solutions: list[str]
    """The distinct solutions, simplest first."""
    difficulty: float | None


def solution_cells(solution: Expression) -> Cells:
    ops = [step.op for step in solution.steps()]
    return {
        "expression": str(solution),
        "uses_fraction": solution.uses_fraction,
        "n_add": ops.count("+"),
        "n_sub": ops.count("-"),
        "n_mul": ops.count("*"),
        "n_div": ops.count("/"),
        "peak": float(solution.peak),
    }


def puzzle_cells(hand: Hand, solutions: list[Expression]) -> Cells:
    scored = solutions and len(hand) == SCORED_SIZE
    return {
        "solvable": bool(solutions),
        "solution": str(solutions[0]) if solutions else None,
        "n_solutions": len(solutions),
        "needs_fraction": solutions[0].uses_fraction if solutions else None,
        "difficulty": difficulty(hand, solutions) if scored else None,
    }
