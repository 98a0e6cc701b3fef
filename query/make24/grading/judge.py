"""The verdict on a final answer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias, Unpack

from make24.files.paths import PathText
from make24.grading.final import NO_SOLUTION, Attempt, final_answer
from make24.grading.playing import value_of
from make24.grading.replies import text_of
from make24.grading.strict import strict_answer
from make24.grading.verdict import Question, Reason, Rejection, Verdict, shortened
from make24.options import rules_and_target, spec_of
from make24_engine.game.cards import Cards, hand_text, readings
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import RuleFlags, Rules

Reply: TypeAlias = str | Iterable[Mapping[str, object]]
"""Text, or chat messages."""

_LONGEST_ECHO = 1000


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
    game, goal = rules_and_target(spec_of(rules, db, **flags), target=target, **flags)
    game, clock, reply, verdicts = (
        with_negation(game, allow_negation),
        Clock(timeout),
        text_of(answer),
        [],
    )
    for hand in dict.fromkeys(map(game.hand, readings(cards, faces))):
        question = Question(hand, goal, game)
        final = answer_in(reply, question, strict=strict)
        verdict = (
            on_claim(question, solvable=is_solvable(question, timeout))
            if final == NO_SOLUTION
            else on_attempt(final, question)
        )
        verdicts.append((verdict, final, question))
        # An expression needs one reading of a joker to be right, and "no solution" needs all.
        if verdict.correct != (final == NO_SOLUTION):
            break
    else:
        verdict, final, question = max(verdicts, key=lambda each: each[0].reason != "wrong_cards")
    return with_steps(verdict, reply, final, question, clock) if steps else verdict


def with_negation(rules: Rules, allow_negation: object) -> Rules:
    return _negating(rules) if allow_negation else rules


@lru_cache(maxsize=64)
def _negating(rules: Rules) -> Rules:
    return rules.changed(ops=f"{rules.ops},neg")


def answer_in(reply: str, question: Question, *, strict: bool) -> Attempt | None:
    return strict_answer(reply, question.target) if strict else final_answer(reply, question)


@lru_cache(maxsize=1 << 16)
def is_solvable(question: Question, timeout: float | None) -> bool:
    from make24_engine.solve import one_solution

    return one_solution(*question, Clock(timeout)) is not None


def on_claim(question: Question, *, solvable: bool) -> Verdict:
    """The verdict on "no solution"."""
    fact = f"{hand_text(question.hand)} {'can' if solvable else 'cannot'} make {question.target}."
    return _verdict("false_unsolvable" if solvable else "correct", fact, "no solution")


def on_attempt(attempt: Attempt | None, question: Question) -> Verdict:
    if attempt is None or attempt.formula is None:
        return _verdict("no_answer", 'Found neither an expression nor "no solution".', None)
    shown = attempt.formula.expression(question)
    try:
        value, steps = value_of([*attempt.steps, attempt.formula], question)
    except Rejection as rejection:
        is_list = attempt.steps and not question.is_played_by(shown)
        listed = "; ".join(
            step.text for step in (*attempt.steps[2 - len(question.hand) :], attempt.formula)
        )
        return _verdict(rejection.reason, rejection.message, listed if is_list else shown)
    shown = "; ".join(step.text for step in steps) if len(steps) > 1 else shown
    if value != question.target:
        return _verdict(
            "wrong_value", f"It makes {shortened(value)}, not {question.target}.", shown
        )
    if any(step.denied for step in steps):
        return _verdict("no_answer", "The answer says itself that it is wrong.", shown)
    return _verdict("correct", f"It makes {value}.", shown)


def with_steps(
    verdict: Verdict, reply: str, final: Attempt | None, question: Question, clock: Clock
) -> Verdict:
    from make24.grading.steps import labelled_steps

    return replace(verdict, steps=labelled_steps(reply, final, question, clock))


def _verdict(reason: Reason, message: str, answer: str | None) -> Verdict:
    if answer is not None:
        shown = shortened(answer, _LONGEST_ECHO)
        answer = shown if shown.isprintable() else "".join(filter(str.isprintable, shown))
    return Verdict(correct=reason == "correct", reason=reason, message=message, answer=answer)
