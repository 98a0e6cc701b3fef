"""Parquet. Below the opening rows, which show what is needed, no other column is read."""

from collections.abc import Iterator
from itertools import chain, count, islice, repeat
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from make24.files.answers import wanted_columns
from make24.files.columns import FileEntry, Wanted
from make24.files.headings import is_form
from make24.files.source import OPENING_ROWS
from make24_engine.errors import InputError

_BATCH_ROWS = 20_000


def parquet_entries(stream: IO[bytes], wanted: Wanted) -> Iterator[FileEntry]:
    try:
        file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        if (first := next(file.iter_batches(OPENING_ROWS), None)) is None:
            return
        names = tuple(_flattened(first).column_names)
        head = list(_rows(first, names))
        needed = None
        if not (wanted.hand or is_form(names, head, wanted)):
            columns = wanted_columns(names, wanted, head)
            needed = [name for place, name in enumerate(names) if columns.is_read(place)]
        batches = file.iter_batches(_BATCH_ROWS, columns=needed)
        rows = chain.from_iterable(_rows(batch, names) for batch in batches)
        yield from zip(count(1), repeat(names), chain(head, islice(rows, len(head), None)))
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"It is damaged Parquet ({cause}). Fetch or write it again.") from None


def _rows(batch: Any, names: tuple[str, ...]) -> Iterator[tuple[object, ...]]:
    """With None in the columns that were not read."""
    cells = _flattened(batch).to_pydict()
    return zip(*(cells.get(name, repeat(None)) for name in names), strict=False)


def _flattened(batch: Any) -> Any:
    """A table with a column for each field of a struct, named by its path."""
    table = pa.Table.from_batches([batch])
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
