"""The hand in play: its cards, its sub-hands, and the ways to split them.

Equal cards are taken leftmost first, so each different sub-hand has just one mask.
"""

from make24_engine.kernels.exact import DFACT, DIV, DOT, FACT, JOIN, POW, Integer, Pair
from make24_engine.kernels.forms import has
from make24_engine.kernels.work import (
    EPOCH_STEP,
    FOUR_ALONE,
    MOST_CARDS,
    NODES_TAKEN,
    OCTAVES_TAKEN,
    WITH_FRACTIONS,
    WITH_NEGATIVES,
    WORDS_TAKEN,
    HandInPlay,
    MaskSplit,
    Work,
    heed,
)
from make24_engine.native import (
    WIDE,
    bit_count,
    inline,
    lowest_bit,
    reserve,
    routine,
)


@inline
def pick_up(work: Work) -> None:
    """Make the hand of `work.row` the hand in play."""
    hand, size, arithmetic, tables = work.hand, work.puzzles.size, work.arithmetic, work.tables
    heed(work)
    allow_wider(work, True)
    # The tables are kept if this hand is the same as that of the row before, just played.
    again = hand.serial > 0 and work.row > 0 and hand.first_card == (work.row - 1) * size
    hand.first_card, repeats, natural, whole = work.row * size, 0, True, True
    hand.serial += 1
    for i in range(size):
        card = card_at(work, i)
        if i > 0 and not arithmetic.ordered and card == card_at(work, i - 1):
            repeats |= 1 << i
        again = again and card == card_at(work, i - size)
        natural, whole = natural and card[0] >= 0 and card[1] == 1, whole and card[1] == 1
    if repeats != hand.repeats or hand.everything != (1 << size) - 1:
        hand.repeats, hand.everything, hand.splits.used = repeats, (1 << size) - 1, 0
        for number in range(number_of(work, hand.everything) + 1):
            hand.spans[number].end = 0
    divides = has(arithmetic, DIV) or has(arithmetic, POW) or has(arithmetic, DOT) or not whole
    hand.has_fractions = divides and not arithmetic.whole
    arithmetic.unsigned = natural and not arithmetic.signed
    arithmetic.negatives = not arithmetic.whole and (
        arithmetic.below_zero or not arithmetic.unsigned
    )
    work.nodes.steps.used, work.members.used = work.nodes.scratch, 0
    if work.puzzles.indexes.used:
        _find_places(work)
    if not (tables.lasting or again):
        tables.stamp += 1
        tables.taken[NODES_TAKEN] = tables.taken[WORDS_TAKEN] = tables.taken[OCTAVES_TAKEN] = 0
        work.cores.epoch += EPOCH_STEP


@inline
def _find_places(work: Work) -> None:
    hand, largest = work.hand, max(work.tables.whole_size, work.tables.fraction_size)
    for mask in range(1, hand.everything + 1):
        if bit_count(mask) <= largest:
            index = work.puzzles.indexes[hand.first_card + lowest_bit(mask)]
            rank = hand.ranks[bit_count(mask) * hand.values + index]
            hand.places[mask] = hand.places[mask & (mask - 1)] + rank


@inline
def allow_fractions(work: Work, fractions: bool) -> None:
    work.arithmetic.fractions = fractions
    work.tables.size = work.tables.fraction_size if fractions else work.tables.whole_size


@inline
def allow_wider(work: Work, wider: bool) -> None:
    """Let steps take the rules' operators beyond the four, or not."""
    ops = work.arithmetic.rule_ops
    work.arithmetic.ops = ops if wider else ops & (1 << POW) - 1


@inline
def has_wider(work: Work) -> bool:
    return WIDE and work.arithmetic.rule_ops >> POW != 0


@inline
def card_at(work: Work, i: int) -> Pair:
    puzzles, at = work.puzzles, work.hand.first_card + i
    return Integer(puzzles.nums[at]), Integer(puzzles.dens[at] if WIDE and puzzles.dens.used else 1)


@inline
def target_at(work: Work, i: int) -> int:
    return work.puzzles.targets[work.row * work.puzzles.stride + i]


@inline
def may_be_solvable(work: Work, puzzle: int) -> bool:
    return work.puzzles.solvable.used == 0 or work.puzzles.solvable[puzzle]


@inline
def fewest_cards(work: Work) -> int:
    return 1 if work.arithmetic.subsets else work.puzzles.size


