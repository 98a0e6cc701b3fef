"""Exact fractions, as two whole numbers that are reduced only when they must be.

Narrow kernels hold them in doubles, and nothing is rounded. Call |num| + den a fraction's size. A
step's size is at most the product of its operands' sizes. So every value, and every goal worked
back from a target, is no larger than (|target| + 1) × ∏(card + 1), which must be below 2^52. Then
`num / den` is correctly rounded, so equal fractions give the same double, and it is whole only if
the fraction is: any other is at least 1/den from a whole number, which is more than the rounding.
Under `whole` it is enough that each factor of that bound is below 2^51: goals are reduced, and one
that is large enough to be rounded is larger than anything that the cards make.

Wide kernels hold them in 64-bit integers, and multiply in 128 bits. A fraction that reaches 2^52 is
reduced, so it has one spelling, and one that is still past `LARGEST` is no value of the hand.
"""

from typing import TYPE_CHECKING, TypeAlias

from make24_engine.native import (
    WIDE,
    dot,
    dot_divided,
    float_bits,
    floor,
    inline,
    lowest_bit,
    scatter,
    wide_routine,
)

if TYPE_CHECKING or WIDE:
    Integer: TypeAlias = int
else:
    Integer = float
Pair: TypeAlias = tuple[Integer, Integer]

EXACT_BELOW = 2**52
LARGEST = 4 * 10**18
LIMIT = 10**18
"""On the terms of a step, under powers and factorials."""

ZERO, ONE = (Integer(0), Integer(1)), (Integer(1), Integer(1))
NOTHING = Integer(1), Integer(0)
"""The value of a step that is not defined."""
ANYTHING = Integer(0), Integer(0)
"""The goal that `0*x = 0` leaves for x. Arithmetic gives it unasked, and passes it on."""

SYMBOLS = ("", "*", "+", "-", "/", "^", "dfact", "fact", "neg", "sqrt", "join", "dot", "recur")
"""The operators that the kernels know. The codes of steps sort as their symbols do."""
CARD, MUL, ADD, SUB, DIV, POW, DFACT, FACT, NEG, SQRT, JOIN, DOT, RECUR = range(len(SYMBOLS))
FIRST_UNARY = DFACT
"""The unary operators end at `JOIN`. Those from there on make numerals, and no step has one."""


@inline
def calculate(op: int, a: Pair, b: Pair) -> Pair:
    """`a op b` for + - * /. A division by zero gives a denominator of 0."""
    if op == SUB:
        b = -b[0], b[1]
    elif op == DIV:
        b = -b[1] if b[0] < 0 else b[1], abs(b[0])
    adds = run_of(op) == ADD
    if not WIDE:
        return a[0] * b[1] + b[0] * a[1] if adds else a[0] * b[0], a[1] * b[1]
    num = dot(a[0], b[1], b[0], a[1]) if adds else dot(a[0], b[0], 0, 0)
    den = dot(a[1], b[1], 0, 0)
    if abs(num) | den < EXACT_BELOW or den == 0:
        return num, den
    a, b = reduced(a), reduced(b)
    value = _large_sum(a, b) if adds else _large_product(a, b)
    return value if height(value) <= LARGEST else NOTHING


@inline
def compare(a: Pair, b: Pair) -> int:
    """Has the sign of a - b. Every value compares equal to `ANYTHING`."""
    if not WIDE:
        left, right = a[0] * b[1], b[0] * a[1]
        if left != right or abs(left) < EXACT_BELOW:
            return int(left > right) - int(left < right)
    return dot(int(a[0]), int(b[1]), -int(b[0]), int(a[1]))


@inline
def is_whole(value: Pair) -> bool:
    if WIDE and (value[1] == 1 or height(value) >= EXACT_BELOW):
        return value[1] == 1
    quotient = value[0] / value[1]
    return quotient == floor(quotient)


@inline
def is_anything(value: Pair) -> bool:
    return value[1] == 0 and value[0] == 0


@inline
def hashed(value: Pair) -> int:
    """The same 40 bits for fractions of equal size, whatever their signs."""
    bits = float_bits(abs(value[0] / value[1]))
    return scatter(bits ^ (bits >> 32))


@inline
def magnitude(value: Pair) -> Pair:
    return abs(value[0]), value[1]


@inline
def height(value: Pair) -> Integer:
    return max(abs(value[0]), value[1])


@inline
def reduced(value: Pair) -> Pair:
    """In lowest terms. Narrow kernels need that only of whole numbers."""
    if not WIDE:
        return (Integer(value[0] / value[1]), Integer(1)) if is_whole(value) else value
    if value[1] <= 1:
        return value
    divisor = _gcd(abs(value[0]), value[1])
    return value if divisor == 1 else (value[0] // divisor, value[1] // divisor)


@inline
def run_of(op: int) -> int:
    """The run that an operator belongs to: ADD or MUL. Any other is a run of its own."""
    if op == SUB:
        return ADD
    return MUL if op == DIV else op


@inline
def inverse(run: int) -> int:
    return SUB if run == ADD else DIV


@inline
def is_unary(op: int) -> bool:
    return WIDE and op >= FIRST_UNARY


@wide_routine
def _gcd(a: int, b: int) -> int:
    """Stein's method, which needs no division."""
    if a == 0 or b == 0:
        return a | b
    twos = lowest_bit(a | b)
    a >>= lowest_bit(a)
    while b and a > 1:
        b >>= lowest_bit(b)
        a, b = min(a, b), abs(a - b)
    return a << twos


@wide_routine
def _large_sum(a: Pair, b: Pair) -> Pair:
    """The reduced sum of reduced fractions, by Knuth's method (TAOCP 4.5.1)."""
    shared = _gcd(a[1], b[1])
    a_rest, b_rest = a[1] // shared, b[1] // shared
    divisor = _gcd(dot_divided(a[0], b_rest, b[0], a_rest, shared)[1], shared)
    num = dot_divided(a[0], b_rest, b[0], a_rest, divisor)[0]
    negative = dot(a[0], b_rest, b[0], a_rest) < 0
    return -num if negative else num, dot(a_rest, b[1] // divisor, 0, 0) if num else 1


@wide_routine
def _large_product(a: Pair, b: Pair) -> Pair:
    one, other = _gcd(abs(a[0]), b[1]), _gcd(abs(b[0]), a[1])
    return dot(a[0] // one, b[0] // other, 0, 0), dot(a[1] // other, b[1] // one, 0, 0)
