"""One solution for each puzzle: the twin of `game.search`."""

from typing import NamedTuple

from make24_engine.kernels.backward import Search, search
from make24_engine.kernels.forms import Arithmetic, negated, with_fractions
from make24_engine.kernels.forward import Sweep, answer, start, sweep
from make24_engine.kernels.hands import SIZES, SubHands, is_first, is_tabled, pick_up
from make24_engine.kernels.jit import NONE, Array, inline, kernel, routine
from make24_engine.kernels.nodes import Nodes, write
from make24_engine.kernels.output import PuzzleColumns
from make24_engine.kernels.tables import Tables


class OneWork(NamedTuple):
    sub_hands: SubHands
    sweep: Sweep
    search: Search
    outline: Array


@kernel
def solve_one(
    tables: Tables,
    arithmetic: Arithmetic,
    hands: Array,
    targets: Array,
    work: OneWork,
    out: PuzzleColumns,
) -> None:
    """Answer each puzzle without fractions if it can be, and then with the fewest cards."""
    tabled_nodes = tables.nodes.used[0]
    for row in range(len(hands)):
        everything = pick_up(work.sub_hands, hands[row])
        start(work.sweep, targets)
        for fractions in range(1 + arithmetic.fractions):
            answer_with(tables, with_fractions(arithmetic, fractions), everything, targets, work)
        write_answers(tables.nodes, work, row * len(targets), out)
        tables.nodes.used[0] = tabled_nodes


@routine
def answer_with(
    tables: Tables, arithmetic: Arithmetic, everything: int, targets: Array, work: OneWork
) -> None:
    """Answer what can be answered with one arithmetic, trying small sub-hands first."""
    size = SIZES[everything]
    for cards in range(1 if arithmetic.fewest else size, size + 1):
        for mask in range((1 << cards) - 1, everything + 1):
            wanted = SIZES[mask] == cards and work.sweep.unsolved[0] > 0
            if wanted and is_first(work.sub_hands, mask, everything):
                _answer_from(tables, arithmetic, mask, targets, work)


@inline
def _answer_from(
    tables: Tables, arithmetic: Arithmetic, mask: int, targets: Array, work: OneWork
) -> None:
    sweeping = len(work.sweep.waiting) > 0
    if sweeping:
        sweep(tables, arithmetic, work.sub_hands, mask, work.sweep)
    # If every split of these cards is tabled, the sweep has left only negative targets.
    complete = sweeping and is_tabled(work.sub_hands, mask & (mask - 1))
    for index in range(len(targets)):
        target = targets[index]
        if target >= 0 and complete:
            return
        if work.sweep.answers[index] == NONE and (target >= 0 or arithmetic.subtracting):
            _look_for(tables, arithmetic, mask, index, target, work)


@inline
def _look_for(
    tables: Tables, arithmetic: Arithmetic, mask: int, index: int, target: int, work: OneWork
) -> None:
    work.search.goal_count[0] = 0
    solution = search(tables, arithmetic, work.sub_hands, mask, target, work.search)
    if solution != NONE:
        if target < 0:
            solution = negated(tables.nodes, arithmetic, solution, work.search.parts)
        answer(work.sweep, index, target, solution)


@inline
def write_answers(nodes: Nodes, work: OneWork, first_row: int, out: PuzzleColumns) -> None:
    at = int(out.offsets[first_row])
    for index in range(len(work.sweep.answers)):
        row, solution = first_row + index, work.sweep.answers[index]
        out.n_solutions[row] = solution != NONE
        out.needs_fraction[row] = solution != NONE and nodes.steps[solution].fractions > 0
        if solution != NONE:
            at = write(nodes, solution, out.text, at, work.outline)
        out.offsets[row + 1] = at
