"""From a file of any format to its rows."""

import codecs
import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, starmap
from typing import Any, NamedTuple, Unpack

from make24.files.cells import answers_in, cards_in, carried_rules, target_in
from make24.files.columns import Columns, Entry, FileFlags, Wanted, rival_answers
from make24.files.delimited import delimited_entries
from make24.files.records import is_json, json_entries
from make24.files.source import STANDARD_INPUT, lines_of, read_bytes
from make24.storage.locations import PathText
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules

_BATCH_ROWS = 10_000
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class PuzzleRow(NamedTuple):
    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """In the order given. None in a bad row, as the target is."""
    target: int | None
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

    `target` is for the rows that have none. `answers` asks for the column of answers, `keep` for
    other columns, and `carried` for the rules that an export's rows carry.
    """

    def __init__(
        self,
        file: PathText,
        *,
        target: int = 24,
        answers: bool = False,
        answer_column: str | None = None,
        keep: Sequence[str] = (),
        carried: bool = False,
        **flags: Unpack[FileFlags],
    ) -> None:
        self.name = "standard input" if file == STANDARD_INPUT else str(file)
        self.notes: list[str] = []
        """What was assumed in reading, which the user should be told. It grows with the rows."""
        self.chosen: dict[str, str] = {}
        """The columns of the `cards`, `target` and `answer`, once a batch is read."""
        self.rivals: dict[str, tuple[str, ...]] = {}
        """Other columns that could have been meant. The notes name them too."""
        self._file, self._target, self._encoding = file, target, flags.get("encoding")
        named = flags.get("cards_column"), flags.get("target_column"), answer_column
        self._wanted = Wanted(*named, answers or bool(answer_column), tuple(keep), carried)
        self._has_targets, self._assumed = False, 0
        try:
            codecs.lookup(self._encoding or "ascii")
        except LookupError:
            raise InputError(f"--encoding {self._encoding} is unknown. Try utf-8 or gbk.") from None

    def __iter__(self) -> Iterator[PuzzleRow]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[PuzzleRow]]:
        """The rows in the file's order, bad ones too. No batch is empty."""
        notes: list[str] = []
        count = 0
        try:
            entries = _entries(read_bytes(self._file), self._wanted, notes, self._encoding)
            rows = starmap(self._row, entries)
            while batch := list(islice(rows, _BATCH_ROWS)):
                count += len(batch)
                yield batch
        except InputError as error:
            raise InputError(f"Cannot read {self.name}: {error}") from None
        if self._has_targets and self._assumed:
            notes.append(
                f"No target in {self._assumed:,} of its rows, so theirs is {self._target}."
            )
        if not count:
            notes.append("It has no rows.")
        self.notes += [f"{self.name}: {note}" for note in notes]

    def _row(self, number: int, hand: object, goal: object, reply: object, rest: Any) -> PuzzleRow:
        columns, cells = rest or (Columns((), None, None), ())
        if columns.names and not self.chosen:
            self._describe(columns)
        kept = tuple(cells[at] for at in columns.kept) or (None,) * len(self._wanted.keep)
        try:
            if isinstance(hand, InputError):
                raise InputError(*hand.args)
            cards, target = cards_in(hand), target_in(goal)
            answers = answers_in(reply) if self._wanted.answers else ()
            carried = {name: cells[at] for name, at in columns.rules}
            rules = carried_rules(carried) if carried else None
        except InputError as error:
            return PuzzleRow(number, None, None, str(error), (), kept, None)
        self._has_targets |= goal is not None
        if target is None:
            target, self._assumed = self._target, self._assumed + 1
        return PuzzleRow(number, cards, target, None, answers, kept, rules)

    def _describe(self, columns: Columns) -> None:
        names = columns.names
        self.chosen["cards"] = ",".join(names[at] for at in columns.cards)
        for role, place in ("target", columns.target), ("answer", columns.answer):
            if place is not None:
                self.chosen[role] = names[place]
        if "answer" in self.chosen and not self._wanted.answer and rival_answers(columns):
            self.rivals["answer"] = rival_answers(columns)
            self.notes.append(
                f"{self.name}: The answers are taken from its column {self.chosen['answer']!r}. "
                f"For {' or '.join(map(repr, self.rivals['answer']))}, give --answer-column."
            )
        if columns.rules:
            listed = ", ".join(name for name, _ in columns.rules)
            self.notes.append(f"{self.name}: The rules are taken from its columns {listed}.")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching millions of them for some takes as long as making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _entries(
    data: bytes, wanted: Wanted, notes: list[str], encoding: str | None
) -> Iterable[Entry]:
    if data.startswith(b"PAR1"):
        from make24.files.parquet import parquet_entries

        return parquet_entries(data, wanted)
    if data.startswith(_WORKBOOK_MARKS):
        from make24.files.workbooks import workbook_entries

        return workbook_entries(data, wanted, notes)
    lines = lines_of(data, encoding)
    return (
        json_entries(lines, wanted) if is_json(lines) else delimited_entries(lines, wanted, notes)
    )
