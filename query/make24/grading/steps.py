"""Labels each step of a worked answer.

A step names numbers, and not places, so it can fit the table in several ways: 2+2 from 2 2 2 1 in
order, or 8/(1/3) from 1 3 8 1/3. All are followed, and the one that fares best is reported.
"""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from make24.grading.final import Attempt, equations
from make24.grading.playing import (
    Played,
    check_sides,
    dealt,
    readings,
    require_operators,
    whole_lists,
)
from make24.grading.statements import Formula, plays
from make24.grading.tokens import tokens_of
from make24.grading.verdict import Question, Rejection, StepVerdict, shortened
from make24.grading.working import evaluate, postfix_of
from make24.solving.moves import Position, can_win, hand_of
from make24_engine.game.cards import MAX_CARDS, Number, hand_text
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules

_MOST_WAYS = 50


class _Turn(NamedTuple):
    step: Formula
    after: Position
    fault: str | None


class _Line(NamedTuple):
    """One way to read the steps so far."""

    turns: tuple[_Turn, ...]
    table: Position


def labelled_steps(
    reply: str, final: Attempt | None, question: Question, clock: Clock
) -> tuple[StepVerdict, ...]:
    """The reply's equations, or with none, the steps of its final expression, played in order."""
    lines = [_Line((), dealt(question.hand))]
    for step in _steps(reply, final, question):
        if not _sums_up(step, lines[0].table, question):
            lines = _continued(lines, step, question)
    tables = list(dict.fromkeys(turn.after for line in lines for turn in line.turns))
    wins = dict(zip(tables, can_win(tables, question.target, question.rules, clock), strict=True))
    best = min(lines, key=lambda line: sum(wins[turn.after] is False for turn in line.turns))
    return tuple(
        StepVerdict(step.text, fault is None, hand_of(after, question.rules), wins[after], fault)
        for step, after, fault in best.turns
    )


def _steps(reply: str, final: Attempt | None, question: Question) -> list[Formula]:
    steps = equations(reply, question)[:MAX_CARDS]
    if question.rules.subsets:
        has_working = len(steps) > 1
    else:
        has_working = not all(plays(step.expression, question) for step in steps)
    if has_working or not (final and final.formula):
        return steps
    worked = _worked_out(final.formula, question)
    if question.rules.subsets and steps and len(worked) < 2:
        return steps
    sides = [
        [tuple(tokens_of(text, question)[:-1]) for text in step] for step in worked[:MAX_CARDS]
    ]
    return [Formula((step, result), step) for step, result in sides]


def _worked_out(formula: Formula, question: Question) -> list[tuple[str, ...]]:
    """The text and value of each step. To write a negative or a fraction card is no step."""
    worked: list[tuple[str, ...]] = []
    with suppress(Rejection):
        if played := next(whole_lists([formula], question), None):
            with suppress(Rejection):
                evaluate(played.postfix, steps=worked)
            return worked
        evaluate(postfix_of(formula.expression), steps=worked)
    cards = {str(card) for card in question.hand}
    return [
        (text, value)
        for text, value in worked
        if not (value in cards and text.replace(" ", "") == value)
    ]


def _sums_up(step: Formula, table: Position, question: Question) -> bool:
    """Whether it is a whole solution. After 1/2, the step 4/(1/2) only looks like one."""
    if question.rules.subsets or not plays(step.expression, question):
        return False
    with suppress(Rejection):
        ways = _readings(step, table, question.rules.changed(ordered=False))
        return all(_operator_count(way) != 1 for way in ways)
    return True


def _continued(lines: list[_Line], step: Formula, question: Question) -> list[_Line]:
    """The lines in which a step is faultless; else those in which it may at least be taken."""
    taken: list[_Line] = []
    refused: list[_Line] = []
    for turns, table in lines:
        try:
            for after in _tables_after(step, table, question):
                turn = _Turn(step, after, _misstatement(step, table, after, question))
                taken.append(_Line((*turns, turn), after))
        except Rejection as rejection:
            refused.append(_Line((*turns, _Turn(step, table, rejection.message)), table))
        if len(taken) >= _MOST_WAYS:
            break
    faultless = [line for line in taken if line.turns[-1].fault is None]
    different: dict[Position, _Line] = {}
    for line in faultless or taken or refused:
        different.setdefault(line.table, line)
    return list(different.values())[:_MOST_WAYS]


def _tables_after(step: Formula, table: Position, question: Question) -> list[Position]:
    """What a step can leave. If it may not be taken at all, the first reason is raised."""
    rules = question.rules
    tables: list[Position] = []
    rejections: list[Rejection] = []
    for postfix, _, places in _readings(step, table, rules):
        try:
            require_operators(postfix, rules)
            tables.append(_after(table, places, evaluate(postfix, whole=rules.whole), rules))
        except Rejection as rejection:
            rejections.append(rejection)
    if not tables:
        raise rejections[0]
    return tables


def _readings(step: Formula, table: Position, rules: Rules) -> list[Played]:
    """The ways to read a step in the numbers on the table. With none, the fault is raised."""
    if ways := list(readings([step], table, rules)):
        return [way for way in ways if _operator_count(way)] or ways
    numbers = tuple(number for number, _ in table)
    in_any_order = rules.changed(ordered=False)
    if any(readings([step], table, in_any_order)):
        fault = "The cards must stay in the order given."
    elif any(readings([step], dealt(numbers), in_any_order)):
        fault = "Only cards as they were dealt may be joined."
    else:
        fault = f"Its numbers are not among those left: {shortened(hand_text(numbers))}."
    raise Rejection("wrong_cards", fault)


def _operator_count(way: Played) -> int:
    return sum(isinstance(item, str) for item in way.postfix)


def _after(table: Position, used: tuple[int, ...], value: Number, rules: Rules) -> Position:
    """The table with a result in place of its operands. In order, what lay between is lost."""
    if rules.ordered:
        return (*table[: used[0]], (value, False), *table[used[-1] + 1 :])
    return (*(each for place, each in enumerate(table) if place not in used), (value, False))


def _misstatement(
    step: Formula, table: Position, after: Position, question: Question
) -> str | None:
    """What is untrue in a step that may be taken."""
    left = [number for number, _ in after]
    try:
        fractions = [number for number, _ in table if number.denominator > 1]
        check_sides(step, question.rules, fractions, is_step=True)
        if step.left is not None:
            numbers = (tokens_of(word, question)[:-1] for word in step.left.split())
            stated = Counter(evaluate(postfix_of(number)) for number in numbers)
            if stated != Counter(left):
                return f"What is left is {shortened(hand_text(left))}."
    except Rejection as rejection:
        return rejection.message
    return None
