"""Expressions as binary trees, and their text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from make24_engine.errors import InputError
from make24_engine.game.arithmetic import Number, calculate, magnitude
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3, "": 4}

_TOKEN = re.compile(r"[0-9]{1,19}|.", re.DOTALL)


class Expression(NamedTuple):
    """A card, which has no `op`, or a step on two operands.

    >>> solution = parse("8/(3-8/3)")
    >>> solution.value, solution.cards, solution.uses_fraction, solution.peak
    (24, (3, 3, 8, 8), True, 24)
    >>> [str(step) for step in solution.steps()]
    ['8/3', '3-8/3', '8/(3-8/3)']
    """

    value: Number
    op: str = ""
    operands: tuple["Expression", ...] = ()

    @property
    def left(self) -> "Expression":
        return self.operands[0]

    @property
    def right(self) -> "Expression":
        return self.operands[1]

    @property
    def cards(self) -> Hand:
        if not self.op:
            return (self.value.numerator,)
        return tuple(sorted(self.left.cards + self.right.cards))

    @property
    def uses_fraction(self) -> bool:
        return any(step.value.denominator > 1 for step in self.steps())

    @property
    def peak(self) -> Number:
        """The largest absolute value of any step; of the card itself, where there is no step."""
        return max((magnitude(step.value) for step in self.steps()), default=self.value)

    def steps(self) -> Iterator["Expression"]:
        """The steps, in the order in which a reader works them out."""
        if self.op:
            yield from self.left.steps()
            yield from self.right.steps()
            yield self

    def worked_steps(self) -> list[str]:
        """Each step as a line of arithmetic.

        >>> parse("8/(3-8/3)").worked_steps()
        ['8 / 3 = 8/3', '3 - (8/3) = 1/3', '8 / (1/3) = 24']
        """
        return [
            f"{_operand(step.left.value)} {step.op} {_operand(step.right.value)} = {step.value}"
            for step in self.steps()
        ]

    def __str__(self) -> str:
        if not self.op:
            return str(self.value)
        left, right = map(str, self.operands)
        level, to_the_right = PRECEDENCE[self.op], self.op == "^"
        if PRECEDENCE[self.left.op] < level + to_the_right:
            left = f"({left})"
        if PRECEDENCE[self.right.op] <= level - to_the_right:
            right = f"({right})"
        return left + self.op + right


def combine(op: str, left: Expression, right: Expression) -> Expression:
    """The step `left op right`, just as it stands."""
    value = calculate(op, left.value, right.value)
    if value is None:
        raise InputError(f"{_operand(left.value)}{op}{_operand(right.value)} is not defined.")
    return Expression(value, op, (left, right))


def parse(text: str) -> Expression:
    """Read a solution in make24's own notation."""
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def operand() -> Expression:
        token = tokens.pop()
        if token.isascii() and token.isdigit():
            return Expression(int(token))
        if token == "(":
            inner = above(0)
            if tokens.pop() == ")":
                return inner
        raise InputError(f"{text!r} is not an expression.")

    def above(level: int) -> Expression:
        left = operand()
        while tokens[-1] and PRECEDENCE.get(tokens[-1], 0) > level:
            op = tokens.pop()
            left = combine(op, left, above(PRECEDENCE[op] - (op == "^")))
        return left

    expression = above(0)
    if tokens != [""]:
        raise InputError(f"{text!r} is not an expression.")
    return expression


def solves(expression: Expression, hand: Hand, target: int, rules: Rules) -> bool:
    """Whether an expression makes the target from the hand, within the rules."""
    unused, pending = list(hand), [expression]
    for value, op, operands in pending:
        if op not in rules.ops or (rules.whole and (value < 0 or value.denominator > 1)):
            return False
        if op:
            pending += operands
        elif value in unused:
            unused.remove(value.numerator)
        else:
            return False
    return expression.value == target and (rules.subsets or not unused)


def _operand(value: Number) -> str:
    return str(value) if value >= 0 and value.denominator == 1 else f"({value})"
