"""The text on the pages: words in each language, the rules, and arithmetic as at school."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from make24_engine.errors import InputError
from make24_engine.game.cards import Number
from make24_engine.game.expression import Expression, Notation, own_notation
from make24_engine.game.numerals import RECURS
from make24_engine.game.operators import ATOM, OPERATORS, POWER
from make24_engine.game.rules import Rules

LANGUAGES = ("en", "zh")
DOT_ABOVE = "\N{COMBINING DOT ABOVE}"
"""It follows a digit that recurs."""

_SIGNS = str.maketrans("-*/", "−×÷")
# For the operators whose sign alone may mean nothing to a child.
_EXAMPLES = {
    "^": "2 ^ 3 = 2 × 2 × 2",
    "fact": "4! = 4 × 3 × 2 × 1, 0! = 1",
    "dfact": "6!! = 6 × 4 × 2",
    "sqrt": "√9 = 3",
    "neg": "−(1 + 2) = −3",
    "join": "1, 2 → 12",
    "dot": "4 → .4 = 4/10",
    "recur": f".4{DOT_ABOVE} = .444… = 4/9",
}
_WHOLE_EXAMPLES = _EXAMPLES | {
    "neg": "−(−3) = 3",
    "dot": "0 → .0 = 0",
    "recur": f".9{DOT_ABOVE} = .999… = 1",
}


class Words:
    """The phrases of one language, from its file in `words/`.

    >>> say = Words("en")
    >>> say("make", target=24), say.listed("abc")
    ('Make 24', 'a, b and c')
    """

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(f"--lang is {' or '.join(LANGUAGES)}, not {language!r}.")
        text = (files("make24.pages") / "words" / f"{language}.toml").read_text(encoding="utf-8")
        self.language = language
        self.tables: dict[str, dict[str, str]] = tomllib.loads(text)
        self._phrases = self.tables["all"] | self.tables["rules"] | self.tables["worksheet"]

    def __call__(self, key: str, **values: object) -> str:
        return self._phrases[key].format(**values)

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        if not others:
            return last
        return self("comma").join(others) + self("and") + last

    def operator(self, op: str) -> str:
        """What it lets a player do. The engine's wording serves where the file has none."""
        return self.tables["operators"].get(op, OPERATORS[op].wording)

    def title(self, targets: Sequence[int]) -> str:
        if len(set(targets)) > 1:
            return self("make_the_target")
        return self("make", target=number_text(targets[0]))


def rules_in_words(
    rules: Rules, say: Words, steps: Sequence[Expression] | None = None
) -> list[str]:
    """The rules, for a child. With the `steps` of an answer key, they offer only what it needs.

    >>> rules_in_words(Rules(ops="+*"), Words("en"))[1]
    'You may add (+), multiply (×) and use brackets.'
    """
    order = say("in_order" if rules.ordered else "any_order")
    examples = _WHOLE_EXAMPLES if rules.whole else _EXAMPLES
    allowed = [
        say("with_sign", wording=say.operator(op), sign=sign_of(op))
        for op in rules.operators
        if op not in examples
    ]
    explained = [
        say("for_example", action=say.operator(op), example=_unbroken(examples[op]))
        for op in rules.operators
        if op in examples
    ]
    return [
        say("some_cards" if rules.subsets else "every_card", order=order),
        say("you_may", actions=say.listed([*allowed, say("brackets")])),
        *explained,
        *_about_numerals(rules, say),
        *_about_steps(rules, say, steps),
    ]


def _about_numerals(rules: Rules, say: Words) -> list[str]:
    """What cards may be written as, and what they may not."""
    has_join, has_point = "join" in rules.operators, "dot" in rules.operators
    if has_join and has_point:
        keys = ["point_among_cards", "only_cards_join_or_point"]
    elif has_join:
        keys = ["joining_limits"]
    elif has_point:
        keys = ["only_cards_point", "no_joining"]
    else:
        keys = ["no_joining"]
    if has_point and rules.whole:
        keys.append("whole_numerals")
    return [say(key, example="2.0" if rules.whole else ".12, 1.2, 0.7") for key in keys]


def _about_steps(rules: Rules, say: Words, steps: Sequence[Expression] | None) -> list[str]:
    """Whether a step may be a fraction or negative, where the question can come up."""
    ops = rules.operators
    negatives = "-" in ops or "neg" in ops
    fractions = "/" in ops or "dot" in ops or ("^" in ops and negatives)
    sentences = []
    if steps is not None and not rules.whole:
        fractions_needed = any(step.value.denominator > 1 for step in steps)
        if fractions and not fractions_needed:
            sentences.append(say("no_fractions_needed"))
        fractions = fractions_needed
        negatives = any(step.value < 0 for step in steps)
    kinds = []
    if fractions:
        kinds.append(say("fraction"))
    if negatives:
        kinds.append(say("negative"))
    if kinds:
        verdict = "steps_may_not" if rules.whole else "steps_may"
        sentences.append(say(verdict, kinds=say("or").join(kinds)))
    return sentences


@cache
def school_notation(op: str) -> Notation:
    if op == "sqrt":
        # The sign has no bar over its operand, so brackets must tell (√4)! from √(4!).
        return Notation("√{}", POWER, (ATOM,))
    own = own_notation(op)
    pattern = own.pattern.translate(_SIGNS)
    if OPERATORS[op].arity == 2:
        pattern = pattern.format("{} ", " {}")
    return own._replace(pattern=pattern)


def sign_of(op: str) -> str:
    return school_notation(op).pattern.replace("{}", "").strip()


def number_text(number: Number | str) -> str:
    """With a true minus sign."""
    return str(number).replace("-", "−")


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def school_text(expression: Expression) -> str:
    """
    >>> from make24_engine.game.expression import parse
    >>> [school_text(parse(text)) for text in ("8/(3-8/3)", "-1+2^(-7)", "sqrt(4)!*sqrt(1+3)")]
    ['8 ÷ (3 − 8 ÷ 3)', '−1 + 2 ^ (−7)', '(√4)! × √(1 + 3)']
    >>> [school_text(parse(text)) for text in ("4/.4~", "6!!-(3!)!")]
    ['4 ÷ .4̇', '6!! − (3!)!']
    """
    return number_text(expression.written(school_notation)).replace(RECURS, DOT_ABOVE)


def school_step(step: Expression) -> str:
    """
    >>> from make24_engine.game.expression import parse
    >>> school_step(parse("3-8/3"))
    '3 − (8/3) = 1/3'
    >>> school_step(parse(".4"))
    '.4 = 2/5'
    """
    values = tuple(Expression(operand.value) for operand in step.operands)
    return f"{school_text(step._replace(operands=values))} = {number_text(step.value)}"


def percent(share: float) -> str:
    """Rounding never turns "nearly all" into 100%, or "a few" into 0%.

    >>> [percent(share) for share in (0, 0.0001, 0.7484, 0.9999, 1)]
    ['0%', '<0.1%', '74.8%', '>99.9%', '100%']
    """
    if share in (0, 1):
        return f"{share:.0%}"
    if share < 0.001:
        return "<0.1%"
    if share > 0.999:
        return ">99.9%"
    return f"{share:.1%}"
