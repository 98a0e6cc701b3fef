"""Expressions as trees, their text, and whether one is a fair use of some cards."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, Number
from make24_engine.game.numerals import POINT, digits_of, operator_of
from make24_engine.game.operators import (
    ATOM,
    NUMERAL_OPS,
    OPERATORS,
    POSTFIX,
    POWER,
    calculate,
    magnitude,
)
from make24_engine.game.rules import Rules

_NUMBER = r"(?:0|[1-9][0-9]{0,1999})?\.[0-9]{1,2000}~?|[0-9]{1,2000}"
_TOKEN = re.compile(rf"({_NUMBER})|([a-z]+\(|!!|.)", re.DOTALL)
_ANY_OPS = ",".join(OPERATORS)

_Operand = TypeVar("_Operand")


class Notation(NamedTuple):
    """How an operator is written."""

    pattern: str
    """The text of a step, with {} for each operand."""
    precedence: int
    loosest: tuple[int, ...]
    """For each operand, the loosest precedence that needs no brackets."""


class Expression(NamedTuple):
    """A card, which has no `op`, or an operator with its operands. A numeral's are its cards.

    >>> solution = parse("8/(3-8/3)")
    >>> solution.value, solution.cards, solution.uses_fraction, solution.peak
    (24, (8, 3, 8, 3), True, 24)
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
        return self.operands[-1]

    @property
    def is_step(self) -> bool:
        """False for a card, and for a numeral."""
        return self.op != "" and self.op not in NUMERAL_OPS

    @property
    def has_point(self) -> bool:
        """Whether it is a numeral with a decimal point."""
        return self.op in ("dot", "recur")

    @property
    def cards(self) -> Hand:
        """In the order of the text."""
        return sum((each.cards for each in self.operands), ()) if self.op else (self.value,)

    @property
    def uses_fraction(self) -> bool:
        return any(step.value.denominator > 1 for step in self.steps())

    @property
    def peak(self) -> Number:
        """The largest absolute value of any step; of the card itself, where there is no step."""
        return max(magnitude(step.value) for step in (self, *self.steps()))

    def steps(self) -> Iterator["Expression"]:
        """The steps, in the order in which a reader works them out."""
        if self.is_step:
            for operand in self.operands:
                yield from operand.steps()
            yield self

    def worked_steps(self) -> list[str]:
        """Each step as a line of arithmetic.

        >>> parse("8/(3-8/3)").worked_steps()
        ['8 / 3 = 8/3', '3 - (8/3) = 1/3', '8 / (1/3) = 24']
        >>> parse("sqrt(1/4)*4!").worked_steps()
        ['1 / 4 = 1/4', 'sqrt(1/4) = 1/2', '4! = 24', '(1/2) * 24 = 12']
        >>> parse("4/.4").worked_steps()
        ['4 / .4 = 10']
        """
        lines = []
        for step in self.steps():
            operands = (str(each) if each.has_point else each.value for each in step.operands)
            lines.append(f"{step_text(step.op, *operands)} = {step.value}")
        return lines

    def written(self, notation: Callable[[str], Notation]) -> str:
        """The text, with each operator in its `notation`, and only the brackets that it needs."""
        if self.has_point:
            texts = OPERATORS[self.op].spell([str(card) for card in self.cards])
            return next(text for text in texts if calculate(self.op, text) == self.value)
        if not self.is_step:
            return card_text(self.value)
        pattern, _, loosest = notation(self.op)
        texts = []
        for operand, least in zip(self.operands, loosest, strict=True):
            text = operand.written(notation)
            needs_brackets = operand.is_step and notation(operand.op).precedence < least
            texts.append(f"({text})" if needs_brackets else text)
        return pattern.format(*texts)

    def __str__(self) -> str:
        return self.written(own_notation)


@cache
def own_notation(op: str) -> Notation:
    """make24's own, which `parse` reads."""
    row = OPERATORS[op]
    return Notation(row.pattern, row.precedence, loosest_operands(op))


def loosest_operands(op: str) -> tuple[int, ...]:
    """For each operand, the loosest precedence that stands there with no brackets."""
    row = OPERATORS[op]
    if row.arity == 1:
        return (0 if row.precedence == ATOM else row.precedence + 1,)
    if row.precedence == POWER:
        return row.precedence + 1, row.precedence
    return row.precedence, row.precedence + 1


