"""A file as it is, as a table for SQL. Text gets a type only where every cell plainly has it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from make24.files.cells import cards_and_target, count_cards, exact, trimmed, unwrapped
from make24.files.columns import Wanted, names_cards
from make24.files.formats import Content, content
from make24.files.grids import GridCells, GridRow, split_at_header, too_many_cells, unnumbered
from make24.files.records import as_record
from make24.files.source import Tell, opened, peeked, teller
from make24_engine.errors import InputError

_BATCH_ROWS = 50_000
_DAY = r"[12]\d{3}-[01]\d-[0-3]\d"
_MOMENTS = {_DAY: pa.date32(), rf"{_DAY}[ T]\d\d:\d\d(:\d\d(\.\d{{1,6}})?)?": pa.timestamp("us")}
_WHOLE = r"-?(0|[1-9]\d*)"
_DECIMAL = rf"{_WHOLE}(\.\d+)?([eE][-+]?\d+)?"
_GAP = r"(?i)[-–—?]+|#?n/?a|nan|null|none|\\n"
_SPACES = " '’\xa0\u202f"
_LIKE_A_NUMBER = rf"[-+−(]?\p{{Sc}}? ?\p{{Nd}}+([.,{_SPACES}]\d{{3}})*([.,]\d+)? ?[%)\p{{Sc}}]?"
_MAYBE_THOUSANDS = r"0|-?[1-9]\d{0,2}(\.\d{3})?"
_TYPES = {_WHOLE: pa.int64(), _DECIMAL: pa.float64(), "(?i)true|false": pa.bool_(), **_MOMENTS}


def table_of(path: Path, encoding: str | None, notes: list[str]) -> pa.Table | None:
    """None for Parquet, which DuckDB reads by itself."""
    tell = teller(path.name, notes)
    try:
        with opened(path) as stream:
            found = content(stream, Wanted(encoding=encoding), tell)
            if found.kind == "parquet":
                return None
            batches = (
                _grid_batches(found.rows, tell)
                if found.kind == "grid"
                else _record_batches(found.rows)
            )
            table = pa.concat_tables(list(batches), promote_options="permissive")
    except (InputError, pa.ArrowException) as error:
        raise InputError(f"Cannot attach {path}: {error}") from None
    if not table.num_columns:
        raise InputError(f"Cannot attach {path}: It is empty.")
    columns = [_typed(name, table[name], found, tell) for name in table.column_names]
    return pa.table(columns, table.column_names)


def _typed(name: str, text: Any, found: Content, tell: Tell) -> Any:
    """A gap becomes NULL, and thousands may be parted. Numbers that stay text get a note."""
    if text.type != pa.string():
        return text
    is_cards = names_cards([name], Wanted())
    # Between semicolons, a comma is as likely to be a decimal one.
    marks = _SPACES if found.delimiter == ";" else f",{_SPACES}"
    gaps = _matching(text, _GAP)
    cells = filled = pc.if_else(gaps, None, text)
    parted = _matching(text, rf"-?[1-9]\d{{0,2}}([{marks}]\d{{3}})+(\.\d+)?")
    if not is_cards:
        cells = pc.if_else(parted, pc.replace_substring_regex(text, f"[{marks}]", ""), filled)
    # JSON has numbers and truths of its own, so its text stays text.
    if (typed := _cast(cells, _TYPES if found.kind == "grid" else _MOMENTS)) is not None:
        doubts = {"NULL": gaps, "a number with its thousands parted": parted}
        if _all_match(cells, _MAYBE_THOUSANDS):
            doubts["having a decimal point, not thousands"] = pc.match_substring(text, ".")
        for reading, chosen in doubts.items():
            if cell := _first(text, chosen):
                tell(f"In {name!r}, {cell!r} is read as {reading}.")
        return typed
    if not is_cards and (pc.mean(_matching(filled, _LIKE_A_NUMBER)).as_py() or 0) >= 0.5:
        odd = _first(text, pc.invert(_matching(text, _DECIMAL))) or _first(text, pc.is_valid(text))
        tell(f"In {name!r}, {odd[:40]!r} makes all the cells text, where 900 comes after 1300.")
    return text


def _cast(cells: Any, types: dict[str, Any]) -> Any:
    for pattern, kind in types.items():
        if _all_match(cells, pattern):
            try:
                return cells.cast(kind)
            except pa.ArrowInvalid:
                break  # A number too large to hold exactly, or a date such as 30 February.
    return None


def _matching(cells: Any, pattern: str) -> Any:
    return pc.match_substring_regex(cells, f"^({pattern})$")


def _all_match(cells: Any, pattern: str) -> bool:
    return bool(pc.all(_matching(cells, pattern)).as_py())


def _first(cells: Any, chosen: Any) -> str:
    place = pc.index(chosen, True).as_py()
    return "" if place < 0 else cells[place].as_py()


def _grid_batches(rows: Iterable[GridRow], tell: Tell) -> Iterator[pa.Table]:
    names, rows = split_at_header(rows, Wanted(), fewest_names=1)
    head, rows = peeked(rows)
    if not names and all(len(cells) == 1 for _, cells in head):
        head, rows = peeked(unnumbered(rows, tell))
        has_targets = any(cards_and_target(cells[0])[1] for _, cells in head)
        names = ("cards", "target") if has_targets else ("cards",)
        rows = (
            (number, list(cards_and_target(cells[0])) if len(cells) == 1 else cells)
            for number, cells in rows
        )
    yield pa.table({name: pa.array([], pa.string()) for name in _unique(names, len(names))})
    checked = (_checked(number, cells, len(names)) for number, cells in rows)
    while batch := list(islice(checked, _BATCH_ROWS)):
        columns = [pa.array(map(_text, column), pa.string()) for column in zip_longest(*batch)]
        yield pa.table(columns, _unique(names, len(columns)))


def _checked(number: int, cells: GridCells, width: int) -> GridCells:
    """Extra cells after a whole hand are a remark. Any others are a hand cut at its commas."""
    if len(cells) > width:
        cells = cells[:width] + trimmed(cells[width:]) or cells[:1]
    if 0 < width < len(cells) and not any(count_cards(cell) > 1 for cell in cells[:width]):
        cells = [too_many_cells(cells, width)]
    if isinstance(cells[0], InputError):
        raise InputError(f"Row {number}: {cells[0]}")
    return cells


def _unique(names: Sequence[str], count: int) -> list[str]:
    unique: dict[str, str] = {}
    for place in range(count):
        name = (names[place] if place < len(names) else "") or f"column{place}"
        while name.lower() in unique:
            name += "_1"
        unique[name.lower()] = name
    return list(unique.values())


def _text(cell: object) -> str | None:
    if cell is None:
        return None
    return unwrapped(str(exact(cell)).strip().removesuffix(" 00:00:00")) or None


def _record_batches(values: Iterable[tuple[int, object]]) -> Iterator[pa.Table]:
    yield pa.table({})
    records = (as_record(_checked(number, [value], 1)[0]) for number, value in values)
    while batch := list(islice(records, _BATCH_ROWS)):
        names = list(dict.fromkeys(chain.from_iterable(batch)))
        columns = [_column([record.get(name) for record in batch]) for name in names]
        yield pa.table(columns, _unique(names, len(names)))


def _column(values: list[object]) -> pa.Array:
    """Values of mixed kinds are kept as text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array(
            [each if isinstance(each, str | None) else json.dumps(each) for each in values]
        )
