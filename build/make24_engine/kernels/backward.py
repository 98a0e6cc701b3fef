"""Work back from a target: for each value of a split's known side, what must the rest make?

That is a *goal*. A goal for a tabled sub-hand is looked up, and any other is split in turn.
"""

from make24_engine.kernels.exact import (
    ADD,
    DIV,
    DOT,
    FIRST_UNARY,
    JOIN,
    MUL,
    NEG,
    POW,
    SUB,
    Integer,
    Pair,
    calculate,
    compare,
    hashed,
    is_anything,
    is_unary,
    reduced,
    run_of,
)
from make24_engine.kernels.forms import allows, has, has_simpler_twin, may_follow, may_lead, step
from make24_engine.kernels.hands import (
    is_beyond,
    layer_of,
    may_stand,
    number_of,
    splits_of,
)
from make24_engine.kernels.index import may_hold, next_match, prefetch_match
from make24_engine.kernels.nodes import cost_of, put_numeral, value_of
from make24_engine.kernels.numerals import list_numerals
from make24_engine.kernels.powers import undo
from make24_engine.kernels.ranking import offer
from make24_engine.kernels.sifting import promising_moves
from make24_engine.kernels.tables import indexed_table, is_tabled, table_of
from make24_engine.kernels.work import (
    ALL_MOVES,
    ANY_NUMBER,
    KNOWN_MINUS,
    KNOWN_OVER,
    MINUS_KNOWN,
    MOVES,
    OVER_KNOWN,
    PLUS_KNOWN,
    TIMES_KNOWN,
    Failure,
    Goal,
    MaskSplit,
    Table,
    Work,
    heed,
)
from make24_engine.native import (
    NONE,
    WIDE,
    bit_count,
    inline,
    reserve,
    routine,
    scatter,
    wide_routine,
)

KNOWNS_AT_ONCE = 256

# To search fewer cards again costs less than to remember that it failed.
_REMEMBERED_FROM = 5


@inline
def search(work: Work, mask: int, target: int, budget: int) -> int:
    """A way for the cards of `mask` to make the target within a budget of wider operators, or NONE.

    Where every solution is wanted, it offers them all for ranking instead.
    """
    goal = Integer(target), Integer(1)
    work.search.goals.used, work.search.found = 0, NONE
    if allows(work.arithmetic, goal) or bit_count(mask) == 1:
        _add_goal(work, NONE, mask, goal, 0, NONE, False)
        work.search.goals[0].budget = budget
        _follow(work, 0)
    return work.search.found


@routine
def _follow(work: Work, at: int) -> bool:
    """Try every way to meet a goal. True once the search is over."""
    goals = work.search.goals
    mask, value, first_child = goals[at].mask, (goals[at].num, goals[at].den), goals.used
    if is_tabled(work, mask):
        return _look_up(work, at)
    if is_beyond(work, mask, value) or _has_failed(work, at):
        return False
    if WIDE and value[1] != 0 and not allows(work.arithmetic, value):
        return _meet_by_numeral(work, at)
    start, end = splits_of(work, mask)
    first = start
    while first < end and not is_tabled(work, work.hand.splits[first].other):
        first += 1
    # Splits with two tabled sides are the quickest, so they go first. Unary steps go last.
    splits_end = first + end - start
    for turn in range(first, splits_end + 1 if WIDE else splits_end):
        if not WIDE or turn < splits_end:
            _add_goals(work, at, work.hand.splits[turn if turn < end else turn - end + start])
        elif _meet_by_numeral(work, at):
            return True
        else:
            _add_unary_goals(work, at)
        if work.arithmetic.every:
            # No solution ends the search, so goals can wait, and be fetched from memory together.
            if turn + 1 < splits_end:
                continue
            _prefetch_goals(work, first_child)
        for child in range(first_child, goals.used):
            tabled = is_tabled(work, goals[child].mask)
            if _look_up(work, child) if tabled else _follow(work, child):
                return True
        goals.used = first_child
    _note_failure(work, at)
    return False


@inline
def _prefetch_goals(work: Work, first: int) -> None:
    goals = work.search.goals
    for at in range(first, goals.used):
        if is_tabled(work, goals[at].mask):
            table = indexed_table(work, goals[at].mask)
            prefetch_match(work, table, (goals[at].num, goals[at].den))


@routine
def _look_up(work: Work, at: int) -> bool:
    goal = work.search.goals[at]
    table, value = indexed_table(work, goal.mask), (goal.num, goal.den)
    node = next_match(work, table, value, NONE)
    while node != NONE:
        if _climb(work, at, node):
            return True
        node = next_match(work, table, value, node)
    return False


@wide_routine
def _meet_by_numeral(work: Work, at: int) -> bool:
    goal, nodes = work.search.goals[at], work.nodes
    for i in range(list_numerals(work, goal.mask, (goal.num, goal.den))):
        numeral, cards = work.hand.numerals[i], bit_count(goal.mask)
        if _climb(work, at, put_numeral(nodes, reserve(nodes.steps, 1), numeral, cards)):
            return True
    return False


