"""Works a solution out from its text, and ties each number to the cards of the hand in play.

It takes the first cards that fit. So where a text can be read in several ways, it may refuse a
true solution, but it never accepts a false one.
"""

from make24_engine.native import NONE, Array, Byte, Structure, dot, inline, routine, struct
from make24_engine.verifier.second.steps import (
    ADD,
    DFACT,
    DIV,
    DOT,
    FACT,
    JOIN,
    LIMIT,
    MUL,
    NEG,
    POW,
    RECUR,
    SQRT,
    SUB,
    UNDEFINED,
    Game,
    Ratio,
    binary,
    card,
    decimal,
    has,
    is_allowed,
    spend,
    unary,
)

_OPEN, _CLOSE, _PLUS, _MINUS, _STAR, _SLASH, _CARET, _BANG, _ZERO, _NINE = b"()+-*/^!09"
_POINT, _TILDE = b".~"
_SQRT, _BRACKETED_MINUS = tuple(b"sqrt("), tuple(b"(-)")
_BRACKET = RECUR + 1
_SUMS, _PRODUCTS, _POWERS, _FACTORIALS = range(1, 5)
"""The levels of precedence, loosest first."""
_LONGEST_TEXT = 1000
"""This bounds the depth of brackets, and so that of the stack."""


@struct
class Reading(Structure):
    at: int
    end: int
    used: int
    """A bit for each card that has been read."""
    uses_fraction: bool
    peak: float
    counts: Array[int]
    """How many steps there are of each operator."""


@routine
def solves(game: Game, reading: Reading, text: Array[Byte], target: int) -> bool:
    """Whether the text from `reading.at` to `reading.end` makes the target within the rules."""
    if reading.end - reading.at > _LONGEST_TEXT:
        return False
    spend(game, reading.end - reading.at)
    game.fractions, reading.used, reading.uses_fraction = True, 0, False
    reading.peak = abs(target)
    for op in range(JOIN):
        reading.counts[op] = 0
    value = _expression(game, reading, text, 0)
    enough_cards = game.subsets or reading.used == (1 << game.size) - 1
    return value == (target, 1) and reading.at == reading.end and enough_cards


@routine
def _expression(game: Game, reading: Reading, text: Array[Byte], level: int) -> Ratio:
    """Read on for as long as the operators bind more tightly than `level`."""
    is_number = _ZERO <= _letter(reading, text) <= _NINE or _letter(reading, text) == _POINT
    value = _number(game, reading, text) if is_number else _negative_card(game, reading, text)
    if value == UNDEFINED and not is_number:
        opening = _take_opening(reading, text)
        if opening == NONE:
            return UNDEFINED
        value = _expression(game, reading, text, _level_within(opening))
        if opening != NEG and not _take(reading, text, _CLOSE):
            return UNDEFINED
        if opening != _BRACKET:
            value = _unary_step(game, reading, opening, value)
    while value != UNDEFINED:
        op, precedence = _operator(_letter(reading, text))
        if precedence <= level:
            break
        reading.at += 1
        if op == FACT:
            op = DFACT if _take(reading, text, _BANG) else FACT
            value = _unary_step(game, reading, op, value)
            continue
        # Powers alone group from the right.
        right = _expression(game, reading, text, _PRODUCTS if op == POW else precedence)
        value = right if right == UNDEFINED else binary(game, op, value, right)
        value = _step(game, reading, op, value)
    return value


@inline
def _operator(letter: int) -> tuple[int, int]:
    """Its code and its precedence, which is 0 for a letter that is no operator."""
    if letter in (_PLUS, _MINUS):
        return ADD if letter == _PLUS else SUB, _SUMS
    if letter in (_STAR, _SLASH):
        return MUL if letter == _STAR else DIV, _PRODUCTS
    if letter == _CARET:
        return POW, _POWERS
    return FACT, _FACTORIALS if letter == _BANG else 0


@inline
def _unary_step(game: Game, reading: Reading, op: int, operand: Ratio) -> Ratio:
    return operand if operand == UNDEFINED else _step(game, reading, op, unary(op, operand))


