"""Reads single puzzles from a database, a block of neighbours at a time."""

import os
import threading
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

from make24.storage.duck import duckdb
from make24.storage.session import bare_connection
from make24.storage.store import Store
from make24.storage.views import parquet, puzzle_columns
from make24_engine.game.cards import Hand, hand_text
from make24_engine.interrupts import interrupts_kept
from make24_engine.spec import deck_of, target_index

# A query costs as much as fetching this many rows, so each brings that many.
_BLOCK_ROWS = 2048
_CACHED_BLOCKS = 128
_CACHED_PUZZLES = 2**12

_Rows: TypeAlias = list[tuple[Any, ...]]


class StoredPuzzle(NamedTuple):
    solvable: bool
    solution: str | None
    """None too where verdicts alone are stored."""
    n_solutions: int | None
    difficulty: float | None


class Lookup:
    """A file is hashed before it is read, and a solution is worked out again before it is given."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._spec = store.spec
        self._deck = deck_of(store.spec)
        self._lock = threading.Lock()
        self._block = lru_cache(_CACHED_BLOCKS)(self._read_block)
        self._puzzle = lru_cache(_CACHED_PUZZLES)(self._read_puzzle)

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()

    def puzzle(self, hand: Hand, target: int) -> StoredPuzzle | None:
        """None if the database does not hold the puzzle."""
        return self._puzzle(hand, target)

    def _read_puzzle(self, hand: Hand, target: int) -> StoredPuzzle | None:
        hand_id = self._deck.hand_id(hand)
        index = target_index(self._spec, target)
        if hand_id is None or index is None:
            return None
        shard, place = divmod(hand_id, self.store.manifest.hands_per_shard)
        row = self._row("puzzles", shard, place * len(self._spec.target_values) + index)
        if row is None or row[:2] != (hand_id, target):
            raise self.store.damaged(f"the row for {hand_text(hand)} is missing")
        solvable, solution, n_solutions, difficulty = row[2:]
        stored_hand = None if solvable else self._stored_hand(shard, place)
        self.store.check_row(hand, solvable=solvable, solution=solution, stored_hand=stored_hand)
        if solution is not None:
            solution = self.store.checked(solution, hand, target)
        return StoredPuzzle(solvable, solution, n_solutions, difficulty)

    def solutions(self, hand: Hand, target: int, count: int) -> list[str]:
        """The distinct solutions of a puzzle that is known to be here, and to have `count`."""
        hand_id = self._deck.hand_id(hand)
        assert hand_id is not None
        rows = self._read(
            "solutions",
            hand_id // self.store.manifest.hands_per_shard,
            "expression",
            f"hand_id = {hand_id} AND target = {target}",
        )
        if len(rows) != count:
            raise self.store.damaged(f"solutions of {hand_text(hand)} are missing")
        return [self.store.checked(text, hand, target) for (text,) in rows]

    def _stored_hand(self, shard: int, place: int) -> str | None:
        row = self._row("hands", shard, place)
        return None if row is None else row[0]

    def _row(self, dataset: str, shard: int, number: int) -> tuple[Any, ...] | None:
        block, place = divmod(number, _BLOCK_ROWS)
        rows = self._block(dataset, shard, block)
        return rows[place] if place < len(rows) else None

    def _read_block(self, dataset: str, shard: int, block: int) -> _Rows:
        first = block * _BLOCK_ROWS
        last = first + _BLOCK_ROWS - 1
        answers = puzzle_columns(self.store, "solvable", "solution", "n_solutions", "difficulty")
        columns = {"hands": "hand", "puzzles": f"hand_id, target, {answers}"}
        condition = f"file_row_number BETWEEN {first} AND {last}"
        return self._read(dataset, shard, columns[dataset], condition)

    @interrupts_kept()
    def _read(self, dataset: str, shard: int, columns: str, condition: str) -> _Rows:
        part = self.store.manifest.parts_of(dataset)[shard]
        self.store.check_hashes([part])
        query = (
            f"SELECT {columns} FROM {parquet([self.store.folder / part.path])} WHERE {condition}"
        )
        try:
            with self._lock:
                return self._connection.execute(query).fetchall()
        except (duckdb.Error, UnicodeDecodeError):
            raise self.store.damaged(f"{part.path} cannot be read") from None

    @cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        return bare_connection()


def kept_lookup(store: Store) -> Lookup:
    """Kept open between calls. A forked process gets its own, as it cannot share a connection."""
    return _lookup_in(store, os.getpid())


@lru_cache(maxsize=32)
def _lookup_in(store: Store, _process: int) -> Lookup:
    return Lookup(store)
