"""What some stored rows say, whether they were read from files or are about to be written."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules

Numbers: TypeAlias = Any
"""A NumPy array."""
Cells: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Claims:
    """The puzzles are each hand with each target, in that order."""

    rules: Rules
    cards: Numbers
    """A row for each hand."""
    targets: Numbers
    puzzles: Mapping[str, pa.Array]
    solutions: Mapping[str, pa.Array]
    """Empty at depth `one`."""

    @cached_property
    def solvable(self) -> Numbers:
        return flags(self.puzzles["solvable"])

    @cached_property
    def needs_fraction(self) -> Numbers:
        return flags(self.puzzles["needs_fraction"]) & self.solvable

    @cached_property
    def list_starts(self) -> Numbers:
        """For each puzzle, the row of its first solution; and then the end."""
        counts = numbers(self.puzzles["n_solutions"], np.int32)
        return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])

    def solvable_rows(self) -> Numbers:
        return np.flatnonzero(self.solvable)

    def denied_rows(self) -> Numbers:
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


# Arrow's own `to_numpy` would import pandas, which takes longer than a build's whole check.


def numbers(column: pa.Array, kind: type) -> Numbers:
    return np.frombuffer(column.buffers()[1] or b"", kind)[column.offset :][: len(column)]


def flags(column: pa.Array) -> Numbers:
    bits = np.unpackbits(np.frombuffer(column.buffers()[1] or b"", np.uint8), bitorder="little")
    return bits[column.offset :][: len(column)].view(np.bool_)
