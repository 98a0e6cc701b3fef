"""Records: JSON, JSON Lines, and the mappings that a trainer hands to a reward function."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from make24.files.cells import cards_and_target, cards_in, count_cards, is_empty, target_in
from make24.files.columns import (
    ColumnPlaces,
    FileEntry,
    Wanted,
    broken_entry,
    find_columns,
    names_cards,
    unknown_column,
)
from make24.files.source import check_size
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_CARDS, Hand

_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_BETWEEN_INDENTED_OBJECTS = re.compile(r"^\}\s+^\{", re.MULTILINE)
_OPENING_LINES = 20
_MAX_DEPTH = 4
_ENOUGH_RECORDS = 5000
_decode = json.JSONDecoder().raw_decode


def puzzle_of(record: Mapping[str, object]) -> tuple[Hand, int | None]:
    """A record's cards in the order given, and its target. What it lacks is () or None.

    >>> puzzle_of({"reward_model": {"ground_truth": {"numbers": [79, 17, 60], "target": 36}}})
    ((79, 17, 60), 36)
    >>> puzzle_of({"Puzzles": "1 1 4 6"})
    ((1, 1, 4, 6), None)
    """
    fields = _flattened(record)
    cells = list(fields.values())
    _, cards, target, *_ = find_columns(list(fields), Wanted(), cells).entry(1, cells)
    cards, beside = cards_and_target(cards)
    hand = () if is_empty(cards) else cards_in(cards)
    return hand, target_in(beside if target is None else target)


def is_json(opening: Sequence[str]) -> bool:
    """Lines like `[3, 3, 8, 8]` are left to be read as plain ones."""
    start = "".join(line[:100] if len(line) > 10_000 else line for line in opening[:2])
    return bool(_OPENING.match(start)) or any(map(_is_object, opening[1:2]))


def json_values(
    opening: Sequence[str], lines: Iterable[str], wanted: Wanted
) -> Iterator[tuple[int, object]]:
    """From one document, or from a value on each line, of which even the first may be broken."""
    line_by_line = any(map(_is_object, opening[1:_OPENING_LINES])) and opening[0].strip()[0] != "["
    if len(opening) > 1 and (
        _is_value(opening[0]) or (line_by_line and opening[0].strip()[-1] not in "[{,")
    ):
        return _line_values(lines)
    chunks, size = [], 0
    for chunk in iter(lambda: "".join(islice(lines, 10_000)), ""):
        chunks.append(chunk)
        check_size(size := size + len(chunk))
    try:
        items = _items(_document("".join(chunks)), wanted)
    except InputError:
        if not line_by_line:
            raise
        return _line_values(io.StringIO("".join(chunks), newline=""))
    return enumerate(chain.from_iterable(map(_ungrouped, items)), 1)


def _ungrouped(value: object) -> Sequence[object]:
    """The hands of a list of hands."""
    return value if isinstance(value, list) and _holds_hands(value) else [value]


def _is_object(line: str) -> bool:
    return line.startswith("{") and _is_value(line)


def _is_value(line: str) -> bool:
    return not isinstance(_value(line.strip()), InputError)


def _value(text: str) -> object:
    try:
        value, end = _decode(text)
    except (ValueError, RecursionError) as error:
        return InputError(f"It is not JSON: {getattr(error, 'msg', 'a value is too large')}.")
    return value if end == len(text) else InputError("It is not JSON: more follows the value.")


def _line_values(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(lines, 1):
        # Files that were joined end to end each bring their byte-order mark.
        if text := line.strip().lstrip("\ufeff"):
            value = _value(text)
            for item in [value] if type(value) is dict else _ungrouped(value):
                yield number, item


def _document(text: str) -> object:
    if text.startswith("{") and _BETWEEN_INDENTED_OBJECTS.search(text):
        text = "[" + _BETWEEN_INDENTED_OBJECTS.sub("},\n{", text) + "]"  # As jq prints them.
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"Its JSON is broken at {place}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise InputError("Its JSON holds a value that is too large or too deep.") from None


def _items(document: Any, wanted: Wanted) -> Sequence[object]:
    """The rows of an array, of an object that wraps one, or of an object of columns."""
    if isinstance(document, list):
        is_hand = document and all(count_cards(item) == 1 for item in document[: MAX_CARDS + 1])
        is_puzzle = cards_and_target(document)[1] is not None
        return (
            [document] if is_puzzle or (is_hand and not isinstance(document[0], list)) else document
        )
    if not isinstance(document, dict):
        return [document]
    if {"columns", "data"} <= document.keys():
        with suppress(TypeError, ValueError):
            return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if _is_keyed_by_hand(document):
        return [{"cards": hand} | _beside_hand(value) for hand, value in document.items()]
    arrays = {
        name: _items(value, wanted)
        for name, value in document.items()
        if _is_array_of_objects(value) or _is_keyed_by_hand(value)
    }
    for name, value in document.items():
        if name not in arrays and names_cards([name], wanted):
            hands = _column(value)
            return _transposed(document, len(hands)) if _holds_hands(hands) else [document]
    holding = [rows for rows in arrays.values() if names_cards(list(_flattened(rows[0])), wanted)]  # type: ignore[arg-type]
    found = holding or list(arrays.values())
    if len(holding) > 1:
        raise InputError(f"It has several lists of puzzles ({', '.join(arrays)}). Save each alone.")
    # The wrapper may give one target for all.
    shared = {
        name: value
        for name, value in document.items()
        if name.lower() == "target" and count_cards(value) == 1
    }
    if not found:
        return [document]
    return [shared | row if isinstance(row, dict) else row for row in found[0]]


def _is_keyed_by_hand(value: object) -> bool:
    keys = list(islice(value, _OPENING_LINES)) if isinstance(value, dict) else []
    return 2 * sum(count_cards(cards_and_target(key)[0]) > 1 for key in keys) > len(keys)


def _beside_hand(value: object) -> dict[str, object]:
    """The other fields of a row, in an object that is keyed by hand."""
    if isinstance(value, dict):
        return value
    return {"value": value} if isinstance(value, int) else {"answer": value}


def _is_array_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _transposed(document: dict[str, object], size: int) -> list[dict[str, object]]:
    """Columns as rows. Any other value, such as one target for all, goes into each row."""
    columns = {name: _column(value) for name, value in document.items()}
    full = [name for name in columns if len(columns[name]) == size]
    return [document | {name: columns[name][row] for name in full} for row in range(size)]


def _column(value: object) -> list[object]:
    """pandas writes a column as an object whose keys are the rows' numbers."""
    if isinstance(value, dict) and all(map(str.isdigit, value)):
        return list(value.values())
    return value if isinstance(value, list) else []


