"""Work forward to many targets at once: try every last step, and see which targets it lands on."""

from make24_engine.kernels.exact import (
    ADD,
    CARD,
    DIV,
    FIRST_UNARY,
    MUL,
    SUB,
    Pair,
    inverse,
    is_whole,
    run_of,
)
from make24_engine.kernels.forms import has, may_follow, merged, step, written
from make24_engine.kernels.hands import may_stand, splits_of
from make24_engine.kernels.index import OCTAVES, octave
from make24_engine.kernels.nodes import op_of, value_of
from make24_engine.kernels.powers import apply
from make24_engine.kernels.tables import OP_ORDER, is_tabled, regroups_products, table_of
from make24_engine.kernels.work import MaskSplit, Table, Work, heed
from make24_engine.native import NONE, WIDE, floor, inline, routine, small_int

LANDINGS = 1024

# To look one target up costs about as much as to sweep so many values.
_VALUES_PER_LOOKUP = 3 if WIDE else 40


@inline
def sweep(work: Work, mask: int) -> bool:
    """Answer the targets that `mask` makes by itself, or from two tabled sides.

    It leaves out what costs more than a search for the few targets left, and says if it did all.
    """
    if is_tabled(work, mask):
        table = table_of(work, mask)
        if not _is_worth_it(work, table):
            return False
        sweep_table(work, table)
        return True
    start, end = splits_of(work, mask)
    complete = work.arithmetic.ops >> FIRST_UNARY == 0
    for i in range(start, end):
        split = work.hand.splits[i]
        if is_tabled(work, split.other) and _is_worth_it(work, table_of(work, split.other)):
            sweep_split(work, split)
        else:
            complete = False
    return complete


@inline
def _is_worth_it(work: Work, table: Table) -> bool:
    return work.sweep.always or table.end - table.start < _VALUES_PER_LOOKUP * work.sweep.unsolved


@routine
def sweep_table(work: Work, table: Table) -> None:
    _try_span(work, CARD, NONE, False, table.start, table.middle)


@routine
def sweep_split(work: Work, split: MaskSplit) -> None:
    knowns, others, waiting = table_of(work, split.known), table_of(work, split.other), work.sweep
    while waiting.low <= waiting.high and waiting.made[waiting.low]:
        waiting.low += 1
    while waiting.low <= waiting.high and waiting.made[waiting.high]:
        waiting.high -= 1
    for op in OP_ORDER:
        for known_first in (False, True):
            wanted = waiting.low <= waiting.high and has(work.arithmetic, op)
            if wanted and may_stand(work, split, known_first, op in (ADD, MUL)):
                for known in range(knowns.start, knowns.end):
                    heed(work)
                    if not _was_tried(work, op, known, known_first):
                        _try_known(work, op, known, known_first, others)


@inline
def _was_tried(work: Work, op: int, known: int, known_first: bool) -> bool:
    """x+(a-b) is (x+a)-b, which has a smaller known side, and so has been swept already."""
    run, last = run_of(op), op_of(work.nodes, known)
    if not work.sweep.always or run_of(last) != run or not has(work.arithmetic, run):
        return False
    if run == MUL and work.nodes.steps[known].cards == 2 and regroups_products(work):
        return False
    # Neither a/x nor b/x need be whole where a*b/x is.
    return work.arithmetic.fractions or not (known_first and op == DIV and last == MUL)


@inline
def _try_known(work: Work, op: int, known: int, known_first: bool, others: Table) -> None:
    """Try the parts of a table that could make a whole number in range with the known operand."""
    value = value_of(work.nodes, known)
    whole, (low, high) = value[1] == 1, _octaves(work, op, known_first, value)
    for fractions in (False, True):
        if op in (ADD, SUB):
            hopeless = fractions == whole
        else:
            hopeless = op == DIV and (
                not (whole or fractions) if known_first else whole and fractions
            )
        start, end = (others.middle, others.end) if fractions else (others.start, others.middle)
        if others.octaves != NONE and not WIDE:
            at = others.octaves + OCTAVES if fractions else others.octaves
            start, end = (
                work.tables.octaves[at + low - 1] if low else start,
                work.tables.octaves[at + high],
            )
        if not hopeless and low <= high:
            _try_span(work, op, known, known_first, start, end)


