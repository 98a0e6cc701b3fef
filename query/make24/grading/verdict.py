"""What grading is asked, and what it says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules

Reason: TypeAlias = Literal[
    "correct",
    "wrong_value",
    "wrong_cards",
    "illegal_operator",
    "illegal_step",
    "division_by_zero",
    "false_unsolvable",
    "no_answer",
]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The grade of one answer. It is true in an `if` only when the answer is correct."""

    correct: bool
    reason: Reason
    message: str
    """A sentence for people."""
    answer: str | None = None
    """The final answer that was found, in plain notation."""

    def __bool__(self) -> bool:
        return self.correct


class Puzzle(NamedTuple):
    hand: Hand
    target: int
    rules: Rules
    allow_negation: bool

    def is_played_by(self, numbers: Sequence[int]) -> bool:
        """Whether these are the cards that a solution uses."""
        if not self.rules.subsets:
            return tuple(sorted(numbers)) == self.hand
        return bool(numbers) and Counter(numbers) <= Counter(self.hand)


class Rejection(Exception):
    """Why an answer is wrong. It never leaves this package."""

    def __init__(self, reason: Reason, message: str) -> None:
        self.reason: Reason = reason
        self.message = message


def shortened(text: object, width: int = 60) -> str:
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 3] + "..."
