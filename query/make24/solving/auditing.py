"""What is wrong in someone's dataset."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, Unpack

from make24.arguments import checked
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleFile
from make24.files.source import STANDARD_INPUT
from make24.options import FileSetup, PuzzleFlags, file_setup_of, require_timeout
from make24.solving.bulk import FileSolver, RowResult, collector_paused, puzzle_in
from make24.solving.sources import chosen_store
from make24.storage.session import Session
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress

_MEMORY = "350MB"
_NAMED_BAD_ROWS = 1000
_KIND_BY_SOLVABLE = {True: "", False: "unsolvable", None: "undecided"}
_COLUMN_FLAGS = ("cards_column", "target_column")
_COUNT_BY_KIND = {
    "invalid": "invalid",
    "unsolvable": "unsolvable",
    "duplicate": "duplicates",
    "leaked": "leaked",
    "undecided": "undecided",
}

# A puzzle is its cards and then its target. A bad row has its problem, as JSON, in that place.
_TABLE_COLUMNS = "place BIGINT, number BIGINT, kind VARCHAR, puzzle VARCHAR"
_FINDINGS = """
    WITH repeated AS (
        SELECT puzzle, min(place) AS first, arg_min(number, place) AS same_as
        FROM own WHERE kind != 'invalid' GROUP BY puzzle HAVING count(*) > 1
    ), leaks AS (SELECT puzzle, min(number) AS same_as FROM other GROUP BY puzzle)
    SELECT place, 0 AS turn, number, kind, puzzle, NULL AS same_as FROM own WHERE kind != ''
    UNION ALL
    SELECT place, 1, number, 'duplicate', puzzle, same_as FROM own JOIN repeated USING (puzzle)
    WHERE place != first
    UNION ALL
    SELECT place, 2, number, 'leaked', puzzle, same_as FROM own JOIN leaks USING (puzzle)
    ORDER BY place, turn
"""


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
    """Repeats of an earlier row, in any card order unless the rules are `ordered`."""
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


@checked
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

    The other options are those of `solve_file`. `target` serves both files, and a column's name
    serves whichever has it.
    """
    file_setup = file_setup_of(rules, flags, db=chosen_store(db), target=target)
    auditor = Auditor(file, against, file_setup, timeout, Progress(progress))
    with collector_paused():
        findings = tuple(auditor.findings())
    return Audit(
        **auditor.counts,
        invalid_against=auditor.invalid_against,
        findings=findings,
        notes=tuple(auditor.notes),
    )


class Auditor:
    """Streams the findings, and counts them. DuckDB compares the rows, on disk if need be."""

    def __init__(
        self,
        file: PathText,
        against: PathText | None,
        file_setup: FileSetup,
        timeout: float | None,
        progress: Progress,
    ) -> None:
        if file == against == STANDARD_INPUT:
            raise InputError("Standard input can be only one of the two files. Name the other.")
        require_timeout(timeout)
        self.notes: list[str] = []
        self.counts = Counter(dict.fromkeys(("rows", *_COUNT_BY_KIND.values()), 0))
        self.invalid_against = 0
        self._file = file
        self._against = against
        self._file_setup = file_setup
        self._timeout = timeout
        self._progress = progress

    def findings(self) -> Iterator[Finding]:
        with Session(None, memory=_MEMORY, threads=2) as session:
            for table in ("own", "other"):
                session.connection.execute(f"CREATE TABLE {table} ({_TABLE_COLUMNS})")
            optional: set[str] = set()
            if self._against is not None:
                other = self._file_setup.open(self._against, optional=_COLUMN_FLAGS)
                self._read_other(session, other)
                # A column that the user named need be in only one of the two files.
                optional = set(_COLUMN_FLAGS) - other.lacks
            self._read_own(session, self._file_setup.open(self._file, optional=optional))
            _, rows = session.rows(_FINDINGS)
            for _place, _turn, number, kind, puzzle, same_as in rows:
                self.counts[_COUNT_BY_KIND[kind]] += 1
                if kind == "invalid":
                    yield Finding(number, kind, None, None, problem=json.loads(puzzle))
                else:
                    hand, _space, target = puzzle.rpartition(" ")
                    yield Finding(number, kind, _cards(hand), int(target), same_as)

    def _read_own(self, session: Session, own: PuzzleFile) -> None:
        solver = FileSolver(own, self._file_setup.setup, self._timeout, self._progress)
        for batch in solver.batches():
            _insert(session, "own", self.counts["rows"], map(_own_line, batch))
            self.counts["rows"] += len(batch)
        self.notes[:0] = solver.notes

    def _read_other(self, session: Session, other: PuzzleFile) -> None:
        problems: list[str] = []
        for batch in other.batches():
            lines = []
            for row in batch:
                if puzzle := puzzle_in(row, self._file_setup.setup.rules):
                    hand, target = puzzle
                    lines.append(f"{row.number}\t\t{hand_text(hand)} {target}")
                else:
                    self.invalid_against += 1
                    if len(problems) < _NAMED_BAD_ROWS:
                        problems.append(f"{self._against}, row {row.number}: {row.problem}")
            _insert(session, "other", 0, lines)
        if not other.count:
            raise InputError(
                f"{other.name} has no rows, so no leak could be found. Check --against."
            )
        self.notes += [*other.notes, *problems]


def _own_line(row: RowResult) -> str:
    if row.cards is None:
        return f"{row.number}\tinvalid\t{json.dumps(row.problem)}"
    return f"{row.number}\t{_KIND_BY_SOLVABLE[row.solvable]}\t{hand_text(row.cards)} {row.target}"


def _insert(session: Session, table: str, first: int, lines: Iterable[str]) -> None:
    """DuckDB splits one long text far sooner than it takes in Python's lists."""
    statement = f"""
        INSERT INTO {table} SELECT {first} + place, cells[1], cells[2], cells[3] FROM (
            SELECT generate_subscripts(lines, 1) AS place,
                string_split(unnest(lines), chr(9)) AS cells
            FROM (SELECT string_split(?, chr(10)) AS lines)
        )
    """
    if text := "\n".join(lines):
        session.run(lambda: session.connection.execute(statement, [text]))


@lru_cache(maxsize=2**14)
def _cards(text: str) -> Hand:
    return tuple(Fraction(word) if "/" in word else int(word) for word in text.split())
