"""One expression, from its tokens to its value. The game's parser reads it."""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from make24.grading.replies import GAP
from make24.grading.tokens import Token, Tokens, shape_of, text_in
from make24.grading.verdict import Rejection, shortened
from make24_engine.game.cards import LETTERS, MAX_CARDS, MAX_NUMBER, Number
from make24_engine.game.expression import parse_tokens, step_text
from make24_engine.game.operators import OPERATORS, POWER, calculate
from make24_engine.game.rules import Rules

Postfix: TypeAlias = list[Number | Decimal | str]
"""Numbers and the symbols of operators, each operator after its operands."""

_INFIX = {op: op for op, row in OPERATORS.items() if row.arity == 2} | {"**": "^"}
_UNARY = [row for row in OPERATORS.values() if row.arity == 1]
_AFTER = {row.pattern[2:] for row in _UNARY if row.pattern.startswith("{}")}
# In the game's notation, these need brackets. Here a sign binds more tightly than a product, so
# that -3*8 can use the card -3.
_BEFORE = {"-": "-"} | {
    word: row.pattern[:-3] for row in _UNARY if row.pattern[-1] == ")" for word in row.spellings
}
_TIGHT = _AFTER | {text for text, op in _INFIX.items() if OPERATORS[op].precedence == POWER}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_KNOWN = {*_INFIX, *_AFTER, *_BEFORE, *_CLOSERS, *_CLOSERS.values()}
# No hand has more digits. This keeps every value small enough to work out and print at once.
_MOST_DIGITS = MAX_CARDS * len(str(MAX_NUMBER))
_LONGEST_UNBROKEN = 10_000


def is_notation(tokens: Tokens) -> bool:
    return {each.text for each in tokens if each.kind != "number"} <= _KNOWN


def postfix_of(tokens: Tokens, fractions: Collection[Number] = ()) -> Postfix:
    """It takes every operator, whatever the rules are. `fractions` are those on the table."""
    if fractions:
        tokens = _with_fractions(tokens, fractions)
    numbers = iter(_numbers_in(tokens))
    is_long = len(tokens) > _LONGEST_UNBROKEN
    if is_long and max(map(len, text_in(tokens).split())) > _LONGEST_UNBROKEN:
        raise _malformed("it is far too long")
    postfix: Postfix = []
    try:
        parse_tokens(
            _own_notation(tokens),
            number=lambda _: postfix.append(next(numbers)),
            step=lambda op, *_: postfix.append(op),
        )
    except RecursionError:
        raise _malformed("it is nested too deeply") from None
    return postfix


def _with_fractions(tokens: Tokens, fractions: Collection[Number]) -> list[Token]:
    """In `8 / 1/3`, the fraction is one number if it is on the table."""
    result: list[Token] = []
    for at, token in enumerate(tokens):
        result.append(token)
        if shape_of(result[-3:]) != "#/#" or token.spaced or result[-2].spaced:
            continue
        text = text_in(result[-3:])
        is_signed = len(result) > 3 and result[-4].text == "-" and not result[-3].spaced
        start = len(result) - (4 if is_signed else 3)
        before = result[start - 1].text if start else ""
        after = tokens[at + 1].text if at + 1 < len(tokens) else ""
        if before not in ("*", "/") or not result[start].spaced or after in _TIGHT:
            continue
        if any(str(abs(fraction)) == text for fraction in fractions):
            # After a product it may be two cards all the same, as that has the same value.
            fraction = [Token("number", text)] if before == "/" else result[-3:]
            result[-3:] = [Token("open", "("), *fraction, Token("close", ")")]
    return result


def _numbers_in(tokens: Tokens) -> list[Number | Decimal]:
    numbers: list[Number | Decimal] = []
    digits = 0
    for kind, text, _, _ in tokens:
        if kind != "number":
            if text not in _KNOWN:
                raise _malformed("it is far too long") if text == GAP else not_allowed(text)
        elif (digits := digits + len(text)) > _MOST_DIGITS:
            raise Rejection("wrong_cards", "It has more digits than any hand.")
        elif text.isdigit():
            if text[0] == "0" and text != "0":
                raise Rejection("wrong_cards", f"{shortened(text)} is not a card.")
            numbers.append(int(text))
        elif "." in text:
            numbers.append(Decimal(text))
        else:
            numbers.append(LETTERS.get(text.upper()) or Fraction(text))
    return numbers


def _own_notation(tokens: Tokens) -> list[str]:
    """The game's tokens for it, with each product and bracket written, and 0 for each number."""
    written: list[str] = []
    # What is open: the place of each bracket, sign or function, and its text.
    opened: list[tuple[int, str]] = []
    last_closed, previous = 0, ""
    after_operand = False
    for kind, text, _, _ in tokens:
        # A function ends with its operand, and a sign with the power or factorial of that.
        while after_operand and opened and opened[-1][1] in _BEFORE:
            if opened[-1][1] == "-" and text in _TIGHT:
                break
            opened.pop()
            written.append(")")
        if kind == "number" or kind == "open" or (text in _BEFORE and text not in _INFIX):
            if after_operand:
                if kind == "number" and previous != "close":
                    raise _malformed("two numbers have no operator between them")
                written.append("*")
            after_operand = kind == "number"
            if not after_operand:
                opened.append((len(written), text))
            written.append("0" if after_operand else _BEFORE.get(text, "("))
        elif not after_operand:
            if text != "-":
                raise _no_operand(text)
            if written[-4:] == ["(", "-", "(", "-"] and opened[-2][1] == opened[-1][1] == "-":
                del written[-2:], opened[-1]  # Three signs come to one.
            else:
                opened.append((len(written), text))
                written += ["(", "-"]
        elif kind == "close":
            start, opener = opened.pop() if opened else (0, "")
            if _CLOSERS.get(opener) != text:
                raise _malformed("its brackets do not match")
            if previous == "close" and last_closed == start + 1:
                del written[start]  # The parser recurses, so brackets round brackets are left out.
            else:
                written.append(")")
            last_closed = start
        else:
            written.append(_INFIX.get(text, text))
            after_operand = text in _AFTER
        previous = kind
    if not after_operand:
        raise _malformed("a number is missing at the end")
    if any(text in _CLOSERS for _, text in opened):
        raise _malformed("its brackets do not match")
    return written + [")"] * len(opened)


def _no_operand(sign: str) -> Rejection:
    if sign == "+":
        return Rejection("illegal_operator", "A + needs a number on each side.")
    return _malformed(f"a number is missing before {sign}")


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


def _malformed(fault: str) -> Rejection:
    return Rejection("no_answer", f"The answer is not an expression: {fault}.")
