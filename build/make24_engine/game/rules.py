"""The rule flags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, picks

OPERATORS = "+-*/^"
_SPELLINGS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "^", "**": "^"}
_SPELLINGS |= {"−": "-", "×": "*", "x": "*", "÷": "/"} | {op: op for op in OPERATORS}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What a solution may do.

    >>> Rules(ops="div,add")
    Rules(ops='+/', whole=False, subsets=False)
    """

    ops: str = "+-*/"
    """The operators allowed."""
    whole: bool = False
    """Every step is a whole number, 0 or more."""
    subsets: bool = False
    """Cards may go unused."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "ops", _parse_ops(self.ops))

    @property
    def signed(self) -> bool:
        """Whether a negative step can be needed, as in `13-(1-1-11)` or `2^(1-2)`."""
        return "^" in self.ops or ("-" in self.ops and "+" not in self.ops)

    @property
    def fractions(self) -> bool:
        """Whether a step can be a fraction."""
        return not self.whole and ("/" in self.ops or "^" in self.ops)

    def changed(
        self, *, ops: str | None = None, whole: bool | None = None, subsets: bool | None = None
    ) -> "Rules":
        """These rules, with the flags that were given in place of theirs."""
        if ops is None and whole is None and subsets is None:
            return self
        return Rules(
            ops=self.ops if ops is None else ops,
            whole=self.whole if whole is None else bool(whole),
            subsets=self.subsets if subsets is None else bool(subsets),
        )

    def playable(self, hand: Hand) -> Iterable[Hand]:
        """The sets of cards that a solution may use, smallest first."""
        if not self.subsets:
            return (hand,)
        return (taken for size in range(1, len(hand) + 1) for taken, _ in picks(hand, size))

    def require_unsigned(self) -> None:
        """Refuse a request for all solutions where "distinct" has no meaning."""
        if self.signed:
            raise InputError(
                f"--ops '{self.ops}' makes the rules signed (they have ^, or - without +): a "
                "negative step cannot always be turned round, so distinct solutions are not "
                "defined. Ask for one solution a puzzle "
                "(build: --solutions one; solve: no --all or --forms)."
            )

    def __str__(self) -> str:
        return f"--ops '{self.ops}'" + " --whole" * self.whole + " --subsets" * self.subsets


def _parse_ops(text: str) -> str:
    words = re.findall(r"\*\*|[a-wyz]+|[^\s,]", str(text).lower())
    unknown = [word for word in words if word not in _SPELLINGS]
    if unknown or not words:
        fault = f"{unknown[0]!r} is not an operator" if unknown else "No operator given"
        raise InputError(f"{fault}. --ops takes any of '+-*/^', or add,sub,mul,div,pow.")
    chosen = {_SPELLINGS[word] for word in words}
    return "".join(op for op in OPERATORS if op in chosen)