@routine
def _climb(work: Work, at: int, node: int) -> bool:
    """Build the solution in which a node meets a goal, if every step on the way up may be taken."""
    nodes, goal = work.nodes, work.search.goals[at]
    heed(work)
    if WIDE and nodes.steps[node].wider > goal.budget:
        return False
    if goal.parent == NONE:
        if work.arithmetic.every:
            offer(work, node)
            return False
        work.search.found = node
        return True
    used, kept = nodes.steps.used, work.ranking.text.used
    if WIDE and goal.den == 0 and not is_tabled(work, goal.mask):
        for op in range(FIRST_UNARY, JOIN):
            stacked = step(work, op, node, node) if has(work.arithmetic, op) else NONE
            if stacked != NONE and _climb(work, at, stacked):
                return True
    other, parent = node if is_unary(goal.op) else goal.known, work.search.goals[goal.parent]
    left, right = (other, node) if goal.known_first else (node, other)
    node = step(work, goal.op, left, right)
    meets = node != NONE and compare(value_of(nodes, node), (parent.num, parent.den)) == 0
    if meets and _climb(work, goal.parent, node):
        return True
    if work.ranking.text.used == kept:
        nodes.steps.used = used
    return False


@inline
def _add_goals(work: Work, parent: int, split: MaskSplit) -> None:
    """Add the goals that one split of the parent's cards leaves for its other side."""
    moves = promising_moves(work, parent, split.known)
    if moves == 0 or bit_count(split.known) > work.search.most_known:
        return
    goal = work.search.goals[parent].num, work.search.goals[parent].den
    knowns, tabled = table_of(work, split.known), is_tabled(work, split.other)
    table = indexed_table(work, split.other) if tabled else knowns
    for first in range(knowns.start, knowns.end, KNOWNS_AT_ONCE):
        heed(work)
        end = min(first + KNOWNS_AT_ONCE, knowns.end)
        filtered = tabled and goal[1] != 0
        for i in range(_propose(work, goal, first, end, table) if filtered else end - first):
            proposal = work.search.proposals[i] if filtered else i << MOVES | ALL_MOVES
            _take_up(work, parent, split, first + (proposal >> MOVES), proposal & moves)
        if WIDE and has(work.arithmetic, POW):
            _add_power_goals(work, parent, split, first, end)


@routine
def _take_up(work: Work, parent: int, split: MaskSplit, known: int, moves: int) -> None:
    goal = work.search.goals[parent].num, work.search.goals[parent].den
    for move in range(MOVES):
        if (moves >> move) & 1:
            op, known_first, needed = _undo(move, goal, value_of(work.nodes, known))
            _consider(work, parent, split, needed, op, known, known_first)
            if op in (ADD, MUL):
                _consider(work, parent, split, needed, op, known, True)


@wide_routine
def _add_power_goals(work: Work, parent: int, split: MaskSplit, first: int, end: int) -> None:
    goal = work.search.goals[parent].num, work.search.goals[parent].den
    for known in range(first, end):
        for known_first in (False, True):
            for needed in undo(POW, goal, value_of(work.nodes, known), known_first):
                _consider(work, parent, split, needed, POW, known, known_first)


@inline
def _undo(move: int, goal: Pair, known: Pair) -> tuple[int, bool, Pair]:
    """A move's operator, whether the known operand stands first, and what the other must be."""
    if move == PLUS_KNOWN:
        return ADD, False, calculate(SUB, goal, known)
    if move == KNOWN_MINUS:
        return SUB, True, calculate(SUB, known, goal)
    if move == MINUS_KNOWN:
        return SUB, False, calculate(ADD, goal, known)
    if move == TIMES_KNOWN:
        return MUL, False, calculate(DIV, goal, known)
    if move == OVER_KNOWN:
        return DIV, False, calculate(MUL, goal, known)
    return DIV, True, calculate(DIV, known, goal)


@inline
def _propose(work: Work, goal: Pair, first: int, end: int, table: Table) -> int:
    """List the known nodes and moves whose goals the table's filter does not rule out.

    A proposal is a known node's number, and after that a bit for each move.
    This is the hot loop. Each is written, and counted only if it passes: no branch is taken.
    """
    tables, count = work.tables, 0
    for known in range(first, end):
        value = value_of(work.nodes, known)
        passes = (goal[0] == 0) & (value[0] == 0)
        # Spelled out, so that the divisions overlap. The first two goals differ only in sign.
        gap = may_hold(tables, table, _undo(PLUS_KNOWN, goal, value)[2])
        moves = (
            gap << PLUS_KNOWN
            | gap << KNOWN_MINUS
            | may_hold(tables, table, _undo(MINUS_KNOWN, goal, value)[2]) << MINUS_KNOWN
            | may_hold(tables, table, _undo(TIMES_KNOWN, goal, value)[2]) << TIMES_KNOWN
            | may_hold(tables, table, _undo(OVER_KNOWN, goal, value)[2]) << OVER_KNOWN
            | may_hold(tables, table, _undo(KNOWN_OVER, goal, value)[2]) << KNOWN_OVER
            | (ALL_MOVES if passes else 0)
        )
        work.search.proposals[count] = (known - first) << MOVES | moves
        count += moves != 0
    return count


