"""Rows of cells, from delimited text or a sheet: where the header is, and what if there is none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap, takewhile
from typing import Any, TypeAlias

from make24.files.answers import wanted_columns
from make24.files.cells import (
    Spread,
    cards_and_target,
    count_cards,
    is_empty,
    is_integer,
    unlabelled,
)
from make24.files.columns import (
    ColumnPlaces,
    FileEntry,
    Wanted,
    broken_entry,
    find_columns,
    names_cards,
    place_of,
    unknown_column,
)
from make24.files.source import mostly
from make24_engine.errors import InputError

GridCells: TypeAlias = list[Any]
GridRow: TypeAlias = tuple[int, GridCells]
"""A row that cannot be cut into cells has an InputError for its only one."""

OPENING_ROWS = 50
"""The header must be among this many rows. With no header, the columns are judged from them."""

_COMMENT = re.compile(r"#(\s|$)")
_FIRST_NUMBER = re.compile(r"\s*[(\[（]?(\d{1,9})\s*([:：)\]）]|[-–.](?!\d)|、(?!.*、))?\s*")


def grid_entries(rows: Iterable[GridRow], wanted: Wanted, notes: list[str]) -> Iterator[FileEntry]:
    rows = (row for row in rows if has_content(row[1]))
    head = list(islice(rows, OPENING_ROWS))
    if not head:
        return iter(())
    header = header_place([cells for _, cells in head], wanted)
    if header is None:
        return _headless_entries(head, rows, wanted, notes)
    names, body = _names(head[header][1]), head[header + 1 :]
    columns = wanted_columns(names, wanted, [cells for _, cells in body])
    if wanted.answers and columns.answer is None:
        raise unknown_column(names, "answer")
    if len(names) == 1 and not wanted.keep:
        return starmap(_loose_entry, _unnumbered(body, rows, notes))
    return _entries(chain(body, rows), columns, len(names))


def header_place(head: Sequence[GridCells], wanted: Wanted) -> int | None:
    """The last row above the data that names the cards: a title may be "Puzzles" too."""
    found = None
    for place, cells in enumerate(head):
        below_header = found is not None and sum(map(bool, _names(head[found]))) > 1
        if holds_hand(cells) or (below_header and any(map(is_integer, cells))):
            break
        if names_cards(_names(cells), wanted):
            found = place
    return found


def any_header_place(head: Sequence[GridCells]) -> int | None:
    """The fullest row of words above the data, for a header that does not name the cards."""
    widths = []
    for cells in head:
        if holds_hand(cells) or any(is_integer(cell) or isinstance(cell, float) for cell in cells):
            break
        widths.append(sum(cell != "" for cell in cells))
    return widths.index(max(widths)) if widths else None


def holds_hand(cells: GridCells) -> bool:
    counts = [count_cards(cards_and_target(cell)[0]) for cell in _filled(cells)]
    return any(count > 1 for count in counts) or (len(counts) > 1 and all(counts))


def has_content(cells: GridCells) -> bool:
    first = cells[0] if cells else ""
    may_be_blank = type(first) is str and first[:1] in ("", "#", " ", "\t", "\xa0")
    if not may_be_blank:
        return True
    if _COMMENT.match(first):
        cells = cells[1:]
    return any(str(cell).strip() for cell in cells)


def _names(cells: GridCells) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _entries(rows: Iterable[GridRow], columns: ColumnPlaces, width: int) -> Iterator[FileEntry]:
    for number, cells in rows:
        if len(cells) == width:
            yield columns.entry(number, cells)
        elif isinstance(cells[0], InputError):
            yield broken_entry(number, cells[0])
        elif all(map(is_empty, cells[width:])):
            yield columns.entry(number, cells + [None] * width)
        else:
            fault = f"It has {len(cells)} cells for {width} columns. Put a hand's commas in quotes."
            yield broken_entry(number, InputError(fault))


def _headless_entries(
    head: list[GridRow], rest: Iterable[GridRow], wanted: Wanted, notes: list[str]
) -> Iterator[FileEntry]:
    """Columns go by their numbers. A note tells the user of any guess that could be wrong."""
    samples = [cells for _, cells in head]
    rows: Iterable[GridRow]
    place = any_header_place(samples)
    if place is not None and len(_filled(samples[place])) > 1:
        names, rows = _names(samples[place]), chain(head[place + 1 :], rest)
        if not wanted.cards:
            raise unknown_column(names, "cards")
    else:
        names = [str(place + 1) for place in range(max(map(len, samples)))]
        rows = chain(head, rest)
    if not (wanted.cards or wanted.target or wanted.answers or wanted.keep):
        bare = _unnumbered(head, rest, notes)
        head = list(islice(bare, OPENING_ROWS))
        rows, samples = chain(head, bare), [cells for _, cells in head]
        if mostly(_is_loose(cells, wanted.digits) for cells in samples):
            return _loose_entries(rows, samples, notes)
    width = max(map(len, samples))
    columns = _numbered_columns(names, samples, wanted, notes)
    if len(columns.cards) == 1:
        rows = ((number, cells[:width]) for number, cells in rows)
    return _entries(rows, columns, width)


def _loose_entries(
    rows: Iterable[GridRow], samples: Sequence[GridCells], notes: list[str]
) -> Iterator[FileEntry]:
    if any(len(_filled(cells)) > 4 for cells in samples):
        notes.append("It has no header, so each number in a row is taken for a card.")
    margin = min(map(_margin, samples))
    return (_loose_entry(number, cells[margin:] or cells) for number, cells in rows)


def _unnumbered(
    head: list[GridRow], rest: Iterable[GridRow], notes: list[str]
) -> Iterator[GridRow]:
    """The rows without the labels of a list. Only the counting shows that `2:` is one."""
    lines = [" ".join(map(str, cells))[:200] for _, cells in head]
    starts = [start for line in lines if (start := _FIRST_NUMBER.match(line))]
    counts_up = [int(start[1]) for start in starts] == list(range(1, len(starts) + 1))
    sizes = [len(re.findall(r"\w+", start.string)) for start in starts]
    is_numbered = counts_up and all(start[2] for start in starts) and min(sizes, default=0) > 2
    if is_numbered:
        notes.append("It is taken for a numbered list: its first numbers are no cards or targets.")
    elif counts_up and len(starts) > 1 and min(sizes) > 4:
        notes.append("Its first numbers count up. If they are not cards, write them as 1) and 2).")
    for number, cells in chain(head, rest):
        # A hand in one cell loses any plain label when its cards are read.
        if (is_numbered or len(cells) > 1) and type(first := cells[0]) is str:
            label = is_numbered and _FIRST_NUMBER.match(first)
            cells[0] = first[label.end() :] if label and label[2] else unlabelled(first)
        yield number, cells


def _numbered_columns(
    names: list[str], head: Sequence[GridCells], wanted: Wanted, notes: list[str]
) -> ColumnPlaces:
    kept = tuple(place_of(names, name, "The column") for name in wanted.keep)
    if wanted.answers and not wanted.answer:
        raise unknown_column(names, "answer")
    if wanted.cards:
        return find_columns(names, wanted)
    target = place_of(names, wanted.target, "--target-column") if wanted.target else None
    answer = place_of(names, wanted.answer, "--answer-column") if wanted.answer else None
    free = [place for place in range(len(names)) if place not in (target, answer, *kept)]
    samples = {at: [row[at] for row in head if at < len(row) and row[at] != ""] for at in free}
    used = [place for place in free if samples[place]]
    hands = [
        at for at in used if mostly(count_cards(cell, wanted.digits) > 1 for cell in samples[at])
    ]
    if not hands and used and (wanted.target or wanted.answer):
        return ColumnPlaces(tuple(used), target, answer, (), kept, names)
    if len(hands) != 1:
        raise unknown_column(names, "cards")
    note = f"It has no header, so the cards are taken from column {hands[0] + 1}"
    if target is None and used[:-1] == hands and mostly(map(is_integer, samples[used[-1]])):
        target = used[-1]
        notes.append(f"{note}, and the target from column {target + 1}.")
    elif target is None and used != hands:
        notes.append(f"{note}, and no target. If a column has it, give --target-column NUMBER.")
    return ColumnPlaces((hands[0],), target, answer, (), kept, names)


def _is_loose(cells: GridCells, digits: int) -> bool:
    """Whether the row is a hand and nothing else, in one cell or in a cell for each card."""
    counts = [count_cards(cards_and_target(cell)[0], digits) for cell in _filled(cells)]
    return len(counts) < 2 or all(count == 1 for count in counts)


def _filled(cells: GridCells) -> GridCells:
    return [cell for cell in cells if not is_empty(cell)]


def _margin(cells: GridCells) -> int:
    return len(list(takewhile(lambda cell: cell == "", cells)))


def _loose_entry(number: int, cells: GridCells) -> FileEntry:
    while len(cells) > 1 and is_empty(cells[-1]):
        cells.pop()
    if len(cells) == 1:
        return number, cells[0], None, None, ()
    last, target = cards_and_target(cells[-1])
    return number, Spread([*cells[:-1], last]), target, None, ()
