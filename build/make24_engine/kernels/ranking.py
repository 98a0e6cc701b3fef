"""Keep the simplest solution of each class, and put the classes in order."""

from typing import NamedTuple

import numpy as np

from make24_engine.kernels.jit import NONE, Array, OutOfRoomError, counter, inline, unsigned
from make24_engine.kernels.nodes import Nodes, write

_ENTRY = np.dtype([("key", np.int64), ("hit", np.int32), ("core", np.int32)])
_KEY_LETTERS = 5
# Where each count stands in a key, above its letters.
_FRACTION, _CARDS, _DIVS, _SUBS = 1 << 20, 16, 12, 8
# Ciura's gaps for Shellsort, carried on by a factor of 2.25.
_GAPS = (
    460_444,
    204_642,
    90_952,
    40_423,
    17_966,
    7985,
    3549,
    1577,
    701,
    301,
    132,
    57,
    23,
    10,
    4,
    1,
)


class Ranking(NamedTuple):
    entries: Array
    """A solution for each class so far. The one after them is the candidate."""
    texts: Array
    classes: Array
    entry_of: Array
    """At [core], its entry or NONE."""
    order: Array


def new_ranking(room: int, longest: int) -> Ranking:
    texts = np.empty((room, max(longest, _KEY_LETTERS)), np.uint8)
    entry_of, order = np.full(room, NONE, np.int32), np.empty(room, np.int32)
    return Ranking(np.empty(room, _ENTRY), texts, counter(), entry_of, order)


@inline
def offer(
    ranking: Ranking, nodes: Nodes, solution: int, core: int, hit: int, outline: Array
) -> None:
    """Keep a solution if it is the first or the simplest of its class."""
    new, old = ranking.classes[0], ranking.entry_of[core]
    if new >= len(ranking.entries):
        raise OutOfRoomError
    step = nodes.steps[solution]
    # The order of `game.forms.simplicity`, as far as 63 bits can hold it.
    key = (step.fractions > 0) * _FRACTION | step.cards << _CARDS
    key |= step.divs << _DIVS | step.subs << _SUBS | step.length
    if old != NONE and key > ranking.entries[old].key >> 8 * _KEY_LETTERS:
        return
    text = ranking.texts[new]
    write(nodes, solution, text, 0, outline)
    for i in range(_KEY_LETTERS):
        key = key << 8 | (text[i] if i < step.length else 0)
    entry = ranking.entries[new]
    entry.key, entry.hit, entry.core = key, hit, core
    if old == NONE:
        ranking.entry_of[core] = new
        ranking.classes[0] += 1
    elif _simpler(ranking, new, old):
        ranking.entries[old] = entry
        for i in range(step.length):
            ranking.texts[old, i] = text[i]


@inline
def spares(ranking: Ranking, spared: int) -> bool:
    """Whether the first class has a solution with no fraction, nor what `forms.sparing` spares."""
    unwanted = _FRACTION | (spared >= 1) * 15 << _DIVS | (spared >= 2) * 15 << _SUBS
    return ranking.classes[0] > 0 and (ranking.entries[0].key >> 8 * _KEY_LETTERS) & unwanted == 0


@inline
def finish(ranking: Ranking) -> int:
    """List the entries in `order`, simplest first, and return how many there are.

    The next offer starts a new puzzle.
    """
    count, order = ranking.classes[0], ranking.order
    ranking.classes[0] = 0
    for i in range(count):
        order[i] = i
        ranking.entry_of[ranking.entries[i].core] = NONE
    for gap in _GAPS:
        for i in range(gap, count):
            entry, at = order[i], i
            while at >= gap and _simpler(ranking, entry, order[at - gap]):
                order[at] = order[at - gap]
                at -= gap
            order[at] = entry
    return count


@inline
def _simpler(ranking: Ranking, a: int, b: int) -> bool:
    key, other = ranking.entries[unsigned(a)].key, ranking.entries[unsigned(b)].key
    if key != other:
        return key < other
    for i in range(_KEY_LETTERS, (key >> 8 * _KEY_LETTERS) & 255):
        if ranking.texts[a, i] != ranking.texts[b, i]:
            return ranking.texts[a, i] < ranking.texts[b, i]
    return False
