"""What forms and lists share: a table whose cells answer puzzles that are known."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from make24.files.answers import answers_in
from make24.files.columns import (
    FileEntry,
    Wanted,
    listed,
    place_of,
)
from make24.files.puzzles import PuzzleRow
from make24.files.source import Tell
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, hand_text

_ADDED = ("row", "cards", "target")
"""Columns for --by and --keep, where the file has none of these names."""
_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")


def aligned(names: tuple[str, ...], own: tuple[str, ...], cells: Sequence[Any]) -> Sequence[Any]:
    if own == names:
        return cells
    return list(map(dict(zip(own, cells, strict=True)).get, names))


class AnswerTable:
    """Gives a row for each answer. A bad cell costs only itself."""

    def __init__(self, names: tuple[str, ...], wanted: Wanted, tell: Tell) -> None:
        self.answer_columns: list[str] = []
        self._names = names
        self._wanted = wanted
        self._tell = tell
        self._kept = [place_of((*names, *_ADDED), name) for name in wanted.keep]
        self._has_bare_result = False

    def rows(self, entries: Iterator[FileEntry]) -> Iterator[PuzzleRow]:
        for number, own, cells in entries:
            if isinstance(cells[0], InputError):
                yield self._bad(number, (), str(cells[0]))
            elif own != self._names and (new := [name for name in own if name not in self._names]):
                yield self._bad(number, (), f"The rows above it have no {listed(new)}.")
            else:
                yield from self._answers(number, aligned(self._names, own, cells))

    def _answers(self, number: int, cells: Sequence[Any]) -> Iterator[PuzzleRow]:
        raise NotImplementedError

    def _row(
        self, number: int, cells: Sequence[Any], cards: Hand, target: int, answers: Sequence[object]
    ) -> PuzzleRow:
        answers = tuple("" if _is_blank(answer) else answer for answer in answers)
        extended = (*cells, number, hand_text(cards), target)
        kept = tuple(extended[at] for at in self._kept)
        return PuzzleRow(number, cards, target, None, answers, kept, None)

    def _bad(self, number: int, cells: Sequence[Any], problem: str) -> PuzzleRow:
        kept = tuple(cells[at] if at < len(cells) else None for at in self._kept)
        return PuzzleRow(number, None, None, problem, (), kept, None)

    def _typed(self, number: int, cell: object, cards: Hand, target: int) -> tuple[object, ...]:
        """The answers in a cell. A spreadsheet may have left only the result of a formula."""
        answers = answers_in(cell, cards, is_from_grid=True)
        result = _NUMBER.fullmatch(str(answers[0]))
        if result and round(float(result[0])) == target and not self._has_bare_result:
            self._has_bare_result = True
            self._tell(
                f"An answer in row {number} is just {result[0]}, and is graded as that. If a "
                "spreadsheet worked out what was typed, save it as xlsx, which keeps formulas."
            )
        return answers


def _is_blank(answer: object) -> bool:
    """A dash, a question mark or a line to write on is no answer."""
    return isinstance(answer, str) and not any(map(str.isalnum, answer))
