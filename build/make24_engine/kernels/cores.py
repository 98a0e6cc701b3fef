"""Take the padding out of an expression: the twin of `game.forms.core`.

Cores are interned, so two solutions are of one class exactly when their cores have one number.
"""

from make24_engine.kernels.exact import (
    ADD,
    CARD,
    ONE,
    POW,
    ZERO,
    Pair,
    calculate,
    compare,
    hashed,
    inverse,
    is_unary,
    run_of,
)
from make24_engine.kernels.forms import add_members
from make24_engine.kernels.nodes import add_number, add_step, op_of, value_of
from make24_engine.kernels.work import EPOCH_STEP, Cores, Nodes, RunMember, Work
from make24_engine.native import NONE, WIDE, inline, routine, scatter


@inline
def forget(cores: Cores) -> None:
    """Between puzzles, start afresh if the cores are growing out of the processor's cache."""
    if cores.nodes.steps.used > cores.nodes.steps.room // 2:
        cores.epoch += EPOCH_STEP
        cores.nodes.steps.used = 0
        for i in range(cores.slots.room):
            cores.slots[i] = 0


@routine
def is_bare(nodes: Nodes, node: int) -> bool:
    """Whether an expression in standard order has no padding, and no other such spelling."""
    last = nodes.steps[node]
    while last.op != CARD:
        run, value = run_of(last.op), value_of(nodes, node)
        left, right = value_of(nodes, last.left), value_of(nodes, last.right)
        neutral = ZERO if run == ADD else ONE
        if value[0] == 0 or value[0] == value[1] or _is_either(left, right, neutral):
            return False
        earlier = nodes.steps[last.left]
        neighbour = earlier.right if earlier.op == last.op else last.left
        if compare(value_of(nodes, neighbour), right) == 0 and (
            op_of(nodes, neighbour) != CARD or op_of(nodes, last.right) != CARD
        ):
            return False
        if run_of(earlier.op) == run and _has_part(
            nodes, run, last.left, _undone(last.op, neutral, right)
        ):
            return False
        if op_of(nodes, last.right) != CARD and not is_bare(nodes, last.right):
            return False
        node, last = last.left, earlier
    return True


@inline
def _is_either(a: Pair, b: Pair, value: Pair) -> bool:
    return compare(a, value) == 0 or compare(b, value) == 0


@routine
def _has_part(nodes: Nodes, run: int, node: int, wanted: Pair) -> bool:
    """Whether some members of a run are together worth what is wanted."""
    last = nodes.steps[node]
    if run_of(last.op) != run:
        return compare(value_of(nodes, node), wanted) == 0
    rest = _undone(last.op, wanted, value_of(nodes, last.right))
    return (
        compare(rest, ZERO if run == ADD else ONE) == 0
        or _has_part(nodes, run, last.left, wanted)
        or _has_part(nodes, run, last.left, rest)
    )


@inline
def _undone(op: int, result: Pair, right: Pair) -> Pair:
    """The left operand that would give a result."""
    run = run_of(op)
    return calculate(inverse(run) if op == run else run, result, right)


@routine
def core(work: Work, node: int) -> int:
    cores, members, last = work.cores, work.members, work.nodes.steps[node]
    value = value_of(work.nodes, node)
    if value[0] == 0 or value[0] == value[1]:
        result = _number(cores, ZERO if value[0] == 0 else ONE)
    elif last.op == CARD:
        result = _number(cores, value)
    elif WIDE and last.op >= POW:
        left = core(work, last.left)
        right = left if is_unary(last.op) else core(work, last.right)
        padded = compare(value_of(cores.nodes, left), value) == 0
        result = left if padded else _step(work, last.op, left, right, value)
    else:
        run, first = run_of(last.op), members.used
        add_members(work.nodes, members, run, node, True)
        middle = members.used
        for i in range(first, middle):
            part = _recalled(cores, members[i].node)
            part = core(work, members[i].node) if part < 0 else part
            add_members(cores.nodes, members, run, part, members[i].forward)
        result = _reduced(work, run, middle)
        members.used = first
    if node < cores.remembered.room:
        cores.remembered[node] = cores.epoch + result
    return result