# For the parser: by its token, each operator, and the loosest precedence in the operand after it.
_PREFIXES = {
    row.pattern.partition("{}")[0]: (op, row.precedence + 1)
    for op, row in OPERATORS.items()
    if row.arity and not row.pattern.startswith("{}")
}
_FOLLOWING = {
    row.pattern.split("{}")[1]: (op, loosest_operands(op)[-1])
    for op, row in OPERATORS.items()
    if row.pattern.startswith("{}")
}
_BRACKET = ("(", 0)


def card_text(value: Number) -> str:
    """A number as an operand: a negative one or a fraction stands in brackets."""
    return str(value) if value >= 0 and value.denominator == 1 else f"({value})"


def step_text(op: str, *operands: Number | str) -> str:
    """An operand may be the text of a numeral."""
    row = OPERATORS[op]
    texts = [
        str(each) if isinstance(each, str) or row.precedence == ATOM else card_text(each)
        for each in operands
    ]
    return f" {op} ".join(texts) if row.arity == 2 else row.pattern.format(*texts)


def combine(op: str, *operands: Expression) -> Expression:
    """A step, just as it stands."""
    values = [operand.value for operand in operands]
    if (value := calculate(op, *values)) is None:
        raise InputError(f"{step_text(op, *values)} is not defined.")
    return Expression(value, op, operands)


def parse(text: str, hand: Hand = ()) -> Expression:
    """Read a solution in make24's own notation. The hand tells the card (8/3) from the step.

    >>> from fractions import Fraction
    >>> parse("(8/3)*9", (Fraction(8, 3), 9)).worked_steps()
    ['(8/3) * 9 = 24']
    """
    expression = parse_with(combine, text)
    if all(map(is_natural, hand)):
        return expression
    loose = Rules(ops=_ANY_OPS)
    return (
        as_played(expression, hand, loose)
        or as_played(expression, hand, loose.changed(subsets=True))
        or expression
    )


def parse_with(step: Callable[..., Expression], text: str) -> Expression:
    """The tree of a text, with each step made by `step` from its operator and its operands."""
    tokens = (number_of(number) if number else sign for number, sign in _TOKEN.findall(text))
    try:
        postfix: list[Expression | str] = in_postfix(tokens)
    except SyntaxError:
        raise InputError(f"{text!r} is not an expression.") from None
    made: list[Expression] = []
    for item in postfix:
        if isinstance(item, str):
            count = OPERATORS[item].arity
            made[-count:] = [step(item, *made[-count:])]
        else:
            made.append(item)
    return made[0]


def number_of(text: str) -> Expression:
    """A number as it is written. Until `as_played` knows better, a numeral's digits are its cards.

    >>> number_of("44").cards, number_of("4.4").cards
    ((44,), (4, 4))
    """
    if POINT not in text:
        return Expression(int(text))
    return _numeral(operator_of(text), text, tuple(map(int, digits_of(text))))


def in_postfix(
    tokens: Iterable[_Operand | str], prefixes: Mapping[str, tuple[str, int]] = _PREFIXES
) -> list[_Operand | str]:
    """Each operator after its operands, by Dijkstra's shunting yard. It may raise `SyntaxError`.

    >>> in_postfix(["-", 2, "*", "(", 3, "+", 4, "!", ")"])
    [2, 3, 4, 'fact', '+', '*', 'neg']
    """
    postfix: list[_Operand | str] = []
    waiting = [_BRACKET]
    after_operand = False
    for token in tokens:
        if not after_operand:
            if not isinstance(token, str):
                postfix.append(token)
                after_operand = True
                continue
            if token in prefixes:
                waiting.append(prefixes[token])
            elif token != "(":
                raise SyntaxError(f"a number is missing before {token}")
            if token.endswith("("):
                waiting.append(_BRACKET)
        elif token == ")":
            while waiting[-1] is not _BRACKET:
                postfix.append(waiting.pop()[0])
            waiting.pop()
            if not waiting:
                raise SyntaxError("its brackets do not match")
        elif isinstance(token, str) and token in _FOLLOWING:
            op, loosest = _FOLLOWING[token]
            precedence = OPERATORS[op].precedence
            while waiting[-1][1] > precedence:
                postfix.append(waiting.pop()[0])
            after_operand = precedence == POSTFIX
            if after_operand:
                postfix.append(op)
            else:
                waiting.append((op, loosest))
        else:
            raise SyntaxError("two numbers have no operator between them")
    if not after_operand:
        raise SyntaxError("a number is missing at the end")
    if _BRACKET in waiting[1:]:
        raise SyntaxError("its brackets do not match")
    return postfix + [op for op, _ in reversed(waiting[1:])]


