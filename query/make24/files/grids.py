"""Rows of cells, from delimited text or a sheet: where the header is, and what if there is none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile, zip_longest
from typing import Any, TypeAlias

from make24.files.cells import Spread, count_cards, is_empty, is_integer, trimmed
from make24.files.columns import FileEntry, Wanted, names_cards, place_of, unknown_column
from make24.files.headings import form_place, is_form, list_place
from make24.files.source import Tell, mostly, peeked
from make24_engine.errors import InputError

GridCells: TypeAlias = list[Any]
GridRow: TypeAlias = tuple[int, GridCells]
"""A row that cannot be cut into cells has an InputError for its only one."""

_COMMENT = re.compile(r"#(\s|$)")
_SECTION = re.compile(r"\s*(\d\d?\.[1-9]\d?)(\s+|$)")
_FIRST_NUMBER = re.compile(r"\s*[(\[（]?(\d{1,9})\s*([:：]|\.?[)\]）]|[-–.](?!\d)|、(?!.*、))?\s*")


def grid_entries(rows: Iterable[GridRow], wanted: Wanted, tell: Tell) -> Iterator[FileEntry]:
    names, rows = split_at_header(rows, wanted, fewest_names=2)
    if wanted.hand:
        head, rows = peeked(rows)
        width = max((len(cells) for _, cells in head), default=0)
        return _entries(rows, names or ("",) * width)
    is_unnamed = not (names or wanted.cards_column or wanted.target_column or wanted.answers)
    may_be_list = (is_unnamed or len(names) == 1) and not wanted.keep
    head, rows = peeked(unnumbered(rows, tell) if may_be_list else rows)
    samples = [cells for _, cells in head]
    if not samples:
        is_known = wanted.cards_column or names_cards(names, wanted) or is_form(names, [], wanted)
        if names and not is_known:
            raise unknown_column(names, "cards")
        return iter(())
    if names:
        return _loose_entries(rows, names, 0) if may_be_list else _entries(rows, names)
    if may_be_list and mostly(_is_loose(cells, wanted.digits) for cells in samples):
        if any(len(_filled(cells)) > 4 for cells in samples):
            tell("It has no header, so each number in a row is taken for a card.")
        return _loose_entries(rows, ("cards",), min(map(_margin, samples)))
    names = _guessed_names(samples, wanted, tell)
    # Beyond a whole hand, more cells are a remark. Beyond a card, they may be more cards.
    if "card" not in names and "," not in (wanted.cards_column or ""):
        rows = ((number, cells[: len(names)]) for number, cells in rows)
    return _entries(rows, names)


def split_at_header(
    rows: Iterable[GridRow], wanted: Wanted, fewest_names: int
) -> tuple[tuple[str, ...], Iterator[GridRow]]:
    """The names, if there are any, and the rows below them that are not blank.

    If no row names the cards, the header is the fullest row of words above the data.
    """
    head, rows = peeked(row for row in rows if _has_content(row[1]))
    samples = [cells for _, cells in head]
    place = header_place(samples, wanted)
    if place is None:
        widths = [len(_filled(cells)) for cells in takewhile(_is_words, samples)]
        if max(widths, default=0) < fewest_names or wanted.hand:
            return (), rows
        place = widths.index(max(widths))
    return _names(samples[place]), islice(rows, place + 1, None)


def header_place(head: Sequence[GridCells], wanted: Wanted) -> int | None:
    """A form's, a list's, or else the last row above the data that names the cards."""
    if wanted.answers:
        texts = list(map(_names, head))
        if (place := form_place(texts, wanted)) is not None:
            return place
        if wanted.hand:
            return list_place(texts, wanted)
    found = None
    for place, cells in enumerate(head):
        below_header = found is not None and sum(map(bool, _names(head[found]))) > 1
        if holds_hand(cells) or (below_header and any(map(is_integer, cells))):
            break
        if names_cards(_names(cells), wanted):
            found = place  # A title may be "Puzzles" too, so a later one is preferred.
    return found


def holds_hand(cells: GridCells) -> bool:
    counts = [count_cards(cell) for cell in _filled(cells)]
    return any(count > 1 for count in counts) or (len(counts) > 1 and all(counts))


def _is_words(cells: GridCells) -> bool:
    has_number = any(is_integer(cell) or isinstance(cell, float) for cell in cells)
    label = len(cells) == 1 and _FIRST_NUMBER.match(str(cells[0]))
    return not (has_number or holds_hand(cells) or (label and label[2]))


def _has_content(cells: GridCells) -> bool:
    first = str(cells[0]) if cells else ""
    return first[:1].isalnum() or any(_names(cells[1:] if _COMMENT.match(first) else cells))


def _names(cells: GridCells) -> tuple[str, ...]:
    return tuple(str(cell).strip() for cell in cells)


def _entries(rows: Iterable[GridRow], names: tuple[str, ...]) -> Iterator[FileEntry]:
    width = len(names)
    for number, cells in rows:
        if len(cells) == width or isinstance(cells[0], InputError):
            yield number, names, cells
        elif all(map(is_empty, cells[width:])):
            yield number, names, (cells + [None] * width)[:width]
        else:
            yield number, names, [too_many_cells(cells, width)]


def too_many_cells(cells: GridCells, width: int) -> InputError:
    return InputError(
        f"It has {len(cells)} cells for {width} columns. Put a hand's commas in quotes."
    )


def _loose_entries(
    rows: Iterable[GridRow], names: tuple[str, ...], margin: int
) -> Iterator[FileEntry]:
    """Each row is a hand and nothing else, in one cell or in a cell for each card."""
    for number, cells in rows:
        hand = cells if len(cells) == 1 else trimmed(cells[margin:]) or cells
        yield number, names, hand if len(hand) == 1 else [Spread(hand)]


def unnumbered(rows: Iterable[GridRow], tell: Tell) -> Iterator[GridRow]:
    """The rows without the labels of a list. Only the counting shows that `2:` is one."""
    head, rows = peeked(rows)
    lines = [" ".join(map(str, cells))[:200] for _, cells in head]
    starts = [start for line in lines if (start := _FIRST_NUMBER.match(line))]
    counts_up = [int(start[1]) for start in starts] == list(range(1, len(starts) + 1))
    sizes = [len(re.findall(r"\w+", start.string)) for start in starts]
    is_numbered = counts_up and all(start[2] for start in starts) and min(sizes, default=0) > 2
    sections = [each[1] for each in map(_SECTION.match, lines) if each]
    is_in_sections = len(sections) == len(lines) and sections[:2] == ["1.1", "1.2"]
    if lines and re.fullmatch(r" ?0 1 2 3( 4)?( 5)?", lines[0]) and len(head[0][1]) > 1:
        tell("Its first row is no header here. From pandas, save with header=False, index=False.")
    if is_numbered or is_in_sections:
        tell("It is taken for a numbered list: its first numbers are no cards or targets.")
    elif counts_up and len(starts) > 1 and min(sizes) > 4:
        tell("Its first numbers count up. If they are not cards, write them as 1) and 2).")
    if len({line.startswith("#") for line in lines}) > 1:
        tell("A number straight after # is taken for a label. A comment needs a space there.")
    label = _SECTION if is_in_sections else _FIRST_NUMBER
    return (_without(label, row) for row in rows) if is_numbered or is_in_sections else rows


def _without(numbering: re.Pattern[str], row: GridRow) -> GridRow:
    """The second group of the `numbering` is what ends it."""
    number, (first, *others) = row
    label = numbering.match(text := str(first))
    return (number, [text[label.end() :], *others]) if label and label[2] is not None else row


def _guessed_names(head: Sequence[GridCells], wanted: Wanted, tell: Tell) -> tuple[str, ...]:
    """With no header, a column is named by its number, or by what it seems to hold."""
    columns = {str(at): _filled(cells) for at, cells in enumerate(zip_longest(*head), 1)}
    names = tuple(columns)
    if wanted.answers and not wanted.answer_column:
        raise unknown_column(names, "answer")
    if wanted.cards_column:
        return names
    named = {"target": wanted.target_column, "answer": wanted.answer_column}
    taken = [names[place_of(names, name, role)] for role, name in named.items() if name]
    used = [name for name in names if columns[name] and name not in (*taken, *wanted.keep)]
    hands = [
        name
        for name in used
        if mostly(count_cards(cell, wanted.digits) > 1 for cell in columns[name])
    ]
    if not hands and used and taken:
        roles = dict.fromkeys(used, "card" if len(used) > 1 else "cards")
    elif len(hands) == 1:
        roles = {hands[0]: "cards"}
    else:
        raise unknown_column(names, "cards")
    if hands and used != hands and not wanted.target_column:
        note = f"It has no header, so the cards are taken from column {hands[0]}"
        if used[:-1] == hands and mostly(map(is_integer, columns[used[-1]])):
            roles[used[-1]] = "target"
            tell(f"{note}, and the target from column {used[-1]}.")
        else:
            tell(f"{note}, and no target. If a column has it, give --target-column NUMBER.")
    return tuple(roles.get(name, name) for name in names)


def _is_loose(cells: GridCells, digits: int) -> bool:
    counts = [count_cards(cell, digits) for cell in _filled(cells)]
    return len(counts) < 2 or all(count == 1 for count in counts)


def _filled(cells: Iterable[object]) -> GridCells:
    return [cell for cell in cells if not is_empty(cell)]


def _margin(cells: GridCells) -> int:
    return len(list(takewhile(lambda cell: cell == "", cells)))
