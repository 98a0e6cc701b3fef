"""A shard's rows, from the kernels."""

import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from make24_engine.builder.parquet import ROW_GROUP, Rows
from make24_engine.builder.plan import Plan, kernel_plan
from make24_engine.builder.table_files import arithmetic_of, map_tables, write_tables
from make24_engine.errors import BuildError
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.kernels.backward import new_search
from make24_engine.kernels.cores import new_cores
from make24_engine.kernels.every import EveryWork, solve_every
from make24_engine.kernels.forward import new_sweep
from make24_engine.kernels.hands import deal, describe, new_pile, new_sub_hands
from make24_engine.kernels.jit import FIRST_ROOM, Array, OutOfRoomError, cached_only
from make24_engine.kernels.nodes import new_outline
from make24_engine.kernels.one import OneWork, solve_one
from make24_engine.kernels.output import (
    PuzzleColumns,
    SolutionColumns,
    new_puzzle_columns,
    new_solution_columns,
)
from make24_engine.kernels.ranking import new_ranking
from make24_engine.spec import deck_of, make_spec


class KernelRows:
    """Solves hands on the tables in a folder. It reuses its arrays, so write each batch at once."""

    def __init__(self, plan: Plan, tables: Path) -> None:
        self._plan, self._spec, self._deck = plan, plan.spec, deck_of(plan.spec)
        self._tables = map_tables(tables)
        self._tabled_nodes = int(self._tables.nodes.used[0])
        self._pile = new_pile(self._deck)
        self._sub_hands = new_sub_hands(len(self._deck.values), plan.table_size)
        self._targets = np.array(self._spec.target_values, np.int64)
        self._arithmetic = arithmetic_of(self._spec)
        self._longest = sum(len(str(card)) + 3 for card in self._deck.highest)
        self._hands_at_once = min(max(ROW_GROUP // len(self._targets), 1), self._spec.hands)
        self._puzzles = new_puzzle_columns(self._hands_at_once * len(self._targets), self._longest)
        self._search = new_search(FIRST_ROOM)
        if self._arithmetic.every:
            self._make_room_for_classes(FIRST_ROOM)
        else:
            self._sweep = new_sweep(self._targets, active=plan.sweeps)

    def batches(self, hand_ids: range) -> Iterator[Rows]:
        first = self._deck.hand(hand_ids.start)
        hand = np.array([bisect_left(self._deck.values, card) for card in first], np.int64)
        for start in hand_ids[:: self._hands_at_once]:
            count = min(self._hands_at_once, hand_ids.stop - start)
            hands = np.empty((count, self._spec.size), np.int64)
            deal(self._pile, hand, hands)
            ids = np.arange(start, start + count)
            yield self._hand_rows(ids, hands)
            while len(hands):
                solved = self._solve(hands)
                yield from self._solved_rows(ids[:solved])
                ids, hands = ids[solved:], hands[solved:]

    def _solve(self, hands: Array) -> int:
        """Fill the columns for some or all of the hands, and return for how many."""
        job = self._tables, self._arithmetic, hands, self._targets
        while True:
            self._tables.nodes.used[0] = self._tabled_nodes
            try:
                if self._arithmetic.every:
                    self._solutions.rows[0] = 0
                    return solve_every(
                        *job, self._spec.subsets, self._every, self._puzzles, self._solutions
                    )
                work = OneWork(self._sub_hands, self._sweep, self._search, new_outline())
                solve_one(*job, work, self._puzzles)
                return len(hands)
            except OutOfRoomError:
                self._grow()

    def _grow(self) -> None:
        """A search can need far more room than its classes do, so each grows by itself."""
        search = self._search
        searching = max(search.goal_count[0], search.hit_count[0]) >= len(search.goals)
        if searching:
            self._search = new_search(self._larger(len(search.goals), 1))
        if self._arithmetic.every:
            # Either way, the puzzle that was in hand has left classes behind.
            room = len(self._every.ranking.order)
            self._make_room_for_classes(room if searching else self._larger(room, self._longest))

    @staticmethod
    def _larger(room: int, width: int) -> int:
        if 4 * room * width >= 2**31:
            raise BuildError(
                "One hand has more solutions than can be sorted at once. "
                "Use fewer targets, or --solutions one."
            )
        return 4 * room

    def _make_room_for_classes(self, room: int) -> None:
        cores, ranking = new_cores(room, self._tabled_nodes), new_ranking(room, self._longest)
        self._every = EveryWork(
            self._pile.values, self._sub_hands, self._search, cores, ranking, new_outline()
        )
        self._solutions = new_solution_columns(max(2 * ROW_GROUP, room), self._longest)

    def _hand_rows(self, ids: Array, hands: Array) -> Rows:
        deals, offsets = np.empty(len(ids), np.int64), np.empty(len(ids) + 1, np.int32)
        text = np.empty(len(ids) * self._longest, np.uint8)
        describe(self._pile, hands, deals, text, offsets)
        columns = {"hand_id": _column(ids), "hand": _texts(text, offsets), "deals": _column(deals)}
        return Rows("hands", columns)

    def _solved_rows(self, ids: Array) -> Iterator[Rows]:
        hand_ids, targets = np.repeat(ids, len(self._targets)), np.tile(self._targets, len(ids))
        yield _puzzle_rows(hand_ids, targets, self._puzzles, scored=self._spec.size == SCORED_SIZE)
        if self._arithmetic.every:
            counts = self._puzzles.n_solutions[: len(hand_ids)]
            yield _solution_rows(hand_ids, targets, counts, self._solutions)


@cache
def load_kernels(*, compile: bool) -> None:
    """Run every kernel on a tiny game. Raises NotCompiledError if that takes compiling, unasked."""
    with (
        nullcontext() if compile else cached_only(),
        tempfile.TemporaryDirectory(prefix="make24-", ignore_cleanup_errors=True) as folder,
    ):
        for depth in ("one", "all"):
            plan = kernel_plan(make_spec(size=2, range="1", solutions=depth))
            write_tables(plan, Path(folder, depth))
            list(KernelRows(plan, Path(folder, depth)).batches(range(1)))


def _puzzle_rows(hand_ids: Array, targets: Array, out: PuzzleColumns, *, scored: bool) -> Rows:
    count = len(hand_ids)
    solvable = out.n_solutions[:count] > 0
    columns = {
        "hand_id": _column(hand_ids),
        "target": _column(targets),
        "solvable": _column(solvable),
        "solution": _texts(out.text, out.offsets[: count + 1], solvable),
        "n_solutions": _column(out.n_solutions[:count]),
        "needs_fraction": _column(out.needs_fraction[:count], solvable),
        "difficulty": _column(out.difficulty[:count], solvable & scored),
    }
    return Rows("puzzles", columns)


def _solution_rows(hand_ids: Array, targets: Array, counts: Array, out: SolutionColumns) -> Rows:
    count = int(out.rows[0])
    puzzle = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(1, count + 1) - (np.cumsum(counts) - counts)[puzzle]
    operators = zip(("n_add", "n_sub", "n_mul", "n_div"), out.operators, strict=True)
    columns = {
        "hand_id": _column(hand_ids[puzzle]),
        "target": _column(targets[puzzle]),
        "rank": _column(ranks.astype(np.int32)),
        "expression": _texts(out.text, out.offsets[: count + 1]),
        "uses_fraction": _column(out.uses_fraction[:count]),
        **{name: _column(row[:count]) for name, row in operators},
        "peak": _column(out.peak[:count]),
    }
    return Rows("solutions", columns)


def _column(values: Array, valid: Array | None = None) -> pa.Array:
    """Wraps the memory as it is. `pa.array` would import pandas, which is slow to load."""
    data = _bits(values) if values.dtype == np.bool_ else pa.py_buffer(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bits(valid), data])


def _texts(text: Array, offsets: Array, valid: Array | None = None) -> pa.Array:
    buffers = [_bits(valid), pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def _bits(flags: Array | None) -> pa.Buffer | None:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))
