"""Shares a sheet out among pages, so that each page can have a heading of its own.

A browser would break pages wherever they ran out. So the sizes of worksheet.css are repeated here,
in millimetres, and text is measured as if in a wide font. Room that is left over goes to the rows.
"""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from make24.pages.puzzles import ShownPuzzle
from make24.pages.wording import number_text
from make24_engine.game.cards import Hand

# Within the margins, A4 is the narrower paper, and Letter the shorter.
_PAGE_WIDTH, _PAGE_HEIGHT = 182, 251
_FOOTER = 4.5
_POINT = 25.4 / 72

_TITLE_POINTS, _TITLE_LINE = 22, 9
_BLANKS_WIDTH, _BLANKS_HEIGHT = 116, 8.5
_TEXT_POINTS, _TEXT_LINE = 10.5, 4.85
_RULES_MARGINS, _BULLET = 7.5, 5

_NUMBER_POINTS = 13
_CARD_WIDTH, _CARD_HEIGHT, _CARD_PADDING, _CARD_GAP = 9, 8.8, 2.4, 1.2
_BOX_GAP, _BOX_SIDES, _BOX_ENDS, _PLACE = 2.5, 6.6, 3.6, 10.2
_WORKING_LINE, _ANSWER_LINE, _TARGET_LINE = 6.5, 7.3, 6.7
_TARGET_GAP = 6

_HANDWRITING_PER_CARD = 8
_STEPS_ON_A_LINE = {1: 6, 2: 3, 3: 3}
"""By the number of columns."""


class SheetHeading(NamedTuple):
    """What stands above the puzzles. The rules are on the first page alone."""

    title: str
    label: str
    """Which sheet it is, if there are several."""
    task: str
    rules: list[str]
    hand: Hand = ()
    """The cards, if they are the same for the whole sheet."""


class SheetPage(NamedTuple):
    first_number: int
    puzzles: Sequence[ShownPuzzle]
    rows: int


class SheetLayout(NamedTuple):
    pages: list[SheetPage]
    columns: int
    row_height: float
    """The least that a row needs."""
    working_lines: int = 0


def in_boxes(puzzles: Sequence[ShownPuzzle], heading: SheetHeading) -> SheetLayout:
    """A box for each puzzle: on the fewest pages, and then with the most room for working."""
    steps = max(len(puzzle.cards) for puzzle in puzzles) - 1
    possible_columns = [
        columns for columns in (2, 3) if all(_fits_box(each, columns) for each in puzzles)
    ]
    layouts = []
    for columns in possible_columns or [1]:
        width = _box_width(columns) - _PLACE
        cards = max(_cards_height(puzzle.cards, width) for puzzle in puzzles)
        fewest_lines = max(1, math.ceil(steps / _STEPS_ON_A_LINE[columns]))
        for lines in range(fewest_lines, max(2, steps) + 1):
            height = _BOX_GAP + _BOX_ENDS + cards + lines * _WORKING_LINE + _ANSWER_LINE
            layouts.append(
                SheetLayout(_pages(puzzles, heading, columns, height), columns, height, lines)
            )
    return min(layouts, key=lambda each: (len(each.pages), each.columns / each.working_lines))


def in_lines(puzzles: Sequence[ShownPuzzle], heading: SheetHeading) -> SheetLayout:
    """A line for each target of one hand: on the fewest pages, and then with the longest lines."""
    needed = max(map(_answer_width, puzzles)) + _TARGET_GAP
    possible_columns = [1, *(each for each in (2, 3) if each * needed <= _PAGE_WIDTH)]
    layouts = [
        SheetLayout(_pages(puzzles, heading, columns, _TARGET_LINE), columns, _TARGET_LINE)
        for columns in possible_columns
    ]
    return min(layouts, key=lambda each: len(each.pages))


def _pages(
    puzzles: Sequence[ShownPuzzle], heading: SheetHeading, columns: int, row_height: float
) -> list[SheetPage]:
    pages = []
    placed = 0
    while placed < len(puzzles):
        room = _PAGE_HEIGHT - _FOOTER - _heading_height(heading)
        rows = max(1, math.floor(room / row_height))
        held = puzzles[placed : placed + rows * columns]
        pages.append(SheetPage(placed + 1, held, math.ceil(len(held) / columns)))
        placed += len(held)
        heading = heading._replace(rules=[])
    return pages


def _heading_height(heading: SheetHeading) -> float:
    title = _word_widths(heading.title, _TITLE_POINTS, bold=True)
    title.append(_text_width(heading.label, _TEXT_POINTS + 1))
    height: float = _TITLE_LINE * _lines(title, _PAGE_WIDTH)
    if sum(title) + _BLANKS_WIDTH > _PAGE_WIDTH:
        height += _BLANKS_HEIGHT
    lines = _lines(_word_widths(heading.task, _TEXT_POINTS, bold=True), _PAGE_WIDTH)
    for rule in heading.rules:
        lines += _lines(_word_widths(rule, _TEXT_POINTS), _PAGE_WIDTH - _BULLET)
    height += _RULES_MARGINS + lines * _TEXT_LINE
    if heading.hand:
        height += _cards_height(heading.hand, _PAGE_WIDTH)
    return height


def _box_width(columns: int) -> float:
    """Inside its border."""
    return (_PAGE_WIDTH + _BOX_GAP) / columns - _BOX_GAP - _BOX_SIDES


def _fits_box(puzzle: ShownPuzzle, columns: int) -> bool:
    """Whether its cards stand in one row, and its answer can be written on one line."""
    cards = sum(_card_widths(puzzle.cards)) - _CARD_GAP
    return max(_PLACE + cards, _answer_width(puzzle)) <= _box_width(columns)


def _answer_width(puzzle: ShownPuzzle) -> float:
    target = _text_width(f"= {number_text(puzzle.target)}", _NUMBER_POINTS, bold=True)
    return _HANDWRITING_PER_CARD * len(puzzle.cards) + target


def _cards_height(cards: Hand, room: float) -> float:
    return _lines(_card_widths(cards), room) * (_CARD_HEIGHT + _CARD_GAP) - _CARD_GAP


def _card_widths(cards: Hand) -> list[float]:
    """Each with the gap after it."""
    faces = (_text_width(number_text(card), _NUMBER_POINTS, bold=True) for card in cards)
    return [max(_CARD_WIDTH, face + _CARD_PADDING) + _CARD_GAP for face in faces]


def _word_widths(text: str, points: float, *, bold: bool = False) -> list[float]:
    """Each with the space after it."""
    return [_text_width(f"{word} ", points, bold=bold) for word in text.split(" ")]


def _lines(widths: Iterable[float], room: float) -> int:
    """How many lines some words fill. One that is longer than a line runs on, as Chinese does.

    >>> _lines([4, 4, 4], 10), _lines([6, 6, 6], 10), _lines([25, 4], 10)
    (2, 3, 3)
    """
    lines, used = 1, 0.0
    for width in widths:
        if used and used + width > room:
            lines, used = lines + 1, 0
        used += width
        while used > room:
            lines, used = lines + 1, used - room
    return lines


def _text_width(text: str, points: float, *, bold: bool = False) -> float:
    return sum(map(_ems, text)) * points * _POINT * (1.1 if bold else 1)


def _ems(character: str) -> float:
    """About its width in DejaVu Sans, which is wider than the fonts of Windows and macOS."""
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "MWmw":
        return 1
    if character.isspace() or character in "il.,:()!/":
        return 0.38
    if character.islower():
        return 0.58
    return 0.64 if character.isdigit() else 0.8
