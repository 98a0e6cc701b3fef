"""A form's export, which has a row for each pupil and a column for each puzzle."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

from make24.files.answer_table import AnswerTable
from make24.files.answers import is_arithmetic
from make24.files.columns import (
    Samples,
    Wanted,
    listed,
)
from make24.files.headings import Heading, form_headings, is_scoring
from make24.files.lines import stated_target
from make24.files.puzzles import PuzzleRow
from make24.files.source import Tell, mostly
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, hand_text, shown
from make24_engine.ranges import numbers_text

_PUPIL = re.compile(r"(?i)name|pupil|student|mail|nom\b|姓名|学生|名前")


class Form(AnswerTable):
    """Its notes say how each heading was read."""

    def __init__(
        self,
        names: tuple[str, ...],
        samples: Samples,
        wanted: Wanted,
        target: int | None,
        tell: Tell,
    ) -> None:
        super().__init__(names, wanted, tell)
        self._puzzles = {
            at: _puzzle(names[at], heading, wanted.hand, target, tell)
            for at, heading in form_headings(names, wanted).items()
        }
        self.answer_columns = [names[at] for at in self._puzzles]
        self._names_pupils = wanted.totals and any(map(_PUPIL.search, wanted.keep))
        self._first_rows: dict[tuple[str, ...], int] = {}
        self._tell_layout(samples)

    def _tell_layout(self, samples: Samples) -> None:
        puzzles = Counter(self._puzzles.values())
        if self._wanted.hand:
            asked = f"the targets {numbers_text(sorted({target for _, target in puzzles}))}"
        else:
            asked = "; ".join(starmap(_puzzle_text, puzzles))
        self._tell(f"It is read as a form, whose columns ask for {asked}.")
        for puzzle in (puzzle for puzzle, count in puzzles.items() if count > 1):
            names = [self._names[at] for at, each in self._puzzles.items() if each == puzzle]
            self._tell(f"Its columns {listed(names)} are one puzzle, and each is graded.")
        for at, (_, target) in self._puzzles.items():
            stated = [stated_target(str(row[at])) for row in samples if row[at]]
            if (
                stated
                and not self._wanted.hand
                and mostly(each not in (None, target) for each in stated)
            ):
                self._tell(
                    f"Most answers under {shown(self._names[at])} say that they make another "
                    f"number than {target}. If they should, head it like 3 3 8 8 = 36."
                )
        others = [
            at
            for at, name in enumerate(self._names)
            if at not in self._puzzles and not is_scoring(name)
        ]
        if any(self._names[at] for at in others):
            self._tell(f"These are no puzzles: {listed([self._names[at] for at in others])}.")
        for at in others:
            if any(is_arithmetic(str(row[at])) for row in samples):
                self._tell(
                    f"Column {at + 1}, {shown(self._names[at])}, seems to hold answers, but is not "
                    "graded. To grade it, head it with its puzzle."
                )

    def _answers(self, number: int, cells: Sequence[Any]) -> Iterator[PuzzleRow]:
        if self._names_pupils:
            self._tell_of_namesake(number, cells)
        for at, (cards, target) in self._puzzles.items():
            try:
                answers = self._typed(number, cells[at], cards, target)
            except InputError as error:
                yield self._bad(number, cells, f"Under {shown(self._names[at])}: {error}")
            else:
                yield self._row(number, cells, cards, target, answers)

    def _tell_of_namesake(self, number: int, cells: Sequence[Any]) -> None:
        own = (*cells, number)
        key = tuple(str(own[at]).strip() for at in self._kept if at < len(own))
        if (first := self._first_rows.setdefault(key, number)) != number:
            flag = shlex.quote(",".join((*self._wanted.keep, "row")))
            self._tell(
                f"Rows {first} and {number} both have {shown(', '.join(key))}, and are totalled "
                f"together. To part them, give --by {flag}."
            )


def _puzzle(
    name: str, heading: Heading, hand: Hand, target: int | None, tell: Tell
) -> tuple[Hand, int]:
    """What a column asks. `target` is for a heading that names none."""
    if hand and sorted(heading.cards) != sorted(hand):
        raise InputError(f"Its column {shown(name)} has other cards. Leave out {hand_text(hand)}.")
    target = target if heading.target is None else heading.target
    if target is None:
        raise InputError(f"Its column {shown(name)} names no target. Give --target.")
    cards = hand or heading.cards
    if heading.is_doubtful:
        puzzle = _puzzle_text(cards, target)
        tell(f"{shown(name)} is read as {puzzle}. If it is not, head it like 3 3 8 8 = 24.")
    return cards, target


def _puzzle_text(cards: Hand, target: int) -> str:
    return f"{hand_text(cards)} = {target}"
