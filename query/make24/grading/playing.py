"""Plays a list of steps against the cards. An expression alone is a list of one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple, NoReturn

from make24.grading.statements import Formula, Side, is_number, is_result
from make24.grading.taking import MOST_READINGS, as_numeral, as_one_number, dealt, left_by
from make24.grading.tokens import text_in
from make24.grading.verdict import Question, Rejection, shortened
from make24.grading.working import (
    Pointed,
    Postfix,
    evaluate,
    not_allowed,
    postfix_of,
    with_fractions,
)
from make24.solving.moves import Position
from make24_engine.game.cards import Hand, Number, hand_text
from make24_engine.game.expression import is_natural
from make24_engine.game.rules import Rules

# How a negative number or a fraction is written, with # for a whole number.
_WRITTEN = (("#", "neg", "#", "/"), ("#", "#", "/", "neg"), ("#", "#", "/"), ("#", "neg"), ("#",))
_IN_WORKING = (*"+-*/^", "neg")
_STEPS_A_CARD = 4
"""How far back a result may have been stated."""


class Played(NamedTuple):
    """A reading of a list of steps as one expression of the cards."""

    postfix: Postfix
    used: tuple[tuple[int, Number], ...]
    """Each earlier step that it rests on, with the number that its result was written as."""
    places: tuple[int, ...]
    """Where on the table its numbers come from."""


def value_of(steps: Sequence[Formula], question: Question) -> tuple[Number, list[Formula]]:
    """What the last of some formulas makes, and the steps that it rests on, itself included."""
    hand, target, rules = question
    if _needs_no_search(steps, postfix := postfix_of(steps[-1].expression), question):
        require_operators(postfix, rules)
        _require_used(left_by(postfix, hand, (), rules), rules)
        return evaluate(postfix, whole=rules.whole), [*steps]
    steps = with_results_known(steps[-_STEPS_A_CARD * len(hand) - 1 :], hand)
    played = whole_reading(steps, question) or _why_not(steps, question)
    require_operators(played.postfix, rules)
    for at, written in sorted(played.used):
        if (value := check_sides(steps[at], rules, is_step=True)) != written:
            raise _misstated(steps[at].expression, value, written, is_step=True)
    value = evaluate(played.postfix, whole=rules.whole)
    check_sides(steps[-1], rules, is_step=bool(played.used) and value == target)
    rested_on = [*(steps[at] for at, _ in sorted(played.used)), steps[-1]]
    if value == target and any(step.denied for step in rested_on):
        raise Rejection("no_answer", "The answer says itself that it is wrong.")
    return value, rested_on


def _needs_no_search(steps: Sequence[Formula], postfix: Postfix, question: Question) -> bool:
    """Whether it is a bare expression, each of whose numbers can only be one card."""
    hand, _, rules = question
    if len(steps) > 1 or len(steps[0].sides) > 1 or steps[0].denied:
        return False
    if rules.ordered or rules.numeral_operators:
        return rules.hand(item for item in postfix if type(item) is int) == hand
    return all(map(is_natural, hand))


def with_results_known(steps: Sequence[Formula], hand: Hand) -> list[Formula]:
    """The steps, with brackets round each fraction that is a card or an earlier result."""
    known = {*map(str, hand)}
    result = []
    for step in steps:
        expression = with_fractions(step.expression, known)
        worked: list[tuple[str, str]] = []
        with suppress(Rejection):
            evaluate(postfix_of(expression), steps=worked)
        known |= {value for _, value in worked}
        sides = [with_fractions(side, known) for side in step.sides]
        sides[step.sides.index(step.expression)] = expression
        result.append(step._replace(sides=tuple(sides), expression=expression))
    return result


def is_whole_list(steps: Sequence[Formula], question: Question) -> bool:
    """Whether the last formula, with the results that those before it state, plays the cards."""
    with suppress(Rejection):
        steps = with_results_known(steps[-_STEPS_A_CARD * len(question.hand) - 1 :], question.hand)
        played = whole_reading(steps, question)
        return bool(played and played.used)
    return False


def require_operators(postfix: Postfix, rules: Rules) -> None:
    for item in postfix:
        if type(item) is str and item not in rules.operators:
            raise not_allowed(item, rules)


def check_sides(step: Formula, rules: Rules, *, is_step: bool) -> Number:
    """An equation's value. Its working, and a step's result, must be true or rounded."""
    value = evaluate(postfix_of(step.expression))
    place = step.sides.index(step.expression)
    for at, side in enumerate(step.sides):
        text = text_in(side)
        if at == place or text.isalpha() or (is_result(side) and not is_step):
            continue
        postfix = postfix_of(side)
        require_operators([item for item in postfix if item not in _IN_WORKING], rules)
        stated = evaluate(postfix)
        is_rounded = "." in text and (
            -0.1 < stated - value < 0.1 if is_number(side) else at > place
        )
        if stated != value and not is_rounded:
            raise _misstated(step.expression, value, text, is_step=is_step)
    return value


def readings(steps: Sequence[Formula], table: Position, rules: Rules) -> Iterator[Played]:
    """Each way to take the last formula's numbers from the table, or from earlier steps."""
    earlier = {}
    for at, step in enumerate(steps[:-1]):
        with suppress(Rejection):
            earlier[at] = postfix_of(step.expression), _stated(step)
    # Each item to come has the place of its step, as it may use only the steps before that.
    last = [(item, len(steps)) for item in postfix_of(steps[-1].expression)]
    stack = [(last, Played([], (), ()))]
    for _ in range(MOST_READINGS):
        if not stack:
            return
        coming, (done, used, places) = stack.pop()
        operators = [item for item, _ in takewhile(lambda each: type(each[0]) is str, coming)]
        coming, done = coming[len(operators) :], done + operators
        if not coming:
            yield Played(done, used, places)
        for length, number in _numbers_at([item for item, _ in coming[:4]]):
            (first, limit), rest = coming[0], coming[length:]
            for at, (postfix, results) in earlier.items():
                if at < limit and number in results and at not in dict(used):
                    expanded = [(item, at) for item in postfix] + rest
                    stack.append((expanded, Played(done, (*used, (at, number)), places)))
            if length == 1 and not isinstance(first, str):
                ways = reversed([*as_numeral(str(first), places, table, rules)])
                stack += [(rest, Played([*done, first], used, way)) for way in ways]
            if not (isinstance(first, Pointed) and number.denominator == 1):
                ways = reversed([*as_one_number(number, places, table, rules)])
                stack += [(rest, Played([*done, number], used, way)) for way in ways]


