"""From a file of any format to its rows."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from make24.files.cells import answer_in, cards_in, target_in
from make24.files.columns import RULE_COLUMNS, Entry, Wanted
from make24.files.delimited import delimited_entries
from make24.files.records import is_json, json_entries
from make24.files.source import STANDARD_INPUT, check_rows, lines_of, read_bytes
from make24.storage.locations import PathText
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class PuzzleRow(NamedTuple):
    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """In the order given. None in a bad row, as the target is."""
    target: int | None
    answer: object
    """Text or chat messages, if answers were asked for."""
    problem: str | None
    """What makes it a bad row."""


@dataclass(frozen=True)
class PuzzleFile:
    name: str
    """For messages."""
    rows: list[PuzzleRow]
    """In the file's order, bad ones too."""
    notes: tuple[str, ...]
    """What was assumed in reading it, which the user should be told."""
    rule_cells: Mapping[int, Mapping[str, object]] = field(default_factory=dict)
    """By row number, for the rows that carry their rules, if answers were asked for."""


def read_puzzles(
    file: PathText,
    *,
    cards_column: str | None = None,
    target_column: str | None = None,
    answer_column: str | None = None,
    answers: bool = False,
    target: int = 24,
) -> PuzzleFile:
    """Read a file, or standard input for `-`. Its content shows its format, whatever its name.

    `target` is for the rows that have none. `cards_column` may be a comma list, a column a card.
    """
    name = "standard input" if file == STANDARD_INPUT else str(file)
    wanted = Wanted(cards_column, target_column, answer_column, answers or bool(answer_column))
    notes: list[str] = []
    try:
        with collector_paused():
            entries = _entries(read_bytes(file), wanted, notes)
            rows, rule_cells = _rows(entries, wanted, target, notes)
        check_rows(len(rows))
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}") from None
    return PuzzleFile(name, rows, tuple(f"{name}: {note}" for note in notes), rule_cells)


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


def _entries(data: bytes, wanted: Wanted, notes: list[str]) -> Iterable[Entry]:
    if data.startswith(b"PAR1"):
        from make24.files.parquet import parquet_entries

        return parquet_entries(data, wanted)
    if data.startswith(_WORKBOOK_MARKS):
        from make24.files.workbooks import workbook_entries

        return workbook_entries(data, wanted, notes)
    lines = lines_of(data)
    return (
        json_entries(lines, wanted) if is_json(lines) else delimited_entries(lines, wanted, notes)
    )


def _rows(
    entries: Iterable[Entry], wanted: Wanted, default_target: int, notes: list[str]
) -> tuple[list[PuzzleRow], dict[int, dict[str, object]]]:
    rows, rule_cells, has_targets, assumed = [], {}, False, 0
    for number, hand, goal, reply, rules in entries:
        if rules:
            rule_cells[number] = dict(zip(RULE_COLUMNS, rules, strict=True))
        try:
            if isinstance(hand, InputError):
                raise InputError(*hand.args)
            cards = cards_in(hand)
            target = goal if type(goal) is int and 0 <= goal < 1000 else target_in(goal)
            answer = answer_in(reply) if wanted.answers else None
        except InputError as error:
            rows.append(PuzzleRow(number, None, None, reply, str(error)))
            continue
        if goal is not None:
            has_targets = True
        if target is None:
            target, assumed = default_target, assumed + 1
        # This skips the named tuple's own constructor, which is a tenth of all the work.
        rows.append(tuple.__new__(PuzzleRow, (number, cards, target, answer, None)))
    if has_targets and assumed:
        notes.append(f"No target in {assumed:,} of its rows, so theirs is {default_target}.")
    if not rows:
        notes.append("It has no rows.")
    return rows, rule_cells
