"""Many puzzles at once: joined with the databases that hold them, and the rest solved live."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, Unpack

import duckdb

from make24.files.columns import PuzzleFlags, parted
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleFile, PuzzleRow, collector_paused
from make24.options import require_rules_of, rules_and_target
from make24.solving.hand import LIVE
from make24.storage.locations import database_folders, locate
from make24.storage.session import bare_connection, interruptibly
from make24.storage.store import Store, doubt_about
from make24.storage.views import parquet
from make24_engine.errors import DatabaseError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle, first_solutions
from make24_engine.spec import deck_of

Outcome: TypeAlias = tuple[bool | None, str | None, str]
"""Whether a puzzle is solvable, a solution, and their source."""

# Working a solution out again takes ten times as long as fetching it. The hashes of the files
# vouch for every row, so past this many in a batch, solutions are worked out at even intervals.
_REWORKED_SOLUTIONS = 5000
_BATCH_ROWS = 150_000


class RowResult(NamedTuple):
    """The answer to one row. A bad row has only its `number` and its `problem`."""

    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """Ascending, unless the rules are `ordered`."""
    target: int | None
    solvable: bool | None
    """None too if the search ran out of time."""
    solution: str | None
    source: str | None
    """The name of the database that answered, or `live`."""
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class FileResult:
    """The answers to a file of puzzles."""

    rows: tuple[RowResult, ...]
    """In the file's order, bad ones too."""
    invalid: int
    """How many rows are bad."""
    undecided: int
    """For how many rows time ran out."""
    notes: tuple[str, ...]
    """What was assumed in reading the file, and the broken databases that were passed over."""


class FileSolver:
    """Answers a file a batch at a time, so that its length does not matter. See `solve_file`."""

    def __init__(
        self,
        file: PathText,
        *,
        target: int | None = None,
        rules: str | Rules | None = None,
        db: PathText | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        progress: bool = True,
        **flags: Any,
    ) -> None:
        """Options are checked before the file is read, as standard input cannot be read again."""
        Clock(timeout)
        reading, playing = parted(flags)
        self._store = None if db is None else Store(locate(db), warn=False)
        base = self._store.spec if self._store and rules is None else rules
        self.rules, goal = rules_and_target(base, target=target, **playing)
        if self._store:
            require_rules_of(self._store, self.rules)
        self._timeout, self._progress = timeout, Progress(progress)
        self.reader = partial(PuzzleFile, target=goal, assumed=target is None, **reading)
        self.file = self.reader(file)
        self.invalid = self.undecided = 0
        self._passed_over: set[Path] = set()
        # Kept from batch to batch, so that no file is hashed twice.
        self._open = cache(partial(Store, warn=False))

    @property
    def notes(self) -> list[str]:
        return self.file.notes

    def batches(self) -> Iterator[list[RowResult]]:
        rows, done = iter(self.file), 0
        with self._progress.if_long(None, "rows") as show:
            while batch := list(islice(rows, _BATCH_ROWS)):
                yield self._solved(batch, first=done == 0)
                if len(batch) == _BATCH_ROWS or done:
                    show(done := done + len(batch))

    def _solved(self, rows: Sequence[PuzzleRow], *, first: bool) -> list[RowResult]:
        places: dict[Puzzle | None, int] = {None: 0}
        row_places = [
            places.setdefault(puzzle, len(places)) for puzzle in puzzles_of(rows, self.rules)
        ]
        puzzles = [puzzle for puzzle in places if puzzle]
        known = self._stored(puzzles, self._store) if self._store else self._from_any(puzzles)
        progress = Progress(self._progress.shown and first and len(rows) < _BATCH_ROWS)
        answers = first_solutions(
            _without(puzzles, known), self.rules, timeout=self._timeout, progress=progress
        )
        live = ((solvable, solution, LIVE) for solvable, solution in answers)
        middles: list[tuple[Any, ...]] = [
            (None,) * 5,
            *(puzzle + (known.get(puzzle) or next(live)) for puzzle in puzzles),
        ]
        self.invalid += row_places.count(0)
        self.undecided += sum(middles[place][2] is None for place in row_places if place)
        return [
            tuple.__new__(RowResult, (row.number, *middles[place], row.problem))
            for row, place in zip(rows, row_places, strict=True)
        ]

    def _from_any(self, puzzles: list[Puzzle]) -> dict[Puzzle, Outcome]:
        """Each from the first database that holds it."""
        known: dict[Puzzle, Outcome] = {}
        for folder in database_folders():
            try:
                wanted = len(known) < len(puzzles) and folder not in self._passed_over
                if wanted and (store := self._open(folder)).spec.rules == self.rules:
                    known |= self._stored(_without(puzzles, known), store)
            except DatabaseError as error:
                self._pass_over(folder, str(error))
        return known

    def _stored(self, puzzles: list[Puzzle], store: Store) -> dict[Puzzle, Outcome]:
        """Those of the puzzles that this database holds, if it can be trusted."""
        if not (held := _held(puzzles, store)):
            return {}
        if store.manifest.may_be_wrong:
            self._pass_over(store.folder, doubt_about(store.folder))
            return {}
        return _outcomes(held, store)

    def _pass_over(self, folder: Path, reason: str) -> None:
        if folder not in self._passed_over:
            self._passed_over.add(folder)
            self.notes.append(f"Passed over a database: {reason}")


