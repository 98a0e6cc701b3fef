"""The one door to the solvers, and the only place that chooses between them.

A hand is as `Rules.hand` gives it. A function that takes a clock raises `TimeLimitError` when that
runs out. One that takes a `timeout` has many puzzles, and leaves the slow ones undecided.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from make24_engine.errors import TimeLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.difficulty import SCORED_SIZE, difficulty
from make24_engine.game.rules import Rules
from make24_engine.game.search import LISTABLE_CARDS, Search
from make24_engine.game.solver import Solver
from make24_engine.progress import Progress

if TYPE_CHECKING:
    import pyarrow as pa

Puzzle: TypeAlias = tuple[Hand, int]
Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if that is undecided, and a solution."""


class Listing(NamedTuple):
    solutions: list[str]
    """The distinct solutions, simplest first."""
    difficulty: float | None


def one_solution(hand: Hand, target: int, rules: Rules, clock: Clock) -> str | None:
    """A solution with no fraction if there is one, and then with the fewest cards."""
    found = Search(rules, clock=clock).solution(hand, target)
    return str(found) if found else None


def distinct_solutions(hand: Hand, target: int, rules: Rules, clock: Clock) -> Listing:
    found = Solver(rules, clock=clock).distinct(hand, target)
    scored = found and len(hand) == SCORED_SIZE
    return Listing(list(map(str, found)), difficulty(hand, found) if scored else None)


def all_forms(hand: Hand, target: int, rules: Rules, clock: Clock) -> list[str]:
    return list(map(str, Solver(rules, clock=clock).forms(hand, target)))


def closest(hand: Hand, target: int, rules: Rules, clock: Clock) -> tuple[int, str] | None:
    """The nearest integer that can be made, the lower one in a tie, and its solution."""
    search = Search(rules, clock=clock)
    for distance in range(int(4 ** (len(hand) - LISTABLE_CARDS - 1))):
        for nearby in sorted({target - distance, target + distance}):
            if found := search.solution(hand, nearby):
                return nearby, str(found)
    made = search.made(hand)
    nearest = min(made, key=lambda value: (abs(value - target), value), default=None)
    return None if nearest is None else (nearest, str(made[nearest]))


def first_solutions(
    puzzles: Sequence[Puzzle], rules: Rules, *, timeout: float | None, progress: Progress
) -> list[Answer]:
    """An answer for each puzzle, in order, on every core."""
    from make24_engine.builder import loose

    return loose.first_solutions(puzzles, rules, timeout=timeout, progress=progress)


def solve_columns(
    hands: Any, targets: Any, rules: Rules, *, every: bool = False, timeout: float | None = None
) -> "pa.Table":
    """Many puzzles with whole cards, from NumPy arrays of int64 to an Arrow table, on one core.

    `hands` has a row of cards for each hand, and `targets` a row of ascending targets for each, or
    one row for all. The table has a row for each hand and target, hand by hand: `solvable` (null
    if undecided), `solution`, `needs_fraction` and, with `every`, `n_solutions` and `difficulty`.
    Other threads run meanwhile.
    """
    import pyarrow as pa

    from make24_engine.builder.python_rows import puzzle_cells
    from make24_engine.format.schema import stored_columns

    rows: list[dict[str, Any]] = []
    for index, cards in enumerate(hands.tolist()):
        for target in targets[index % len(targets)].tolist():
            hand, clock = tuple(cards), Clock(timeout)
            try:
                if every:
                    found = Solver(rules, clock=clock).distinct(hand, target)
                else:
                    found = list(filter(None, [Search(rules, clock=clock).solution(hand, target)]))
                rows.append(puzzle_cells(hand, found))
            except TimeLimitError:
                rows.append({})
    columns = list(stored_columns("all" if every else "one")["puzzles"].items())[2:]
    return pa.Table.from_pylist(rows, pa.schema(columns))


def reach(
    hand: Hand, targets: Sequence[int] | None, rules: Rules, clock: Clock, progress: Progress
) -> Iterator[tuple[int, bool | None, str | None]]:
    """Each of the ascending targets with its answer; those left when time runs out are undecided.

    With no targets, each positive integer that the hand makes, or else `TimeLimitError`. Work that
    memory cannot hold is an `InputError`, which says what would fit.
    """
    search = Search(rules, clock=clock)
    if targets is None:
        made = sorted(search.made(hand).items())
        yield from ((value, True, str(found)) for value, found in made if value > 0)
        return
    for target in targets:
        try:
            found = search.solution(hand, target)
            yield target, bool(found), str(found) if found else None
        except TimeLimitError:
            yield target, None, None


def least_missing(hand: Hand, rules: Rules, clock: Clock, progress: Progress) -> int:
    """The least positive integer that the hand cannot make."""
    search = Search(rules, clock=clock)
    return next(target for target in count(1) if not search.solution(hand, target))
