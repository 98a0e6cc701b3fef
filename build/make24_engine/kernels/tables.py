"""What a sub-hand can make. Its table is filled from those of its parts, when first needed."""

from make24_engine.game.operators import THRIFTY_CARDS
from make24_engine.kernels.exact import (
    ADD,
    ANYTHING,
    CARD,
    DIV,
    FIRST_UNARY,
    JOIN,
    MUL,
    NEG,
    NOTHING,
    POW,
    SQRT,
    SUB,
    Pair,
    calculate,
    compare,
    hashed,
    is_unary,
    is_whole,
    reduced,
)
from make24_engine.kernels.forms import allows, has, may_take
from make24_engine.kernels.hands import (
    allow_fractions,
    allow_wider,
    card_at,
    has_wider,
    layer_of,
    may_stand,
    next_sub_hand,
    number_of,
    pick_up,
    splits_of,
)
from make24_engine.kernels.index import OCTAVES, add_index, octave
from make24_engine.kernels.nodes import (
    cost_of,
    numeral_cost,
    put_number,
    put_numeral,
    put_step,
    value_of,
)
from make24_engine.kernels.numerals import list_numerals
from make24_engine.kernels.powers import apply
from make24_engine.kernels.work import ANY_NUMBER, NODES_TAKEN, OCTAVES_TAKEN, Table, Work, heed
from make24_engine.native import (
    NONE,
    WIDE,
    Array,
    HaltError,
    Index,
    add_shared,
    bit_count,
    inline,
    kernel,
    lowest_bit,
    reserve,
    routine,
)

# The first way to a value is kept. Trying - before + and / before *, with small right operands
# first, means that it needs no rearranging: had it the shape a-(b+c) or (a-b)+c, then (a-b)-c or
# (a+c)-b would have come sooner.
OP_ORDER = (SUB, ADD, DIV, MUL, POW)

_CACHED_SLOTS = 2**16


@kernel
def fill(work: Work) -> None:
    """Fill, for each row, the tables of exactly `whole_size` and `fraction_size` cards.

    It assumes nothing of the tables, and fills any smaller one that it needs. But threads may share
    the work of one size only once the smaller ones are done. It leaves each table in the directory,
    and `taken` past all that they hold. Each has an index, unless `sweep.always` is set. The
    smaller ones that it filled on the way have none.
    """
    while work.row < work.puzzles.rows:
        pick_up(work)
        for fractions in (False, True):
            allow_fractions(work, fractions)
            for wider in (False, True):
                if wider or (has_wider(work) and not work.arithmetic.every):
                    allow_wider(work, wider)
                    _fill_layer(work)
        work.row += 1


@inline
def _fill_layer(work: Work) -> None:
    mask, turn = next_sub_hand(work, work.tables.size, 0), work.thread
    while mask:
        if turn % work.threads == 0:
            table = table_of(work, mask)
            if table.words == 0 and not work.sweep.always:
                add_index(work, table)
        mask, turn = next_sub_hand(work, work.tables.size, mask), turn + 1


@inline
def is_tabled(work: Work, mask: int) -> bool:
    return bit_count(mask) <= work.tables.size


@inline
def table_of(work: Work, mask: int) -> Table:
    table = _entry(work, mask)
    if table.stamp != work.tables.stamp:
        _fill(work, mask)
    return table


@inline
def indexed_table(work: Work, mask: int) -> Table:
    table = table_of(work, mask)
    if table.words == 0:
        add_index(work, table)
    return table


@inline
def _entry(work: Work, mask: int) -> Table:
    place = work.hand.places[mask] if work.puzzles.indexes.used else number_of(work, mask)
    return work.tables.directory[layer_of(work) * work.tables.places + place]


