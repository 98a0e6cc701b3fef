"""Chooses a worksheet's puzzles: from a database, from a game that has none, or from a file."""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from make24.analysis.functions import EngineSession
from make24.exporting.conditions import LEVEL_CONDITIONS
from make24.files.puzzles import PuzzleFile
from make24.files.writing import scratch_folder
from make24.pages.puzzles import (
    ShownPuzzle,
    puzzles_where,
    require_columns,
    require_scored_size,
    require_scores,
    stored_puzzles,
)
from make24.solving.bulk import puzzle_in
from make24.storage.session import BOUNDED_MEMORY
from make24.storage.store import Store
from make24_engine import solve
from make24_engine.errors import InputError, QueryError, TimeLimitError
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.clock import Clock
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.game.rules import Rules
from make24_engine.game.working import arranged
from make24_engine.progress import Progress
from make24_engine.sizes import counted
from make24_engine.spec import MAX_SIZE, Spec, deck_of

# Up to this many, a game's puzzles are put in the order that its database would give them.
_MOST_SORTED = 50_000
_MOST_BUILT = 1_000_000
_MOST_NAMED_ROWS = 10


class Choice(NamedTuple):
    """Which puzzles are wanted."""

    total: int
    levels: tuple[str, ...]
    where: str | None
    seed: int

    def suits(self, puzzle: ShownPuzzle) -> bool:
        return not self.levels or puzzle.level in self.levels

    def too_few(self, source: str, found: int) -> QueryError:
        filters = []
        if self.levels:
            filters.append(f"--level {','.join(self.levels)}")
        if self.where:
            filters.append("--where")
        if found and filters:
            advice = "Lower --count or --sheets or loosen the filter"
        elif found:
            advice = "Lower --count or --sheets"
        elif filters:
            advice = "Loosen the filter"
        else:
            advice = "Try another game"
        matching = f" for {' and '.join(filters)}" if filters else ""
        return QueryError(
            f"Too few puzzles: {source} has {counted(found, 'solvable puzzle')}{matching}, and "
            f"this needs {self.total:,}. {advice}."
        )


def from_database(
    store: Store, choice: Choice, *, target: int | None = None, name: str | None = None
) -> list[ShownPuzzle]:
    conditions = ["solvable"]
    if target is not None:
        conditions.append(f"target = {target}")
    if choice.levels:
        require_scores(store, "--level")
        conditions.append(f"({' OR '.join(LEVEL_CONDITIONS[each] for each in choice.levels)})")
    with (
        EngineSession(store, memory=BOUNDED_MEMORY) as session,
        puzzles_where(choice.where) as source,
    ):
        # Unlike DuckDB's hash() and its sampling, MD5 is the same in every version, on any cores.
        query = (
            f"SELECT cards, target FROM {source} "
            f"WHERE {' AND '.join(conditions)} "
            f"ORDER BY md5(concat_ws(':', {choice.seed}, hand, target)) LIMIT {choice.total}"
        )
        puzzles = stored_puzzles(session, store, query)
    if len(puzzles) < choice.total:
        require_columns(store, choice.where)
        at_target = "" if target is None else f" at --target {target}"
        raise choice.too_few((name or store.name) + at_target, len(puzzles))
    return puzzles


def from_game(spec: Spec, choice: Choice, clock: Clock) -> list[ShownPuzzle]:
    """Deals and solves puzzles until there are enough."""
    if choice.levels:
        require_scored_size([spec.size], "--level")
    if choice.where is not None:
        return _from_scratch_database(spec, choice)
    found: list[ShownPuzzle] = []
    try:
        for hand, target in _shuffled(spec, choice.seed):
            clock.check()
            puzzle = _solved(hand, target, spec.rules, choice, clock)
            if puzzle.solution and choice.suits(puzzle):
                found.append(puzzle)
            if len(found) == choice.total:
                return found
    except TimeLimitError:
        raise TimeLimitError(
            f"Time ran out with {len(found):,} of {counted(choice.total, 'puzzle')} found. "
            "Try a longer --timeout, or a game in which more hands are solvable."
        ) from None
    raise choice.too_few("that game", len(found))


