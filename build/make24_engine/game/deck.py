"""The cards that hands are drawn from, and the numbering of those hands."""

import math
import random
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby

from make24_engine.game.cards import Hand


@dataclass(frozen=True)
class Deck:
    """Hands of `size` cards, numbered from 0 in `combinations_with_replacement` order.

    >>> deck = Deck(size=2, values=(1, 2, 5), copies=(2, 1, 1))
    >>> list(deck.hands(range(deck.count))), deck.hand_id((1, 5)), deck.deals((1, 5))
    ([(1, 1), (1, 2), (1, 5), (2, 5)], 2, 2)
    """

    size: int
    values: tuple[int, ...]
    copies: tuple[int, ...] | None
    """How many there are of each value, or None where a value repeats freely."""

    @property
    def count(self) -> int:
        return self.count_of_size(self.size)

    def count_of_size(self, size: int) -> int:
        """How many different hands there are of `size` cards, which is at most the deck's own."""
        return self._hands_from[size][0]

    @cached_property
    def limits(self) -> tuple[int, ...]:
        """The most times that each value can be in a hand."""
        copies = self.copies or (self.size,) * len(self.values)
        return tuple(min(count, self.size) for count in copies)

    @cached_property
    def extremes(self) -> tuple[Hand, Hand]:
        """Two hands that test what numbers the deck needs: its largest absolute values, and its
        lowest card alone."""
        stock = sorted(zip(map(abs, self.values), self.limits, strict=True))
        cards = [value for value, limit in stock[-self.size :] for _ in range(limit)]
        return tuple(cards[-self.size :]), self.values[:1]

    def hand_id(self, hand: Hand) -> int | None:
        """The number of a hand, or None if this deck cannot deal it."""
        if len(hand) != self.size:
            return None
        hands_from, values, limits = self._hands_from, self.values, self.limits
        earlier, start, left = 0, 0, self.size
        for card, group in groupby(hand):
            index, count = bisect_left(values, card), len(list(group))
            if index == len(values) or values[index] != card or count > limits[index]:
                return None
            # Earlier hands have a lower card here, or more of this one.
            earlier += hands_from[left][start] - hands_from[left][index]
            for more in range(count + 1, min(limits[index], left) + 1):
                earlier += hands_from[left - more][index + 1]
            start, left = index + 1, left - count
        return earlier

    def hand(self, hand_id: int) -> Hand:
        """The hand with this number."""
        cards: list[int] = []
        start = 0
        while left := self.size - len(cards):
            counts = self._hands_from[left]
            to_the_end = counts[start] - hand_id
            index = bisect_left(counts, 1 - to_the_end, key=lambda count: -count) - 1
            hand_id -= counts[start] - counts[index]
            count = min(self.limits[index], left)
            while hand_id >= (with_count := self._hands_from[left - count][index + 1]):
                hand_id -= with_count
                count -= 1
            cards += [self.values[index]] * count
            start = index + 1
        return tuple(cards)

    def hands(self, hand_ids: range) -> Iterator[Hand]:
        return map(self.hand, hand_ids)

    def sample(self, count: int) -> list[Hand]:
        """Hands drawn at random, and the same ones each time."""
        chance = random.Random(0)
        return [self.hand(int(chance.random() * self.count)) for _ in range(count)]

    def indexes(self, hand: Hand) -> list[int]:
        """Where each card stands among the values."""
        return [bisect_left(self.values, card) for card in hand]

    def deals(self, hand: Hand) -> int:
        """In how many ways the hand comes up: draws from a deck, or orderings for a range."""
        counts = Counter(hand)
        if self.copies is None:
            return math.factorial(len(hand)) // math.prod(map(math.factorial, counts.values()))
        return math.prod(
            math.comb(self.copies[bisect_left(self.values, card)], count)
            for card, count in counts.items()
        )

    @cached_property
    def _hands_from(self) -> list[list[int]]:
        """At [k][i], how many hands of k cards can be drawn from the values from index i on."""
        table = [[1] * (len(self.values) + 1)]
        for size in range(1, self.size + 1):
            counts = [0] * (len(self.values) + 1)
            for index in reversed(range(len(self.values))):
                smaller = table[max(size - self.limits[index], 0) :]
                counts[index] = counts[index + 1] + sum(row[index + 1] for row in smaller)
            table.append(counts)
        return table


class OrderedDeck(Deck):
    """Sequences of `size` cards, numbered from 0 in `itertools.product` order.

    >>> deck = OrderedDeck(size=2, values=(1, 5), copies=(2, 1))
    >>> list(deck.hands(range(deck.count))), deck.hand_id((5, 1)), deck.deals((1, 5))
    ([(1, 1), (1, 5), (5, 1)], 2, 2)
    """

    def count_of_size(self, size: int) -> int:
        return _sequences(self._stock, size)

    def hand_id(self, hand: Hand) -> int | None:
        if Deck.hand_id(self, tuple(sorted(hand))) is None:
            return None
        indexes = self.indexes(hand)
        return sum(self._before(indexes[:at], index) for at, index in enumerate(indexes))

    def hand(self, hand_id: int) -> Hand:
        drawn: list[int] = []
        for _ in range(self.size):
            before = partial(self._before, drawn)
            index = bisect_right(range(len(self.values)), hand_id, key=before) - 1
            hand_id -= before(index)
            drawn.append(index)
        return tuple(self.values[index] for index in drawn)

    def deals(self, hand: Hand) -> int:
        """In how many ways the cards are drawn from the deck in this order. For a range, 1."""
        if self.copies is None:
            return 1
        return super().deals(hand) * math.prod(map(math.factorial, Counter(hand).values()))

    def _before(self, drawn: list[int], index: int) -> int:
        """How many hands begin with the values `drawn`, and go on with one below `index`."""
        left = self.size - len(drawn) - 1
        if self.copies is None:
            return int(index * len(self.values) ** left)
        stock, below = list(self._stock), [bisect_left(each, index) for each in self._by_limit]
        for value, count in Counter(drawn).items():
            for counts in (stock, below) if value < index else (stock,):
                counts[self.limits[value]] -= 1
                counts[self.limits[value] - count] += 1
        return sum(
            count * _sequences(_after_drawing(stock, copies), left)
            for copies, count in enumerate(below)
            if copies and count
        )

    @cached_property
    def _by_limit(self) -> list[list[int]]:
        """At [k], the indexes of the values that a hand may hold k times."""
        return [
            [index for index, limit in enumerate(self.limits) if limit == copies]
            for copies in range(self.size + 1)
        ]

    @cached_property
    def _stock(self) -> tuple[int, ...]:
        return tuple(map(len, self._by_limit))


def _after_drawing(stock: Sequence[int], copies: int) -> tuple[int, ...]:
    """The stock once a value that had so many copies left has one fewer."""
    after = list(stock)
    after[copies] -= 1
    after[copies - 1] += 1
    return tuple(after)


@cache
def _sequences(stock: tuple[int, ...], length: int) -> int:
    """How many sequences can be drawn where `stock[k]` values have k copies left."""
    if length == 0:
        return 1
    return sum(
        count * _sequences(_after_drawing(stock, copies), length - 1)
        for copies, count in enumerate(stock)
        if copies and count
    )
