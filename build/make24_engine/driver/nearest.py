"""The nearest integers that a small hand makes, for many targets from one sweep."""

import threading
from functools import lru_cache

import numpy as np

from make24_engine.columns import NumPyArray
from make24_engine.driver.engine import Engine, NumberKind
from make24_engine.driver.method import kind_for
from make24_engine.game.cards import LISTABLE_CARDS, Hand
from make24_engine.game.rules import Rules
from make24_engine.kernels.one import mark, solve_one

NOT_KNOWN = -1

_SWEEP_ENDS = (2**10, 2**12, 2**14)
"""Few, so that one batch finds the sweep that another has made of a hand."""
_NOTHING_KNOWN = np.array([NOT_KNOWN], np.int16)


def swept_closest(hand: Hand, targets: NumPyArray, rules: Rules) -> NumPyArray:
    """The nearest to each target, the lower in a tie, or `NOT_KNOWN` where no sweep can tell."""
    for end in _SWEEP_ENDS:
        # A target that is out of range gets the entry at one end or the other.
        nearest = _nearest_in_range(hand, end, rules).take(targets, mode="clip")
        unknown = targets[nearest == NOT_KNOWN].tolist()
        if not any(0 < target < _SWEEP_ENDS[-1] for target in unknown):
            break
    return nearest


@lru_cache(maxsize=2048)
def _nearest_in_range(hand: Hand, end: int, rules: Rules) -> NumPyArray:
    """For each target from 0 to `end`. Nothing is known of those two, nor of any that is nearer
    to `end` than to a value below it.

    A narrow hand that makes -n makes n too, which is nearer to any target above 0.
    """
    if len(hand) > LISTABLE_CARDS or kind_for(hand, end, rules) is not NumberKind.NARROW:
        return _NOTHING_KNOWN
    values = np.concatenate((_made_in_range(hand, end, rules), [end]))
    # Each value is the nearest up to halfway to the next.
    halfways = np.concatenate(([-1], (values[:-1] + values[1:]) // 2, [end]))
    values[-1] = NOT_KNOWN
    nearest = values.astype(np.int16).repeat(halfways[1:] - halfways[:-1])
    nearest[0] = NOT_KNOWN
    return nearest


def _made_in_range(hand: Hand, end: int, rules: Rules) -> NumPyArray:
    """Ascending. A narrow hand of six cards takes a few milliseconds at most."""
    engine = _kept_engine(rules, len(hand), threading.get_ident())
    if rules.fractions:
        engine.space.load(np.array(hand, np.int64), np.arange(end, dtype=np.int64), end)
        engine.run(solve_one, is_brief=True)
        counts = engine.memory.view(engine.work.answers.counts, end)
        return np.frombuffer(counts, np.int32).nonzero()[0]
    # Marking writes no solutions, but takes only whole steps.
    marks = bytearray(end + 1)
    engine.memory.lend(engine.work.sweep.made, marks)
    engine.space.load_hand(hand)
    engine.run(mark, is_brief=True)
    return np.frombuffer(marks, np.bool_, end).nonzero()[0]


@lru_cache(maxsize=16)
def _kept_engine(rules: Rules, size: int, _thread: int) -> Engine:
    engine = Engine(rules, NumberKind.NARROW, size)
    engine.set_table_sizes(max(size - 1, 1))
    engine.work.sweep.marking = not rules.fractions
    return engine
