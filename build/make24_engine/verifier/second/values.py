"""Whether some cards of the hand in play make a value. A sub-hand is a mask, with a bit a card.

All that a small sub-hand makes is listed. A larger one is cut in two in every way, and for each
value of the smaller side, the other is asked for what the last step needs.
"""

from make24_engine.native import (
    NONE,
    Array,
    Index,
    Structure,
    bit_count,
    dot,
    inline,
    lowest_bit,
    reserve,
    routine,
    scatter,
    struct,
)
from make24_engine.verifier.second.steps import (
    ADD,
    DIV,
    DOT,
    FACT,
    JOIN,
    MUL,
    POW,
    RECUR,
    SUB,
    UNDEFINED,
    Game,
    Ratio,
    binary,
    card,
    decimal,
    has,
    is_allowed,
    joined,
    spend,
    unary,
)


@struct
class Value(Structure):
    num: int
    den: int
    mask: Index
    slot: Index


@struct
class SubHand(Structure):
    twin: Index
    """The lowest mask with the same cards."""
    start: Index
    end: Index
    """Its values are those from `start` to here. NONE until they are listed."""


@struct
class Lists(Structure):
    most_cards: int
    """Sub-hands of up to so many cards are listed."""
    sub_hands: Array[SubHand]
    values: Array[Value]
    slots: Array[Index]
    """A hash table of `values`, counted from 1. Its room is a power of two, and twice theirs."""


@routine
def start_afresh(game: Game, lists: Lists) -> None:
    for i in range(lists.values.used):
        lists.slots[lists.values[i].slot] = 0
    lists.values.used = 0
    for mask in range(1 << game.size):
        sub_hand = lists.sub_hands[mask]
        sub_hand.twin, sub_hand.end = mask, NONE
        for place in range(0 if game.ordered else game.size - 1):
            if mask >> place & 3 == 2 and card(game, place) == card(game, place + 1):
                sub_hand.twin = lists.sub_hands[mask ^ 3 << place].twin


@routine
def is_solvable(game: Game, lists: Lists, target: int) -> bool:
    everything = (1 << game.size) - 1
    for mask in range(1 if game.subsets else everything, everything + 1):
        if lists.sub_hands[mask].twin == mask and _makes(game, lists, mask, (target, 1)):
            return True
    return False


@routine
def _makes(game: Game, lists: Lists, mask: int, goal: Ratio) -> bool:
    """Only + - * / are undone, so under wider operators every sub-hand must be a listed one."""
    if bit_count(mask) <= lists.most_cards:
        return _is_listed(game, lists, mask, goal)
    left = _next_left(game, lists, mask, 0) if is_allowed(game, goal) else 0
    while left:
        right = lists.sub_hands[mask ^ left].twin
        known_first = bit_count(left) <= bit_count(right)
        known, rest = (left, right) if known_first else (right, left)
        knowns = _listed(game, lists, known)
        for op in range(ADD, DIV + 1):
            if not _is_tried(game, op, left, right):
                continue
            spend(game, knowns.end - knowns.start)
            for i in range(knowns.start, knowns.end):
                value = _value(lists, i)
                if op >= MUL and value[0] == 0:
                    # No one value is needed: 0*x and 0/x are 0 or nothing, and x/0 is nothing.
                    if goal[0] == 0 and _leaves_zero(game, lists, op, known_first, rest):
                        return True
                    continue
                needed = _undo(game, op, goal, value, known_first)
                if needed != UNDEFINED and _makes(game, lists, rest, needed):
                    return True
        left = _next_left(game, lists, mask, left)
    return False


@inline
def _undo(game: Game, op: int, goal: Ratio, known: Ratio, known_first: bool) -> Ratio:
    """What the other operand must be. A known factor or divisor is not 0."""
    if op in (ADD, MUL):
        return binary(game, SUB if op == ADD else DIV, goal, known)
    if known_first:
        return binary(game, op, known, goal)
    return binary(game, ADD if op == SUB else MUL, goal, known)


@inline
def _leaves_zero(game: Game, lists: Lists, op: int, zero_first: bool, rest: int) -> bool:
    others = _listed(game, lists, rest)
    for i in range(others.start, others.end):
        if op == MUL or (zero_first and lists.values[i].num != 0):
            return True
    return False


@inline
def _is_listed(game: Game, lists: Lists, mask: int, value: Ratio) -> bool:
    _listed(game, lists, mask)
    return lists.slots[_slot(lists, mask, value)] != 0


@inline
def _listed(game: Game, lists: Lists, mask: int) -> SubHand:
    if lists.sub_hands[mask].end == NONE:
        _list(game, lists, mask)
    return lists.sub_hands[mask]


