"""Decides many hands of four or five cards at once, by a join: see docs/algorithms.md.

The four highest cards of a hand are two *couples*. The target's side of a solution holds one couple
and leaves a goal, and the other side holds the other couple and has that value. A fifth card, the
lowest, is on either side. So one side of every couple is indexed, and the other is looked up.

It is for natural cards and target, under the four operators, where a step's sign does not matter.
Equal fractions give equal doubles and others do not, within the bound that `exact` proves.
"""

from typing import TypeAlias

from make24_engine.native import (
    NONE,
    Array,
    Byte,
    Index,
    Short,
    Structure,
    float_bits,
    floor,
    inline,
    kernel,
    reserve,
    routine,
    scatter,
    struct,
)

MOST_AMOUNTS = 2**12
"""Three cards make or leave fewer than this, with all that their sub-hands do."""
MOST_VALUES, MOST_GOALS = 6, 76
"""The keys of one couple, with `_ANYTHING`."""

_ANYTHING = -1.0
"""The key of the goal that `0*x = 0` leaves for x. Every side with values has it."""

Stretch: TypeAlias = tuple[int, int]
"""Where some amounts begin and end."""


@struct
class Amount(Structure):
    """A value or a goal."""

    num: float
    den: float


@struct
class Couple(Structure):
    """Two cards, as indexes of the deck's values."""

    low: Short
    high: Short


@struct
class Bucket(Structure):
    """A key, and where the couples that have it are listed."""

    key: float
    start: Index
    end: Index
    """0 while the bucket is free."""
    visitor: int
    """The last side that came here. A side has many ways to a key, and one is enough."""


@struct
class Entry(Structure):
    bucket: Index
    couple: Couple


@struct
class Join(Structure):
    values: Array[int]
    whole: bool
    target: int
    fifth: int
    """The lowest of five cards, as an index of `values`, or NONE for hands of four."""
    lowest: int
    highest: int
    """The hands that are wanted have the least of their four cards between these two."""
    later: Array[int]
    """At [k, index], how many hands of k + 1 cards have none as low as that value."""
    origin: int
    """A hand's place in `solvable` is this, less what `later` has for its four cards."""
    solvable: Array[bool]
    amounts: Array[Amount]
    made: Array[int]
    left: Array[int]
    """At [mask], where the values or goals of a side's sub-hand end. The mask before, theirs."""
    leaves_anything: bool
    keys: Array[float]
    buckets: Array[Bucket]
    filter: Array[Byte]
    """Eight bits for each bucket, of which a key sets one. It fits the cache where they do not."""
    entries: Array[Entry]
    couples: Array[Couple]
    visitor: int


@kernel
def join(work: Join) -> None:
    """Set `solvable` for each wanted hand that makes the target, and leave the rest as they are.

    It assumes an entry for each key of each couple, and four times as many buckets, so it never
    halts. Each pass indexes the side without a fifth card, which has the fewer keys.
    """
    _index(work, False)
    _look_up(work, True)
    if work.fifth != NONE:
        _index(work, True)
        _look_up(work, False)


@routine
def _index(work: Join, has_target: bool) -> None:
    """List the couples that have each key, in order of their lower card."""
    buckets, entries, cards = work.buckets, work.entries, work.values.used - work.lowest
    buckets.used, entries.used = 2, 0
    while buckets.used < cards * (cards + 1) * (MOST_GOALS if has_target else MOST_VALUES):
        buckets.used *= 2
    for at in range(buckets.used):
        buckets[at].end = work.filter[at] = 0
    for low in range(work.lowest, work.values.used):
        for high in range(low, work.values.used):
            start, end = _side(work, low, high, NONE, has_target)
            for i in range(start, end):
                _enter(work, work.amounts[i].num / work.amounts[i].den, low, high)
    # A counting sort: `end` has counted each bucket's entries, and now becomes a place.
    listed = 1
    for at in range(buckets.used):
        bucket, count = buckets[at], buckets[at].end
        if count:
            bucket.start = bucket.end = listed
            listed += count
    for i in range(entries.used):
        bucket, couple = buckets[entries[i].bucket], entries[i].couple
        work.couples[bucket.end].low, work.couples[bucket.end].high = couple.low, couple.high
        bucket.end += 1


@inline
def _enter(work: Join, key: float, low: int, high: int) -> None:
    at = _place_of(work.buckets, key)
    bucket = work.buckets[at]
    if bucket.visitor != work.visitor:
        bucket.key, bucket.visitor = key, work.visitor
        bucket.end += 1
        byte, bit = _filter_place(work, key)
        work.filter[byte] |= 1 << bit
        entry = work.entries[reserve(work.entries, 1)]
        entry.bucket, entry.couple.low, entry.couple.high = at, low, high


