"""Finding a value in a table: a Bloom filter, and behind it a hash index."""

from make24_engine.kernels.exact import Pair, compare, hashed, is_anything
from make24_engine.kernels.nodes import value_of
from make24_engine.kernels.work import WORDS_TAKEN, Table, Tables, Work
from make24_engine.native import NONE, HaltError, add_shared, float_bits, inline, prefetch, routine

BUCKETS_PER_WORD = 4
_NODES_PER_WORD = 4
OCTAVES = 32
_LOWEST_EXPONENT = 1023 - 10


@inline
def octave(value: float) -> int:
    """Which power of two a value is in. The first and the last take all that is beyond them."""
    return min(max((float_bits(value) >> 52) - _LOWEST_EXPONENT, 0), OCTAVES - 1)


@routine
def add_index(work: Work, table: Table) -> None:
    tables, words = work.tables, 1
    while words * _NODES_PER_WORD < table.end - table.start:
        words *= 2
    first = add_shared(tables.taken, WORDS_TAKEN, words)
    if first + words > tables.words.room:
        raise HaltError
    table.first_word, table.words = first, words
    for word in range(first, first + words):
        tables.words[word] = 0
    for bucket in range(first * BUCKETS_PER_WORD, (first + words) * BUCKETS_PER_WORD):
        tables.heads[bucket] = NONE
    for node in range(table.end - 1, table.start - 1, -1):
        code = hashed(value_of(work.nodes, node))
        tables.words[_word(table, code)] |= _bits(code)
        tables.links[node] = tables.heads[_bucket(table, code)]
        tables.heads[_bucket(table, code)] = node


@inline
def may_hold(tables: Tables, table: Table, value: Pair) -> bool:
    """False if the table has neither the value nor its negative."""
    code = hashed(value)
    return tables.words[_word(table, code)] & _bits(code) == _bits(code)


@inline
def next_match(work: Work, table: Table, value: Pair, after: int) -> int:
    """The next node that has the value, or NONE when there are no more. Start after NONE."""
    if is_anything(value):
        node = max(after + 1, table.start)
        return node if node < table.end else NONE
    tables = work.tables
    node = tables.heads[_bucket(table, hashed(value))] if after == NONE else tables.links[after]
    while node != NONE and compare(value_of(work.nodes, node), value) != 0:
        node = tables.links[node]
    return node


@inline
def prefetch_match(work: Work, table: Table, value: Pair) -> None:
    node = work.tables.heads[_bucket(table, hashed(value))]
    prefetch(work.nodes.nums, node)
    prefetch(work.nodes.dens, node)
    prefetch(work.nodes.steps, node)
    prefetch(work.tables.links, node)
    prefetch(work.cores.remembered, node)


@inline
def _word(table: Table, code: int) -> int:
    return table.first_word + ((code >> 20) & (table.words - 1))


@inline
def _bucket(table: Table, code: int) -> int:
    return _word(table, code) * BUCKETS_PER_WORD + ((code >> 18) & 3)


@inline
def _bits(code: int) -> int:
    return 1 << (code & 63) | 1 << ((code >> 6) & 63) | 1 << ((code >> 12) & 63)
