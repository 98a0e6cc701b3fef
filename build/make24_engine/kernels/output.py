"""The columns that kernels fill, laid out as Arrow lays them out."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.jit import Array, counter


class PuzzleColumns(NamedTuple):
    text: Array
    offsets: Array
    n_solutions: Array
    """At depth `one`, 1 for a solvable puzzle."""
    needs_fraction: Array
    difficulty: Array


class SolutionColumns(NamedTuple):
    rows: Array
    text: Array
    offsets: Array
    uses_fraction: Array
    operators: Array
    """A row each for the counts of +, -, * and /."""
    peak: Array


def new_puzzle_columns(rows: int, longest: int) -> PuzzleColumns:
    return PuzzleColumns(
        text=np.empty(rows * longest, np.uint8),
        offsets=np.zeros(rows + 1, np.int32),
        n_solutions=np.empty(rows, np.int32),
        needs_fraction=np.empty(rows, np.bool_),
        difficulty=np.empty(rows),
    )


def new_solution_columns(rows: int, longest: int) -> SolutionColumns:
    return SolutionColumns(
        rows=counter(),
        text=np.empty(rows * longest, np.uint8),
        offsets=np.zeros(rows + 1, np.int32),
        uses_fraction=np.empty(rows, np.bool_),
        operators=np.empty((4, rows), np.int32),
        peak=np.empty(rows),
    )
