"""A reply as a list of formulas and marks.

A formula runs as far as the mathematics does, legal or not, and over as many lines as it needs. So
no fragment of one is ever graded.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple, TypeAlias

from make24.grading import prose
from make24.grading.notation import plain_notation
from make24.grading.replies import abridged
from make24.grading.tokens import CLAIMS, Kind, Token, Tokens, shape_of, text_in, tokens_of, trimmed
from make24.grading.verdict import Question
from make24_engine.game.cards import LETTERS
from make24_engine.game.numerals import digits_of, value_of

Side: TypeAlias = tuple[Token, ...]
"""What stands on one side of an equals sign."""

_MATHEMATICS = frozenset(["number", "sign", "open", "close", "name", "ornament"])
_WORDS = frozenset(["word", "label", "searching", *CLAIMS])
_BREAKS = frozenset(["line", "box", "end box"])
_LEADS_ON = frozenset([*"+-*/^=([{√", "sqrt", "**", "//"])
_FOLLOWS_ON = frozenset([*"+-*/^=)]}!%≠", "**", "//", "!!"])
# A sign, a product or a function by its brackets, or a word between numbers.
_OPERATIONS = re.compile("sign|(number|name|close) open|close (number|name)|number name number")
_FAR = 60
_NUMBERS = ("#", "-#", "#/#", "-#/#", "#,#")
_NO_BRACKETS = str.maketrans("", "", "()")


class Formula(NamedTuple):
    """An expression, or a chain of them joined by equals signs."""

    sides: tuple[Side, ...]
    expression: Side
    """The side that is offered as the answer. The others are its working or its result."""
    denied: bool = False
    """It has ≠ for an equals sign."""
    in_sentence: bool = False
    """Words come straight after it."""
    left: Sequence[str] = ()
    """The numbers that it says are left after it."""

    @property
    def text(self) -> str:
        return " = ".join(map(text_in, self.sides))

    def is_offered(self, question: Question) -> bool:
        """False if it says itself that it does not make the target."""
        stated = [side for side in self.sides if side is not self.expression and is_number(side)]
        return not self.denied and (not stated or any(is_target(s, question) for s in stated))

    def calculates(self, question: Question) -> bool:
        """True for a calculation, and false for a quoted number."""
        shape = shape_of(self.expression)
        number = self.expression[:-1] if shape.endswith(("!", "%")) else self.expression
        if len(self.sides) == 1 and is_number(number):
            return ("/" in shape or "!" in shape) and plays(self.expression, question)
        return _is_numeral(self.expression, question) or any(map(_has_operation, self.sides))


Statement: TypeAlias = Formula | Kind


def is_number(side: Side) -> bool:
    """Whether it is one number in figures, as 8/3 is and 8 / 3 is not."""
    is_division = any(each.text == "/" and each.spaced for each in side)
    return shape_of(side).translate(_NO_BRACKETS) in _NUMBERS and not is_division


def is_result(side: Side) -> bool:
    """Whether it only states a value, which a fraction may not."""
    return len(side) < 4 and shape_of(side) in ("#", "-#", "#,#")


def is_target(side: Side, question: Question) -> bool:
    if len(side) > 3:
        return False
    whole, _, decimals = "".join([each.text for each in side]).partition(".")
    numbers = [each.kind for each in side].count("number")
    return numbers == 1 and whole == str(question.target) and not decimals.strip("0")


def plays(side: Side, question: Question) -> bool:
    """Whether it seems, by its numbers alone, to use the cards as a solution must."""
    hand, _, rules = question
    if "dot" in rules.operators:
        side = tuple(each._replace(text=digits_of(each.text)) for each in side)
    used, held = figures(side), [part for card in hand for part in str(abs(card)).split("/")]
    if "join" in rules.operators:
        used, held = list("".join(used)), list("".join(held))
    fits = Counter(used) <= Counter(held) if rules.subsets else sorted(used) == sorted(held)
    return fits and bool(used)


def figures(side: Side) -> list[str]:
    """Its whole numbers. A decimal is a fraction."""
    words = []
    for text in (each.text for each in side if each.kind == "number"):
        is_decimal = "." in text and "~" not in text[:-1] and len(text) < 40
        words += str(value_of(text) if is_decimal else LETTERS.get(text.upper(), text)).split("/")
    return words


def _is_numeral(side: Side, question: Question) -> bool:
    """Whether it is one number with a point, where the rules let cards make one."""
    is_pointed = len(side) == 1 and "." in side[0].text and not is_target(side, question)
    return is_pointed and "dot" in question.rules.operators


def _has_operation(side: Side) -> bool:
    kinds = " ".join([each.text if each.text in ".," else each.kind for each in side])
    return bool(_OPERATIONS.search(kinds))


def statements(text: str, question: Question) -> list[Statement]:
    text = plain_notation(abridged(text), question, is_prose=True)
    said: list[Statement] = []
    for run, end in _runs(prose.read(tokens_of(text), question)):
        kinds = {each.kind for each in run}
        if "number" in kinds:
            formula = _formula([each for each in run if each.kind != "line"], end, question)
            said += _unchained(formula, question)
        if "end box" in kinds:
            said.append("end box")  # A box that ends within a formula marks the whole of it.
        if end.kind not in ("pause", "stop", "line", "left"):
            said.append(end.kind)
    return said


def sides_of(run: Tokens, signs: str) -> list[Side]:
    parts = groupby(run, key=lambda each: each.text in signs)
    sides = list(filter(None, (trimmed(list(part)) for is_sign, part in parts if not is_sign)))
    # A final ! after a result is punctuation.
    if len(sides) > 1 and is_result(last := tuple(t for t in sides[-1] if t.text[0] != "!")):
        sides[-1] = last
    return sides


def _formula(run: Tokens, end: Token, question: Question) -> Formula:
    sides = sides_of(run, "=≠")
    offered = [side for side in sides if not is_number(side)]
    offered = offered or [side for side in sides[:1] if _is_numeral(side, question)]
    offered = offered or [side for side in sides if not is_result(side)] or sides[:1]
    played = [side for side in reversed(offered) if plays(side, question)]
    expression = max(played, key=lambda side: len(figures(side)), default=offered[0])
    denied = any(each.text == "≠" for each in run)
    in_sentence = end.kind in _WORDS or end.text in ("(", "[")
    left = end.text.split() if end.kind == "left" else ()
    return Formula(tuple(sides), expression, denied, in_sentence, left)


def _unchained(formula: Formula, question: Question) -> list[Formula]:
    """The steps of a running chain such as 1+2=3+3=6*4=24. Any other formula is one step."""
    sides, middle = formula.sides, formula.sides[1:-1]
    goes_on = all(shape_of(side[:2]) in ("#+", "#-", "#*", "#/") for side in middle)
    cards = (*sides[0], *(token for side in middle for token in side[1:]))
    if not (middle and goes_on and is_result(sides[-1]) and plays(cards, question)):
        return [formula]
    results = [*(side[:1] for side in middle), sides[-1]]
    return [Formula(step, step[0], formula.denied) for step in zip(sides, results, strict=False)]


def _runs(tokens: Tokens) -> Iterator[tuple[list[Token], Token]]:
    """Each run of mathematics, which may be empty, with the token that ends it."""
    run: list[Token] = []
    for at, token in enumerate(tokens):
        if token.kind not in _MATHEMATICS and not (run and _is_within(run, tokens[at : at + _FAR])):
            yield run, token
            run = []
        elif (token.spaced or token.text == ",") and _starts_step(run, tokens[at : at + _FAR]):
            yield run, Token("pause", ",")
            run = [] if token.text == "," else [token]
        else:
            run.append(token)


def _is_within(run: Tokens, ahead: Tokens) -> bool:
    """Whether a line break or the edge of a box comes next, with an operator beside it."""
    if ahead[0].kind not in _BREAKS:
        return False
    before = next((each for each in reversed(run[-3:]) if each.kind not in _BREAKS), run[-1])
    after = next((each for each in ahead if each.kind not in ("line", "end box")), ahead[0])
    return before.text in _LEADS_ON or (after.kind in _MATHEMATICS and after.text in _FOLLOWS_ON)


def _starts_step(run: Tokens, ahead: Tokens) -> bool:
    """What follows a result with no operator between is the next step, or a remark."""
    _, equals, result = shape_of(run[-6:]).rpartition("=")
    first = ahead[0]
    # In a list of steps, one may start with a negative result.
    is_apart = first.kind in ("number", "open") or first.text == ("-" if "\n" in result else ",")
    if not (is_apart and equals and result.rstrip() in _NUMBERS):
        return False
    step = list(takewhile(lambda each: each.kind in _MATHEMATICS, ahead))
    has_words = any(each.kind in ("word", "name") for each in ahead[: len(step) + 1])
    return "=" in shape_of(step) or (first.kind == "open" and has_words)
