"""The verdicts for a range of a game's hands, from the kernel that joins."""

import ctypes
import math

import numpy as np

from make24_engine.columns import NumPyArray
from make24_engine.kernels.joining import MOST_AMOUNTS, MOST_GOALS, MOST_VALUES, Join, join
from make24_engine.library import Memory, compiled
from make24_engine.native import NONE
from make24_engine.spec import Spec, deck_of

_SIDE_MASKS = 8


class Verdicts:
    """Hands are rows of indexes of the deck's values.

    Each has a *place*: its number among the hands that there would be if values repeated freely,
    counted from the first of the range.
    """

    def __init__(self, spec: Spec, hand_ids: range) -> None:
        deck = deck_of(spec)
        first, last = (deck.indexes(deck.hand(hand_ids[end])) for end in (0, -1))
        above = range(len(deck.values) - 1, -1, -1)
        self._later = np.array(
            [[math.comb(values + k, k + 1) for values in above] for k in range(spec.size)]
        )
        self._origin = int(self._hands_after(np.array(first)))
        places = self._origin - self._hands_after(np.array(last)) + 1
        self._solvable = np.zeros((len(spec.target_values), places), np.bool_)
        self._join(spec, first, last)

    def of(self, hands: NumPyArray) -> NumPyArray:
        """For some of the hands, in order, a row each with a column for each target."""
        first, last = self._origin - self._hands_after(hands[[0, -1]])
        if last - first + 1 == len(hands):
            solvable = self._solvable[:, first : last + 1]
        else:
            solvable = self._solvable[:, self._origin - self._hands_after(hands)]
        return np.ascontiguousarray(solvable.T)

    def _hands_after(self, hands: NumPyArray) -> NumPyArray:
        return sum(later[cards] for later, cards in zip(self._later[::-1], hands.T, strict=True))

    def _join(self, spec: Spec, first: list[int], last: list[int]) -> None:
        memory, work, values = Memory(), Join(whole=spec.whole), deck_of(spec).values
        keys = math.comb(len(values) - first[0] + 1, 2) * (
            MOST_VALUES if spec.size == 4 else MOST_GOALS
        )
        memory.lend(work.values, np.array(values, np.int64))
        memory.lend(work.later, self._later)
        memory.renew(work.amounts, MOST_AMOUNTS)
        memory.renew(work.keys, MOST_AMOUNTS)
        memory.renew(work.made, _SIDE_MASKS)
        memory.renew(work.left, _SIDE_MASKS + 1)
        memory.renew(work.entries, keys)
        memory.renew(work.couples, keys + 1)
        memory.renew(work.buckets, 4 * keys)
        memory.renew(work.filter, 4 * keys)
        for fifth in [NONE] if spec.size == 4 else range(first[0], last[0] + 1):
            work.fifth, work.origin = fifth, self._origin
            work.lowest, work.highest = first[-4], last[-4]
            if fifth != NONE:
                work.origin -= self._later[4, fifth]
                work.lowest = first[1] if fifth == first[0] else fifth
                work.highest = last[1] if fifth == last[0] else len(values)
            for target, solvable in zip(spec.target_values, self._solvable, strict=True):
                work.target = target
                memory.lend(work.solvable, solvable)
                has_halted = compiled(join, wide=False)(ctypes.byref(work))
                assert not has_halted