@routine
def _list(game: Game, lists: Lists, mask: int) -> None:
    # The parts go first, so that this sub-hand's own values stand together.
    left = _next_left(game, lists, mask, 0)
    while left:
        for part in (left, lists.sub_hands[mask ^ left].twin):
            if lists.sub_hands[part].end == NONE:
                _list(game, lists, part)
        left = _next_left(game, lists, mask, left)
    start = lists.values.used
    if bit_count(mask) == 1:
        _add(game, lists, mask, (card(game, lowest_bit(mask)), 1))
    if has(game, DOT if bit_count(mask) == 1 else JOIN):
        _add_numerals(game, lists, mask, mask, 0, 1)
    left = _next_left(game, lists, mask, 0)
    while left:
        _add_binary_steps(game, lists, mask, left)
        left = _next_left(game, lists, mask, left)
    if game.operators >> FACT:
        _add_unary_steps(game, lists, mask, start)
    lists.sub_hands[mask].start, lists.sub_hands[mask].end = start, lists.values.used


@routine
def _add_numerals(game: Game, lists: Lists, mask: int, unused: int, front: int, scale: int) -> None:
    """Go on from the digits in `front`, which are worth front / scale."""
    for recurs in (False, True):
        if unused == 0 and (not recurs or (scale > 1 and has(game, RECUR))):
            value = decimal(game, front, scale, recurs)
            if value != UNDEFINED:
                _add(game, lists, mask, value)
    spend(game, 1)
    for place in range(game.size):
        is_next = place == lowest_bit(unused) if game.ordered else unused >> place & 1 == 1
        back, rest = card(game, place), unused ^ 1 << place
        if not is_next or unused == 0 or back < 0:
            continue
        digits, follows_zero = joined(front, back), front == 0 and unused != mask
        if scale == 1 and not follows_zero:
            _add_numerals(game, lists, mask, rest, digits, scale)
        if has(game, DOT):
            smaller = dot(scale, joined(1, back) - back, 0, 0)
            _add_numerals(game, lists, mask, rest, digits, smaller)


@inline
def _add_binary_steps(game: Game, lists: Lists, mask: int, left: int) -> None:
    right = lists.sub_hands[mask ^ left].twin
    lefts, rights = lists.sub_hands[left], lists.sub_hands[right]
    for op in range(ADD, POW + 1):
        if not _is_tried(game, op, left, right):
            continue
        for i in range(lefts.start, lefts.end):
            spend(game, rights.end - rights.start)
            for j in range(rights.start, rights.end):
                value = binary(game, op, _value(lists, i), _value(lists, j))
                if is_allowed(game, value):
                    _add(game, lists, mask, value)


@inline
def _add_unary_steps(game: Game, lists: Lists, mask: int, start: int) -> None:
    """On each value from `start` on, and so on those that are added here too."""
    i = start
    while i < lists.values.used:
        spend(game, 1)
        for op in range(FACT, JOIN):
            value = unary(op, _value(lists, i)) if has(game, op) else UNDEFINED
            if is_allowed(game, value):
                _add(game, lists, mask, value)
        i += 1


@inline
def _next_left(game: Game, lists: Lists, mask: int, after: int) -> int:
    """The next cards that can be a last step's left operand, or 0 at the end. Start after 0."""
    left = (after - mask) & mask
    while left != mask:
        right = mask ^ left
        comes_first = left < 1 << lowest_bit(right)
        if comes_first if game.ordered else lists.sub_hands[left].twin == left:
            return left
        left = (left - mask) & mask
    return 0


@inline
def _is_tried(game: Game, op: int, left: int, right: int) -> bool:
    """a+b stands for b+a too, and a*b for b*a."""
    return has(game, op) and (left <= right or op not in (ADD, MUL))


@inline
def _add(game: Game, lists: Lists, mask: int, value: Ratio) -> None:
    if value[1] != 1 and bit_count(mask) == game.size:
        return  # No unary step makes a fraction whole, so this can lead to no target.
    slot = _slot(lists, mask, value)
    if lists.slots[slot] == 0:
        new = lists.values[reserve(lists.values, 1)]
        new.num, new.den, new.mask, new.slot = value[0], value[1], mask, slot
        lists.slots[slot] = lists.values.used


@inline
def _slot(lists: Lists, mask: int, value: Ratio) -> int:
    """Where a sub-hand's value stands in the hash table, or else where it would."""
    last = lists.slots.room - 1
    slot = scatter(value[0] ^ scatter(value[1] ^ mask << 20)) & last
    while lists.slots[slot]:
        i = lists.slots[slot] - 1
        if lists.values[i].mask == mask and _value(lists, i) == value:
            break
        slot = (slot + 1) & last
    return slot


@inline
def _value(lists: Lists, i: int) -> Ratio:
    return lists.values[i].num, lists.values[i].den
