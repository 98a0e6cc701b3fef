"""Which sub-hands get tables. Counts decide, not clocks, so it is the same anywhere."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from make24_engine.errors import MemoryLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules
from make24_engine.game.search import has_fractions
from make24_engine.kernels.driver.engine import WIDEST_SWEEP, Engine
from make24_engine.kernels.driver.kinds import Kind
from make24_engine.kernels.tables import fill

# Seconds on one core for plain kernels, to within a factor of two or three.
_NODE, _PAIR, _LOOKUP, _PUZZLE, _SOLUTION = 120e-9, 2e-9, 5e-9, 100e-9, 1e-6
_WIDE_SLOWDOWN = 4
_MEASURED_UP_TO = 20_000
_LEFT_FOR_FRACTIONS = 1 / 8
_NODES_PER_PLACE = 2
_MANY_TARGETS = 50
_MISSED = (1 / 10, 1 / 500)
"""The share of targets that a sweep leaves: for up to six cards, and for more."""
_LARGEST_SHARED = 5


class Method(NamedTuple):
    kind: Kind
    whole_size: int
    """Sub-hands of up to this many cards get tables of whole numbers."""
    fraction_size: int
    fractions: bool
    """Whether any table holds fractions."""
    sweeps: bool
    """Whether all targets are reached by working forward, so that tables need no index."""
    shared: bool
    """Whether one set of tables serves a whole deck."""
    nodes: float
    table_seconds: float
    seconds_per_hand: float


class Deal(NamedTuple):
    """The hands of a deck, as far as costs go."""

    values: int
    count_of_size: Callable[[int], int]


class Sizing:
    """What tables would hold, and what work would cost, judged by a sample of hands."""

    def __init__(
        self, sample: Sequence[Hand], rules: Rules, kind: Kind, *, every: bool, below_zero: bool
    ) -> None:
        self._sample, self._rules, self._kind = sample, rules, kind
        self._every, self._below_zero, self._size = every, below_zero, len(sample[0])
        fractions = any(has_fractions(hand, rules) for hand in sample)
        self.layers = (not rules.whole,) if every else (False, True) if fractions else (False,)
        self.length = cache(self._length)

    def nodes(self, fractions: bool, table_size: int, deal: Deal | None = None) -> float:
        """About how many nodes the tables of one layer hold."""
        count = deal.count_of_size if deal else self._sub_hands
        return sum(count(k) * self.length(fractions, k) for k in range(1, table_size + 1))

    def best(
        self, hands: int, targets: Sequence[int], most_nodes: float, deal: Deal | None = None
    ) -> Method:
        """The quickest method whose tables fit, or else the smallest."""
        sizes = range(
            max(self._size // 2, 1), max(min(self._size, _LARGEST_SHARED + 1 if deal else 99), 2)
        )
        if (
            len(targets) == 1
            and 3 <= self._size <= 4
            and not (self._kind.wide or self._rules.subsets)
        ):
            sizes = range(2, 3)  # Sifting leaves too few searches to pay for larger tables.
        methods = [
            self._method(chosen, targets, shared)
            for shared in dict.fromkeys((None, deal))
            for chosen in product(sizes, repeat=len(self.layers))
        ]
        fitting = [method for method in methods if method.nodes <= most_nodes] or methods[:1]
        return min(
            fitting, key=lambda method: method.table_seconds + hands * method.seconds_per_hand
        )

    def _method(self, sizes: tuple[int, ...], wanted: Sequence[int], deal: Deal | None) -> Method:
        targets = len(wanted)
        dense = targets >= _MANY_TARGETS and wanted[-1] - wanted[0] < WIDEST_SWEEP
        nodes = sum(self.nodes(*layer, deal) for layer in zip(self.layers, sizes, strict=True))
        if deal:
            nodes += _NODES_PER_PLACE * place_count(deal.values, max(sizes), self._rules)
        seconds = targets * _PUZZLE
        for index, layer in enumerate(zip(self.layers, sizes, strict=True)):
            seconds += self._seconds(*layer, targets * _LEFT_FOR_FRACTIONS**index)
        sweeps = dense and min(sizes) >= self._size - 1 and not (self._every or self._kind.wide)
        speed = _WIDE_SLOWDOWN if self._kind.wide else 1
        filling = nodes * _NODE * speed
        per_hand = seconds * speed + (0 if deal else filling)
        return Method(
            self._kind,
            sizes[0],
            sizes[-1],
            self.layers[-1],
            sweeps,
            bool(deal),
            nodes,
            filling * bool(deal),
            per_hand,
        )

    def _seconds(self, fractions: bool, table_size: int, targets: float) -> float:
        """For one hand, in one layer."""
        size = self._size

        def splits(cards: int) -> list[tuple[int, float]]:
            """For each size of the other side, how many known values all such splits have."""
            return [
                (cards - k, self._splits(cards, k) * self.length(fractions, k))
                for k in range(1, cards // 2 + 1)
            ]

        @cache
        def lookups(cards: int) -> float:
            if cards <= table_size:
                return 1
            return sum(5 * knowns * lookups(other) for other, knowns in splits(cards))

        played = range(1 if self._rules.subsets else size, size + 1)
        search = sum(self._sub_hands(cards) * lookups(cards) for cards in played)
        if self._every:
            spread = sum(abs(float(card)) for card in self._sample[0]) + 1
            solutions = self.length(fractions, size) / spread / 20
            return targets * (search * _LOOKUP + solutions * _SOLUTION)
        # A large hand has so many solutions that the first comes early.
        searching = targets * min(search, 15 * search**0.5) * _LOOKUP
        pairs = sum(
            knowns * self.length(fractions, other)
            for other, knowns in splits(size)
            if other <= table_size
        )
        left_over = 0 if table_size >= size - 1 else targets * search * _LOOKUP * _MISSED[size > 6]
        return float(min(searching, pairs * _PAIR) + left_over * (targets > 1))

    def _splits(self, cards: int, known: int) -> float:
        return (2 if self._rules.ordered else math.comb(cards, known)) / (1 + (2 * known == cards))

    def _sub_hands(self, cards: int) -> float:
        if self._rules.ordered and not self._rules.subsets:
            return self._size - cards + 1
        different = len(set(self._sample[0])) / self._size
        return float(
            max(math.comb(self._size, cards) * different ** min(cards, self._size - cards), 1)
        )

    def _length(self, fractions: bool, cards: int) -> float:
        """Of a typical table: measured while that is quick, and after that by the trend."""
        if cards > 3:
            last, before = self.length(fractions, cards - 1), self.length(fractions, cards - 2)
            if (
                expected := last * max(last / before, 1)
            ) > _MEASURED_UP_TO or self._every * cards > 4:
                return expected
        engine = Engine(self._rules, self._kind, cards, every=self._every)
        engine.set_table_sizes(*((0, cards) if fractions else (cards, 0)))
        engine.work.arithmetic.below_zero = self._below_zero and not self._every
        lengths = []
        for hand in self._sample:
            engine.load_hand(
                [hand[i * len(hand) // cards] for i in range(cards)], (), lasting=False
            )
            try:
                engine.run(fill)
            except MemoryLimitError:
                return engine.memory
            table = engine.table(2**cards - 1, fractions=fractions)
            lengths.append(table.end - table.start)
        return max(sum(lengths) / len(lengths), 1)


def place_count(values: int, size: int, rules: Rules) -> int:
    """How many sub-hands of at most `size` cards a deck's values could make."""
    if size < 0:
        return 0
    return int((values + 1) ** size) if rules.ordered else math.comb(values + size, size)