@routine
def _look_up(work: Join, has_target: bool) -> None:
    for low in range(work.lowest, work.values.used):
        for high in range(low, work.values.used):
            start, end = _side(work, low, high, work.fifth, has_target)
            for i in range(_filtered(work, start, end)):
                bucket = work.buckets[_place_of(work.buckets, work.keys[i])]
                if bucket.end and bucket.visitor != work.visitor:
                    bucket.visitor = work.visitor
                    _mark(work, low, high, bucket)


@inline
def _filtered(work: Join, start: int, end: int) -> int:
    """List the keys that pass the filter. Each is written, and counted only if it does."""
    count = 0
    for i in range(start, end):
        work.keys[count] = key = work.amounts[i].num / work.amounts[i].den
        byte, bit = _filter_place(work, key)
        count += work.filter[byte] >> bit & 1
    return count


@inline
def _mark(work: Join, low: int, high: int, bucket: Bucket) -> None:
    """Mark the hands of one couple with each in a bucket. This is the hot loop."""
    later, values = work.later, work.values.used
    last_low = values if low <= work.highest else work.highest
    for i in range(bucket.start, bucket.end):
        other = work.couples[i]
        if other.low > last_low:
            return
        inner, other_inner = max(low, other.low), min(high, other.high)
        place = (
            work.origin
            - later[3 * values + min(low, other.low)]
            - later[2 * values + min(inner, other_inner)]
            - later[values + max(inner, other_inner)]
            - later[max(high, other.high)]
        )
        if 0 <= place < work.solvable.used:
            work.solvable[place] = True


@inline
def _place_of(buckets: Array[Bucket], key: float) -> int:
    """The bucket that has a key, or the free one that would."""
    at = (_hashed(key) >> 3) & (buckets.used - 1)
    while buckets[at].end and buckets[at].key != key:
        at = (at + 1) & (buckets.used - 1)
    return at


@inline
def _filter_place(work: Join, key: float) -> tuple[int, int]:
    return (_hashed(key) >> 3) & (work.buckets.used - 1), _hashed(key) & 7


@inline
def _hashed(key: float) -> int:
    bits = float_bits(key)
    return scatter(bits ^ (bits >> 32)) >> 8


@routine
def _side(work: Join, low: int, high: int, fifth: int, has_target: bool) -> Stretch:
    """The keys of a couple and any fifth card: their values, or with the target their goals."""
    cards, everything = (low, high, fifth), 3 if fifth == NONE else 7
    work.visitor += 1
    work.amounts.used, work.leaves_anything = 0, not has_target
    for mask in range(1, everything + 1):
        if mask & (mask - 1) == 0:
            _add(work, float(work.values[cards[mask >> 1]]), 1.0)
        for part in range(1, mask):
            if part & mask == part and part < mask ^ part:
                _add_values(work, _stretch(work.made, part), _stretch(work.made, mask ^ part))
        work.made[mask] = work.amounts.used
    start = work.made[everything - 1]
    if has_target:
        work.left[0] = work.amounts.used
        _add(work, float(work.target), 1.0)
        work.left[1] = work.amounts.used
        for mask in range(1, everything + 1):
            start = work.amounts.used
            for part in range(1, mask + 1):
                if part & mask == part:
                    goals = _stretch(work.left, (mask ^ part) + 1)
                    _add_goals(work, goals, _stretch(work.made, part))
            work.left[mask + 1] = work.amounts.used
    if work.leaves_anything:
        _add(work, _ANYTHING, 1.0)
    return start, work.amounts.used


@inline
def _stretch(ends: Array[int], at: int) -> Stretch:
    return ends[at - 1], ends[at]


@inline
def _add_values(work: Join, ones: Stretch, others: Stretch) -> None:
    for i in range(ones[0], ones[1]):
        for j in range(others[0], others[1]):
            _add_steps(work, work.amounts[i], work.amounts[j])


@inline
def _add_goals(work: Join, goals: Stretch, knowns: Stretch) -> None:
    """A step is undone by a step, so goals are worked out as values are, but for a known 0."""
    for i in range(knowns[0], knowns[1]):
        for j in range(goals[0], goals[1]):
            known, goal = work.amounts[i], work.amounts[j]
            if known.num != 0:
                _add_steps(work, goal, known)
            else:
                _add(work, goal.num, goal.den)
                work.leaves_anything |= goal.num == 0


@inline
def _add_steps(work: Join, a: Amount, b: Amount) -> None:
    left, right, den, product = a.num * b.den, b.num * a.den, a.den * b.den, a.num * b.num
    _add(work, left + right, den)
    _add(work, abs(left - right), den)
    _add(work, product, den)
    for top, bottom in ((left, right), (right, left)):
        if bottom != 0 and not (work.whole and top / bottom != floor(top / bottom)):
            _add(work, top, bottom)


@inline
def _add(work: Join, num: float, den: float) -> None:
    amount = work.amounts[reserve(work.amounts, 1)]
    amount.num, amount.den = num, den
