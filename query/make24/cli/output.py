"""Prints results in the format asked for, and messages beside them."""

import csv
import gc
import io
import json
import math
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

from make24.cli.options import Format
from make24.files.cells import defused

PrintedRow: TypeAlias = Sequence[Any]
AnyRow = TypeVar("AnyRow")

_ROWS_THAT_SET_WIDTHS = 1000
_BATCH_ROWS = 1000
_BAR_WIDTH = 20
_TRUTHS = {True: "true", False: "false", None: ""}
_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


class Numbered(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def problem(self) -> str | None: ...


NumberedRow = TypeVar("NumberedRow", bound=Numbered)


def say(message: str) -> None:
    """A message that is no part of the results."""
    sys.stdout.flush()
    print(message, file=sys.stderr)


def reported(batches: Iterable[Sequence[NumberedRow]], notes: list[str]) -> Iterator[NumberedRow]:
    """The rows. Bad ones are named on standard error as they come, and so are the notes."""
    gc.disable()  # Rows hold no cycles, and looking for some takes as long as making them.
    for batch in batches:
        say_notes(notes)
        if problems := [f"Row {row.number}: {row.problem}" for row in batch if row.problem]:
            say("\n".join(problems))
        yield from batch
    say_notes(notes)


def say_notes(notes: list[str]) -> None:
    """The list is emptied, so that as it grows again, no note is said twice."""
    for note in notes:
        say(note)
    notes.clear()


def report_undecided(count: int, timeout: float) -> None:
    if count:
        say(f"Time ran out on {count:,} of the rows, after {timeout:g} s. Try a longer --timeout.")


def report_shortage(ran_out_of: Literal["time", "memory"] | None, timeout: float) -> None:
    """Why the answer for one hand is not complete, if it is not."""
    if ran_out_of == "time":
        say(f"Time ran out after {timeout:g} s. Try a longer --timeout.")
    elif ran_out_of == "memory":
        say("That needs more memory than a search may take. Try fewer cards or operators.")


def report_left_out(what: str, format: Format) -> None:
    """CSV and Markdown hold just one table, so what does not fit it is not printed."""
    say(f"--format {format} holds one table, and leaves out {what}. For both, use --format json.")


def print_rows(
    columns: Sequence[str],
    rows: Iterable[PrintedRow],
    format: Format,
    *,
    untrusted: Collection[str] = (),
) -> None:
    """Stream rows. `untrusted` columns hold users' text, which must not become a CSV formula."""
    # The first rows are fetched now, so that an error in the query comes before any output.
    rows = iter(rows)
    head = list(islice(rows, _ROWS_THAT_SET_WIDTHS))
    rows = chain(head, rows)
    _prepare_for(format)
    if format == "table":
        _print_table(columns, head, rows)
    elif format == "csv":
        _print_csv(columns, rows, [name in untrusted for name in columns])
    elif format == "markdown":
        _print_markdown(columns, rows)
    else:
        objects = (_json(dict(zip(columns, row, strict=True))) for row in rows)
        if format == "jsonl":
            sys.stdout.writelines(f"{text}\n" for text in objects)
        else:
            sys.stdout.write("[" + next(objects, ""))
            sys.stdout.writelines(f",\n {text}" for text in objects)
            sys.stdout.write("]\n")


def print_object(
    fields: Mapping[str, Any], format: Format, *, untrusted: Collection[str] = ()
) -> None:
    """One result: an object in JSON, a line for each field in a table, and else one row."""
    _prepare_for(format)
    if format in ("json", "jsonl"):
        print(_json(fields))
    elif format == "table":
        width = max(map(len, fields))
        for name, value in fields.items():
            print(f"{name:<{width}}  {_one_line(value)}".rstrip())
    else:
        print_rows(list(fields), [list(fields.values())], format, untrusted=untrusted)


def batched(rows: Iterable[AnyRow]) -> Iterator[list[AnyRow]]:
    rest = iter(rows)
    while batch := list(islice(rest, _BATCH_ROWS)):
        yield batch


def bar(share: float) -> str:
    """A bar for a share from 0 to 1, in characters that standard output can show."""
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    if "utf" in (sys.stdout.encoding or "").lower():
        return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
    return "#" * round(share * _BAR_WIDTH)


def _prepare_for(format: Format) -> None:
    """What programs read is UTF-8, whatever the code page, and keeps the line ends in its text."""
    if format != "table" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _print_table(
    columns: Sequence[str], head: list[PrintedRow], rows: Iterable[PrintedRow]
) -> None:
    formats = []
    for index, name in enumerate(columns):
        cells = [row[index] for row in head if row[index] is not None]
        width = max(len(_one_line(cell)) for cell in [name, *cells])
        alignment = ">" if cells and all(map(_is_numeric, cells)) else "<"
        formats.append(f"{{:{alignment}{width}}}")
    layout = "  ".join(formats)
    header = layout.format(*map(_one_line, columns)).rstrip()
    if sys.stdout.isatty():
        from rich.console import Console

        Console(markup=False, highlight=False, soft_wrap=True).print(header, style="bold underline")
    else:
        print(header)
    for batch in batched(rows):
        lines = map(layout.format, *map(_lines, zip(*batch, strict=True)))
        sys.stdout.write("\n".join(map(str.rstrip, lines)) + "\n")


def _print_csv(columns: Sequence[str], rows: Iterable[PrintedRow], untrusted: list[bool]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(defused, columns))
    for batch in batched(rows):
        cells = (
            _defused(column) if risky else _texts(column)
            for column, risky in zip(zip(*batch, strict=True), untrusted, strict=True)
        )
        writer.writerows(zip(*cells, strict=True))


def _defused(column: PrintedRow) -> list[str]:
    return [defused(cell) if isinstance(cell, str) else _text(cell) for cell in column]


def _texts(column: PrintedRow) -> list[str]:
    """Text is made a column at a time, where one test of types serves many cells."""
    kinds = set(map(type, column)) - {type(None)}
    if kinds <= {int, str}:
        return ["" if cell is None else str(cell) for cell in column]
    if kinds == {bool}:
        return [_TRUTHS[cell] for cell in column]
    if kinds <= {list, tuple} and set(map(type, chain(*filter(None, column)))) <= {int}:
        return ["" if cell is None else str(list(cell)) for cell in column]
    return list(map(_text, column))


def _lines(column: PrintedRow) -> list[str]:
    texts = _texts(column)
    return texts if "".join(texts).isprintable() else list(map(_one_line, texts))


def _print_markdown(columns: Sequence[str], rows: Iterable[PrintedRow]) -> None:
    def line(cells: PrintedRow) -> str:
        # Unescaped, the stars of 4*3*2 would turn into italics.
        texts = (re.sub(r"[\\|*`<\[]", r"\\\g<0>", _one_line(cell)) for cell in cells)
        return f"| {' | '.join(texts)} |\n"

    sys.stdout.writelines(map(line, chain([columns, ["---"] * len(columns)], rows)))


def _is_numeric(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(re.fullmatch(r"[0-9.]+%|[0-9]{1,3}(,[0-9]{3})*", cell))
    return isinstance(cell, int | float | Decimal | Fraction) and not isinstance(cell, bool)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return _TRUTHS[value]
    if isinstance(value, list | tuple) and Fraction in map(type, value):
        return f"[{', '.join(map(_text, value))}]"
    return _json(value) if isinstance(value, (list, tuple, dict)) else str(value)


def _one_line(value: object) -> str:
    """Text that cannot move a terminal's cursor."""
    text = _text(value)
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _json(value: object) -> str:
    try:
        return _encode(value)
    except (TypeError, ValueError):
        return _encode(_for_json(value))


def _for_json(value: object) -> object:
    """What JSON can hold. A fraction is text, like "8/3"."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _for_json(item) for key, item in value.items()}
    return list(map(_for_json, value)) if isinstance(value, list | tuple) else str(value)
