"""A database's unsolvable puzzles, each with why it is so."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import Any

from make24.solving.why import WHY_KEYS, Why, explained, stock_of
from make24.storage.duck import duckdb
from make24.storage.session import Session
from make24.storage.store import Store
from make24_engine.game.cards import Hand

_BATCH_ROWS = 10_000


def explained_rows(
    rows: Iterable[tuple[Any, ...]], store: Store, timeout: float | None
) -> Iterator[tuple[tuple[Any, ...], Why]]:
    """For a stream of rows that begin with `hand` and `target`."""
    spec, (rows, ahead) = store.spec, tee(rows)
    puzzles = ((_stored_hand(hand), target) for hand, target, *_ in ahead)
    whys = explained(puzzles, spec.rules, stock_of(spec), timeout, spec)
    for row, why in zip(rows, whys, strict=True):
        hand, target, *_ = row
        store.check_closest(_stored_hand(hand), target, why.closest)
        yield row, why


def explained_relation(
    session: Session, query: str, store: Store, timeout: float | None
) -> duckdb.DuckDBPyRelation:
    """The rows of `unsolvable_sql` and their `WHY_KEYS`, worked out now and kept in memory."""
    import pyarrow as pa

    columns, rows = session.rows(query)
    words, pairs = pa.list_(pa.string()), pa.list_(pa.list_(pa.int64()))
    types = [pa.string(), *(pa.int64() for _ in columns[1:]), pa.int64(), words, pairs, words]
    schema = pa.schema(zip([*columns, *WHY_KEYS], types, strict=True))
    cells = ((*row, *why.cells) for row, why in explained_rows(rows, store, timeout))
    batches = []
    while batch := list(islice(cells, _BATCH_ROWS)):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema))
    return session.connection.from_arrow(pa.Table.from_batches(batches, schema))


def _stored_hand(text: str) -> Hand:
    return tuple(map(int, text.split()))
