"""CSV, TSV, Markdown tables and plain lines."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from make24.files.cells import count_cards, is_integer
from make24.files.columns import Wanted
from make24.files.grids import GridCells, GridRow, header_place, holds_hand
from make24.files.headings import form_headings, is_form
from make24.files.source import is_wrapping, mostly
from make24_engine.errors import InputError

_DELIMITERS = "\t;|,"
_ENOUGH_TO_JUDGE = 20_000
_LONGEST_ROW = 2**26
_MOST_CELLS = 2**14
_BARE_LIST = re.compile(r'(?:^|(?<=,)|(?<=, ))\[[^\[\]"]{0,5000}\](?=\s*,|\s*$)')
_SEVERAL_HANDS = re.compile(r"(?:[\s,;]*[(\[{]\s*-?\w+(?:[\s,]+-?\w+)+\s*[)\]}]){2,}[\s,;]*")
_MARKDOWN_RULE = re.compile(r"(?=.*\|)\s*\|?(?:\s*:?-+:?\s*(?:\||$))+\s*")


def delimited_rows(
    opening: Sequence[str], lines: Iterable[str], wanted: Wanted
) -> tuple[Iterator[GridRow], str]:
    """The rows and their delimiter. The format is judged from the `opening` lines alone."""
    # The limit is the whole process's, and by default less than a model's long completion.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
    opening = [line[:_ENOUGH_TO_JUDGE] for line in opening]
    for at, line in enumerate(opening[1:], 1):
        quoted = "".join(opening[:at]).count('"') % 2
        if _MARKDOWN_RULE.fullmatch(line) and "|" in opening[at - 1] and not quoted:
            return _markdown_rows(lines), "|"
    if opening and mostly(bool(_SEVERAL_HANDS.fullmatch(line)) for line in opening):
        raise InputError("It has several hands on a line. Give each hand a line of its own.")
    delimiter = _delimiter(opening, wanted)
    if wanted.hand and not _is_table([_cells(line, delimiter) for line in opening], wanted):
        return ((n, [line.strip()]) for n, line in enumerate(lines, 1) if not is_wrapping(line)), ""
    return _rows(iter(lines), delimiter), delimiter


def _with_quoted_lists(line: str, delimiter: str) -> str:
    """In `[3, 3, 8, 8],24`, brackets do the work of quotes."""
    if delimiter == "," and "[" in line and '"' not in line:
        return _BARE_LIST.sub(r'"\g<0>"', line)
    return line


def _delimiter(opening: Sequence[str], wanted: Wanted) -> str:
    """The one that cuts the header into most cells, or with no header, that most lines have."""

    def merit(delimiter: str) -> tuple[bool, int, int, bool]:
        head = [_cells(line, delimiter) for line in opening]
        place = header_place(head, wanted)
        if place is None or len(head[place]) < 2:
            usual = mostly(map(_is_cut, head))
            is_cut = usual or any(len(cells) > 1 and holds_hand(cells[:1]) for cells in head)
            return False, -1, 0, is_cut
        if wanted.answers and is_form(head[place], head[place + 1 :], wanted):
            # Any row with a hand in it looks like a form's header, if it is cut wrongly.
            return False, len(form_headings(head[place], wanted)), -place, True
        return True, place, len(head[place]), True

    best = max(_DELIMITERS, key=merit)
    return best if merit(best)[-1] else ","


def _is_table(head: Sequence[GridCells], wanted: Wanted) -> bool:
    """In plain lines of answers, a comma or a quotation mark is a part of the answer."""
    if header_place(head, wanted) is not None or wanted.target_column or wanted.answer_column:
        return True
    below_title = [cells for cells in head if any(map(str.isdigit, "".join(cells)))]
    return mostly(len(cells) > 1 and any(map(is_integer, cells)) for cells in below_title)


def _is_cut(cells: GridCells) -> bool:
    return len(cells) > 2 or (len(cells) > 1 and any(map(count_cards, cells)))


def _cells(line: str, delimiter: str) -> GridCells:
    line = _with_quoted_lists(line, delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _markdown_rows(lines: Iterable[str]) -> Iterator[GridRow]:
    """What is not in the table, such as its title, is left out."""
    for number, line in enumerate(lines, 1):
        if "|" in line and not _MARKDOWN_RULE.fullmatch(line[:_ENOUGH_TO_JUDGE]):
            cells = re.findall(r"((?:[^\\|]|\\.)*+)(?:\||$)", line.strip().removeprefix("|"))[:-1]
            bare = (re.sub(r"^(`|\*\*)(.*)\1$", r"\2", cell.strip()) for cell in cells)
            yield number, [re.sub(r"\\([\\|*`<\[\]_])", r"\1", cell) for cell in bare]


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[GridRow]:
    """Each has the number of its first line. A stray quote spoils its own row, not those below."""
    again = deque[str]()  # Lines that a stray quote swallowed, to be read once more.
    taken = list[str]()  # The lines of the row that is being read.
    number = 1

    def fed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            if len(taken) > 1:
                yield line  # It is within quotes, so it stays as it is.
            elif len(line) > _MOST_CELLS and _is_too_large(line, delimiter):
                raise csv.Error
            elif is_wrapping(line):
                yield ""
            else:
                yield _with_quoted_lists(line, delimiter)

    while True:
        try:
            for cells in csv.reader(fed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, _rejected(taken[0], delimiter)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _is_too_large(line: str, delimiter: str) -> bool:
    return len(line) > _LONGEST_ROW or ('"' not in line and line.count(delimiter) > _MOST_CELLS)


def _rejected(line: str, delimiter: str) -> GridCells:
    """The first line of a row that is not strictly CSV. Text after a closing quote does no harm."""
    if _is_too_large(line, delimiter):
        fault = f"It has more than {_MOST_CELLS:,} cells, or {_LONGEST_ROW:,} characters."
        return [InputError(fault)]
    if line.count('"') % 2:
        return [InputError("A quotation mark in it is not closed.")]
    return _cells(line, delimiter)
