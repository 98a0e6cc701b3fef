"""Runs and their standard order: the twin of `game.forms`, but for `core`."""

from typing import NamedTuple

import numpy as np

from make24_engine.game.rules import Rules
from make24_engine.kernels.exact import (
    ADD,
    DIV,
    MUL,
    SUB,
    Fraction,
    calculate,
    compare,
    inverse,
    is_whole,
    run_of,
)
from make24_engine.kernels.jit import Array, Record, inline, routine, signed, unsigned
from make24_engine.kernels.nodes import Nodes, add_step, op_of, value_of

MEMBER = np.dtype([("node", np.int32), ("forward", np.bool_)], align=True)


class Arithmetic(NamedTuple):
    """The steps that may be taken. None is ever negative."""

    ops: int
    """A bit for each operator's code."""
    fractions: bool
    every: bool
    """Whether every expression in standard order is wanted, or one for each value."""
    fewest: bool
    """Whether only the fewest cards that make a value matter: at depth `one`, with subsets."""
    subtracting: bool
    """Whether a negative target can be made, so that it matters which expressions subtract."""


def new_arithmetic(rules: Rules, *, every: bool, negative_targets: bool) -> Arithmetic:
    ops = sum(1 << ord(op) for op in rules.ops)
    fewest, subtracting = rules.subsets and not every, negative_targets and not rules.whole
    return Arithmetic(ops, rules.fractions, every, fewest, subtracting)


@inline
def with_fractions(arithmetic: Arithmetic, fractions: int) -> Arithmetic:
    ops, _, every, fewest, subtracting = arithmetic
    return Arithmetic(ops, fractions == 1, every, fewest, subtracting)


@inline
def sparing(arithmetic: Arithmetic, spared: int) -> Arithmetic:
    """Without / if `spared` is 1, and without - too if it is 2."""
    ops, fractions, every, fewest, subtracting = arithmetic
    ops &= ~((spared >= 1) << DIV | (spared >= 2) << SUB)
    return Arithmetic(ops, fractions, every, fewest, subtracting)


def new_members() -> Array:
    return np.empty(32, MEMBER)


@inline
def has(arithmetic: Arithmetic, op: int) -> bool:
    return (arithmetic.ops >> op) & 1 == 1


@inline
def allows(arithmetic: Arithmetic, value: Fraction) -> bool:
    return value[0] >= 0 and value[1] > 0 and (arithmetic.fractions or is_whole(value))


@inline
def may_lead(nodes: Nodes, arithmetic: Arithmetic, op: int, left: int, right: Fraction) -> bool:
    """Whether standard order lets `left` be followed by `op` and an operand of this value."""
    run, step = run_of(op), nodes.steps[unsigned(left)]
    if not has(arithmetic, run):
        return True
    if step.op == op:
        return compare(value_of(nodes, step.right), right) >= 0
    return op != run or (step.op != inverse(run) and compare(value_of(nodes, left), right) >= 0)


@inline
def may_follow(nodes: Nodes, arithmetic: Arithmetic, op: int, right: int) -> bool:
    """Whether standard order lets `right` stand after `op`."""
    return run_of(op_of(nodes, right)) != run_of(op) or not has(arithmetic, run_of(op))


@inline
def in_order(nodes: Nodes, arithmetic: Arithmetic, op: int, left: int, right: int) -> bool:
    return may_follow(nodes, arithmetic, op, right) and may_lead(
        nodes, arithmetic, op, left, value_of(nodes, right)
    )


@inline
def combine(nodes: Nodes, op: int, left: int, right: int) -> int:
    """The step `left op right`, just as it stands."""
    value = calculate(op, value_of(nodes, left), value_of(nodes, right))
    if value[1] < 0:
        value = -value[0], -value[1]
    return add_step(nodes, nodes, op, left, right, value)


@inline
def put(member: Record, node: int, forward: bool) -> None:
    member.node, member.forward = node, forward


@inline
def add_members(nodes: Nodes, run: int, node: int, forward: bool, parts: Array, end: int) -> int:
    """Add what an expression brings to a run at `parts[end:]`, and return the new end."""
    put(parts[end], node, forward)
    at, end = end, end + 1
    while at < end:
        step = nodes.steps[unsigned(parts[at].node)]
        if run_of(step.op) != run:
            at += 1
            continue
        for i in range(end, at + 1, -1):
            parts[i] = parts[i - 1]
        put(parts[at + 1], step.right, parts[at].forward == (step.op == run))
        parts[at].node = step.left
        end += 1
    return end


@routine
def join(nodes: Nodes, arithmetic: Arithmetic, op: int, left: int, right: int, parts: Array) -> int:
    """`left op right` as one run in standard order, so far as the operators allow."""
    run = run_of(op)
    if not has(arithmetic, run):
        return combine(nodes, op, left, right)
    count = add_members(nodes, run, left, True, parts, 0)
    count = add_members(nodes, run, right, op == run, parts, count)
    for i in range(1, count):
        node, forward, at = parts[i].node, parts[i].forward, i
        while at and _goes_before(nodes, node, forward, parts[at - 1]):
            parts[at] = parts[at - 1]
            at -= 1
        put(parts[at], node, forward)
    result = signed(parts[0].node)
    for i in range(1, count):
        result = combine(nodes, run if parts[i].forward else inverse(run), result, parts[i].node)
    return result


@inline
def attach(
    nodes: Nodes, arithmetic: Arithmetic, op: int, left: int, right: int, parts: Array
) -> int:
    """Like `join`, but sorts a run only if it would have a spare bracket or a misplaced sign."""
    misplaced = op == run_of(op) and op_of(nodes, left) == inverse(op)
    if misplaced or not may_follow(nodes, arithmetic, op, right):
        return join(nodes, arithmetic, op, left, right, parts)
    return combine(nodes, op, left, right)


@routine
def negated(nodes: Nodes, arithmetic: Arithmetic, root: int, parts: Array) -> int:
    """The negative of an expression that holds a subtraction: its first one is turned round."""
    depth = 0
    while op_of(nodes, _toward_subtraction(nodes, root, depth)) != SUB:
        depth += 1
    step = nodes.steps[_toward_subtraction(nodes, root, depth)]
    result = join(nodes, arithmetic, SUB, signed(step.right), signed(step.left), parts)
    for level in range(depth - 1, -1, -1):
        step = nodes.steps[_toward_subtraction(nodes, root, level)]
        on_the_left = nodes.steps[step.left].subs > 0
        other = signed(step.right if on_the_left else step.left)
        op = SUB if step.op == ADD else MUL if step.op == MUL else DIV
        left, right = (result, other) if on_the_left or op == SUB else (other, result)
        result = join(nodes, arithmetic, op, left, right, parts)
    return result


@inline
def _toward_subtraction(nodes: Nodes, node: int, depth: int) -> int:
    for _ in range(depth):
        step = nodes.steps[node]
        node = step.left if nodes.steps[step.left].subs else step.right
    return node


@inline
def _goes_before(nodes: Nodes, node: int, forward: bool, other: Record) -> bool:
    if forward != other.forward:
        return forward
    return compare(value_of(nodes, node), value_of(nodes, other.node)) > 0
