"""The verdict on a final answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias, Unpack

from make24.arguments import checked
from make24.files.paths import PathText
from make24.grading.final import NO_SOLUTION, Attempt, answer_in
from make24.grading.playing import value_of
from make24.grading.replies import text_of
from make24.grading.statements import plays
from make24.grading.steps import labelled_steps
from make24.grading.tokens import text_in
from make24.grading.verdict import Question, Reason, Rejection, Verdict, shortened
from make24.options import Setup, require_timeout, setup_of
from make24_engine.game.cards import Cards, Hand, Number, hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock, Watch, WatchedClock, carry_on
from make24_engine.game.rules import RuleFlags, Rules

Reply: TypeAlias = str | Iterable[Mapping[str, object]]
"""Text, or chat messages."""

_LONGEST_ECHO = 1000


@dataclass(frozen=True, kw_only=True)
class Grading:
    """How answers are graded. See `check`."""

    allow_negation: bool
    strict: bool
    steps: bool
    timeout: float | None
    watch: Watch = carry_on
    """It can stop the search that "no solution" takes."""

    def __post_init__(self) -> None:
        require_timeout(self.timeout)


@checked
def check(
    cards: Cards,
    answer: Reply,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    faces: str | None = None,
    allow_negation: bool = False,
    strict: bool = False,
    steps: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    **flags: Unpack[RuleFlags],
) -> Verdict:
    """Grade the final answer in a text, or in the assistant's last message of a chat.

    `rules` names a preset, or `db` a database whose rules apply. `strict` reads nothing but the
    last tag or box, and `steps` labels each step. Only those and "no solution" take a search, and
    that one raises `TimeLimitError` after `timeout` seconds.

    >>> check([3, 3, 8, 8], "Answer: 8 ÷ (3 − 8/3) = 24").correct
    True
    >>> verdict = check([3, 3, 8, 8], "3+3+8+8 = 24")
    >>> verdict.reason, verdict.message
    ('wrong_value', 'It makes 22, not 24.')
    """
    setup = setup_of(rules, flags, db=db, target=target, faces=faces)
    grading = Grading(allow_negation=allow_negation, strict=strict, steps=steps, timeout=timeout)
    reply = text_of(answer)
    hands, setup = setup.as_typed(cards)
    return on_reply(reply, hands, setup, grading)


def on_reply(reply: str, hands: Iterable[Hand], setup: Setup, grading: Grading) -> Verdict:
    """`hands` are the readings of the cards: more than one, if there is a joker among them."""
    clock = Clock(grading.timeout)
    rules = with_negation(setup.rules, grading.allow_negation)
    tried = []
    for hand in hands:
        question = Question(hand, setup.target, rules)
        final = answer_in(reply, question, strict=grading.strict)
        solvable = final == NO_SOLUTION and is_solvable(question, grading.timeout, grading.watch)
        verdict = on_attempt(final, question, solvable=solvable)
        # An expression needs one reading to be right, and "no solution" needs all.
        if verdict.correct != (final == NO_SOLUTION):
            break
        tried.append((verdict, final, question))
    else:
        # The most telling verdict is on a reading whose cards the answer uses.
        verdict, final, question = min(tried, key=lambda each: each[0].reason == "wrong_cards")
    return with_steps(verdict, reply, final, question, clock) if grading.steps else verdict


@lru_cache(maxsize=64)
def with_negation(rules: Rules, allow_negation: bool) -> Rules:
    return rules.changed(ops=f"{rules.ops},neg") if allow_negation else rules


@lru_cache(maxsize=1 << 16)
def is_solvable(question: Question, timeout: float | None, watch: Watch = carry_on) -> bool:
    from make24_engine.solve import one_solution

    return one_solution(*question, WatchedClock(timeout, watch)) is not None


def on_attempt(attempt: Attempt | None, question: Question, *, solvable: bool | None) -> Verdict:
    """Only "no solution" is judged by `solvable`."""
    if attempt is None:
        return _verdict("no_answer", 'Found neither an expression nor "no solution".', "")
    if attempt == NO_SOLUTION:
        hand, target = hand_text(question.hand), question.target
        if solvable:
            return _verdict("false_unsolvable", f"{hand} can make {target}.", "no solution")
        return _verdict("correct", f"{hand} cannot make {target}.", "no solution")
    shown = text_in(attempt[-1].expression)
    try:
        value, steps = value_of(attempt, question)
    except Rejection as rejection:
        if len(attempt) > 1 and not plays(attempt[-1].expression, question):
            # It is a list of steps, and to use n cards takes n - 1 of them.
            shown = "; ".join(step.text for step in attempt[-max(len(question.hand) - 1, 2) :])
        return _verdict(rejection.reason, rejection.message, shown)
    if len(steps) > 1:
        shown = "; ".join(step.text for step in steps)
    if value != question.target:
        message = f"It makes {shortened(value)}, not {question.target}."
        return _verdict("wrong_value", message, shown, value)
    return _verdict("correct", f"It makes {value}.", shown, value)


def with_steps(
    verdict: Verdict, reply: str, final: Attempt | None, question: Question, clock: Clock
) -> Verdict:
    return replace(verdict, steps=labelled_steps(reply, final, question, clock))


def _verdict(reason: Reason, message: str, answer: str, value: Number | None = None) -> Verdict:
    shown = "".join(filter(str.isprintable, shortened(answer, _LONGEST_ECHO))) or None
    correct = reason == "correct"
    return Verdict(correct=correct, reason=reason, message=message, answer=shown, value=value)