@routine
def _fill(work: Work, mask: int) -> None:
    start, end = splits_of(work, mask)
    pairs = 1
    for i in range(start, end):
        split = work.hand.splits[i]
        for part in (split.known, split.other):
            if _entry(work, part).stamp != work.tables.stamp:
                _fill(work, part)
        a, b = _entry(work, split.known), _entry(work, split.other)
        pairs += (a.end - a.start + 1) * (b.end - b.start + 1)
    # To run out of room midway would waste the work so far, and untouched memory costs nothing.
    work.finds.used, work.slots.used = 0, 4 * min(4 * pairs, work.ample)
    reserve(work.finds, work.slots.used // 4)
    reserve(work.slots, 0)
    work.finds.used = 0
    if not work.arithmetic.every:
        _rehash(work, min(4 * pairs, max(pairs // 2, _CACHED_SLOTS), work.slots.used))
    if work.arithmetic.subsets and not work.arithmetic.every:
        _note_parts(work, start, end)
    is_last = not WIDE and bit_count(mask) == work.tables.last_size
    if is_last and work.arithmetic.fractions:
        _note_whole_table(work, mask)
    first = work.finds.used
    _find_numbers(work, mask)
    _find_steps(work, mask, is_last and regroups_products(work))
    if WIDE:
        _find_unary_steps(work, first)
    if is_last:
        _drop_hopeless(work, first)
    _store(work, mask, first)


@inline
def _note_parts(work: Work, start: int, end: int) -> None:
    """What fewer cards make is of no use here. Noting it as found keeps it out of the table."""
    for i in range(start, end):
        for part in (work.hand.splits[i].known, work.hand.splits[i].other):
            _note_table(work, _entry(work, part))


@inline
def _note_whole_table(work: Work, mask: int) -> None:
    """Likewise for what needs no fraction, which will have been tried with the last card."""
    work.arithmetic.fractions = False
    table = _entry(work, mask)
    work.arithmetic.fractions = True
    if table.stamp == work.tables.stamp:
        _note_table(work, table)


@routine
def _note_table(work: Work, table: Table) -> None:
    for node in range(table.start, table.end):
        _note(work, value_of(work.nodes, node), CARD, NONE, NONE, 0)


@inline
def _find_numbers(work: Work, mask: int) -> None:
    if mask & (mask - 1) == 0:
        _note(work, card_at(work, lowest_bit(mask)), CARD, NONE, NONE, 0)
    for i in range(list_numerals(work, mask, ANYTHING)):
        numeral = work.hand.numerals[i]
        cost = numeral_cost(numeral, bit_count(mask))
        _note(work, (numeral.num, numeral.den), CARD, i, NONE, cost)


@inline
def regroups_products(work: Work) -> bool:
    """Whether the last tables leave out each fraction that is a product or a quotient.

    The last card could only multiply or divide it, and a sweep makes c*(a*b) as (c*a)*b.
    """
    arithmetic = work.arithmetic
    may_regroup = has(arithmetic, MUL) and has(arithmetic, DIV) and not arithmetic.ordered
    return work.tables.last_size > 0 and arithmetic.fractions and may_regroup


@inline
def _find_steps(work: Work, mask: int, whole_products_only: bool) -> None:
    start, end = splits_of(work, mask)
    is_top = work.tables.whole_at_top and mask == work.hand.everything
    last_card = _last_card(work, mask)
    for op in OP_ORDER:
        if not has(work.arithmetic, op):
            continue
        whole_only = is_top or (whole_products_only and op in (MUL, DIV))
        # Small right operands come first (see OP_ORDER). So go through the splits with the known
        # side on the right, and then through them backward with it on the left.
        for turn in range(2 * (end - start)):
            known_first = start + turn >= end
            split = work.hand.splits[2 * end - start - turn - 1 if known_first else start + turn]
            if may_stand(work, split, known_first, op in (ADD, MUL)):
                known, other = _entry(work, split.known), _entry(work, split.other)
                lefts, rights = (known, other) if known_first else (other, known)
                _try_steps(work, op, lefts, rights, whole_only, last_card)


@inline
def _last_card(work: Work, mask: int) -> Pair:
    """The one whole card that is left for a last step by + - * or /, or else `NOTHING`."""
    left_out, wider = work.hand.everything ^ mask, work.arithmetic.rule_ops >> POW
    if work.tables.whole_at_top and bit_count(left_out) == 1 and wider in (0, 1 << JOIN - POW):
        card = card_at(work, lowest_bit(left_out))
        if card[1] == 1:
            return card
    return NOTHING


@inline
def _may_end_whole(value: Pair, last_card: Pair) -> bool:
    """A fraction and a whole card give a whole number only as `card*x` or as `card/x`."""
    if last_card[1] == 0 or value[1] == 1:
        return True
    product, quotient = calculate(MUL, last_card, value), calculate(DIV, last_card, value)
    return is_whole(product) or is_whole(quotient)


@inline
def _try_steps(
    work: Work, op: int, lefts: Table, rights: Table, whole_only: bool, last_card: Pair
) -> None:
    for right in range(rights.start, rights.end):
        heed(work)
        operand = value_of(work.nodes, right)
        start, end = lefts.start, lefts.end
        if whole_only and op in (ADD, SUB):
            start, end = (start, lefts.middle) if operand[1] == 1 else (lefts.middle, end)
        for left in range(start, end):
            value = apply(op, value_of(work.nodes, left), operand)
            if may_take(work, op, left, right, value) and (
                is_whole(value) if whole_only else _may_end_whole(value, last_card)
            ):
                _note(work, value, op, left, right, _wider_cost(work, op, left, right))


@inline
def _wider_cost(work: Work, op: int, left: int, right: int) -> int:
    if not WIDE:
        return 0
    return cost_of(op) + work.nodes.steps[left].wider + work.nodes.steps[right].wider


@inline
def _find_unary_steps(work: Work, first: int) -> None:
    """These come last, so that they are taken only for values that need them.

    Such a step is whole if its operand is, and so `_store` puts it after that operand.
    """
    at = first
    while at < work.finds.used and work.arithmetic.ops >> FIRST_UNARY:
        heed(work)
        find = work.finds[at]
        operand = find.num, find.den
        for op in range(FIRST_UNARY, JOIN):
            if has(work.arithmetic, op) and not (op == find.op and op == NEG):
                value = apply(op, operand, operand)
                if allows(work.arithmetic, value) and value != operand:
                    _note(work, value, op, at, at, find.wider + cost_of(op))
        at += 1


@inline
def _note(work: Work, value: Pair, op: int, left: int, right: int, wider: int) -> None:
    """Add a find, unless one way to each value is enough and this value has one.

    In a small hand, a cheaper way is added too. The old one stays, as unary
    steps may be built on it.
    """
    finds, slots, at = work.finds, work.slots, 0
    if not work.arithmetic.every:
        if 2 * finds.used >= slots.used:
            _rehash(work, 4 * slots.used if slots.used < 2**22 else 2 * slots.used)
        at = hashed(value) & (slots.used - 1)
        while slots[at]:
            find = finds[slots[at] - 1]
            if compare((find.num, find.den), value) == 0:
                if WIDE and wider < find.wider and work.puzzles.size <= THRIFTY_CARDS:
                    break
                return
            at = (at + 1) & (slots.used - 1)
    find = finds[reserve(finds, 1)]
    # Only powers and roots need their operands in lowest terms.
    in_lowest_terms = not WIDE or work.arithmetic.ops & (1 << POW | 1 << SQRT) or is_whole(value)
    find.num, find.den = reduced(value) if in_lowest_terms else value
    find.op, find.left, find.right, find.wider = op, left, right, min(wider, ANY_NUMBER)
    slots[at] = finds.used


@routine
def _rehash(work: Work, wanted: int) -> None:
    slots, size = work.slots, 16
    while size < wanted:
        size *= 2
    slots.used = size
    if size > slots.room:
        raise HaltError
    for at in range(size):
        slots[at] = 0
    for i in range(work.finds.used):
        at = hashed((work.finds[i].num, work.finds[i].den)) & (size - 1)
        while slots[at]:
            at = (at + 1) & (size - 1)
        slots[at] = i + 1


@inline
def _drop_hopeless(work: Work, first: int) -> None:
    """One more card makes a fraction whole only if one of its lowest terms divides that card."""
    finds, tables, kept = work.finds, work.tables, first
    for i in range(first, finds.used):
        find = finds[i]
        num, den = abs(int(find.num)), int(find.den)
        bound = tables.largest_card * _euclid(num, den)
        if den == 1 or num <= bound or (den <= bound and num <= tables.farthest_target * find.den):
            other = finds[kept]
            other.num, other.den, other.left, other.right = (
                find.num,
                find.den,
                find.left,
                find.right,
            )
            other.op, other.wider = find.op, find.wider
            kept += 1
    finds.used = kept


@inline
def _euclid(a: int, b: int) -> int:
    while b > 1:
        a, b = b, a % b
    return 1 if b else a


@inline
def _store(work: Work, mask: int, first: int) -> None:
    finds, table, count = work.finds, _entry(work, mask), work.finds.used - first
    table.start = add_shared(work.tables.taken, NODES_TAKEN, count)
    if table.start + count > work.tables.links.room:
        raise HaltError
    table.middle, table.end, table.words, table.octaves = table.start, table.start + count, 0, NONE
    for i in range(first, finds.used):
        table.middle += 1 if finds[i].den == 1 else 0
    if WIDE or work.arithmetic.negatives or count < 2 * OCTAVES:
        whole, fraction = table.start, table.middle
        for i in range(first, finds.used):
            if finds[i].den == 1:
                finds[i].node = whole
                whole += 1
            else:
                finds[i].node = fraction
                fraction += 1
    elif work.arithmetic.every:
        _sort_by_hash(work, table, first)
    else:
        _sort_by_octave(work, table, first)
    for i in range(first, finds.used):
        find = finds[i]
        value, left, right = (find.num, find.den), find.left, find.right
        if is_unary(find.op):
            left = right = finds[left].node
        if WIDE and find.op == CARD and left != NONE:
            put_numeral(work.nodes, find.node, work.hand.numerals[left], bit_count(mask))
        elif find.op == CARD:
            put_number(work.nodes, find.node, value, bit_count(mask))
        else:
            put_step(work.nodes, find.node, find.op, left, right, value)
    table.stamp = work.tables.stamp


@inline
def _sort_by_octave(work: Work, table: Table, first: int) -> None:
    """So that a sweep can skip the values that are too small or too large."""
    table.octaves = add_shared(work.tables.taken, OCTAVES_TAKEN, 2 * OCTAVES)
    for i in range(first, work.finds.used):
        find = work.finds[i]
        first_octave = table.octaves if find.den == 1 else table.octaves + OCTAVES
        find.node = first_octave + octave(find.num / find.den)
    _sort(work, table, first, work.tables.octaves, table.octaves, 2 * OCTAVES)


@inline
def _sort_by_hash(work: Work, table: Table, first: int) -> None:
    """So that the ways to one value lie together, and are read from memory together."""
    groups = min(table.end - table.start, work.slots.room) // 2
    for i in range(first, work.finds.used):
        find = work.finds[i]
        group = (hashed((find.num, find.den)) >> 16) * groups >> 24
        find.node = group if find.den == 1 else groups + group
    _sort(work, table, first, work.slots, 0, 2 * groups)


@inline
def _sort(
    work: Work, table: Table, first: int, ends: Array[Index], lowest: int, groups: int
) -> None:
    """A counting sort: each find's `node` holds its group, and is left holding its place."""
    finds, start = work.finds, table.start
    for at in range(lowest, lowest + groups):
        ends[at] = 0
    for i in range(first, finds.used):
        ends[finds[i].node] += 1
    for at in range(lowest, lowest + groups):
        ends[at], start = start, start + ends[at]
    for i in range(first, finds.used):
        ends[finds[i].node] += 1
        finds[i].node = ends[finds[i].node] - 1
