"""The one door to the solvers, and the only place that chooses between them.

The kernels do all that they can do exactly, and the Python solver does the rest. A hand is as
`Rules.hand` gives it. A function that takes a clock raises `TimeLimitError` when that runs out. One
that takes a `timeout` has many puzzles, and leaves the slow ones undecided.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from make24_engine.errors import InputError, TimeLimitError
from make24_engine.format.rows import Cells, puzzle_cells, solution_cells
from make24_engine.format.schema import COLUMNS
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.game.rules import Rules
from make24_engine.game.search import LISTABLE_CARDS, Search
from make24_engine.game.solver import Solver
from make24_engine.kernels.driver.engine import Engine, engine_for
from make24_engine.kernels.driver.kinds import Kind, kind_for
from make24_engine.kernels.driver.reaching import MARKED_AT_ONCE, HandKernels
from make24_engine.kernels.driver.sizing import Deal, Method, Sizing
from make24_engine.kernels.every import solve_every
from make24_engine.kernels.native import library
from make24_engine.kernels.one import solve_one
from make24_engine.progress import Progress
from make24_engine.sizes import core_count

if TYPE_CHECKING:
    from make24_engine.kernels.driver.columns import Columns, Numbers

Puzzle: TypeAlias = tuple[Hand, int]
Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if that is undecided, and a solution."""

NO_KERNELS = (
    "The kernels were not compiled for this install, so the far slower Python solver serves. "
    "Install make24 again, and `pip install -v` shows why."
)

_MOST_TABLE_NODES = 30_000_000
_FEW_PUZZLES = 200
# The Python solver remembers sub-hands, so it is replaced now and then to bound its memory.
_PYTHON_HANDS_AT_ONCE = 200


class Listing(NamedTuple):
    solutions: list[str]
    """The distinct solutions, simplest first."""
    difficulty: float | None


class Solved(NamedTuple):
    """The stored columns for some hands, but for their keys. The next batch overwrites them."""

    hands: int
    puzzles: "Columns"
    solutions: "Columns"


def has_kernels() -> bool:
    return library() is not None


def one_solution(hand: Hand, target: int, rules: Rules, clock: Clock) -> str | None:
    """A solution of the simplest kind: see `Search`."""
    if not (kind := kind_for(hand, abs(target), rules)):
        return next(_HandInPython(hand, rules, clock).solutions([target]))
    engine = engine_for(rules, kind, len(hand))
    engine.load_hand(hand, [target], lasting=False)
    engine.run(solve_one, clock.check)
    return engine.texts(1)[0]


def distinct_solutions(hand: Hand, target: int, rules: Rules, clock: Clock) -> Listing:
    if kind := kind_for(hand, abs(target), rules, every=True):
        engine = engine_for(rules, kind, len(hand), every=True)
        engine.load_hand(hand, [target], lasting=False)
        engine.run(solve_every, clock.check)
        if not engine.work.declined:
            texts = list(filter(None, engine.texts(engine.work.solutions.complete, "solutions")))
            score = engine.view("answers.difficulty", 1).cast("d")[0]
            return Listing(texts, score if texts and len(hand) == SCORED_SIZE else None)
    found = Solver(rules, clock=clock).distinct(hand, target)
    return Listing(list(map(str, found)), puzzle_cells(hand, found)["difficulty"])


def all_forms(hand: Hand, target: int, rules: Rules, clock: Clock) -> list[str]:
    return list(map(str, Solver(rules, clock=clock).forms(hand, target)))


def closest(hand: Hand, target: int, rules: Rules, clock: Clock) -> tuple[int, str] | None:
    """The nearest integer that can be made, the lower one in a tie, and its solution."""
    solver = _hand_solver(hand, None, rules, clock, below_zero=False)
    nearby = _outward(target)
    for _ in range(2 * 4 ** max(len(hand) - LISTABLE_CARDS - 1, 1) - 1):
        if found := one_solution(hand, value := next(nearby), rules, clock):
            return value, found
    try:
        made = solver.made()
        if rules.signed or min(hand) < 0 or min(made, default=target + 1) > target:
            made = _hand_solver(hand, None, rules, clock, below_zero=True).made()
        nearby = iter(sorted(made, key=lambda value: (abs(value - target), value)))
    except InputError:
        pass  # There are too many to list, so the search goes on outward.
    found_values = ((value, one_solution(hand, value, rules, clock)) for value in nearby)
    return next(((value, found) for value, found in found_values if found), None)


def _outward(target: int) -> Iterator[int]:
    return (value for far in count() for value in sorted({target - far, target + far}))


