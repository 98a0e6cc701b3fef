"""The steps that may be taken, and the standard order of runs: the twin of `game.arithmetic` and
`game.forms`."""

from make24_engine.kernels.exact import (
    ADD,
    CARD,
    DFACT,
    DIV,
    FACT,
    LIMIT,
    MUL,
    NEG,
    POW,
    SUB,
    Pair,
    calculate,
    compare,
    height,
    inverse,
    is_unary,
    is_whole,
    magnitude,
    run_of,
)
from make24_engine.kernels.nodes import add_number, add_step, op_of, value_of
from make24_engine.kernels.powers import apply
from make24_engine.kernels.work import Nodes, RunMember, StepRules, Work
from make24_engine.native import NONE, WIDE, Array, inline, reserve, routine, wide_routine


@inline
def has(arithmetic: StepRules, op: int) -> bool:
    return (arithmetic.ops >> op) & 1 == 1


@inline
def allows(arithmetic: StepRules, value: Pair) -> bool:
    return (
        value[1] > 0
        and (value[0] >= 0 or arithmetic.negatives)
        and (arithmetic.fractions or is_whole(value))
        and not (WIDE and height(value) > LIMIT and arithmetic.ops >> POW)
    )


@inline
def may_take(work: Work, op: int, left: int, right: int, value: Pair) -> bool:
    """Whether a step is allowed, gets somewhere, and has no better spelling."""
    if not allows(work.arithmetic, value):
        return False
    if is_unary(op):
        undoes = op == NEG and op_of(work.nodes, left) == NEG
        return not undoes and compare(value, value_of(work.nodes, left)) != 0
    return not work.arithmetic.every or _is_needed(work, op, left, right)


@inline
def step(work: Work, op: int, left: int, right: int) -> int:
    """The node for a step, or NONE if it may not be taken."""
    value = apply(op, value_of(work.nodes, left), value_of(work.nodes, right))
    if not may_take(work, op, left, right, value):
        return NONE
    return add_step(work.nodes, op, left, right, value)


@inline
def may_lead(work: Work, op: int, left: int, right: Pair) -> bool:
    """Whether standard order lets `left` be followed by `op` and an operand of this value."""
    nodes, run = work.nodes, run_of(op)
    last = nodes.steps[left]
    if not has(work.arithmetic, run):
        return True
    if last.op == op:
        return compare(value_of(nodes, last.right), right) >= 0
    return op != run or (last.op != inverse(run) and compare(value_of(nodes, left), right) >= 0)


@inline
def may_follow(work: Work, op: int, right: int) -> bool:
    """Whether standard order lets `right` stand after `op`."""
    return run_of(op_of(work.nodes, right)) != run_of(op) or not has(work.arithmetic, run_of(op))


@inline
def in_order(work: Work, op: int, left: int, right: int) -> bool:
    if WIDE and (op >= POW or work.arithmetic.ordered):
        return True
    return may_follow(work, op, right) and may_lead(work, op, left, value_of(work.nodes, right))


@inline
def has_simpler_twin(work: Work, op: int, right: Pair) -> bool:
    """x/1 is of one class with x*1, and x-0 with x+0, so neither is ever the simplest."""
    arithmetic = work.arithmetic
    if WIDE or not has(arithmetic, run_of(op)):
        return False
    if op == DIV:
        return right[0] == right[1] and right[1] != 0
    return op == SUB and right[0] == 0 and right[1] != 0 and arithmetic.never_turned


@inline
def _is_needed(work: Work, op: int, left: int, right: int) -> bool:
    if not WIDE:
        is_twin = has_simpler_twin(work, op, value_of(work.nodes, right))
        return not is_twin and in_order(work, op, left, right)
    on_left, on_right = op_of(work.nodes, left) == NEG, op_of(work.nodes, right) == NEG
    if (on_left or on_right) and op < POW and not work.arithmetic.whole:
        turnable = on_right and has(work.arithmetic, SUB if op == ADD else ADD)
        if run_of(op) == MUL or turnable:
            return False
    return in_order(work, op, left, right) or _is_rigid(work, left) or _is_rigid(work, right)


@wide_routine
def _is_rigid(work: Work, node: int) -> bool:
    last, (num, den) = work.nodes.steps[node], value_of(work.nodes, node)
    if last.op == CARD:
        return den != 1 or (num < 0 and work.arithmetic.whole)
    if last.op in (POW, DFACT, FACT) or _is_rigid(work, last.left):
        return True
    return not is_unary(last.op) and _is_rigid(work, last.right)


@inline
def add_member(members: Array[RunMember], node: int, forward: bool) -> None:
    member = members[reserve(members, 1)]
    member.node, member.forward = node, forward


@inline
def add_members(
    nodes: Nodes, members: Array[RunMember], run: int, node: int, forward: bool
) -> None:
    """Add what an expression brings to a run: its own members if it is such a run, else itself."""
    if run_of(op_of(nodes, node)) == run:
        _add_run(nodes, members, node, forward)
    else:
        add_member(members, node, forward)


