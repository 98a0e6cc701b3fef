"""Take the padding out of an expression: the twin of `game.forms.core`.

Cores are interned, so two solutions are of one class exactly when their cores have one number.
"""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, CARD, calculate, compare, inverse, run_of, scatter
from make24_engine.kernels.forms import add_members, combine, new_members, put
from make24_engine.kernels.jit import NONE, Array, Record, counter, inline, signed, unsigned
from make24_engine.kernels.nodes import Nodes, add_card, new_nodes, op_of, value_of

_CHOICE = np.dtype([("num", np.float64), ("den", np.float64), ("cards", np.int64)])


class Cores(NamedTuple):
    nodes: Nodes
    slots: Array
    """A hash table of `nodes`, never more than half full."""
    remembered: Array
    """For each node of the shared tables, `epoch` + its core. Anything lower is out of date."""
    epoch: Array
    outline: Array
    """The operands of the expression in hand, run by run. Each gives way to its core."""
    spans: Array
    """Where the members of each of those operands begin in `outline`."""
    parts: Array
    choices: Array


def new_cores(room: int, tabled_nodes: int) -> Cores:
    """`room` is a power of two."""
    return Cores(
        nodes=new_nodes(room),
        slots=np.full(2 * room, NONE, np.int32),
        remembered=np.zeros(tabled_nodes, np.int64),
        epoch=counter() + 1,
        outline=new_members(),
        spans=np.empty(33, np.int64),
        parts=new_members(),
        choices=np.empty(2**12, _CHOICE),
    )


@inline
def forget(cores: Cores) -> None:
    """Between puzzles, start afresh if the cores are growing out of the processor's cache."""
    if cores.nodes.used[0] > len(cores.nodes.num) // 2:
        cores.epoch[0] += cores.nodes.used[0]
        cores.nodes.used[0] = 0
        for i in range(len(cores.slots)):
            cores.slots[i] = NONE


@inline
def core(nodes: Nodes, root: int, cores: Cores) -> int:
    """Runs are opened from the top down, and then reduced from the bottom up."""
    outline, spans = cores.outline, cores.spans
    put(outline[0], root, True)
    at, end = 0, 1
    while at < end:
        node, spans[at] = outline[at].node, end
        if _recalled(cores, node) < 0:
            num, den = value_of(nodes, node)
            if op_of(nodes, node) != CARD and num != 0 and num != den:
                end = add_members(nodes, run_of(op_of(nodes, node)), node, True, outline, end)
        at += 1
    spans[end] = end
    for at in range(end - 1, -1, -1):
        node = outline[at].node
        result = _recalled(cores, node)
        if result < 0:
            if spans[at] == spans[at + 1]:
                result = _number(cores, nodes.num[node] / nodes.den[node])
            else:
                result = _reduced(cores, run_of(op_of(nodes, node)), spans[at], spans[at + 1])
            if node < len(cores.remembered):
                cores.remembered[node] = cores.epoch[0] + result
        outline[at].node = result
    return signed(outline[0].node)


@inline
def _recalled(cores: Cores, node: int) -> int:
    """Negative if the node's core is not known."""
    tabled = node < len(cores.remembered)
    return cores.remembered[unsigned(node)] - cores.epoch[0] if tabled else NONE


@inline
def _reduced(cores: Cores, run: int, start: int, end: int) -> int:
    """The core of a run whose members, in `outline`, are cores already."""
    nodes, parts, count = cores.nodes, cores.parts, 0
    for i in range(start, end):
        member = cores.outline[i]
        count = add_members(nodes, run, member.node, member.forward, parts, count)
    count = _sort_without_neutrals(nodes, run, parts, count)
    # Two members that netted to nothing would make the run worth 0 or 1.
    kept = _fewest_cards(cores, run, count) if count > 2 else (1 << count) - 1
    result = NONE
    for i in range(count):
        if (kept >> (count - 1 - i)) & 1:
            if result == NONE and parts[i].forward:
                result = parts[i].node
            else:
                left = _number(cores, 1.0) if result == NONE else result
                result = _step(
                    cores, run if parts[i].forward else inverse(run), left, parts[i].node
                )
    return result


@inline
def _sort_without_neutrals(nodes: Nodes, run: int, parts: Array, count: int) -> int:
    kept = 0
    for i in range(count):
        node, forward, at = parts[i].node, parts[i].forward, kept
        num, den = value_of(nodes, node)
        if num != (0 if run == ADD else den):
            while at and _goes_before(nodes, node, forward, parts[at - 1]):
                parts[at] = parts[at - 1]
                at -= 1
            put(parts[at], node, forward)
            kept += 1
    return kept


@inline
def _fewest_cards(cores: Cores, run: int, count: int) -> int:
    """The members to keep, as bits with the first member highest."""
    choices = cores.choices
    choices[0].num, choices[0].den, choices[0].cards = 0.0 if run == ADD else 1.0, 1.0, 0
    for bit in range(count):
        part = cores.parts[count - 1 - bit]
        op, value = run if part.forward else inverse(run), value_of(cores.nodes, part.node)
        for without in range(1 << bit):
            old, new = choices[without], choices[without + (1 << bit)]
            new.num, new.den = calculate(op, (old.num, old.den), value)
            new.cards = old.cards + cores.nodes.steps[part.node].cards
    best = everything = (1 << count) - 1
    total = choices[everything].num, choices[everything].den
    for kept in range(1, everything):
        choice = choices[kept]
        if compare((choice.num, choice.den), total) == 0 and choice.cards < choices[best].cards:
            best = kept
    return best


@inline
def _goes_before(nodes: Nodes, a: int, forward: bool, other: Record) -> bool:
    """The order of `game.expression.Expression`, largest first: value, operator, operands."""
    if forward != other.forward:
        return forward
    b = other.node
    while a != b:
        order = compare(value_of(nodes, a), value_of(nodes, b))
        if order != 0:
            return order > 0
        x, y = nodes.steps[a], nodes.steps[b]
        if x.op != y.op:
            return x.op > y.op
        a, b = (x.left, y.left) if x.left != y.left else (x.right, y.right)
    return False


@inline
def _number(cores: Cores, number: float) -> int:
    at = scatter(int(number)) & (len(cores.slots) - 1)
    while cores.slots[unsigned(at)] != NONE:
        node = signed(cores.slots[unsigned(at)])
        if op_of(cores.nodes, node) == CARD and value_of(cores.nodes, node)[0] == number:
            return node
        at = (at + 1) & (len(cores.slots) - 1)
    cores.slots[at] = add_card(cores.nodes, number)
    return signed(cores.slots[at])


@inline
def _step(cores: Cores, op: int, left: int, right: int) -> int:
    at = scatter((left * 1_000_003 + right) * 64 + op) & (len(cores.slots) - 1)
    while cores.slots[unsigned(at)] != NONE:
        node = signed(cores.slots[unsigned(at)])
        step = cores.nodes.steps[unsigned(node)]
        if (step.op == op) & (step.left == left) & (step.right == right):
            return node
        at = (at + 1) & (len(cores.slots) - 1)
    cores.slots[at] = combine(cores.nodes, op, left, right)
    return signed(cores.slots[at])