def solve_file(
    file: PathText,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: bool = True,
    **flags: Unpack[PuzzleFlags],
) -> FileResult:
    """Solve each row of a file, or of standard input for `-`, as `solve` would.

    `target` is for the rows that have none, and `timeout` is for each puzzle.
    """
    solver = FileSolver(
        file, target=target, rules=rules, db=db, timeout=timeout, progress=progress, **flags
    )
    with collector_paused():
        rows = tuple(chain.from_iterable(solver.batches()))
    return FileResult(
        rows=rows, invalid=solver.invalid, undecided=solver.undecided, notes=tuple(solver.notes)
    )


def puzzles_of(rows: Iterable[PuzzleRow], rules: Rules) -> list[Puzzle | None]:
    """Each row's puzzle, or None for a bad row."""
    return [
        None if row.cards is None or row.target is None else (rules.hand(row.cards), row.target)
        for row in rows
    ]


def _without(puzzles: list[Puzzle], known: dict[Puzzle, Outcome]) -> list[Puzzle]:
    return [puzzle for puzzle in puzzles if puzzle not in known] if known else puzzles


def _held(puzzles: list[Puzzle], store: Store) -> list[tuple[Puzzle, int]]:
    """Those of the puzzles that this database holds, each with its `hand_id`."""
    targets, hand_id = set(store.spec.target_values), cache(deck_of(store.spec).hand_id)
    return [
        (puzzle, number)
        for puzzle in puzzles
        if puzzle[1] in targets and (number := hand_id(puzzle[0])) is not None
    ]


def _outcomes(held: list[tuple[Puzzle, int]], store: Store) -> dict[Puzzle, Outcome]:
    rows = _joined(store, [number for _, number in held], [target for (_, target), _ in held])
    if len(rows) != len(held) or any(solvable != (text is not None) for solvable, text in rows):
        raise store.damaged("some of its puzzles are missing or garbled")
    known = {
        puzzle: (solvable, solution, store.name)
        for (puzzle, _), (solvable, solution) in zip(held, rows, strict=True)
    }
    for puzzle, _ in held[:: 1 + len(held) // _REWORKED_SOLUTIONS]:
        if (solution := known[puzzle][1]) is not None:
            store.checked(solution, *puzzle)
    return known


def _joined(store: Store, hand_ids: list[int], targets: list[int]) -> list[tuple[Any, ...]]:
    """The `solvable` and `solution` of each puzzle, in order."""
    every, size = store.manifest.parts_of("puzzles"), store.manifest.hands_per_shard
    parts = [every[shard] for shard in sorted({hand_id // size for hand_id in hand_ids})]
    files = [store.folder / part.path for part in parts]
    store.check_hashes(parts)
    # DuckDB splits one long text far sooner than it takes in a list of Python's numbers.
    query = f"""
        WITH asked AS (
            SELECT unnest(range({len(hand_ids)})) AS place,
                unnest(string_split(?, ' ')::BIGINT[]) AS hand_id,
                unnest(string_split(?, ' ')::BIGINT[]) AS target
        )
        SELECT solvable, solution FROM {parquet(files)}
        JOIN asked USING (hand_id, target) ORDER BY place
    """
    texts = [" ".join(map(str, numbers)) for numbers in (hand_ids, targets)]
    connection = bare_connection()
    try:
        return interruptibly(connection, lambda: connection.execute(query, texts).fetchall())
    except (duckdb.Error, UnicodeDecodeError):
        raise store.damaged("its puzzles cannot be read") from None
