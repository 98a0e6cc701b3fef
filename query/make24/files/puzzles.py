"""From a file of any format to its rows."""

import gc
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, starmap
from typing import IO, Any, NamedTuple, Unpack

from make24.files.answers import answers_in
from make24.files.cells import cards_and_target, cards_in, carried_rules, target_in, usual_cards
from make24.files.columns import (
    ColumnPlaces,
    FileEntry,
    FileFlags,
    NoSuchColumnError,
    Wanted,
    listed,
)
from make24.files.delimited import as_typed
from make24.files.formats import Grid, content
from make24.files.grids import grid_entries
from make24.files.paths import PathText
from make24.files.records import record_entries
from make24.files.source import STANDARD_INPUT, opened, require_encoding
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, require_faces
from make24_engine.game.rules import Rules

_BATCH_ROWS = 10_000
_ROLES = {"--cards-column": "cards", "--target-column": "target"}
_NO_COLUMNS = ColumnPlaces((), None, None), ()


class PuzzleRow(NamedTuple):
    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """In the order given. None in a bad row, as the target is."""
    target: int | None
    """None too if neither the row nor its `PuzzleFile` has one."""
    problem: str | None
    """What makes it a bad row."""
    answers: tuple[object, ...]
    """One or more in a good row, if they were asked for. Each is text, or chat messages."""
    kept: tuple[object, ...]
    """A cell for each column to keep: None where a bad row has none."""
    rules: Rules | None
    """Those that the row carries, if they were asked for."""


