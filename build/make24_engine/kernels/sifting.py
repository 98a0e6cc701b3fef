"""Rules out most puzzles of three or four cards before any search, several at a time.

A solution is a tree, and with the target hung on its root it can be read from any leaf, as a+b=c
is also c-b=a. So four cards and a target are two pairs with one leaf between them, and three cards
and a target are two pairs. Equal fractions give equal doubles, so no solution is lost.
"""

from typing import TypeAlias

from make24_engine.kernels.exact import EXACT_BELOW
from make24_engine.kernels.hands import may_be_solvable
from make24_engine.kernels.work import (
    ALL_MOVES,
    KNOWN_MINUS,
    KNOWN_OVER,
    MINUS_KNOWN,
    MOVES,
    OVER_KNOWN,
    PLUS_KNOWN,
    TIMES_KNOWN,
    Work,
)
from make24_engine.native import WIDE, inline, lowest_bit, routine

ROWS_AT_ONCE = 256
LEAVES = 5
ALL_SPLITS = -1
_INNER, _CARD_MOVES = 16, 32
"""What is promising is a set of bits. Bit m is set if the last step may have the sub-hand of mask m
for its known side, and bit `_INNER` + m says the same of the step before that. From `_CARD_MOVES`
on, each of four cards has a bit for each move that the last step may make with it."""

Quotient: TypeAlias = tuple[float, float]
Five: TypeAlias = tuple[float, float, float, float, float]


@inline
def promising_splits(work: Work) -> int:
    """For `promising_moves`: 0 if the row in hand has no solution."""
    puzzles, sieve = work.puzzles, work.sieve
    if puzzles.per_row == 1 and not may_be_solvable(work, work.row):
        return 0
    if WIDE or puzzles.per_row != 1 or work.arithmetic.subsets or not 3 <= puzzles.size <= 4:
        return ALL_SPLITS
    if work.row >= sieve.end:
        _sift(work)
    while sieve.rows[sieve.at] < work.row:
        sieve.at += 1
    return sieve.splits[sieve.at]


@inline
def promising_moves(work: Work, goal: int, known: int) -> int:
    """Those that sifting has left for a known side, in the last step or an inner one."""
    promising = work.search.promising
    if promising == ALL_SPLITS:
        return ALL_MOVES
    if not (promising >> (known + _INNER if goal > 0 else known)) & 1:
        return 0
    # Sifting goes by sizes, so where steps may be negative it cannot tell a sum from a difference.
    if goal > 0 or known & (known - 1) or work.puzzles.size == 3 or work.arithmetic.negatives:
        return ALL_MOVES
    return (promising >> (_CARD_MOVES + MOVES * lowest_bit(known))) & ALL_MOVES


@inline
def pass_over(work: Work) -> None:
    """Write that the row in hand has no solution, and go on. It must have just one target."""
    row, answers = work.row, work.answers
    answers.counts[row], answers.offsets[row + 1], work.row = 0, answers.offsets[row], row + 1


@inline
def _gather(work: Work) -> None:
    """Take in the next rows that may be solvable."""
    puzzles, sieve, size = work.puzzles, work.sieve, work.puzzles.size
    row, at = work.row, 0
    while row < puzzles.rows and at < ROWS_AT_ONCE:
        if may_be_solvable(work, row):
            bound, target = 1.0, puzzles.targets[row * puzzles.stride]
            for i in range(size + 1):
                leaf = puzzles.nums[row * size + i] if i < size else target
                sieve.leaves[i * ROWS_AT_ONCE + at], bound = abs(leaf), bound * (abs(leaf) + 1)
            sieve.rows[at], sieve.splits[at] = row, 0 if bound < EXACT_BELOW else ALL_SPLITS
            at += 1
        row += 1
    sieve.end, sieve.rows.used, sieve.at = row, at, 0


@routine
def _sift(work: Work) -> None:
    _gather(work)
    size = work.puzzles.size
    for card in range(size):
        # The last step takes this card, which makes it and the target a pair.
        a, b, c = (card + 1) % size, (card + 2) % size, (card + 3) % size
        if size == 3:
            _try_pairs(work, (card, size, a, b), 1 << (1 << card) | ALL_SPLITS << _INNER)
            continue
        for middle, one, other in ((a, b, c), (b, a, c), (c, a, b)):
            _try_trees(
                work,
                (card, size, one, other),
                middle,
                1 << (1 << card) | 1 << _INNER + (1 << middle),
            )
        if card:
            one, other, pair = card % 3 + 1, (card + 1) % 3 + 1, 1 | 1 << card
            _try_trees(work, (0, card, one, other), size, 1 << pair | 1 << (15 ^ pair))


@routine
def _try_pairs(work: Work, pairs: tuple[int, int, int, int], bits: int) -> None:
    for at in range(work.sieve.rows.used):
        wanted = _quotients(_leaf(work, pairs[2], at), _leaf(work, pairs[3], at))
        meets = _meets(_leaf(work, pairs[0], at), _leaf(work, pairs[1], at), wanted)
        work.sieve.splits[at] |= bits if meets else 0


@routine
def _try_trees(work: Work, pairs: tuple[int, int, int, int], middle: int, bits: int) -> None:
    """This is the hot loop. It has no branch, so it runs on several rows at once."""
    # Where the target is not in the first pair, its moves go in the spare place of a fifth card.
    card = pairs[0] if pairs[1] == work.puzzles.size else work.puzzles.size
    place_of_moves = _CARD_MOVES + MOVES * card
    for at in range(work.sieve.rows.used):
        wanted = _quotients(_leaf(work, pairs[2], at), _leaf(work, pairs[3], at))
        a, b, leaf = (
            _leaf(work, pairs[0], at)[0],
            _leaf(work, pairs[1], at)[0],
            _leaf(work, middle, at),
        )
        gap = _meets((abs(a - b), 1.0), leaf, wanted)
        moves = (
            _meets((a + b, 1.0), leaf, wanted) << MINUS_KNOWN
            | gap << PLUS_KNOWN
            | gap << KNOWN_MINUS
            | _meets((a * b, 1.0), leaf, wanted) << OVER_KNOWN
            | _meets((a, b), leaf, wanted) << KNOWN_OVER
            | _meets((b, a), leaf, wanted) << TIMES_KNOWN
        )
        work.sieve.splits[at] |= (bits | moves << place_of_moves) if moves else 0


@inline
def _leaf(work: Work, leaf: int, at: int) -> Quotient:
    return work.sieve.leaves[leaf * ROWS_AT_ONCE + at], 1.0


@inline
def _quotients(a: Quotient, b: Quotient) -> Five:
    left, right, den = a[0] * b[1], b[0] * a[1], a[1] * b[1]
    return (
        (left + right) / den,
        abs(left - right) / den,
        a[0] * b[0] / den,
        left / right,
        right / left,
    )


@inline
def _meets(a: Quotient, b: Quotient, wanted: Five) -> bool:
    """0/0 stands for any value, as `0*any = 0`. It is the one double unequal to itself."""
    made = _quotients(a, b)
    found = _is_among(made[0], wanted) | _is_among(made[1], wanted) | _is_among(made[2], wanted)
    found |= _is_among(made[3], wanted) | _is_among(made[4], wanted)
    return found | (made[3] != made[3]) | (wanted[3] != wanted[3])


@inline
def _is_among(value: float, wanted: Five) -> bool:
    return (
        (value == wanted[0])
        | (value == wanted[1])
        | (value == wanted[2])
        | (value == wanted[3])
        | (value == wanted[4])
    )
