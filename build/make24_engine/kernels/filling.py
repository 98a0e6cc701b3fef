"""Makes the table of a sub-hand from the tables of its parts."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import (
    ADD,
    DIV,
    MUL,
    SUB,
    Fraction,
    calculate,
    compare,
    hashed,
    is_whole,
)
from make24_engine.kernels.forms import Arithmetic, allows, has, in_order
from make24_engine.kernels.hands import SubHands, is_smaller, list_rights, pick_up
from make24_engine.kernels.jit import Array, Record, counter, inline, kernel, routine, unsigned
from make24_engine.kernels.nodes import Nodes, add_card, add_step, value_of
from make24_engine.kernels.tables import Tables, add_index, table_of

# The first way to a value is kept. Trying - before + and / before *, with small right operands
# first, means that it needs no rearranging: had it the shape a-(b+c) or (a-b)+c, then (a-b)-c or
# (a+c)-b would have come sooner.
OP_ORDER = (SUB, ADD, DIV, MUL)

MOST_NODES = 2**16 - 1
"""In one table: five cards have under 16,000 values, each kept twice at most; four cards have
7,680 expressions."""

_FIND = np.dtype(
    [
        ("num", np.float64),
        ("den", np.float64),
        ("left", np.int32),
        ("right", np.int32),
        ("op", np.int8),
        ("subtracts", np.bool_),
    ],
    align=True,
)


class Filling(NamedTuple):
    finds: Array
    """The steps found for the table in hand."""
    found: Array
    slots: Array
    """A hash table of `finds`, counted from 1."""
    rights: Array
    words_used: Array


def new_filling() -> Filling:
    finds, slots = np.empty(MOST_NODES, _FIND), np.empty(2**17, np.uint16)
    return Filling(finds, counter(), slots, np.empty(256, np.int64), counter())


@kernel
def fill(
    tables: Tables,
    arithmetic: Arithmetic,
    sub_hands: SubHands,
    values: Array,
    hands: Array,
    work: Filling,
    chunk: Tables,
    base: tuple[int, int],
) -> int:
    """Put the tables of as many hands as fit in `chunk`, and return how many that is.

    The chunk will follow `base` nodes and words. The tables of smaller hands must be complete.
    """
    chunk.nodes.used[0] = work.words_used[0] = 0
    for row in range(len(hands)):
        if chunk.nodes.used[0] + MOST_NODES > len(chunk.nodes.num) - row:
            return row
        mask = pick_up(sub_hands, hands[row])
        fill_table(tables, arithmetic, sub_hands, mask, values[hands[row, 0]], work, chunk)
        table = table_of(tables, arithmetic, sub_hands, mask)
        table.start += base[0]
        table.middle += base[0]
        table.end += base[0]
        table.first_word += base[1]
    return len(hands)


@routine
def fill_table(
    tables: Tables,
    arithmetic: Arithmetic,
    sub_hands: SubHands,
    mask: int,
    card: int,
    work: Filling,
    out: Tables,
) -> None:
    """Add a sub-hand's table to `out`, with an index if `out` has room for one."""
    table = table_of(tables, arithmetic, sub_hands, mask)
    table.start = out.nodes.used[0]
    if mask & (mask - 1) == 0:
        table.middle = add_card(out.nodes, float(card)) + 1
    else:
        first = _find_steps(tables, arithmetic, sub_hands, mask, work)
        for whole in (True, False):
            table.middle = out.nodes.used[0]
            for find in work.finds[first : work.found[0] if whole or arithmetic.fractions else 0]:
                if (find.den == 1) == whole:
                    value = find.num, find.den
                    add_step(out.nodes, tables.nodes, find.op, find.left, find.right, value)
    table.end = out.nodes.used[0]
    if len(out.words):
        work.words_used[0] = add_index(out, table, work.words_used[0])


@inline
def _find_steps(
    tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, mask: int, work: Filling
) -> int:
    """List a sub-hand's last steps in `finds`, and return where they begin."""
    rights = work.rights[: list_rights(sub_hands, mask, work.rights)]
    pairs = work.found[0] = 0
    for right in rights:
        a = table_of(tables, arithmetic, sub_hands, mask ^ right)
        b = table_of(tables, arithmetic, sub_hands, right)
        pairs += (a.end - a.start + 1) * (b.end - b.start + 1)
    slots = work.slots[: _clear(work.slots, 0 if arithmetic.every else 4 * pairs)]
    # What fewer cards make is then no use: marking it as found keeps it out of the table.
    for right in rights[: len(rights) * arithmetic.fewest]:
        part = table_of(tables, arithmetic, sub_hands, right)
        for node in range(part.start, part.end):
            subtracts = arithmetic.subtracting and tables.nodes.steps[node].subs > 0
            _is_new(work, slots, value_of(tables.nodes, node), subtracts)
    first = work.found[0]
    for op in OP_ORDER:
        for right in rights[: len(rights) * has(arithmetic, op)]:
            if arithmetic.every or op in (SUB, DIV) or is_smaller(sub_hands, right, mask ^ right):
                a = table_of(tables, arithmetic, sub_hands, mask ^ right)
                b = table_of(tables, arithmetic, sub_hands, right)
                _try_steps(tables.nodes, arithmetic, op, a, b, work, slots)
    return first


@inline
def _clear(slots: Array, wanted: int) -> int:
    """Empty a power of two of the slots, and return how many."""
    size = 1
    while size < min(wanted, len(slots)):
        size *= 2
    for i in range(size):
        slots[i] = 0
    return size


@inline
def _try_steps(
    nodes: Nodes,
    arithmetic: Arithmetic,
    op: int,
    lefts: Record,
    rights: Record,
    work: Filling,
    slots: Array,
) -> None:
    for right in range(rights.start, rights.end):
        for left in range(lefts.start, lefts.end):
            value = calculate(op, value_of(nodes, left), value_of(nodes, right))
            if not allows(arithmetic, value):
                continue
            if arithmetic.every:
                if not in_order(nodes, arithmetic, op, left, right):
                    continue
                _add_find(work, value, False)
            else:
                subtracts = arithmetic.subtracting and (
                    op == SUB or nodes.steps[left].subs + nodes.steps[right].subs > 0
                )
                if not _is_new(work, slots, value, subtracts):
                    continue
            find = work.finds[unsigned(work.found[0] - 1)]
            find.op, find.left, find.right = op, left, right


@inline
def _is_new(work: Filling, slots: Array, value: Fraction, subtracts: bool) -> bool:
    """Whether a value has not been found before. If so, it becomes the last of `finds`."""
    at = hashed(value) & (len(slots) - 1)
    while slots[unsigned(at)]:
        find = work.finds[unsigned(slots[unsigned(at)] - 1)]
        if compare((find.num, find.den), value) == 0 and find.subtracts == subtracts:
            return False
        at = (at + 1) & (len(slots) - 1)
    _add_find(work, value, subtracts)
    slots[unsigned(at)] = work.found[0]
    return True


@inline
def _add_find(work: Filling, value: Fraction, subtracts: bool) -> None:
    find, whole = work.finds[unsigned(work.found[0])], is_whole(value)
    find.num, find.den = value[0] / value[1] if whole else value[0], 1.0 if whole else value[1]
    find.subtracts = subtracts
    work.found[0] += 1
