"""What kind of file it is. Its content shows that, whatever it is called."""

from collections.abc import Iterable
from itertools import filterfalse, islice, tee
from typing import IO, Any, Literal, NamedTuple

from make24.files.columns import Wanted
from make24.files.delimited import delimited_rows
from make24.files.records import is_json, json_values
from make24.files.source import OPENING_ROWS, Tell, is_wrapping, lines_of, start_of


class Content(NamedTuple):
    kind: Literal["grid", "records", "parquet"]
    rows: Iterable[tuple[int, Any]] = ()
    """Each with its number. Parquet has none here, as it is read by its columns."""
    delimiter: str | None = None


def content(stream: IO[bytes], wanted: Wanted, tell: Tell) -> Content:
    if start_of(stream).startswith(b"PAR1"):
        return Content("parquet")
    if start_of(stream).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from make24.files.workbooks import sheet_rows

        return Content("grid", sheet_rows(stream, wanted, tell))
    lines, ahead = tee(lines_of(stream, wanted.encoding, tell))
    opening = list(islice(filterfalse(is_wrapping, ahead), OPENING_ROWS))
    if is_json(opening, wanted):
        return Content("records", json_values(opening, lines, wanted, tell))
    return Content("grid", *delimited_rows(opening, lines, wanted))
