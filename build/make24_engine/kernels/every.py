"""The distinct solutions of each puzzle, and its difficulty: the twin of `game.solver` and
`game.difficulty`."""

import math

from make24_engine.game.difficulty import PUZZLE_WEIGHTS, SCORED_SIZE, SIZE_LIMIT, STEP_WEIGHTS
from make24_engine.kernels.backward import search
from make24_engine.kernels.cores import forget
from make24_engine.kernels.exact import (
    ADD,
    CARD,
    DIV,
    EXACT_BELOW,
    MUL,
    ONE,
    SUB,
    Integer,
    compare,
    height,
    is_unary,
    is_whole,
    magnitude,
    reduced,
    run_of,
)
from make24_engine.kernels.forms import negated
from make24_engine.kernels.hands import (
    allow_fractions,
    card_at,
    fewest_cards,
    may_be_solvable,
    next_sub_hand,
    pick_up,
    target_at,
)
from make24_engine.kernels.nodes import append, op_of, value_of
from make24_engine.kernels.ranking import is_unbeatable, put_in_order
from make24_engine.kernels.sifting import pass_over, promising_splits
from make24_engine.kernels.work import ANY_NUMBER, MOST_CARDS, Facts, Nodes, Work
from make24_engine.native import WIDE, Array, Byte, floor, inline, kernel, reserve, routine


@kernel
def solve_every(work: Work) -> None:
    """Solve hands until there are enough solutions, or one is declined.

    It assumes that `arithmetic.every` is set, so that tables keep each way to a value, and that
    `solutions.complete` is below `solutions.enough`. It leaves `answers` and `solutions` for the
    rows before `work.row`. If `declined` is set, that row is for Python.
    """
    solutions, per_row = work.solutions, work.puzzles.per_row
    work.search.most_known, work.declined = MOST_CARDS, False
    while work.row < work.puzzles.rows and solutions.complete < solutions.enough:
        work.search.promising = promising_splits(work)
        if work.search.promising == 0:
            pass_over(work)
            continue
        pick_up(work)
        allow_fractions(work, not work.arithmetic.whole)
        solutions.facts.used, solutions.text.used = (
            solutions.complete,
            solutions.offsets[solutions.complete],
        )
        work.answers.text.used = work.answers.offsets[work.row * per_row]
        for index in range(per_row):
            puzzle, work.ranking.entries.used = work.row * per_row + index, 0
            if may_be_solvable(work, puzzle):
                _find_classes(work, target_at(work, index))
            _write_puzzle(work, puzzle)
            if work.declined:
                return
        solutions.complete = solutions.facts.used
        work.row += 1


@inline
def _find_classes(work: Work, target: int) -> None:
    """Targets 0 and ±1 have one class but hosts of solutions, so the simplest kinds go first."""
    ranking, one_class = work.ranking, abs(target) <= 1
    forget(work.cores)
    work.nodes.steps.used, ranking.text.used = work.nodes.scratch, 0
    ranking.must_subtract = target < 0 and work.arithmetic.unsigned and not work.arithmetic.whole
    for cards in range(fewest_cards(work), work.puzzles.size + 1):
        for spared in (1 << DIV | 1 << SUB, 1 << DIV, 0):
            work.search.spared = spared
            mask = next_sub_hand(work, cards, 0) if one_class or spared == 0 else 0
            while mask:
                search(work, mask, -target if ranking.must_subtract else target, ANY_NUMBER)
                mask = next_sub_hand(work, cards, mask)
            if one_class and is_unbeatable(ranking, spared):
                return


@inline
def _write_puzzle(work: Work, puzzle: int) -> None:
    ranking, solutions, answers = work.ranking, work.solutions, work.answers
    first, count, ease = solutions.facts.used, ranking.entries.used, 0.0
    put_in_order(work)
    for rank in range(count):
        entry = ranking.entries[ranking.order[rank]]
        node, row = entry.node, reserve(solutions.facts, 1)
        if ranking.must_subtract:
            node = negated(work, node)
            append(work.nodes, node, solutions.text)
        else:
            _copy(ranking.text, entry.text, work.nodes.steps[node].length, solutions.text)
        solutions.offsets[row + 1] = solutions.text.used
        _describe(work, node, solutions.facts[row])
        if work.puzzles.size == SCORED_SIZE:
            ease += math.exp(
                -_cost(work.nodes, node, int(abs(reduced(value_of(work.nodes, node))[0])))
            )
    answers.counts[puzzle] = count
    answers.needs_fraction[puzzle] = count > 0 and solutions.facts[first].uses_fraction
    answers.difficulty[puzzle] = _score(work, ease) if ease else 0.0
    if count:
        start = solutions.offsets[first]
        _copy(solutions.text, start, solutions.offsets[first + 1] - start, answers.text)
    answers.offsets[puzzle + 1] = answers.text.used


