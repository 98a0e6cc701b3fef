"""Rules out most puzzles of three or four cards before any search, several at a time.

A solution is a tree, and with the target hung on its root it can be read from any leaf, as a+b=c
is also c-b=a. So four cards and a target are two pairs with one leaf between them, and three cards
and a target are two pairs. Equal fractions give equal doubles, so no solution is lost.
"""

from typing import TypeAlias

from make24_engine.kernels.exact import EXACT_BELOW
from make24_engine.kernels.work import Work
from make24_engine.native import WIDE, inline, routine

ROWS_AT_ONCE = 256
LEAVES = 5
ALL_SPLITS = -1
_INNER = 32

Quotient: TypeAlias = tuple[float, float]
Five: TypeAlias = tuple[float, float, float, float, float]


@inline
def promising_splits(work: Work) -> int:
    """For `is_ruled_out`: 0 if the row in hand has no solution."""
    puzzles, sieve = work.puzzles, work.sieve
    if WIDE or puzzles.per_row != 1 or work.arithmetic.subsets or not 3 <= puzzles.size <= 4:
        return ALL_SPLITS
    if not sieve.first <= work.row < sieve.end:
        sieve.first, sieve.end = work.row, min(work.row + ROWS_AT_ONCE, puzzles.rows)
        _sift(work)
    return sieve.splits[work.row - sieve.first]


@inline
def is_ruled_out(work: Work, goal: int, known: int) -> bool:
    """Whether sifting found no solution with this known side, for the last step or an inner one.

    Bit m of `promising` is set if the last step may have the sub-hand of mask m for its known side.
    Bit `_INNER` + m says the same of the step before that.
    """
    if work.search.promising == ALL_SPLITS:
        return False
    bit = known + _INNER if goal > 0 else known
    return not (work.search.promising >> bit) & 1


@inline
def pass_over(work: Work) -> None:
    """Write that the row in hand has no solution, and go on. A sifted row has just one target."""
    row, answers = work.row, work.answers
    answers.counts[row], answers.offsets[row + 1], work.row = 0, answers.offsets[row], row + 1


@routine
def _sift(work: Work) -> None:
    puzzles, sieve, size = work.puzzles, work.sieve, work.puzzles.size
    for row in range(sieve.first, sieve.end):
        at = row - sieve.first
        bound = 1.0
        for i in range(size + 1):
            leaf = (
                puzzles.nums[row * size + i] if i < size else puzzles.targets[row * puzzles.stride]
            )
            sieve.leaves[i * ROWS_AT_ONCE + at], bound = abs(leaf), bound * (abs(leaf) + 1)
        sieve.splits[at] = 0 if bound < EXACT_BELOW else ALL_SPLITS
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
    for at in range(work.sieve.end - work.sieve.first):
        wanted = _quotients(_leaf(work, pairs[2], at), _leaf(work, pairs[3], at))
        meets = _meets(_leaf(work, pairs[0], at), _leaf(work, pairs[1], at), wanted)
        work.sieve.splits[at] |= bits if meets else 0


@routine
def _try_trees(work: Work, pairs: tuple[int, int, int, int], middle: int, bits: int) -> None:
    """This is the hot loop. It has no branch, so it runs on several rows at once."""
    for at in range(work.sieve.end - work.sieve.first):
        wanted = _quotients(_leaf(work, pairs[2], at), _leaf(work, pairs[3], at))
        a, b, leaf = (
            _leaf(work, pairs[0], at)[0],
            _leaf(work, pairs[1], at)[0],
            _leaf(work, middle, at),
        )
        meets = (
            _meets((a + b, 1.0), leaf, wanted)
            | _meets((abs(a - b), 1.0), leaf, wanted)
            | _meets((a * b, 1.0), leaf, wanted)
            | _meets((a, b), leaf, wanted)
            | _meets((b, a), leaf, wanted)
        )
        work.sieve.splits[at] |= bits if meets else 0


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
