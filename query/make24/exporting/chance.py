"""Seeded choices that are the same on any machine, with any DuckDB and any number of cores.

A draw is the MD5 of a purpose, the seed and what is drawn for, as hex. Draws compare as text.
"""

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.storage.views import literal

_DIGITS = 16


def draw(purpose: str, seed: int, *values: str) -> str:
    """SQL for the draw of these SQL expressions, none of which may be NULL."""
    return f"md5(concat_ws(' ', {literal(f'{purpose} {seed}')}, {', '.join(values)}))"


def drawn(purpose: str, seed: int, value: object) -> str:
    """The same draw as SQL's, for a value that is known here."""
    return hashlib.md5(f"{purpose} {seed} {value}".encode(), usedforsecurity=False).hexdigest()


def bound(share: Fraction | float) -> str:
    """The text that this share of all draws comes before.

    >>> bound(0.25), bound(1)
    ('4000000000000000', 'g')
    """
    return "g" if share >= 1 else f"{int(share * 16**_DIGITS):0{_DIGITS}x}"


def keys_for(purpose: str, seed: int, count: int) -> list[np.uint64]:
    """That many random numbers of 64 bits."""
    return [np.uint64(int(drawn(purpose, seed, at)[:_DIGITS], 16)) for at in range(count)]


def mixed(noise: Any) -> Any:
    """SplitMix64's mixing, written out because NumPy's generators may change between versions."""
    noise = (noise ^ (noise >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (noise ^ (noise >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


def shuffle_key(identity: Sequence[str], seed: int) -> str:
    """SQL for the number that `shuffled` takes for a row."""
    return f"('0x' || left({draw('shuffle', seed, *identity)}, {_DIGITS}))::UBIGINT"


def shuffled(lists: pa.Array, keys: pa.Array) -> pa.Array:
    """Each list in the order that its key gives."""
    rows = pc.list_parent_indices(lists).to_numpy()
    offsets = lists.offsets.to_numpy() - lists.offsets[0].as_py()
    places = (np.arange(len(rows)) - offsets[rows]).astype(np.uint64)
    noise = mixed(keys.to_numpy()[rows] + places * np.uint64(0x9E3779B97F4A7C15))
    # One sort serves all the lists: by row in the high bits, and by noise in the low.
    ranks = (rows.astype(np.uint64) << np.uint64(32)) | (noise >> np.uint64(32))
    order = np.argsort(ranks, kind="stable")
    return pa.ListArray.from_arrays(offsets, lists.flatten().take(order))
