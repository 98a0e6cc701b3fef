"""The game in play, and the value of a step: exact, in lowest terms, and within `LIMIT`."""

import math
from typing import TypeAlias

from make24_engine.native import (
    Array,
    HaltError,
    Structure,
    dot,
    dot_divided,
    inline,
    routine,
    struct,
)

Ratio: TypeAlias = tuple[int, int]
"""A numerator, and a positive denominator."""

UNDEFINED = (0, 0)
LIMIT = 10**18
"""On a numerator and a denominator. A step that passes it is taken to be undefined."""

SYMBOLS = ("+", "-", "*", "/", "^", "fact", "dfact", "sqrt", "neg", "join", "dot", "recur")
ADD, SUB, MUL, DIV, POW, FACT, DFACT, SQRT, NEG, JOIN, DOT, RECUR = range(len(SYMBOLS))

_OVERFLOW = 2**62
"""Where `dot` stops."""


@struct
class Game(Structure):
    operators: int
    """A bit for each operator's code."""
    whole: bool
    subsets: bool
    ordered: bool
    fractions: bool
    """Whether a step may be a fraction just now."""
    size: int
    cards: Array[int]
    """Those of many hands, one after another."""
    hand: int
    """Which of those hands is in play."""
    steps_left: int


@inline
def card(game: Game, place: int) -> int:
    return game.cards[game.hand * game.size + place]


@inline
def has(game: Game, op: int) -> bool:
    return game.operators >> op & 1 == 1


@inline
def spend(game: Game, steps: int) -> None:
    game.steps_left -= steps
    if game.steps_left < 0:
        raise HaltError


@inline
def is_allowed(game: Game, value: Ratio) -> bool:
    """Whether a step may have this value."""
    return value[1] > 0 and (game.fractions or value[1] == 1) and (value[0] >= 0 or not game.whole)


@inline
def binary(game: Game, op: int, a: Ratio, b: Ratio) -> Ratio:
    if op == ADD:
        return _sum(a, b)
    if op == SUB:
        return _sum(a, (-b[0], b[1]))
    if op == MUL:
        return _product(a, b)
    if op == POW:
        return _power(a, b)
    if b[0] == 0:
        return UNDEFINED
    if game.fractions or a[1] != 1 or b[1] != 1:
        return _product(a, _reciprocal(b))
    return (a[0] // b[0], 1) if a[0] % b[0] == 0 else UNDEFINED


@inline
def unary(op: int, a: Ratio) -> Ratio:
    if op == NEG:
        return -a[0], a[1]
    if op == SQRT:
        return _power(a, (1, 2))
    stride, largest = (1, 19) if op == FACT else (2, 31)
    if a[1] != 1 or not 0 <= a[0] <= largest:
        return UNDEFINED
    product, factor = 1, a[0]
    while factor > 1:
        product, factor = product * factor, factor - stride
    return product, 1


@inline
def joined(front: int, back: int) -> int:
    """The digits of one natural number, and then those of another."""
    scale = 10
    while scale <= back:
        scale = dot(scale, 10, 0, 0)
    return dot(front, scale, back, 1)


@inline
def decimal(game: Game, digits: int, scale: int, recurs: bool) -> Ratio:
    """digits / scale, and if the last digit recurs, a ninth of that digit's worth more."""
    if digits > LIMIT or scale > LIMIT:
        return UNDEFINED
    num, den = (9 * digits + digits % 10, 9 * scale) if recurs else (digits, scale)
    num, den = _lowest_terms(num, den)
    return _within_limit(num, den) if den == 1 or not game.whole else UNDEFINED


@inline
def _within_limit(num: int, den: int) -> Ratio:
    return (num, den) if abs(num) <= LIMIT and den <= LIMIT else UNDEFINED


@inline
def _reciprocal(a: Ratio) -> Ratio:
    return (a[1], a[0]) if a[0] > 0 else (-a[1], -a[0])


@inline
def _gcd(a: int, b: int) -> int:
    while b > 1:
        a, b = b, a % b
    return abs(a) if b == 0 else 1


@inline
def _sum(a: Ratio, b: Ratio) -> Ratio:
    if a[1] == 1 or b[1] == 1:
        # To add a whole number leaves a fraction in lowest terms.
        return _within_limit(dot(a[0], b[1], b[0], a[1]), a[1] * b[1])
    return _sum_of_fractions(a, b)


@routine
def _sum_of_fractions(a: Ratio, b: Ratio) -> Ratio:
    """Over the least common denominator, of which only the shared part can cancel."""
    shared = _gcd(a[1], b[1])
    a_scale, b_scale = b[1] // shared, a[1] // shared
    num = dot(a[0], a_scale, b[0], b_scale)
    if abs(num) < _OVERFLOW:
        cancelled = _gcd(num, shared)
        num //= cancelled
    else:
        cancelled = _gcd(dot_divided(a[0], a_scale, b[0], b_scale, shared)[1], shared)
        size = dot_divided(a[0], a_scale, b[0], b_scale, cancelled)[0]
        num = size if num > 0 else -size
    return _within_limit(num, dot(a[1] // cancelled, a_scale, 0, 0))


@inline
def _product(a: Ratio, b: Ratio) -> Ratio:
    a_top, b_bottom = _lowest_terms(a[0], b[1])
    b_top, a_bottom = _lowest_terms(b[0], a[1])
    return _within_limit(dot(a_top, b_top, 0, 0), dot(a_bottom, b_bottom, 0, 0))


@inline
def _lowest_terms(num: int, den: int) -> Ratio:
    shared = _gcd(num, den)
    return (num, den) if shared == 1 else (num // shared, den // shared)


@routine
def _power(base: Ratio, exponent: Ratio) -> Ratio:
    times, degree = abs(exponent[0]), exponent[1]
    if base[0] == 0:
        return base if exponent[0] > 0 else UNDEFINED
    if base[0] < 0 and degree > 1:
        return UNDEFINED
    top, bottom = _root(abs(base[0]), degree), _root(base[1], degree)
    if top == 0 or bottom == 0:
        return UNDEFINED
    sign = -1 if base[0] < 0 and times % 2 == 1 else 1
    if exponent[0] < 0:
        top, bottom = bottom, top
    return _within_limit(sign * _raised(top, times), _raised(bottom, times))


@inline
def _raised(number: int, times: int) -> int:
    """A positive number's power, or else something past the limit."""
    result = 1
    while times > 0 and number > 1 and result <= LIMIT:
        result, times = dot(result, number, 0, 0), times - 1
    return result


@inline
def _root(number: int, degree: int) -> int:
    """A positive number's exact root, or else 0. It is below 2^30, so rounding cannot miss it."""
    if degree == 1:
        return number
    guess = int(math.exp(math.log(number) / degree) + 0.5)
    return guess if _raised(guess, degree) == number else 0
