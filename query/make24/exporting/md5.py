"""The first bits of the MD5 of every pair of a start and an end, a great many at once.

A seeded sample needs a draw for each row, and SQL's `md5` takes four times as long over them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

LONGEST_TEXT = 55
"""So that it fits one block."""

_AT_ONCE = 2**15
_FIRST = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476)
# From RFC 1321, for each of the four rounds: the shifts, and the order of the words.
_SHIFTS = ((7, 12, 17, 22), (5, 9, 14, 20), (4, 11, 16, 23), (6, 10, 15, 21))
_WORDS = ((0, 1), (1, 5), (5, 3), (0, 7))
# The last three steps do not change the first word of the digest.
_STEPS = 61
_CONSTANTS = [np.uint32(int(abs(math.sin(step + 1)) * 2**32)) for step in range(_STEPS)]


def pairs_below(
    starts: Sequence[str], ends: Sequence[str], share: float
) -> Iterator[tuple[int, int]]:
    """The places of a start and an end, for each pair whose digest may be in the lowest share.

    >>> list(pairs_below(["a", "b"], ["", "bc"], 0.1))  # The digest of "a" begins with 0cc.
    [(0, 0)]
    """
    limit = min(int(share * 2**32), 2**32 - 1)
    by_length = sorted(range(len(starts)), key=lambda at: len(starts[at]))
    for length, group in groupby(by_length, lambda at: len(starts[at])):
        places = list(group)
        heads = _words([starts[at].encode().ljust(64, b"\0") for at in places])
        tails = _words(
            [
                (bytes(length) + end.encode() + b"\x80").ljust(56, b"\0")
                + (8 * (length + len(end))).to_bytes(8, "little")
                for end in ends
            ]
        )
        rows = max(_AT_ONCE // len(ends), 1)
        for first in range(0, len(places), rows):
            digests = _first_word(
                heads[:, first : first + rows, None], tails[:, None, :]
            ).byteswap()
            for row, end in np.argwhere(digests <= limit).tolist():
                yield places[first + row], end


def _words(blocks: list[bytes]) -> Any:
    return np.frombuffer(b"".join(blocks), "<u4").reshape(-1, 16).T.astype(np.uint32, order="C")


def _first_word(heads: Any, tails: Any) -> Any:
    shape = heads.shape[1], tails.shape[2]
    a, b, c, d, mix = (np.full(shape, first, np.uint32) for first in (*_FIRST, 0))
    in_heads, in_tails = heads.any(axis=(1, 2)).tolist(), tails.any(axis=(1, 2)).tolist()
    for step in range(_STEPS):
        turn = step // 16
        if turn == 3:
            np.bitwise_xor(np.bitwise_or(np.invert(d, mix), b, mix), c, mix)
        elif turn == 2:
            np.bitwise_xor(np.bitwise_xor(b, c, mix), d, mix)
        else:
            x, y, z = (d, b, c) if turn else (b, c, d)
            np.bitwise_xor(np.bitwise_and(np.bitwise_xor(y, z, mix), x, mix), z, mix)
        a += mix
        # A start and an end fill different bytes of a word, so each can be added by itself.
        word, constant = (_WORDS[turn][0] + _WORDS[turn][1] * step) % 16, _CONSTANTS[step]
        a += (
            tails[word] + constant
            if in_tails[word]
            else heads[word] + constant
            if in_heads[word]
            else constant
        )
        if in_heads[word] and in_tails[word]:
            a += heads[word]
        shift = _SHIFTS[turn][step % 4]
        np.right_shift(a, 32 - shift, mix)
        a <<= shift
        a |= mix
        a += b
        a, b, c, d = d, a, b, c
    return b + np.uint32(_FIRST[0])
