"""Arithmetic, numbers and rules as they read in print."""

import re
from collections.abc import Sequence

from make24_engine.spec import Spec

_SIGNS = str.maketrans("-*/", "−×÷")
_OPERATIONS = {
    "+": "add (+)",
    "-": "subtract (−)",
    "*": "multiply (×)",
    "/": "divide (÷)",
    "^": "take powers (2 ^ 3 is 2 × 2 × 2)",
}


def printed(arithmetic: str | int) -> str:
    """A solution or a number.

    >>> printed("8/(3-8/3)"), printed(-24)
    ('8 ÷ (3 − 8 ÷ 3)', '−24')
    """
    return re.sub(r"(?<=.)[-+*/^]", r" \g<0> ", str(arithmetic)).translate(_SIGNS)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "hand"), counted(1820, "hand")
    ('1 hand', '1,820 hands')
    """
    return f"{count:,} {noun}" + "s" * (count != 1)


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%.

    >>> [percent(share) for share in (0, 0.0001, 0.7484, 0.9999, 1)]
    ['0%', '<0.1%', '74.8%', '>99.9%', '100%']
    """
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def rules_in_words(spec: Spec) -> list[str]:
    """The rules, for a child. Only what the operators can lead to is mentioned."""
    operations = _listed([_OPERATIONS[op] for op in spec.ops])
    sentences = [
        "Use as many of the cards as you like, in any order, but no card twice."
        if spec.subsets
        else "Use every card exactly once, in any order.",
        f"You may {operations}, and use brackets.",
    ]
    oddities = ["a fraction"] * ("/" in spec.ops or {"-", "^"} <= set(spec.ops))
    oddities += ["a number below zero"] * ("-" in spec.ops)
    if oddities:
        sentences.append(f"{'No' if spec.whole else 'A'} step may give {' or '.join(oddities)}.")
    return [*sentences, "Do not join cards together: 1 and 2 do not make 12."]


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
