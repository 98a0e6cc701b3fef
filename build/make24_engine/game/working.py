"""A solution worked out as a person would do it."""

from collections.abc import Iterator
from itertools import chain, combinations

from make24_engine.game.cards import Hand, Number, hand_text
from make24_engine.game.expression import (
    Expression,
    as_played,
    combine,
    is_natural,
    parse,
    step_text,
)
from make24_engine.game.forms import INVERSE, NEUTRAL, RUN, Member, members
from make24_engine.game.operators import OPERATORS, calculate, magnitude
from make24_engine.game.rules import Rules

_LONGEST_REARRANGED = 5


def as_written(text: str, hand: Hand, rules: Rules) -> Expression:
    """A solution, in which the rules tell a card like (-3) from a step, and 22 from a join.

    >>> from fractions import Fraction
    >>> half = Fraction(1, 2)
    >>> as_written("(1/2)*6", (half, 1, 2, 6), Rules(ops="*", subsets=True)).worked_steps()
    ['(1/2) * 6 = 3']
    """
    solution = parse(text)
    if all(map(is_natural, hand)) and not rules.numeral_operators:
        return solution
    return as_played(solution, hand, rules) or parse(text, hand)


def arranged(text: str, hand: Hand, rules: Rules) -> Expression:
    """A solution with each run in the legal order that keeps the numbers whole and small.

    >>> arranged("(13+9)*12/11", (9, 11, 12, 13), Rules()).worked_steps()
    ['13 + 9 = 22', '22 / 11 = 2', '2 * 12 = 24']
    """
    solution = as_written(text, hand, rules)
    return solution if rules.ordered else _arranged(solution, rules)


def moves_in(solution: Expression) -> Iterator[Expression]:
    """Its steps and its numerals, in the order in which a player makes them.

    >>> solution = as_written("22+2", (2, 2, 2), Rules(ops="+,join"))
    >>> [move_text(move) for move in moves_in(solution)]
    ['join 2 2 = 22', '22 + 2 = 24']
    """
    if solution.op:
        for operand in solution.operands:
            yield from moves_in(operand)
        yield solution


def move_text(move: Expression) -> str:
    if move.is_step:
        step = step_text(move.op, *(each.value for each in move.operands))
    else:
        step = str(move) if move.has_point else f"join {hand_text(move.cards)}"
    return f"{step} = {move.value}"


def first_move(solution: Expression, rules: Rules) -> Expression | None:
    """A move that a player may start with, which is padding only if all such moves are.

    >>> [str(first_move(parse(text), Rules())) for text in ("12*1*(5-3)", "(7-7)+6*4")]
    ['5-3', '6*4']
    >>> str(first_move(parse("3*(3-2)+7"), Rules(ordered=True)))
    '3-2'
    """
    real = (move for move in _real_moves(solution) if not rules.ordered or _cards_meet(move))
    on_cards = [move for move in moves_in(solution) if not any(each.op for each in move.operands)]
    unpadded = (move for move in on_cards if not _padded(move))
    return next(chain(real, unpadded, on_cards), None)


def _arranged(expression: Expression, rules: Rules) -> Expression:
    run = RUN.get(expression.op)
    parts = members(run, expression) if run in rules.operators else []
    if run is None or not 2 < len(parts) <= _LONGEST_REARRANGED:
        operands = tuple(_arranged(each, rules) for each in expression.operands)
        return expression._replace(operands=operands) if expression.is_step else expression
    parts = [Member(forward, _arranged(operand, rules)) for forward, operand in parts]
    # Under `whole`, only the grouping as written may be legal, as in 12/((-2)/(-1/2)).
    ways = _groupings(run, parts, rules)
    return min(ways, key=lambda way: _effort(way, run), default=expression)


def _groupings(run: str, parts: list[Member], rules: Rules) -> Iterator[Expression]:
    """The legal ways to work a run out, two members at a time, from the left first."""
    if len(parts) == 1:
        yield parts[0].operand
    for i, j in combinations(range(len(parts)), 2):
        a, b = (
            (parts[i], parts[j])
            if parts[i].forward or not parts[j].forward
            else (parts[j], parts[i])
        )
        op = run if a.forward == b.forward else INVERSE[run]
        value = calculate(op, a.operand.value, b.operand.value)
        if value is not None and (is_natural(value) or not rules.whole):
            merged = Member(a.forward, combine(op, a.operand, b.operand))
            fewer = [*parts[:i], merged, *parts[i + 1 : j], *parts[j + 1 :]]
            yield from _groupings(run, fewer, rules)


def _effort(way: Expression, run: str) -> tuple[int, Number, list[bool]]:
    steps = list(_run_steps(way, run))
    awkward = sum(not is_natural(step.value) for step in steps)
    return (
        awkward,
        max(magnitude(step.value) for step in steps),
        [bool(_padded(step)) for step in steps],
    )


def _run_steps(expression: Expression, run: str) -> Iterator[Expression]:
    if RUN.get(expression.op) == run:
        for operand in expression.operands:
            yield from _run_steps(operand, run)
        yield expression


def _padded(step: Expression) -> Expression | None:
    """The operand that a step merely passes on, as `x*1`, `x+0` and `x^1` do."""
    if len(step.operands) == 2 and (step.op in RUN or step.op == "^"):
        neutral = NEUTRAL[RUN.get(step.op, "*")].value
        if step.right.value == neutral:
            return step.left
        if step.left.value == neutral and OPERATORS[step.op].commutes:
            return step.right
    return None


def _real_moves(expression: Expression) -> Iterator[Expression]:
    """The moves that are neither padding nor the making of its 1 or 0."""
    if kept := _padded(expression):
        yield from _real_moves(kept)
    elif expression.op:
        for operand in expression.operands:
            yield from _real_moves(operand)
        yield expression


def _cards_meet(step: Expression) -> bool:
    """Whether it takes cards with no padding between them, as 1*3+7 does and 3*1+7 does not."""
    left, right = step.left, step.right
    while left.is_step and _padded(left) is left.right:
        left = left.right
    while right.is_step and _padded(right) is right.left:
        right = right.left
    return not left.is_step and not right.is_step
