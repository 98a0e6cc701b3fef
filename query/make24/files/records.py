"""Records: JSON, JSON Lines, and the mappings that a trainer hands to a reward function."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, TypeAlias, TypeGuard

from make24.files.cells import cards_and_target, count_cards, is_integer, is_several, puzzle_in
from make24.files.columns import FileEntry, Wanted, find_columns, names_cards
from make24.files.source import OPENING_ROWS, Tell, is_wrapping, joined, mostly
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_CARDS, Hand

_Path: TypeAlias = tuple[str, ...]

_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_NOT_SPACE = re.compile(r"\S")
_MAX_DEPTH = 4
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
    return puzzle_in(*find_columns(list(fields), Wanted(), [cells]).puzzle(cells))


def as_record(value: object) -> dict[str, Any]:
    """Any value but an object stands for a hand."""
    return value if isinstance(value, dict) else {"cards": value}


def is_json(opening: Sequence[str], wanted: Wanted) -> bool:
    """Lines like `[3, 3, 8, 8]` are left to be read as plain ones."""
    start = "".join(line[:100] for line in opening[:2])
    lists_digits = wanted.digits and re.match(rf"\s*\[\s*\d{{{wanted.digits}}},", start)
    return bool(_OPENING.match(start) or lists_digits) or any(map(_is_object, opening[1:2]))


def json_values(
    opening: Sequence[str], lines: Iterable[str], wanted: Wanted, tell: Tell
) -> Iterator[tuple[int, object]]:
    """From a value on each line, of which even the first may be broken, or else from documents."""
    # No line of a JSON string can be taken for wrapping, as its line breaks are escaped.
    if len(opening) > 1 and _is_json_lines(opening):
        filled = ((number, line) for number, line in enumerate(lines, 1) if not is_wrapping(line))
        return ((number, row) for number, line in filled for row in _rows(_value(line), wanted))
    documents = _documents(joined("\n" if is_wrapping(line) else line for line in lines))
    items = (item for document in documents for item in _items(document, wanted, tell))
    return enumerate((row for item in items for row in _rows(item, wanted)), 1)


def _is_json_lines(opening: Sequence[str]) -> bool:
    """In a document, a comma or a bracket would follow an object that has a line to itself."""
    lines = [*opening, ""] if len(opening) < OPENING_ROWS else opening
    return not isinstance(_value(opening[0]), InputError) or any(
        _is_object(line) and not following.lstrip().startswith((",", "]", "}"))
        for line, following in pairwise(lines)
    )


def _is_object(line: str) -> bool:
    return line.startswith("{") and isinstance(_value(line), dict)


def _value(line: str) -> object:
    try:
        value, end = _decode(text := line.strip())
    except (ValueError, RecursionError) as error:
        return InputError(f"It is not JSON: {getattr(error, 'msg', 'a value is too large')}.")
    return value if end == len(text) else InputError("It is not JSON: more follows the value.")


def _documents(text: str) -> list[object]:
    """One, or several end to end, as jq prints them."""
    documents, end = [], 0
    try:
        while start := _NOT_SPACE.search(text, end):
            document, end = _decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"Its JSON is broken at {place}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise InputError("Its JSON holds a value that is too large or too deep.") from None
    return documents


def _items(document: Any, wanted: Wanted, tell: Tell) -> Sequence[object]:
    """The rows of an array or of an object. Several lists of puzzles are read as one."""
    if not isinstance(document, dict):
        return _rows(document, wanted) if document != [] else []
    groups = _groups(document, wanted)
    if len(groups) == 1:
        return next(iter(groups.values()))
    if groups:
        return _with_group_column(groups, tell)
    fields = _flattened(document)
    if names_cards([name for name in fields if not _is_array_of_objects(fields[name])], wanted):
        return [document]
    # The error that is to come should list the columns of the rows, not those of the wrapper.
    return next(filter(_is_array_of_objects, fields.values()), [document])


def _groups(value: object, wanted: Wanted, path: _Path = ()) -> dict[_Path, Sequence[object]]:
    """The lists of puzzles within a value, by the keys that lead to them."""
    if _is_array_of_objects(value):
        records = (_flattened(row) for row in value[:OPENING_ROWS] if isinstance(row, dict))
        return {path: value} if any(names_cards(list(each), wanted) for each in records) else {}
    if not isinstance(value, dict) or len(path) > _MAX_DEPTH:
        return {}
    if {"columns", "data"} <= value.keys():
        with suppress(TypeError, ValueError):
            return {path: [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]}
    if not mostly(count_cards(key, wanted.digits) < 2 for key in islice(value, OPENING_ROWS)):
        return {path: [{"cards": hand} | _beside_hand(rest) for hand, rest in value.items()]}
    groups: dict[_Path, Sequence[object]] = {}
    for name, inner in value.items():
        found = _groups(inner, wanted, (*path, name))
        if not found and names_cards([name], wanted) and not _is_array_of_objects(inner):
            hands = _column(inner)
            return {path: _transposed(value, len(hands))} if _holds_rows(hands, wanted) else {}
        groups |= found
    # The wrapper may give one target for all.
    shared = {
        key: cell for key, cell in value.items() if key.lower() == "target" and is_integer(cell)
    }
    return {where: [shared | as_record(row) for row in rows] for where, rows in groups.items()}


def _with_group_column(groups: dict[_Path, Sequence[object]], tell: Tell) -> list[object]:
    """A group is named by its keys, but for those that all have, such as `results`."""
    common = set.intersection(*map(set, groups))
    records = [
        (".".join(key for key in path if key not in common) or ".".join(path), as_record(row))
        for path, rows in groups.items()
        for row in rows
    ]
    column = "group"
    while any(column in record for _, record in records):
        column = f"_{column}"
    tell(f"Its {len(groups)} lists are read as one. The column {column!r} names each.")
    return [record | {column: group} for group, record in records]


def _beside_hand(value: object) -> dict[str, object]:
    """The other fields of a row, in an object that is keyed by hand."""
    if isinstance(value, dict):
        return value
    return {"value": value} if isinstance(value, int) else {"answer": value}


def _is_array_of_objects(value: object) -> TypeGuard[list[Any]]:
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


def _rows(value: object, wanted: Wanted) -> Sequence[object]:
    return value if isinstance(value, list) and _holds_rows(value, wanted) else [value]


def _holds_rows(items: list[object], wanted: Wanted) -> bool:
    """False for the cards of one hand, with or without its target."""
    return cards_and_target(items)[1] is None and any(
        is_several(item) or (wanted.digits and count_cards(item, wanted.digits) > 1)
        for item in items[: MAX_CARDS + 1]
    )


def record_entries(values: Iterable[tuple[int, object]]) -> Iterator[FileEntry]:
    for number, value in values:
        fields = as_record(value)
        if dict in map(type, fields.values()):
            fields = _flattened(fields)
        yield number, tuple(fields), list(fields.values()) or [InputError("It has no cards.")]


def _flattened(record: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping) and value and name.count(".") < _MAX_DEPTH:
            fields |= _flattened(value, f"{name}.")
        else:
            fields[name] = value
    return fields
