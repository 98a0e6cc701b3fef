"""The twin of `game.difficulty`, whose weights it uses."""

import math

from make24_engine.game.difficulty import PUZZLE_WEIGHTS, SIZE_LIMIT, STEP_WEIGHTS
from make24_engine.kernels.exact import CARD, DIV, MUL, SUB, is_whole, run_of
from make24_engine.kernels.jit import Array, inline, routine
from make24_engine.kernels.nodes import Nodes, op_of, value_of


@routine
def ease(nodes: Nodes, solution: int, target: int, outline: Array) -> float:
    """e^-cost of the solution just written."""
    cost = 0.0
    for i in range(nodes.steps[solution].cards - 1):
        cost += _step_cost(nodes, outline[i].node, abs(target))
    return math.exp(-cost)


@inline
def score(values: Array, hand: Array, total_ease: float) -> float:
    points = PUZZLE_WEIGHTS.base - PUZZLE_WEIGHTS.effort * math.log(total_ease)
    for i in range(len(hand)):
        points += PUZZLE_WEIGHTS.different_cards * (i == 0 or hand[i] != hand[i - 1])
        points += PUZZLE_WEIGHTS.trivial_cards * (values[hand[i]] <= 1)
    return round(100 / (1 + math.exp(-points)), 1)


@inline
def _step_cost(nodes: Nodes, node: int, target: int) -> float:
    step, value = nodes.steps[node], _magnitude(nodes, node)
    fraction = not is_whole(value_of(nodes, node))
    cost = STEP_WEIGHTS.off_target * (value != target) + STEP_WEIGHTS.fraction * fraction
    cost += STEP_WEIGHTS.non_factor * (fraction or (value != 0 and target % int(value) != 0))
    if _is_trivial(nodes, node):
        return cost
    for operand in (step.left, step.right):
        switches = run_of(op_of(nodes, operand)) not in (CARD, run_of(step.op))
        cost += STEP_WEIGHTS.switches * (switches and not _is_trivial(nodes, operand))
    cost += STEP_WEIGHTS.hidden_factor * (step.op == MUL and op_of(nodes, step.left) != CARD)
    if run_of(step.op) == MUL:
        largest = max(1.0, value, _magnitude(nodes, step.left), _magnitude(nodes, step.right))
        cost += STEP_WEIGHTS.size * math.log10(min(largest, SIZE_LIMIT))
    return cost


@inline
def _is_trivial(nodes: Nodes, node: int) -> bool:
    step = nodes.steps[node]
    left, right = value_of(nodes, step.left), value_of(nodes, step.right)
    return (
        left[0] == 0
        or right[0] == 0
        or (run_of(step.op) == MUL and abs(right[0]) == right[1])
        or (step.op in (SUB, DIV) and left[0] * right[1] == right[0] * left[1])
    )


@inline
def _magnitude(nodes: Nodes, node: int) -> float:
    return abs(nodes.num[node] / nodes.den[node])
