"""How a solution is written, when two are the same, and which is simpler.

A *run* is a chain of + and −, or of × and ÷, and is named by its forward operator, + or *.
"""

from collections.abc import Collection
from functools import reduce
from itertools import compress, product
from typing import NamedTuple

from make24_engine.game.cards import Number
from make24_engine.game.expression import Expression, combine
from make24_engine.game.operators import magnitude

RUN = {"+": "+", "-": "+", "*": "*", "/": "*"}
INVERSE = {"+": "-", "*": "/"}
NEUTRAL = {"+": Expression(0), "*": Expression(1)}


class Member(NamedTuple):
    """An operand of a run: a term or a factor if `forward`, else subtracted or a divisor."""

    forward: bool
    operand: Expression


def members(run: str, expression: Expression, forward: bool = True) -> list[Member]:
    """What an expression brings to a run: its own members if it is such a run, else itself."""
    if RUN.get(expression.op) != run:
        return [Member(forward, expression)]
    right_forward = forward == (expression.op == run)
    return members(run, expression.left, forward) + members(run, expression.right, right_forward)


def chain(run: str, parts: list[Member]) -> Expression:
    """Members joined from left to right. Those that are forward must come first."""
    if not parts or not parts[0].forward:
        parts = [Member(True, NEUTRAL[run]), *parts]
    return reduce(
        lambda left, part: combine(run if part.forward else INVERSE[run], left, part.operand),
        parts[1:],
        parts[0].operand,
    )


def merged(op: str, left: Expression, right: Expression, ops: Collection[str]) -> Expression:
    """`left op right` as one run in standard order, so far as the operators allow.

    >>> from make24_engine.game.expression import parse
    >>> [str(merged("/", parse("3"), parse("2/4"), ops)) for ops in ("*/", "/")]
    ['4*3/2', '3/(2/4)']
    """
    run = RUN.get(op)
    if run is None or run not in ops:
        return combine(op, left, right)
    parts = members(run, left) + members(run, right, op == run)
    parts.sort(key=lambda part: (part.forward, part.operand.value), reverse=True)
    return chain(run, parts)


def in_order(op: str, left: Expression, right: Expression, ops: Collection[str]) -> bool:
    """Whether `left op right` is in standard order: forward members first, then larger first.

    Every form can be written so, which spares the solver all other orders and groupings.
    """
    run = RUN.get(op)
    if run is None or run not in ops:
        return True
    if RUN.get(right.op) == run:
        return False
    if op == run:
        last = left.right if left.op == op else left
        return left.op != INVERSE[run] and last.value >= right.value
    return left.op != op or left.right.value >= right.value


def signless(expression: Expression) -> Expression:
    """An expression with the size of each step for its value, and its sums turned round to fit.

    >>> from make24_engine.game.expression import parse
    >>> str(signless(parse("-(3-5)*(1-13)")))
    '(5-3)*(13-1)'
    """
    value, op, operands = expression
    if not expression.is_step:
        return expression if value >= 0 else Expression(-value)
    if op == "neg":
        return signless(expression.left)
    operands = tuple(map(signless, operands))
    if RUN.get(op) == "+":
        same_signs = (expression.left.value < 0) == (expression.right.value < 0)
        op = "+" if same_signs == (op == "+") else "-"
        operands = operands if operands[0].value >= operands[1].value else operands[::-1]
    return Expression(magnitude(value), op, operands)


def needs_no_sign(expression: Expression) -> bool:
    """Whether `signless` keeps its cards and operators, as it does for (0-2)*(2-7)."""
    if not expression.is_step:
        return expression.value >= 0
    if expression.op == "neg" or (expression.op == "^" and expression.right.value < 0):
        return False
    return all(map(needs_no_sign, expression.operands))


def form(expression: Expression) -> Expression:
    """What is left of a signless expression, once order and grouping are gone."""
    if not expression.is_step:
        return Expression(expression.value)
    if expression.op not in RUN:
        return expression._replace(operands=tuple(map(form, expression.operands)))
    run = RUN[expression.op]
    parts = [Member(forward, form(operand)) for forward, operand in members(run, expression)]
    readings = [parts]
    if run == "+" and expression.value == 0 and not all(part.forward for part in parts):
        readings.append([Member(not forward, operand) for forward, operand in parts])
    return min(chain(run, sorted(reading, reverse=True)) for reading in readings)


def core(expression: Expression) -> Expression:
    """A form without its padding. Solutions with the same core are one class.

    >>> from make24_engine.game.expression import parse
    >>> [str(core(parse(text))) for text in ("4*(6+5-5)", "7/7/2", "(3-2+9)*(7-6+1)")]
    ['6*4', '1/2', '(9+3-2)*(7+1-6)']
    """
    if not expression.is_step or expression.value in (0, 1):
        return Expression(expression.value)
    if expression.op not in RUN:
        operands = tuple(map(core, expression.operands))
        padded = operands[0].value == expression.value  # As in x^1.
        return operands[0] if padded else expression._replace(operands=operands)
    run = RUN[expression.op]
    parts = [
        part
        for forward, operand in members(run, expression)
        for part in members(run, core(operand), forward)
    ]
    return chain(run, _fewest_cards(run, sorted(parts, reverse=True), expression.value))


def negated(expression: Expression, ops: Collection[str]) -> Expression:
    """The negative of an expression that holds a subtraction: its first one is turned round.

    >>> from make24_engine.game.expression import parse
    >>> str(negated(parse("(9-2)*3+3"), "+-*/"))
    '3*(2-9)-3'
    """
    left, right = expression.operands
    if expression.op == "-":
        return merged("-", right, left, ops)
    if expression.op == "+":
        turned, other = (left, right) if subtracts(left) else (right, left)
        return merged("-", negated(turned, ops), other, ops)
    if subtracts(left):
        return merged(expression.op, negated(left, ops), right, ops)
    return merged(expression.op, left, negated(right, ops), ops)


def subtracts(expression: Expression) -> bool:
    return any(step.op == "-" for step in expression.steps())


def _fewest_cards(run: str, parts: list[Member], value: Number) -> list[Member]:
    """The members to keep: the first choice, of those with fewest cards, that is worth `value`."""
    choices = (list(compress(parts, kept)) for kept in product((False, True), repeat=len(parts)))
    return min(
        (choice for choice in choices if chain(run, choice).value == value),
        key=lambda choice: sum(len(part.operand.cards) for part in choice),
    )
