"""A reply as a list of formulas and marks.

A formula runs as far as the mathematics does, legal or not, and over as many lines as it needs. So
no fragment of one is ever graded.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from make24.grading import marks
from make24.grading.notation import plain_notation
from make24.grading.parser import numbers_in
from make24.grading.prose import without_prose
from make24.grading.verdict import Puzzle

_MARKS = marks.TAG + marks.END_TAG + marks.LABEL + marks.CLAIMS
_WORDS = (marks.PROSE, marks.LABEL, *marks.CLAIMS)
_TRIMMED = f" {marks.BOX}{marks.END_BOX}{marks.ORNAMENT}"
_BREAKS = f";{_MARKS}{marks.PROSE}"
_PIECE = re.compile(rf"[{_MARKS}]|{marks.PROSE}[ ;{marks.PROSE}]*+|[^{_BREAKS} ][^{_BREAKS}]*+")
_LEADS_ON = (*"+-*/^=([{√", "sqrt")
_FOLLOWS_ON = tuple("+-*/^=)]}!%≠")
_EQUALS = re.compile(r"!?=+|≠")
_HAS_NUMBER = re.compile(r"[0-9]|\b[AJQKTajqkt]\b")
_RESULT = re.compile(r"-? ?[0-9]++(?:[.,][0-9]++)?+")
_ONE_NUMBER = re.compile(r"[( ]*+-?[0-9.]++\)?(?:/\(?[0-9]++)?+[) ]*+[!%]*+")
_OPERATION = re.compile(
    rf"[^0-9A-Za-z.,()\[\]{{}}={_TRIMMED}]"  # A symbol.
    r"|[0-9A-Za-z)\]] ?[(\[]|[)\]] ?[0-9a-z]"  # A product or a function, by its brackets.
    r"|[0-9] ?[a-z]++ ?[0-9]"  # A word between numbers.
)
_TO_LAST_DIGIT = re.compile(r".*\d", re.DOTALL)
_LONGEST_READ = 100_000


class Formula(NamedTuple):
    """An expression, or a chain of them joined by equals signs."""

    text: str
    sides: tuple[str, ...]
    denied: bool
    """It has ≠ for an equals sign."""
    in_sentence: bool
    """Words come straight after it."""

    @property
    def results(self) -> list[str]:
        """The sides that only state a value."""
        return list(filter(is_result, self.sides)) if len(self.sides) > 1 else []

    def calculates(self, puzzle: Puzzle) -> bool:
        """Rather than mentioning a number or two, as prose does."""
        if len(self.sides) == 1 and _ONE_NUMBER.fullmatch(self.sides[0]):
            return "/" in self.text and puzzle.is_played_by(numbers_in(self.text))
        return any(map(_OPERATION.search, self.sides))

    def expression(self, puzzle: Puzzle) -> str:
        """The side that is offered as the answer. The others are its working or its result."""
        if len(self.sides) == 1:
            return self.sides[0]
        sides = [side for side in self.sides if not _ONE_NUMBER.fullmatch(side)]
        sides = sides or [side for side in self.sides if not is_result(side)] or [self.sides[0]]
        played = [side for side in reversed(sides) if puzzle.is_played_by(numbers_in(side))]
        return max(played, key=lambda side: len(numbers_in(side)), default=sides[0])


def is_result(side: str) -> bool:
    return bool(_RESULT.fullmatch(side))


def statements(reply: str) -> Iterator[Formula | str]:
    """
    >>> [each.sides for each in statements("1+2 = 3, 3 *\\n8.")]
    [('1+2', '3'), ('3 * 8',)]
    """
    text = without_prose(_plain_end(reply))
    remarks = 0
    for piece in _PIECE.finditer(text):
        if piece[0][0] in _MARKS + marks.PROSE:
            yield piece[0][0]
            continue
        for run, ends_piece in _runs(piece[0]):
            in_sentence = ends_piece and text.startswith(_WORDS, piece.end())
            run, remarks = _without_remark_brackets(run, remarks, in_sentence)
            if run.startswith(marks.BOX):
                yield marks.BOX
            if _HAS_NUMBER.search(run):
                yield _formula(run, in_sentence)
            if marks.END_BOX in run:
                yield marks.END_BOX


def _plain_end(reply: str) -> str:
    """Only the last answer counts, so of a huge reply only the parts that can hold it are read.

    Those are round its last digit, and at its end. A formula that is cut holds a mark, and fails.
    """
    reply = reply.strip()
    figures = _TO_LAST_DIGIT.match(reply)
    split = figures.end() if figures else 0
    start, stop = max(split - _LONGEST_READ, 0), split + _LONGEST_READ // 2
    resume = len(reply) - _LONGEST_READ // 2
    parts = [reply[start:]] if resume <= stop else [reply[start:stop], reply[resume:]]
    # The signs join the mark to what is left of a formula, over any line breaks.
    return f"+{marks.CUT}+".join(map(plain_notation, [""] * (start > 0) + parts))


def _formula(run: str, in_sentence: bool) -> Formula:
    sides = list(filter(None, (side.strip(_TRIMMED) for side in _EQUALS.split(run))))
    if len(sides) > 1 and is_result(sides[-1].rstrip("!")):
        sides[-1] = sides[-1].rstrip("!")  # "= 24!" is joy, and no factorial.
    return Formula(" = ".join(sides), tuple(sides), "≠" in run or "!=" in run, in_sentence)


def _runs(piece: str) -> Iterator[tuple[str, bool]]:
    """Its lines, joined where one leads on to the next, and whether each ends the piece."""
    run: list[str] = []
    for line in filter(None, map(str.strip, piece.split("\n"))):
        if run and not _continues(run[-1], line):
            yield " ".join(run), False
            run = []
        run.append(line)
    if run:
        yield " ".join(run), not piece.rstrip(" ").endswith("\n")


def _continues(line: str, following: str) -> bool:
    if line.endswith(_LEADS_ON):
        return True
    # In a list of steps, one may start with a negative result.
    is_step = following.startswith("-") and "=" in line and "=" in following
    return following.startswith(_FOLLOWS_ON) and not is_step


def _without_remark_brackets(run: str, remarks: int, before_words: bool) -> tuple[str, int]:
    """Brackets round words are no part of a formula. `remarks` counts those that are open."""
    if remarks and run.startswith((")", "]", "}")):
        run, remarks = run[1:].lstrip(), remarks - 1
    excess = sum(map(run.count, ")]}")) - sum(map(run.count, "([{"))
    if excess > 0 and remarks and run.endswith((")", "]", "}")):
        return run[:-1], remarks - 1
    if excess < 0 and before_words and (run.endswith((" (", " [")) or len(run) == 1):
        return run[:-1], remarks + 1
    return run, remarks
