"""Arithmetic as it is written at school: 8 ÷ (3 − 8 ÷ 3), and √9."""

from functools import cache
from typing import NamedTuple

from make24_engine.game.cards import Number
from make24_engine.game.expression import Expression, card_text, loosest_operands
from make24_engine.game.operators import ATOM, OPERATORS, POWER

_SIGNS = str.maketrans("-*/", "−×÷")


class Notation(NamedTuple):
    pattern: str
    """The text of a step, with {} for each operand."""
    precedence: int
    loosest: tuple[int, ...]
    """For each operand, the loosest precedence that needs no brackets."""

    @property
    def sign(self) -> str:
        return self.pattern.replace("{}", "").strip()


@cache
def notation(op: str) -> Notation:
    row = OPERATORS[op]
    if op == "sqrt":
        # The sign has no bar over its operand, so brackets must tell (√4)! from √(4!).
        return Notation("√{}", POWER, (ATOM,))
    pattern = row.pattern.translate(_SIGNS)
    if row.arity == 2:
        pattern = pattern.format("{} ", " {}")
    return Notation(pattern, row.precedence, loosest_operands(op))


def number_text(number: Number | str) -> str:
    return str(number).replace("-", "−")


def printed(expression: Expression) -> str:
    """
    >>> from make24_engine.game.expression import parse
    >>> [printed(parse(text)) for text in ("8/(3-8/3)", "-1+2^(-7)", "sqrt(4)!*sqrt(1+3)")]
    ['8 ÷ (3 − 8 ÷ 3)', '−1 + 2 ^ (−7)', '(√4)! × √(1 + 3)']
    """
    if not expression.is_step:
        return number_text(card_text(expression.value))
    pattern, _, loosest = notation(expression.op)
    texts = [
        f"({printed(operand)})" if _precedence(operand) < least else printed(operand)
        for operand, least in zip(expression.operands, loosest, strict=True)
    ]
    return pattern.format(*texts)


def step_text(step: Expression) -> str:
    """
    >>> from make24_engine.game.expression import parse
    >>> step_text(parse("3-8/3"))
    '3 − (8/3) = 1/3'
    """
    values = tuple(Expression(operand.value) for operand in step.operands)
    return f"{printed(step._replace(operands=values))} = {number_text(step.value)}"


def _precedence(expression: Expression) -> int:
    return notation(expression.op).precedence if expression.is_step else ATOM
