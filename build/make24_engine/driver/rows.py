"""Columns of puzzles, in which a hand may come many times: arrays in, and arrays out."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from make24_engine.columns import NumPyArray, PuzzleColumns, text_column
from make24_engine.driver.engine import QUICK_CARDS, NumberKind, RowTimer
from make24_engine.driver.method import kind_for
from make24_engine.driver.puzzles import engine_for
from make24_engine.errors import TimeLimitError
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.clock import Watch
from make24_engine.game.rules import Rules
from make24_engine.kernels.one import solve_one

_BRIEF_ROWS = 2048
"""So many narrow puzzles of a few cards take some milliseconds."""


def alike(
    puzzles: PuzzleColumns, rows: NumPyArray, rules: Rules
) -> Iterator[tuple[NumberKind | None, NumPyArray]]:
    """Some rows, in groups that one solver can take together. Those of a hand are neighbours."""
    if not len(rows):
        return
    order = rows[puzzles.hand_of_row[rows].argsort()]
    hands, targets = puzzles.hand_of_row[order], puzzles.targets[order]
    if _are_all_narrow(puzzles.hands, int(abs(targets).max()), rules):
        kinds = np.full(len(order), NumberKind.NARROW)
    else:
        pairs = zip(hands.tolist(), abs(targets).tolist(), strict=True)
        kinds = np.array([kind_for(puzzles.hands[at], target, rules) or 0 for at, target in pairs])
    sizes = np.fromiter(map(len, puzzles.hands), np.int64)[hands]
    groups = np.ravel_multi_index(
        (kinds, sizes, targets < 0), (len(NumberKind) + 1, sizes.max() + 1, 2)
    )
    for group in np.flatnonzero(np.bincount(groups)):
        members = groups == group
        kind = kinds[members][0]
        yield NumberKind(kind) if kind else None, order[members]


def _are_all_narrow(hands: list[Hand], farthest_target: int, rules: Rules) -> bool:
    """They are if a hand of the highest cards is, and that spares asking of each."""
    cards = set(chain.from_iterable(hands))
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
        cards = np.fromiter(chain.from_iterable(hands), np.int64).reshape(len(hands), -1)
        engine.space.load(cards[rows], puzzles.targets, 1)
    else:
        ratios = np.array([[card.as_integer_ratio() for card in hand] for hand in hands], np.int64)
        nums, dens = (np.ascontiguousarray(ratios[rows, :, part]) for part in (0, 1))
        engine.space.load(nums, puzzles.targets, 1, dens=dens)
    timer = RowTimer(engine.work, timeout, watch)
    is_brief = (
        kind is NumberKind.NARROW and len(hands[0]) <= QUICK_CARDS and len(rows) <= _BRIEF_ROWS
    )
    try:
        engine.run(solve_one, timer.check, is_brief=is_brief)
    except TimeLimitError as error:
        late = min(timer.row, len(rows) - 1)
        raise error.about(f"{hand_text(hands[rows[late]])} = {puzzles.targets[late]}") from None
    answers = engine.work.answers
    offsets = np.frombuffer(engine.memory.view(answers.offsets, len(rows) + 1), np.int32).copy()
    letters = np.frombuffer(engine.memory.view(answers.text, int(offsets[-1])), np.uint8).copy()
    return text_column(letters, offsets, offsets[1:] > offsets[:-1])
