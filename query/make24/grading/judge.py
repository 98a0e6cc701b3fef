"""The verdict on a final answer."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, Unpack

from make24.grading.final import final_answer
from make24.grading.parser import numbers_in
from make24.grading.replies import reply_in
from make24.grading.solvability import is_solvable
from make24.grading.statements import Formula
from make24.grading.steps import value_of
from make24.grading.verdict import Puzzle, Reason, Rejection, Verdict, shortened
from make24.options import rules_and_target
from make24_engine.game.cards import Cards, hand_text, parse_hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import RuleFlags, Rules

Answer: TypeAlias = str | Iterable[Mapping[str, object]]
"""Text, or chat messages."""

_LONGEST_ECHO = 1000


def check(
    cards: Cards,
    answer: Answer,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    allow_negation: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    **flags: Unpack[RuleFlags],
) -> Verdict:
    """Grade the final answer in a text, or in the assistant's last message of a chat.

    `rules` names a preset, and `ops`, `whole` and `subsets` override it. Only "no solution" takes
    a search, which raises `TimeLimitError` after `timeout` seconds.

    >>> check([3, 3, 8, 8], "Answer: 8 ÷ (3 − 8/3) = 24").correct
    True
    >>> verdict = check([3, 3, 8, 8], "3+3+8+8 = 24")
    >>> verdict.reason, verdict.message
    ('wrong_value', 'It makes 22, not 24.')
    """
    game, goal = rules_and_target(rules, target=target, **flags)
    Clock(timeout)  # A bad timeout is an error whether or not this answer needs a search.
    return grade(answer, Puzzle(parse_hand(cards), goal, game, bool(allow_negation)), timeout)


def grade(answer: object, puzzle: Puzzle, timeout: float | None) -> Verdict:
    final = final_answer(reply_in(answer), puzzle)
    if final.no_solution:
        solvable = is_solvable(puzzle, timeout)
        fact = f"{hand_text(puzzle.hand)} {'can' if solvable else 'cannot'} make {puzzle.target}."
        return _verdict("false_unsolvable" if solvable else "correct", fact, "no solution")
    if final.formula is None:
        return _verdict("no_answer", 'Found neither an expression nor "no solution".', None)
    return _grade_formula(final.formula, final.steps, puzzle)


def _grade_formula(last: Formula, before: Sequence[Formula], puzzle: Puzzle) -> Verdict:
    """It stands alone or ends a list of steps, and dead ends may come before that list."""
    alone = _grade_steps([last], puzzle)
    numbers = numbers_in(last.expression(puzzle))
    if alone.correct or not before:
        return alone
    lengths = range(1, min(len(before), len(puzzle.hand) - 2) + 1)
    lists = [_grade_steps([*before[-length:], last], puzzle) for length in lengths]
    # Where every reading has the wrong cards, the likelier one says how.
    readings = [*reversed(lists), alone]
    if len(numbers) >= len(puzzle.hand) or set(numbers) <= set(puzzle.hand):
        readings.reverse()
    return max(readings, key=lambda verdict: (verdict.correct, verdict.reason != "wrong_cards"))


def _grade_steps(steps: Sequence[Formula], puzzle: Puzzle) -> Verdict:
    answer = "; ".join(step.text for step in steps[:-1]) + "; " * (len(steps) > 1)
    answer += steps[-1].text if answer else steps[-1].expression(puzzle)
    try:
        value = value_of(steps, puzzle)
    except Rejection as rejection:
        return _verdict(rejection.reason, rejection.message, answer)
    if value != puzzle.target:
        return _verdict("wrong_value", f"It makes {shortened(value)}, not {puzzle.target}.", answer)
    if any(step.denied for step in steps):
        return _verdict("no_answer", "The answer says itself that it is wrong.", answer)
    return _verdict("correct", f"It makes {value}.", answer)


def _verdict(reason: Reason, message: str, answer: str | None) -> Verdict:
    if answer is not None:
        shown = shortened(answer, _LONGEST_ECHO)
        answer = shown if shown.isprintable() else "".join(filter(str.isprintable, shown))
    return Verdict(correct=reason == "correct", reason=reason, message=message, answer=answer)
