"""The one door to the solvers, and the only place that chooses between them.

The kernels do all that they can do exactly, and the Python solver does the rest. A hand is as
`Rules.hand` gives it. A function that takes a clock raises `TimeLimitError` when that runs out. One
that takes a `timeout` has many puzzles, and leaves the slow ones undecided.

What works on NumPy arrays is imported where it is used, so that one hand is solved without it.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from heapq import merge
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from make24_engine import fallback
from make24_engine.answers import UNDECIDED, Answer, Listing
from make24_engine.answers import Puzzle as Puzzle
from make24_engine.driver import puzzles as compiled_puzzles
from make24_engine.driver.engine import QUICK_CARDS, NumberKind
from make24_engine.driver.method import Method as Method
from make24_engine.driver.method import kind_for, method_for_draws
from make24_engine.driver.method import method_for as method_for
from make24_engine.driver.reaching import MARKED_AT_ONCE, HandKernels, is_quick_to_list
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.fallback import all_forms as all_forms
from make24_engine.game.cards import LISTABLE_CARDS, Hand, hand_text
from make24_engine.game.clock import Clock, Watch, WatchedClock, carry_on
from make24_engine.game.peeling import PEELED_FROM
from make24_engine.game.rules import Rules
from make24_engine.library import library
from make24_engine.machine import core_count
from make24_engine.progress import Progress
from make24_engine.spec import Spec, deck_of

if TYPE_CHECKING:
    import pyarrow as pa

    from make24_engine.columns import Columns, NumPyArray, PuzzleColumns, Solved
    from make24_engine.driver.joins import Verdicts

_ValuesMade: TypeAlias = Callable[[bool], list[int]]
"""Gives all the integers that a hand makes, ascending; those below zero too, if it is told to."""

_NEAREST_FEW = 7
"""The target, and three on each side."""
_SWEEP_FOR_SOLUTIONS, _SWEEP_FOR_CLOSEST = 16, 1.5
"""How many rows a hand must have, on average, to repay a sweep. A miss takes several searches."""
_FEW_PUZZLES = 200
_QUICK_PUZZLES_AT_ONCE = 2**14
# The Python solver remembers sub-hands, so it is replaced now and then to bound its memory.
_PYTHON_HANDS_AT_ONCE = 200


def has_kernels() -> bool:
    return library() is not None


# One puzzle


def one_solution(hand: Hand, target: int, rules: Rules, clock: Clock) -> str | None:
    """A solution of the simplest kind: see `game.search.Search`, and for many cards `peeling`."""
    kind = kind_for(hand, abs(target), rules, large=True)
    if kind is None:
        return fallback.one_solution(hand, target, rules, clock)
    if len(hand) >= PEELED_FROM and (found := fallback.quick_solution(hand, target, rules, clock)):
        return found
    return compiled_puzzles.one_solution(hand, target, rules, kind, clock)


def distinct_solutions(hand: Hand, target: int, rules: Rules, clock: Clock) -> Listing:
    kind = kind_for(hand, abs(target), rules, every=True)
    listing = (
        compiled_puzzles.distinct_solutions(hand, target, rules, kind, clock) if kind else None
    )
    return listing or fallback.distinct_solutions(hand, target, rules, clock)


def closest(hand: Hand, target: int, rules: Rules, clock: Clock) -> tuple[int, str] | None:
    """The nearest integer that can be made, the lower one in a tie, and its solution."""
    return _closest(hand, target, rules, clock, _values_made(hand, rules, clock), missed=0)


def _closest(
    hand: Hand, target: int, rules: Rules, clock: Clock, made: _ValuesMade, *, missed: int
) -> tuple[int, str] | None:
    """The first so many of the nearest values are known to be `missed`."""
    # The nearest few are tried first: the more cards, the dearer it is to list all that they make.
    distances = 4 ** max(len(hand) - LISTABLE_CARDS - 1, 1)
    nearby: Iterator[int] = islice(_outward(target), missed, None)
    for tried in range(missed, 2 * distances - 1):
        if tried == _NEAREST_FEW:
            kind = kind_for(hand, 0, rules, every=True, large=True)
            if kind and is_quick_to_list(hand, rules, kind):
                break
        value = next(nearby)
        if found := one_solution(hand, value, rules, clock):
            return value, found
    with suppress(InputError):  # If there are too many to list, the search goes on outward.
        values = made(False)
        if rules.signed or min(hand) < 0 or not values or values[0] > target:
            values = made(True)
        split = bisect(values, target)
        nearby = merge(
            reversed(values[:split]), values[split:], key=lambda value: (abs(value - target), value)
        )
    for value in nearby:
        if found := one_solution(hand, value, rules, clock):
            return value, found
    return None


def _values_made(hand: Hand, rules: Rules, clock: Clock) -> _ValuesMade:
    @cache
    def made(below_zero: bool) -> list[int]:
        return sorted(_hand_solver(hand, None, rules, clock, below_zero=below_zero).made())

    return made


def _outward(target: int) -> Iterator[int]:
    yield target
    for distance in count(1):
        yield target - distance
        yield target + distance


# One hand, and many targets


def reach(
    hand: Hand, targets: Sequence[int] | None, rules: Rules, clock: Clock, progress: Progress
) -> Iterator[tuple[int, bool | None, str | None]]:
    """Each of the ascending targets with its answer; those left when time runs out are undecided.

    With no targets, each positive integer that the hand makes, or else `TimeLimitError`. Work that
    memory cannot hold is an `InputError`, which says what would fit.
    """
    listing = targets is None
    if targets is None:
        solver = _hand_solver(hand, None, rules, clock, below_zero=False)
        with progress.if_long(None, "table entries") as show:
            solver.tick = lambda: show(solver.entries)
            targets = sorted(value for value in solver.made() if value > 0)
    else:
        farthest = max(-targets[0], targets[-1])
        solver = _hand_solver(hand, farthest, rules, clock, below_zero=targets[0] < 0)
    done = 0
    try:
        with progress.if_long(len(targets), "targets") as show:
            solver.tick = lambda: show(done)
            for found in solver.solutions(targets):
                yield targets[done], found is not None, found
                done += 1
            show(done)
    except TimeLimitError:
        if listing:
            raise
    for target in targets[done:]:
        yield target, *UNDECIDED


def least_missing(hand: Hand, rules: Rules, clock: Clock, progress: Progress) -> int:
    """The least positive integer that the hand cannot make."""
    lowest = 1
    with progress.if_long(None, "targets made") as show:
        while True:
            solver = _hand_solver(hand, lowest + MARKED_AT_ONCE, rules, clock, below_zero=False)
            if missing := solver.least_missing(lowest, show):
                return missing
            lowest += MARKED_AT_ONCE


def _hand_solver(
    hand: Hand, farthest: int | None, rules: Rules, clock: Clock, *, below_zero: bool
) -> HandKernels | fallback.HandInPython:
    """`farthest` is the largest size of a target, or None for all that the hand makes."""
    if kind := kind_for(hand, farthest or 0, rules, every=farthest is None, large=True):
        return HandKernels(hand, rules, kind, clock, below_zero=below_zero)
    return fallback.HandInPython(hand, rules, clock)


# Many separate puzzles


class _Alike(NamedTuple):
    """Puzzles, by their places in a list, that one solver can take together."""

    kind: NumberKind | None
    rows: list[int]


def first_solutions(
    puzzles: Sequence[Puzzle],
    rules: Rules,
    *,
    timeout: float | None,
    progress: Progress,
    clock: Clock | None = None,
) -> list[Answer]:
    """An answer for each puzzle, in order, on every core. The clock is for all together."""
    answers, batches = [UNDECIDED] * len(puzzles), list(_batches(puzzles, rules))
    done, ended = 0, False

    def watch() -> None:
        if ended or (clock and clock.has_run_out):
            raise CancelledError

    def solve(kind: NumberKind | None, rows: list[int]) -> list[Answer]:
        if kind:
            batch = [puzzles[row] for row in rows]
            return compiled_puzzles.first_solutions(batch, rules, kind, timeout, watch)
        try:
            found = one_solution(*puzzles[rows[0]], rules, clock or Clock(timeout))
        except TimeLimitError:
            return [UNDECIDED]
        return [(found is not None, found)]

    # The kernels let go of the interpreter's lock, so threads are enough to use every core.
    # The Python solver stays in this thread, where Ctrl-C reaches it.
    threaded = len(puzzles) > _FEW_PUZZLES or any(len(hand) > QUICK_CARDS for hand, _ in puzzles)
    with (
        progress.if_long(len(puzzles), "puzzles") as show,
        ThreadPoolExecutor(core_count()) as pool,
        suppress(CancelledError),
    ):
        try:
            tasks = [
                pool.submit(solve, kind, rows) if kind and threaded else None
                for kind, rows in batches
            ]
            for task, (kind, rows) in zip(tasks, batches, strict=True):
                solved = task.result() if task else solve(kind, rows)
                for row, answer in zip(rows, solved, strict=True):
                    answers[row] = answer
                done += len(rows)
                show(done)
        finally:
            ended = True
            pool.shutdown(cancel_futures=True)
    return answers


def verdicts(hands: Sequence[Hand], target: int, rules: Rules, clock: Clock) -> list[bool | None]:
    """Whether each of a few hands makes the target. None where time or memory ran out."""
    if quick := compiled_puzzles.quick_verdicts(hands, target, rules):
        return list(quick)
    puzzles = [(hand, target) for hand in hands]
    answers = first_solutions(puzzles, rules, timeout=None, progress=Progress(False), clock=clock)
    return [solvable for solvable, _ in answers]


def _batches(puzzles: Sequence[Puzzle], rules: Rules) -> Iterator[_Alike]:
    groups: dict[tuple[NumberKind | None, int, bool], list[int]] = defaultdict(list)
    for row, (hand, target) in enumerate(puzzles):
        groups[kind_for(hand, abs(target), rules), len(hand), target < 0].append(row)
    for (kind, cards, _), rows in groups.items():
        extra_cards = max(cards - QUICK_CARDS, 0)
        width = max(_QUICK_PUZZLES_AT_ONCE // 4**extra_cards, 4) if kind else 1
        for start in range(0, len(rows), width):
            yield _Alike(kind, rows[start : start + width])


# Columns of puzzles. The timeout is for each search, and the first to outlast it raises.


def solution_column(
    puzzles: "PuzzleColumns", rules: Rules, timeout: float | None, watch: Watch
) -> "pa.Array":
    """`one_solution` for each row."""
    import numpy as np
    import pyarrow as pa

    from make24_engine.columns import in_row_order
    from make24_engine.driver import rows as compiled_rows
    from make24_engine.driver.nearest import NOT_KNOWN, kept_sweeper

    # The slowest searches are those that fail, and a sweep tells which would.
    may_be_solvable = np.ones(len(puzzles.targets), np.bool_)
    if _is_worth_sweeping(puzzles, _SWEEP_FOR_SOLUTIONS):
        sweeper = kept_sweeper(rules, puzzles.game)
        for hand, rows in puzzles.by_hand(np.arange(len(puzzles.targets))):
            watch()
            nearest = sweeper.closest(hand, puzzles.targets[rows])
            may_be_solvable[rows] = (nearest == puzzles.targets[rows]) | (nearest == NOT_KNOWN)
    parts = []
    for kind, rows in compiled_rows.alike(puzzles, may_be_solvable.nonzero()[0], rules):
        if kind:
            found = compiled_rows.solutions(puzzles.take(rows), rules, kind, timeout, watch)
            parts.append((rows, found))
            continue
        for hand, own_rows in puzzles.by_hand(rows):
            clock = WatchedClock(timeout, watch)
            solver, texts = fallback.HandInPython(hand, rules, clock), list[str | None]()
            for target in puzzles.targets[own_rows].tolist():
                with _timed_afresh(clock, hand, target):
                    if len(hand) >= PEELED_FROM:  # Or its earlier rows could change the answer.
                        texts.append(one_solution(hand, target, rules, clock))
                    else:
                        texts += solver.solutions([target])
            parts.append((own_rows, pa.array(texts, pa.string())))
    return in_row_order(parts, len(puzzles.targets), pa.string())


def closest_column(
    puzzles: "PuzzleColumns", rules: Rules, timeout: float | None, watch: Watch
) -> "pa.Array":
    """The integer of `closest` for each row. Each way is tried on the rows that are still left."""
    import numpy as np

    from make24_engine.columns import column, flags_of
    from make24_engine.driver.nearest import NOT_KNOWN, kept_sweeper

    targets, clock = puzzles.targets, WatchedClock(timeout, watch)
    nearest, is_left = targets.copy(), np.ones(len(targets), np.bool_)

    def sweep() -> None:
        sweeper = kept_sweeper(rules, puzzles.game)
        for hand, rows in puzzles.by_hand(is_left.nonzero()[0]):
            watch()
            nearest[rows] = values = sweeper.closest(hand, targets[rows])
            is_left[rows] = values == NOT_KNOWN

    if _is_worth_sweeping(puzzles, _SWEEP_FOR_CLOSEST):
        sweep()
    for offset in islice(_outward(0), _NEAREST_FEW):
        if not is_left.any():
            return column(nearest)
        rows = np.flatnonzero(is_left)
        nearest[rows] = targets[rows] + offset
        nearby = puzzles._replace(targets=nearest).take(rows)
        is_left[rows] = flags_of(solution_column(nearby, rules, timeout, watch).is_null())
    sweep()
    for hand, rows in puzzles.by_hand(np.flatnonzero(is_left)):
        made = _values_made(hand, rules, clock)
        for row, target in zip(rows, targets[rows].tolist(), strict=True):
            with _timed_afresh(clock, hand, target):
                found = _closest(hand, target, rules, clock, made, missed=_NEAREST_FEW)
            if found and abs(found[0]) >= 2**63:
                raise InputError(f"The nearest that {hand_text(hand)} makes is too large to hold.")
            if found:
                nearest[row], is_left[row] = found[0], False
    return column(nearest, ~is_left)


def _is_worth_sweeping(puzzles: "PuzzleColumns", rows_a_hand: float) -> bool:
    """Smaller hands are searched in a microsecond, which no sweep of each could beat."""
    is_crowded = len(puzzles.targets) >= rows_a_hand * len(puzzles.hands)
    return is_crowded and len(puzzles.hands[0]) > QUICK_CARDS


@contextmanager
def _timed_afresh(clock: Clock, hand: Hand, target: int) -> Iterator[None]:
    """A puzzle has the whole of the clock's time, and is named if that runs out."""
    clock.restart()
    try:
        yield
    except TimeLimitError as error:
        raise error.about(f"{hand_text(hand)} = {target}") from None


