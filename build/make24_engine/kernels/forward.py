"""Work forward to many targets at once: try every last step, and see which targets it lands on."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, DIV, MUL, SUB, Fraction
from make24_engine.kernels.filling import OP_ORDER
from make24_engine.kernels.forms import Arithmetic, attach, has, new_members
from make24_engine.kernels.hands import SubHands, is_smaller, is_tabled, list_rights
from make24_engine.kernels.jit import NONE, Array, Record, counter, inline, signed, unsigned
from make24_engine.kernels.nodes import Nodes, value_of
from make24_engine.kernels.tables import Tables, table_of

Move = tuple[float, float, float, float]
"""(a, b, c, d) takes p/q to (a·p + b·q) / (c·p + d·q). A step with one operand fixed is a move."""

_STAY = (1.0, 0.0, 0.0, 1.0)


class Sweep(NamedTuple):
    waiting: Array
    """At [target], its index while it is unsolved, else NONE. The last entry is always NONE."""
    lowest: int
    unsolved: Array
    answers: Array
    """At [index], that target's solution or NONE."""
    landings: Array
    rights: Array
    parts: Array


def new_sweep(targets: Array, *, active: bool) -> Sweep:
    waiting = np.full(max(int(targets[-1]), 0) + 2 if active else 0, NONE, np.int32)
    answers, landings = np.empty(len(targets), np.int32), np.empty(2**16, np.int32)
    lowest, rights = max(int(targets[0]), 0), np.empty(256, np.int64)
    return Sweep(waiting, lowest, counter(), answers, landings, rights, new_members())


@inline
def start(work: Sweep, targets: Array) -> None:
    work.unsolved[0] = len(targets)
    for index in range(len(targets)):
        work.answers[index] = NONE
        if 0 <= targets[index] < len(work.waiting):
            work.waiting[targets[index]] = index


@inline
def answer(work: Sweep, index: int, target: int, solution: int) -> None:
    work.answers[index] = solution
    work.unsolved[0] -= 1
    if 0 <= target < len(work.waiting):
        work.waiting[target] = NONE


@inline
def sweep(
    tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, mask: int, work: Sweep
) -> None:
    """Answer the targets, 0 or more, that `mask` makes by itself or from two tabled sides."""
    if is_tabled(sub_hands, mask):
        table = table_of(tables, arithmetic, sub_hands, mask)
        for i in range(_land(tables.nodes, _STAY, table.start, table.middle, work)):
            index = work.waiting[unsigned(work.landings[i])]
            if index != NONE:
                answer(work, index, work.landings[i], table.start + i)
        return
    splits = list_rights(sub_hands, mask, work.rights)
    for op in OP_ORDER:
        for right in work.rights[: splits * has(arithmetic, op)]:
            left = mask ^ right
            if work.unsolved[0] == 0:
                return
            if (
                is_tabled(sub_hands, left)
                and is_tabled(sub_hands, right)
                and (op in (SUB, DIV) or is_smaller(sub_hands, right, left))
            ):
                lefts = table_of(tables, arithmetic, sub_hands, left)
                rights = table_of(tables, arithmetic, sub_hands, right)
                _try_steps(tables.nodes, arithmetic, op, lefts, rights, work)


@inline
def _try_steps(
    nodes: Nodes, arithmetic: Arithmetic, op: int, lefts: Record, rights: Record, work: Sweep
) -> None:
    known_first = lefts.end - lefts.start < rights.end - rights.start
    knowns, others = (lefts, rights) if known_first else (rights, lefts)
    for known in range(knowns.start, knowns.end):
        value = value_of(nodes, known)
        first, end = _promising(op, known_first, value, others, work.lowest)
        for i in range(_land(nodes, _move(op, known_first, value), first, end, work)):
            index = work.waiting[unsigned(work.landings[i])]
            if index != NONE:
                other = first + i
                left, right = (signed(known), other) if known_first else (other, signed(known))
                solution = attach(nodes, arithmetic, op, left, right, work.parts)
                answer(work, index, work.landings[i], solution)


@inline
def _promising(
    op: int, known_first: bool, known: Fraction, others: Record, lowest: int
) -> tuple[int, int]:
    """The span of a table that could make a target with the known operand."""
    whole, too_small = known[1] == 1, known[0] < lowest * known[1]
    if op in (ADD, SUB):
        with_wholes, with_fractions = whole, not whole
        if op == SUB and known_first and too_small:
            return 0, 0
    elif op == DIV and known_first:
        with_wholes, with_fractions = whole and not too_small, True
    else:
        with_wholes, with_fractions = True, op == MUL or not whole
    first = others.start if with_wholes else others.middle
    return signed(first), signed(others.end if with_fractions else others.middle)


@inline
def _move(op: int, known_first: bool, known: Fraction) -> Move:
    num, den = known
    if op == ADD:
        return den, num, 0.0, den
    if op == MUL:
        return num, 0.0, 0.0, den
    if op == SUB:
        return (-den, num, 0.0, den) if known_first else (den, -num, 0.0, den)
    return (0.0, num, den, 0.0) if known_first else (den, 0.0, 0.0, num)


@inline
def _land(nodes: Nodes, move: Move, first: int, end: int, work: Sweep) -> int:
    """Note where a move takes each value of a span, and return how many values there are.

    This is the hot loop. It has no branch, so it runs on several values at once: a value that is
    no whole number in the targets' range lands on the last entry of `waiting`.
    """
    a, b, c, d = move
    nums, dens = nodes.num[first:end], nodes.den[first:end]
    nowhere = float(len(work.waiting) - 1)
    for i in range(len(nums)):
        result = (a * nums[i] + b * dens[i]) / (c * nums[i] + d * dens[i])
        lands = (result == np.floor(result)) & (result >= 0) & (result < nowhere)
        work.landings[i] = np.int32(result if lands else nowhere)
    return len(nums)
