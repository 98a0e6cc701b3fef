"""A solution worked out as a person would do it, and the steps that a player could take next."""

from collections.abc import Iterator
from itertools import combinations, permutations

from make24_engine.game.cards import Hand, Number
from make24_engine.game.expression import Expression, combine, is_natural, parse
from make24_engine.game.forms import INVERSE, NEUTRAL, RUN, Member, members
from make24_engine.game.operators import OPERATORS, calculate, magnitude
from make24_engine.game.rules import Rules

_LONGEST_REARRANGED = 5


def arranged(text: str, hand: Hand, rules: Rules) -> Expression:
    """A solution with each run in the order that keeps the numbers whole and small.

    >>> arranged("(13+9)*12/11", (9, 11, 12, 13), Rules()).worked_steps()
    ['13 + 9 = 22', '22 / 11 = 2', '2 * 12 = 24']
    """
    solution = parse(text, hand)
    return solution if rules.ordered else _arranged(solution, rules)


def first_step(solution: Expression) -> Expression | None:
    """A step to start with, which is padding only if all of them are.

    >>> [str(first_step(parse(text))) for text in ("12*1*(5-3)", "(7-7)+6*4")]
    ['5-3', '6*4']
    """
    return _first_real_step(solution) or next(solution.steps(), None)


def next_steps(hand: Hand, rules: Rules) -> Iterator[tuple[str, Hand, Number, int, Hand]]:
    """Each legal step: its operator, operands and value, and its place among the cards not used.

    Where order counts, cards between those that a step takes are lost, if `subsets` lets them be.
    """
    for op in rules.operators:
        arity = OPERATORS[op].arity
        for count in [arity] if arity else range(2, len(hand) + 1):
            for places in (combinations if rules.ordered else permutations)(
                range(len(hand)), count
            ):
                operands = tuple([hand[place] for place in places])
                if rules.ordered:
                    legal = rules.subsets or places[-1] - places[0] < count
                    rest = hand[: places[0]] + hand[places[-1] + 1 :]
                else:
                    legal = not OPERATORS[op].commutes or operands[0] >= operands[1]
                    rest = tuple([card for place, card in enumerate(hand) if place not in places])
                value = (
                    calculate(op, *operands)
                    if legal and (arity or all(map(is_natural, operands)))
                    else None
                )
                if (
                    value is not None
                    and (value,) != operands
                    and (is_natural(value) or not rules.whole)
                ):
                    yield op, operands, value, min(places[0], len(rest)), rest


def _arranged(expression: Expression, rules: Rules) -> Expression:
    run = RUN.get(expression.op)
    parts = members(run, expression) if run in rules.operators else []
    if run is None or not 2 < len(parts) <= _LONGEST_REARRANGED:
        operands = tuple(_arranged(each, rules) for each in expression.operands)
        return expression._replace(operands=operands) if expression.is_step else expression
    parts = [Member(forward, _arranged(operand, rules)) for forward, operand in parts]
    return min(_groupings(run, parts), key=lambda way: _effort(way, run))


def _groupings(run: str, parts: list[Member]) -> Iterator[Expression]:
    """Every way to work a run out, two members at a time, from the left first."""
    if len(parts) == 1:
        yield parts[0].operand
    for i, j in combinations(range(len(parts)), 2):
        a, b = (
            (parts[i], parts[j])
            if parts[i].forward or not parts[j].forward
            else (parts[j], parts[i])
        )
        op = run if a.forward == b.forward else INVERSE[run]
        if calculate(op, a.operand.value, b.operand.value) is not None:
            merged = Member(a.forward, combine(op, a.operand, b.operand))
            yield from _groupings(run, [*parts[:i], merged, *parts[i + 1 : j], *parts[j + 1 :]])


def _effort(way: Expression, run: str) -> tuple[int, Number, list[bool]]:
    steps = list(_run_steps(way, run))
    awkward = sum(not is_natural(step.value) for step in steps)
    return (
        awkward,
        max(magnitude(step.value) for step in steps),
        [bool(_padded(step)) for step in steps],
    )


def _run_steps(expression: Expression, run: str) -> Iterator[Expression]:
    if RUN.get(expression.op) == run:
        for operand in expression.operands:
            yield from _run_steps(operand, run)
        yield expression


def _padded(step: Expression) -> Expression | None:
    """The operand that a step merely passes on, as `x*1`, `x+0` and `x^1` do."""
    if len(step.operands) == 2 and (step.op in RUN or step.op == "^"):
        neutral = NEUTRAL[RUN.get(step.op, "*")].value
        if step.right.value == neutral:
            return step.left
        if step.left.value == neutral and OPERATORS[step.op].commutes:
            return step.right
    return None


def _first_real_step(expression: Expression) -> Expression | None:
    if not expression.is_step:
        return None
    if kept := _padded(expression):
        return _first_real_step(kept)
    return next(filter(None, map(_first_real_step, expression.operands)), expression)
