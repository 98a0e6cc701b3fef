"""Keep the simplest solution of each class, and put the classes in order."""

from make24_engine.kernels.cores import core, is_bare
from make24_engine.kernels.exact import ADD, CARD, DIV, MUL, SUB, is_unary
from make24_engine.kernels.forms import has, in_order, signless
from make24_engine.kernels.nodes import append
from make24_engine.kernels.work import ANY_NUMBER, BestOfClass, Ranking, Work, heed
from make24_engine.native import NONE, WIDE, inline, reserve, routine

# Where each count of `Arithmetic.simplicity` stands in a key. The text's length is lowest.
_FRACTION, _CARDS, _WIDER, _DIVS, _SUBS, _DISORDER = 56, 48, 40, 32, 24, 16
_LETTERS = 8


@routine
def offer(work: Work, node: int) -> None:
    """Keep a solution if it is the first or the simplest of its class."""
    ranking, nodes, root = work.ranking, work.nodes, work.nodes.steps[node]
    if work.declined or (ranking.must_subtract and root.subs == 0):
        return
    work.declined |= WIDE and root.wider == ANY_NUMBER
    kind = _class_of(work, node)
    key = min(root.fractions, 1) << _FRACTION | root.cards << _CARDS | root.wider << _WIDER
    key |= root.divs << _DIVS | root.subs << _SUBS | root.length
    if WIDE and not work.arithmetic.unsigned:
        key |= _disorder(work, node) << _DISORDER
    old = NONE if kind == NONE else ranking.entry_of[kind]
    if old == NONE or old >= ranking.entries.used or ranking.entries[old].core != kind:
        old = NONE
    elif key > ranking.entries[old].key:
        return
    new = reserve(ranking.entries, 1)
    entry = ranking.entries[new]
    entry.key, entry.node, entry.core, entry.start = key, node, kind, 0
    entry.text = append(nodes, node, ranking.text)
    for i in range(_LETTERS):
        entry.start = entry.start << 7 | (ranking.text[entry.text + i] if i < root.length else 0)
    if old == NONE:
        if kind != NONE:
            ranking.entry_of[kind] = new
        return
    ranking.entries.used, kept = new, ranking.entries[old]
    if _simpler(ranking, entry, kept):
        kept.key, kept.start, kept.text, kept.node = key, entry.start, entry.text, node
    else:
        ranking.text.used = entry.text


@inline
def _class_of(work: Work, node: int) -> int:
    """Its core, or NONE if it is alone in its class, as half of all solutions are.

    A core with all the cards has lost none to padding, so it is the core of just one form.
    """
    nodes, used = work.nodes, work.nodes.steps.used
    has_one_spelling = not WIDE and has(work.arithmetic, ADD) and has(work.arithmetic, MUL)
    if has_one_spelling and nodes.steps[node].cards == work.puzzles.size and is_bare(nodes, node):
        return NONE
    kind = core(work, node if work.arithmetic.unsigned else signless(nodes, node))
    nodes.steps.used = used
    return kind


@routine
def _disorder(work: Work, node: int) -> int:
    """How many steps are negative, or out of standard order."""
    last = work.nodes.steps[node]
    if last.op == CARD:
        return 0
    count = _disorder(work, last.left)
    if work.nodes.nums[node] < 0 or not in_order(work, last.op, last.left, last.right):
        count += 1
    return count if is_unary(last.op) else count + _disorder(work, last.right)


@inline
def is_unbeatable(ranking: Ranking, spared: int) -> bool:
    """Whether no solution with one of the spared operators could be simpler than the first."""
    unwanted = 1 << _FRACTION
    if spared:
        unwanted |= 255 << _WIDER
    if spared & 1 << DIV:
        unwanted |= 255 << _DIVS
    if spared & 1 << SUB:
        unwanted |= 255 << _SUBS
    return ranking.entries.used > 0 and ranking.entries[0].key & unwanted == 0


@inline
def put_in_order(work: Work) -> None:
    """List the entries in `order`, simplest first, by Shellsort."""
    ranking, order, count = work.ranking, work.ranking.order, work.ranking.entries.used
    for i in range(count):
        order[i] = i
    gap = count
    while gap > 1:
        heed(work)
        gap = max(gap * 4 // 11, 1)
        for i in range(gap, count):
            entry, at = order[i], i
            while at >= gap and _simpler(
                ranking, ranking.entries[entry], ranking.entries[order[at - gap]]
            ):
                order[at] = order[at - gap]
                at -= gap
            order[at] = entry


@inline
def _simpler(ranking: Ranking, a: BestOfClass, b: BestOfClass) -> bool:
    if a.key != b.key or a.start != b.start:
        return a.key < b.key if a.key != b.key else a.start < b.start
    for i in range(_LETTERS, a.key & ((1 << _DISORDER) - 1)):
        if ranking.text[a.text + i] != ranking.text[b.text + i]:
            return ranking.text[a.text + i] < ranking.text[b.text + i]
    return False
