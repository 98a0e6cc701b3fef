"""Exact arithmetic: what a step gives, and what a step needs to give a goal."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from make24_engine.game.cards import MAX_CARDS, MAX_NUMBER

Number: TypeAlias = int | Fraction

_BEYOND_ANY_HAND = (2 * MAX_NUMBER) ** MAX_CARDS


def calculate(op: str, a: Number, b: Number) -> Number | None:
    """`a op b`, or None where that is not defined. An integer is always an `int`.

    >>> calculate("/", 8, 3), calculate("/", 8, 0), calculate("^", 4, Fraction(1, 2))
    (Fraction(8, 3), None, 2)
    """
    if op == "+":
        value = a + b
    elif op == "-":
        value = a - b
    elif op == "*":
        value = a * b
    elif op == "^":
        return power(a, b)
    elif b == 0:
        return None
    elif type(a) is int and type(b) is int:
        return Fraction(a, b) if a % b else a // b
    else:
        value = Fraction(a.numerator * b.denominator, a.denominator * b.numerator)
    return value.numerator if value.denominator == 1 else value


def power(base: Number, exponent: Number, limit: int = MAX_NUMBER) -> Number | None:
    """`base^exponent`, where it is rational with numerator and denominator at most `limit`.

    >>> power(2, -1), power(2, Fraction(1, 2)), power(0, 0), power(-8, Fraction(1, 3))
    (Fraction(1, 2), None, None, None)
    """
    if base == 0:
        return 0 if exponent > 0 else None
    if base < 0 and exponent.denominator > 1:
        return None
    times, degree = abs(exponent.numerator), exponent.denominator
    if (height(base).bit_length() - 1) * times > limit.bit_length() * degree:
        return None
    top, bottom = _root(base.numerator, degree), _root(base.denominator, degree)
    if top is None or bottom is None:
        return None
    top, bottom = top**times, bottom**times
    if max(abs(top), bottom) > limit:
        return None
    return calculate("/", top, bottom) if exponent >= 0 else calculate("/", bottom, top)


def magnitude(number: Number) -> Number:
    return -number if number < 0 else number


def height(number: Number) -> int:
    """The larger of numerator and denominator."""
    return max(abs(number.numerator), number.denominator)


class Need(NamedTuple):
    """A way to reach a goal from a known operand: `known op other`, or `other op known`."""

    op: str
    known_first: bool
    other: Number | None
    """None where no one value is needed, as in `0*other = 0`: try them all."""


class Arithmetic(NamedTuple):
    """The steps that a search may take."""

    ops: str
    fractions: bool
    negatives: bool

    def allows(self, value: Number) -> bool:
        return (self.fractions or value.denominator == 1) and (self.negatives or value >= 0)

    def step(self, op: str, a: Number, b: Number) -> Number | None:
        """`a op b`, or None where that step is not allowed."""
        value = calculate(op, a, b)
        return value if value is not None and self.allows(value) else None

    def needs(self, goal: Number, known: Number) -> Iterator[Need]:
        """Each way to finish with one step. For + and *, the known operand stands second.

        >>> [tuple(need) for need in Arithmetic("-*", False, False).needs(24, 3)]
        [('-', False, 27), ('*', False, 8)]
        """
        for op in self.ops:
            for known_first, other in _undo(op, goal, known):
                if other is None or self.allows(other):
                    yield Need(op, known_first, other)


def _undo(op: str, goal: Number, known: Number) -> Iterator[tuple[bool, Number | None]]:
    if op == "+":
        yield False, calculate("-", goal, known)
    elif op == "-":
        yield False, calculate("+", goal, known)
        yield True, calculate("-", known, goal)
    elif op == "^":
        yield from _undo_power(goal, known)
    elif known == 0:
        if goal == 0:
            yield op == "/", None
    elif op == "*":
        yield False, calculate("/", goal, known)
    else:
        yield False, calculate("*", goal, known)
        if goal != 0:
            yield True, calculate("/", known, goal)


def _undo_power(goal: Number, known: Number) -> Iterator[tuple[bool, Number | None]]:
    if known == 0:
        if goal == 1:
            yield False, None
    elif (root := power(magnitude(goal), 1 / Fraction(known), _BEYOND_ANY_HAND)) is not None:
        yield from ((False, base) for base in (root, -root) if power(base, known) == goal)

    if known in (0, 1, -1):
        if goal in (known, known * known):
            yield True, None
    else:
        # A power raises the height too. The logarithms only propose: `power` decides.
        ratio = Fraction(math.log(height(goal)) / math.log(height(known)))
        size = ratio.limit_denominator(height(known).bit_length())
        yield from ((True, times) for times in (size, -size) if power(known, times) == goal)


def _root(number: int, degree: int) -> int | None:
    """The exact root, if there is one, by Newton's method from above."""
    if degree == 1 or number == 1:
        return number
    if degree >= number.bit_length():
        return None
    root = 1 << -(-number.bit_length() // degree)
    while (better := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = better
    return root if root**degree == number else None