class PuzzleFile:
    """A file, or standard input for `-`, to be read once. Its content shows its format.

    `target` is for the rows that have none, and `assumed` if the user did not give it. If it is
    None, those rows stand for any target. `answers` asks for the column of answers, `keep` for
    other columns, and `carried` for the rules that an export's rows carry. The file need not have
    the columns of the flags that are `optional`. A hand of so many `digits` may run them together.
    """

    def __init__(
        self,
        file: PathText,
        *,
        target: int | None = 24,
        assumed: bool = True,
        optional: Collection[str] = (),
        answers: bool = False,
        answer_column: str | None = None,
        keep: Sequence[str] = (),
        carried: bool = False,
        digits: int = 0,
        **flags: Unpack[FileFlags],
    ) -> None:
        self.name = "standard input" if file == STANDARD_INPUT else str(file)
        self.notes: list[str] = []
        """What was assumed in reading, which the user should be told. It grows with the rows."""
        self.lacks: set[str] = set()
        """Those of the optional flags whose columns it does not have."""
        self.count = 0
        self.answer_columns: list[str] = []
        """Those that answers were taken from: several, if records differ in their keys."""
        self.target = target
        self._file = file
        self._encoding = flags.get("encoding")
        named = flags.get("cards_column"), flags.get("target_column"), answer_column
        self._wanted = Wanted(*named, answers or bool(answer_column), tuple(keep), carried, digits)
        self._optional = optional
        self._faces = flags.get("faces")
        self._is_assumed = assumed
        self._has_targets = False
        self._rows_without_target = 0
        self._notes_told: set[str] = set()
        self._columns = _NO_COLUMNS[0]
        self._unread: dict[str, None] = {}
        require_faces(self._faces)
        require_encoding(self._encoding)

    def __iter__(self) -> Iterator[PuzzleRow]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[PuzzleRow]]:
        """The rows in the file's order, bad ones too. No batch is empty."""
        notes: list[str] = []
        try:
            with opened(self._file) as stream:
                batch, rows = self._opening(stream, notes)
                if len(batch) == _BATCH_ROWS and all(row.problem for row in batch):
                    raise InputError(
                        f"None of its first {_BATCH_ROWS:,} rows holds a puzzle. "
                        f"Row {batch[0].number}: {batch[0].problem}"
                    )
                while batch:
                    self.count += len(batch)
                    self._tell(notes)
                    yield batch
                    batch = list(islice(rows, _BATCH_ROWS))
        except InputError as error:
            raise InputError(f"Cannot read {self.name}: {error}") from None
        is_assumed = self._is_assumed and self.target is not None
        if self._has_targets and self._rows_without_target:
            target = "any number" if self.target is None else self.target
            notes.append(
                f"No target in {self._rows_without_target:,} of its rows, so theirs is {target}."
            )
        elif self._rows_without_target and is_assumed and self._unread:
            notes.append(
                f"The target is taken to be {self.target}. If it is in the column "
                f"{' or '.join(map(repr, islice(self._unread, 5)))}, give --target-column."
            )
        if not self.count:
            notes.append("It has no rows.")
        self._tell(notes)

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            if note not in self._notes_told:
                self._notes_told.add(note)
                self.notes.append(f"{self.name}: {note}")

    def _opening(
        self, stream: IO[bytes], notes: list[str]
    ) -> tuple[list[PuzzleRow], Iterator[PuzzleRow]]:
        """The first batch and the rest, read again without any optional column that it lacks."""
        while True:
            notes.clear()
            try:
                rows = starmap(self._row, self._entries(stream, notes))
                return list(islice(rows, _BATCH_ROWS)), rows
            except NoSuchColumnError as error:
                role = _ROLES.get(error.flag)
                if role is None or f"{role}_column" not in self._optional:
                    raise
                self.lacks.add(f"{role}_column")
                self._wanted = self._wanted._replace(**{role: None})  # type: ignore[arg-type]

    def _entries(self, stream: IO[bytes], notes: list[str]) -> Iterator[FileEntry]:
        found = content(stream, self._wanted, self._encoding, notes)
        if found is None:
            from make24.files.parquet import parquet_entries

            return parquet_entries(stream, self._wanted)
        if not isinstance(found, Grid):
            return record_entries(found.values, self._wanted)
        return as_typed(grid_entries(found.rows, self._wanted, notes), found.delimiter, notes)

    def _row(self, number: int, hand: object, goal: object, reply: object, rest: Any) -> PuzzleRow:
        columns, cells = rest or _NO_COLUMNS
        if columns is not self._columns:
            self._columns = columns
            self._describe(columns)
        if columns.kept:
            kept = tuple(cells[at] for at in columns.kept)
        else:
            kept = (None,) * len(self._wanted.keep)
        try:
            if isinstance(hand, InputError):
                raise InputError(*hand.args)
            cards, target = usual_cards(hand), target_in(goal)
            if cards is None:
                hand, beside = cards_and_target(hand)
                cards, other = cards_in(hand, self._faces, self._wanted.digits), target_in(beside)
                if None not in (target, other) and target != other:
                    raise InputError(f"Its target is both {other} and {target}.")
                if other is not None:
                    goal, target = beside, other
            answers = answers_in(reply, cards) if self._wanted.answers else ()
            rules = (
                carried_rules({name: cells[at] for name, at in columns.rules})
                if columns.rules
                else None
            )
        except InputError as error:
            return PuzzleRow(number, None, None, str(error), (), kept, None)
        if goal is not None:
            self._has_targets = True
        if target is None:
            target = self.target
            self._rows_without_target += 1
            if columns.unread_integers:
                self._unread |= dict.fromkeys(columns.unread_integers)
        return PuzzleRow(number, cards, target, None, answers, kept, rules)

    def _describe(self, columns: ColumnPlaces) -> None:
        if columns.answer is not None:
            name = columns.names[columns.answer]
            if name not in self.answer_columns:
                self.answer_columns.append(name)
            if columns.passed_over:
                others = listed(columns.passed_over)
                self._tell([f"Its column {name!r} is graded. For {others}, give --answer-column."])
        if columns.rules:
            rules = ", ".join(name for name, _ in columns.rules)
            self._tell([f"The rules are taken from its columns {rules}."])


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and the garbage collector's search for some would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