def _holds_hands(column: list[object]) -> bool:
    """True for a list of hands, and false for the cards of one, with or without its target."""
    return cards_and_target(column)[1] is None and any(
        isinstance(cell, list) or (isinstance(cell, str) and re.search(r"\w[ ,]+\w", cell))
        for cell in column[: MAX_CARDS + 1]
    )


def record_entries(values: Iterable[tuple[int, object]], wanted: Wanted) -> Iterator[FileEntry]:
    """Records may differ in their keys, so the columns are found for each set of keys."""
    shapes: dict[tuple[str, ...], ColumnPlaces | InputError] = {}
    for count, (number, value) in enumerate(values):
        if count == _ENOUGH_RECORDS:
            _require_columns(shapes, wanted)
        if type(value) is not dict:
            yield number, value, None, None, ()
            continue
        fields = _flattened(value) if dict in map(type, value.values()) else value
        names, cells = tuple(fields), list(fields.values())
        if (columns := shapes.get(names)) is None:
            columns = shapes[names] = _columns_or_error(names, wanted, cells)
        if isinstance(columns, InputError):
            yield broken_entry(number, columns)
        else:
            yield columns.entry(number, cells)
    _require_columns(shapes, wanted)


def _columns_or_error(
    names: Sequence[str], wanted: Wanted, cells: Sequence[object]
) -> ColumnPlaces | InputError:
    try:
        return find_columns(names, wanted, cells)
    except InputError as error:
        return error


def _require_columns(
    shapes: Mapping[tuple[str, ...], ColumnPlaces | InputError], wanted: Wanted
) -> None:
    """Refuse the file if every record lacks a column. If only some do, those are bad rows."""
    found = [columns for columns in shapes.values() if isinstance(columns, ColumnPlaces)]
    errors = [error for error in shapes.values() if isinstance(error, InputError)]
    if errors and not found:
        raise errors[0]
    if wanted.answers and shapes and all(columns.answer is None for columns in found):
        raise unknown_column(next(iter(shapes)), "answer")


def _flattened(record: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping) and value and name.count(".") < _MAX_DEPTH:
            fields |= _flattened(value, f"{name}.")
        else:
            fields[name] = value
    return fields
