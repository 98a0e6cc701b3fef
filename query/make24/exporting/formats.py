"""Writers that stream tables into one file, in each format."""

import codecs
import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from make24.exporting.request import Request
from make24.files.cells import EXACT_DIGITS, MAX_ROWS, as_text
from make24.storage.session import bare_connection, interruptibly
from make24.storage.views import identifier, literal
from make24_engine.errors import InputError


class Writer(ABC):
    """`write` is called at least once, if only with an empty table, and `close` always."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.rows = file, 0

    @abstractmethod
    def write(self, table: pa.Table) -> None:
        """Add rows after the `self.rows` that are there."""

    def close(self) -> None:
        self.file.close()


def writer_for(request: Request, file: BinaryIO, record: Mapping[str, Any]) -> Writer:
    if request.ending == ".parquet":
        return ParquetWriter(file, record)
    if request.ending in (".json", ".jsonl"):
        return JsonWriter(file) if request.ending == ".json" else JsonLinesWriter(file)
    if request.excel:
        return ExcelWriter(file)
    return DelimitedWriter(file, "," if request.ending == ".csv" else "\t")


class ParquetWriter(Writer):
    def __init__(self, file: BinaryIO, record: Mapping[str, Any]) -> None:
        super().__init__(file)
        self._record = record
        self._writer: pq.ParquetWriter | None = None

    def write(self, table: pa.Table) -> None:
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


class TextWriter(Writer):
    """DuckDB turns values into text many times faster than Python does."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._connection = bare_connection()

    def close(self) -> None:
        with self.file:
            self._connection.close()

    def _select(self, table: pa.Table, *selections: str) -> pa.Table:
        relation = self._connection.from_arrow(table)
        for selection in selections:
            relation = relation.project(selection)
        return interruptibly(self._connection, relation.to_arrow_table)


class JsonLinesWriter(TextWriter):
    def write(self, table: pa.Table) -> None:
        self.file.write(_lines(self._select(table, _as_json(table))))


class JsonWriter(TextWriter):
    def write(self, table: pa.Table) -> None:
        if objects := self._select(table, _as_json(table))[0].to_pylist():
            self.file.write(((",\n" if self.rows else "[\n") + ",\n".join(objects)).encode())

    def close(self) -> None:
        self.file.write(b"\n]\n" if self.rows else b"[]\n")
        super().close()


class DelimitedWriter(TextWriter):
    def __init__(self, file: BinaryIO, delimiter: str) -> None:
        super().__init__(file)
        self._delimiter = delimiter

    def write(self, table: pa.Table) -> None:
        if not self.rows:
            header = pa.table({name: [name] for name in table.column_names})
            self.file.write(_lines(self._records(header)))
        self.file.write(_lines(self._records(table)))

    def _records(self, table: pa.Table) -> pa.Table:
        cells = ", ".join(_each(table, self._cell))
        record = f"concat_ws({literal(self._delimiter)}, {cells})"
        return self._select(table, _as_texts(table), record)

    def _cell(self, text: str, kind: pa.DataType) -> str:
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            return f"coalesce({text}, '')"
        marks = " OR ".join(f"contains({text}, {literal(c)})" for c in f'{self._delimiter}"\r\n')
        quoted = f"""'"' || replace({text}, '"', '""') || '"'"""
        # Empty text is quoted too, which tells it from NULL.
        return f"coalesce(if({marks} OR {text} = '', {quoted}, {text}), '')"


class ExcelWriter(TextWriter):
    def write(self, table: pa.Table) -> None:
        if self.rows + table.num_rows >= MAX_ROWS:
            raise InputError(
                f"A spreadsheet holds at most {MAX_ROWS - 1:,} rows under its header. Export "
                "fewer with --where or --sample, or leave --excel out."
            )
        text = io.StringIO()
        lines = csv.writer(text)
        if not self.rows:
            # Without the mark, Excel takes UTF-8 for the computer's old code page.
            self.file.write(codecs.BOM_UTF8)
            lines.writerow(map(_heading, table.column_names))
        texts = self._select(table, _as_texts(table)).columns
        lines.writerows(zip(*map(_excel_cells, texts, table.schema.types), strict=True))
        self.file.write(text.getvalue().encode())


def _heading(name: str) -> str:
    is_word = name.replace("_", "").isalpha() and name.lower() not in ("true", "false")
    return name if is_word else as_text(name)


def _excel_cells(texts: pa.Array, kind: pa.DataType) -> list[str | None]:
    def cell(text: str) -> str:
        if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
            return as_text(text) if len(text.lstrip("-")) > EXACT_DIGITS else text
        return text if pa.types.is_floating(kind) or pa.types.is_boolean(kind) else as_text(text)

    return [text and cell(text) for text in texts.to_pylist()]


def _as_json(table: pa.Table) -> str:
    pairs = zip(map(literal, table.column_names), _each(table, _finite), strict=True)
    return f"json_object({', '.join(', '.join(pair) for pair in pairs)})"


def _finite(column: str, kind: pa.DataType) -> str:
    """JSON has no NaN or infinity."""
    return f"if(isfinite({column}), {column}, NULL)" if pa.types.is_floating(kind) else column


def _text(column: str, kind: pa.DataType) -> str:
    """What is nested becomes JSON, which a list of integers is already."""
    is_integers = pa.types.is_list(kind) and pa.types.is_integer(kind.value_type)
    if pa.types.is_nested(kind) and not is_integers:
        return f"to_json({column})::VARCHAR"
    return f"{_finite(column, kind)}::VARCHAR"


def _as_texts(table: pa.Table) -> str:
    return ", ".join(_each(table, lambda column, kind: f"{_text(column, kind)} AS {column}"))


def _each(table: pa.Table, sql: Callable[[str, pa.DataType], str]) -> list[str]:
    return [sql(identifier(field.name), field.type) for field in table.schema]


def _lines(texts: pa.Table) -> bytes:
    return "\n".join([*texts[0].to_pylist(), ""]).encode()