@inline
def next_sub_hand(work: Work, cards: int, after: int) -> int:
    """The next sub-hand of so many cards, or 0 when there are no more. Start after 0."""
    runs_only = work.arithmetic.ordered and not work.arithmetic.subsets
    hand = work.hand
    mask = _next_part(hand, hand.everything, after) if after else (1 << cards) - 1
    while 0 < mask <= hand.everything:
        has_gap = (mask + (mask & -mask)) & mask
        if bit_count(mask) == cards and not (runs_only and has_gap):
            return mask
        mask = _next_part(hand, hand.everything, mask)
    return 0


@inline
def _next_part(hand: HandInPlay, mask: int, part: int) -> int:
    """The sub-hand of `mask` that comes after `part`, or 0 after the last.

    It counts as an odometer does, with a wheel for each different card.
    """
    left_out = mask & ~part
    added = first_equal = left_out & -left_out
    while first_equal & hand.repeats:
        first_equal >>= 1
    return (part | added) & -first_equal


@inline
def number_of(work: Work, mask: int) -> int:
    """A sub-hand's mask, or in a hand too large for that, the reading of its odometer."""
    return mask if work.puzzles.size <= MOST_CARDS else _reading(work, mask)


@routine
def _reading(work: Work, mask: int) -> int:
    reading, worth, highest = 0, 1, 0
    for i in range(work.puzzles.size):
        if not (work.hand.repeats >> i) & 1:
            worth = highest + 1
        highest += worth
        if (mask >> i) & 1:
            reading += worth
    return reading


@inline
def splits_of(work: Work, mask: int) -> tuple[int, int]:
    """Where a sub-hand's splits begin and end. Those with small known sides come first."""
    span = work.hand.spans[number_of(work, mask)]
    if span.end == 0 and mask & (mask - 1):
        _list_splits(work, mask)
    return span.start if span.end else 0, span.end


@inline
def layer_of(work: Work) -> int:
    """Which tables hold the steps that may be taken just now: a bit for each way they differ."""
    arithmetic = work.arithmetic
    layer = WITH_FRACTIONS if arithmetic.fractions else 0
    if arithmetic.negatives:
        layer |= WITH_NEGATIVES
    if WIDE and arithmetic.ops != arithmetic.rule_ops:
        layer |= FOUR_ALONE
    return layer


@inline
def may_stand(work: Work, split: MaskSplit, known_first: bool, commutes: bool) -> bool:
    """Whether the known side is tried in a place. For one solution, a+b stands for b+a too."""
    if not known_first:
        return split.known_second
    return split.known_first and not (commutes and split.known_second and not work.arithmetic.every)


@routine
def _list_splits(work: Work, mask: int) -> None:
    hand, start, size = work.hand, work.hand.splits.used, bit_count(mask)
    for cards in range(1, size // 2 + 1):
        known = mask & -mask
        while known != mask:
            if bit_count(known) == cards:
                other = _leftmost(hand, mask ^ known)
                first, second = known != other, True
                if work.arithmetic.ordered:
                    first, second = known < other & -other, other < known & -known
                if (first or second) and (2 * cards < size or known >= other):
                    split = hand.splits[reserve(hand.splits, 1)]
                    split.known, split.other = known, other
                    split.known_first, split.known_second = first, second
            known = _next_part(hand, mask, known)
    span = hand.spans[number_of(work, mask)]
    span.start, span.end = start, hand.splits.used


@inline
def _movable(hand: HandInPlay, mask: int) -> int:
    """The cards that a mask leaves out, though it takes an equal one just after."""
    return ((mask & hand.repeats) >> 1) & ~mask


@inline
def _leftmost(hand: HandInPlay, mask: int) -> int:
    while _movable(hand, mask):
        left_out = _movable(hand, mask)
        mask ^= left_out | left_out << 1  # Each is taken in place of its equal.
    return mask


@inline
def is_beyond(work: Work, mask: int, goal: Pair) -> bool:
    """Whether a goal is plainly too large for the cards: see `game.arithmetic.size_bound`."""
    if WIDE and work.arithmetic.ops & (1 << POW | 1 << DFACT | 1 << FACT | 1 << JOIN | 1 << DOT):
        return False
    bound = 1.001  # This leaves room for rounding.
    while mask:
        num, den = card_at(work, lowest_bit(mask))
        bound, mask = bound * (abs(num) + den), mask & (mask - 1)
    return abs(goal[0]) > bound * goal[1]
