"""Exact fractions, as two whole numbers held in doubles and never reduced.

Why nothing is rounded: call |num| + den the size of a fraction. A card's size is card + 1, and a
step's size is at most the product of its operands' sizes. So every value, and every goal worked
back from a target, is no larger than (|target| + 1) × ∏(card + 1). The plan sends a spec here only
if that is below 2^52, where doubles hold every whole number. Then `num / den` is correctly
rounded, so equal fractions give the same double, and it is whole only if the fraction is: any
other fraction is at least 1/den from a whole number, which is more than the rounding.
"""

import numpy as np

from make24_engine.kernels.jit import inline, signed, unsigned

# Operators are their ASCII codes, so that they sort as in `game` and are written as they are.
CARD, MUL, ADD, SUB, DIV = 0, ord("*"), ord("+"), ord("-"), ord("/")

Fraction = tuple[float, float]

_SCATTER = unsigned(0x9E3779B97F4A7C15)


@inline
def calculate(op: int, a: Fraction, b: Fraction) -> Fraction:
    """`a op b`. A division by zero gives a `den` of 0."""
    if op == ADD:
        return a[0] * b[1] + b[0] * a[1], a[1] * b[1]
    if op == SUB:
        return a[0] * b[1] - b[0] * a[1], a[1] * b[1]
    if op == MUL:
        return a[0] * b[0], a[1] * b[1]
    return a[0] * b[1], a[1] * b[0]


@inline
def compare(a: Fraction, b: Fraction) -> float:
    """Has the sign of a - b. Anything compares equal to 0/0."""
    difference = a[0] * b[1] - b[0] * a[1]
    if difference != 0 or a[0] * b[1] < 2.0**53:
        return difference
    # The products rounded to one double, so they differ by less than 2^52: wrapping is harmless.
    left, right = unsigned(a[0]) * unsigned(b[1]), unsigned(b[0]) * unsigned(a[1])
    return float(signed(left - right))


@inline
def is_whole(value: Fraction) -> bool:
    quotient = value[0] / value[1]
    return quotient == np.floor(quotient)


@inline
def hashed(value: Fraction) -> int:
    """The same 40 bits for equal fractions."""
    bits = np.float64(value[0] / value[1]).view(np.int64)
    return scatter(signed(bits ^ (bits >> 32)))


@inline
def scatter(key: int) -> int:
    """Multiplying by 2^64 over the golden ratio mixes the upper bits."""
    return signed((unsigned(key) * _SCATTER) >> unsigned(24))


@inline
def run_of(op: int) -> int:
    """The run that an operator belongs to: ADD, MUL, or CARD for none."""
    return ADD if op == SUB else MUL if op == DIV else op


@inline
def inverse(run: int) -> int:
    return SUB if run == ADD else DIV
