"""Which kernels can solve some puzzles exactly, and which sub-hands get tables.

Counts decide, not clocks, so the choice is the same on any machine.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from make24_engine.driver.engine import (
    NODE_BYTES,
    Engine,
    NumberKind,
    last_number,
    usual_table_size,
)
from make24_engine.driver.workspace import WIDEST_SWEEP
from make24_engine.errors import MemoryLimitError
from make24_engine.game.arithmetic import has_fractions, is_unsigned, size_bound
from make24_engine.game.cards import Hand
from make24_engine.game.deck import Deck
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules
from make24_engine.kernels.exact import EXACT_BELOW, LARGEST, LIMIT, SYMBOLS
from make24_engine.kernels.tables import fill
from make24_engine.kernels.work import MOST_CARDS, MOST_CARDS_WITH_REPEATS
from make24_engine.library import library
from make24_engine.spec import Spec, deck_of

_MOST_NODES = 30_000_000
_USUAL_SHARED_SIZE, _MOST_NODES_PAST_IT = 5, 8_000_000
"""Larger sub-hands serve few hands each, so they get tables only where they make few values."""
_NODES_PER_PLACE = 2
"""An entry in the directory of tables takes as much memory as so many nodes."""
_MANY_TARGETS = 50
_MOST_JOINED_TARGETS = {4: 8, 5: _MANY_TARGETS - 1}
"""By the size of a hand. Each target takes a join of its own, so more are better swept."""
_MOST_JOINED_VALUES = 500
"""Each shard indexes every two values, and past this, sifting its hands is quicker."""
_SAMPLE_HANDS = 6
_LONGEST_MEASURED = 20_000
_TOO_LONG = 2e9
"""Stands for the length of a table that memory cannot hold."""
_NARROW_NODE_SECONDS, _WIDE_NODE_SECONDS = 120e-9, 480e-9


class Method(NamedTuple):
    """How the kernels solve the hands of a game."""

    kind: NumberKind
    whole_size: int
    """Sub-hands of up to this many cards get tables of whole numbers."""
    fraction_size: int
    fractions: bool
    """Whether any table holds fractions."""
    below_zero: bool
    """Whether every hand takes negative steps, so that all can use the same tables."""
    sweeps: bool
    """Whether all targets are reached by working forward, so that tables need no index."""
    joins: bool
    """Whether a join first decides the puzzles, so that only the solvable ones are searched."""
    shared: bool
    """Whether one set of tables serves the whole deck."""
    nodes: float
    """About how many a set of tables holds."""

    @property
    def wide(self) -> bool:
        return self.kind is NumberKind.WIDE

    @property
    def table_bytes(self) -> float:
        return self.nodes * NODE_BYTES

    @property
    def filling_seconds(self) -> float:
        """About how long one set of tables takes to fill."""
        return self.nodes * (_WIDE_NODE_SECONDS if self.wide else _NARROW_NODE_SECONDS)


def kind_for(
    hand: Hand, farthest_target: int, rules: Rules, *, every: bool = False, large: bool = False
) -> NumberKind | None:
    """None where only the Python solver is exact. `every` is for all solutions, or all values.

    A `large` hand, of more than `MOST_CARDS`, may be taken by itself if enough of them are equal.
    """
    if library() is None or not _knows_operators(rules):
        return None
    if len(hand) > MOST_CARDS and not (large and _has_enough_repeats(hand, rules)):
        return None
    size, largest = size_bound(hand, rules), LIMIT if rules.wider_operators else LARGEST
    unsigned = is_unsigned(hand, rules)
    fits = size <= largest
    if not fits and unsigned and "+" in rules.operators and not every:
        # A step of a solution is at most size_bound(its cards), and working back from the target,
        # at most size_bound(the others) * (target + 1). So its square is at most their product.
        # The exception is a step that is multiplied by 0, and there the sum of its cards serves.
        fits = size * (farthest_target + 1) <= largest**2 and sum(hand) <= largest
    if not fits or farthest_target > largest:
        return None
    bound = 2 * max(size, farthest_target) if rules.whole else size * (farthest_target + 1)
    return NumberKind.NARROW if unsigned and bound < EXACT_BELOW else NumberKind.WIDE


def _has_enough_repeats(hand: Hand, rules: Rules) -> bool:
    if rules.ordered or len(hand) > MOST_CARDS_WITH_REPEATS:
        return False
    return _like_different_cards(hand) <= MOST_CARDS and last_number(hand) < 1 << MOST_CARDS


def _like_different_cards(hand: Hand) -> int:
    """How many different cards have as many expressions as this hand.

    Those go by the orders of the cards, and by a choice of four operators for each card.
    """
    orders = math.factorial(len(hand)) // math.prod(map(math.factorial, Counter(hand).values()))
    expressions = orders * 4 ** len(hand)
    return next(n for n in range(len(hand) + 1) if math.factorial(n) * 4**n >= expressions)


@cache
def _knows_operators(rules: Rules) -> bool:
    return set(rules.operators) <= set(SYMBOLS)


def _kind_for_game(spec: Spec) -> NumberKind | None:
    """The kind that serves every hand of a game."""
    deck, targets = deck_of(spec), spec.target_values
    # Only an unsigned hand may pass over large values, and a negative card makes some hands not so.
    every = spec.solutions == "all" or deck.values[0] < 0
    farthest = max(-targets[0], targets[-1])
    kinds = [kind_for(hand, farthest, spec.rules, every=every) for hand in deck.extremes]
    return max(filter(None, kinds)) if all(kinds) else None


def method_for_draws(spec: Spec) -> Method | None:
    """For hands of a game that are drawn at random, with a target each."""
    if (kind := _kind_for_game(spec)) is None:
        return None
    return _with_own_tables(spec, kind)


def _with_own_tables(spec: Spec, kind: NumberKind) -> Method:
    size = usual_table_size(spec.size)
    return Method(
        kind,
        whole_size=size,
        fraction_size=size,
        fractions=not spec.whole,
        below_zero=spec.solutions != "all" and spec.target_values[0] < 0,
        sweeps=False,
        joins=False,
        shared=False,
        nodes=0,
    )


def method_for(spec: Spec) -> Method | None:
    """For all the puzzles of a game. None where the Python solver must do the work."""
    if (kind := _kind_for_game(spec)) is None:
        return None
    joins = _is_worth_joining(spec)
    if joins and spec.solutions == "none":
        return _with_own_tables(spec, kind)._replace(joins=True)
    deck, targets, every = deck_of(spec), spec.target_values, spec.solutions == "all"
    below_zero = not every and min(targets[0], deck.values[0]) < 0
    tables = TableSizing(
        deck.sample(_SAMPLE_HANDS), spec.rules, kind, every=every, below_zero=below_zero
    )
    smallest = [tables.smallest] * len(tables.layers)
    each_its_own = spec.hands * tables.nodes(smallest)
    shared = tables.nodes(smallest, deck) <= min(each_its_own, _MOST_NODES)
    if len(targets) == 1 and spec.size in (3, 4) and kind is NumberKind.NARROW and not spec.subsets:
        sizes = [2] * len(tables.layers)  # Sifting leaves too few searches to pay for more.
    elif shared:
        sizes = tables.worth_filling(spec.puzzles, _MOST_NODES, deck)
    else:
        sizes = tables.worth_filling(len(targets), _MOST_NODES)
    dense = len(targets) >= _MANY_TARGETS and targets[-1] - targets[0] < WIDEST_SWEEP
    return Method(
        kind,
        whole_size=sizes[0],
        fraction_size=sizes[-1],
        fractions=tables.layers[-1],
        below_zero=below_zero,
        sweeps=dense and min(sizes) >= spec.size - 1 and not every and kind is NumberKind.NARROW,
        joins=joins,
        shared=shared,
        nodes=tables.nodes(sizes, deck if shared else None),
    )


def _is_worth_joining(spec: Spec) -> bool:
    deck, targets, rules = deck_of(spec), spec.target_values, spec.rules
    return (
        len(targets) <= _MOST_JOINED_TARGETS.get(spec.size, 0)
        and len(deck.values) <= _MOST_JOINED_VALUES
        and rules == Rules(whole=rules.whole)
        and min(deck.values[0], targets[0]) >= 0
        and kind_for(deck.extremes[0], targets[-1], Rules(), every=True) is NumberKind.NARROW
    )


class TableSizing:
    """How large tables would be, judged by a sample of hands, and so which are worth filling.

    Wherever a `deck` is given, the tables are those of all its sub-hands, and else of one hand's.
    """

    def __init__(
        self,
        sample: Sequence[Hand],
        rules: Rules,
        kind: NumberKind,
        *,
        every: bool,
        below_zero: bool,
    ) -> None:
        self._sample, self._rules, self._kind = sample, rules, kind
        self._every, self._below_zero, self._cards = every, below_zero, len(sample[0])
        self.smallest = max(self._cards // 2, 1)
        """Every split of a hand must have one side with a table."""
        self.layers = [False]
        """For each set of tables, in the order that they are tried, whether it holds fractions."""
        if every:
            self.layers = [not rules.whole]
        elif any(has_fractions(hand, rules) for hand in sample):
            self.layers = [False, True]
        self.length = cache(self._length)

    def worth_filling(self, puzzles: int, most_nodes: float, deck: Deck | None = None) -> list[int]:
        """For each layer, the largest size that these puzzles repay and that memory allows."""
        # Larger tables spare each puzzle a search, which takes about as long as so many nodes do.
        extra_cards = self._cards - 4
        if self._cards > MOST_CARDS:
            extra_cards = _like_different_cards(self._sample[0]) - 4
        search_nodes = 10 * 8.0**extra_cards if self._every else 4 * 2.0**extra_cards
        if not self._every:
            # Unary steps can be undone in turn at each goal, so each such operator multiplies them.
            search_nodes *= 3 ** sum(OPERATORS[op].arity == 1 for op in self._rules.operators)
        sizes = [self.smallest] * len(self.layers)
        for layer, fractions in enumerate(self.layers):
            while sizes[layer] < self._cards - 1:
                larger = sizes.copy()
                larger[layer] += 1
                repaid = self._layer_nodes(fractions, larger[layer], deck) <= puzzles * search_nodes
                is_unusual = deck is not None and larger[layer] > _USUAL_SHARED_SIZE
                room = _MOST_NODES_PAST_IT if is_unusual else most_nodes
                if not repaid or self.nodes(larger, deck) > room:
                    break
                sizes = larger
        return sizes

    def nodes(self, sizes: Sequence[int], deck: Deck | None = None) -> float:
        """About how many the tables would hold, with a size for each layer."""
        nodes = sum(
            self._layer_nodes(fractions, size, deck)
            for fractions, size in zip(self.layers, sizes, strict=True)
        )
        if deck:
            nodes += _NODES_PER_PLACE * place_count(len(deck.values), max(sizes), self._rules)
        return nodes

    def _layer_nodes(self, fractions: bool, size: int, deck: Deck | None) -> float:
        count = deck.count_of_size if deck else self._sub_hands
        return sum(count(cards) * self.length(fractions, cards) for cards in range(1, size + 1))

    def _sub_hands(self, cards: int) -> float:
        """About how many different ones a hand has."""
        if self._rules.ordered and not self._rules.subsets:
            return self._cards - cards + 1
        different = len(set(self._sample[0])) / self._cards
        count = math.comb(self._cards, cards) * different ** min(cards, self._cards - cards)
        return max(count, 1.0)

    def _length(self, fractions: bool, cards: int) -> float:
        """Of a typical table: measured while that is quick, and after that by the trend."""
        if cards > 3:
            last, before = self.length(fractions, cards - 1), self.length(fractions, cards - 2)
            expected = last * max(last / before, 1)
            if expected > _LONGEST_MEASURED or (self._every and cards > 4):
                return expected
        engine = Engine(self._rules, self._kind, cards, every=self._every)
        engine.set_table_sizes(0 if fractions else cards, cards if fractions else 0)
        engine.work.arithmetic.below_zero = self._below_zero
        lengths = []
        for hand in self._sample:
            some = tuple(hand[i * len(hand) // cards] for i in range(cards))
            engine.space.load_hand(some)
            try:
                engine.run(fill)
            except MemoryLimitError:
                return _TOO_LONG
            table = engine.table(last_number(some), fractions=fractions)
            lengths.append(table.end - table.start)
        return max(sum(lengths) / len(lengths), 1)


def place_count(values: int, size: int, rules: Rules) -> int:
    """How many sub-hands of at most `size` cards a deck's values could make."""
    if size < 0:
        return 0
    return int((values + 1) ** size) if rules.ordered else math.comb(values + size, size)
