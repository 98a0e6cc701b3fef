"""The puzzles that a web page holds: all that were asked for, or a sample if those are too many."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from make24.analysis.functions import EngineSession
from make24.exporting.conditions import LEVEL_CONDITIONS, has_levels
from make24.pages.puzzles import ShownPuzzle, puzzles_where, require_columns
from make24.pages.wording import school_text
from make24.solving.sources import unstored_solutions
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.errors import QueryError
from make24_engine.game.cards import hand_text
from make24_engine.game.expression import Expression
from make24_engine.game.rules import Rules
from make24_engine.game.working import arranged, as_written, first_move, moves_in
from make24_engine.progress import Progress
from make24_engine.spec import Spec, deck_of

_MOST_PUZZLES = 200_000
_MOST_SOLUTIONS = 400_000

_SAMPLE_OF_A_POOL = 1_000
_SAMPLE_BYTES = 800_000
_LONGEST_SAMPLED_LIST = 12

_LARGEST_SMALL_TILE = 10
# It keeps the page small, and game.js undoes it.
_COMPACT = str.maketrans("−×÷", "-*/", " ")


class Holding(NamedTuple):
    entries: dict[str, list[object]]
    """By "hand=target", what `puzzleWithId` in game.js reads."""
    targets: list[int]
    sampled_from: int | None
    """How many puzzles there are, if these are a sample of them."""


def held_puzzles(store: Store, where: str | None, progress: Progress) -> Holding:
    with EngineSession(store, memory=BOUNDED_MEMORY) as session:
        count, solutions = _counts(session, store, where)
        is_sampled = count > _MOST_PUZZLES or solutions > _MOST_SOLUTIONS
        with puzzles_where(where) as source:
            query = _sample_query(store.spec, source) if is_sampled else _query(store.spec, source)
            _, stream = session.rows(query)
            rows = [_Row(*row) for row in stream]
    entries = {}
    targets = set()
    size = 0
    with progress.bar(len(rows), "puzzles", delay=2) as bar:
        for puzzle, entry in _entries(store, rows):
            key = f"{hand_text(puzzle.cards)}={puzzle.target}"
            if is_sampled:
                size += len(json.dumps([key, entry], ensure_ascii=False).encode())
                if size > _SAMPLE_BYTES:
                    break
            entries[key] = entry
            targets.add(puzzle.target)
            bar.update()
    held_targets = sorted(targets or store.spec.target_values)
    return Holding(entries, held_targets, count if is_sampled else None)


def large_tiles(spec: Spec) -> list[int]:
    """Those whose number a player chooses, as in Countdown. A game with levels has none.

    >>> from make24_engine.spec import make_spec
    >>> large_tiles(make_spec("countdown")), large_tiles(make_spec("krypto"))
    ([25, 50, 75, 100], [])
    """
    cards = deck_of(spec).values
    large = [card for card in cards if card > _LARGEST_SMALL_TILE]
    is_like_countdown = 0 < len(large) <= 4 and len(large) < len(cards) and large[-1] >= 25
    return large if is_like_countdown and not has_levels(spec) else []


class _Row(NamedTuple):
    cards: list[int]
    target: int
    solvable: bool
    difficulty: float | None
    n_solutions: int | None
    solutions: list[str] | None


def _counts(session: Session, store: Store, where: str | None) -> tuple[int, int]:
    """Of puzzles, and of stored solutions where all are stored."""
    with puzzles_where(where) as source:
        _, [(puzzles, solutions)] = session.rows(f"SELECT count(*), sum(n_solutions) FROM {source}")
    if not puzzles:
        require_columns(store, where)
        raise QueryError(f"No puzzle of {store.name} meets --where. Loosen it.")
    return int(puzzles), int(solutions or 0)


def _query(spec: Spec, source: str, *, order: str = "hand_id, target", ranks: str = "true") -> str:
    if spec.solutions == "all":
        listed = (
            "SELECT list(expression ORDER BY rank) FROM solutions "
            f"WHERE hand_id = held.hand_id AND target = held.target AND {ranks}"
        )
    else:
        listed = "SELECT [solution] WHERE solvable"
    return (
        f"SELECT cards, target, solvable, difficulty, n_solutions, ({listed}) "
        f"FROM {source} AS held ORDER BY {order}"
    )


def _sample_query(spec: Spec, source: str) -> str:
    """Solvable puzzles from each pool in turn, so that a rare one has as many to play as any."""
    if has_levels(spec):
        pool = ", ".join(LEVEL_CONDITIONS.values())
        count = _SAMPLE_OF_A_POOL
    elif large_tiles(spec):
        pool = f"len([card FOR card IN cards IF card > {_LARGEST_SMALL_TILE}])"
        count = _SAMPLE_OF_A_POOL
    else:
        pool = "solvable"
        count = 3 * _SAMPLE_OF_A_POOL
    # A card that is the answer by itself leaves nothing to play.
    takes_steps = "NOT list_contains(cards, target)" if spec.subsets else "true"
    columns = "hand_id, cards, target, solvable, difficulty, n_solutions, solution"
    # Unlike DuckDB's hash() and its sampling, MD5 is the same in every version, on any cores.
    drawn = (
        f"SELECT min_by(struct_pack({columns}), md5(concat_ws(':', hand, target)), {count}) AS few "
        f"FROM {source} WHERE solvable AND {takes_steps} GROUP BY {pool}"
    )
    sample = (
        f"(SELECT unnest(few, max_depth := 2), generate_subscripts(few, 1) AS turn FROM ({drawn}))"
    )
    ranks = f"(rank = 1 OR held.n_solutions <= {_LONGEST_SAMPLED_LIST})"
    return _query(spec, sample, order="turn, hand_id, target", ranks=ranks)


def _entries(store: Store, rows: list[_Row]) -> Iterator[tuple[ShownPuzzle, list[object]]]:
    rules = store.spec.rules
    unstored = unstored_solutions(
        store, ((tuple(row.cards), row.target) for row in rows if row.solvable)
    )
    for cards, target, _, difficulty, count, stored in rows:
        hand = tuple(cards)
        texts = [unstored[hand, target]] if (hand, target) in unstored else stored
        checked = [store.checked(text, hand, target) for text in texts or ()]
        first = arranged(checked[0], hand, rules) if checked else None
        puzzle = ShownPuzzle(hand, target, first, count, difficulty)
        solutions = [school_text(as_written(text, hand, rules)) for text in checked]
        yield puzzle, _entry(puzzle, solutions, rules)


def _entry(puzzle: ShownPuzzle, solutions: list[str], rules: Rules) -> list[object]:
    """Numbers are text, as JavaScript's own would round. What is null at the end is left out."""
    if puzzle.solution is None:
        return []
    moves = list(moves_in(puzzle.solution))
    working = ",".join(f"{move.op} {move.value} {_operands(move)}" for move in moves)
    start = first_move(puzzle.solution, rules)
    hint = moves.index(start) if start else 0
    level = list(LEVEL_CONDITIONS).index(puzzle.level) if puzzle.level else None
    count = None if puzzle.n_solutions == len(solutions) else puzzle.n_solutions
    listed = ",".join(solutions).translate(_COMPACT)
    entry: list[object] = [listed, working, hint, level, puzzle.difficulty, count]
    while entry[-1] is None:
        entry.pop()
    return entry


def _operands(move: Expression) -> str:
    """For a numeral with a point, its text, as its cards do not say where the point is."""
    if move.has_point:
        return school_text(move)
    return hand_text(each.value for each in move.operands)
