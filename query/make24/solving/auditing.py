"""What is wrong in someone's dataset."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple, Unpack

from make24.files.columns import FileFlags, PuzzleFlags, parted
from make24.files.puzzles import PuzzleFile, PuzzleRow, collector_paused
from make24.files.source import STANDARD_INPUT
from make24.solving.bulk import RowResult, game_of, puzzles_of, solve_rows
from make24.storage.locations import PathText, absolute
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle


class Finding(NamedTuple):
    """One thing that is wrong with one row."""

    number: int
    """The row's line in a text file, its row in a sheet, and else its place, from 1."""
    kind: Literal["invalid", "unsolvable", "duplicate", "leaked", "undecided"]
    cards: Hand | None
    """Ascending. None in an invalid row, as the target is."""
    target: int | None
    same_as: int | None = None
    """The first row with this puzzle: in this file for a duplicate, and in the other for a leak."""
    problem: str | None = None
    """What makes the row invalid."""


@dataclass(frozen=True, kw_only=True)
class Audit:
    """Counts of rows. One row can count under several heads."""

    rows: int
    invalid: int
    """Rows that hold no puzzle."""
    unsolvable: int
    duplicates: int
    """Repeats of an earlier row, in any card order."""
    leaked: int
    """Rows whose puzzle is in the other file."""
    undecided: int
    """Rows whose search ran out of time."""
    invalid_against: int
    """Rows of the other file that hold no puzzle, and so might hide a leak."""
    findings: tuple[Finding, ...]
    """The rows behind the counts, in the file's order."""
    notes: tuple[str, ...]
    """What was assumed in reading, the other file's bad rows, and any databases passed over."""

    @property
    def ok(self) -> bool:
        """Whether everything could be checked, and nothing is wrong."""
        return not (self.findings or self.invalid_against)


def audit(
    file: PathText,
    *,
    against: PathText | None = None,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: bool = True,
    **flags: Unpack[PuzzleFlags],
) -> Audit:
    """Find a file's invalid, unsolvable and repeated rows, and those that are in `against` too.

    The other options are those of `solve_file`. `target` serves both files, and so do the names of
    columns, if `against` has them.
    """
    if file == against == STANDARD_INPUT:
        raise InputError("Standard input can be only one of the two files. Name the other.")
    reading, playing = parted(flags)
    game = game_of(rules, db, timeout, target=target, **playing)
    with collector_paused():
        own, notes = _read(file, game.target, reading)
        other, other_notes = _other_file(against, game.target, reading)
        bad = [f"{against}, row {r.number}: {r.problem}" for r in other if r.problem]
        notes += [*other_notes, *bad]
        rows = solve_rows(own, game, notes, Progress(progress))
        findings = tuple(_findings(rows, _first_rows(other)))
    counts = Counter(finding.kind for finding in findings)
    return Audit(
        rows=len(rows),
        invalid=counts["invalid"],
        unsolvable=counts["unsolvable"],
        duplicates=counts["duplicate"],
        leaked=counts["leaked"],
        undecided=counts["undecided"],
        invalid_against=len(bad),
        findings=findings,
        notes=tuple(notes),
    )


def _read(file: PathText, target: int, flags: FileFlags) -> tuple[list[PuzzleRow], list[str]]:
    read = PuzzleFile(file, target=target, **flags)
    return list(read), read.notes


def _other_file(
    file: PathText | None, target: int, flags: FileFlags
) -> tuple[list[PuzzleRow], list[str]]:
    if file is None:
        return [], []
    try:
        return _read(file, target, flags)
    except InputError:
        # A pipe that is read a second time seems empty, and an empty file hides every leak.
        if any(flags.values()) and absolute(file).is_file():
            with suppress(InputError):
                return _read(file, target, {})
        raise


def _first_rows(rows: list[PuzzleRow]) -> dict[Puzzle | None, int]:
    backward = rows[::-1]
    return dict(zip(puzzles_of(backward), (row.number for row in backward), strict=True))


def _findings(rows: Iterable[RowResult], other: Mapping[Puzzle | None, int]) -> Iterator[Finding]:
    earlier: dict[Puzzle, int] = {}
    for number, cards, target, solvable, _, _, problem in rows:
        if cards is None or target is None:
            yield Finding(number, "invalid", None, None, problem=problem)
            continue
        if not solvable:
            yield Finding(number, "undecided" if solvable is None else "unsolvable", cards, target)
        if (first := earlier.setdefault((cards, target), number)) != number:
            yield Finding(number, "duplicate", cards, target, first)
        if (cards, target) in other:
            yield Finding(number, "leaked", cards, target, other[cards, target])