@inline
def _recalled(cores: Cores, node: int) -> int:
    """Negative if the node's core is not known."""
    return cores.remembered[node] - cores.epoch if node < cores.remembered.room else NONE


@inline
def _reduced(work: Work, run: int, first: int) -> int:
    """The core of a run whose members, from `first` on, are cores already."""
    nodes, count = work.cores.nodes, _sort_without_neutrals(work, run, first)
    # Two members that netted to nothing would make the run worth 0 or 1.
    kept = _fewest_cards(work, run, first, count) if count > 2 else (1 << count) - 1
    result = NONE
    for i in range(count):
        member = work.members[first + i]
        if not (kept >> (count - 1 - i)) & 1:
            continue
        if result == NONE and member.forward:
            result = member.node
            continue
        op, left = (
            run if member.forward else inverse(run),
            _number(work.cores, ONE) if result == NONE else result,
        )
        value = calculate(op, value_of(nodes, left), value_of(nodes, member.node))
        result = _step(work, op, left, member.node, value)
    return result


@inline
def _sort_without_neutrals(work: Work, run: int, first: int) -> int:
    nodes, members, end = work.cores.nodes, work.members, first
    for i in range(first, members.used):
        node, forward, at = members[i].node, members[i].forward, end
        if nodes.nums[node] != (0 if run == ADD else nodes.dens[node]):
            while at > first and _goes_before(nodes, node, forward, members[at - 1]):
                members[at].node, members[at].forward = (
                    members[at - 1].node,
                    members[at - 1].forward,
                )
                at -= 1
            members[at].node, members[at].forward = node, forward
            end += 1
    return end - first


@inline
def _fewest_cards(work: Work, run: int, first: int, count: int) -> int:
    """The members to keep, as bits with the first member highest."""
    nodes, choices = work.cores.nodes, work.cores.choices
    choices[0].num, choices[0].den = ZERO if run == ADD else ONE
    for bit in range(count):
        member = work.members[first + count - 1 - bit]
        op, value = run if member.forward else inverse(run), value_of(nodes, member.node)
        for without in range(1 << bit):
            old, new = choices[without], choices[without + (1 << bit)]
            new.num, new.den = calculate(op, (old.num, old.den), value)
            new.cards = old.cards + nodes.steps[member.node].cards
            work.declined |= WIDE and new.den == 0
    best = everything = (1 << count) - 1
    total = choices[everything].num, choices[everything].den
    for kept in range(1, everything):
        choice = choices[kept]
        if compare((choice.num, choice.den), total) == 0 and choice.cards < choices[best].cards:
            best = kept
    return best


@inline
def _goes_before(nodes: Nodes, a: int, forward: bool, other: RunMember) -> bool:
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
def _number(cores: Cores, value: Pair) -> int:
    at = hashed(value) & (cores.slots.room - 1)
    while cores.slots[at]:
        node = cores.slots[at] - 1
        if op_of(cores.nodes, node) == CARD and value_of(cores.nodes, node) == value:
            return node
        at = (at + 1) & (cores.slots.room - 1)
    cores.slots[at] = add_number(cores.nodes, value, 1) + 1
    return cores.slots[at] - 1


@inline
def _step(work: Work, op: int, left: int, right: int, value: Pair) -> int:
    cores = work.cores
    work.declined |= WIDE and value[1] == 0
    at = scatter((left * 1_000_003 + right) * 16 + op) & (cores.slots.room - 1)
    while cores.slots[at]:
        node = cores.slots[at] - 1
        last = cores.nodes.steps[node]
        same = (last.op == op) & (last.left == left) & (last.right == right)
        # 2^3 and 2^(-3) have the same operands here.
        if same and (not WIDE or compare(value_of(cores.nodes, node), value) == 0):
            return node
        at = (at + 1) & (cores.slots.room - 1)
    cores.slots[at] = add_step(cores.nodes, op, left, right, value) + 1
    return cores.slots[at] - 1