def reach(
    hand: Hand, targets: Sequence[int] | None, rules: Rules, clock: Clock, progress: Progress
) -> Iterator[tuple[int, bool | None, str | None]]:
    """Each of the ascending targets with its answer; those left when time runs out are undecided.

    With no targets, each positive integer that the hand makes, or else `TimeLimitError`. Work that
    memory cannot hold is an `InputError`, which says what would fit.
    """
    if listing := targets is None:
        solver = _hand_solver(hand, None, rules, clock, below_zero=False)
        with progress.if_long(None, "table entries") as show:
            solver.tick = lambda: show(solver.entries)
            targets = sorted(value for value in solver.made() if value > 0)
    else:
        farthest = max(-targets[0], targets[-1])
        solver = _hand_solver(hand, farthest, rules, clock, below_zero=targets[0] < 0)
    done = 0
    with (
        progress.if_long(len(targets), "targets") as show,
        suppress(*[TimeLimitError] * (not listing)),
    ):
        solver.tick = lambda: show(done)
        for found in solver.solutions(targets):
            yield targets[done], found is not None, found
            done += 1
        show(done)
    yield from ((target, None, None) for target in targets[done:])


def least_missing(hand: Hand, rules: Rules, clock: Clock, progress: Progress) -> int:
    """The least positive integer that the hand cannot make."""
    with progress.if_long(None, "targets made") as show:
        solvers = (
            (lowest, _hand_solver(hand, lowest + MARKED_AT_ONCE, rules, clock, below_zero=False))
            for lowest in count(1, MARKED_AT_ONCE)
        )
        return next(
            filter(None, (solver.least_missing(lowest, show) for lowest, solver in solvers))
        )


class _HandInPython:
    """The twin of `HandKernels`."""

    def __init__(self, hand: Hand, rules: Rules, clock: Clock) -> None:
        self._hand, self._search = hand, Search(rules, clock=clock)
        self.tick: Callable[[], None] = lambda: None
        self.entries = 0

    def solutions(self, targets: Sequence[int]) -> Iterator[str | None]:
        for target in targets:
            self.tick()
            found = self._search.solution(self._hand, target)
            yield str(found) if found else None

    def made(self) -> set[int]:
        if len(self._hand) > LISTABLE_CARDS + 1:
            raise InputError(
                f"All that these {len(self._hand)} cards make would not fit in memory. "
                f"Use --targets, --least-missing, or at most {LISTABLE_CARDS + 1} cards."
            )
        return self._search.made(self._hand)

    def least_missing(self, lowest: int, show: Callable[[int], None]) -> int:
        target = lowest
        while self._search.solution(self._hand, target):
            show(target)
            target += 1
        return target


def _hand_solver(
    hand: Hand, farthest: int | None, rules: Rules, clock: Clock, *, below_zero: bool
) -> HandKernels | _HandInPython:
    """`farthest` is the largest size of a target, or None for all that the hand makes."""
    if kind := kind_for(hand, farthest or 0, rules, every=farthest is None):
        return HandKernels(hand, rules, kind, clock, below_zero=below_zero)
    return _HandInPython(hand, rules, clock)


