"""The Python solver, doing the driver's jobs where the kernels cannot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from make24_engine.answers import Cells, Listing, puzzle_cells, solution_cells
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.format.schema import COLUMNS
from make24_engine.game.cards import LISTABLE_CARDS, Hand
from make24_engine.game.clock import Clock, OutOfStepsError, StepClock, Watch, carry_on
from make24_engine.game.expression import Expression
from make24_engine.game.peeling import Peeler, can_peel
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.slowness import slow_without_kernels
from make24_engine.spec import Spec

if TYPE_CHECKING:
    from make24_engine.columns import Columns, Solved

_MANY_TARGETS = 20
_BRIEF_STEPS = 20_000
_NARROW_PEELS, _WIDE_PEELS = (2, 8), (32, 128)


def one_solution(hand: Hand, target: int, rules: Rules, clock: Clock) -> str | None:
    return next(HandInPython(hand, rules, clock).solutions([target]))


def quick_solution(hand: Hand, target: int, rules: Rules, clock: Clock) -> str | None:
    """For a hand of many cards, before the kernels search it in full. None proves nothing."""
    found = _Shortcuts(hand, rules, clock).solution(target, _NARROW_PEELS)
    return str(found) if found else None


@slow_without_kernels()
def distinct_solutions(hand: Hand, target: int, rules: Rules, clock: Clock) -> Listing:
    found = Solver(rules, clock=clock).distinct(hand, target)
    return Listing(list(map(str, found)), puzzle_cells(hand, found)["difficulty"])


def all_forms(hand: Hand, target: int, rules: Rules, clock: Clock) -> list[str]:
    return list(map(str, Solver(rules, clock=clock).forms(hand, target)))


class _Shortcuts:
    """What is tried on a hand of many cards before a full search."""

    def __init__(self, hand: Hand, rules: Rules, clock: Clock) -> None:
        self._hand, self._rules = hand, rules
        self._peeler = Peeler(hand, rules, clock) if can_peel(hand, rules) else None
        self._steps = StepClock(clock, _BRIEF_STEPS)
        self._brief_search = Search(rules, clock=self._steps)

    def solution(self, target: int, widths: Sequence[int]) -> Expression | None:
        if self._peeler is None:
            return None
        if self._rules.subsets:
            # Peeling may take more cards than it must, so an easy target is searched for.
            self._steps.restart()
            with suppress(OutOfStepsError):
                return self._brief_search.solution(self._hand, target)
        attempts = (self._peeler.solution(target, width=width) for width in widths)
        return next(filter(None, attempts), None)


class HandInPython:
    """As `driver.reaching.HandKernels`."""

    def __init__(self, hand: Hand, rules: Rules, clock: Clock) -> None:
        self._hand, self._search = hand, Search(rules, clock=clock)
        self._shortcuts = _Shortcuts(hand, rules, clock)
        self.tick: Watch = carry_on
        self.entries = 0

    def solutions(self, targets: Sequence[int]) -> Iterator[str | None]:
        for target in targets:
            self.tick()
            with slow_without_kernels():
                found = self._solution(target)
            yield str(found) if found else None

    def _solution(self, target: int) -> Expression | None:
        quick = self._shortcuts.solution(target, _NARROW_PEELS + _WIDE_PEELS)
        return quick or self._search.solution(self._hand, target)

    @slow_without_kernels()
    def made(self) -> set[int]:
        if len(self._hand) > LISTABLE_CARDS + 1:
            raise InputError(
                f"All that these {len(self._hand)} cards make would not fit in memory. "
                f"Use --targets, --least-missing, or at most {LISTABLE_CARDS + 1} cards."
            )
        return self._search.made(self._hand)

    @slow_without_kernels()
    def least_missing(self, lowest: int, show: Callable[[int], None]) -> int:
        target = lowest
        while self._solution(target):
            show(target)
            target += 1
        return target


@slow_without_kernels()
def solve_hands(
    spec: Spec, hands: list[Hand], targets: list[list[int]], timeout: float | None, watch: Watch
) -> "Solved":
    """`targets` has a row for each hand. The timeout is for each puzzle."""
    from make24_engine.columns import Solved

    clock, table_size = Clock(timeout), 4 if len(targets[0]) > _MANY_TARGETS else 3
    search = Search(spec.rules, clock=clock, table_size=table_size)
    solver = Solver(spec.rules, clock=clock, table_size=table_size)

    def solutions_of(hand: Hand, target: int) -> list[Expression]:
        if spec.solutions == "all":
            return solver.distinct(hand, target)
        found = search.solution(hand, target)
        return [found] if found else []

    puzzles: list[Cells] = []
    solutions: list[Cells] = []
    for hand, row in zip(hands, targets, strict=True):
        for target in row:
            watch()
            clock.restart()
            try:
                found = solutions_of(hand, target)
            except TimeLimitError:
                puzzles.append({})
                continue
            puzzles.append(puzzle_cells(hand, found))
            if spec.solutions == "all":
                solutions += map(solution_cells, found)
    listed = _columns("solutions", solutions) if spec.solutions == "all" else {}
    return Solved(len(hands), _columns("puzzles", puzzles), listed)


def _columns(dataset: str, rows: list[Cells]) -> "Columns":
    import pyarrow as pa

    return {
        name: pa.array([row.get(name) for row in rows], kind)
        for name, kind in COLUMNS[dataset].items()
    }
