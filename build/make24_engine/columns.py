"""Stored rows in memory: Arrow columns and NumPy arrays, and views of each as the other.

The views copy no numbers, where Arrow's own conversions would copy each column that has a NULL.
"""

import math
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from make24_engine.game.cards import Hand
from make24_engine.spec import Spec

NumPyArray: TypeAlias = Any
Columns: TypeAlias = dict[str, pa.Array]


class Solved(NamedTuple):
    """The stored columns for some hands, but for their keys. The next batch overwrites them."""

    hands: int
    puzzles: Columns
    solutions: Columns


class PuzzleColumns(NamedTuple):
    """Rows of puzzles, in any order, of which many may have the same hand."""

    hands: list[Hand]
    hand_of_row: NumPyArray
    """Indexes of `hands`."""
    targets: NumPyArray
    game: Spec
    """The one that the hands are likeliest to come from. It changes no answer, only the speed."""

    def take(self, rows: NumPyArray) -> "PuzzleColumns":
        """Some of the rows, with only the hands that they have."""
        hand_of_row = self.hand_of_row[rows]
        is_held = np.bincount(hand_of_row) > 0
        hands = list(compress(self.hands, is_held.tolist()))
        return PuzzleColumns(
            hands, (is_held.cumsum() - 1)[hand_of_row], self.targets[rows], self.game
        )

    def by_hand(self, rows: NumPyArray) -> Iterator[tuple[Hand, NumPyArray]]:
        """Each hand that some rows have, with those that have it."""
        rows = rows[self.hand_of_row[rows].argsort()]
        start = 0
        for hand, count in zip(
            self.hands, np.bincount(self.hand_of_row[rows]).tolist(), strict=False
        ):
            if count:
                yield hand, rows[start : start + count]
                start += count


def pooled(shape: tuple[int, ...], kind: type = np.int64) -> NumPyArray:
    """An empty array from Arrow's pool, which uses memory again where NumPy would ask for more."""
    buffer = pa.allocate_buffer(math.prod(shape) * np.dtype(kind).itemsize)
    return np.frombuffer(buffer, kind).reshape(shape)


def column(values: NumPyArray, valid: NumPyArray | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == np.bool_ else pa.py_buffer(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bits(valid), data])


def text_column(
    letters: NumPyArray, offsets: NumPyArray, valid: NumPyArray | None = None
) -> pa.Array:
    buffers = [_bits(valid), pa.py_buffer(offsets), pa.py_buffer(letters)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def numbers_of(column: pa.Array, kind: type) -> NumPyArray:
    return np.frombuffer(column.buffers()[1] or b"", kind)[column.offset :][: len(column)]


def flags_of(column: pa.Array) -> NumPyArray:
    bits = np.unpackbits(np.frombuffer(column.buffers()[1] or b"", np.uint8), bitorder="little")
    return bits[column.offset :][: len(column)].view(np.bool_)


def in_row_order(
    parts: list[tuple[NumPyArray, pa.Array]], count: int, kind: pa.DataType
) -> pa.Array:
    """One column, from parts that each come with their rows' numbers. Any other row is NULL."""
    if not parts:
        return pa.nulls(count, kind)
    rows = np.concatenate([rows for rows, _ in parts])
    places = np.full(count, -1)
    places[rows] = np.arange(len(rows))
    return pa.concat_arrays([cells for _, cells in parts]).take(column(places, places >= 0))


def _bits(flags: NumPyArray | None) -> pa.Buffer | None:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))
