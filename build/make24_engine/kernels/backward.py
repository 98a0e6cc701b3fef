"""Work back from a target: for each value of a split's smaller side, what must the rest make?

What the rest must make is a *goal*. A goal for a tabled sub-hand is looked up; any other waits in
a queue to be split in turn. The goal 0/0 stands for "anything", as in `0*anything = 0`: the
arithmetic gives it unasked, passes it on, and finds it equal to every value.
"""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, DIV, MUL, SUB, Fraction, calculate, compare
from make24_engine.kernels.forms import (
    Arithmetic,
    allows,
    attach,
    has,
    in_order,
    may_follow,
    may_lead,
    new_members,
)
from make24_engine.kernels.hands import SubHands, is_first, is_smaller, is_tabled
from make24_engine.kernels.jit import (
    NONE,
    Array,
    Record,
    counter,
    inline,
    routine,
    signed,
    take,
    unsigned,
)
from make24_engine.kernels.nodes import Nodes, add_step, value_of
from make24_engine.kernels.tables import Tables, first_match, may_hold, next_match, table_of

GOAL = np.dtype(
    [
        ("num", np.float64),
        ("den", np.float64),
        # The parent's goal is met by `known op this`, or by `this op known`.
        ("parent", np.int32),
        ("known", np.int32),
        ("op", np.int8),
        ("known_first", np.bool_),
        ("mask", np.int16),
    ],
    align=True,
)
HIT = np.dtype([("goal", np.int32), ("node", np.int32)])
_MOVE_CODES = 8


class Search(NamedTuple):
    proposals: Array
    """The known nodes and moves of one split that have passed the filter."""
    goals: Array
    goal_count: Array
    hits: Array
    """Where every expression is wanted: the nodes that meet goals."""
    hit_count: Array
    parts: Array


def new_search(room: int) -> Search:
    goals, hits = np.empty(room, GOAL), np.empty(room, HIT)
    return Search(np.empty(2**16, np.int64), goals, counter(), hits, counter(), new_members())


@inline
def search(
    tables: Tables,
    arithmetic: Arithmetic,
    sub_hands: SubHands,
    mask: int,
    target: int,
    work: Search,
) -> int:
    """Look for the target's absolute value among what the cards of `mask` make.

    Returns one solution or NONE. Where every solution is wanted, it adds them to the hits instead.
    """
    at = take(work.goal_count, len(work.goals))
    root = work.goals[at]
    root.num, root.den, root.parent, root.mask = float(abs(target)), 1.0, NONE, mask
    if is_tabled(sub_hands, mask):
        table = table_of(tables, arithmetic, sub_hands, mask)
        return _meet(tables, arithmetic, table, at, target < 0, work)
    while at < work.goal_count[0]:
        mask = work.goals[at].mask
        small = 0 if is_tabled(sub_hands, mask) else mask & -mask
        while small & mask and small != mask:
            if is_first(sub_hands, small, mask) and is_smaller(sub_hands, small, mask ^ small):
                found = _split(tables, arithmetic, sub_hands, at, small, target < 0, work)
                if found != NONE:
                    return found
            small = (small - mask) & mask
        at += 1
    return NONE


@inline
def climb(nodes: Nodes, arithmetic: Arithmetic, goal_index: int, node: int, work: Search) -> int:
    """The solution that a hit stands for, or NONE if a step on the way up is not allowed."""
    goal = work.goals[goal_index]
    while goal.parent != NONE:
        op, known = signed(goal.op), signed(goal.known)
        left, right = (known, node) if goal.known_first else (node, known)
        value = calculate(op, value_of(nodes, left), value_of(nodes, right))
        if not allows(arithmetic, value):
            return NONE
        if not arithmetic.every:
            node = attach(nodes, arithmetic, op, left, right, work.parts)
        elif in_order(nodes, arithmetic, op, left, right):
            node = add_step(nodes, nodes, op, left, right, value)
        else:
            return NONE
        goal = work.goals[goal.parent]
    return node


@inline
def _split(
    tables: Tables,
    arithmetic: Arithmetic,
    sub_hands: SubHands,
    parent: int,
    small: int,
    must_subtract: bool,
    work: Search,
) -> int:
    """Follow up each goal that one split of the parent's cards leaves for its larger side."""
    wanted, large = (
        (work.goals[parent].num, work.goals[parent].den),
        work.goals[parent].mask ^ small,
    )
    knowns, tabled = table_of(tables, arithmetic, sub_hands, small), is_tabled(sub_hands, large)
    table = table_of(tables, arithmetic, sub_hands, large if tabled else small)
    for i in range(_propose(tables, wanted, knowns, table, tabled, work.proposals)):
        known, move = divmod(work.proposals[unsigned(i)], _MOVE_CODES)
        op, known_first, needed = _undo(move, wanted, value_of(tables.nodes, known))
        for turned in range(1 + (arithmetic.every and op in (ADD, MUL))):
            if not _can_stand(tables.nodes, arithmetic, op, known, known_first or turned, needed):
                continue
            at = take(work.goal_count, len(work.goals))
            goal = work.goals[unsigned(at)]
            goal.num, goal.den, goal.parent, goal.mask = needed[0], needed[1], parent, large
            goal.known, goal.op, goal.known_first = known, op, known_first or turned
            found = _meet(tables, arithmetic, table, at, must_subtract, work) if tabled else NONE
            if found != NONE:
                return found
    return NONE


