"""Writers that stream tables into one file, in each format."""

import codecs
import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from make24.exporting.request import Request
from make24.files.cells import EXACT_DIGITS, MAX_ROWS, as_text
from make24.files.writing import scratch_folder
from make24.storage.duck import duckdb
from make24.storage.session import bare_connection, interruptibly
from make24.storage.views import identifier, literal
from make24_engine.errors import InputError


class Writer(ABC):
    """`write` is called at least once, and `close` always. Only a lone table may be empty."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    @abstractmethod
    def write(self, table: pa.Table, first_row: int) -> None:
        """Add rows. `first_row` is how many the file has already."""

    def close(self) -> None:
        self.file.close()


def writer_for(request: Request, file: BinaryIO, record: Mapping[str, object]) -> Writer:
    match request.ending:
        case ".parquet":
            return ParquetWriter(file, record)
        case ".json":
            return JsonWriter(file)
        case ".jsonl":
            return JsonLinesWriter(file)
        case ".tsv":
            return DelimitedWriter(file, "\t")
        case _:
            return ExcelWriter(file) if request.excel else DelimitedWriter(file, ",")


class ParquetWriter(Writer):
    def __init__(self, file: BinaryIO, record: Mapping[str, object]) -> None:
        super().__init__(file)
        self._record = record
        self._writer: pq.ParquetWriter | None = None

    def write(self, table: pa.Table, first_row: int) -> None:
        try:
            self._writer = self._writer or pq.ParquetWriter(
                self.file,
                table.schema.with_metadata({"make24": json.dumps(self._record)}),
                compression="zstd",
                data_page_version="1.0",
                write_page_checksum=True,
            )
            self._writer.write_table(table)
        except pa.ArrowNotImplementedError as error:
            raise InputError(
                f"Parquet cannot hold one of these columns ({error}). Cast it to VARCHAR."
            ) from None

    def close(self) -> None:
        with self.file:
            if self._writer:
                self._writer.close()


class DelimitedWriter(Writer):
    def __init__(self, file: BinaryIO, delimiter: str) -> None:
        super().__init__(file)
        self._delimiter = delimiter

    def write(self, table: pa.Table, first_row: int) -> None:
        options = f"FORMAT csv, DELIMITER {literal(self._delimiter)}, HEADER {first_row == 0}"
        self.file.write(_copied(table, _text, options))


class JsonLinesWriter(Writer):
    def write(self, table: pa.Table, first_row: int) -> None:
        self.file.write(_copied(table, _finite, "FORMAT json"))


class JsonWriter(Writer):
    """JSON Lines, made into one array."""

    def write(self, table: pa.Table, first_row: int) -> None:
        if lines := _copied(table, _finite, "FORMAT json").splitlines():
            self.file.write(b"[\n" if first_row == 0 else b",\n")
            self.file.write(b",\n".join(lines))

    def close(self) -> None:
        with self.file:
            self.file.write(b"\n]\n" if self.file.tell() else b"[]\n")


class ExcelWriter(Writer):
    """CSV in which a spreadsheet takes no text for a date, a number or a formula."""

    def write(self, table: pa.Table, first_row: int) -> None:
        if first_row + table.num_rows >= MAX_ROWS:
            raise InputError(
                f"A spreadsheet holds at most {MAX_ROWS - 1:,} rows under its header. Export "
                "fewer with --where or --sample, or leave --excel out."
            )
        text = io.StringIO()
        lines = csv.writer(text)
        if first_row == 0:
            # Without the mark, Excel takes UTF-8 for the computer's old code page.
            self.file.write(codecs.BOM_UTF8)
            lines.writerow(map(_heading, table.column_names))
        with closing(bare_connection()) as connection:
            relation = connection.from_arrow(table).project(_selection(table, _text))
            texts = interruptibly(connection, relation.to_arrow_table).columns
        lines.writerows(zip(*map(_excel_cells, texts, table.schema.types), strict=True))
        self.file.write(text.getvalue().encode())


def _heading(name: str) -> str:
    is_word = name.replace("_", "").isalpha() and name.lower() not in ("true", "false")
    return name if is_word else as_text(name)


def _excel_cells(texts: pa.Array, kind: pa.DataType) -> list[str]:
    return [_excel_cell(text, kind) if text else "" for text in texts.to_pylist()]


def _excel_cell(text: str, kind: pa.DataType) -> str:
    if pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return text
    is_number = pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    if is_number and len(text.lstrip("-")) <= EXACT_DIGITS:
        return text
    return as_text(text)


def _copied(table: pa.Table, cell: Callable[[str, pa.DataType], str], options: str) -> bytes:
    """What DuckDB's COPY writes for a table. It cannot add to a file, so it gets one of its own."""
    with scratch_folder() as folder, closing(bare_connection()) as connection:
        path = folder / "rows"
        connection.register("batch", table)
        query = f"SELECT {_selection(table, cell)} FROM batch"
        statement = f"COPY ({query}) TO {literal(path)} ({options})"
        try:
            interruptibly(connection, lambda: connection.execute(statement))
        except duckdb.IOException as error:
            raise InputError(
                f"Cannot write in the temporary folder: {error}. Make room there, or set TMPDIR."
            ) from None
        return path.read_bytes()


def _selection(table: pa.Table, cell: Callable[[str, pa.DataType], str]) -> str:
    """SQL for each column as `cell` makes it, under its own name."""
    columns = zip(map(identifier, table.column_names), table.schema.types, strict=True)
    return ", ".join(f"{cell(column, kind)} AS {column}" for column, kind in columns)


def _finite(column: str, kind: pa.DataType) -> str:
    """JSON has no NaN or infinity."""
    return f"if(isfinite({column}), {column}, NULL)" if pa.types.is_floating(kind) else column


def _text(column: str, kind: pa.DataType) -> str:
    """What is nested becomes JSON, which a list of integers is already."""
    is_integers = pa.types.is_list(kind) and pa.types.is_integer(kind.value_type)
    if pa.types.is_nested(kind) and not is_integers:
        return f"to_json({column})::VARCHAR"
    return f"{_finite(column, kind)}::VARCHAR"
