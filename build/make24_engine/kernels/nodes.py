"""Expressions as numbered nodes, which share their operands, and their text."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, CARD, DIV, MUL, SUB, Fraction, is_whole, run_of
from make24_engine.kernels.jit import NONE, Array, counter, inline, signed, take, unsigned

STEP = np.dtype(
    [
        ("left", np.int32),
        ("right", np.int32),
        ("op", np.int8),
        # The rest describe the whole expression.
        ("cards", np.int8),
        ("adds", np.int8),
        ("subs", np.int8),
        ("divs", np.int8),
        ("fractions", np.int8),
        ("length", np.int16),
    ],
    align=True,
)

NODES_PER_SOLUTION = 128
"""Eight cards take seven steps, and each may be rewritten as its run is sorted or negated."""

_OPEN, _CLOSE, _ZERO = ord("("), ord(")"), ord("0")


class Nodes(NamedTuple):
    """Values stand apart from steps, so that a loop over values reads nothing else."""

    num: Array
    den: Array
    steps: Array
    used: Array


def new_nodes(capacity: int) -> Nodes:
    return Nodes(np.empty(capacity), np.empty(capacity), np.empty(capacity, STEP), counter())


def new_outline() -> Array:
    """Room for the nodes of one expression, and where each stands in its text."""
    return np.empty(32, np.dtype([("node", np.int64), ("at", np.int64)]))


@inline
def value_of(nodes: Nodes, node: int) -> Fraction:
    return nodes.num[unsigned(node)], nodes.den[unsigned(node)]


@inline
def op_of(nodes: Nodes, node: int) -> int:
    return signed(nodes.steps[unsigned(node)].op)


@inline
def add_card(nodes: Nodes, card: float) -> int:
    node = take(nodes.used, len(nodes.num))
    nodes.num[node], nodes.den[node] = card, 1.0
    step = nodes.steps[node]
    step.left, step.right, step.op, step.length, step.cards = NONE, NONE, CARD, 1, 1
    step.adds = step.subs = step.divs = step.fractions = 0
    while card >= 10.0**step.length:
        step.length += 1
    return node


@inline
def add_step(out: Nodes, nodes: Nodes, op: int, left: int, right: int, value: Fraction) -> int:
    """Put `left op right` in `out`. The operands are in `nodes`."""
    node = take(out.used, len(out.num))
    at = unsigned(node)
    out.num[at], out.den[at] = value
    step, a, b = out.steps[at], nodes.steps[unsigned(left)], nodes.steps[unsigned(right)]
    step.left, step.right, step.op = left, right, op
    step.length = a.length + b.length + 1 + 2 * (_wraps_left(op, a.op) + _wraps_right(op, b.op))
    step.cards = a.cards + b.cards
    step.adds = a.adds + b.adds + (op == ADD)
    step.subs = a.subs + b.subs + (op == SUB)
    step.divs = a.divs + b.divs + (op == DIV)
    step.fractions = a.fractions + b.fractions + (not is_whole(value))
    return node


@inline
def write(nodes: Nodes, root: int, text: Array, at: int, outline: Array) -> int:
    """Write an expression at `at`, and return where it ends.

    Lengths are known, so each part goes straight to its place, with no branch to mispredict.
    The first `cards - 1` entries of `outline` are left holding the steps, the last step first.
    """
    cards = signed(nodes.steps[root].cards)
    steps, leaves = 0, cards - 1
    steps, leaves = _enlist(nodes, root, at, outline, steps, leaves)
    for i in range(cards - 1):
        step, start = nodes.steps[unsigned(outline[i].node)], outline[i].at
        a, b = nodes.steps[unsigned(step.left)], nodes.steps[unsigned(step.right)]
        wrap_a, wrap_b = _wraps_left(step.op, a.op), _wraps_right(step.op, b.op)
        middle = start + a.length + 2 * wrap_a
        # Brackets that are not wanted are written too, and then covered by the operands.
        text[unsigned(start)] = text[unsigned(middle + 1)] = _OPEN
        text[unsigned(middle - 1)] = text[unsigned(start + step.length - 1)] = _CLOSE
        text[unsigned(middle)] = step.op
        steps, leaves = _enlist(nodes, step.left, start + wrap_a, outline, steps, leaves)
        steps, leaves = _enlist(nodes, step.right, middle + 1 + wrap_b, outline, steps, leaves)
    for i in range(cards - 1, 2 * cards - 1):
        card = unsigned(outline[i].node)
        write_number(int(nodes.num[card]), text, outline[i].at, nodes.steps[card].length)
    return at + nodes.steps[root].length


@inline
def write_number(number: int, text: Array, at: int, digits: int) -> None:
    rest, ten = unsigned(number), unsigned(10)
    while digits > 2:
        digits -= 1
        text[unsigned(at + digits)] = unsigned(_ZERO) + rest % ten
        rest //= ten
    text[unsigned(at)] = unsigned(_ZERO) + rest // ten
    text[unsigned(at + digits - 1)] = unsigned(_ZERO) + rest % ten


@inline
def peak(nodes: Nodes, root: int, outline: Array) -> float:
    """The largest absolute value of any step of the expression just written."""
    largest = abs(nodes.num[root] / nodes.den[root])
    for i in range(1, nodes.steps[root].cards - 1):
        num, den = value_of(nodes, outline[i].node)
        largest = max(largest, abs(num / den))
    return largest


@inline
def _enlist(
    nodes: Nodes, node: int, at: int, outline: Array, steps: int, leaves: int
) -> tuple[int, int]:
    is_card = op_of(nodes, node) == CARD
    entry = outline[unsigned(leaves if is_card else steps)]
    entry.node, entry.at = node, at
    return steps + (not is_card), leaves + is_card


@inline
def _wraps_left(op: int, inner: int) -> int:
    return int((run_of(op) == MUL) & (run_of(inner) == ADD))


@inline
def _wraps_right(op: int, inner: int) -> int:
    return _wraps_left(op, inner) | int((op == DIV) & (inner == DIV))