# The hands of a game. Each is a row of an array: the indexes of its cards among the deck's values.


def deal(spec: Spec, hand_ids: range) -> tuple["NumPyArray", "Columns"]:
    """Some hands in order, and their columns `hand` and `deals`."""
    import numpy as np
    import pyarrow as pa

    from make24_engine.driver.decks import Dealer

    deck = deck_of(spec)
    if has_kernels():
        first = deck.indexes(deck.hand(hand_ids.start))
        return Dealer(deck, first, ordered=spec.ordered).deal(len(hand_ids))
    hands = list(deck.hands(hand_ids))
    columns = {"hand": pa.array(map(hand_text, hands)), "deals": pa.array(map(deck.deals, hands))}
    return np.array([deck.indexes(hand) for hand in hands]), columns


def write_tables(spec: Spec, method: Method, folder: Path, threads: int = 1) -> None:
    """Write the tables of a method that shares them, for each `GameSolver` to read."""
    from make24_engine.driver import decks

    decks.write_tables(spec, method, folder, threads)


class GameSolver:
    """Solves hands of a game on one core, at the game's depth.

    The `method` is from `method_for`; with None, the Python solver serves.
    With no `tables` from `write_tables`, each hand fills its own.
    """

    def __init__(self, spec: Spec, method: Method | None, tables: Path | None = None) -> None:
        import numpy as np

        from make24_engine.driver.batches import GameKernels

        self.spec, self._kernels = spec, GameKernels(spec, method, tables) if method else None
        self._joins = method is not None and method.joins
        self._verdicts: Verdicts | None = None
        self.values = np.array(deck_of(spec).values, np.int64)
        """The deck's values: `values[hands]` are the cards."""

    @classmethod
    def for_draws(cls, spec: Spec) -> Self:
        """For hands that are drawn at random, with a target each."""
        return cls(spec, method_for_draws(spec))

    def expect(self, hand_ids: range) -> None:
        """Say which hands will come, in order and with all targets, so that they can be joined."""
        from make24_engine.driver.joins import Verdicts

        self._verdicts = Verdicts(self.spec, hand_ids) if self._joins else None

    def cards(self, hands: "NumPyArray") -> "NumPyArray":
        from make24_engine.columns import pooled

        # NumPy would check the indexes in a copy of its own, unless it is told what to do instead.
        return self.values.take(hands, out=pooled(hands.shape), mode="clip")

    def solve(
        self,
        hands: "NumPyArray",
        targets: "NumPyArray",
        *,
        timeout: float | None = None,
        watch: Watch = carry_on,
    ) -> Iterator["Solved"]:
        """`targets` has an ascending row for each hand, or one row for all."""
        from make24_engine.columns import Solved, column

        solvable = self._verdicts.of(hands) if self._verdicts else None
        if solvable is not None and self.spec.solutions == "none":
            yield Solved(len(hands), {"solvable": column(solvable.ravel())}, {})
            return
        cards = self.cards(hands)

        def in_python(start: int, count: int = 1) -> "Solved":
            some = list(map(tuple, cards[start : start + count].tolist()))
            rows = targets[start : start + count] if len(targets) > 1 else [targets[0]] * len(some)
            wanted = [row.tolist() for row in rows]
            return fallback.solve_hands(self.spec, some, wanted, timeout, watch)

        if self._kernels:
            yield from self._kernels.solve(
                cards, hands, targets, solvable, timeout, watch, in_python
            )
        else:
            for start in range(0, len(cards), _PYTHON_HANDS_AT_ONCE):
                yield in_python(start, _PYTHON_HANDS_AT_ONCE)
