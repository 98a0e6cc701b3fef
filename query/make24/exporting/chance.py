"""Seeded choices that are the same on any machine, with any DuckDB and any number of cores.

A draw is the MD5 of a purpose, the seed and what is drawn for, as hex. Draws compare as text.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.storage.views import literal

_DIGITS = 16


def draw(purpose: str, seed: int, text: str) -> str:
    """SQL for the draw of the SQL expression `text`."""
    return f"md5({literal(f'{purpose} {seed} ')} || {text})"


def bound(share: Fraction | float) -> str:
    """The text that this share of all draws comes before.

    >>> bound(0.25), bound(1)
    ('4000000000000000', 'g')
    """
    return "g" if share >= 1 else f"{int(share * 16**_DIGITS):0{_DIGITS}x}"


def split_of(hand: str, shares: Mapping[str, Fraction], seed: int) -> str:
    """SQL for the place in `shares` of a hand's split. The order of the names does not sway it."""
    if len(shares) == 1:
        return "0"
    names, chance = sorted(shares), draw("split", seed, hand)
    cases = (
        f"WHEN {chance} < '{bound(end)}' THEN {list(shares).index(name)}"
        for name, end in zip(names, accumulate(map(shares.__getitem__, names)), strict=True)
    )
    return f"CASE {' '.join(cases)} END"


def shuffle_key(row: str, seed: int) -> str:
    """SQL for the number that `shuffled` takes for a row."""
    return f"('0x' || left({draw('shuffle', seed, row)}, {_DIGITS}))::UBIGINT"


def shuffled(lists: pa.Array, keys: pa.Array) -> pa.Array:
    """Each list in the order that its key gives."""
    rows = pc.list_parent_indices(lists).to_numpy()
    offsets = lists.offsets.to_numpy() - lists.offsets[0].as_py()
    places = (np.arange(len(rows)) - offsets[rows]).astype(np.uint64)
    # SplitMix64, written out because NumPy's generators may change between versions.
    noise = keys.to_numpy()[rows] + places * np.uint64(0x9E3779B97F4A7C15)
    noise = (noise ^ (noise >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    noise = (noise ^ (noise >> 27)) * np.uint64(0x94D049BB133111EB)
    order = np.argsort((rows.astype(np.uint64) << 32) | (noise >> 32), kind="stable")
    return pa.ListArray.from_arrays(offsets, lists.flatten().take(order))
