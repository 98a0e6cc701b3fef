"""The words on the pages, in each language, and the rules of a game put into them."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

from make24.pages.notation import notation, number_text
from make24_engine.errors import InputError
from make24_engine.game.expression import Expression
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules

LANGUAGES = ("en", "zh")

# For the operators whose sign alone may mean nothing to a child.
_EXAMPLES = {
    "^": "2 ^ 3 = 2 × 2 × 2",
    "fact": "4! = 4 × 3 × 2 × 1",
    "sqrt": "√9 = 3",
    "join": "1, 2 → 12",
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
        self.tables: dict[str, dict[str, str]] = tomllib.loads(text)
        self._phrases = self.tables["all"] | self.tables["rules"] | self.tables["worksheet"]

    def __call__(self, key: str, **values: object) -> str:
        return self._phrases[key].format(**values)

    def listed(self, items: Sequence[str]) -> str:
        return self("and").join(filter(None, [self("comma").join(items[:-1]), items[-1]]))

    def operator(self, op: str) -> str:
        """What it lets a player do. One that has no translation yet is worded in English."""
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
    allowed = [
        say("with_sign", wording=say.operator(op), sign=_EXAMPLES.get(op, notation(op).sign))
        for op in rules.operators
    ]
    return [
        say("some_cards" if rules.subsets else "every_card", order=order),
        say("you_may", actions=say.listed([*allowed, say("brackets")])),
        *_about_steps(rules, say, steps),
        *[say("no_joining")] * ("join" not in rules.operators),
    ]


def _about_steps(rules: Rules, say: Words, steps: Sequence[Expression] | None) -> list[str]:
    """Whether a step may be a fraction or negative, where the question can come up."""
    ops = {*rules.operators}
    negatives = bool(ops & {"-", "neg"})
    fractions = "/" in ops or ("^" in ops and negatives)
    sentences = []
    if steps is not None and not rules.whole:
        negatives = any(step.value < 0 for step in steps)
        needed = any(step.value.denominator > 1 for step in steps)
        sentences += [say("no_fractions_needed")] * (fractions and not needed)
        fractions = needed
    if kinds := [say("fraction")] * fractions + [say("negative")] * negatives:
        verdict = "steps_may_not" if rules.whole else "steps_may"
        sentences.append(say(verdict, kinds=say("or").join(kinds)))
    return sentences


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "hand"), counted(1820, "hand")
    ('1 hand', '1,820 hands')
    """
    return f"{count:,} {noun}" + "s" * (count != 1)


def percent(share: float) -> str:
    """Rounding never turns "nearly all" into 100%, or "a few" into 0%.

    >>> [percent(share) for share in (0, 0.0001, 0.7484, 0.9999, 1)]
    ['0%', '<0.1%', '74.8%', '>99.9%', '100%']
    """
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"
