"""One expression, from its tokens to its value. The game's parser reads it."""

from collections.abc import Container
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from make24.grading.replies import GAP
from make24.grading.tokens import Token, Tokens, shape_of, text_in
from make24.grading.verdict import Rejection, shortened
from make24_engine.game.cards import LETTERS, MAX_CARDS, MAX_NUMBER, Number
from make24_engine.game.expression import in_postfix, number_of, step_text
from make24_engine.game.numerals import POINT, RECURS
from make24_engine.game.operators import ATOM, OPERATORS, POSTFIX, POWER, calculate
from make24_engine.game.rules import Rules


class Pointed(NamedTuple):
    """A number with a decimal point. It may be a numeral, a fraction card or a result."""

    text: str
    value: Number

    def __str__(self) -> str:
        return self.text


Postfix: TypeAlias = list[Number | Pointed | str]
"""Numbers and the symbols of operators, each operator after its operands."""

_INFIX = {op for op, row in OPERATORS.items() if row.arity == 2}
_AFTER = {row.pattern[2:] for row in OPERATORS.values() if row.precedence == POSTFIX}
# A function needs no brackets. A sign binds more tightly than a product, so -3*8 can use a card -3.
_PREFIXES = {"-": ("neg", POWER)} | {
    word: (op, ATOM)
    for op, row in OPERATORS.items()
    if row.pattern.endswith(")")
    for word in row.spellings
}
_KNOWN = {*_INFIX, *_AFTER, *_PREFIXES, *"()[]{}", "**"}
_MISPLACED = {
    POINT: "A decimal point may stand only before a card, never before or after a result.",
    RECURS: "Only the last digit after a decimal point may recur.",
    ",": "A comma is not allowed. Write a decimal with a point.",
}
_OPEN, _CLOSE = Token("open", "(", spaced=True), Token("close", ")")
# No hand has more digits. This keeps every value small enough to work out and print at once.
_MOST_DIGITS = MAX_CARDS * len(str(MAX_NUMBER))
_LONGEST_UNBROKEN = 10_000


def is_notation(tokens: Tokens) -> bool:
    return {each.text for each in tokens if each.kind != "number"} <= _KNOWN


def postfix_of(tokens: Tokens) -> Postfix:
    """It takes every operator, whatever the rules are."""
    items = _items(tokens)
    is_long = len(tokens) > _LONGEST_UNBROKEN
    if is_long and max(map(len, text_in(tokens).split())) > _LONGEST_UNBROKEN:
        raise _malformed("it is far too long")
    try:
        return in_postfix(items, _PREFIXES)
    except SyntaxError as error:
        if error.msg.endswith("+"):
            raise Rejection("illegal_operator", "A + needs a number on each side.") from None
        raise _malformed(error.msg) from None


def _items(tokens: Tokens) -> list[Number | Pointed | str]:
    """The numbers and the game's signs, with a * where a product is only implied."""
    items: list[Number | Pointed | str] = []
    openers: list[str] = []
    digits, after_operand = 0, False
    for kind, text, spaced, _ in tokens:
        if kind == "number":
            if (digits := digits + len(text)) > _MOST_DIGITS:
                raise Rejection("wrong_cards", "It has more digits than any hand.")
            if after_operand and text[0] == POINT and not spaced:
                raise not_allowed(POINT)
            if after_operand and items[-1] == ")":
                items.append("*")
            items.append(_number(text))
        elif kind == "close":
            if openers and openers.pop() + text not in ("()", "[]", "{}"):
                raise _malformed("its brackets do not match")
            items.append(")")
        elif text in _INFIX or text in _AFTER or text == "**":
            if text in _AFTER and items[-1:] == ["!!"] and not spaced:
                raise not_allowed("!!!")
            items.append("^" if text == "**" else text)
        elif kind == "open" or text in _PREFIXES:
            if after_operand:
                items.append("*")
            if kind == "open":
                openers.append(text)
            items.append("(" if kind == "open" else text)
        else:
            raise _malformed("it is far too long") if GAP in shape_of(tokens) else not_allowed(text)
        after_operand = kind == "number" or kind == "close" or text in _AFTER
    return items


