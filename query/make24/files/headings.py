"""The headings of collected answers: a form's name its puzzles, and a list's name its columns."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from make24.files.answers import has_answers, is_arithmetic
from make24.files.cells import is_empty, is_integer, target_in, unwrapped
from make24.files.columns import Samples, Wanted, key_of, names_cards, names_target
from make24.files.source import mostly
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, narrowed, parse_cards

_LONGEST_HEADING = 500
_FLAGS = re.ASCII | re.VERBOSE
_LABEL = re.compile(
    r"""^ \(? \d{1,3} [.)] (?=\s+\S|[^\d\s])  # 1. or (1)
      | ^ (?i: q | no\.? | question | puzzle | problem | round | \# | 第 ) \s* \d{1,3} \b 题?
        (?! [\s,]+ \d ) (?: \s* [-–.:)] )?  # Puzzle 1: but not Puzzle 3 3 8 8
      | ^ [Qq] \d{1,3} \b
    """,
    _FLAGS,
)
_NUMBER = r"(-?\d{1,3}(?:,\d{3}){1,5}|-?\d{1,18})"
_TARGET = re.compile(
    rf"""(?: => | -> | → | = | 算出? | 凑成? | 得到 | 目[标標] | (?<=\d) \s? : (?=\s\d+$)
           | \b (?i: make | makes | making | get | reach | equals? | into | target | goal ) )
         \s* (?i: : | is | of | the\ number )? \s* {_NUMBER} (?! [\d+*] | [./,]\d | \s+\d )
       | (?<![\w./,-]) (?<!\d\s) {_NUMBER} \s* (?= 点 | (?i: from | using | with ) \b )
    """,
    _FLAGS,
)
_LONE_TARGET = re.compile(r"(-?\d{1,18})(?:\.0)?\s*[=:.)]?\s*\??")
_CARD = r"(?:-?\d+(?:[./]\d+)?|[ATJQK])[♠♥♦♣]?"
_CARDS = re.compile(
    rf"(?<![\w./+*-]){_CARD}(?:(?:,? and | & |[ ,、和]+){_CARD})+(?![\w/+*]|[.:]\d)", re.ASCII
)
# Forms give each question more columns, which repeat its heading with one of these.
_ADJUNCT = re.compile(r"[^\W\d]+ [-–] (?P<after>.+)|(?P<before>.+) \[[^\W\d]+\]", re.DOTALL)
_SCORING = re.compile(
    r"(?i)^(points|feedback|score|marks?) [-–] |[\[(](score|feedback|marks?)[])]$"
)
# How pandas and Excel make a repeated heading differ from the first.
_REPEAT = re.compile(r"(.+?)(?:\.\d|(?<!\b1)2)", re.DOTALL)


class Heading(NamedTuple):
    """The puzzle that a column of a form asks."""

    cards: Hand
    target: int | None
    is_doubtful: bool
    """Whether it has a number that was passed over, or that may be no card."""


def heading_in(name: str, wanted: Wanted) -> Heading | None:
    """None if it asks no puzzle. Where the hand is given, a target is enough.

    >>> [heading_in(name, Wanted())[:2] for name in ("2. 3, 3, 8, 8", "Make 36 from 4 and 9")]
    [((3, 3, 8, 8), None), ((4, 9), 36)]
    """
    if len(name) > _LONGEST_HEADING or re.search(r"\w[;\t|]\w", name):
        return None
    text, target = _LABEL.sub("", " ".join(narrowed(unwrapped(name)).split())).strip(), None
    text = text.removesuffix("=").rstrip()
    if wanted.digits:
        digits = rf"(?<![\w.])\d{{{wanted.digits}}}(?!\w)"
        text = re.sub(digits, lambda run: " ".join(run[0]), text, flags=re.ASCII)
    if wanted.hand and (lone := _LONE_TARGET.fullmatch(text)):
        return Heading(wanted.hand, target_in(lone[1]), False)
    if stated := list(_TARGET.finditer(text)):
        last = stated[-1]
        target = target_in(last[1] or last[2])
        text = f"{text[: last.start()]}:{text[last.end() :]}"
    runs, rest = _CARDS.findall(text), _CARDS.sub("", text)
    has_words, has_numbers = any(map(str.isalpha, rest)), any(map(str.isdigit, rest))
    if "=" in rest or (not runs and (is_arithmetic(name) or (has_numbers and not has_words))):
        return None  # It is an answer.
    if not runs and wanted.hand and target is not None:
        return Heading(wanted.hand, target, has_numbers)
    try:
        cards = parse_cards(re.findall(_CARD, runs[0]), wanted.faces) if len(runs) == 1 else ()
    except InputError:
        return None
    # "Class 7 A" is no puzzle, and "Puzzle 1 3 3 8 8" may have a card too many.
    is_loose = target is None and has_words
    if len(cards) < (3 if is_loose else 2):
        return None
    return Heading(cards, target, has_numbers or (is_loose and len(cards) > 4))


def form_headings(names: Sequence[str], wanted: Wanted) -> dict[int, Heading]:
    """The puzzles by their places. The columns of a question's score and feedback are left out."""
    headings = {}
    for place, name in enumerate(names):
        adjunct, repeat = _ADJUNCT.fullmatch(name), _REPEAT.fullmatch(name)
        if is_scoring(name) or (adjunct and (adjunct["after"] or adjunct["before"]) in names):
            continue
        first = heading_in(repeat[1], wanted) if repeat and repeat[1] in names[:place] else None
        # Among targets, 52 is no repeat of 5.
        if heading := first if first and first.target is None else heading_in(name, wanted):
            headings[place] = heading
    return headings


