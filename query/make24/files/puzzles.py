"""From a file of any format to its rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, starmap
from typing import IO, Any, NamedTuple

from make24.files.answers import answers_in, passed_over_note, rank_of, wanted_columns
from make24.files.cells import Spread, carried_rules, is_integer, puzzle_in, target_in, usual_cards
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
from make24.files.source import OPENING_ROWS, STANDARD_INPUT, opened, peeked, teller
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
    """If they were asked for, and the row has any. Each is text, or chat messages."""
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
        self.name = "standard input" if file == STANDARD_INPUT else str(file)
        self.notes: list[str] = []
        """What was assumed in reading, which the user should be told. It grows with the rows."""
        self.lacks: set[str] = set()
        """Those of the optional columns that it does not have."""
        self.count = 0
        self.answer_columns: list[str] = []
        """Those that are graded: several, if records differ in their keys."""
        self.target = target
        self._file = file
        self._wanted = wanted
        self._is_assumed = assumed
        self._has_targets = self._has_dots = False
        self._rows_without_target = 0
        self._ranks: dict[str, int] = {}
        self._passed_over: set[str] = set()
        self._unread: dict[str, None] = {}

    def __iter__(self) -> Iterator[PuzzleRow]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[PuzzleRow]]:
        """The rows in the file's order, bad ones too. No batch is empty."""
        try:
            with opened(self._file) as stream:
                rows = self._rows(self._entries(stream))
                while batch := list(islice(rows, _BATCH_ROWS)):
                    if not self.count and sum(not row.cards for row in batch) == _BATCH_ROWS:
                        raise InputError(
                            f"None of its first {_BATCH_ROWS:,} rows holds a puzzle. "
                            f"Row {batch[0].number}: {batch[0].problem}"
                        )
                    self.count += len(batch)
                    yield batch
        except InputError as error:
            raise InputError(f"Cannot read {self.name}: {error}") from None
        is_assumed = self._is_assumed and self.target is not None
        if not self.count:
            self._tell("It has no rows.")
        elif self._has_targets and (count := self._rows_without_target):
            target = "any number" if self.target is None else self.target
            self._tell(f"No target in {count:,} of its rows, so theirs is {target}.")
        elif is_assumed and self._rows_without_target and self._unread:
            self._tell(
                f"The target is taken to be {self.target}. If it is in the column "
                f"{' or '.join(map(repr, islice(self._unread, 5)))}, give --target-column."
            )

    def _entries(self, stream: IO[bytes]) -> Iterator[FileEntry]:
        """If it lacks an optional column, it is read again without that."""
        self._tell = teller(self.name, self.notes)
        self._columns: dict[tuple[str, ...], ColumnPlaces | InputError] = {}
        self._content = content(stream, self._wanted, self._tell)
        try:
            if self._content.kind == "grid":
                entries = grid_entries(self._content.rows, self._wanted, self._tell)
            elif self._content.kind == "records":
                entries = record_entries(self._content.rows)
            else:
                from make24.files.parquet import parquet_entries

                entries = parquet_entries(stream, self._wanted)
            head, entries = peeked(entries, _BATCH_ROWS)
            self._survey(head)
        except UnclearColumnError as error:
            if error.missing not in self._wanted.optional:
                raise
            self.lacks.add(error.missing)
            self._wanted = self._wanted._replace(**{error.missing: None})  # type: ignore[arg-type]
            self.notes.clear()
            return self._entries(stream)
        return entries

    def _survey(self, head: list[FileEntry]) -> None:
        """Records may differ in their keys, so the columns are found for each set of names."""
        samples = defaultdict(list)
        for _, names, cells in head:
            if not isinstance(cells[0], InputError):
                samples[names].append(cells)
        for names, rows in samples.items():
            self._columns[names] = self._columns_of(names, rows[:OPENING_ROWS])
        # If only some of the first rows lack a column, those are bad rows. If all do, the file is.
        faults = [each for each in self._columns.values() if isinstance(each, InputError)]
        if samples and len(faults) == len(samples):
            raise faults[0]
        if samples and self._wanted.answers and not self.answer_columns:
            raise unknown_column(next(iter(samples)), "answer")

    def _columns_of(
        self, names: Sequence[str], samples: list[Sequence[object]]
    ) -> ColumnPlaces | InputError:
        try:
            columns = wanted_columns(names, self._wanted, samples)
        except InputError as error:
            return error
        self._passed_over.update(columns.passed_over)
        unread = (at for at, cell in enumerate(samples[0]) if is_integer(cell))
        self._unread |= {names[at]: None for at in unread if not columns.is_read(at)}
        if columns.answer is not None:
            name = names[columns.answer]
            self._ranks[name] = rank_of(name)
            if columns.passed_over:
                self._tell(passed_over_note(name, columns.passed_over))
        # Where a record lacks the model's reply, a reference must not take its place.
        best = max(self._ranks.values(), default=0)
        likeliest = (name for name, rank in self._ranks.items() if rank == best)
        self.answer_columns = [name for name in likeliest if name not in self._passed_over]
        if columns.answer is None and columns.passed_over:
            return unknown_column(columns.passed_over, "answer")
        if columns.rules:
            self._tell(f"The rules are taken from its columns {', '.join(columns.rules)}.")
        return columns

    def _rows(self, entries: Iterator[FileEntry]) -> Iterator[PuzzleRow]:
        return starmap(self._row, entries)

    def _row(self, number: int, names: tuple[str, ...], cells: Sequence[Any]) -> PuzzleRow:
        wanted, rules = self._wanted, None
        kept: tuple[object, ...] = (None,) * len(wanted.keep)
        columns = cells[0] if isinstance(cells[0], InputError) else self._columns.get(names)
        if columns is None:
            graded = self.answer_columns
            columns = self._columns[names] = self._columns_of(names, [cells])
            if doubted := [name for name in graded if name not in self.answer_columns]:
                raise InputError(
                    f"Row {number} has another column of answers, so {listed(doubted)}, which was "
                    "graded above it, may be a reference. Give --answer-column."
                )
        if isinstance(columns, InputError):
            return PuzzleRow(number, None, None, str(columns), (), kept, None)
        if columns.kept:
            kept = tuple(cells[at] for at in columns.kept)
        hand, goal = columns.puzzle(cells)
        try:
            if cards := usual_cards(hand):
                target = None if goal is None else target_in(self._undotted(goal))
            else:
                hand, goal = self._undotted(hand), self._undotted(goal)
                cards, target = puzzle_in(hand, goal, wanted.faces, wanted.digits)
            if not cards:
                raise InputError("It has no cards.")
            answers: tuple[object, ...] = ()
            if columns.answer is not None:
                answers = self._answers(names[columns.answer], cells[columns.answer], cards)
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
            self._tell(f"{dotted[0]} is read as the number {number}. If it is not, use no dots.")
        return cell

    def _answers(self, name: str, cell: object, cards: Hand) -> tuple[object, ...]:
        if name not in self.answer_columns:
            raise InputError(
                f"It has only {name!r} to grade, where other rows have another column of answers. "
                "Give --answer-column."
            )
        return answers_in(cell, cards, column=name, is_from_grid=self._content.kind == "grid")