@inline
def _undo(move: int, goal: Fraction, known: Fraction) -> tuple[int, bool, Fraction]:
    """A move's operator, whether the known operand stands first, and what the other must be."""
    if move == 0:
        gap = calculate(SUB, goal, known)
        return SUB if gap[0] < 0 else ADD, gap[0] < 0, (abs(gap[0]), gap[1])
    if move == 1:
        return SUB, False, calculate(ADD, goal, known)
    if move == 2:
        return MUL, False, calculate(DIV, goal, known)
    if move == 3:
        return DIV, False, calculate(MUL, goal, known)
    if move == 4:
        return DIV, True, calculate(DIV, known, goal)
    # Only where the known operand is the goal: move 0 has `0+known`, and this is `known-0`.
    return SUB, True, calculate(SUB, known, goal)


@inline
def _propose(
    tables: Tables, goal: Fraction, knowns: Record, table: Record, tabled: bool, proposals: Array
) -> int:
    """List the known nodes and moves whose goals the table's filter does not rule out.

    This is the hot loop. Each is written, and counted only if it passes: no branch is taken.
    """
    count = 0
    for known in range(knowns.start, knowns.end):
        value = value_of(tables.nodes, known)
        passes = not tabled or goal[0] + value[0] == 0 or goal[1] == 0
        # Spelled out, so that the five divisions overlap.
        moves = (
            may_hold(tables, table, _undo(0, goal, value)[2]),
            may_hold(tables, table, _undo(1, goal, value)[2]),
            may_hold(tables, table, _undo(2, goal, value)[2]),
            may_hold(tables, table, _undo(3, goal, value)[2]),
            may_hold(tables, table, _undo(4, goal, value)[2]),
        )
        for move in range(len(moves)):
            proposals[unsigned(count)] = known * _MOVE_CODES + move
            count += passes | moves[move]
        proposals[unsigned(count)] = known * _MOVE_CODES + 5
        count += calculate(SUB, value, goal)[0] == 0
    return count


@inline
def _can_stand(
    nodes: Nodes, arithmetic: Arithmetic, op: int, known: int, known_first: int, needed: Fraction
) -> bool:
    """Whether something worth `needed` could make an allowed step with the known operand."""
    value, anything = value_of(nodes, known), needed[0] == 0 and needed[1] == 0
    if not has(arithmetic, op) or not (anything or allows(arithmetic, needed)):
        return False
    if op == DIV and (needed[0] == 0 and not anything if known_first else value[0] == 0):
        return False
    if not arithmetic.every:
        return True
    if known_first:
        return may_lead(nodes, arithmetic, op, known, needed)
    # The last member of a run is its smallest, so what leads up to it is no smaller.
    grows = op == ADD or (op == MUL and value[0] >= value[1])
    return may_follow(nodes, arithmetic, op, known) and not (grows and compare(needed, value) < 0)


@inline
def _meet(
    tables: Tables,
    arithmetic: Arithmetic,
    table: Record,
    goal_index: int,
    must_subtract: bool,
    work: Search,
) -> int:
    """Go through the nodes of a table that meet a goal."""
    value = work.goals[unsigned(goal_index)].num, work.goals[unsigned(goal_index)].den
    entry = first_match(tables, table, value)
    while entry:
        node = table.start + entry - 1
        if arithmetic.every:
            hit = work.hits[unsigned(take(work.hit_count, len(work.hits)))]
            hit.goal, hit.node = goal_index, node
        else:
            solution = _accepted(tables.nodes, arithmetic, goal_index, node, must_subtract, work)
            if solution != NONE:
                return solution
        entry = next_match(tables, table, value, entry)
    return NONE


@routine
def _accepted(
    nodes: Nodes, arithmetic: Arithmetic, goal: int, node: int, must_subtract: bool, work: Search
) -> int:
    used = nodes.used[0]
    solution = climb(nodes, arithmetic, goal, node, work)
    if solution != NONE and (nodes.steps[solution].subs > 0 or not must_subtract):
        return solution
    nodes.used[0] = used
    return NONE
