"""From a file of any format to its rows."""

import gc
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, starmap
from typing import IO, Any, NamedTuple, Unpack

from make24.files.answers import answers_in
from make24.files.cells import (
    Spread,
    cards_and_target,
    cards_in,
    carried_rules,
    target_in,
    unprinted,
    unwrapped,
    usual_cards,
)
from make24.files.columns import (
    ColumnPlaces,
    FileEntry,
    FileFlags,
    NoSuchColumnError,
    Wanted,
    listed,
    unknown_column,
)
from make24.files.formats import Content, content
from make24.files.grids import grid_entries
from make24.files.paths import PathText
from make24.files.records import record_entries
from make24.files.source import STANDARD_INPUT, opened, require_encoding
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, require_faces
from make24_engine.game.rules import Rules

_BATCH_ROWS = 10_000
_ROLES = {"--cards-column": "cards", "--target-column": "target"}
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
        self._content: Content
        self._told: set[str] = set()
        self._passed_over: set[str] = set()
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
                entries, rest = self._opening(stream, notes)
                while entries:
                    self._tell(*notes)
                    yield self._batch(entries)
                    entries = list(islice(rest, _BATCH_ROWS))
        except InputError as error:
            raise InputError(f"Cannot read {self.name}: {error}") from None
        self._tell(*notes)
        is_assumed = self._is_assumed and self.target is not None
        if self._has_targets and self._rows_without_target:
            target = "any number" if self.target is None else self.target
            self._tell(
                f"No target in {self._rows_without_target:,} of its rows, so theirs is {target}."
            )
        elif is_assumed and self._unread:
            self._tell(
                f"The target is taken to be {self.target}. If it is in the column "
                f"{' or '.join(map(repr, islice(self._unread, 5)))}, give --target-column."
            )
        if not self.count:
            self._tell("It has no rows.")

    def _tell(self, *notes: str) -> None:
        self.notes += [f"{self.name}: {note}" for note in notes if note not in self._told]
        self._told.update(notes)

    def _opening(
        self, stream: IO[bytes], notes: list[str]
    ) -> tuple[list[FileEntry], Iterator[FileEntry]]:
        """The first batch and the rest, read again without any optional column that it lacks."""
        while True:
            notes.clear()
            try:
                entries = self._entries(stream, notes)
                return list(islice(entries, _BATCH_ROWS)), entries
            except NoSuchColumnError as error:
                role = _ROLES.get(error.flag)
                if role is None or f"{role}_column" not in self._optional:
                    raise
                self.lacks.add(f"{role}_column")
                self._wanted = self._wanted._replace(**{role: None})  # type: ignore[arg-type]

    def _entries(self, stream: IO[bytes], notes: list[str]) -> Iterator[FileEntry]:
        self._content = content(stream, self._wanted, self._encoding, notes)
        if self._content.kind == "grid":
            return grid_entries(self._content.rows, self._wanted, notes)
        if self._content.kind == "records":
            return record_entries(self._content.rows, self._wanted)
        from make24.files.parquet import parquet_entries

        return parquet_entries(stream, self._wanted)

    def _batch(self, entries: list[FileEntry]) -> list[PuzzleRow]:
        """A fault that all the first rows have is the file's."""
        distinct = {id(columns): columns for _, columns, _ in entries}.values()
        shapes = [columns for columns in distinct if isinstance(columns, ColumnPlaces)]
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
        self.count += len(rows)
        return rows

    def _describe(self, columns: ColumnPlaces) -> None:
        self._passed_over.update(columns.passed_over)
        if columns.answer is not None:
            name = columns.names[columns.answer]
            if name not in self.answer_columns:
                self.answer_columns.append(name)
            if columns.passed_over:
                others = listed(columns.passed_over)
                self._tell(f"Its column {name!r} is graded. For {others}, give --answer-column.")
        if columns.rules:
            rules = ", ".join(name for name, _ in columns.rules)
            self._tell(f"The rules are taken from its columns {rules}.")

    def _row(
        self, number: int, columns: ColumnPlaces | InputError, cells: Sequence[Any]
    ) -> PuzzleRow:
        kept: tuple[object, ...] = (None,) * len(self._wanted.keep)
        if isinstance(columns, InputError):
            return PuzzleRow(number, None, None, str(columns), (), kept, None)
        if columns.kept:
            kept = tuple(cells[at] for at in columns.kept)
        try:
            cards, target = self._puzzle(columns, cells)
            answers = self._answers(columns, cells, cards) if self._wanted.answers else ()
            rules = None
            if columns.rules:
                rules = carried_rules({name: cells[at] for name, at in columns.rules})
        except InputError as error:
            return PuzzleRow(number, None, None, str(error), (), kept, None)
        return PuzzleRow(number, cards, target, None, answers, kept, rules)

    def _puzzle(self, columns: ColumnPlaces, cells: Sequence[Any]) -> tuple[Hand, int | None]:
        hand = columns.hand(cells)
        goal = None if columns.target is None else cells[columns.target]
        if type(goal) is str and "." in goal:
            goal = self._undotted(goal)
        cards, target = usual_cards(hand), target_in(goal)
        if cards is None:
            hand, beside = cards_and_target(self._undotted(hand))
            cards, other = cards_in(hand, self._faces, self._wanted.digits), target_in(beside)
            if None not in (target, other) and target != other:
                raise InputError(f"Its target is both {other} and {target}.")
            if other is not None:
                goal, target = beside, other
        if goal is not None:
            self._has_targets = True
        if target is None:
            self._rows_without_target += 1
            if columns.unread_integers:
                self._unread |= dict.fromkeys(columns.unread_integers)
        return cards, self.target if target is None else target

    def _undotted(self, cell: object) -> object:
        """Between semicolons, a point parts thousands."""
        if isinstance(cell, Spread):
            return Spread(map(self._undotted, cell))
        if not (isinstance(cell, str) and "." in cell and _DOTTED.search(cell)):
            return cell
        if self._content.delimiter != ";":
            self._tell("A cell like 2.000 is read as the number 2. For 2000, leave out the dot.")
            return cell
        self._tell("A cell like 2.000 is read as the number 2000. For 2, leave out the zeros.")
        return _DOTTED.sub(lambda number: number[0].replace(".", ""), cell)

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
