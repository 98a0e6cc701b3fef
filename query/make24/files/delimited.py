"""CSV, TSV and plain lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from make24.files.cells import count_cards, unwrapped
from make24.files.columns import Entry, Wanted
from make24.files.grids import OPENING_ROWS, Cells, Row, grid_entries, header_place, holds_hand
from make24.files.source import MAX_BYTES
from make24_engine.errors import InputError

_DELIMITERS = "\t;|,"
_BARE_LIST = re.compile(r'(?<![^,\s])\[[^\[\]"]*\](?=\s*,|\s*$)')


def delimited_entries(lines: Sequence[str], wanted: Wanted, notes: list[str]) -> Iterator[Entry]:
    # The limit is the whole process's, and by default less than a model's long completion.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    if any(map(_has_bare_list, lines[:OPENING_ROWS])):
        lines = [line if '"' in line else _BARE_LIST.sub(r'"\g<0>"', line) for line in lines]
    entries = grid_entries(_rows(lines, _delimiter(lines, wanted)), wanted, notes)
    return map(_with_plain_answer, entries) if wanted.answers else entries


def _has_bare_list(line: str) -> bool:
    """Like `[3, 3, 8, 8],24`, where brackets do the work of quotes."""
    rest, lists = _BARE_LIST.subn("", line)
    return lists > 0 and "," in rest and not any(mark in rest for mark in '"\t;|')


def _with_plain_answer(entry: Entry) -> Entry:
    number, cards, target, answer, rules = entry
    return number, cards, target, unwrapped(answer) if isinstance(answer, str) else answer, rules


def _delimiter(lines: Sequence[str], wanted: Wanted) -> str:
    """The one that cuts the header into most cells, or with no header, that most lines have."""
    opening = list(islice(filter(str.strip, lines), OPENING_ROWS))

    def merit(delimiter: str) -> tuple[int, int, bool]:
        head = [_cells(line, delimiter) for line in opening]
        place = header_place(head, wanted)
        if place is not None and len(head[place]) > 1:
            return place, len(head[place]), True
        usual = 2 * sum(map(_is_cut, head)) >= len(head)
        return -1, 0, usual or any(len(cells) > 1 and holds_hand(cells[:1]) for cells in head)

    best = max(_DELIMITERS, key=merit)
    return best if merit(best)[-1] else ","


def _is_cut(cells: Cells) -> bool:
    return (len(cells) > 1 and any(map(count_cards, cells))) or len(cells) > 2


def _cells(line: str, delimiter: str) -> Cells:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """Each has the number of its first line. A stray quote spoils its own row, not those below."""
    start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        number = start + 1
        try:
            for cells in reader:
                yield number, cells
                number = start + reader.line_num + 1
            return
        except csv.Error:
            line, start = lines[number - 1], number
            if line.count('"') % 2:
                yield number, [InputError("A quotation mark in it is not closed.")]
            else:
                yield number, _cells(line, delimiter)
