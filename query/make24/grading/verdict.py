"""What grading is asked, and what it says."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from make24_engine.game.cards import Hand, Number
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


class StepVerdict(NamedTuple):
    """The label of one step of a worked answer."""

    step: str
    valid: bool
    """Whether it may be taken, and all that it states is true."""
    left: Hand
    """The numbers truly left after it. A step that may not be taken changes nothing."""
    solvable: bool | None
    """Whether those can still make the target. None if time ran out."""
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The grade of one answer. It is true in an `if` only when the answer is correct."""

    correct: bool
    reason: Reason
    message: str
    """A sentence for people."""
    answer: str | None = None
    """The final answer that was found, in plain notation."""
    steps: tuple[StepVerdict, ...] | None = field(default=None, repr=False)
    """With `steps`, a label for each."""
    value: Number | None = field(default=None, repr=False, compare=False)
    """What the answer makes, if it is an expression that keeps the rules."""

    def __bool__(self) -> bool:
        return self.correct


class Question(NamedTuple):
    hand: Hand
    target: int
    rules: Rules


class Rejection(Exception):
    """Why an answer is wrong. It never leaves this package."""

    def __init__(self, reason: Reason, message: str) -> None:
        self.reason: Reason = reason
        self.message = message


def shortened(text: object, width: int = 60) -> str:
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 3] + "..."
