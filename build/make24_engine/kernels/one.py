"""One solution for each puzzle: the twin of `game.search`."""

from typing import NamedTuple

from make24_engine.kernels.backward import Search, search
from make24_engine.kernels.forms import Arithmetic, negated
from make24_engine.kernels.forward import Sweep, answer, start, sweep
from make24_engine.kernels.hands import SIZES, SubHands, is_first, pick_up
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
    subsets: bool,
    hands: Array,
    targets: Array,
    work: OneWork,
    out: PuzzleColumns,
) -> None:
    """Answer each puzzle without fractions if it can be, and then with the fewest cards."""
    size, tabled_nodes = hands.shape[1], tables.nodes.used[0]
    for row in range(len(hands)):
        everything = pick_up(work.sub_hands, hands[row])
        start(work.sweep, targets)
        for fractions in range(1 + arithmetic.fractions):
            steps = Arithmetic(arithmetic.ops, fractions == 1, False, arithmetic.subtracting)
            for cards in range(1 if subsets else size, size + 1):
                _answer_with(tables, steps, everything, cards, targets, work)
        _write_answers(tables.nodes, work, row * len(targets), out)
        tables.nodes.used[0] = tabled_nodes


@inline
def _answer_with(
    tables: Tables,
    arithmetic: Arithmetic,
    everything: int,
    cards: int,
    targets: Array,
    work: OneWork,
) -> None:
    """Answer the targets that some sub-hand of this many cards makes."""
    sweeping = len(work.sweep.waiting) > 0
    # A sweep misses nothing if every split of these cards is tabled.
    complete = sweeping and cards <= len(work.sub_hands.ranks)
    for mask in range((1 << cards) - 1, everything + 1):
        if SIZES[mask] == cards and is_first(work.sub_hands, mask, everything):
            if sweeping and work.sweep.unsolved[0]:
                sweep(tables, arithmetic, work.sub_hands, mask, work.sweep)
            for index in range(len(targets) if work.sweep.unsolved[0] else 0):
                target = targets[index]
                if target >= 0 and complete:
                    break
                if work.sweep.answers[index] == NONE and (target >= 0 or arithmetic.subtracting):
                    _look_for(tables, arithmetic, mask, index, target, work)


@routine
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
def _write_answers(nodes: Nodes, work: OneWork, first_row: int, out: PuzzleColumns) -> None:
    at = int(out.offsets[first_row])
    for index in range(len(work.sweep.answers)):
        row, solution = first_row + index, work.sweep.answers[index]
        out.n_solutions[row] = solution != NONE
        out.needs_fraction[row] = solution != NONE and nodes.steps[solution].fractions > 0
        if solution != NONE:
            at = write(nodes, solution, out.text, at, work.outline)
        out.offsets[row + 1] = at
