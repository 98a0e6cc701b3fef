"""A deck's hands in order, each with its text and its deals: the twin of `game.deck`."""

from make24_engine.kernels.nodes import integer_length, write_integer
from make24_engine.native import (
    Array,
    Byte,
    Index,
    Structure,
    inline,
    kernel,
    reserve,
    struct,
)


@struct
class Dealing(Structure):
    size: int
    ordered: bool
    values: Array[int]
    limits: Array[int]
    weights: Array[int]
    """At [index, k], what k of a value multiply a hand's deals by, or divide its orderings by."""
    orderings: int
    """The orderings of a hand of different cards, or 0 if the weights multiply."""
    hand: Array[int]
    """The next hand, as indexes of values."""
    indexes: Array[int]
    deals: Array[int]
    text: Array[Byte]
    offsets: Array[Index]


@kernel
def deal(dealing: Dealing) -> None:
    """Fill a row for each of `deals`.

    It assumes that the deck has so many hands from `hand` on, and that `text` has room for them, so
    it never halts. It leaves `hand` at the one after the last.
    """
    size, hand, text = dealing.size, dealing.hand, dealing.text
    text.used = 0
    for row in range(dealing.deals.used):
        weight = 1
        for i in range(size):
            dealing.indexes[row * size + i] = hand[i]
            if _copies(hand, hand[i], i) == 0:
                weight *= dealing.weights[hand[i] * (size + 1) + _copies(hand, hand[i], size)]
            length = integer_length(dealing.values[hand[i]])
            at = reserve(text, length + 1)
            write_integer(dealing.values[hand[i]], text, at, length)
            text[at + length] = ord(" ")
        text.used -= 1
        dealing.offsets[row + 1] = text.used
        dealing.deals[row] = dealing.orderings // weight if dealing.orderings else weight
        _advance(dealing)


@inline
def _advance(dealing: Dealing) -> None:
    """Raise the last card that can be raised, and make those after it as low as they can be."""
    hand, at = dealing.hand, dealing.size - 1
    while 0 <= at < dealing.size:
        hand[at] += 1
        if hand[at] == dealing.values.used:
            at -= 1
        elif _copies(hand, hand[at], at) < dealing.limits[hand[at]]:
            at += 1
            if at < dealing.size:
                hand[at] = (0 if dealing.ordered else hand[at - 1]) - 1


@inline
def _copies(hand: Array[int], index: int, end: int) -> int:
    count = 0
    for i in range(end):
        if hand[i] == index:
            count += 1
    return count
