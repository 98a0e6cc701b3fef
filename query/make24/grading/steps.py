"""Labels each step of a worked answer."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from make24.grading.final import Attempt, equations
from make24.grading.parser import evaluate, parse
from make24.grading.playing import check_sides, readings, require_operators
from make24.grading.statements import Formula
from make24.grading.verdict import Question, Rejection, StepVerdict, shortened
from make24.solving.moves import can_win
from make24_engine.game.cards import MAX_CARDS, Number, hand_text
from make24_engine.game.clock import Clock

Table = list[tuple[Number, bool]]
"""The numbers in play, each with whether it is a card as dealt."""


def labelled_steps(
    reply: str, final: Attempt | None, question: Question, clock: Clock
) -> tuple[StepVerdict, ...]:
    """The reply's equations, or with none, the steps of its final expression, played in order."""
    steps = equations(reply, question)[:MAX_CARDS]
    steps = [
        step
        for step in steps
        if question.rules.subsets or not question.is_played_by(step.expression(question))
    ]
    if final and final.formula and not steps[question.rules.subsets :]:
        worked: list[tuple[str, ...]] = []
        with suppress(Rejection):
            evaluate(parse(final.formula.expression(question)), steps=worked)
        # To write a negative or a fraction card is no step.
        worked = [
            sides
            for sides in worked
            if not (sides[1] in map(str, question.hand) and sides[0].replace(" ", "") == sides[1])
        ]
        if len(worked) > 1 or not steps:
            steps = [Formula(" = ".join(sides), sides) for sides in worked[:MAX_CARDS]]
    table: Table = [(card, True) for card in question.hand]
    tables, faults = [], []
    for step in steps:
        table, fault = _played(step, table, question)
        tables.append(table)
        faults.append(fault)
    wins = can_win(tables, question.target, question.rules, clock)
    return tuple(
        StepVerdict(
            step.text, fault is None, question.rules.hand(number for number, _ in table), win, fault
        )
        for step, table, win, fault in zip(steps, tables, wins, faults, strict=True)
    )


def _played(step: Formula, table: Table, question: Question) -> tuple[Table, str | None]:
    """The table after a step, and its fault. One that may not be taken changes nothing."""
    rules, numbers = question.rules, tuple(number for number, _ in table)
    try:
        ways = list(readings([step], question, numbers, rules.changed(subsets=True, ordered=False)))
        if not ways:
            return table, f"Its numbers are not among those left: {shortened(hand_text(numbers))}."
        played = next(
            (way for way in ways if any(isinstance(item, str) for item in way.postfix)), ways[0]
        )
        require_operators(played.postfix, rules)
        value = evaluate(played.postfix, whole=rules.whole)
        taken = [item for item in played.postfix if not isinstance(item, str)]
        after = _without(
            table, Counter(numbers) - Counter(played.left), taken, value, ordered=rules.ordered
        )
    except Rejection as rejection:
        return table, rejection.message
    try:
        check_sides(step, question, is_step=True)
        if step.left is not None and Counter(
            evaluate(parse(word)) for word in step.left.split()
        ) != Counter(number for number, _ in after):
            return after, f"What is left is {shortened(hand_text(number for number, _ in after))}."
    except Rejection as rejection:
        return after, rejection.message
    return after, None


def _without(
    table: Table, spent: Counter[Number], taken: Sequence[object], value: Number, *, ordered: bool
) -> Table:
    """The table with a result in place of the numbers that it spent."""
    numbers, count = [number for number, _ in table], spent.total()
    if Counter(taken) != spent and not spent <= Counter(
        number for number, dealt in table if dealt
    ) + Counter(taken):
        raise Rejection("wrong_cards", "Only cards as they were dealt may be joined.")
    if ordered:
        for at in range(len(table)):
            run = numbers[at : at + count]
            if "".join(map(str, run)) == "".join(map(str, taken)):
                return [*table[:at], (value, False), *table[at + count :]]
        raise Rejection("wrong_cards", "The cards must stay in the order given.")
    rest = []
    for number, dealt in sorted(table, key=lambda each: each[1]):
        spent[number] -= 1
        rest += [(number, dealt)] * (spent[number] < 0)
    return [*rest, (value, False)]
