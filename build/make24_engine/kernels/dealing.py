"""A deck's hands in order, each with its text and its deals: the twin of `game.deck`."""

from make24_engine.kernels.nodes import integer_length, write_integer
from make24_engine.native import (
    Array,
    Byte,
    Index,
    Structure,
    inline,
    kernel,
    struct,
)


@struct
class Prefix(Structure):
    """The first cards of a hand. Those that it has in common with the hand before are kept."""

    letters: int
    """The length of their text, with a space after it."""
    weight: int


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
    letters: Array[Byte]
    """Its text."""
    prefixes: Array[Prefix]
    """By their number of cards."""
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
    size, text, changed = dealing.size, dealing.text, 0
    for row in range(dealing.deals.used):
        for at in range(changed, size):
            _take_card(dealing, at)
        start, length = dealing.offsets[row], dealing.prefixes[size].letters - 1
        for i in range(length):
            text[start + i] = dealing.letters[i]
        for at in range(size):
            dealing.indexes[row * size + at] = dealing.hand[at]
        weight, dealing.offsets[row + 1] = dealing.prefixes[size].weight, start + length
        if dealing.orderings:
            weight = dealing.orderings // weight if weight > 1 else dealing.orderings
        dealing.deals[row] = weight
        changed = _advance(dealing)


@inline
def _take_card(dealing: Dealing, at: int) -> None:
    """Work out the prefix that ends with a card, from the one before it."""
    index, before, prefix = dealing.hand[at], dealing.prefixes[at], dealing.prefixes[at + 1]
    copies, weights = _copies(dealing.hand, index, at), index * (dealing.size + 1)
    weight = before.weight if at else 1
    if copies:
        weight //= dealing.weights[weights + copies]
    prefix.weight = weight * dealing.weights[weights + copies + 1]
    length = integer_length(dealing.values[index])
    write_integer(dealing.values[index], dealing.letters, before.letters, length)
    dealing.letters[before.letters + length] = ord(" ")
    prefix.letters = before.letters + length + 1


@inline
def _advance(dealing: Dealing) -> int:
    """Raise the last card that can be raised, and make those after it as low as they can be.

    It returns the place of the first card that has changed.
    """
    hand, at = dealing.hand, dealing.size - 1
    changed = at
    while 0 <= at < dealing.size:
        hand[at] += 1
        if hand[at] == dealing.values.used:
            at -= 1
            changed = min(changed, at)
        elif _copies(hand, hand[at], at) < dealing.limits[hand[at]]:
            at += 1
            if at < dealing.size:
                hand[at] = (0 if dealing.ordered else hand[at - 1]) - 1
    return changed


@inline
def _copies(hand: Array[int], index: int, end: int) -> int:
    count = 0
    for i in range(end):
        if hand[i] == index:
            count += 1
    return count
