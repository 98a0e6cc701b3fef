"""One expression, from text to the order in which it is worked out. Nothing here recurses."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from make24.grading.notation import CUT
from make24.grading.verdict import Rejection, shortened
from make24_engine.game.cards import LETTERS, MAX_CARDS, MAX_NUMBER, Number
from make24_engine.game.expression import step_text
from make24_engine.game.operators import OPERATORS, POWER, PRODUCT, calculate
from make24_engine.game.rules import Rules

Postfix: TypeAlias = list[Number | Decimal | str]
"""Numbers and the symbols of operators, each operator after its operands."""

_INFIX = {op for op, row in OPERATORS.items() if row.arity == 2}
_UNARY = {op: row for op, row in OPERATORS.items() if row.arity == 1}
_AFTER = {row.pattern[2:]: op for op, row in _UNARY.items() if row.pattern.startswith("{}")}
_BEFORE = {"-": "neg"} | {
    word: op for op, row in _UNARY.items() if row.pattern.endswith(")") for word in row.spellings
}
# Here a sign binds more tightly than a product, so that -3*8 can use the card -3.
_BINDING = {op: 2 * row.precedence for op, row in OPERATORS.items()} | {"neg": 2 * PRODUCT + 1}
_OPENERS = {")": "(", "]": "[", "}": "{"}
_CARDS = LETTERS | {letter.lower(): card for letter, card in LETTERS.items()}
_KNOWN = {*_INFIX, *_AFTER, *_BEFORE, *_OPENERS, *_OPENERS.values(), *_CARDS, CUT}
_TOKEN = re.compile(r"[0-9]++(?:\.[0-9]++)?+|\.[0-9]++|//|!!|\\?[A-Za-z]++|[^ ]")
_OPERAND = re.compile(r"[0-9.]++|\b[AJQKTajqkt]\b")
_CARD_DIGITS = len(str(MAX_NUMBER))
# No hand has more digits. This keeps every value small enough to work out and print at once.
_MOST_DIGITS = MAX_CARDS * _CARD_DIGITS


def numbers_in(text: str) -> list[int]:
    """The numbers as written, with -1 for one that is no whole number of a card's length.

    >>> numbers_in("K*(2.5-10)")
    [13, -1, 10]
    """
    return [
        int(word) if word.isdigit() and len(word) <= _CARD_DIGITS else _CARDS.get(word, -1)
        for word in _OPERAND.findall(text)
    ]


def parse(text: str) -> Postfix:
    """By Dijkstra's shunting yard. It takes every operator, whatever the rules are.

    >>> parse("5(3+2)"), parse("-2**K"), parse("√4!")
    ([5, 3, 2, '+', '*'], [2, 13, '^', 'neg'], [4, 'sqrt', 'fact'])
    """
    tokens = _TOKEN.findall(text.replace("**", "^"))
    _check_tokens(tokens, text)
    output: Postfix = []
    waiting = [""]
    last = ""
    after_operand = False

    def push(op: str) -> None:
        least = _BINDING[op]
        if OPERATORS[op].precedence == POWER:
            least += 1  # Powers group to the right, so one that is waiting goes on waiting.
        while _BINDING.get(waiting[-1], 0) >= least:
            output.append(waiting.pop())
        waiting.append(op)

    def close(opener: str) -> None:
        while waiting[-1] in _BINDING:
            output.append(waiting.pop())
        if waiting.pop() != opener:
            raise _malformed("its brackets do not match")

    for token in tokens:
        if after_operand and token in _OPENERS:
            close(_OPENERS[token])
        elif after_operand and (token in _INFIX or token in _AFTER):
            push(_AFTER.get(token, token))
            after_operand = token in _AFTER
        elif token in _OPENERS or token in _AFTER or (token in _INFIX and token not in _BEFORE):
            if token == "+":
                raise Rejection("illegal_operator", "A + needs a number on each side.")
            raise _malformed(f"a number is missing before {token}")
        else:
            opens = token in _BEFORE or token in "([{"
            if after_operand:
                if not opens and last not in _OPENERS:
                    raise _malformed("two numbers have no operator between them")
                push("*")
            if not opens:
                output.append(_CARDS.get(token) or (Decimal(token) if "." in token else int(token)))
            elif waiting[-2:] == ["neg", "neg"] and token == "-":
                waiting.pop()
            else:
                waiting.append(_BEFORE.get(token, token))
            after_operand = not opens
        last = token
    if not after_operand:
        raise _malformed("a number is missing at the end")
    close("")
    return output


def evaluate(
    postfix: Postfix, *, whole: bool = False, steps: list[tuple[str, ...]] | None = None
) -> Number:
    """An expression's value. Each step is added to `steps` as its text and its value."""
    stack: list[Number] = []
    for item in postfix:
        if not isinstance(item, str):
            stack.append(item if type(item) is int else exact(item))
            continue
        right = stack.pop()
        operands = (stack.pop(), right) if item in _INFIX else (right,)
        if (value := calculate(item, *operands)) is None:
            raise _undefined(item, operands)
        if steps is not None:
            steps.append((step_text(item, *operands), str(value)))
        if whole and (value < 0 or value.denominator > 1):
            raise Rejection(
                "illegal_step",
                f"A step gives {shortened(value)}, but each must be a whole number, 0 or more.",
            )
        stack.append(value)
    return stack[0]


def exact(number: Number | Decimal) -> Number:
    fraction = Fraction(number)
    return fraction if fraction.denominator > 1 else fraction.numerator


def not_allowed(token: str, rules: Rules | None = None) -> Rejection:
    if token == "neg":
        return Rejection("illegal_operator", "A - needs a number on each side: no negation.")
    shown = OPERATORS[token].pattern.replace("{}", "").strip("()") if token in OPERATORS else token
    shown = shortened(shown) if shown.isprintable() else "A symbol in it"
    only = f": use only {' '.join(rules.operators)}" if rules else ""
    return Rejection("illegal_operator", f"{shown} is not allowed{only}.")


def _undefined(op: str, operands: tuple[Number, ...]) -> Rejection:
    if op == "/" or (op == "^" and operands[0] == 0 and operands[1] < 0):
        return Rejection("division_by_zero", "It divides by zero.")
    bound = ", with an exact result whose terms are at most 10^18" if op == "^" else ""
    step = shortened(step_text(op, *operands))
    return Rejection(
        "illegal_step", f"{step} is not allowed: you may {OPERATORS[op].wording}{bound}."
    )


def _check_tokens(tokens: list[str], text: str) -> None:
    for token in tokens:
        if token not in _KNOWN:
            if not ("0" <= token[-1] <= "9"):
                raise not_allowed(token)
            if token[0] == "0" and len(token) > 1 and "." not in token:
                raise Rejection("wrong_cards", f"{shortened(token)} is not a card.")
    numbers = (token for token in tokens if token not in _KNOWN or token in _CARDS)
    if len(text) > _MOST_DIGITS and sum(map(len, numbers)) > _MOST_DIGITS:
        raise Rejection("wrong_cards", "It has more digits than any hand.")
    if CUT in text:
        raise _malformed("it is far too long")


def _malformed(fault: str) -> Rejection:
    return Rejection("no_answer", f"The answer is not an expression: {fault}.")