@inline
def _octaves(work: Work, op: int, known_first: bool, known: Pair) -> tuple[int, int]:
    """The first and last in which the other operand must lie, for a target that is waiting."""
    if WIDE or work.arithmetic.negatives or known[0] == 0:
        return 0, OCTAVES - 1
    (a, b, c, d), lowest = _move(op, known_first, known), work.sweep.lowest
    low, high = (
        max(lowest + work.sweep.low - 0.01, 1e-99),
        max(lowest + work.sweep.high + 0.01, 1e-99),
    )
    one, other = (d * low - b) / (a - c * low), (d * high - b) / (a - c * high)
    if max(one, other) < 0:
        return 1, 0
    return octave(min(one, other) * 0.999), octave(max(one, other) * 1.001)


@inline
def _try_span(work: Work, op: int, known: int, known_first: bool, start: int, end: int) -> None:
    waiting = work.sweep
    for first in range(start, end, LANDINGS):
        count = min(end - first, LANDINGS)
        _land(work, op, known, known_first, first, count)
        if waiting.marking:
            for i in range(count):
                waiting.made[waiting.landings[i]] = 1
            continue
        for i in range(count):
            if waiting.made[waiting.landings[i]] == 0:
                left, right = (known, first + i) if known_first else (first + i, known)
                _arrive(work, waiting.landings[i], op, left, right)


@inline
def _arrive(work: Work, landing: int, op: int, left: int, right: int) -> None:
    node = left if op == CARD else step(work, op, left, right)
    if node == NONE:
        return
    if work.arithmetic.negatives or not work.arithmetic.unsigned:
        node = written(work, node)
    elif op != CARD and _is_untidy(work, op, left, right):
        node = merged(work, op, left, right, False)
    answer(work, work.sweep.indexes[landing], landing + work.sweep.lowest, node)


@inline
def _is_untidy(work: Work, op: int, left: int, right: int) -> bool:
    """Whether a step would have a spare bracket or a misplaced sign."""
    misplaced = op in (ADD, MUL) and op_of(work.nodes, left) == inverse(op)
    return misplaced or not may_follow(work, op, right)


@inline
def answer(work: Work, index: int, target: int, node: int) -> None:
    work.sweep.answers[index] = node
    work.sweep.unsolved -= 1
    if work.sweep.made.used:
        work.sweep.made[target - work.sweep.lowest] = 1


@inline
def _land(work: Work, op: int, known: int, known_first: bool, first: int, count: int) -> None:
    """Note where a step takes each value of a span. One that misses lands on the last entry."""
    nodes, landings = work.nodes, work.sweep.landings
    lowest, nowhere = work.sweep.lowest, work.sweep.made.used - 1
    operand = value_of(nodes, first if op == CARD else known)
    if WIDE:
        for i in range(count):
            value = value_of(nodes, first + i)
            if op != CARD:
                value = apply(op, operand, value) if known_first else apply(op, value, operand)
            at = NONE
            if value[1] > 0 and is_whole(value):
                at = (value[0] if value[1] == 1 else int(value[0] / value[1])) - lowest
            landings[i] = at if 0 <= at < nowhere else nowhere
        return
    # This is the hot loop. It has no branch, so it runs on several values at once.
    a, b, c, d = _move(op, known_first, operand)
    if c == 0 and d == 1 and nodes.dens[first + count - 1] == 1:
        # With whole numbers alone there is nothing to divide.
        for i in range(count):
            result = a * nodes.nums[first + i] + (b - lowest)
            landings[i] = small_int(
                result if (result >= 0) & (result < nowhere) else float(nowhere)
            )
        return
    for i in range(count):
        num, den = value_of(nodes, first + i)
        result = (a * num + b * den) / (c * num + d * den)
        lands = (result == floor(result)) & (result >= lowest) & (result < lowest + nowhere)
        landings[i] = small_int(result - lowest if lands else float(nowhere))


@inline
def _move(op: int, known_first: bool, known: Pair) -> tuple[float, float, float, float]:
    """With one operand fixed, a step takes p/q to (a·p + b·q) / (c·p + d·q)."""
    num, den = float(known[0]), float(known[1])
    if op == ADD:
        return den, num, 0.0, den
    if op == MUL:
        return num, 0.0, 0.0, den
    if op == SUB:
        return (-den, num, 0.0, den) if known_first else (den, -num, 0.0, den)
    if op == DIV:
        return (0.0, num, den, 0.0) if known_first else (den, 0.0, 0.0, num)
    return 1.0, 0.0, 0.0, 1.0