def solves(expression: Expression, hand: Hand, target: int, rules: Rules) -> bool:
    """Whether an expression makes the target from the hand, within the rules."""
    return expression.value == target and as_played(expression, hand, rules) is not None


def as_played(expression: Expression, hand: Hand, rules: Rules) -> Expression | None:
    """The expression with each number tied to its cards, if some reading of it obeys the rules.

    >>> as_played(parse("44/4"), (4, 4, 4), Rules(ops="/,join")).cards
    (4, 4, 4)
    >>> as_played(parse("2*1"), (1, 2), Rules(ordered=True)) is None
    True
    """
    readings = _readings(expression, hand, rules)
    return next((each for each, left in readings if rules.subsets or not left), None)


def numerals(cards: Hand, rules: Rules) -> Iterator[Expression]:
    """Each numeral that the rules let these cards make, in their order.

    >>> [str(numeral) for numeral in numerals((4, 4), Rules(ops="join,dot"))]
    ['44', '.44', '4.4']
    """
    if not all(map(is_natural, cards)) or (len(cards) > 1 and "join" not in rules.operators):
        return
    for op in rules.numeral_operators:
        for text in OPERATORS[op].spell([str(card) for card in cards]):
            numeral = _numeral(op, text, cards)
            if is_natural(numeral.value) or not rules.whole:
                yield numeral


def numerals_with(digits: str, hand: Hand, rules: Rules) -> Iterator[tuple[Expression, Hand]]:
    """Each numeral that has these digits and takes cards of the hand, with those that it leaves."""

    def spellings(digits: str, hand: Hand) -> Iterator[tuple[Hand, Hand]]:
        if not digits:
            yield (), hand
        for card in dict.fromkeys(hand):
            if is_natural(card) and digits.startswith(str(card)):
                for left in without(card, hand, rules):
                    for rest, unused in spellings(digits.removeprefix(str(card)), left):
                        yield (card, *rest), unused

    for cards, left in spellings(digits, hand):
        yield from ((numeral, left) for numeral in numerals(cards, rules))


def _numeral(op: str, text: str, cards: Hand) -> Expression:
    value = calculate(op, text)
    assert value is not None, "Every numeral has a value."
    return Expression(value, op, tuple(map(Expression, cards)))


def is_natural(number: Number) -> bool:
    return number.denominator == 1 and number >= 0


def _readings(
    expression: Expression, hand: Hand, rules: Rules
) -> Iterator[tuple[Expression, Hand]]:
    """Each way to read an expression as cards and steps, with the cards that it leaves."""
    value, op, operands = expression
    if value in hand and _is_literal(expression):
        yield from ((Expression(value), left) for left in without(value, hand, rules))
    if not expression.is_step:
        if rules.numeral_operators:
            for numeral, left in numerals_with(digits_of(str(expression)), hand, rules):
                if (numeral.value, numeral.op) == (value, op or "join"):
                    yield numeral, left
    elif op in rules.operators and (is_natural(value) or not rules.whole):
        for first, left in _readings(operands[0], hand, rules):
            if len(operands) == 1:
                yield Expression(value, op, (first,)), left
                continue
            for second, unused in _readings(operands[1], left, rules):
                yield Expression(value, op, (first, second)), unused


def _is_literal(expression: Expression) -> bool:
    """Whether it is just how its value is written, as -3 and 8/3 are and 6/3 is not."""
    if not expression.is_step:
        return not expression.has_point
    return expression.op in ("neg", "/") and str(expression) == str(expression.value)


def without(card: Number, hand: Hand, rules: Rules) -> list[Hand]:
    """The hand once a card is played, if it can be. In order, the cards before it are lost."""
    at = hand.index(card)
    if not rules.ordered:
        return [hand[:at] + hand[at + 1 :]]
    return [hand[at + 1 :]] if at == 0 or rules.subsets else []
