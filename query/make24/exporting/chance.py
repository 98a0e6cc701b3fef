"""Seeded choices that are the same on any machine, with any DuckDB and any number of cores.

A draw is the MD5 of a purpose, the seed and what is drawn for, as hex. Draws compare as text.
"""

import hashlib
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.storage.views import literal
from make24_engine.errors import InputError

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


def split_of(
    text: str, shares: Mapping[str, Fraction], seed: int, among: Sequence[int] = ()
) -> str:
    """SQL for the place in `shares` of a text's split. The order of the names does not sway it.

    Targets are too few to leave to chance: those that it is `among` are shared out exactly.
    """
    names = sorted(shares)
    if len(names) == 1:
        return "0"
    ends = [bound(end) for end in accumulate(shares[name] for name in names)]
    if among:
        if len(among) < len(names):
            raise InputError(
                f"--split-by target needs a target for each split, and there are {len(among)}."
            )
        draws = sorted(_digest(f"split {seed} {each}") for each in among)
        counts = [max(round(shares[name] * len(among)), 1) for name in names]
        while excess := sum(counts) - len(among):
            counts[counts.index(max(counts))] -= 1 if excess > 0 else -1
        ends = [draws[end] for end in accumulate(counts[:-1])]
    cases = (
        f"WHEN {draw('split', seed, text)} < '{end}' THEN {list(shares).index(name)}"
        for name, end in zip(names[:-1], ends, strict=False)
    )
    return f"CASE {' '.join(cases)} ELSE {list(shares).index(names[-1])} END"


def keys_for(purpose: str, seed: int, count: int) -> list[np.uint64]:
    return [np.uint64(int(_digest(f"{purpose} {seed} {at}")[:_DIGITS], 16)) for at in range(count)]


def mixed(noise: Any) -> Any:
    """SplitMix64's mixing, written out because NumPy's generators may change between versions."""
    noise = (noise ^ (noise >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (noise ^ (noise >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


def _digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def shuffle_key(row: str, seed: int) -> str:
    """SQL for the number that `shuffled` takes for a row."""
    return f"('0x' || left({draw('shuffle', seed, row)}, {_DIGITS}))::UBIGINT"


def shuffled(lists: pa.Array, keys: pa.Array) -> pa.Array:
    """Each list in the order that its key gives."""
    rows = pc.list_parent_indices(lists).to_numpy()
    offsets = lists.offsets.to_numpy() - lists.offsets[0].as_py()
    places = (np.arange(len(rows)) - offsets[rows]).astype(np.uint64)
    noise = mixed(keys.to_numpy()[rows] + places * np.uint64(0x9E3779B97F4A7C15))
    order = np.argsort(
        (rows.astype(np.uint64) << np.uint64(32)) | (noise >> np.uint64(32)), kind="stable"
    )
    return pa.ListArray.from_arrays(offsets, lists.flatten().take(order))
