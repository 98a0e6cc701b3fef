"""The shape of an expression: what is left of it without its numbers."""

import re
from functools import lru_cache, reduce

from make24_engine.errors import InputError
from make24_engine.game.cards import shown
from make24_engine.game.expression import Expression, parse_with
from make24_engine.game.forms import INVERSE, RUN, Member, members

_NUMBER = re.compile(r"[0-9]*\.[0-9]+~?|[0-9]+|\bn\b")
_ANY_NUMBER = Expression(0)


def shape(expression: str) -> str:
    """The text with `n` for each number, and the members of each run in one order.

    Those that are added or multiplied come first, and among them the longer.

    >>> shape("(7+1-2)*4"), shape("3 * (9-5+4)"), shape("8/(3-8/3)")
    ('(n+n-n)*n', '(n+n-n)*n', 'n/(n-n/n)')

    A minus sign on a number alone is part of it. A fraction is a division, as the text cannot tell
    them apart. The operands of a wider operator stay where they are.

    >>> shape("(-3)*(8/3)"), shape("2^(1+3*4)"), shape("1+sqrt(4)+3!")
    ('n*n/n', 'n^(n*n+n)', 'sqrt(n)+n!+n')
    """
    try:
        return _shape_of_zeros(_NUMBER.sub("0", expression))
    except (InputError, RecursionError):
        raise InputError(
            f"{shown(expression)} is not an expression. Write it as solutions are, like 8/(3-8/3)."
        ) from None


@lru_cache(maxsize=2**16)
def _shape_of_zeros(text: str) -> str:
    """With 0 for each number, a million solutions are a few thousand texts."""
    unspaced = "".join(text.split())
    if "00" in unspaced:
        raise InputError("Two numbers have no operator between them.")
    return str(_in_one_order(parse_with(_step, unspaced))).replace("0", "n")


def _step(op: str, *operands: Expression) -> Expression:
    """A step that is not worked out."""
    if op == "neg" and operands == (_ANY_NUMBER,):
        return _ANY_NUMBER
    return Expression(0, op, operands)


def _in_one_order(expression: Expression) -> Expression:
    if expression.op not in RUN:
        return expression._replace(operands=tuple(map(_in_one_order, expression.operands)))
    run = RUN[expression.op]
    parts = [Member(forward, _in_one_order(each)) for forward, each in members(run, expression)]
    first, *rest = sorted(parts, key=_place)
    return reduce(
        lambda left, part: _step(run if part.forward else INVERSE[run], left, part.operand),
        rest,
        first.operand,
    )


def _place(member: Member) -> tuple[bool, int, str]:
    text = str(member.operand)
    return not member.forward, -len(text), text
