"""Streams one shard's rows into Parquet files, and puts them in place when they are complete."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from make24_engine.disk import put_in_place, temporary_beside
from make24_engine.format.manifest import Part, part_path, sha256
from make24_engine.format.schema import NULLABLE, stored_columns

ROW_GROUP = 2**17
"""A lookup reads one row group, and a large group compresses better: this suits both."""


class DatasetRows(NamedTuple):
    dataset: str
    columns: dict[str, pa.Array]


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
