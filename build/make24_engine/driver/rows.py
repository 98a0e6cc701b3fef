"""Columns of puzzles, in which a hand may come many times: arrays in, and arrays out."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from make24_engine.columns import NumPyArray, PuzzleColumns, text_column
from make24_engine.driver.engine import NumberKind, RowTimer
from make24_engine.driver.method import kind_for
from make24_engine.driver.puzzles import engine_for
from make24_engine.errors import TimeLimitError
from make24_engine.game.cards import LISTABLE_CARDS, Hand, hand_text
from make24_engine.game.clock import Watch
from make24_engine.game.rules import Rules
from make24_engine.kernels.one import solve_one

_FARTHEST_SWEPT = 2**13
_SWEPT_AT_ONCE = 2**18
"""Hands times values."""


def alike(puzzles: PuzzleColumns, rules: Rules) -> Iterator[tuple[NumberKind | None, NumPyArray]]:
    """The numbers of rows that one solver can take together. Those of a hand are neighbours."""
    order = np.argsort(puzzles.hand_of_row, kind="stable")
    hands, targets = puzzles.hand_of_row[order], puzzles.targets[order]
    if _are_all_narrow(puzzles.hands, int(abs(targets).max()), rules):
        kinds = np.full(len(order), NumberKind.NARROW)
    else:
        rows = zip(hands.tolist(), abs(targets).tolist(), strict=True)
        kinds = np.array([kind_for(puzzles.hands[at], target, rules) or 0 for at, target in rows])
    sizes = np.array([len(hand) for hand in puzzles.hands])[hands]
    groups = np.ravel_multi_index(
        (kinds, sizes, targets < 0), (len(NumberKind) + 1, sizes.max() + 1, 2)
    )
    for group in np.flatnonzero(np.bincount(groups)):
        members = groups == group
        kind = kinds[members][0]
        yield NumberKind(kind) if kind else None, order[members]


def _are_all_narrow(hands: list[Hand], farthest_target: int, rules: Rules) -> bool:
    """They are if a hand of the highest cards is, and that spares asking of each."""
    cards = {card for hand in hands for card in hand}
    if not all(type(card) is int and card >= 0 for card in cards):
        return False
    highest = (max(cards),) * max(map(len, hands))
    return kind_for(highest, farthest_target, rules) is NumberKind.NARROW


def solutions(
    puzzles: PuzzleColumns, rules: Rules, kind: NumberKind, timeout: float | None, watch: Watch
) -> pa.Array:
    """For rows that are `alike`. Each has a search of its own, so no other row changes its answer.

    Neighbours with the same hand search the same tables.
    """
    hands, rows = puzzles.hands, puzzles.hand_of_row
    engine = engine_for(rules, kind, len(hands[0]), every=False)
    if kind is NumberKind.NARROW:
        engine.space.load(np.array(hands, np.int64)[rows], puzzles.targets, 1)
    else:
        ratios = np.array([[card.as_integer_ratio() for card in hand] for hand in hands], np.int64)
        nums, dens = (np.ascontiguousarray(ratios[rows, :, part]) for part in (0, 1))
        engine.space.load(nums, puzzles.targets, 1, dens=dens)
    timer = RowTimer(engine.work, timeout, watch)
    try:
        engine.run(solve_one, timer.check)
    except TimeLimitError as error:
        late = min(timer.row, len(rows) - 1)
        raise error.about(f"{hand_text(hands[rows[late]])} = {puzzles.targets[late]}") from None
    answers = engine.work.answers
    offsets = np.frombuffer(engine.memory.view(answers.offsets, len(rows) + 1), np.int32).copy()
    letters = np.frombuffer(engine.memory.view(answers.text, int(offsets[-1])), np.uint8).copy()
    return text_column(letters, offsets, offsets[1:] > offsets[:-1])


def swept_closest(
    puzzles: PuzzleColumns, rules: Rules, timeout: float | None, watch: Watch
) -> Iterator[tuple[NumPyArray, NumPyArray]]:
    """Rows, with the nearest integer that each can make, from one sweep of each hand.

    It leaves out the rows that do not suit a sweep, and those for which it finds nothing.
    """
    # A narrow hand that makes -n makes n too, which is nearer to any target above 0.
    suited = np.flatnonzero((puzzles.targets > 0) & (puzzles.targets <= _FARTHEST_SWEPT))
    if not len(suited):
        return
    # What lies beyond twice the target is farther than 0 is, so a sweep need go no farther.
    farthest = np.full(len(suited), 2 * puzzles.targets[suited].max())
    for kind, group in alike(puzzles.take(suited)._replace(targets=farthest), rules):
        rows = suited[group]
        first_hand = puzzles.hands[puzzles.hand_of_row[rows[0]]]
        if kind is not NumberKind.NARROW or len(first_hand) > LISTABLE_CARDS:
            continue
        # Few hands miss by much, so a short sweep comes first.
        for stretch in (1.05, 2):
            if len(rows):
                some = puzzles.take(rows)
                end = math.ceil(stretch * some.targets.max()) + 1
                nearest, is_sure = _nearest_below_end(some, end, rules, timeout, watch)
                yield rows[is_sure], nearest[is_sure]
                rows = rows[~is_sure]


def _nearest_below_end(
    puzzles: PuzzleColumns, end: int, rules: Rules, timeout: float | None, watch: Watch
) -> tuple[NumPyArray, NumPyArray]:
    """For each row, the nearest that it makes in `range(end)`, and whether none is nearer."""
    width = _SWEPT_AT_ONCE // end
    # All the hands' values lie on one line, each hand's so far from the next that they never mix.
    gap = 3 * end
    line = [np.array([-gap])]
    for first in range(0, len(puzzles.hands), width):
        hands, values = _made(puzzles.hands[first : first + width], end, rules, timeout, watch)
        line.append((first + hands) * gap + values)
    made = np.concatenate([*line, [len(puzzles.hands) * gap]])
    wanted = puzzles.hand_of_row.astype(np.int64) * gap + puzzles.targets
    after = np.searchsorted(made, wanted)
    short, over = wanted - made[after - 1], made[after] - wanted
    nearest = np.where(short <= over, puzzles.targets - short, puzzles.targets + over)
    return nearest, np.minimum(short, over) <= end - puzzles.targets


def _made(
    hands: list[Hand], end: int, rules: Rules, timeout: float | None, watch: Watch
) -> tuple[NumPyArray, ...]:
    """The places of the hands, and beside them the integers in `range(end)` that they make."""
    size = len(hands[0])
    engine = engine_for(rules, NumberKind.NARROW, size, every=False)
    engine.set_table_sizes(max(size - 1, 1))
    engine.space.load(np.array(hands, np.int64), np.arange(end, dtype=np.int64), end)
    timer = RowTimer(engine.work, timeout, watch)
    try:
        engine.run(solve_one, timer.check)
    except TimeLimitError as error:
        raise error.about(hand_text(hands[min(timer.row, len(hands) - 1)])) from None
    counts = engine.memory.view(engine.work.answers.counts, len(hands) * end)
    return np.nonzero(np.frombuffer(counts, np.int32).reshape(len(hands), end))
