"""Many puzzles at once: joined with the databases that hold them, and the rest solved live."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias, Unpack

from make24.arguments import checked
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleFile, PuzzleRow
from make24.options import PuzzleFlags, Setup, file_setup_of, require_timeout
from make24.solving.sources import LIVE, HeldPuzzles, Sources, chosen_store, solved_again
from make24.solving.why import Swap, explained, stock_of
from make24.storage.duck import duckdb
from make24.storage.session import bare_connection, interruptibly
from make24.storage.store import Store
from make24.storage.views import parquet, puzzle_columns
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle, first_solutions

# Working a solution out again takes ten times as long as fetching it. The hashes of the files
# vouch for every row, so past this many in a batch, solutions are worked out at even intervals.
_REWORKED_SOLUTIONS = 5000
_BATCH_ROWS = 150_000
_EXPLAINED_ROWS = 2000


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
    """None too if a database has only the verdict, and time ran out on finding a solution."""
    source: str | None
    """The name of the database that answered, or `live`."""
    problem: str | None


class ExplainedRow(NamedTuple):
    """A `RowResult`, and after it what `why` adds, as a `Result` has that."""

    number: int
    cards: Hand | None
    target: int | None
    solvable: bool | None
    solution: str | None
    source: str | None
    problem: str | None
    closest: int | None = None
    rescued_by: tuple[str, ...] | None = None
    swaps: tuple[Swap, ...] | None = None
    undecided: tuple[str, ...] | None = None


RowBatches: TypeAlias = Iterator[Sequence[RowResult | ExplainedRow]]


@dataclass(frozen=True, kw_only=True)
class FileResult:
    """The answers to a file of puzzles."""

    rows: tuple[RowResult | ExplainedRow, ...]
    """In the file's order, bad ones too. With `why`, each is an `ExplainedRow`."""
    invalid: int
    """How many rows are bad."""
    undecided: int
    """For how many rows time ran out."""
    notes: tuple[str, ...]
    """What was assumed in reading the file, and the broken databases that were passed over."""


class _Outcome(NamedTuple):
    solvable: bool | None
    solution: str | None
    source: str


@checked
def solve_file(
    file: PathText,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    why: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: bool = True,
    **flags: Unpack[PuzzleFlags],
) -> FileResult:
    """Solve each row of a file, or of standard input for `-`, as `solve` would.

    `target` is for the rows that have none, and `timeout` is for each search.
    """
    file_setup = file_setup_of(rules, flags, db=chosen_store(db), target=target)
    solver = FileSolver(file_setup.open(file), file_setup.setup, timeout, Progress(progress))
    batches: RowBatches = solver.explained_batches() if why else solver.batches()
    with collector_paused():
        rows = tuple(chain.from_iterable(batches))
    return FileResult(
        rows=rows, invalid=solver.invalid, undecided=solver.undecided, notes=tuple(solver.notes)
    )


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