def is_scoring(name: str) -> bool:
    return _SCORING.search(name) is not None


def is_form(names: Sequence[str], below: Samples, wanted: Wanted) -> bool:
    """Whether these head the columns of puzzles, and are not just the first of their rows."""
    is_flagged = wanted.cards_column or wanted.target_column or wanted.answer_column
    if not wanted.answers or is_flagged or names_cards(names, wanted):
        return False
    if wanted.hand and names_target(names):
        return False
    places = form_headings(names, wanted)
    cells = [row[at] for row in below for at in places if at < len(row) and not is_empty(row[at])]
    if not cells:
        return len(places) > 1 or bool(places and below)
    return not mostly(_is_puzzle(str(cell), wanted) for cell in cells)


def form_place(head: Sequence[Sequence[str]], wanted: Wanted) -> int | None:
    """Of the rows above the first answer, the one that asks most puzzles, if it heads a form."""
    above = list(takewhile(lambda names: not _holds_answer(names, wanted), head))
    counts = [len(form_headings(names, wanted)) if _width(names) > 1 else 0 for names in above]
    if not any(counts):
        return None
    place = counts.index(max(counts))
    for names in above[:place]:
        is_usual = names_cards(names, wanted) or (wanted.hand and names_target(names))
        is_as_wide = _width(names) >= _width(head[place])
        if (is_usual and _width(names) > 1) or (has_answers(names) and is_as_wide):
            return None  # That is no title, but the header of another layout.
    # A bare number is a piece of a hand that was cut at its commas.
    is_cut = not wanted.hand and any(is_integer(name) and len(name) < 3 for name in head[place])
    return place if not is_cut and is_form(head[place], head[place + 1 :], wanted) else None


def list_place(head: Sequence[Sequence[str]], wanted: Wanted) -> int | None:
    """The row that names the columns of a list for one hand, if any does."""
    flagged = (wanted.target_column, wanted.answer_column, *wanted.keep)
    keys = {key_of(name) for name in flagged if name and not name.isdigit()} - {"row"}
    for place, names in enumerate(head):
        if any(map(is_arithmetic, names)):
            break
        is_named = names_target(names) or has_answers(names) or keys & set(map(key_of, names))
        is_table = _width(names) > 1 and all(len(row) > 1 for row in head[place + 1 :][:1])
        if is_named and is_table and not any(map(is_integer, names)):
            return place
    return None


def _is_puzzle(cell: str, wanted: Wanted) -> bool:
    return not is_arithmetic(cell) and heading_in(cell, wanted) is not None


def _holds_answer(cells: Sequence[str], wanted: Wanted) -> bool:
    return any(is_arithmetic(cell) and not heading_in(cell, wanted) for cell in cells)


def _width(cells: Sequence[str]) -> int:
    """A row of one cell is a title."""
    return sum(map(bool, cells))
