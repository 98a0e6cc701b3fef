"""How a spec is to be solved. The spec alone decides, so a build is the same on any machine."""

import math
from functools import cache
from typing import NamedTuple

from make24_engine.format.manifest import shard_count
from make24_engine.game.cards import Hand
from make24_engine.spec import Spec, deck_of

# The typical length of a table, by its number of cards, when those all differ.
_WHOLE_VALUES = (0, 1, 3.5, 20, 150, 1400, 14_000, 160_000, 2e6)
_ALL_VALUES = (0, 1, 5, 47, 520, 6500, 90_000, 1.4e6, 2.4e7)

_EXACT_BELOW = 2**52  # See kernels/exact.py.
_WORTH_COMPILING_SECONDS = 5
_MOST_TABLE_NODES = 30_000_000
_HIGHEST_SWEPT_TARGET = 2**24
_MANY_TARGETS = 20
_SHARD_PUZZLES = 2**20
_SHARD_SECONDS = 1.0
_MOST_SHARDS = 100_000

# Seconds on one core, to within a factor of two or three.
_NODE, _PAIR, _LOOKUP, _PUZZLE = 100e-9, 6e-9, 6e-9, 100e-9
_SOLUTION, _MISSES_PER_SOLUTION = 2e-6, 2
_PYTHON_NODE, _PYTHON_LOOKUP, _PYTHON_PUZZLE = 15e-6, 4e-6, 30e-6


class Plan(NamedTuple):
    spec: Spec
    compiled: bool
    """Whether the kernels do the work, or the Python solver."""
    table_size: int
    """Sub-hands of up to this many cards are worked out whole, once."""
    sweeps: bool
    """Whether the kernels work forward to all targets at once."""
    seconds_per_hand: float

    @property
    def hands_per_shard(self) -> int:
        spec = self.spec
        seconds = _SHARD_SECONDS if self.compiled else _WORTH_COMPILING_SECONDS
        hands = min(_SHARD_PUZZLES / len(spec.target_values), seconds / self.seconds_per_hand)
        return min(max(int(hands), -(-spec.hands // _MOST_SHARDS)), spec.hands)

    @property
    def shards(self) -> int:
        return shard_count(self.spec, self.hands_per_shard)

    @property
    def seconds(self) -> float:
        """About how long one core takes over all the shards."""
        return self.seconds_per_hand * self.spec.hands

    @property
    def table_nodes(self) -> float:
        """About how many nodes the shared tables hold."""
        return _table_nodes(self.spec, self.table_size) if self.compiled else 0

    @property
    def table_seconds(self) -> float:
        return self.table_nodes * _NODE

    @property
    def searches(self) -> bool:
        """Whether the kernels work back from any target, for which the tables need their index."""
        complete = self.sweeps and self.table_size >= self.spec.size - 1
        return not complete or self.spec.target_values[0] < 0


def make_plan(spec: Spec) -> Plan:
    python = python_plan(spec)
    small = python.seconds < _WORTH_COMPILING_SECONDS
    return python if small or not kernels_are_exact(spec) else kernel_plan(spec)


def kernels_are_exact(spec: Spec) -> bool:
    farthest = max(-spec.target_values[0], spec.target_values[-1])
    return (
        fits_doubles(deck_of(spec).highest, farthest)
        and not spec.rules.signed
        and deck_of(spec).values[0] >= 0
    )


def fits_doubles(hand: Hand, target: int) -> bool:
    size = abs(target) + 1
    for card in hand:
        size *= abs(card.numerator) + card.denominator
    return size < _EXACT_BELOW


def python_plan(spec: Spec) -> Plan:
    targets = len(spec.target_values)

    def plan(table_size: int) -> Plan:
        seconds = targets * (
            _lookups(spec, spec.size, table_size) * _PYTHON_LOOKUP + _PYTHON_PUZZLE
        )
        shared = deck_of(spec).count_of_size(min(table_size, spec.size)) / spec.hands
        seconds += shared * _values(spec, min(table_size, spec.size)) * _PYTHON_NODE
        return Plan(spec, False, table_size, False, seconds)

    sizes = range(max(spec.size // 2, 1), min(spec.size, 4) + 1)
    return min(map(plan, sizes), key=lambda plan: plan.seconds_per_hand)


def kernel_plan(spec: Spec) -> Plan:
    options = kernel_options(spec)
    fitting = [plan for plan in options if plan.table_nodes <= _MOST_TABLE_NODES] or options[:1]
    return min(fitting, key=lambda plan: plan.table_seconds + plan.seconds)


def kernel_options(spec: Spec) -> list[Plan]:
    """Each way in which the kernels could solve a spec, smallest tables first."""
    size, targets = spec.size, len(spec.target_values)
    every = spec.solutions == "all"
    options = []
    for table_size in range(
        max(size // 2, 1), max(min(size - 1, 4 if every or targets < _MANY_TARGETS else 5), 1) + 1
    ):
        lookups = _lookups(spec, size, table_size)
        if every:
            solutions = (
                _values(spec, size) / (sum(deck_of(spec).highest) + 1) / _MISSES_PER_SOLUTION
            )
            searching = targets * (lookups * _LOOKUP + solutions * _SOLUTION)
        else:
            # A large hand has so many solutions that the first comes early.
            searching = targets * min(lookups, lookups**0.5 * 15) * _LOOKUP
        options.append(Plan(spec, True, table_size, False, searching + targets * _PUZZLE))
        if not every and 0 <= spec.target_values[-1] <= _HIGHEST_SWEPT_TARGET:
            sides = range(max(size - table_size, 1), size // 2 + 1)
            pairs = sum(
                _splits(size, k) * _values(spec, k) * _values(spec, size - k) for k in sides
            )
            left_over = 0 if table_size >= size - 1 else targets * lookups * _LOOKUP / 10
            seconds = pairs * _PAIR + min(left_over, searching / 2) + targets * _PUZZLE
            options.append(Plan(spec, True, table_size, True, seconds))
    return options


def _values(spec: Spec, cards: int) -> float:
    """About how many values a sub-hand makes."""
    deck = deck_of(spec)
    values = (_ALL_VALUES if spec.rules.fractions else _WHOLE_VALUES)[cards]
    all_different = math.comb(len(deck.values), cards) / deck.count_of_size(cards)
    operators = (len(spec.rules.operators) / 4) ** (cards - 1)
    return float(max(values * max(all_different, 0.01) ** 0.5 * operators, 1))


def _table_nodes(spec: Spec, table_size: int) -> float:
    # At depth `one`, a second set of tables holds whole numbers alone.
    both = spec.solutions == "one" and spec.rules.fractions
    layers = (1.25 if both else 1) * (1.5 if spec.target_values[0] < 0 else 1)
    deck = deck_of(spec)
    return layers * sum(deck.count_of_size(k) * _values(spec, k) for k in range(1, table_size + 1))


def _lookups(spec: Spec, cards: int, table_size: int) -> float:
    """About how many lookups a full search for one target takes."""

    @cache
    def lookups(cards: int) -> float:
        if cards <= table_size:
            return 1
        sides = range(1, cards // 2 + 1)
        return sum(5 * _splits(cards, k) * _values(spec, k) * lookups(cards - k) for k in sides)

    sizes = range(1 if spec.subsets else cards, cards + 1)
    return sum(math.comb(cards, size) * lookups(size) for size in sizes)


def _splits(cards: int, smaller: int) -> float:
    return math.comb(cards, smaller) / (2 if 2 * smaller == cards else 1)
