"""Records: JSON, JSON Lines, and the mappings that a trainer hands to a reward function."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from make24.files.cells import cards_in, count_cards, target_in
from make24.files.columns import (
    Columns,
    Entry,
    Wanted,
    broken_entry,
    find_columns,
    names_cards,
    unknown_column,
)
from make24.files.source import check_rows
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand

_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_BETWEEN_INDENTED_OBJECTS = re.compile(r"^\}\s+^\{", re.MULTILINE)
_OPENING_LINES = 20
_MAX_DEPTH = 4
_decode = json.JSONDecoder().raw_decode


def puzzle_of(record: Mapping[str, object]) -> tuple[Hand, int | None]:
    """The cards of one record, in the order given, and its target if it has one.

    >>> puzzle_of({"reward_model": {"ground_truth": {"numbers": [79, 17, 60], "target": 36}}})
    ((79, 17, 60), 36)
    >>> puzzle_of({"Puzzles": "1 1 4 6"})
    ((1, 1, 4, 6), None)
    """
    fields = _flattened(record)
    cells = list(fields.values())
    _, cards, target, *_ = find_columns(list(fields), Wanted(), cells).entry(1, cells)
    return cards_in(cards), target_in(target)


def is_json(lines: Sequence[str]) -> bool:
    """Lines like `[3, 3, 8, 8]` are left to be read as plain ones."""
    opening = lines[:_OPENING_LINES]
    below_a_title = list(filter(str.strip, opening))[1:2]
    return bool(_OPENING.match("".join(opening))) or any(map(_is_object, below_a_title))


def json_entries(lines: Sequence[str], wanted: Wanted) -> Iterator[Entry]:
    """From one document, or from a value on each line, of which even the first may be broken."""
    head = list(islice(filter(str.strip, lines), 2))
    if len(head) > 1 and _is_value(head[0]):
        return _entries(_line_values(lines), wanted)
    try:
        document = _document(lines)
    except InputError:
        if head[0].strip() == "[" or not any(map(_is_object, lines[:_OPENING_LINES])):
            raise
        return _entries(_line_values(lines), wanted)
    return _entries(enumerate(_items(document, wanted), 1), wanted)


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


def _line_values(lines: Sequence[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(lines, 1):
        # Files that were joined end to end each bring their byte-order mark.
        if text := line.strip().lstrip("\ufeff"):
            yield number, _value(text)


def _document(lines: Sequence[str]) -> object:
    text = "".join(lines)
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
        check_rows(len(document))
        is_hand = document and all(count_cards(item) == 1 for item in document)
        return [document] if is_hand and not isinstance(document[0], list) else document
    if not isinstance(document, dict):
        return [document]
    if {"columns", "data"} <= document.keys():
        with suppress(TypeError, ValueError):
            return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    arrays = {name: value for name, value in document.items() if _is_array_of_objects(value)}
    for name, value in document.items():
        if name not in arrays and names_cards([name], wanted):
            hands = _column(value)
            return _transposed(document, len(hands)) if _holds_hands(hands) else [document]
    holding = [rows for rows in arrays.values() if names_cards(list(_flattened(rows[0])), wanted)]
    found = holding or list(arrays.values())
    if len(holding) > 1:
        raise InputError(f"It has several lists of puzzles ({', '.join(arrays)}). Save each alone.")
    return _items(found[0], wanted) if found else [document]


def _is_array_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _transposed(document: dict[str, object], size: int) -> list[dict[str, object]]:
    """What is no column, such as one target for all, goes into each row."""
    columns = {name: _column(value) for name, value in document.items()}
    full = [name for name in columns if len(columns[name]) == size]
    return [document | {name: columns[name][row] for name in full} for row in range(size)]


def _column(value: object) -> list[object]:
    """pandas writes a column as an object whose keys are the rows' numbers."""
    if isinstance(value, dict) and all(map(str.isdigit, value)):
        return list(value.values())
    return value if isinstance(value, list) else []


def _holds_hands(column: list[object]) -> bool:
    """Rather than the cards of one hand."""
    return any(
        isinstance(cell, list) or (isinstance(cell, str) and re.search(r"\w[ ,]+\w", cell))
        for cell in column
    )


def _entries(values: Iterable[tuple[int, object]], wanted: Wanted) -> Iterator[Entry]:
    """Records may differ in their keys, so the columns are found for each set of keys."""
    shapes: dict[tuple[str, ...], Columns | InputError] = {}
    for number, value in values:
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
) -> Columns | InputError:
    try:
        return find_columns(names, wanted, cells)
    except InputError as error:
        return error


def _require_columns(
    shapes: Mapping[tuple[str, ...], Columns | InputError], wanted: Wanted
) -> None:
    """What one record lacks is that row's fault, and what all lack is the file's."""
    found = [columns for columns in shapes.values() if isinstance(columns, Columns)]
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
