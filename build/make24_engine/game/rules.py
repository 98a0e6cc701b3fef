"""The rule flags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, TypedDict, Unpack

from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, Number, picks, switch_option
from make24_engine.game.operators import NUMERAL_OPS, OPERATORS

FOUR_OPS = ("+", "-", "*", "/")

_SPELLINGS = {word: op for op, row in OPERATORS.items() for word in (op, *row.spellings)}


class RuleFlags(TypedDict, total=False):
    """The fields of `Rules`, as options. Each overrides a preset's, unless it is None."""

    ops: str | None
    whole: bool | None
    subsets: bool | None
    ordered: bool | None


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What a solution may do.

    >>> Rules(ops="div,add,!")
    Rules(ops='+/,fact', whole=False, subsets=False, ordered=False)
    """

    ops: str = "+-*/"
    """The operators allowed."""
    whole: bool = False
    """Every step is a whole number, 0 or more."""
    subsets: bool = False
    """Cards may go unused."""
    ordered: bool = False
    """The cards appear in the order given."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "ops", ops_text(_parse_ops(str(self.ops))))
        for name in ("whole", "subsets", "ordered"):
            object.__setattr__(self, name, switch_option(getattr(self, name), name))

    @cached_property
    def operators(self) -> tuple[str, ...]:
        """The symbols of the operators allowed, in the order of their table."""
        return _parse_ops(self.ops)

    @cached_property
    def wider_operators(self) -> tuple[str, ...]:
        """Those beyond + - * /."""
        return tuple(op for op in self.operators if op not in FOUR_OPS)

    @cached_property
    def numeral_operators(self) -> tuple[str, ...]:
        """Those that take cards as they were dealt, and never results."""
        return tuple(op for op in self.operators if op in NUMERAL_OPS)

    @cached_property
    def signed(self) -> bool:
        """Whether a negative step can be needed, as in `13-(1-1-11)` or `2^(1-2)`."""
        ops = self.operators
        return self.ordered or bool(self.wider_operators) or ("-" in ops and "+" not in ops)

    @property
    def fractions(self) -> bool:
        """Whether a step on whole cards can be a fraction."""
        return not self.whole and any(op in self.operators for op in ("/", "^", "dot"))

    def changed(self, **flags: Unpack[RuleFlags]) -> "Rules":
        """These rules, with the flags that were given in place of theirs."""
        if unknown := flags.keys() - RULE_NAMES:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        return replace(self, **given) if given else self

    def flags(self) -> dict[str, Any]:
        """The rules as files record them: those newer than format 1 only where they are on.

        >>> Rules().flags()
        {'ops': '+-*/', 'whole': False, 'subsets': False}
        """
        values = {name: getattr(self, name) for name in RULE_NAMES}
        return {name: value for name, value in values.items() if value or name in FIRST_RULES}

    def hand(self, cards: Iterable[Number]) -> Hand:
        """The hand that cards make: their order counts only under `ordered`."""
        return tuple(cards if self.ordered else sorted(cards))

    def playable(self, hand: Hand) -> Iterable[Hand]:
        """The sets of cards that a solution may use, smallest first."""
        if not self.subsets:
            return (hand,)
        return (taken for size in range(1, len(hand) + 1) for taken, _ in picks(hand, size))

    def require_unsigned(self) -> None:
        """Raise if a negative step can be needed. make24 has no use for it, but it is public."""
        if self.signed:
            raise InputError(f"Under {self}, a negative step can be needed.")

    def __str__(self) -> str:
        switches = [f" --{name}" for name, value in self.flags().items() if value is True]
        return f"--ops '{self.ops}'" + "".join(switches)


RULE_NAMES = tuple(field.name for field in fields(Rules))
FIRST_RULES = ("ops", "whole", "subsets")
"""The rules that every manifest and export has had from the start."""


def ops_text(ops: Iterable[str]) -> str:
    """
    >>> ops_text(["+", "-", "sqrt", "join"])
    '+-,sqrt,join'
    """
    signs, words = [op for op in ops if len(op) == 1], [op for op in ops if len(op) > 1]
    return ",".join(filter(None, ["".join(signs), *words]))


@lru_cache(maxsize=256)
def _parse_ops(text: str) -> tuple[str, ...]:
    words = re.findall(r"\*\*|!!|[a-wyz]+|[^\s,]", text.lower())
    unknown = [word for word in words if word not in _SPELLINGS]
    if unknown or not words:
        fault = f"{unknown[0]!r} is not an operator" if unknown else "No operator given"
        signs = "".join(op for op in OPERATORS if len(op) == 1)
        names = ",".join(row.spellings[0] for row in OPERATORS.values())
        raise InputError(f"{fault}. --ops takes any of '{signs}', or {names}.")
    chosen = {_SPELLINGS[word] for word in words}
    for op in chosen:
        if (needed := OPERATORS[op].needs) and needed not in chosen:
            raise InputError(f"{op} needs {needed}. Add that to --ops.")
    return tuple(op for op in OPERATORS if op in chosen)
