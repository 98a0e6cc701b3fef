"""Checks that a shard's files are whole, hold each hand and puzzle once, and agree on counts."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from make24_engine.format.schema import NULLABLE, stored_columns
from make24_engine.verifier.hands import hands_problem
from make24_engine.verifier.shard import Fault, Shard


def shape_faults(shard: Shard) -> list[Fault]:
    faults, tables = [], {}
    for dataset, columns in stored_columns(shard.spec.solutions).items():
        part = shard.parts[dataset]
        problem = part.fault(shard.folder, deep=True)
        if not problem:
            try:
                tables[dataset] = read(shard, dataset)
                problem = _table_problem(tables[dataset], columns, part.rows)
            except (OSError, pa.ArrowException) as error:
                problem = f"cannot be read as Parquet ({str(error).splitlines()[0]})"
        if problem:
            faults.append(shard.fault(dataset, problem))
    return faults or list(_count_faults(shard, tables))


def read(shard: Shard, dataset: str) -> pa.Table:
    with (shard.folder / shard.parts[dataset].path).open("rb") as file:
        return pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)


def _table_problem(table: pa.Table, columns: dict[str, str], rows: int) -> str | None:
    if table.column_names != list(columns):
        return f"has the columns {', '.join(table.column_names)}"
    for field in table.schema:
        if field.type != pa.type_for_alias(columns[field.name]):
            return f"has {field.name} as {field.type}"
        if table[field.name].null_count and field.name not in NULLABLE:
            return f"has an empty {field.name}"
    if table.num_rows != rows:
        return f"has {table.num_rows:,} rows where the manifest says {rows:,}"
    table.validate(full=True)
    return None


def _count_faults(shard: Shard, tables: dict[str, pa.Table]) -> Iterator[Fault]:
    def differs(dataset: str, column: str, expected: object) -> bool:
        return not np.array_equal(tables[dataset][column].to_numpy(), np.asarray(expected))

    hand_ids = np.arange(shard.hand_ids.start, shard.hand_ids.stop)
    if differs("hands", "hand_id", hand_ids):
        yield shard.fault("hands", "does not hold each of its hands once, in order")
    elif problem := hands_problem(shard, tables["hands"]):
        yield shard.fault("hands", problem)
    targets = np.tile(shard.spec.target_values, len(hand_ids))
    hand_ids = np.repeat(hand_ids, len(shard.spec.target_values))
    if differs("puzzles", "hand_id", hand_ids) or differs("puzzles", "target", targets):
        yield shard.fault("puzzles", "does not hold each of its puzzles once, in order")
        return
    for column in ("solution", "needs_fraction"):
        if differs("puzzles", "solvable", tables["puzzles"][column].is_valid().to_numpy()):
            yield shard.fault("puzzles", f"has a puzzle whose solvable and {column} disagree")
    if "solutions" not in tables:
        return
    counts = tables["puzzles"]["n_solutions"].to_numpy()
    if not (counts >= 0).all() or differs("puzzles", "solvable", counts > 0):
        yield shard.fault("puzzles", "has a puzzle whose solvable and n_solutions disagree")
    elif (
        counts.sum() != tables["solutions"].num_rows
        or differs("solutions", "hand_id", np.repeat(hand_ids, counts))
        or differs("solutions", "target", np.repeat(targets, counts))
        or differs("solutions", "rank", np.arange(1, counts.sum() + 1) - _starts(counts))
    ):
        yield shard.fault("solutions", "does not hold the solutions that its puzzles count")


def _starts(counts: pa.Array) -> pa.Array:
    """For each solution, the row of its puzzle's first."""
    return np.repeat(np.cumsum(counts) - counts, counts)
