"""What some stored rows say, whether they were read from files or are about to be written."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from make24_engine.answers import Cells
from make24_engine.columns import NumPyArray, flags_of, numbers_of
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules


@dataclass(frozen=True)
class Claims:
    """The puzzles are each hand with each target, in that order."""

    rules: Rules
    cards: NumPyArray
    """A row for each hand."""
    targets: NumPyArray
    puzzles: Mapping[str, pa.Array]
    solutions: Mapping[str, pa.Array]
    """Empty unless the depth is `all`."""

    @property
    def is_bare(self) -> bool:
        """Whether they are verdicts alone, so that no solution bears out a "yes"."""
        return "solution" not in self.puzzles

    @cached_property
    def solvable(self) -> NumPyArray:
        return flags_of(self.puzzles["solvable"])

    @cached_property
    def needs_fraction(self) -> NumPyArray:
        if self.is_bare:
            return np.zeros_like(self.solvable)
        return flags_of(self.puzzles["needs_fraction"]) & self.solvable

    @cached_property
    def list_starts(self) -> NumPyArray:
        """For each puzzle, the row of its first solution; and then the end."""
        counts = numbers_of(self.puzzles["n_solutions"], np.int32)
        return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])

    def solvable_rows(self) -> NumPyArray:
        return np.flatnonzero(self.solvable)

    def denied_rows(self) -> NumPyArray:
        """The puzzles that are said to have no solution, or none without a fraction."""
        return np.flatnonzero(~self.solvable | self.needs_fraction)

    def puzzle(self, row: int) -> tuple[Hand, int]:
        hand, index = divmod(row, len(self.targets))
        return tuple(self.cards[hand].tolist()), int(self.targets[index])

    def cells(self, row: int) -> Cells:
        return {name: column[row].as_py() for name, column in self.puzzles.items()}

    def list_rows(self, row: int) -> range:
        """Where a puzzle's solutions stand."""
        return range(*self.list_starts[row : row + 2]) if self.solutions else range(0)

    def solution_cells(self, row: int) -> Cells:
        return {name: column[row].as_py() for name, column in self.solutions.items()}
