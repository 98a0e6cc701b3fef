"""From a file of any format to its rows."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, starmap
from typing import IO, Any, NamedTuple

from make24.files.answers import answers_in
from make24.files.cells import (
    Spread,
    carried_rules,
    puzzle_in,
    target_in,
    unprinted,
    unwrapped,
    usual_cards,
)
from make24.files.columns import (
    ColumnPlaces,
    FileEntry,
    UnclearColumnError,
    Wanted,
    listed,
    unknown_column,
)
from make24.files.formats import content
from make24.files.grids import grid_entries
from make24.files.paths import PathText
from make24.files.records import record_entries
from make24.files.source import STANDARD_INPUT, opened, peeked, require_encoding, teller
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules

_BATCH_ROWS = 10_000
_DOTTED = re.compile(r"(?<![\d.])-?[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])")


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
    None, those rows stand for any target.
    """

    def __init__(
        self, file: PathText, wanted: Wanted, target: int | None = 24, *, assumed: bool = True
    ) -> None:
        require_encoding(wanted.encoding)
        self.name = "standard input" if file == STANDARD_INPUT else str(file)
        self.notes: list[str] = []
        """What was assumed in reading, which the user should be told. It grows with the rows."""
        self.lacks: set[str] = set()
        """Those of the optional columns that it does not have."""
        self.count = 0
        self.answer_columns: list[str] = []
        """Those that answers were taken from: several, if records differ in their keys."""
        self.target = target
        self._file = file
        self._wanted = wanted
        self._is_assumed = assumed
        self._has_targets = self._has_dots = False
        self._rows_without_target = 0
        self._passed_over: set[str] = set()
        self._unread: dict[str, None] = {}

    def __iter__(self) -> Iterator[PuzzleRow]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[PuzzleRow]]:
        """The rows in the file's order, bad ones too. No batch is empty."""
        try:
            with opened(self._file) as stream:
                entries = self._entries(stream)
                while rows := self._batch(list(islice(entries, _BATCH_ROWS))):
                    self.count += len(rows)
                    yield rows
        except InputError as error:
            raise InputError(f"Cannot read {self.name}: {error}") from None
        if not self.count:
            self._tell("It has no rows.")
        elif self._has_targets and (count := self._rows_without_target):
            target = "any number" if self.target is None else self.target
            self._tell(f"No target in {count:,} of its rows, so theirs is {target}.")
        elif (
            self._rows_without_target
            and self._unread
            and self._is_assumed
            and self.target is not None
        ):
            self._tell(
                f"The target is taken to be {self.target}. If it is in the column "
                f"{' or '.join(map(repr, islice(self._unread, 5)))}, give --target-column."
            )

    def _entries(self, stream: IO[bytes]) -> Iterator[FileEntry]:
        """If it lacks an optional column, it is read again as if that had not been named."""
        self._tell = teller(self.name, self.notes)
        self._content = content(stream, self._wanted, self._tell)
        try:
            if self._content.kind == "grid":
                return grid_entries(self._content.rows, self._wanted, self._tell)
            if self._content.kind == "records":
                return peeked(record_entries(self._content.rows, self._wanted))[1]
            from make24.files.parquet import parquet_entries

            return peeked(parquet_entries(stream, self._wanted))[1]
        except UnclearColumnError as error:
            if error.missing not in self._wanted.optional:
                raise
            self.lacks.add(error.missing)
            self._wanted = self._wanted._replace(**{error.missing: None})  # type: ignore[arg-type]
        self.notes.clear()
        return self._entries(stream)

    def _batch(self, entries: list[FileEntry]) -> list[PuzzleRow]:
        """A fault that all the first rows have is the file's."""
        shapes = list({id(each): each for _, each, _ in entries if each.names}.values())
        for columns in shapes:
            self._describe(columns)
        if self._wanted.answers and shapes and not self.answer_columns:
            raise unknown_column(shapes[0].passed_over or shapes[0].names, "answer")
        rows = list(starmap(self._row, entries))
        if not self.count and len(rows) == _BATCH_ROWS and all(row.problem for row in rows):
            raise InputError(
                f"None of its first {_BATCH_ROWS:,} rows holds a puzzle. "
                f"Row {rows[0].number}: {rows[0].problem}"
            )
        return rows

    def _describe(self, columns: ColumnPlaces) -> None:
        self._passed_over.update(columns.passed_over)
        self._unread |= dict.fromkeys(columns.unread_integers)
        if columns.answer is not None:
            name = columns.names[columns.answer]
            if name not in self.answer_columns:
                self.answer_columns.append(name)
            if columns.passed_over:
                others = listed(columns.passed_over)
                self._tell(f"Its column {name!r} is graded. For {others}, give --answer-column.")
        if columns.rules:
            self._tell(f"The rules are taken from its columns {', '.join(columns.rules)}.")

    def _row(self, number: int, columns: ColumnPlaces, cells: Sequence[Any]) -> PuzzleRow:
        wanted, rules = self._wanted, None
        kept = (
            tuple(cells[at] for at in columns.kept) if columns.kept else (None,) * len(wanted.keep)
        )
        hand, goal = columns.puzzle(cells)
        try:
            goal = self._undotted(goal) if isinstance(goal, str) and "." in goal else goal
            if cards := usual_cards(hand):
                target = target_in(goal)
            else:
                cards, target = puzzle_in(self._undotted(hand), goal, wanted.faces, wanted.digits)
            answers = self._answers(columns, cells, cards) if wanted.answers else ()
            if columns.rules:
                rules = carried_rules({name: cells[at] for name, at in columns.rules.items()})
        except InputError as error:
            return PuzzleRow(number, None, None, str(error), (), kept, None)
        if goal is not None or target is not None:
            self._has_targets = True
        if target is None:
            self._rows_without_target += 1
            target = self.target
        return PuzzleRow(number, cards, target, None, answers, kept, rules)

    def _undotted(self, cell: object) -> object:
        """Between semicolons, a point parts thousands."""
        if isinstance(cell, Spread):
            return Spread(map(self._undotted, cell))
        if not (isinstance(cell, str) and "." in cell and (dotted := _DOTTED.search(cell))):
            return cell
        number = dotted[0].rstrip("0").rstrip(".")
        if self._content.delimiter == ";":
            number = dotted[0].replace(".", "")
            cell = _DOTTED.sub(lambda each: each[0].replace(".", ""), cell)
        if not self._has_dots:
            self._has_dots = True
            self._tell(
                f"{dotted[0]} is read as the number {number}. If that is wrong, use no dots."
            )
        return cell

    def _answers(
        self, columns: ColumnPlaces, cells: Sequence[Any], cards: Hand
    ) -> tuple[object, ...]:
        if columns.answer is None:
            if columns.passed_over:
                raise unknown_column(columns.passed_over, "answer")
            return ("",)
        # Where a record lacks the model's reply, the reference answer must not take its place.
        if (name := columns.names[columns.answer]) in self._passed_over:
            raise InputError(
                f"It has only {name!r} to grade, where other rows have another column of answers. "
                "Give --answer-column."
            )
        cell = cells[columns.answer]
        if type(cell) is str and self._content.kind == "grid":
            cell = unprinted(unwrapped(cell))
        return answers_in(cell, cards)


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
