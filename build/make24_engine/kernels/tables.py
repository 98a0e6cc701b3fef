"""The shared tables: what each small sub-hand can make, with a hash index by value."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import ADD, DIV, MUL, SUB, Fraction, bucket, calculate, compare
from make24_engine.kernels.forms import Arithmetic, allows, has, in_order
from make24_engine.kernels.hands import SubHands, is_smaller, list_rights, pick_up
from make24_engine.kernels.jit import Array, Record, counter, inline, kernel, signed, unsigned
from make24_engine.kernels.nodes import Nodes, add_card, add_step, new_nodes, value_of

TABLE = np.dtype(
    [("start", np.int32), ("end", np.int32), ("buckets", np.int64), ("shift", np.int64)]
)

# The first way to a value is kept. Trying - before + and / before *, with small right operands
# first, means that it needs no rearranging: had it the shape a-(b+c) or (a-b)+c, then (a-b)-c or
# (a+c)-b would have come sooner.
OP_ORDER = (SUB, ADD, DIV, MUL)

# Five cards have under 15,000 values, each kept at most twice; four have 7,680 expressions.
_MOST_NODES = 2**16 - 1
_MOST_BUCKET_BITS = 17


class Tables(NamedTuple):
    nodes: Nodes
    directory: Array
    """A TABLE at [fractions, place]."""
    heads: Array
    """For each bucket, its newest node, counted from 1 within the table; 0 if it is empty."""
    older: Array
    """For each node, the one before it in its bucket, counted likewise."""


class Chunk(NamedTuple):
    """New tables, on their way to the end of the old ones."""

    nodes: Nodes
    heads: Array
    older: Array
    buckets_used: Array
    rights: Array


def new_chunk() -> Chunk:
    capacity = 2 * _MOST_NODES
    heads = np.empty(8 << _MOST_BUCKET_BITS, np.uint16)
    older = np.empty(capacity, np.uint16)
    return Chunk(new_nodes(capacity), heads, older, counter(), np.empty(256, np.int64))


@inline
def table_of(tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, mask: int) -> Record:
    place = sub_hands.places[unsigned(mask)]
    return tables.directory[unsigned(arithmetic.fractions), unsigned(place)]


@inline
def head_of(tables: Tables, table: Record, value: Fraction) -> int:
    return signed(tables.heads[unsigned(table.buckets + bucket(value, table.shift))])


@kernel
def fill(
    tables: Tables,
    arithmetic: Arithmetic,
    sub_hands: SubHands,
    values: Array,
    hands: Array,
    chunk: Chunk,
    base: tuple[int, int],
) -> int:
    """Make the tables of as many hands as fit in the chunk, and return how many that is.

    The chunk will follow `base` nodes and buckets. The tables of smaller hands must be complete.
    """
    chunk.nodes.used[0] = chunk.buckets_used[0] = 0
    for row in range(len(hands)):
        room = len(chunk.heads) - chunk.buckets_used[0]
        if chunk.nodes.used[0] > _MOST_NODES or room < 1 << _MOST_BUCKET_BITS:
            return row
        mask = pick_up(sub_hands, hands[row])
        splits = list_rights(sub_hands, mask, chunk.rights)
        table = table_of(tables, arithmetic, sub_hands, mask)
        _open(chunk, table, _pairs(tables, arithmetic, sub_hands, mask, chunk.rights[:splits]))
        if mask == 1:
            _index(chunk, table, add_card(chunk.nodes, float(values[hands[row, 0]])))
        for op in OP_ORDER:
            for right in chunk.rights[: splits * has(arithmetic, op)]:
                either_way = op in (ADD, MUL) and not arithmetic.every
                if not either_way or is_smaller(sub_hands, right, mask ^ right):
                    lefts = table_of(tables, arithmetic, sub_hands, mask ^ right)
                    rights = table_of(tables, arithmetic, sub_hands, right)
                    _add_steps(tables.nodes, arithmetic, op, lefts, rights, chunk, table)
        table.start += base[0]
        table.end = chunk.nodes.used[0] + base[0]
        table.buckets += base[1]
    return len(hands)


@inline
def _pairs(
    tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, mask: int, rights: Array
) -> int:
    pairs = 0
    for right in rights:
        a = table_of(tables, arithmetic, sub_hands, mask ^ right)
        b = table_of(tables, arithmetic, sub_hands, right)
        pairs += (a.end - a.start) * (b.end - b.start)
    return pairs


@inline
def _open(chunk: Chunk, table: Record, pairs: int) -> None:
    """Start a table, with buckets so many that most lookups end at an empty one."""
    bits = 5
    while 1 << bits < 8 * pairs and bits < _MOST_BUCKET_BITS:
        bits += 1
    table.start, table.buckets, table.shift = chunk.nodes.used[0], chunk.buckets_used[0], 64 - bits
    chunk.buckets_used[0] += 1 << bits
    heads = chunk.heads[table.buckets : chunk.buckets_used[0]]
    for i in range(len(heads)):
        heads[i] = 0


@inline
def _add_steps(
    nodes: Nodes,
    arithmetic: Arithmetic,
    op: int,
    lefts: Record,
    rights: Record,
    chunk: Chunk,
    table: Record,
) -> None:
    for right in range(rights.start, rights.end):
        for left in range(lefts.start, lefts.end):
            value = calculate(op, value_of(nodes, left), value_of(nodes, right))
            if not allows(arithmetic, value):
                continue
            if arithmetic.every:
                wanted = in_order(nodes, arithmetic, op, left, right)
            else:
                subtracts = arithmetic.subtracting and (
                    op == SUB or nodes.steps[left].subs + nodes.steps[right].subs > 0
                )
                wanted = not _holds(chunk, table, value, arithmetic.subtracting, subtracts)
            if wanted:
                _index(chunk, table, add_step(chunk.nodes, nodes, op, left, right, value))


@inline
def _holds(chunk: Chunk, table: Record, value: Fraction, matters: bool, subtracts: bool) -> bool:
    """Whether the new table has this value yet: with or without a subtraction, if that matters."""
    entry = chunk.heads[unsigned(table.buckets + bucket(value, table.shift))]
    while entry:
        node = table.start + entry - 1
        if compare(value_of(chunk.nodes, node), value) == 0 and (
            not matters or (chunk.nodes.steps[node].subs > 0) == subtracts
        ):
            return True
        entry = chunk.older[unsigned(node)]
    return False


@inline
def _index(chunk: Chunk, table: Record, node: int) -> None:
    at = unsigned(table.buckets + bucket(value_of(chunk.nodes, node), table.shift))
    chunk.older[unsigned(node)] = chunk.heads[at]
    chunk.heads[at] = node - table.start + 1
