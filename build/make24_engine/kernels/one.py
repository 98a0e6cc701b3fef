"""One solution for each puzzle, and the least target that has none: the twin of `game.search`."""

from make24_engine.game.operators import THRIFTY_CARDS
from make24_engine.kernels.backward import search
from make24_engine.kernels.forms import written
from make24_engine.kernels.forward import answer, sweep, sweep_split, sweep_table
from make24_engine.kernels.hands import (
    allow_fractions,
    allow_wider,
    fewest_cards,
    has_wider,
    may_be_solvable,
    next_sub_hand,
    pick_up,
    splits_of,
    target_at,
)
from make24_engine.kernels.nodes import append
from make24_engine.kernels.sifting import ALL_SPLITS, pass_over, promising_splits
from make24_engine.kernels.tables import is_tabled, table_of
from make24_engine.kernels.work import ANY_NUMBER, MOST_CARDS, Work
from make24_engine.native import NONE, bit_count, inline, kernel, routine


@kernel
def solve_one(work: Work) -> None:
    """Answer each puzzle with the simplest kind of solution, as `game.search.Search` does.

    It assumes that each row's targets ascend, that `arithmetic.below_zero` is set if any is
    negative, that `sweep.answers` has a place for each, and that `sweep.made` is empty or spans
    them all. It leaves a row of `answers` for each puzzle from `work.row` on.
    """
    work.search.most_known = MOST_CARDS
    while work.row < work.puzzles.rows:
        work.search.promising = promising_splits(work)
        if work.search.promising == 0:
            pass_over(work)
            continue
        pick_up(work)
        _start(work)
        for fractions in (False, True):
            if fractions and not work.hand.has_fractions:
                break
            allow_fractions(work, fractions)
            for cards in range(fewest_cards(work), work.puzzles.size + 1):
                for wider in (False, True):
                    if wider or has_wider(work):
                        allow_wider(work, wider)
                        _answer_with(work, cards)
        if work.answers.verdicts_alone:
            _write_verdicts(work)
        else:
            if has_wider(work) and work.puzzles.size <= THRIFTY_CARDS:
                for index in range(work.puzzles.per_row):
                    _spare_wider_operators(work, index)
            _write_answers(work)
        work.row += 1


@inline
def _start(work: Work) -> None:
    waiting = work.sweep
    waiting.unsolved, waiting.low, waiting.high = work.puzzles.per_row, 0, waiting.made.used - 2
    for index in range(work.puzzles.per_row):
        waiting.answers[index] = NONE
        if waiting.made.used:
            at = target_at(work, index) - waiting.lowest
            waiting.made[at], waiting.indexes[at] = 0, index
    for index in range(work.puzzles.per_row if work.puzzles.solvable.used else 0):
        if not may_be_solvable(work, work.row * work.puzzles.per_row + index):
            answer(work, index, target_at(work, index), NONE)


@inline
def _answer_with(work: Work, cards: int) -> None:
    mask = next_sub_hand(work, cards, 0)
    while mask and work.sweep.unsolved:
        _answer_from(work, mask)
        mask = next_sub_hand(work, cards, mask)


@routine
def _spare_wider_operators(work: Work, index: int) -> None:
    """Swap an answer for the cheapest. If it holds any, it needs at least one."""
    answers, steps = work.sweep.answers, work.nodes.steps
    if answers[index] == NONE:
        return
    cards = steps[answers[index]].cards
    allow_fractions(work, steps[answers[index]].fractions > 0)
    mask = next_sub_hand(work, cards, 0)
    while mask and steps[answers[index]].wider > 1:
        better = search(work, mask, target_at(work, index), steps[answers[index]].wider - 1)
        if better == NONE:
            mask = next_sub_hand(work, cards, mask)
        else:
            answers[index] = written(work, better)


@routine
def _answer_from(work: Work, mask: int) -> None:
    if work.sweep.made.used and sweep(work, mask):
        return
    first = work.row * work.puzzles.per_row
    for index in range(work.puzzles.per_row):
        if work.sweep.answers[index] == NONE and may_be_solvable(work, first + index):
            target = target_at(work, index)
            found = search(work, mask, target, ANY_NUMBER)
            if found != NONE:
                answer(work, index, target, written(work, found))


@inline
def _write_verdicts(work: Work) -> None:
    waiting, first = work.sweep, work.row * work.puzzles.per_row
    for index in range(work.puzzles.per_row):
        if waiting.marking:
            at = target_at(work, index) - waiting.lowest
            work.answers.counts[first + index] = waiting.made[at]
        else:
            work.answers.counts[first + index] = 0 if waiting.answers[index] == NONE else 1


@inline
def _write_answers(work: Work) -> None:
    out, first = work.answers, work.row * work.puzzles.per_row
    out.text.used = out.offsets[first]
    for index in range(work.puzzles.per_row):
        puzzle, node = first + index, work.sweep.answers[index]
        out.counts[puzzle] = 0 if node == NONE else 1
        out.needs_fraction[puzzle] = node != NONE and work.nodes.steps[node].fractions > 0
        if node != NONE:
            append(work.nodes, node, out.text)
        out.offsets[puzzle + 1] = out.text.used


@kernel
def mark(work: Work) -> None:
    """Mark what one hand makes in whole numbers from tabled sides. Threads take turns.

    It assumes that the tables are filled, that `sweep.marking` is set, and that `sweep.made` has a
    place for each target from `sweep.lowest` up. Sides of up to `sweep.marked_size` cards are taken
    as done. It leaves a 1 in `sweep.made` for each target reached.
    """
    pick_up(work)
    allow_fractions(work, False)
    turn, work.sweep.low, work.sweep.high = work.thread, 0, work.sweep.made.used - 2
    for cards in range(fewest_cards(work), work.puzzles.size + 1):
        mask = next_sub_hand(work, cards, 0)
        while mask:
            start, end = splits_of(work, mask)
            if is_tabled(work, mask):
                end = start
                if work.thread == 0:
                    sweep_table(work, table_of(work, mask))
            for i in range(start, end):
                split = work.hand.splits[i]
                if work.sweep.marked_size < bit_count(split.other) <= work.tables.size:
                    turn += 1
                    if turn % work.threads == 0:
                        sweep_split(work, split)
            mask = next_sub_hand(work, cards, mask)


@kernel
def find_missing(work: Work) -> None:
    """Search for each target that is not marked, up to the least that the hand cannot make.

    It assumes that the tables are filled, and that `least_missing` is past the end for each thread.
    It leaves there the place of the first target that the thread could not make, if it met one.
    """
    pick_up(work)
    made, least, work.search.promising = work.sweep.made, work.sweep.least_missing, ALL_SPLITS
    for at in range(work.thread, made.used - 1, work.threads):
        if made[at] == 0:
            for thread in range(work.threads):
                if least[thread] < at:
                    return
            if not _makes(work, work.sweep.lowest + at):
                least[work.thread] = at
                return
            made[at] = 1


@inline
def _makes(work: Work, target: int) -> bool:
    """Most targets fall to many cards, taken a few at a time. The last pass tries everything."""
    work.nodes.steps.used = work.nodes.scratch
    for fractions in (False, True):
        if fractions and not work.hand.has_fractions:
            break
        allow_fractions(work, fractions)
        for most_known in (1, 2, 3, MOST_CARDS):
            work.search.most_known = most_known
            for cards in range(work.puzzles.size, fewest_cards(work) - 1, -1):
                mask = next_sub_hand(work, cards, 0)
                while mask:
                    if search(work, mask, target, ANY_NUMBER) != NONE:
                        return True
                    mask = next_sub_hand(work, cards, mask)
    return False
