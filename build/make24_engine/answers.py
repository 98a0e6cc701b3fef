"""What the solvers are asked, and what they give back."""

from typing import NamedTuple, TypeAlias

from make24_engine.game.cards import Hand

Puzzle: TypeAlias = tuple[Hand, int]
Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if that is undecided, and a solution."""

UNDECIDED: Answer = (None, None)


class Listing(NamedTuple):
    solutions: list[str]
    """The distinct solutions, simplest first."""
    difficulty: float | None
