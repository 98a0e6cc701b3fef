"""One shard: its hands are dealt, solved and checked, and its rows streamed into Parquet files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from make24_engine.builder.checking import SelfCheck
from make24_engine.builder.plan import Plan
from make24_engine.columns import NumPyArray, Solved, column, flags_of, numbers_of, pooled
from make24_engine.disk import put_in_place, temporary_beside
from make24_engine.errors import BuildError
from make24_engine.format.manifest import Part, part_path, sha256
from make24_engine.format.schema import NULLABLE, stored_columns
from make24_engine.solve import GameSolver, deal
from make24_engine.verifier.claims import Claims

ROW_GROUP = 2**17
"""A lookup reads one row group, and a large group compresses better: this suits both."""


class DatasetRows(NamedTuple):
    dataset: str
    columns: dict[str, pa.Array]


def solver_for(plan: Plan, tables: Path) -> GameSolver:
    return GameSolver(plan.spec, plan.method, tables if plan.shares_tables else None)


def shard_rows(solver: GameSolver, hand_ids: range) -> Iterator[DatasetRows]:
    """The solver reuses its arrays, so write each batch before taking the next."""
    spec, targets = solver.spec, np.array(solver.spec.target_values, np.int64)
    solver.expect(hand_ids)
    self_check = SelfCheck(len(hand_ids), spec.hands)
    at_once = max(ROW_GROUP // len(targets), 1)
    for start in range(0, len(hand_ids), at_once):
        batch = hand_ids[start : start + at_once]
        ids = np.arange(batch.start, batch.stop, dtype=np.int64)
        hands, described = deal(spec, batch)
        yield DatasetRows("hands", {"hand_id": column(ids), **described})
        for solved in solver.solve(hands, targets.reshape(1, -1)):
            _require_decided(solved)
            cards = solver.cards(hands[: solved.hands])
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
    keys = pooled((2, len(ids), len(targets)))
    keys[0], keys[1] = ids[:, np.newaxis], targets
    hand_ids, targets = keys.reshape(2, -1)
    puzzle_keys = {"hand_id": column(hand_ids), "target": column(targets)}
    yield DatasetRows("puzzles", solved.puzzles | puzzle_keys)
    if solved.solutions:
        solvable = np.flatnonzero(flags_of(solved.puzzles["solvable"]))
        counts = numbers_of(solved.puzzles["n_solutions"], np.int32)[solvable]
        puzzles, earlier_solutions = np.repeat(solvable, counts), np.cumsum(counts) - counts
        ranks = np.arange(1, len(puzzles) + 1) - np.repeat(earlier_solutions, counts)
        solution_keys = {
            "hand_id": column(hand_ids[puzzles]),
            "target": column(targets[puzzles]),
            "rank": column(ranks.astype(np.int32)),
        }
        yield DatasetRows("solutions", solved.solutions | solution_keys)


def write_shard(batches: Iterable[DatasetRows], depth: str, shard: int, folder: Path) -> list[Part]:
    schemas = {dataset: _schema(columns) for dataset, columns in stored_columns(depth).items()}
    paths = {dataset: temporary_beside(folder / dataset / str(shard)) for dataset in schemas}
    counts = dict.fromkeys(schemas, 0)
    try:
        with ExitStack() as stack:
            writers = {
                dataset: stack.enter_context(_writer(stack.enter_context(path.open("wb")), schema))
                for (dataset, schema), path in zip(schemas.items(), paths.values(), strict=True)
            }
            for dataset, columns in batches:
                schema = schemas[dataset]
                table = pa.Table.from_arrays(
                    [columns[name] for name in schema.names], schema=schema
                )
                if table.num_rows:
                    writers[dataset].write_table(table, row_group_size=2 * ROW_GROUP)
                counts[dataset] += table.num_rows
        parts = []
        for dataset, path in paths.items():
            digest, size = sha256(path), path.stat().st_size
            parts.append(
                Part(part_path(dataset, shard, digest), shard, counts[dataset], size, digest)
            )
            put_in_place(path, folder / parts[-1].path)
        return parts
    finally:
        for path in paths.values():
            path.unlink(missing_ok=True)


def _schema(columns: dict[str, str]) -> pa.Schema:
    return pa.schema(pa.field(name, kind, name in NULLABLE) for name, kind in columns.items())


def _writer(file: object, schema: pa.Schema) -> pq.ParquetWriter:
    integers = [field.name for field in schema if pa.types.is_integer(field.type)]
    return pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=False,
        column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
        # Readers skip row groups by these two. Other statistics would only cost time.
        write_statistics=["hand_id", "target"],
        data_page_version="1.0",
        write_page_checksum=True,
        write_batch_size=2**14,
        store_schema=False,
    )
