"""A reply as a list of formulas and marks.

A formula runs as far as the mathematics does, legal or not, and over as many lines as it needs. So
no fragment of one is ever graded.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from make24.grading.latex import BOX, END_BOX, ORNAMENT
from make24.grading.prose import CLAIM, LEFT, PROSE, without_prose
from make24.grading.verdict import Question

_TRIMMED = f" {BOX}{END_BOX}{ORNAMENT}"
_PIECE = re.compile(rf"{CLAIM}|{PROSE}[ ;{PROSE}]*+|[^;{CLAIM}{PROSE} ][^;{CLAIM}{PROSE}]*+")
_LEADS_ON = (*"+-*/^=([{√", "sqrt")
_FOLLOWS_ON = tuple("+-*/^=)]}!%≠")
_EQUALS = re.compile(r"!?=+|≠")
_HAS_NUMBER = re.compile(r"[0-9]|\b[AJQKTajqkt]\b")
_RESULT = re.compile(r"-? ?[0-9]++(?:[.,][0-9]++)?+")
_ONE_NUMBER = re.compile(r"[( ]*+-?[0-9.]++\)?(?:/\(?[0-9]++)?+[) ]*+")
_OPERATION = re.compile(
    rf"[^0-9A-Za-z.,()\[\]{{}}={_TRIMMED}]"  # A symbol.
    r"|[0-9A-Za-z)\]] ?[(\[]|[)\]] ?[0-9a-z]"  # A product or a function, by its brackets.
    r"|[0-9] ?[a-z]++ ?[0-9]"  # A word between numbers.
)
_FIRST_NUMBER = re.compile(r"[0-9]++(?:\.[0-9]++)?+(?= ?[-+*/])")
_TWO_NUMBERS = re.compile(r"[0-9AJQKT]++ ?[-+*/] ?[0-9AJQKT]++")


class Formula(NamedTuple):
    """An expression, or a chain of them joined by equals signs."""

    text: str
    sides: tuple[str, ...]
    denied: bool = False
    """It has ≠ for an equals sign."""
    in_sentence: bool = False
    """Words come straight after it."""
    left: str | None = None
    """The numbers that it says are left after it."""

    @property
    def results(self) -> list[str]:
        """The sides that only state a value."""
        return list(filter(_RESULT.fullmatch, self.sides)) if len(self.sides) > 1 else []

    def is_offered(self, question: Question) -> bool:
        """False if it says itself that it does not make the target."""
        stated = [side for side in self.sides[1:] if is_number(side)] + self.results
        makes = (
            re.fullmatch(rf"{question.target}(\.0*)?", side.replace(" ", "")) for side in stated
        )
        return not self.denied and (not stated or any(makes))

    def calculates(self, question: Question) -> bool:
        """True for a calculation, and false for a quoted number."""
        if len(self.sides) == 1 and is_number(self.sides[0].rstrip("!%")):
            return bool(re.search("[/!]", self.text)) and question.is_played_by(self.text)
        return any(map(_OPERATION.search, self.sides))

    def expression(self, question: Question) -> str:
        """The side that is offered as the answer. The others are its working or its result."""
        if len(self.sides) == 1:
            return self.sides[0]
        sides = [side for side in self.sides if not is_number(side)]
        sides = (
            sides or [side for side in self.sides if side not in self.results] or [self.sides[0]]
        )
        played = [side for side in reversed(sides) if question.is_played_by(side)]
        return max(
            played,
            key=lambda side: len(_HAS_NUMBER.findall(re.sub("[0-9]+", "0", side))),
            default=sides[0],
        )

    def chain(self, question: Question) -> list["Formula"]:
        """The steps of a running chain such as 1+2=3+3=6*4=24. Any other formula is one step."""
        firsts = [_FIRST_NUMBER.match(side) for side in self.sides[1:-1]]
        if not (
            firsts
            and all(firsts)
            and self.sides[-1] in self.results
            and _TWO_NUMBERS.fullmatch(self.sides[0])
        ):
            return [self]
        results = [*(first[0] for first in firsts if first), self.sides[-1]]
        cards = [
            self.sides[0],
            *(
                side.removeprefix(first)
                for side, first in zip(self.sides[1:-1], results, strict=False)
            ),
        ]
        if not question.is_played_by(" ".join(cards)) or (
            not question.rules.subsets and any(map(question.is_played_by, self.sides))
        ):
            return [self]
        return [
            Formula(" = ".join(sides), sides, self.denied)
            for sides in zip(self.sides, results, strict=False)
        ]


def is_number(side: str) -> bool:
    return bool(_ONE_NUMBER.fullmatch(side))


def statements(text: str, question: Question, *, marked: bool = False) -> Iterator[Formula | str]:
    """The formulas and marks of a text in plain notation."""
    text = without_prose(text, question, marked=marked)
    remarks = 0
    for piece in _PIECE.finditer(text):
        if piece[0][0] in (CLAIM, PROSE):
            yield piece[0][0]
            continue
        for run, ends_piece in _runs(piece[0]):
            in_sentence = ends_piece and text.startswith((PROSE, CLAIM), piece.end())
            run, remarks = _without_remark_brackets(run, remarks, in_sentence)
            if run.startswith(BOX):
                yield BOX
            if _HAS_NUMBER.search(run.partition(LEFT)[0]):
                yield _formula(run, question, in_sentence)
            if END_BOX in run:
                yield END_BOX


def _formula(run: str, question: Question, in_sentence: bool) -> Formula:
    run, has_left, left = run.partition(LEFT)
    if re.search(r"[0-9)]!= ?[0-9]", run) and "fact" in question.rules.operators:
        run = run.replace("!=", "! =")
    sides = list(filter(None, (side.strip(_TRIMMED) for side in _EQUALS.split(run))))
    if len(sides) > 1 and _RESULT.fullmatch(sides[-1].rstrip("!")):
        # A final ! after a result is punctuation.
        sides[-1] = sides[-1].rstrip("!")
    return Formula(
        " = ".join(sides),
        tuple(sides),
        "≠" in run or "!=" in run,
        in_sentence,
        left if has_left else None,
    )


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
