"""Parquet, of which only the columns that are needed are read."""

from collections.abc import Iterator
from itertools import count, repeat
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from make24.files.answers import wanted_columns
from make24.files.columns import FileEntry, Wanted, unknown_column
from make24.files.grids import OPENING_ROWS
from make24_engine.errors import InputError

_BATCH_ROWS = 20_000


def parquet_entries(stream: IO[bytes], wanted: Wanted) -> Iterator[FileEntry]:
    try:
        yield from _entries(pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False), wanted)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"It is damaged Parquet ({cause}). Fetch or write it again.") from None


def _entries(file: Any, wanted: Wanted) -> Iterator[FileEntry]:
    first = next(file.iter_batches(OPENING_ROWS), None)
    if first is None:
        return
    sample = _flattened(first)
    names = sample.column_names
    rows = zip(*(column.to_pylist() for column in sample.columns), strict=True)
    columns = wanted_columns(names, wanted, list(rows))
    if wanted.answers and columns.answer is None:
        raise unknown_column(names, "answer")
    rules = [place for _, place in columns.rules]
    needed = (*columns.cards, columns.target, columns.answer, *rules, *columns.kept)
    places = {at for at in needed if at is not None}
    numbers = count(1)
    for batch in file.iter_batches(_BATCH_ROWS, columns=[names[at] for at in places]):
        table = _flattened(batch)
        cells = [
            table[name].to_pylist() if at in places else repeat(None)
            for at, name in enumerate(names)
        ]
        for row in zip(*cells, strict=False):
            yield columns.entry(next(numbers), row)


def _flattened(batch: Any) -> Any:
    """A table with a column for each field of a struct, named by its path."""
    table = pa.Table.from_batches([batch])
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
