"""A shard's rows: its hands are dealt, solved, checked, and given their keys."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from make24_engine.builder.checking import SelfCheck
from make24_engine.builder.parquet import ROW_GROUP, DatasetRows
from make24_engine.builder.plan import Plan
from make24_engine.columns import NumPyArray, Solved, column, numbers_of
from make24_engine.errors import BuildError
from make24_engine.solve import GameSolver, deal
from make24_engine.verifier.claims import Claims


def shard_rows(plan: Plan, tables: Path, hand_ids: range) -> Iterator[DatasetRows]:
    """The solver reuses its arrays, so write each batch before taking the next."""
    spec, targets = plan.spec, np.array(plan.spec.target_values, np.int64)
    solver = GameSolver(spec, plan.method, tables if plan.shares_tables else None)
    self_check = SelfCheck(len(hand_ids), spec.hands)
    at_once = max(ROW_GROUP // len(targets), 1)
    for start in range(0, len(hand_ids), at_once):
        batch = hand_ids[start : start + at_once]
        ids = np.arange(batch.start, batch.stop, dtype=np.int64)
        hands, described = deal(spec, batch)
        yield DatasetRows("hands", {"hand_id": column(ids), **described})
        for solved in solver.solve(hands, targets.reshape(1, -1)):
            _require_decided(solved)
            cards = solver.values[hands[: solved.hands]]
            self_check.check(Claims(spec.rules, cards, targets, solved.puzzles, solved.solutions))
            yield from _keyed(solved, ids[: solved.hands], targets)
            ids, hands = ids[solved.hands :], hands[solved.hands :]


def _require_decided(solved: Solved) -> None:
    if solved.puzzles["solvable"].null_count:
        raise BuildError(
            "One hand needs more memory than a worker may take. "
            "Use fewer cards, operators or targets, or --solutions one."
        )


def _keyed(solved: Solved, ids: NumPyArray, targets: NumPyArray) -> Iterator[DatasetRows]:
    hand_ids, targets = np.repeat(ids, len(targets)), np.tile(targets, len(ids))
    keys = {"hand_id": column(hand_ids), "target": column(targets)}
    yield DatasetRows("puzzles", solved.puzzles | keys)
    if solved.solutions:
        counts = numbers_of(solved.puzzles["n_solutions"], np.int32)
        puzzles = np.repeat(np.arange(len(counts)), counts)
        earlier_solutions = np.cumsum(counts) - counts
        ranks = np.arange(1, len(puzzles) + 1) - earlier_solutions[puzzles]
        keys = {
            "hand_id": column(hand_ids[puzzles]),
            "target": column(targets[puzzles]),
            "rank": column(ranks.astype(np.int32)),
        }
        yield DatasetRows("solutions", solved.solutions | keys)
