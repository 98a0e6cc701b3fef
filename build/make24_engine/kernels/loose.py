"""One solution each for puzzles that share no tables: every hand makes its own."""

import numpy as np

from make24_engine.kernels.filling import MOST_NODES, Filling, fill_table
from make24_engine.kernels.forms import Arithmetic, with_fractions
from make24_engine.kernels.forward import start
from make24_engine.kernels.hands import SIZES, SubHands, is_tabled, note_repeats
from make24_engine.kernels.jit import Array, counter, inline, kernel
from make24_engine.kernels.one import OneWork, answer_with, write_answers
from make24_engine.kernels.output import PuzzleColumns
from make24_engine.kernels.tables import Tables, new_tables


def new_own_tables() -> Tables:
    """Eight cards have 70 sub-hands of four, with under 2,000 nodes each, twice over."""
    return new_tables(8 * MOST_NODES, 256, indexed=True)


def new_own_sub_hands(size: int) -> SubHands:
    """Each sub-hand's place is its mask."""
    return SubHands(np.zeros((max(size // 2, 1) + 1, 0), np.int64), np.arange(256), counter())


@kernel
def solve_loose(
    tables: Tables,
    arithmetic: Arithmetic,
    hands: Array,
    targets: Array,
    filling: Filling,
    work: OneWork,
    out: PuzzleColumns,
) -> None:
    """Here a row of `hands` holds the cards themselves, and has a target of its own."""
    for row in range(len(hands)):
        everything = note_repeats(work.sub_hands, hands[row])
        tables.nodes.used[0] = filling.words_used[0] = 0
        target = targets[row : row + 1]
        start(work.sweep, target)
        for fractions in range(1 + arithmetic.fractions):
            if work.sweep.unsolved[0]:
                steps = with_fractions(arithmetic, fractions)
                _fill_own(tables, steps, work.sub_hands, hands[row], filling)
                answer_with(tables, steps, everything, target, work)
        write_answers(tables.nodes, work, row, out)


@inline
def _fill_own(
    tables: Tables, arithmetic: Arithmetic, sub_hands: SubHands, hand: Array, filling: Filling
) -> None:
    for mask in range(1, 1 << len(hand)):
        if is_tabled(sub_hands, mask):
            card = hand[SIZES[(mask & -mask) - 1]]
            fill_table(tables, arithmetic, sub_hands, mask, card, filling, tables)
