"""The shared tables: what each small sub-hand can make, with a hash index by value."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.exact import Fraction, compare, hashed
from make24_engine.kernels.forms import Arithmetic
from make24_engine.kernels.hands import SubHands
from make24_engine.kernels.jit import Array, Record, inline, signed, unsigned
from make24_engine.kernels.nodes import Nodes, new_nodes, value_of

TABLE = np.dtype(
    [
        # Its nodes: whole numbers from `start` to `middle`, then fractions.
        ("start", np.int32),
        ("middle", np.int32),
        ("end", np.int32),
        # Its words of the filter, a power of two of them.
        ("first_word", np.int32),
        ("word_mask", np.int32),
    ]
)

BUCKETS_PER_WORD = 4
_NODES_PER_WORD = 4


class Tables(NamedTuple):
    nodes: Nodes
    directory: Array
    """A TABLE at [fractions, place]."""
    words: Array
    """A Bloom filter. Most lookups miss, and it turns them away at the cost of one small read."""
    heads: Array
    """For each bucket, its newest node, counted from 1 within the table; 0 if it is empty."""
    older: Array
    """For each node, the one before it in its bucket, counted likewise."""


def new_tables(nodes: int, places: int, *, indexed: bool) -> Tables:
    """Empty, with room for so many nodes in all."""
    room = nodes if indexed else 0
    heads, older = np.empty(room * BUCKETS_PER_WORD, np.uint16), np.empty(room, np.uint16)
    directory = np.zeros((2, places), TABLE)
    return Tables(new_nodes(nodes), directory, np.empty(room, np.int64), heads, older)


@inline
def table_of(tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, mask: int) -> Record:
    place = sub_hands.places[unsigned(mask)]
    return tables.directory[unsigned(arithmetic.fractions), unsigned(place)]


@inline
def may_hold(tables: Tables, table: Record, value: Fraction) -> bool:
    code = hashed(value)
    return tables.words[_word(table, code)] & _bits(code) == _bits(code)


@inline
def first_match(tables: Tables, table: Record, value: Fraction) -> int:
    """The first node that has the value, counted from 1 within the table; 0 if none has."""
    if value[1] == 0:
        return signed(table.end - table.start)
    return _match_from(tables, table, value, tables.heads[_bucket(table, hashed(value))])


@inline
def next_match(tables: Tables, table: Record, value: Fraction, entry: int) -> int:
    if value[1] == 0:
        return entry - 1
    return _match_from(tables, table, value, tables.older[unsigned(table.start + entry - 1)])


@inline
def add_index(tables: Tables, table: Record, first_word: int) -> int:
    """Index a table whose nodes are in place, and return the next free word."""
    words = 1
    while words * _NODES_PER_WORD < table.end - table.start:
        words *= 2
    table.first_word, table.word_mask = first_word, words - 1
    for word in range(first_word, first_word + words):
        tables.words[unsigned(word)] = 0
        for bucket in range(word * BUCKETS_PER_WORD, (word + 1) * BUCKETS_PER_WORD):
            tables.heads[unsigned(bucket)] = 0
    for node in range(table.start, table.end):
        code = hashed(value_of(tables.nodes, node))
        tables.words[_word(table, code)] |= _bits(code)
        tables.older[unsigned(node)] = tables.heads[_bucket(table, code)]
        tables.heads[_bucket(table, code)] = node - table.start + 1
    return first_word + words


@inline
def _match_from(tables: Tables, table: Record, value: Fraction, head: int) -> int:
    entry = signed(head)
    while entry and compare(value_of(tables.nodes, table.start + entry - 1), value) != 0:
        entry = signed(tables.older[unsigned(table.start + entry - 1)])
    return entry


@inline
def _word(table: Record, code: int) -> int:
    return unsigned(table.first_word + ((code >> 20) & table.word_mask))


@inline
def _bucket(table: Record, code: int) -> int:
    return unsigned(signed(_word(table, code)) * BUCKETS_PER_WORD + ((code >> 18) & 3))


@inline
def _bits(code: int) -> int:
    return 1 << (code & 63) | 1 << ((code >> 6) & 63) | 1 << ((code >> 12) & 63)
