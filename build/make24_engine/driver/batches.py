"""Many hands of one game: arrays in, and Arrow columns out."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from make24_engine.columns import Columns, NumPyArray, Solved, column, text_column
from make24_engine.driver.decks import deck_engine, map_tables
from make24_engine.driver.method import Method
from make24_engine.game.clock import Watch
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.kernels.work import Facts
from make24_engine.native import Array
from make24_engine.spec import Spec


class GameKernels:
    def __init__(self, spec: Spec, method: Method, tables: Path | None) -> None:
        self.engine = deck_engine(spec, method._replace(shared=tables is not None))
        if tables:
            map_tables(self.engine, tables)

    def solve(
        self,
        cards: NumPyArray,
        indexes: NumPyArray,
        targets: NumPyArray,
        solvable: NumPyArray | None,
        timeout: float | None,
        watch: Watch,
        in_python: Callable[[int], Solved],
    ) -> Iterator[Solved]:
        """The answers in order. A row that the kernels decline is left to `in_python`.

        With the verdicts of a join, they search only for what is `solvable`.
        """
        engine, work = self.engine, self.engine.work
        places = indexes if work.tables.lasting else b""
        known = b"" if solvable is None else solvable
        engine.space.load(cards, targets, targets.shape[1], indexes=places, solvable=known)
        while (start := work.row) < len(cards):
            engine.space.start_at(start)
            undecided = engine.solve_rows(timeout, watch)
            if work.row > start:
                solutions = self._solution_columns() if work.arithmetic.every else {}
                yield Solved(work.row - start, self._puzzle_columns(start, undecided), solutions)
            if work.declined:
                yield in_python(work.row)
                engine.space.pass_over_row()

    def _puzzle_columns(self, first_row: int, undecided: list[int]) -> Columns:
        """For the rows from `first_row` to the one in hand."""
        work = self.engine.work
        answers, per_row = work.answers, work.puzzles.per_row
        start, end = first_row * per_row, work.row * per_row
        counts = self._items(answers.counts, np.int32, end)[start:]
        solvable, decided = counts > 0, None
        if undecided:
            decided = np.repeat(~np.isin(np.arange(first_row, work.row), undecided), per_row)
        if answers.verdicts_alone:
            return {"solvable": column(solvable, decided)}
        offsets = self._items(answers.offsets, np.int32, end + 1)[start:]
        text = self._items(answers.text, np.uint8, offsets[-1])
        needs_fraction = self._items(answers.needs_fraction, np.bool_, end)[start:]
        difficulty = self._items(answers.difficulty, np.float64, end)[start:]
        scored = solvable if work.puzzles.size == SCORED_SIZE else np.zeros_like(solvable)
        return {
            "solvable": column(solvable, decided),
            "solution": text_column(text, offsets, solvable),
            "n_solutions": column(counts, decided),
            "needs_fraction": column(needs_fraction, solvable),
            "difficulty": column(difficulty, scored),
        }

    def _solution_columns(self) -> Columns:
        solutions = self.engine.work.solutions
        offsets = self._items(solutions.offsets, np.int32, solutions.complete + 1)
        text = self._items(solutions.text, np.uint8, offsets[-1])
        facts = self._items(solutions.facts, np.dtype(Facts), solutions.complete)
        return {
            "expression": text_column(text, offsets),
            **{name: column(np.ascontiguousarray(facts[name])) for name in facts.dtype.names},
        }

    def _items(self, items: Array[Any], kind: Any, count: int) -> NumPyArray:
        return np.frombuffer(self.engine.memory.view(items, int(count)), kind)
