"""The nearest integers that a small hand makes, for many targets from one sweep."""

import threading
from array import array
from functools import cached_property, lru_cache

import numpy as np

from make24_engine.columns import NumPyArray
from make24_engine.driver.decks import deck_engine
from make24_engine.driver.engine import Engine, NumberKind
from make24_engine.driver.method import kind_for, method_for
from make24_engine.game.cards import LISTABLE_CARDS, Hand
from make24_engine.game.rules import Rules
from make24_engine.kernels.one import mark, solve_one
from make24_engine.spec import Spec, deck_of

NOT_KNOWN = -1

_SWEEP_ENDS = (2**10, 2**12, 2**14)
"""Few, so that one batch finds the sweep that another has made of a hand."""
_HANDS_REMEMBERED, _ENGINES_KEPT = 2048, 64
_MOST_SHARED_BYTES = 400e6


class Sweeper:
    """Sweeps hands under some rules, and remembers the latest. Threads may share it.

    Hands of the `game` keep the tables of their sub-hands for each other, where its build would.
    """

    def __init__(self, rules: Rules, game: Spec) -> None:
        self._rules, self._game, self._deck = rules, game, deck_of(game)
        self._own_engine = lru_cache(_ENGINES_KEPT)(self._new_engine)
        self._shared_lock = threading.Lock()
        self._nearest_in_range = lru_cache(_HANDS_REMEMBERED)(self._nearest_in_range_afresh)

    def closest(self, hand: Hand, targets: NumPyArray) -> NumPyArray:
        """The nearest to each target, the lower in a tie, or `NOT_KNOWN` where no sweep tells."""
        for end in _SWEEP_ENDS:
            # A target that is out of range gets the entry at one end or the other.
            nearest = self._nearest_in_range(hand, end).take(targets, mode="clip")
            unknown = targets[nearest == NOT_KNOWN].tolist()
            if not any(0 < target < _SWEEP_ENDS[-1] for target in unknown):
                break
        return nearest

    def _nearest_in_range_afresh(self, hand: Hand, end: int) -> NumPyArray:
        """For each target from 0 to `end`, unless a value from `end` up could be nearer.

        A narrow hand that makes -n makes n too, which is nearer to any target but 0.
        """
        if len(hand) > LISTABLE_CARDS or kind_for(hand, end, self._rules) is not NumberKind.NARROW:
            return np.array([NOT_KNOWN])
        values = np.concatenate((self._made_in_range(hand, end), [end]))
        # Each value is the nearest up to halfway to the next.
        halfways = np.concatenate(([-1], (values[:-1] + values[1:]) // 2, [end]))
        values[-1] = NOT_KNOWN
        nearest = values.astype(np.int16).repeat(halfways[1:] - halfways[:-1])
        nearest[0] = NOT_KNOWN
        return nearest

    def _made_in_range(self, hand: Hand, end: int) -> NumPyArray:
        if len(hand) == self._game.size and all(card in self._deck.values for card in hand):
            with self._shared_lock:
                if engine := self._shared_engine:
                    try:
                        return self._swept(engine, hand, array("q", self._deck.indexes(hand)), end)
                    except BaseException:
                        # Ctrl-C may have come while the tables were being moved.
                        del self._shared_engine
                        raise
        engine = self._own_engine(len(hand), threading.get_ident())
        return self._swept(engine, hand, array("q"), end)

    def _new_engine(self, size: int, _thread: int) -> Engine:
        engine = Engine(self._rules, NumberKind.NARROW, size)
        engine.set_table_sizes(max(size - 1, 1))
        return engine

    @cached_property
    def _shared_engine(self) -> Engine | None:
        """Its tables are filled as hands come to need them."""
        method = method_for(self._game) if self._game.rules == self._rules else None
        if method and method.shared and method.sweeps and method.table_bytes < _MOST_SHARED_BYTES:
            return deck_engine(self._game, method._replace(below_zero=False))
        return None

    def _swept(self, engine: Engine, hand: Hand, indexes: "array[int]", end: int) -> NumPyArray:
        """What a hand makes in `range(end)`. Six cards take a few milliseconds at most."""
        cards = np.array(hand, np.int64)
        if self._rules.fractions:
            engine.space.load(cards, np.arange(end, dtype=np.int64), end, indexes=indexes)
            engine.run(solve_one, is_brief=True)
            counts = engine.memory.view(engine.work.answers.counts, end)
            return np.frombuffer(counts, np.int32).nonzero()[0]
        # Marking writes no solutions, but takes only whole steps.
        marks = bytearray(end + 1)
        engine.work.sweep.marking = True
        engine.memory.lend(engine.work.sweep.made, marks)
        engine.space.load(cards, b"", 0, indexes=indexes)
        engine.run(mark, is_brief=True)
        return np.frombuffer(marks, np.bool_, end).nonzero()[0]


@lru_cache(maxsize=4)
def kept_sweeper(rules: Rules, game: Spec) -> Sweeper:
    """The same from batch to batch, as a hand's rows may lie in several."""
    return Sweeper(rules, game)