@lru_cache(maxsize=1024)
def _number(text: str) -> Number | Pointed:
    if text.isalpha():
        return LETTERS[text.upper()]
    if text[0] == "0" and text[1:2].isdigit():
        raise Rejection("wrong_cards", f"{shortened(text)} is not allowed: it starts with a 0.")
    if RECURS in text[:-1]:
        raise not_allowed(RECURS)
    return Pointed(text, number_of(text).value) if POINT in text else int(text)


def with_fractions(tokens: Tokens, known: Container[str]) -> tuple[Token, ...]:
    """In `8 / 1/3`, the fraction gets brackets if it is known as one number."""
    result: list[Token] = []
    for token, after in pairwise([*tokens, _CLOSE]):
        result.append(token)
        for length in (3, 4):  # A minus may be a part of it.
            operator, _, number = text_in(result[-length - 1 :]).partition(" ")
            is_whole = after.text not in ("^", "**", *_AFTER)
            if operator in ("*", "/") and "/" in number and number in known and is_whole:
                first, *rest = result[-length:]
                result[-length:] = [_OPEN, first._replace(spaced=False), *rest, _CLOSE]
    return tuple(result)


def evaluate(
    postfix: Postfix, *, whole: bool = False, steps: list[tuple[str, str]] | None = None
) -> Number:
    """An expression's value. Each step is added to `steps` as its text and its value."""
    stack: list[Number] = []
    for item in postfix:
        if isinstance(item, str):
            right = stack.pop()
            operands = (stack.pop(), right) if item in _INFIX else (right,)
            if (value := calculate(item, *operands)) is None:
                raise _undefined(item, operands)
            text = "" if steps is None else step_text(item, *operands)
        elif isinstance(item, Pointed):
            text, value = item
        else:
            stack.append(item)
            continue
        if steps is not None:
            steps.append((text, str(value)))
        if whole and (value < 0 or value.denominator > 1):
            made = f"{shortened(item)} is" if isinstance(item, Pointed) else "A step gives"
            raise Rejection(
                "illegal_step",
                f"{made} {shortened(value)}, but each must be a whole number, 0 or more.",
            )
        stack.append(value)
    return stack[0]


def exact(number: Number | Pointed) -> Number:
    return number.value if isinstance(number, Pointed) else number


def not_allowed(token: str, rules: Rules | None = None) -> Rejection:
    if token in _MISPLACED:
        return Rejection("illegal_operator", _MISPLACED[token])
    if token == "neg":
        return Rejection("illegal_operator", "A - needs a number on each side: no negation.")
    shown = OPERATORS[token].pattern.replace("{}", "").strip("()") if token in OPERATORS else token
    shown = shortened(shown) if shown.isprintable() else "A symbol in it"
    only = f": use only {' '.join(rules.operators)}" if rules else ""
    return Rejection("illegal_operator", f"{shown} is not allowed{only}.")


def _undefined(op: str, operands: tuple[Number, ...]) -> Rejection:
    if op == "/" or (op == "^" and operands[0] == 0 and operands[1] < 0):
        return Rejection("division_by_zero", "It divides by zero.")
    if op == "^" and operands == (0, 0):
        return Rejection("illegal_step", "0 ^ 0 is not allowed: it has no value.")
    bound = ", with an exact result whose terms are at most 10^18" if op == "^" else ""
    step = shortened(step_text(op, *operands))
    return Rejection(
        "illegal_step", f"{step} is not allowed: you may {OPERATORS[op].wording}{bound}."
    )


def _malformed(fault: str) -> Rejection:
    return Rejection("no_answer", f"The answer is not an expression: {fault}.")