class FileSolver:
    """Answers a file a batch at a time, so that its length does not matter."""

    def __init__(
        self, file: PuzzleFile, setup: Setup, timeout: float | None, progress: Progress
    ) -> None:
        require_timeout(timeout)
        self.notes = file.notes
        """The reader's notes, and among them ours on the databases that were passed over."""
        self.invalid = self.undecided = 0
        self._file = file
        self._rules = setup.rules
        self._stock = stock_of(setup.spec, setup.faces)
        self._sources = Sources(setup, self.notes)
        self._stores: dict[str, Store] = {}
        """Those that have answered, by name."""
        self._timeout = timeout
        self._progress = progress

    def batches(self) -> Iterator[list[RowResult]]:
        rows = iter(self._file)
        done = 0
        with self._progress.if_long(None, "rows") as show:
            while batch := list(islice(rows, _BATCH_ROWS)):
                done += len(batch)
                # A file of one batch gets a bar for its puzzles, and a longer one for its rows.
                if done < _BATCH_ROWS:
                    yield self._solved(batch, self._progress)
                else:
                    yield self._solved(batch, Progress(False))
                    show(done)

    def explained_batches(self) -> Iterator[list[ExplainedRow]]:
        """These are smaller, as one row can have hundreds of swaps."""
        for batch in self.batches():
            for start in range(0, len(batch), _EXPLAINED_ROWS):
                yield self._explained(batch[start : start + _EXPLAINED_ROWS])

    def _explained(self, rows: Sequence[RowResult]) -> list[ExplainedRow]:
        unsolvable = [
            (row.cards, row.target)
            for row in rows
            if row.cards and row.target is not None and row.solvable is False
        ]
        whys = explained(unsolvable, self._rules, self._stock, self._timeout)
        results = []
        for row in rows:
            if row.solvable is not False:
                results.append(ExplainedRow(*row, closest=row.target if row.solvable else None))
                continue
            why = next(whys)
            if row.cards and row.target is not None and row.source in self._stores:
                self._stores[row.source].check_closest(row.cards, row.target, why.closest)
            if why.undecided:
                self.undecided += 1
            results.append(ExplainedRow(*row, *why.cells))
        return results

    def _solved(self, rows: Sequence[PuzzleRow], progress: Progress) -> list[RowResult]:
        puzzles = [puzzle_in(row, self._rules) for row in rows]
        outcomes = self._outcomes(list(dict.fromkeys(filter(None, puzzles))), progress)
        results = []
        for row, puzzle in zip(rows, puzzles, strict=True):
            if puzzle is None:
                self.invalid += 1
                results.append(RowResult(row.number, None, None, None, None, None, row.problem))
                continue
            hand, target = puzzle
            solvable, solution, source = outcomes[puzzle]
            if solvable is not False and solution is None:
                self.undecided += 1
            results.append(RowResult(row.number, hand, target, solvable, solution, source, None))
        return results

    def _outcomes(self, puzzles: list[Puzzle], progress: Progress) -> dict[Puzzle, _Outcome]:
        def read(store: Store, held: HeldPuzzles) -> dict[Puzzle, _Outcome]:
            self._stores[store.name] = store
            stored = _stored_outcomes(store, held)
            solvable = (puzzle for puzzle, outcome in stored.items() if outcome.solvable)
            renewed = solved_again(store, solvable, timeout=self._timeout, progress=progress)
            for puzzle, solution in renewed.items():
                stored[puzzle] = _Outcome(True, solution, store.name)
            return stored

        outcomes = self._sources.answers(puzzles, read)
        left = [puzzle for puzzle in puzzles if puzzle not in outcomes]
        answers = first_solutions(left, self._rules, timeout=self._timeout, progress=progress)
        for puzzle, (solvable, solution) in zip(left, answers, strict=True):
            outcomes[puzzle] = _Outcome(solvable, solution, LIVE)
        return outcomes


def puzzle_in(row: PuzzleRow, rules: Rules) -> Puzzle | None:
    """None for a bad row."""
    if row.cards is None or row.target is None:
        return None
    return rules.hand(row.cards), row.target


def _stored_outcomes(store: Store, held: HeldPuzzles) -> dict[Puzzle, _Outcome]:
    rows = _joined(store, list(held.values()), [target for _, target in held])
    if len(rows) != len(held):
        raise store.damaged("some of its puzzles are missing")
    outcomes = {}
    for puzzle, (solvable, solution, hand) in zip(held, rows, strict=True):
        store.check_row(puzzle[0], solvable=solvable, solution=solution, stored_hand=hand)
        outcomes[puzzle] = _Outcome(solvable, solution, store.name)
    interval = 1 + len(held) // _REWORKED_SOLUTIONS
    for puzzle, outcome in islice(outcomes.items(), 0, None, interval):
        if outcome.solution is not None:
            store.checked(outcome.solution, *puzzle)
    return outcomes


def _joined(store: Store, hand_ids: list[int], targets: list[int]) -> list[tuple[Any, ...]]:
    """The `solvable`, `solution` and `hand` of each puzzle, in order."""
    shards = sorted({hand_id // store.manifest.hands_per_shard for hand_id in hand_ids})

    def table(dataset: str) -> str:
        all_parts = store.manifest.parts_of(dataset)
        parts = [all_parts[shard] for shard in shards]
        store.check_hashes(parts)
        return parquet([store.folder / part.path for part in parts])

    # DuckDB splits one long text far sooner than it takes in a list of Python's numbers.
    query = f"""
        WITH asked AS (
            SELECT unnest(range({len(hand_ids)})) AS place,
                unnest(string_split(?, ' ')::BIGINT[]) AS hand_id,
                unnest(string_split(?, ' ')::BIGINT[]) AS target
        )
        SELECT {puzzle_columns(store, "solvable", "solution")}, hand FROM {table("puzzles")}
        JOIN asked USING (hand_id, target) JOIN {table("hands")} USING (hand_id) ORDER BY place
    """
    texts = [" ".join(map(str, numbers)) for numbers in (hand_ids, targets)]
    connection = bare_connection()
    try:
        return interruptibly(connection, lambda: connection.execute(query, texts).fetchall())
    except (duckdb.Error, UnicodeDecodeError):
        raise store.damaged("its puzzles cannot be read") from None
