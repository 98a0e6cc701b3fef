"""A reply as a list of formulas and marks.

A formula runs as far as the mathematics does, legal or not, and over as many lines as it needs. So
no fragment of one is ever graded.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from make24.grading import prose
from make24.grading.lists import without_lists
from make24.grading.replies import abridged
from make24.grading.tokens import Kind, Token, Tokens, shape_of, text_in, tokens_of
from make24.grading.verdict import Question
from make24_engine.game.cards import LETTERS, Hand

Side: TypeAlias = tuple[Token, ...]
"""What stands on one side of an equals sign."""

_MATHEMATICS = frozenset(["number", "sign", "open", "close", "name", "ornament"])
_WORDS = frozenset(["word", "claim", "label", "searching"])
_BREAKS = frozenset(["line", "box", "end box"])
_BESIDE = _BREAKS | {"ornament"}
_LEADS_ON = frozenset([*"+-*/^=([{√", "sqrt", "**", "//"])
_FOLLOWS_ON = frozenset([*"+-*/^=)]}!%≠", "**", "//", "!!"])
# A box round a part of an expression may or may not group it, so it is refused.
_EDGE_OF_BOX = Token("sign", "□", spaced=True)
_NUMBERS = ("#", "-#", "#/#", "-#/#")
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
    left: str | None = None
    """The numbers that it says are left after it."""

    @property
    def text(self) -> str:
        return " = ".join(map(text_in, self.sides))

    def is_offered(self, question: Question) -> bool:
        """False if it says itself that it does not make the target."""
        first, *others = self.sides
        stated = [side for side in others if is_number(side)]
        if others and is_result(first):
            stated.append(first)
        return not self.denied and (not stated or any(is_target(s, question) for s in stated))

    def calculates(self, question: Question) -> bool:
        """True for a calculation, and false for a quoted number."""
        shape = shape_of(self.expression)
        number = self.expression[:-1] if shape.endswith(("!", "%")) else self.expression
        if len(self.sides) == 1 and is_number(number):
            return ("/" in shape or "!" in shape) and plays(self.expression, question)
        return any(map(_has_operation, self.sides))

    def chain(self, question: Question) -> list["Formula"]:
        """The steps of a running chain such as 1+2=3+3=6*4=24. Any other formula is one step."""
        if len(self.sides) < 3:
            return [self]
        first, *middle, last = self.sides
        openings = {shape_of(side[:2]) for side in (first, *middle)}
        if len(first) != 3 or not is_result(last) or not openings <= {"#+", "#-", "#*", "#/"}:
            return [self]
        cards = (*first, *(token for side in middle for token in side[1:]))
        has_whole = not question.rules.subsets and any(plays(s, question) for s in self.sides)
        if has_whole or not plays(cards, question):
            return [self]
        results = [*(side[:1] for side in middle), last]
        return [
            Formula((side, result), side, self.denied)
            for side, result in zip(self.sides, results, strict=False)
        ]


Statement: TypeAlias = Formula | Kind


def is_number(side: Side) -> bool:
    """Whether it is one number, as 8/3 is and 8 / 3 is not."""
    is_division = any(each.text == "/" and each.spaced for each in side)
    shape = shape_of(side).translate(_NO_BRACKETS)
    return shape in _NUMBERS and not is_division and not _has_letter(side)


def is_result(side: Side) -> bool:
    """Whether it only states a value, in figures."""
    return len(side) < 4 and shape_of(side) in ("#", "-#", "#,#") and not _has_letter(side)


def is_target(side: Side, question: Question) -> bool:
    whole, _, decimals = "".join([each.text for each in side]).partition(".")
    numbers = [each.kind for each in side].count("number")
    return numbers == 1 and whole == str(question.target) and not decimals.strip("0")


def plays(side: Side, question: Question) -> bool:
    """Whether it seems, by its numbers alone, to use the cards as a solution must."""
    joined = "join" in question.rules.operators
    used = Counter("".join(figures(side)) if joined else figures(side))
    held = _figures_held(question.hand, joined)
    return bool(used) and used <= held if question.rules.subsets else used == held


def figures(side: Side) -> list[str]:
    """Its whole numbers. A decimal is a fraction."""
    words = []
    for text in (each.text for each in side if each.kind == "number"):
        if "." in text and len(text) < 40:
            words += str(Fraction(text)).split("/")
        else:
            words.append(str(LETTERS.get(text.upper(), text)))
    return words


@lru_cache(maxsize=1024)
def _figures_held(hand: Hand, joined: bool) -> Counter[str]:
    words = [word for card in hand for word in str(abs(card)).split("/")]
    return Counter("".join(words) if joined else words)


def _has_letter(side: Side) -> bool:
    return any(each.text.isalpha() for each in side)


def _has_operation(side: Side) -> bool:
    """True for a sign, a product or function by its brackets, or a word between numbers."""
    kinds = [each.kind for each in side]
    return (
        any(each.kind == "sign" and each.text not in ".," for each in side)
        or any(a in ("number", "name", "close") and b == "open" for a, b in pairwise(kinds))
        or any(a == "close" and b in ("number", "name") for a, b in pairwise(kinds))
        or "number name number" in " ".join(kinds)
    )


def statements(text: str, question: Question) -> list[Statement]:
    tokens = prose.read(without_lists(tokens_of(abridged(text), question)), question.rules)
    said: list[Statement] = []
    for run, gap in _runs(tokens):
        formulas = [_formula(step, question) for step in _steps_in(run, gap[0])]
        if formulas and formulas[-1]:
            left = gap[0].text if gap[0].kind == "left" else None
            in_sentence = gap[0].kind in _WORDS or gap[0].text in ("(", "[")
            formulas[-1] = formulas[-1]._replace(in_sentence=in_sentence, left=left)
        said += filter(None, formulas)
        said += [each.kind for each in gap if each.kind not in ("pause", "stop", "line", "left")]
    return said


def _formula(run: Tokens, question: Question) -> Formula | None:
    """None if it has no number."""
    if not any(each.kind == "number" for each in run):
        return None
    parts = groupby(run, key=lambda each: each.text in ("=", "≠"))
    sides = list(filter(None, (trimmed(list(part)) for is_equals, part in parts if not is_equals)))
    denied = any(each.text == "≠" for each in run)
    if len(sides) == 1:
        return Formula((sides[0],), sides[0], denied)
    # A final ! after a result is punctuation.
    if is_result(result := tuple(each for each in sides[-1] if each.text[0] != "!")):
        sides[-1] = result
    offered = [side for side in sides if not is_number(side) and not is_result(side)]
    offered = offered or [side for side in sides if not is_result(side)] or sides[:1]
    played = [side for side in reversed(offered) if plays(side, question)]
    expression = max(played, key=lambda side: shape_of(side).count("#"), default=offered[0])
    return Formula(tuple(sides), expression, denied)


def trimmed(side: Tokens) -> Side:
    """An ornament, or the edge of a box, may stand beside an expression but not inside it."""
    start, end = 0, len(side)
    while start < end and side[start].kind in _BESIDE:
        start += 1
    while start < end and side[end - 1].kind in _BESIDE:
        end -= 1
    return tuple(side[start:end])


def _runs(tokens: Tokens) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each run of mathematics, with what parts it from the next."""
    run: list[Token] = []
    line: list[Token] = []
    gap: list[Token] = []
    passed: list[Token] = []
    for is_mathematics, group in groupby(tokens, key=lambda each: each.kind in _MATHEMATICS):
        if not is_mathematics:
            gap = list(group)
            continue
        following = list(group)
        if run and _continues(line, gap, following):
            # A box that ends within a formula marks the whole of it.
            passed += [each for each in gap if each.kind == "end box"]
            beside = {line[-1].text, following[0].text}
            if {each.kind for each in gap} != {"line"} and beside.isdisjoint("=≠"):
                run.append(_EDGE_OF_BOX)
            following[0] = following[0]._replace(spaced=True)
        elif gap:
            yield run, passed + gap
            run, passed = [], []
        line = following
        run += line
    yield run, passed + gap


def _continues(line: Tokens, gap: Tokens, following: Tokens) -> bool:
    kinds = {each.kind for each in gap}
    if not kinds <= _BREAKS:
        return False
    if line[-1].text in _LEADS_ON:
        return True
    # In a list of steps, one may start with a negative result.
    is_step = following[0].text == "-" and "=" in shape_of(line) and "=" in shape_of(following)
    return following[0].text in _FOLLOWS_ON and "box" not in kinds and not is_step


def _steps_in(run: Tokens, after: Token) -> Iterator[Tokens]:
    """What follows a result with no operator between is the next step, or a remark."""
    last_equals = max((at for at, each in enumerate(run) if each.text == "="), default=0)
    has_words = after.kind == "word" or any(each.kind == "name" for each in run[last_equals:])
    start = 0
    for at, token in enumerate(run):
        is_apart = token.text == "," or (token.spaced and token.kind in ("number", "open"))
        if is_apart and (at < last_equals or (token.kind == "open" and has_words)):
            _, has_equals, result = shape_of(run[max(at - 5, start) : at]).rpartition("=")
            if has_equals and result in _NUMBERS:
                yield run[start:at]
                start = at + 1 if token.text == "," else at
    yield run[start:]