@routine
def _add_run(nodes: Nodes, members: Array[RunMember], node: int, forward: bool) -> None:
    last = nodes.steps[node]
    run = run_of(last.op)
    for operand, goes_forward in ((last.left, forward), (last.right, forward == (last.op == run))):
        if run_of(op_of(nodes, operand)) == run:
            _add_run(nodes, members, operand, goes_forward)
        else:
            add_member(members, operand, goes_forward)


@routine
def merged(work: Work, op: int, left: int, right: int, checked: bool) -> int:
    """`left op right` as one run in standard order. If `checked`, NONE unless that is allowed."""
    nodes, members, run, first = work.nodes, work.members, run_of(op), work.members.used
    if has(work.arithmetic, run):
        add_members(nodes, members, run, left, True)
        add_members(nodes, members, run, right, op == run)
        if not work.arithmetic.ordered:
            _sort(nodes, members, first)
    else:
        add_member(members, left, True)
        add_member(members, right, op == run)
    result, end, members.used = members[first].node, members.used, first
    for i in range(first + 1, end):
        op, right = run if members[i].forward else inverse(run), members[i].node
        value = calculate(op, value_of(nodes, result), value_of(nodes, right))
        if checked and not allows(work.arithmetic, value):
            return NONE
        result = add_step(nodes, op, result, right, value)
    return result


@inline
def _sort(nodes: Nodes, members: Array[RunMember], first: int) -> None:
    for i in range(first + 1, members.used):
        node, forward, at = members[i].node, members[i].forward, i
        while at > first:
            before = members[at - 1]
            larger = compare(value_of(nodes, node), value_of(nodes, before.node)) > 0
            if not (larger if forward == before.forward else forward):
                break
            members[at].node, members[at].forward = before.node, before.forward
            at -= 1
        members[at].node, members[at].forward = node, forward


@routine
def tidied(work: Work, node: int) -> int:
    """The same solution with its runs in standard order, wherever that stays allowed."""
    last = work.nodes.steps[node]
    if last.op == CARD:
        return node
    left = tidied(work, last.left)
    right = left if is_unary(last.op) else tidied(work, last.right)
    tidy = (
        NONE
        if in_order(work, last.op, left, right) and not _regroups(work, last.op, right)
        else merged(work, last.op, left, right, True)
    )
    if tidy != NONE or (left == last.left and right == last.right):
        return node if tidy == NONE else tidy
    return add_step(work.nodes, last.op, left, right, value_of(work.nodes, node))


@inline
def _regroups(work: Work, op: int, right: int) -> bool:
    """Even where order counts, a-(b-c) is written a-b+c."""
    return op < POW and not may_follow(work, op, right)


@routine
def signless(nodes: Nodes, node: int) -> int:
    """An expression with the size of each step for its value, and its sums turned round to fit."""
    last, value = nodes.steps[node], value_of(nodes, node)
    op = last.op
    if op == CARD:
        return node if value[0] >= 0 else add_number(nodes, magnitude(value), 1)
    left = signless(nodes, last.left)
    if WIDE and op == NEG:
        return left
    right = left if is_unary(op) else signless(nodes, last.right)
    if run_of(op) == ADD:
        same_signs = (nodes.nums[last.left] < 0) == (nodes.nums[last.right] < 0)
        op = ADD if same_signs == (op == ADD) else SUB
        if compare(value_of(nodes, left), value_of(nodes, right)) < 0:
            left, right = right, left
    return add_step(nodes, op, left, right, magnitude(value))


@wide_routine
def _needs_no_sign(nodes: Nodes, node: int) -> bool:
    last = nodes.steps[node]
    if last.op == CARD:
        return nodes.nums[node] >= 0
    if last.op == NEG or (last.op == POW and nodes.nums[last.right] < 0):
        return False
    if not _needs_no_sign(nodes, last.left):
        return False
    return is_unary(last.op) or _needs_no_sign(nodes, last.right)


@routine
def negated(work: Work, node: int) -> int:
    """The negative of an expression that holds a subtraction: its first one is turned round."""
    last = work.nodes.steps[node]
    op, left, right = last.op, last.left, last.right
    if op == SUB:
        return merged(work, SUB, right, left, False)
    if work.nodes.steps[left].subs:
        return merged(work, SUB if op == ADD else op, negated(work, left), right, False)
    if op == ADD:
        return merged(work, SUB, negated(work, right), left, False)
    return merged(work, op, left, negated(work, right), False)


@routine
def written(work: Work, node: int) -> int:
    """One solution as it is shown. An unsigned hand goes below 0 only for a negative target."""
    arithmetic = work.arithmetic
    if WIDE and not arithmetic.unsigned:
        may_turn = has(arithmetic, ADD) and has(arithmetic, SUB) and not arithmetic.ordered
        if may_turn and work.nodes.nums[node] >= 0 and _needs_no_sign(work.nodes, node):
            node = signless(work.nodes, node)
    if not (arithmetic.unsigned and arithmetic.negatives):
        return tidied(work, node)
    tidy = tidied(work, signless(work.nodes, node))
    return negated(work, tidy) if work.nodes.nums[node] < 0 else tidy
