"""Parquet, of which only the columns that are needed are read."""

from collections.abc import Iterable, Iterator
from itertools import count, repeat
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from make24.files.cells import Spread
from make24.files.columns import Entry, Wanted, find_columns, unknown_column
from make24.files.source import check_rows
from make24_engine.errors import InputError

_BATCH_ROWS = 65_536


def parquet_entries(data: bytes, wanted: Wanted) -> Iterator[Entry]:
    try:
        yield from _entries(pq.ParquetFile(pa.BufferReader(data)), wanted)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"It is damaged Parquet ({cause}). Fetch or write it again.") from None


def _entries(file: Any, wanted: Wanted) -> Iterator[Entry]:
    check_rows(file.metadata.num_rows)
    first = next(file.iter_batches(1), None)
    if first is None:
        return
    sample = _flattened(first)
    names = sample.column_names
    columns = find_columns(names, wanted, [column[0].as_py() for column in sample.columns])
    if wanted.answers and columns.answer is None:
        raise unknown_column(names, "answer")
    needed = (*columns.cards, columns.target, columns.answer, *columns.rules)
    places = [at for at in needed if at is not None]
    numbers = count(1)
    for batch in file.iter_batches(_BATCH_ROWS, columns=[names[at] for at in places]):
        table = _flattened(batch)
        cells: dict[int | None, Iterable[object]] = {None: repeat(None)}
        cells |= {at: table[names[at]].to_pylist() for at in places}
        cards = [cells[at] for at in columns.cards]
        hands = cards[0] if len(cards) == 1 else map(Spread, zip(*cards, strict=True))
        numbered = (next(numbers) for _ in range(len(table)))
        targets, answers = cells[columns.target], cells[columns.answer]
        rules = (
            zip(*(cells[at] for at in columns.rules), strict=True) if columns.rules else repeat(())
        )
        yield from zip(numbered, hands, targets, answers, rules, strict=False)


def _flattened(batch: Any) -> Any:
    """A table with a column for each field of a struct, named by its path."""
    table = pa.Table.from_batches([batch])
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
