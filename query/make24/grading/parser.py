"""One expression, from text to the order in which it is worked out. Nothing here recurses."""

import re
from fractions import Fraction
from typing import TypeAlias

from make24.grading.marks import CUT
from make24.grading.verdict import Rejection, shortened
from make24_engine.game.cards import LETTERS, MAX_CARDS, MAX_NUMBER, Number
from make24_engine.game.operators import calculate

OPERATORS = "+-*/^"

Postfix: TypeAlias = list[Number | str]
"""Numbers and operators, each operator after its operands."""

NEGATE = "~"

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, NEGATE: 3, "^": 4}
_OPENERS = {")": "(", "]": "[", "}": "{"}
_CARDS = LETTERS | {letter.lower(): card for letter, card in LETTERS.items()}
_KNOWN = {*OPERATORS, *_OPENERS, *_OPENERS.values(), *_CARDS, CUT}
_TOKEN = re.compile(r"[0-9]++(?:\.[0-9]++)?+|\.[0-9]++|//|\\?[A-Za-z]++|[^ ]")
_NUMBER = re.compile(r"\.?[0-9]")
_OPERAND = re.compile(r"[0-9.]++|\b[AJQKTajqkt]\b")
_CARD_DIGITS = len(str(MAX_NUMBER))
# No hand is longer. This keeps every value small enough to work out and print at once.
_MOST_DIGITS = MAX_CARDS * _CARD_DIGITS


def numbers_in(text: str) -> list[int]:
    """The numbers as written, with -1 for one that cannot be a card.

    >>> numbers_in("K*(2.5-10)")
    [13, -1, 10]
    """
    return [
        int(word) if word.isdigit() and len(word) <= _CARD_DIGITS else _CARDS.get(word, -1)
        for word in _OPERAND.findall(text)
    ]


def parse(text: str, ops: str = OPERATORS, *, decimals: bool = False) -> Postfix:
    """
    >>> parse("5(3+2)"), parse("-2**K")
    ([5, 3, 2, '+', '*'], [2, 13, '^', '~'])
    """
    tokens = _TOKEN.findall(text.replace("**", "^"))
    _check_tokens(tokens, ops, decimals)
    if CUT in text:
        raise _malformed("it is far too long")
    postfix = _postfix(tokens)
    for op in "-*":
        if op not in ops and op in postfix:
            raise _not_allowed(op, ops)
    return postfix


def evaluate(postfix: Postfix, *, whole: bool = False) -> list[Number]:
    """The value of each number and step, in order. The last is that of the whole expression."""
    stack: list[Number] = []
    values = []
    for item in postfix:
        if not isinstance(item, str):
            value = item
        elif item == NEGATE:
            value = -stack.pop()
        else:
            right = stack.pop()
            value = _step(item, stack.pop(), right)
        if whole and (value < 0 or value.denominator > 1):
            raise Rejection(
                "illegal_step",
                f"A step gives {shortened(value)}, but each must be a whole number, 0 or more.",
            )
        stack.append(value)
        values.append(value)
    return values


def _step(op: str, left: Number, right: Number) -> Number:
    if (value := calculate(op, left, right)) is not None:
        return value
    if op == "/" or (left == 0 and right < 0):
        raise Rejection("division_by_zero", "It divides by zero.")
    raise Rejection(
        "illegal_step",
        f"{shortened(left)} to the power {shortened(right)} is not allowed: a power must be "
        "an exact fraction, with terms up to 10^18.",
    )


def _check_tokens(tokens: list[str], ops: str, decimals: bool) -> None:
    for token in dict.fromkeys(tokens):
        if not _NUMBER.match(token):
            # Which dashes subtract is not known yet.
            if token not in _KNOWN or (token in OPERATORS and token not in ops + "-"):
                raise _not_allowed(token, ops)
        elif "." in token:
            if not decimals:
                raise Rejection("illegal_operator", f"{shortened(token)} is a decimal, not a card.")
        elif len(token) > 1 and token[0] == "0":
            raise Rejection("wrong_cards", f"{shortened(token)} is not a card.")
    if sum(len(token) for token in tokens if token not in _KNOWN or token in _CARDS) > _MOST_DIGITS:
        raise Rejection("wrong_cards", "It has more digits than any hand.")


def _postfix(tokens: list[str]) -> Postfix:
    """Dijkstra's shunting yard."""
    output: Postfix = []
    waiting = [""]

    def push(op: str) -> None:
        while _PRECEDENCE.get(waiting[-1], 0) >= _PRECEDENCE[op] + (op == "^"):
            output.append(waiting.pop())
        waiting.append(op)

    def close(opener: str) -> None:
        while waiting[-1] in _PRECEDENCE:
            output.append(waiting.pop())
        if waiting.pop() != opener:
            raise _malformed("its brackets do not match")

    last, after_operand = "", False
    for token in tokens:
        if token in _OPENERS or token in OPERATORS:
            if not after_operand:
                waiting.append(_prefix(token))
            elif token in _OPENERS:
                close(_OPENERS[token])
            else:
                push(token)
            after_operand = token in _OPENERS
        else:
            opens = token in "([{"
            if after_operand:
                if not opens and last not in _OPENERS:
                    raise _malformed("two numbers have no operator between them")
                push("*")
            if opens:
                waiting.append(token)
            else:
                output.append(
                    _CARDS.get(token) or (Fraction(token) if "." in token else int(token))
                )
            after_operand = not opens
        last = token
    if not after_operand:
        raise _malformed("a number is missing at the end")
    close("")
    return output


def _prefix(token: str) -> str:
    if token == "+":
        raise Rejection("illegal_operator", "A + needs a number on each side.")
    if token != "-":
        raise _malformed(f"a number is missing before {token}")
    return NEGATE


def _not_allowed(token: str, ops: str) -> Rejection:
    shown = shortened(token) if token.isprintable() else "A symbol in it"
    return Rejection("illegal_operator", f"{shown} is not allowed: use only {' '.join(ops)}.")


def _malformed(fault: str) -> Rejection:
    return Rejection("no_answer", f"The answer is not an expression: {fault}.")
