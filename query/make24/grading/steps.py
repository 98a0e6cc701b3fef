"""Labels each step of a worked answer.

A step names numbers, and not places, so it can fit the table in several ways: 2+2 from 2 2 2 1 in
order, or 8/(1/3) from 1 3 8 1/3. All are followed, and the one that fares best is reported.
"""

from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from make24.grading import playing
from make24.grading.final import Attempt
from make24.grading.replies import last_turn, without_reasoning
from make24.grading.statements import Formula, plays, statements
from make24.grading.taking import ONLY_DEALT, dealt
from make24.grading.tokens import tokens_of
from make24.grading.verdict import Question, Rejection, StepVerdict, shortened
from make24.grading.working import evaluate, postfix_of
from make24.solving.moves import Position, can_win, hand_of
from make24_engine.game.cards import MAX_CARDS, hand_text
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules

_MOST_WAYS = 50


class _Turn(NamedTuple):
    step: Formula
    after: Position
    fault: str | None
    is_refused: bool = False


_Lines: TypeAlias = dict[Position, tuple[_Turn, ...]]
"""The ways to read the steps so far, by the table that each leaves."""


def labelled_steps(
    reply: str, final: Attempt | None, question: Question, clock: Clock
) -> tuple[StepVerdict, ...]:
    """The reply's equations, or with none, the steps of its final expression, played in order."""
    hand, target, rules = question
    lines: _Lines = {dealt(hand): ()}
    for step in playing.with_results_known(_steps(reply, final, question), hand):
        if not _sums_up(step, next(iter(lines)), question):
            lines = _continued(lines, step, rules)
    tables = list(dict.fromkeys(turn.after for line in lines.values() for turn in line))
    wins = dict(zip(tables, can_win(tables, target, rules, clock), strict=True))
    best = min(lines.values(), key=lambda line: sum(wins[turn.after] is False for turn in line))
    return tuple(
        StepVerdict(step.text, fault is None, hand_of(after, rules), wins[after], fault)
        for step, after, fault, _ in best
    )


def _steps(reply: str, final: Attempt | None, question: Question) -> list[Formula]:
    steps = _equations(without_reasoning(last_turn(reply)), question)
    if question.rules.subsets:
        has_working = len(steps) > 1
    else:
        has_working = not all(plays(step.expression, question) for step in steps)
    if has_working or not final:
        return steps
    worked = _equations("; ".join(_worked_out(final[-1], question)), question)
    return steps if question.rules.subsets and steps and len(worked) < 2 else worked


def _equations(text: str, question: Question) -> list[Formula]:
    formulas = [each for each in statements(text, question) if isinstance(each, Formula)]
    equations = [each for each in formulas if len(each.sides) > 1 and each.calculates(question)]
    return equations[:MAX_CARDS]


def _worked_out(formula: Formula, question: Question) -> list[str]:
    """An equation for each step. To write a negative or a fraction card is no step."""
    worked: list[tuple[str, str]] = []
    played = None
    with suppress(Rejection):
        (formula,) = playing.with_results_known([formula], question.hand)
        played = playing.whole_reading([formula], question)
        evaluate(played.postfix if played else postfix_of(formula.expression), steps=worked)
    cards = () if played else [(str(card), str(card)) for card in question.hand]
    return [
        f"{text} = {value}" for text, value in worked if (text.replace(" ", ""), value) not in cards
    ]


def _sums_up(step: Formula, table: Position, question: Question) -> bool:
    """Whether it is a whole solution. After 1/2, the step 4/(1/2) only looks like one."""
    if question.rules.subsets or not plays(step.expression, question):
        return False
    with suppress(Rejection):
        ways = _readings(step, table, question.rules.changed(ordered=False))
        return all(_operator_count(way) != 1 for way in ways)
    return True


def _continued(lines: _Lines, step: Formula, rules: Rules) -> _Lines:
    """The lines in which a step is faultless; else those in which it may at least be taken."""
    longer = []
    for table, line in lines.items():
        try:
            longer += [
                (*line, _turn(step, way, table, rules)) for way in _readings(step, table, rules)
            ]
        except Rejection as rejection:
            longer.append((*line, _Turn(step, table, rejection.message, is_refused=True)))
    faultless = [line for line in longer if line[-1].fault is None]
    taken = [line for line in longer if not line[-1].is_refused]
    different: _Lines = {}
    for line in faultless or taken or longer:
        different.setdefault(line[-1].after, line)
    return dict(islice(different.items(), _MOST_WAYS))


def _turn(step: Formula, way: playing.Played, table: Position, rules: Rules) -> _Turn:
    """A step that is refused leaves the table as it was. One that only misstates is taken."""
    after = table
    try:
        playing.require_operators(way.postfix, rules)
        result = evaluate(way.postfix, whole=rules.whole), False
        if rules.ordered:  # What lay between its numbers is lost.
            after = (*table[: way.places[0]], result, *table[way.places[-1] + 1 :])
        else:
            after = (*(each for at, each in enumerate(table) if at not in way.places), result)
        playing.check_sides(step, rules, is_step=True)
        left = [number for number, _ in after]
        stated = [evaluate(postfix_of(tokens_of(word)[:-1])) for word in step.left]
    except Rejection as rejection:
        return _Turn(step, after, rejection.message, is_refused=after is table)
    if stated and Counter(stated) != Counter(left):
        return _Turn(step, after, f"What is left is {shortened(hand_text(left))}.")
    return _Turn(step, after, None)


def _readings(step: Formula, table: Position, rules: Rules) -> list[playing.Played]:
    """The ways to read a step in the numbers on the table. With none, the fault is raised."""
    if ways := list(islice(playing.readings([step], table, rules), _MOST_WAYS)):
        return [way for way in ways if _operator_count(way)] or ways
    numbers = tuple(number for number, _ in table)
    in_any_order = rules.changed(ordered=False)
    if any(playing.readings([step], table, in_any_order)):
        fault = "The cards must stay in the order given."
    elif any(playing.readings([step], dealt(numbers), in_any_order)):
        fault = ONLY_DEALT
    else:
        fault = f"Its numbers are not among those left: {shortened(hand_text(numbers))}."
    raise Rejection("wrong_cards", fault)


def _operator_count(way: playing.Played) -> int:
    return sum(isinstance(item, str) for item in way.postfix)
