"""The distinct solutions of each puzzle: the twin of `game.solver`."""

from typing import NamedTuple

from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.kernels.backward import Search, climb, search
from make24_engine.kernels.cores import Cores, core, forget
from make24_engine.kernels.difficulty import ease, score
from make24_engine.kernels.forms import Arithmetic, negated, sparing
from make24_engine.kernels.hands import SIZES, SubHands, is_first, pick_up
from make24_engine.kernels.jit import NONE, Array, inline, kernel, take
from make24_engine.kernels.nodes import Nodes, peak, write
from make24_engine.kernels.output import PuzzleColumns, SolutionColumns
from make24_engine.kernels.ranking import Ranking, finish, offer, spares
from make24_engine.kernels.tables import Tables


class EveryWork(NamedTuple):
    values: Array
    sub_hands: SubHands
    search: Search
    cores: Cores
    ranking: Ranking
    outline: Array


@kernel
def solve_every(
    tables: Tables,
    arithmetic: Arithmetic,
    hands: Array,
    targets: Array,
    subsets: bool,
    work: EveryWork,
    puzzles: PuzzleColumns,
    solutions: SolutionColumns,
) -> int:
    """Solve hands until the solutions' columns are half full, and return how many were solved."""
    for row in range(len(hands)):
        if 2 * solutions.rows[0] > len(solutions.peak):
            return row
        everything = pick_up(work.sub_hands, hands[row])
        for index in range(len(targets)):
            target, puzzle = targets[index], row * len(targets) + index
            first = solutions.rows[0]
            if target >= 0 or arithmetic.subtracting:
                _find_classes(tables, arithmetic, everything, subsets, target, work)
            if work.ranking.classes[0]:
                scored = hands.shape[1] == SCORED_SIZE
                total = _write_solutions(tables.nodes, arithmetic, target, scored, work, solutions)
                puzzles.difficulty[puzzle] = score(work.values, hands[row], total) if total else 0
            _write_puzzle(solutions, first, puzzles, puzzle)
    return len(hands)


@inline
def _find_classes(
    tables: Tables,
    arithmetic: Arithmetic,
    everything: int,
    subsets: bool,
    target: int,
    work: EveryWork,
) -> None:
    """Targets 0 and 1 have one class but hosts of solutions, so the simplest kinds go first."""
    forget(work.cores)
    work.search.goal_count[0] = work.search.hit_count[0] = 0
    one_class, size = target == 0 or target == 1, SIZES[everything]
    for cards in range(1 if subsets else size, size + 1):
        for spared in range(2 * one_class, -1, -1):
            first_hit, steps = work.search.hit_count[0], sparing(arithmetic, spared)
            for mask in range((1 << cards) - 1, everything + 1):
                if SIZES[mask] == cards and is_first(work.sub_hands, mask, everything):
                    search(tables, steps, work.sub_hands, mask, target, work.search)
            _classify(tables.nodes, arithmetic, target, first_hit, work)
            if one_class and spares(work.ranking, spared):
                return


@inline
def _classify(
    nodes: Nodes, arithmetic: Arithmetic, target: int, first_hit: int, work: EveryWork
) -> None:
    tabled_nodes = nodes.used[0]
    for i in range(first_hit, work.search.hit_count[0]):
        hit = work.search.hits[i]
        solution = climb(nodes, arithmetic, hit.goal, hit.node, work.search)
        if solution != NONE and (target >= 0 or nodes.steps[solution].subs > 0):
            offer(work.ranking, nodes, solution, core(nodes, solution, work.cores), i, work.outline)
        nodes.used[0] = tabled_nodes


@inline
def _write_solutions(
    nodes: Nodes,
    arithmetic: Arithmetic,
    target: int,
    scored: bool,
    work: EveryWork,
    out: SolutionColumns,
) -> float:
    """Write a puzzle's solutions in order. Returns their total ease, if `scored`."""
    tabled_nodes, total_ease = nodes.used[0], 0.0
    for rank in range(finish(work.ranking)):
        hit = work.search.hits[work.ranking.entries[work.ranking.order[rank]].hit]
        solution = climb(nodes, arithmetic, hit.goal, hit.node, work.search)
        if target < 0:
            solution = negated(nodes, arithmetic, solution, work.search.parts)
        row, step = take(out.rows, len(out.peak)), nodes.steps[solution]
        out.offsets[row + 1] = write(nodes, solution, out.text, out.offsets[row], work.outline)
        out.peak[row] = peak(nodes, solution, work.outline)
        out.uses_fraction[row] = step.fractions > 0
        muls = step.cards - 1 - step.adds - step.subs - step.divs
        out.operators[0, row], out.operators[1, row] = step.adds, step.subs
        out.operators[2, row], out.operators[3, row] = muls, step.divs
        if scored:
            total_ease += ease(nodes, solution, target, work.outline)
        nodes.used[0] = tabled_nodes
    return total_ease


@inline
def _write_puzzle(solutions: SolutionColumns, first: int, out: PuzzleColumns, row: int) -> None:
    """Fill a puzzle's row from its solutions, which run from `first` to the last."""
    at, solvable = out.offsets[row], solutions.rows[0] > first
    out.n_solutions[row] = solutions.rows[0] - first
    out.needs_fraction[row] = solvable and solutions.uses_fraction[first]
    if solvable:
        for letter in solutions.text[solutions.offsets[first] : solutions.offsets[first + 1]]:
            out.text[at] = letter
            at += 1
    out.offsets[row + 1] = at