@inline
def _copy(source: Array[Byte], start: int, length: int, text: Array[Byte]) -> None:
    at = reserve(text, length)
    for i in range(length):
        text[at + i] = source[start + i]


@inline
def _describe(work: Work, node: int, facts: Facts) -> None:
    root = work.nodes.steps[node]
    facts.uses_fraction, facts.n_sub, facts.n_div = root.fractions > 0, root.subs, root.divs
    facts.peak, facts.n_add, facts.n_mul = _size(work.nodes, node), 0, 0
    _add_facts(work, node, facts)


@routine
def _add_facts(work: Work, node: int, facts: Facts) -> None:
    last = work.nodes.steps[node]
    while last.op != CARD:
        value = value_of(work.nodes, node)
        # To divide numbers that a double cannot hold would round twice.
        work.declined |= (
            WIDE and value[1] > 1 and height(value) >= EXACT_BELOW and abs(value[0]) > value[1]
        )
        facts.peak = max(facts.peak, _size(work.nodes, node))
        facts.n_add += 1 if last.op == ADD else 0
        facts.n_mul += 1 if last.op == MUL else 0
        if not is_unary(last.op) and op_of(work.nodes, last.right) != CARD:
            _add_facts(work, last.right, facts)
        node, last = last.left, work.nodes.steps[last.left]


@inline
def _score(work: Work, ease: float) -> float:
    points = PUZZLE_WEIGHTS.base - PUZZLE_WEIGHTS.effort * math.log(ease)
    for i in range(SCORED_SIZE):
        card, new = card_at(work, i), True
        for earlier in range(i):
            new &= card != card_at(work, earlier)
        different = PUZZLE_WEIGHTS.different_cards if new else 0.0
        trivial = PUZZLE_WEIGHTS.trivial_cards if height(card) == 1 else 0.0
        points += different + trivial
    return floor(1000 / (1 + math.exp(-points)) + 0.5) / 10


@routine
def _cost(nodes: Nodes, node: int, target: int) -> float:
    last, value = nodes.steps[node], magnitude(reduced(value_of(nodes, node)))
    if last.op == CARD:
        return 0.0
    fraction = not is_whole(value)
    counts = not _is_trivial(nodes, node)
    scales = run_of(last.op) == MUL
    cost = 0.0
    if value != (Integer(target), Integer(1)):
        cost += STEP_WEIGHTS.off_target
    if fraction or (value[0] != 0 and target % int(value[0]) != 0):
        cost += STEP_WEIGHTS.non_factor
    if fraction:
        cost += STEP_WEIGHTS.fraction
    for side in range(1 if is_unary(last.op) else 2):
        operand = last.right if side else last.left
        if op_of(nodes, operand) != CARD:
            switches = (run_of(op_of(nodes, operand)) == MUL) != scales
            if counts and switches and not _is_trivial(nodes, operand):
                cost += STEP_WEIGHTS.switches
            cost += _cost(nodes, operand, target)
    if counts and scales:
        if last.op == MUL and op_of(nodes, last.left) != CARD:
            cost += STEP_WEIGHTS.hidden_factor
        largest = max(1.0, _size(nodes, node), _size(nodes, last.left), _size(nodes, last.right))
        cost += STEP_WEIGHTS.size * math.log10(min(largest, SIZE_LIMIT))
    return cost


@inline
def _is_trivial(nodes: Nodes, node: int) -> bool:
    last = nodes.steps[node]
    left, right = value_of(nodes, last.left), value_of(nodes, last.right)
    return (
        left[0] == 0
        or right[0] == 0
        or (run_of(last.op) == MUL and compare(magnitude(right), ONE) == 0)
        or (last.op in (SUB, DIV) and compare(left, right) == 0)
    )


@inline
def _size(nodes: Nodes, node: int) -> float:
    return abs(nodes.nums[node] / nodes.dens[node])
