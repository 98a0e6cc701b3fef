"""Many puzzles at once: joined with the databases that hold them, and the rest solved live."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias, Unpack

import duckdb

from make24.files.columns import PuzzleFlags, parted
from make24.files.puzzles import PuzzleFile, PuzzleRow, collector_paused
from make24.options import require_rules_of, rules_and_target
from make24.solving.hand import LIVE
from make24.storage.locations import PathText, database_folders, locate
from make24.storage.session import bare_connection, interruptibly
from make24.storage.store import Store
from make24.storage.views import parquet
from make24_engine.errors import DatabaseError
from make24_engine.format.manifest import Part
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle, first_solutions
from make24_engine.spec import deck_of

Outcome: TypeAlias = tuple[bool | None, str | None, str]
"""Whether a puzzle is solvable, a solution, and their source."""

# Working a solution out again takes ten times as long as fetching it. The hashes of the files
# vouch for every row, so past this many, solutions are worked out at even intervals.
_REWORKED_SOLUTIONS = 10_000


class RowResult(NamedTuple):
    """The answer to one row. A bad row has only its `number` and its `problem`."""

    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """Ascending."""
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


class Game(NamedTuple):
    """How a file's puzzles are to be solved."""

    rules: Rules
    target: int
    """For the rows that have none."""
    store: Store | None
    """The only database to ask, if one was chosen."""
    timeout: float | None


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
    reading, playing = parted(flags)
    game = game_of(rules, db, timeout, target=target, **playing)
    with collector_paused():
        read = PuzzleFile(file, target=game.target, **reading)
        puzzles = list(read)
        notes = list(read.notes)
        rows = solve_rows(puzzles, game, notes, Progress(progress))
    unanswered = [row for row in rows if row.solvable is None]
    invalid = sum(row.problem is not None for row in unanswered)
    return FileResult(
        rows=tuple(rows), invalid=invalid, undecided=len(unanswered) - invalid, notes=tuple(notes)
    )


def game_of(
    rules: str | Rules | None, db: PathText | None, timeout: float | None, **flags: Any
) -> Game:
    """Options are checked before a file is read, as standard input cannot be read again."""
    Clock(timeout)
    store = None if db is None else Store(locate(db))
    chosen, target = rules_and_target(store.spec if store and rules is None else rules, **flags)
    if store:
        require_rules_of(store, chosen)
    return Game(chosen, target, store, timeout)


def puzzles_of(rows: Iterable[PuzzleRow]) -> list[Puzzle | None]:
    """Each row's puzzle, which is the same in any order of its cards. None for a bad row."""
    return [
        None if cards is None or target is None else (tuple(sorted(cards)), target)
        for _, cards, target, *_ in rows
    ]


def solve_rows(
    rows: Sequence[PuzzleRow], game: Game, notes: list[str], progress: Progress
) -> list[RowResult]:
    places: dict[Puzzle | None, int] = {None: 0}
    row_places = [places.setdefault(puzzle, len(places)) for puzzle in puzzles_of(rows)]
    puzzles = [puzzle for puzzle in places if puzzle]
    outcomes = _outcomes(puzzles, game, notes, progress)
    middles: list[tuple[Any, ...]] = [(None,) * 5, *map(tuple.__add__, puzzles, outcomes)]
    return [
        tuple.__new__(RowResult, (row.number, *middles[place], row.problem))
        for row, place in zip(rows, row_places, strict=True)
    ]


def _outcomes(
    puzzles: list[Puzzle], game: Game, notes: list[str], progress: Progress
) -> list[Outcome]:
    known = _stored(puzzles, game.store) if game.store else _from_any(puzzles, game.rules, notes)
    rest = _without(puzzles, known)
    answers = first_solutions(rest, game.rules, timeout=game.timeout, progress=progress)
    live = ((solvable, solution, LIVE) for solvable, solution in answers)
    return [known.get(puzzle) or next(live) for puzzle in puzzles] if known else list(live)


def _without(puzzles: list[Puzzle], known: dict[Puzzle, Outcome]) -> list[Puzzle]:
    return [puzzle for puzzle in puzzles if puzzle not in known] if known else puzzles


def _from_any(puzzles: list[Puzzle], rules: Rules, notes: list[str]) -> dict[Puzzle, Outcome]:
    """Each from the first database that holds it."""
    known: dict[Puzzle, Outcome] = {}
    for folder in database_folders():
        if len(known) == len(puzzles):
            break
        try:
            if (store := Store(folder)).spec.rules == rules:
                known |= _stored(_without(puzzles, known), store)
        except DatabaseError as error:
            notes.append(f"Passed over a database: {error}")
    return known


def _stored(puzzles: list[Puzzle], store: Store) -> dict[Puzzle, Outcome]:
    """Those of the puzzles that this database holds."""
    targets, hand_id = set(store.spec.target_values), cache(deck_of(store.spec).hand_id)
    held = [
        (puzzle, number)
        for puzzle in puzzles
        if puzzle[1] in targets and (number := hand_id(puzzle[0])) is not None
    ]
    if not held:
        return {}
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
    files = [store.folder / part.path for part in _whole_shards(store, hand_ids)]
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


def _whole_shards(store: Store, hand_ids: list[int]) -> list[Part]:
    """The files that hold these hands, checked against their hashes."""
    every, size = store.manifest.parts_of("puzzles"), store.manifest.hands_per_shard
    parts = [every[shard] for shard in sorted({hand_id // size for hand_id in hand_ids})]
    store.check_parts(parts, deep=True)
    return parts
