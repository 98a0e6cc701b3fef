"""What kind of file it is. Its content shows that, whatever it is called."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, NamedTuple

from make24.files.columns import Wanted
from make24.files.delimited import delimited_rows
from make24.files.grids import OPENING_ROWS, GridRow
from make24.files.records import is_json, json_values
from make24.files.source import is_wrapping, lines_of, start_of

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Grid(NamedTuple):
    rows: Iterator[GridRow]
    delimiter: str | None
    """None for a sheet."""


class Records(NamedTuple):
    values: Iterator[tuple[int, object]]


def content(
    stream: IO[bytes], wanted: Wanted, encoding: str | None, notes: list[str]
) -> Grid | Records | None:
    """None for Parquet, which is read by its columns."""
    if start_of(stream).startswith(b"PAR1"):
        return None
    if start_of(stream).startswith(_WORKBOOK_MARKS):
        from make24.files.workbooks import sheet_rows

        return Grid(sheet_rows(stream, wanted, notes), None)
    rest = lines_of(stream, encoding, notes)
    head, opening = [], []
    for line in rest:
        head.append(line)
        if not is_wrapping(line):
            opening.append(line)
            if len(opening) == OPENING_ROWS:
                break
    lines = chain(head, rest)
    if is_json(opening, wanted):
        return Records(json_values(opening, lines, wanted, notes))
    return Grid(*delimited_rows(opening, lines, wanted))
