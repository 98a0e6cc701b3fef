"""A file to grade, which may hold answers as a teacher collects them."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

from make24.files.answer_table import AnswerTable, aligned
from make24.files.columns import ColumnPlaces, FileEntry, UnclearColumnError
from make24.files.forms import Form
from make24.files.headings import is_form
from make24.files.lists import AnswerList
from make24.files.puzzles import PuzzleFile, PuzzleRow
from make24.files.source import OPENING_ROWS
from make24_engine.errors import InputError

_GIVE_THE_CARDS = "If it is for one hand, give the cards, like: check 4 4 4 4 --file list.txt"


class AnswerFile(PuzzleFile):
    """A form's export, a list for one hand, or else a file with a puzzle on each row."""

    _table: AnswerTable | None = None

    @property
    def is_collected(self) -> bool:
        """Whether it is a form or a list. That is known once a batch is read."""
        return self._table is not None

    def _entries(self, stream: IO[bytes]) -> Iterator[FileEntry]:
        try:
            return super()._entries(stream)
        except UnclearColumnError as error:
            found = [each for each in self._columns.values() if isinstance(each, ColumnPlaces)]
            has_cards = self._wanted.hand or found or self._passed_over
            if has_cards or error.missing:
                raise
            raise InputError(f"{error} {_GIVE_THE_CARDS}") from None

    def _survey(self, head: list[FileEntry]) -> None:
        sound = [entry for entry in head if not isinstance(entry[2][0], InputError)]
        # Records may each lack some of the keys.
        shapes = list(dict.fromkeys(names for _, names, _ in sound or head))
        names = shapes[0] if len(shapes) == 1 else tuple(dict.fromkeys(chain(*shapes)))
        samples = [aligned(names, own, cells) for _, own, cells in sound[:OPENING_ROWS]]
        if is_form(names, samples, self._wanted):
            self._table = Form(names, samples, self._wanted, self.target, self._tell)
        elif self._wanted.hand and head:
            self._table = AnswerList(
                names, samples, self._wanted, self.target, self._tell, assumed=self._is_assumed
            )
        else:
            super()._survey(head)
        if self._table:
            self.answer_columns = self._table.answer_columns

    def _rows(self, entries: Iterator[FileEntry]) -> Iterator[PuzzleRow]:
        return self._table.rows(entries) if self._table else super()._rows(entries)