@inline
def _consider(
    work: Work,
    parent: int,
    split: MaskSplit,
    needed: Pair,
    op: int,
    known: int,
    known_first: bool,
) -> None:
    """Add a goal, if something worth `needed` could take a step with the known operand."""
    arithmetic, value = work.arithmetic, value_of(work.nodes, known)
    if not (arithmetic.ops & ~work.search.spared) >> op & 1:
        return
    # A card or a numeral is no step, so it need not be a value that a step could have.
    may_be_no_step = bit_count(split.other) == 1 or (WIDE and has(arithmetic, DOT))
    possible = needed[1] > 0 if may_be_no_step else allows(arithmetic, needed)
    if not (possible or is_anything(needed)) or not may_stand(
        work, split, known_first, op in (ADD, MUL)
    ):
        return
    if op == DIV and (needed[0] == 0 and needed[1] != 0 if known_first else value[0] == 0):
        return
    if arithmetic.every and arithmetic.unsigned:
        # The last member of a run is its smallest, so what leads up to it is no smaller.
        grows = op == ADD or (op == MUL and value[0] >= value[1])
        if known_first and not may_lead(work, op, known, needed):
            return
        if not known_first and (
            not may_follow(work, op, known) or (grows and compare(needed, value) < 0)
        ):
            return
        right = needed if known_first else value
        if has_simpler_twin(work, op, right) or not _suits_next_step(work, parent, op, right):
            return
    _add_goal(work, parent, split.other, needed, op, known, known_first)


@inline
def _suits_next_step(work: Work, at: int, op: int, right: Pair) -> bool:
    """Whether standard order lets a goal be met by a step with this operator and right operand."""
    goal, run = work.search.goals[at], run_of(op)
    if goal.parent == NONE or run_of(goal.op) != run or not has(work.arithmetic, run):
        return True
    if goal.known_first:
        return False
    return compare(right, value_of(work.nodes, goal.known)) >= 0 if op == goal.op else op == run


@wide_routine
def _add_unary_goals(work: Work, parent: int) -> None:
    goal = work.search.goals[parent]
    value = goal.num, goal.den
    for op in range(FIRST_UNARY, JOIN):
        if has(work.arithmetic, op) and goal.den != 0 and not (op == goal.op and op == NEG):
            for inner in undo(op, value, value, False):
                if allows(work.arithmetic, inner) and compare(inner, value) != 0:
                    _add_goal(work, parent, goal.mask, inner, op, NONE, False)


@inline
def _add_goal(
    work: Work, parent: int, mask: int, value: Pair, op: int, known: int, known_first: bool
) -> None:
    budget = ANY_NUMBER
    if WIDE and parent != NONE and work.search.goals[parent].budget != ANY_NUMBER:
        budget = work.search.goals[parent].budget - cost_of(op)
        if known != NONE:
            budget -= work.nodes.steps[known].wider
        if budget < 0:
            return
    goal = work.search.goals[reserve(work.search.goals, 1)]
    goal.budget = budget
    goal.num, goal.den = (
        reduced(value) if WIDE or (value[1] > 1 and work.arithmetic.whole) else value
    )
    goal.parent, goal.mask = parent, mask
    goal.op, goal.known, goal.known_first = op, known, known_first


@inline
def _has_failed(work: Work, at: int) -> bool:
    goal = work.search.goals[at]
    if not _is_remembered(work, goal):
        return False
    failure = _failure(work, goal)
    same = compare((failure.num, failure.den), (goal.num, goal.den)) == 0
    return same and failure.tag == _tag(work, goal)


@inline
def _note_failure(work: Work, at: int) -> None:
    goal = work.search.goals[at]
    if _is_remembered(work, goal):
        failure = _failure(work, goal)
        failure.num, failure.den, failure.tag = goal.num, goal.den, _tag(work, goal)


@inline
def _is_remembered(work: Work, goal: Goal) -> bool:
    return (
        bit_count(goal.mask) >= _REMEMBERED_FROM
        and goal.den != 0
        and goal.budget == ANY_NUMBER
        and not work.arithmetic.every
    )


@inline
def _failure(work: Work, goal: Goal) -> Failure:
    code = hashed((goal.num, goal.den)) ^ scatter(goal.mask)
    return work.search.failures[code & (work.search.failures.room - 1)]


@inline
def _tag(work: Work, goal: Goal) -> int:
    number = number_of(work, goal.mask)
    return work.hand.serial << 24 | layer_of(work) << 20 | work.search.most_known << 16 | number
