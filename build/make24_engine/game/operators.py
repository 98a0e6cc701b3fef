"""The operators, each a row of data: what a step gives, what it needs, and how it is written."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from make24_engine.game import numerals
from make24_engine.game.cards import MAX_CARDS, MAX_NUMBER, Number

Needs: TypeAlias = Iterable[Number | None]
"""The values that an unknown operand could have. None stands for any, as in `0*any = 0`."""

SUM, PRODUCT, POWER, POSTFIX, ATOM = range(1, 6)
"""The levels of precedence, loosest first."""

FACTORIALS = [math.factorial(n) for n in range(20)]
DOUBLE_FACTORIALS = [math.prod(range(n, 0, -2)) for n in range(32)]

THRIFTY_CARDS = 5
"""Up to here, a solution has the lowest cost. To prove that of a larger hand would take a search of
all that it makes."""

MARK_COST = 8
"""Of a point, a root or a factorial: more than all the powers, signs and joins of a small hand."""

_BEYOND_ANY_HAND = (2 * MAX_NUMBER) ** MAX_CARDS


class Operator(NamedTuple):
    symbol: str
    """Its name in `Rules.ops` and in an `Expression`."""
    spellings: tuple[str, ...]
    """What else `--ops` takes for it. The first is a word."""
    wording: str
    """What it lets a player do."""
    pattern: str
    """Its text, with {} for each operand. Empty if it makes a numeral."""
    precedence: int
    apply: Callable[..., Number | None]
    """Its value, from its operands' or a numeral's text. None where that is not defined."""
    undo: Callable[..., Needs]
    """From a goal, what its operand must be. For two operands, from a goal, the known operand and
    whether that one stands first. It may offer too much: `apply` decides."""
    commutes: bool = False
    grows: bool = False
    """Whether its value can be far larger than the product of its operands."""
    cost: int = 0
    """How much it counts against a solution. The four operators are free."""
    spell: Callable[[Sequence[str]], list[str]] = lambda cards: []
    """The numerals that it makes of some cards, in their order."""
    needs: str = ""
    """An operator without which it means nothing."""

    @property
    def arity(self) -> int:
        """0 if it makes a numeral: of cards as they were dealt, and never of results."""
        return self.pattern.count("{}")


def calculate(op: str, *operands: Number | str) -> Number | None:
    """A step's value, or None where that is not defined. An integer is always an `int`.

    >>> calculate("/", 8, 3), calculate("/", 8, 0), calculate("^", 4, Fraction(1, 2))
    (Fraction(8, 3), None, 2)
    >>> calculate("fact", 4), calculate("sqrt", Fraction(1, 4)), calculate("sqrt", 2)
    (24, Fraction(1, 2), None)
    """
    value = OPERATORS[op].apply(*operands)
    return value if value is None or value.denominator > 1 else value.numerator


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
    return _divide(top, bottom) if exponent >= 0 else _divide(bottom, top)


def magnitude(number: Number) -> Number:
    return -number if number < 0 else number


def height(number: Number) -> int:
    """The larger of numerator and denominator."""
    return max(abs(number.numerator), number.denominator)


def _divide(a: Number, b: Number) -> Number | None:
    if b == 0:
        return None
    top, bottom = a.numerator * b.denominator, a.denominator * b.numerator
    return Fraction(top, bottom) if top % bottom else top // bottom


def _entry(table: list[int], n: Number) -> Number | None:
    return table[n.numerator] if n.denominator == 1 and 0 <= n < len(table) else None


def _places_of(table: list[int], goal: Number) -> Needs:
    return [n for n, entry in enumerate(table) if entry == goal]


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


def _undo_product(goal: Number, known: Number, known_first: bool) -> Needs:
    return [_divide(goal, known)] if known or not goal else []


def _undo_quotient(goal: Number, known: Number, known_first: bool) -> Needs:
    if known_first:
        return [_divide(known, goal)] if bool(known) == bool(goal) else []
    return [goal * known] if known else []


def _undo_power(goal: Number, known: Number, known_first: bool) -> Needs:
    if not known_first:
        if known == 0:
            return [None] if goal == 1 else []
        root = power(magnitude(goal), 1 / Fraction(known), _BEYOND_ANY_HAND)
        bases = [] if root is None else dict.fromkeys((root, -root))
        return [base for base in bases if power(base, known) == goal]
    if known in (0, 1, -1):
        return [None] if goal in (known, known * known) else []
    # A power raises the height too. The logarithms only propose: `power` decides.
    ratio = Fraction(math.log(height(goal)) / math.log(height(known)))
    size = ratio.limit_denominator(height(known).bit_length())
    return [times for times in dict.fromkeys((size, -size)) if power(known, times) == goal]


_TABLE = (
    Operator(
        symbol="+",
        spellings=("add",),
        wording="add",
        pattern="{}+{}",
        precedence=SUM,
        apply=lambda a, b: a + b,
        undo=lambda goal, known, known_first: [goal - known],
        commutes=True,
    ),
    Operator(
        symbol="-",
        spellings=("sub", "−"),
        wording="subtract",
        pattern="{}-{}",
        precedence=SUM,
        apply=lambda a, b: a - b,
        undo=lambda goal, known, known_first: [known - goal if known_first else goal + known],
    ),
    Operator(
        symbol="*",
        spellings=("mul", "×", "x"),
        wording="multiply",
        pattern="{}*{}",
        precedence=PRODUCT,
        apply=lambda a, b: a * b,
        undo=_undo_product,
        commutes=True,
    ),
    Operator(
        symbol="/",
        spellings=("div", "÷"),
        wording="divide",
        pattern="{}/{}",
        precedence=PRODUCT,
        apply=_divide,
        undo=_undo_quotient,
    ),
    Operator(
        symbol="^",
        spellings=("pow", "**"),
        wording="take powers",
        pattern="{}^{}",
        precedence=POWER,
        apply=power,
        undo=_undo_power,
        grows=True,
        cost=1,
    ),
    Operator(
        symbol="fact",
        spellings=("fact", "!"),
        wording="take the factorial of a whole number from 0 to 19",
        pattern="{}!",
        precedence=POSTFIX,
        apply=lambda a: _entry(FACTORIALS, a),
        undo=lambda goal: _places_of(FACTORIALS, goal),
        grows=True,
        cost=MARK_COST,
    ),
    Operator(
        symbol="dfact",
        spellings=("dfact", "!!"),
        wording="take the double factorial, n(n-2)(n-4)..., of a whole number from 0 to 31",
        pattern="{}!!",
        precedence=POSTFIX,
        apply=lambda a: _entry(DOUBLE_FACTORIALS, a),
        undo=lambda goal: _places_of(DOUBLE_FACTORIALS, goal),
        grows=True,
        cost=MARK_COST + 1,  # So 1 is made by 0!, and not by 0!!.
    ),
    Operator(
        symbol="sqrt",
        spellings=("sqrt", "√"),
        wording="take a square root that comes out exactly",
        pattern="sqrt({})",
        precedence=ATOM,
        apply=lambda a: power(a, Fraction(1, 2), _BEYOND_ANY_HAND),
        undo=lambda goal: [goal * goal] if goal >= 0 else [],
        cost=MARK_COST,
    ),
    Operator(
        symbol="neg",
        spellings=("neg",),
        wording="put a minus sign in front of a number or a bracket",
        pattern="-{}",
        precedence=SUM,
        apply=lambda a: -a,
        undo=lambda goal: [-goal],
        cost=1,
    ),
    Operator(
        symbol="join",
        spellings=("join",),
        wording="put cards side by side to make one number",
        pattern="",
        precedence=ATOM,
        apply=numerals.value_of,
        undo=lambda goal: [],
        cost=1,
        spell=numerals.joined,
    ),
    Operator(
        symbol="dot",
        spellings=("dot",),
        wording="put a decimal point before a card, as in .4",
        pattern="",
        precedence=ATOM,
        apply=numerals.value_of,
        undo=lambda goal: [],
        cost=MARK_COST,
        spell=numerals.pointed,
    ),
    Operator(
        symbol="recur",
        spellings=("recur",),
        wording="let the last digit after a decimal point recur, as in .4~ for 4/9",
        pattern="",
        precedence=ATOM,
        apply=numerals.value_of,
        undo=lambda goal: [],
        cost=2 * MARK_COST,
        spell=numerals.recurring,
        needs="dot",
    ),
)
OPERATORS = {operator.symbol: operator for operator in _TABLE}
NUMERAL_OPS = tuple(operator.symbol for operator in _TABLE if operator.arity == 0)
