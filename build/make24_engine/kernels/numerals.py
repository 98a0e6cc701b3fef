"""The numerals that a sub-hand's cards make: the twin of `game.numerals`, for the wide kernels."""

from make24_engine.kernels.exact import DOT, JOIN, RECUR, Pair, is_anything, reduced
from make24_engine.kernels.forms import has
from make24_engine.kernels.hands import card_at
from make24_engine.kernels.nodes import digits_of, integer_length, ten_to
from make24_engine.kernels.work import Numeral, Work, heed
from make24_engine.native import NONE, WIDE, bit_count, inline, reserve, wide_routine


@inline
def list_numerals(work: Work, mask: int, wanted: Pair) -> int:
    """List those that take all its cards and have a reduced value, which may be `ANYTHING`."""
    work.hand.numerals.used = 0
    if WIDE and work.arithmetic.ops >> JOIN and wanted[0] >= 0:
        _list(work, mask, wanted)
    return work.hand.numerals.used


@wide_routine
def _list(work: Work, mask: int, wanted: Pair) -> None:
    arithmetic, draft, several = work.arithmetic, work.hand.draft, bit_count(mask) > 1
    if several and not has(arithmetic, JOIN):
        return
    draft.digits = 0
    for i in range(work.puzzles.size):
        if mask >> i & 1:
            num, den = card_at(work, i)
            if num < 0 or den != 1:
                return
            draft.digits += integer_length(int(num))
    if several:
        _spell(work, mask, wanted, JOIN, 0)
    for op in (DOT, RECUR):
        for decimals in range(1, draft.digits + 1 if has(arithmetic, op) else 0):
            _spell(work, mask, wanted, op, decimals)


@inline
def _spell(work: Work, mask: int, wanted: Pair, op: int, decimals: int) -> None:
    draft = work.hand.draft
    draft.op, draft.decimals = op, decimals
    digits = NONE if is_anything(wanted) else digits_of(wanted, decimals, op == RECUR)
    if digits != NONE or is_anything(wanted):
        _put_in_front(work, mask, digits, 0, 1)


@wide_routine
def _put_in_front(work: Work, mask: int, wanted: int, tail: int, scale: int) -> None:
    """Put the cards of `mask` in front of the digits so far, which are `tail` modulo `scale`."""
    heed(work)
    point = ten_to(work.hand.draft.decimals)
    for i in range(work.puzzles.size):
        card, rest, later = int(card_at(work, i)[0]), mask ^ 1 << i, mask >> i + 1
        twin_follows = later & (work.hand.repeats >> i + 1) & 1
        if rest > mask or twin_follows or (later and work.arithmetic.ordered):
            continue
        digits, next_scale = tail + card * scale, scale * ten_to(integer_length(card))
        if scale < point < next_scale:
            continue  # The point would stand inside the card.
        if rest and (wanted == NONE or wanted % next_scale == digits):
            _put_in_front(work, rest, wanted, digits, next_scale)
        elif rest == 0 and (card > 0 or point >= scale) and wanted in (NONE, digits):
            _add(work, work.hand.draft, digits, point)


@inline
def _add(work: Work, draft: Numeral, digits: int, point: int) -> None:
    if draft.op == RECUR and digits % 10 == 0:
        return  # It is the same as the plain decimal, which is simpler.
    value = (digits - digits // 10, point - point // 10) if draft.op == RECUR else (digits, point)
    value = reduced(value)
    if value[1] == 1 or not work.arithmetic.whole:
        numeral = work.hand.numerals[reserve(work.hand.numerals, 1)]
        numeral.num, numeral.den = value
        numeral.op, numeral.digits, numeral.decimals = draft.op, draft.digits, draft.decimals
