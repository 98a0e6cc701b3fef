"""Powers, factorials and roots of reduced fractions, done and undone, for the wide kernels."""

import math

from make24_engine.game.operators import DOUBLE_FACTORIALS, FACTORIALS
from make24_engine.kernels.exact import (
    ANYTHING,
    DFACT,
    FACT,
    LIMIT,
    MUL,
    NEG,
    NOTHING,
    ONE,
    POW,
    SQRT,
    ZERO,
    Pair,
    calculate,
    height,
    is_anything,
    magnitude,
)
from make24_engine.native import WIDE, dot, inline, wide_routine

_FACTORIALS, _DOUBLE_FACTORIALS = len(FACTORIALS), len(DOUBLE_FACTORIALS)


@inline
def apply(op: int, a: Pair, b: Pair) -> Pair:
    """The value of any step. A unary one has its operand twice."""
    if not WIDE or op < POW:
        return calculate(op, a, b)
    if op == NEG:
        return -a[0], a[1]
    if op == FACT:
        return _factorial(a, 1, _FACTORIALS)
    if op == DFACT:
        return _factorial(a, 2, _DOUBLE_FACTORIALS)
    return _power(a, (1, 2) if op == SQRT else b)


@wide_routine
def undo(op: int, goal: Pair, known: Pair, known_first: bool) -> tuple[Pair, Pair]:
    """The one or two values that a power's other operand, or a unary step's only one, must have."""
    if op == NEG:
        return (-goal[0], goal[1]), NOTHING
    if op == SQRT:
        return calculate(MUL, goal, goal) if goal[0] >= 0 else NOTHING, NOTHING
    if op in (FACT, DFACT):
        stride = 1 if op == FACT else 2
        # A double factorial is odd just where its operand is.
        n, product = 1 if op == FACT else goal[0] & 1, 1
        while product < goal[0]:
            n += stride
            product = dot(product, n, 0, 0)
        return (n, 1) if (product, 1) == goal else NOTHING, ZERO if goal == ONE else NOTHING
    if is_anything(goal):
        return ANYTHING, NOTHING
    return (_exponent(goal, known), NOTHING) if known_first else _bases(goal, known)


@inline
def _bases(goal: Pair, exponent: Pair) -> tuple[Pair, Pair]:
    if exponent[0] == 0:
        return ANYTHING if goal == ONE else NOTHING, NOTHING
    size = _power(
        magnitude(goal), (exponent[1] if exponent[0] > 0 else -exponent[1], abs(exponent[0]))
    )
    below_zero = -size[0], size[1]
    fits = size[1] > 0 and size[0] > 0 and _power(below_zero, exponent) == goal
    return size if goal[0] >= 0 else NOTHING, below_zero if fits else NOTHING


@inline
def _exponent(goal: Pair, base: Pair) -> Pair:
    if height(base) == 1:
        return ANYTHING if goal == base or goal == magnitude(base) else NOTHING
    # A power raises the height too. The logarithms only propose: `_power` decides.
    ratio = math.log(height(goal)) / math.log(height(base))
    degree = 1
    while height(base) >> degree:
        times = int(ratio * degree + 0.5)
        if abs(ratio * degree - times) < 1e-9:
            for signed in (times, -times):
                if _power(base, (signed, degree)) == goal:
                    return signed, degree
        degree += 1
    return NOTHING


@wide_routine
def _power(base: Pair, exponent: Pair) -> Pair:
    if base[0] == 0:
        return ZERO if exponent[0] > 0 else NOTHING
    times, degree = abs(exponent[0]), exponent[1]
    top = 0 if base[0] < 0 and degree > 1 else _raised(_root(abs(base[0]), degree), times)
    bottom = _raised(_root(base[1], degree), times) if top else 0
    if bottom == 0:
        return NOTHING
    sign = -1 if base[0] < 0 and times & 1 else 1
    return (sign * top, bottom) if exponent[0] >= 0 else (sign * bottom, top)


@inline
def _raised(number: int, times: int) -> int:
    """0 if the power is past the limit."""
    if number <= 1 or times >= 60:
        return 1 if number == 1 else 0
    result = 1
    for _ in range(times):
        result = dot(result, number, 0, 0)
        if result > LIMIT:
            return 0
    return result


@inline
def _root(number: int, degree: int) -> int:
    """0 if there is no exact root."""
    if degree == 1 or number == 1:
        return number
    if number >> min(degree, 62) == 0:
        return 0
    root = int((math.sqrt(number) if degree == 2 else math.exp(math.log(number) / degree)) + 0.5)
    return root if _raised(root, degree) == number else 0


@inline
def _factorial(value: Pair, stride: int, end: int) -> Pair:
    if value[1] != 1 or not 0 <= value[0] < end:
        return NOTHING
    product = 1
    for n in range(value[0], 1, -stride):
        product *= n
    return product, 1
