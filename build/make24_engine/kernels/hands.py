"""Hands as rows of indexes into the deck's values, and sub-hands as bit masks over a hand."""

import math
from typing import NamedTuple

import numpy as np

from make24_engine.game.deck import Deck
from make24_engine.kernels.jit import Array, counter, inline, kernel, unsigned
from make24_engine.kernels.nodes import write_number

SIZES = np.array([mask.bit_count() for mask in range(256)])
_LOWEST = np.array([(mask & -mask).bit_length() - 1 for mask in range(256)])


class Pile(NamedTuple):
    """A deck, for dealing."""

    values: Array
    digits: Array
    cards: Array
    """Each value's index, as many times as a hand may hold it."""
    starts: Array
    """Where each value begins in `cards`."""
    weights: Array
    """At [index, k], what k of a value multiply a hand's deals by, or divide its orderings by."""
    orderings: int
    """The orderings of a hand of different cards, or 0 if deals are drawn from a deck."""


class SubHands(NamedTuple):
    """Where the sub-hands of the hand in play stand in the tables."""

    ranks: Array
    """At [k, index], what a value adds to the place of a sub-hand of k cards that it leads."""
    places: Array
    repeats: Array
    """A bit for each card that equals the one before it."""


def new_pile(deck: Deck) -> Pile:
    counts = range(deck.size + 1)
    if deck.copies is None:
        weights = np.tile([math.factorial(k) for k in counts], (len(deck.values), 1))
    else:
        weights = np.array([[math.comb(copies, k) for k in counts] for copies in deck.copies])
    return Pile(
        values=np.array(deck.values, np.int64),
        digits=np.array([len(str(value)) for value in deck.values], np.int64),
        cards=np.repeat(np.arange(len(deck.values)), deck.limits),
        starts=np.cumsum([0, *deck.limits]),
        weights=weights,
        orderings=math.factorial(deck.size) if deck.copies is None else 0,
    )


def new_sub_hands(values: int, table_size: int) -> SubHands:
    """Multisets are numbered by size, and then in the combinatorial number system."""
    ranks = np.zeros((table_size + 1, values), np.int64)
    for size in range(1, table_size + 1):
        smaller = place_count(values, size - 1) - place_count(values, size - 2)
        ranks[size] = [smaller + math.comb(values - i + size - 2, size) for i in range(values)]
    return SubHands(ranks, np.zeros(256, np.int64), counter())


def place_count(values: int, size: int) -> int:
    """How many multisets there are of at most `size` cards."""
    return math.comb(values + size, size) if size >= 0 else 0


@kernel
def deal(pile: Pile, hand: Array, hands: Array) -> None:
    """Fill `hands` with `hand` and those that follow it, and leave `hand` as the next."""
    size = len(hand)
    for row in range(len(hands)):
        for i in range(size):
            hands[row, i] = hand[i]
        for raised in range(size - 1, -1, -1):
            start = pile.starts[hand[raised] + 1]
            if start + size - raised <= len(pile.cards):
                for i in range(raised, size):
                    hand[i] = pile.cards[start + i - raised]
                break


@kernel
def describe(pile: Pile, hands: Array, deals: Array, text: Array, offsets: Array) -> None:
    """Give each hand its deals and its text."""
    at = offsets[0] = 0
    size = hands.shape[1]
    for row in range(len(hands)):
        weight, copies = 1, 0
        for i in range(size):
            index = hands[row, i]
            write_number(pile.values[index], text, at, pile.digits[index])
            at += pile.digits[index] + 1
            text[at - 1] = ord(" ")
            copies += 1
            if i == size - 1 or hands[row, i + 1] != index:
                weight *= pile.weights[index, copies]
                copies = 0
        at -= 1
        offsets[row + 1] = at
        deals[row] = pile.orderings // weight if pile.orderings else weight


@inline
def pick_up(sub_hands: SubHands, hand: Array) -> int:
    """Make `hand` the hand in play, and return the mask of all its cards."""
    for mask in range(1, 1 << len(hand)):
        if SIZES[mask] < len(sub_hands.ranks):
            rank = sub_hands.ranks[SIZES[mask], hand[_LOWEST[mask]]]
            sub_hands.places[mask] = sub_hands.places[mask & (mask - 1)] + rank
    return note_repeats(sub_hands, hand)


@inline
def note_repeats(sub_hands: SubHands, hand: Array) -> int:
    sub_hands.repeats[0] = 0
    for i in range(1, len(hand)):
        sub_hands.repeats[0] |= (hand[i] == hand[i - 1]) << i
    return (1 << len(hand)) - 1


@inline
def is_tabled(sub_hands: SubHands, mask: int) -> bool:
    return SIZES[unsigned(mask)] < len(sub_hands.ranks)


@inline
def is_first(sub_hands: SubHands, part: int, mask: int) -> bool:
    """Whether `part` takes the first of any equal cards in `mask`, as one of its twins must."""
    return ((part & sub_hands.repeats[0]) >> 1) & mask & ~part == 0


@inline
def is_smaller(sub_hands: SubHands, part: int, rest: int) -> bool:
    """Picks one of the two orders of a split, where the order does not matter."""
    size, other = SIZES[unsigned(part)], SIZES[unsigned(rest)]
    return size < other or (size == other and sub_hands.places[part] <= sub_hands.places[rest])


@inline
def list_rights(sub_hands: SubHands, mask: int, rights: Array) -> int:
    """List each different right operand's cards for a sub-hand, smallest first."""
    count = 0
    part = mask & -mask
    while part != mask:
        if is_first(sub_hands, part, mask):
            at = count
            while at and SIZES[rights[at - 1]] > SIZES[part]:
                rights[at] = rights[at - 1]
                at -= 1
            rights[at] = part
            count += 1
        part = (part - mask) & mask
    return count