def from_file(
    file: PuzzleFile, rules: Rules, choice: Choice, clock: Clock
) -> tuple[list[ShownPuzzle], list[str]]:
    """Its first puzzles, with the cards as written, and notes on them. Unsolvable ones stay in."""
    rows, repeats = _different_rows(file, rules)
    if choice.levels:
        require_scored_size((len(hand) for hand, _ in rows), "--level")
    puzzles: list[ShownPuzzle] = []
    unsolvable = []
    for (hand, target), (number, cards) in rows.items():
        puzzle = _solved(hand, target, rules, choice, clock)
        if not choice.suits(puzzle):
            continue
        puzzles.append(puzzle._replace(cards=cards))
        if not puzzle.solution:
            unsolvable.append(number)
        if len(puzzles) == choice.total:
            break
    notes = list(file.notes)
    if repeats:
        notes.append(f"{file.name}: Left out as repeats: {_named(repeats)}.")
    if unsolvable:
        notes.append(
            f"{file.name}: Unsolvable under {rules}, as the key says: {_named(unsolvable)}."
        )
    if len(puzzles) < len(rows):
        notes.append(f"{file.name}: Took {len(puzzles):,} of its {counted(len(rows), 'puzzle')}.")
    return puzzles, notes


def _different_rows(
    file: PuzzleFile, rules: Rules
) -> tuple[dict[solve.Puzzle, tuple[int, Hand]], list[int]]:
    """The number and the cards of each puzzle's first row, and the numbers of the other rows."""
    rows: dict[solve.Puzzle, tuple[int, Hand]] = {}
    repeats = []
    for row in file:
        puzzle = puzzle_in(row, rules)
        if puzzle is None or row.cards is None:
            raise InputError(f"{file.name}, row {row.number}: {row.problem}")
        if puzzle in rows:
            repeats.append(row.number)
        else:
            rows[puzzle] = row.number, row.cards
    return rows, repeats


def _named(rows: list[int]) -> str:
    """
    >>> _named([7]), _named(list(range(1, 13)))
    ('row 7', 'rows 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more')
    """
    shown = ", ".join(map(str, rows[:_MOST_NAMED_ROWS]))
    if len(rows) == 1:
        return f"row {shown}"
    if len(rows) <= _MOST_NAMED_ROWS:
        return f"rows {shown}"
    return f"rows {shown} and {len(rows) - _MOST_NAMED_ROWS:,} more"


def _is_scored(size: int, rules: Rules, choice: Choice) -> bool:
    """A score takes all the solutions, which is slow under wide rules unless it is asked for."""
    return size == SCORED_SIZE and bool(choice.levels or not rules.signed)


def _solved(hand: Hand, target: int, rules: Rules, choice: Choice, clock: Clock) -> ShownPuzzle:
    difficulty = None
    if _is_scored(len(hand), rules, choice):
        solutions, difficulty = solve.distinct_solutions(hand, target, rules, clock)
        text = next(iter(solutions), None)
    else:
        text = solve.one_solution(hand, target, rules, clock)
    solution = arranged(text, hand, rules) if text else None
    return ShownPuzzle(hand, target, solution, difficulty=difficulty)


def _shuffled(spec: Spec, seed: int) -> Iterator[solve.Puzzle]:
    """Each puzzle of a game once, in an order that the seed alone decides."""
    deck = deck_of(spec)
    targets = spec.target_values

    def digest(puzzle: solve.Puzzle) -> bytes:
        hand, target = puzzle
        text = f"{seed}:{hand_text(hand)}:{target}"
        return hashlib.md5(text.encode(), usedforsecurity=False).digest()

    if spec.puzzles <= _MOST_SORTED:
        yield from sorted(product(deck.hands(range(deck.count)), targets), key=digest)
        return
    chance = random.Random(str(seed))
    seen: set[int] = set()
    while len(seen) < spec.puzzles:
        # Of its methods, Python promises to keep only random() the same in every version.
        if (place := int(chance.random() * spec.puzzles)) not in seen:
            seen.add(place)
            yield deck.hand(place // len(targets)), targets[place % len(targets)]


def _from_scratch_database(spec: Spec, choice: Choice) -> list[ShownPuzzle]:
    """SQL needs the views, so a small game is built, and thrown away."""
    # The builder is slow to load, and no other sheet needs it.
    from make24_engine.builder.run import BuildRequest, write_database

    if spec.size > MAX_SIZE:
        raise InputError(f"--where takes hands of at most {MAX_SIZE} cards. Lower --size.")
    asks_for_all = any(word in str(choice.where).lower() for word in ("solutions", "difficulty"))
    needs_all = asks_for_all or _is_scored(spec.size, spec.rules, choice)
    spec = replace(spec, solutions="all" if needs_all else "one")
    if spec.puzzles > _MOST_BUILT:
        raise InputError(
            f"--where needs a database for a game of over {_MOST_BUILT:,} puzzles. "
            f"Run `make24 build {spec}`, and give it as --db."
        )
    with scratch_folder() as folder:
        request = BuildRequest(spec=spec, folder=folder / "game", progress=Progress(False))
        write_database(request)
        return from_database(Store(request.folder), choice, name="that game")