@inline
def _step(game: Game, reading: Reading, op: int, value: Ratio) -> Ratio:
    """Count a step, if the rules allow it."""
    if not has(game, op) or not is_allowed(game, value) or (game.whole and value[1] != 1):
        return UNDEFINED
    reading.counts[op] += 1
    reading.uses_fraction |= value[1] != 1
    reading.peak = max(reading.peak, abs(value[0]) / value[1])
    return value


@inline
def _number(game: Game, reading: Reading, text: Array[Byte]) -> Ratio:
    """A card, or a numeral."""
    start, end = reading.at, _end_of_digits(text, reading.at, reading.end)
    number, reading.at = _digits(text, start, end), end
    cards = _take_cards(game, reading, text, start, end)
    if number > LIMIT or _has_leading_zero(text, start, end) or cards == NONE:
        return UNDEFINED
    value = number, 1
    if _take(reading, text, _POINT):
        start, end = reading.at, _end_of_digits(text, reading.at, reading.end)
        more, scale, reading.at = _take_cards(game, reading, text, start, end), 1, end
        recurs = _take(reading, text, _TILDE)
        if more < 1 or not has(game, RECUR if recurs else DOT):
            return UNDEFINED
        for at in range(start, end):
            number, scale = dot(number, 10, text[at] - _ZERO, 1), dot(scale, 10, 0, 0)
        value, cards = decimal(game, number, scale, recurs), cards + more
    return value if cards == 1 or has(game, JOIN) else UNDEFINED


@inline
def _take_cards(game: Game, reading: Reading, text: Array[Byte], start: int, end: int) -> int:
    """Take those that some digits spell, each the longest that fits. How many, or else NONE."""
    cut, cards = end, 0
    while start < cut:
        piece = _digits(text, start, cut)
        if not _has_leading_zero(text, start, cut) and _take_card(game, reading, piece):
            start, cut, cards = cut, end, cards + 1
        else:
            cut -= 1
    return cards if start == end else NONE


@inline
def _negative_card(game: Game, reading: Reading, text: Array[Byte]) -> Ratio:
    """Take such a card with its brackets, if one comes next."""
    start = reading.at + 2
    end = _end_of_digits(text, start, reading.end)
    if end >= reading.end or (text[start - 2], text[start - 1], text[end]) != _BRACKETED_MINUS:
        return UNDEFINED
    number = -_digits(text, start, end)
    if number == 0 or not _take_card(game, reading, number):
        return UNDEFINED
    reading.at = end + 1
    return number, 1


@inline
def _take_card(game: Game, reading: Reading, number: int) -> bool:
    for place in range(game.size):
        # In order, a card is lost once a later one is read.
        gone = reading.used >> place if game.ordered else reading.used >> place & 1
        if gone == 0 and card(game, place) == number:
            reading.used |= 1 << place
            return True
    return False


@inline
def _end_of_digits(text: Array[Byte], at: int, end: int) -> int:
    while at < end and _ZERO <= text[at] <= _NINE:
        at += 1
    return at


@inline
def _digits(text: Array[Byte], start: int, end: int) -> int:
    number = 0
    for at in range(start, end):
        number = dot(number, 10, text[at] - _ZERO, 1)
    return number


@inline
def _has_leading_zero(text: Array[Byte], start: int, end: int) -> bool:
    return text[start] == _ZERO and end - start > 1


@inline
def _letter(reading: Reading, text: Array[Byte]) -> int:
    return text[reading.at] if reading.at < reading.end else 0


@inline
def _take(reading: Reading, text: Array[Byte], letter: int) -> bool:
    if _letter(reading, text) != letter:
        return False
    reading.at += 1
    return True


@inline
def _take_opening(reading: Reading, text: Array[Byte]) -> int:
    """What stands before an inner expression: NEG, SQRT, `_BRACKET`, or NONE."""
    if _take(reading, text, _MINUS):
        return NEG
    if _take(reading, text, _OPEN):
        return _BRACKET
    for letter in _SQRT:
        if not _take(reading, text, letter):
            return NONE
    return SQRT


@inline
def _level_within(opening: int) -> int:
    """A sign binds as a subtraction does: -a*b is -(a*b)."""
    return _SUMS if opening == NEG else 0