def whole_reading(steps: Sequence[Formula], question: Question) -> Played | None:
    """The first reading that uses as many cards as it must."""
    hand, _, rules = question
    ways = readings(steps, dealt(hand), rules)
    return next((each for each in ways if rules.subsets or len(each.places) == len(hand)), None)


def _numbers_at(items: Postfix) -> Iterator[tuple[int, Number]]:
    """The numbers that an expression may begin with, shortest first: 8, and also 8/3."""
    shape = tuple(item if isinstance(item, str) else "#" for item in items)
    for written in reversed(_WRITTEN):
        if shape[: len(written)] == written:
            with suppress(Rejection):
                number = evaluate(items[: len(written)])
                if len(written) == 1 or not is_natural(number):
                    yield len(written), number


def _stated(step: Formula) -> set[Number]:
    """The results that an equation states. One that is rounded stands for the exact one too."""
    numbers = [side for side in step.sides if side is not step.expression and is_number(side)]
    if not numbers or any("." in text_in(side) for side in numbers):
        numbers.append(step.expression)
    return {evaluate(postfix_of(side)) for side in numbers}


def _why_not(steps: Sequence[Formula], question: Question) -> NoReturn:
    """Raise what is wrong with the cards, in the likeliest reading."""
    hand, _, rules = question
    postfix = postfix_of(steps[-1].expression)
    written = ("neg", "/") if len(steps) > 1 or not all(map(is_natural, hand)) else ()
    require_operators([item for item in postfix if item not in written], rules)
    in_any_order = readings(steps, dealt(hand), rules.changed(ordered=False))
    if best := max(in_any_order, key=lambda each: len(each.places), default=None):
        _require_used([card for at, card in enumerate(hand) if at not in best.places], rules)
        raise Rejection("wrong_cards", "The cards must stay in the order given.")
    results: list[Number] = []
    for step in steps[:-1][-len(hand) :]:
        with suppress(Rejection):
            results += _stated(step)
    left_by(postfix, hand, results, rules)
    raise Rejection("wrong_cards", "Its steps do not use each card just once.")


def _require_used(left: Sequence[Number], rules: Rules) -> None:
    if left and not rules.subsets:
        raise Rejection("wrong_cards", f"It leaves {shortened(hand_text(left))} unused.")


def _misstated(expression: Side, value: Number, stated: object, *, is_step: bool) -> Rejection:
    fault = f"{shortened(text_in(expression))} is {shortened(value)}, not {shortened(stated)}."
    return Rejection("illegal_step" if is_step else "wrong_value", fault)
