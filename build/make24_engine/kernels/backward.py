"""Work back from a target: for each value of a split's smaller side, what must the rest make?

What the rest must make is a *goal*. A goal for a tabled sub-hand is looked up; any other waits in
a queue to be split in turn. The goal 0/0 stands for "anything", as in `0*anything = 0`: the
arithmetic gives it unasked, passes it on, and finds it equal to every value.
"""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, DIV, MUL, SUB, Fraction, calculate, compare, is_whole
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
from make24_engine.kernels.tables import Tables, head_of, table_of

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


class Search(NamedTuple):
    proposals: Array
    """The goals of one split that have passed the first, cheap test."""
    goals: Array
    goal_count: Array
    hits: Array
    """Where every expression is wanted: the nodes that meet goals."""
    hit_count: Array
    parts: Array


def new_search(room: int) -> Search:
    goals, hits = np.empty(room, GOAL), np.empty(room, HIT)
    return Search(np.empty(2**16, GOAL), goals, counter(), hits, counter(), new_members())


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
    goal = work.goals[parent]
    large = goal.mask ^ small
    knowns = table_of(tables, arithmetic, sub_hands, small)
    tabled = is_tabled(sub_hands, large)
    table = table_of(tables, arithmetic, sub_hands, large) if tabled else knowns
    count = _propose(
        tables, arithmetic, (goal.num, goal.den), knowns, table, tabled, work.proposals
    )
    for i in range(count):
        proposal = work.proposals[i]
        value = proposal.num, proposal.den
        if tabled and value[1] != 0 and not _contains(tables, table, value):
            continue
        either_way = arithmetic.every and proposal.op in (ADD, MUL)
        for turned in range(1 + either_way):
            proposal.known_first |= turned
            if _can_stand(tables.nodes, arithmetic, proposal):
                at = take(work.goal_count, len(work.goals))
                proposal.parent, proposal.mask = parent, large
                work.goals[at] = proposal
                found = (
                    _meet(tables, arithmetic, table, at, must_subtract, work) if tabled else NONE
                )
                if found != NONE:
                    return found
    return NONE


@inline
def _propose(
    tables: Tables,
    arithmetic: Arithmetic,
    goal: Fraction,
    knowns: Record,
    table: Record,
    tabled: bool,
    proposals: Array,
) -> int:
    """List the goals that the known values leave, but for those whose bucket is empty.

    This is the hot loop. Each goal is written, and counted only if it passes: no branch is taken.
    """
    count = 0
    for known in range(knowns.start, knowns.end):
        value = value_of(tables.nodes, known)
        gap = calculate(SUB, goal, value)
        over = gap[0] < 0
        for op, known_first, needed in (
            (SUB if over else ADD, over, (abs(gap[0]), gap[1])),
            (SUB, False, calculate(ADD, goal, value)),
            (MUL, False, calculate(DIV, goal, value)),
            (DIV, False, calculate(MUL, goal, value)),
            (DIV, True, calculate(DIV, value, goal)),
        ):
            proposal = proposals[unsigned(count)]
            proposal.num, proposal.den = needed
            proposal.known, proposal.op, proposal.known_first = known, op, known_first
            count += (not tabled) or (head_of(tables, table, needed) != 0) | (needed[1] == 0)
        if gap[0] == 0:
            # Both `0+known` and `known-0` give the goal, and the list above has only the first.
            proposal = proposals[count]
            proposal.num, proposal.den = gap
            proposal.known, proposal.op, proposal.known_first = known, SUB, True
            count += 1
    return count


@inline
def _contains(tables: Tables, table: Record, value: Fraction) -> bool:
    entry = head_of(tables, table, value)
    while entry and compare(value_of(tables.nodes, table.start + entry - 1), value) != 0:
        entry = tables.older[unsigned(table.start + entry - 1)]
    return entry != 0


@inline
def _can_stand(nodes: Nodes, arithmetic: Arithmetic, goal: Record) -> bool:
    """Whether anything that meets a goal could make an allowed step with its known operand."""
    op, known, needed = goal.op, value_of(nodes, goal.known), (goal.num, goal.den)
    anything = needed[0] == 0 and needed[1] == 0
    if not has(arithmetic, op) or not (anything or needed[1] > 0):
        return False
    if not (anything or arithmetic.fractions or is_whole(needed)):
        return False
    if op == DIV and (needed[0] == 0 and not anything if goal.known_first else known[0] == 0):
        return False
    if not arithmetic.every:
        return True
    if goal.known_first:
        return may_lead(nodes, arithmetic, op, goal.known, needed)
    # The last member of a run is its smallest, so what leads up to it is no smaller.
    grows = op == ADD or (op == MUL and known[0] >= known[1])
    return may_follow(nodes, arithmetic, op, goal.known) and not (
        grows and compare(needed, known) < 0
    )


@routine
def _meet(
    tables: Tables,
    arithmetic: Arithmetic,
    table: Record,
    goal_index: int,
    must_subtract: bool,
    work: Search,
) -> int:
    """Go through the nodes of a table that meet a goal."""
    nodes, goal = tables.nodes, work.goals[goal_index]
    value, anything = (goal.num, goal.den), goal.den == 0
    entry = table.end - table.start if anything else head_of(tables, table, value)
    while entry:
        node = table.start + entry - 1
        entry = entry - 1 if anything else signed(tables.older[node])
        if compare(value_of(nodes, node), value) != 0:
            continue
        if arithmetic.every:
            hit = work.hits[take(work.hit_count, len(work.hits))]
            hit.goal, hit.node = goal_index, node
            continue
        used = nodes.used[0]
        solution = climb(nodes, arithmetic, goal_index, node, work)
        if solution != NONE and (nodes.steps[solution].subs > 0 or not must_subtract):
            return solution
        nodes.used[0] = used
    return NONE