def first_solutions(
    puzzles: Sequence[Puzzle],
    rules: Rules,
    *,
    timeout: float | None,
    progress: Progress,
    clock: Clock | None = None,
) -> list[Answer]:
    """An answer for each puzzle, in order, on every core. The clock is for all together."""
    groups: dict[tuple[Kind | None, int, bool], list[int]] = defaultdict(list)
    for row, (hand, target) in enumerate(puzzles):
        groups[kind_for(hand, abs(target), rules), len(hand), target < 0].append(row)
    batches = [
        (kind, rows[start : start + width])
        for (kind, size, _), rows in groups.items()
        for width in [max(2**14 >> 2 * max(size - 4, 0), 4) if kind else 1]
        for start in range(0, len(rows), width)
    ]
    answers: list[Answer] = [(None, None)] * len(puzzles)
    done, cancelled = 0, False

    def watch() -> None:
        if cancelled or (clock and clock.has_run_out):
            raise CancelledError

    def on_kernels(kind: Kind, rows: list[int]) -> None:
        cards = [card for row in rows for card in puzzles[row][0]]
        nums = array("q", [card.numerator for card in cards])
        dens = array("q", [card.denominator for card in cards] if kind.wide else [])
        engine = engine_for(rules, kind, len(cards) // len(rows))
        engine.load(nums, array("q", [puzzles[row][1] for row in rows]), 1, dens=dens)
        undecided = {rows[at] for at in engine.solve_rows(timeout, watch)}
        for row, text in zip(rows, engine.texts(len(rows)), strict=True):
            answers[row] = None if row in undecided else text is not None, text

    # The kernels let go of the interpreter's lock, so threads are enough to use every core.
    with (
        progress.if_long(len(puzzles), "puzzles") as show,
        ThreadPoolExecutor(core_count()) as pool,
    ):
        try:
            shared = len(puzzles) > _FEW_PUZZLES or any(size > 4 for _, size, _ in groups)
            running = [
                shared and kind and pool.submit(on_kernels, kind, rows) for kind, rows in batches
            ]
            for task, (kind, rows) in zip(running, batches, strict=True):
                if task:
                    task.result()
                elif kind:
                    on_kernels(kind, rows)
                else:
                    with suppress(TimeLimitError):
                        text = one_solution(*puzzles[rows[0]], rules, clock or Clock(timeout))
                        answers[rows[0]] = text is not None, text
                show(done := done + len(rows))
        except CancelledError:
            pass
        finally:
            cancelled = True
            pool.shutdown(cancel_futures=True)
    return answers


def method_for(
    sample: Sequence[Hand],
    extremes: Sequence[Hand],
    targets: Sequence[int],
    rules: Rules,
    *,
    every: bool,
    hands: int,
    deal: Deal | None = None,
) -> Method | None:
    """How the kernels would solve many hands, none of which is beyond the extremes; if they can."""
    if not (kind := _kind_within(extremes, targets, rules, every=every)):
        return None
    below_zero = min(targets[0], *map(min, extremes)) < 0
    sizing = Sizing(sample, rules, kind, every=every, below_zero=below_zero)
    return sizing.best(hands, targets, _MOST_TABLE_NODES, deal)


def loose_engine(
    extremes: Sequence[Hand], targets: Sequence[int], rules: Rules, *, every: bool
) -> Engine | None:
    """For hands within a deck's extremes that share no tables, if the kernels can solve them."""
    if not (kind := _kind_within(extremes, targets, rules, every=every)):
        return None
    engine = Engine(rules, kind, len(extremes[0]), every=every)
    engine.work.arithmetic.below_zero = targets[0] < 0 and not every
    return engine


def _kind_within(
    extremes: Sequence[Hand], targets: Sequence[int], rules: Rules, *, every: bool
) -> Kind | None:
    kinds = [
        kind_for(hand, max(-targets[0], targets[-1]), rules, every=every or extremes[-1][0] < 0)
        for hand in extremes
    ]
    return None if None in kinds else max(filter(None, kinds))


def solve_hands(
    hands: "Numbers",
    targets: "Numbers",
    rules: Rules,
    engine: Engine | None,
    *,
    every: bool,
    indexes: Any = b"",
    timeout: float | None = None,
    watch: Callable[[], None] = lambda: None,
) -> Iterator[Solved]:
    """Solve a row of whole cards for each hand, on one core, or with no engine, in Python.

    `targets` has an ascending row for each hand, or one row for all.
    """
    from make24_engine.kernels.driver.columns import answer_columns, solution_columns

    def in_python(start: int, end: int) -> Solved:
        rows = targets[start:end] if len(targets) > 1 else targets
        return _python_columns(
            hands[start:end].tolist(), rows.tolist(), rules, every, timeout, watch
        )

    if engine is None:
        starts = range(0, len(hands), _PYTHON_HANDS_AT_ONCE)
        yield from (in_python(start, start + _PYTHON_HANDS_AT_ONCE) for start in starts)
        return
    engine.load(hands, targets, targets.shape[1], indexes=indexes)
    while (start := engine.work.row) < len(hands):
        engine.start_at(start)
        undecided = engine.solve_rows(timeout, watch)
        if (end := engine.work.row) > start:
            solutions = solution_columns(engine) if every else {}
            yield Solved(end - start, answer_columns(engine, start, undecided), solutions)
        if engine.work.declined:
            yield in_python(end, end + 1)
            engine.pass_over_row()


def _python_columns(
    hands: list[list[int]],
    targets: list[list[int]],
    rules: Rules,
    every: bool,
    timeout: float | None,
    watch: Callable[[], None],
) -> Solved:
    import pyarrow as pa

    clock, table_size = Clock(timeout), 4 if len(targets[0]) > 20 else 3
    search = Search(rules, clock=clock, table_size=table_size)
    solver = Solver(rules, clock=clock, table_size=table_size)
    rows: dict[str, list[Cells]] = {"puzzles": [], "solutions": []}
    for index, hand in enumerate(map(tuple, hands)):
        for target in targets[index % len(targets)]:
            watch()
            clock.restart()
            try:
                found = (
                    solver.distinct(hand, target)
                    if every
                    else [*filter(None, [search.solution(hand, target)])]
                )
            except TimeLimitError:
                rows["puzzles"].append({})
                continue
            rows["puzzles"].append(puzzle_cells(hand, found))
            rows["solutions"] += map(solution_cells, found if every else ())
    puzzles, solutions = (
        {
            name: pa.array([row.get(name) for row in rows[dataset]], kind)
            for name, kind in COLUMNS[dataset].items()
        }
        for dataset in rows
    )
    return Solved(len(hands), puzzles, solutions)
