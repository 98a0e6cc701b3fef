"""Checks that a shard holds the right hands, with the right deals, and reads their cards."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24_engine.columns import NumPyArray, numbers_of
from make24_engine.game.cards import hand_text
from make24_engine.spec import deck_of
from make24_engine.verifier.shard import Shard


def cards_of(hands: pa.Table, size: int) -> NumPyArray:
    """A row for each hand. Raises `ValueError` if some text is not that of so many cards."""
    texts = hands["hand"].combine_chunks()
    lists = pc.split_pattern(texts, " ").cast(pa.list_(pa.int64(), size))
    if not pc.binary_join(lists.cast(pa.list_(pa.string())), " ").equals(texts):
        raise ValueError("a card is misspelled")
    return numbers_of(lists.flatten(), np.int64).reshape(-1, size)


def hands_problem(shard: Shard, hands: pa.Table) -> str | None:
    if _are_surely_right(shard, hands):
        return None
    deck = deck_of(shard.spec)
    stored = zip(hands["hand"].to_pylist(), hands["deals"].to_pylist(), strict=True)
    for hand, cells in zip(deck.hands(shard.hand_ids), stored, strict=True):
        if cells != (hand_text(hand), deck.deals(hand)):
            return f"has the wrong cards or deals for {hand_text(hand)}"
    return None


def _are_surely_right(shard: Shard, hands: pa.Table) -> bool:
    """Hands of the deck that rise from the right first to the right last are all the right ones."""
    spec, deck = shard.spec, deck_of(shard.spec)
    try:
        cards = cards_of(hands, spec.size)
    except ValueError:
        return False
    ends = [list(deck.hand(shard.hand_ids[end])) for end in (0, -1)]
    if cards[[0, -1]].tolist() != ends or not np.isin(cards, deck.values).all():
        return False
    changes = np.diff(cards, axis=0)
    first_changes = changes[np.arange(len(changes)), (changes != 0).argmax(axis=1)]
    in_order = spec.ordered or (np.diff(cards, axis=1) >= 0).all()
    deals = _deals(shard, cards)
    return bool(
        (first_changes > 0).all()
        and in_order
        and (deals > 0).all()
        and np.array_equal(deals, hands["deals"].to_numpy())
    )


def _deals(shard: Shard, cards: NumPyArray) -> NumPyArray:
    """Card by card. A hand with more copies of a card than the deck has gets 0."""
    spec, deck = shard.spec, deck_of(shard.spec)
    orderings = 1 if spec.ordered or deck.copies else math.factorial(spec.size)
    deals = np.full(len(cards), orderings, np.int64)
    for place in range(spec.size):
        earlier = (cards[:, :place] == cards[:, [place]]).sum(axis=1)
        if deck.copies:
            deals *= np.array(deck.copies)[np.searchsorted(deck.values, cards[:, place])] - earlier
        if not spec.ordered:
            deals //= earlier + 1
    return deals
