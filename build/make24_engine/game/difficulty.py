"""How hard people find a four-card puzzle, from 0 to 100.

Each solution has a cost, the sum of what its steps cost. Cheap solutions, and many of them, make
a puzzle easy; so do repeated cards and 1s. `tests/calibration/fit_difficulty.py` fits the weights.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from make24_engine.game.cards import Hand, Number
from make24_engine.game.expression import Expression
from make24_engine.game.operators import magnitude


class StepTerms(NamedTuple):
    """What makes a step hard to think of: how much a step has of each, or the weight of each."""

    off_target: float
    """Its value is not the target."""
    non_factor: float
    """Its value is neither 0 nor a whole number that divides the target."""
    fraction: float
    """Its value is a fraction."""
    switches: float
    """Its operands that are steps of the other kind, + − against × ÷. Neither step is trivial."""
    hidden_factor: float
    """It is a multiplication, not trivial, whose first factor must be worked out."""
    size: float
    """For a × or ÷ that is not trivial, log10 of the largest of its three numbers."""


class PuzzleTerms(NamedTuple):
    """What makes a puzzle hard: how much a puzzle has of each, or the weight of each."""

    base: float
    """Always 1."""
    effort: float
    """The costs of all its solutions, taken together."""
    different_cards: float
    """How many different values the hand holds."""
    trivial_cards: float
    """How many of its cards are 0 or 1."""


STEP_WEIGHTS = StepTerms(
    off_target=0.91,
    non_factor=0.53,
    fraction=0.87,
    switches=0.84,
    hidden_factor=0.43,
    size=0.33,
)
PUZZLE_WEIGHTS = PuzzleTerms(base=-3.64, effort=0.73, different_cards=0.41, trivial_cards=-0.63)

SCORED_SIZE = 4
"""Only hands of this many cards get a score: the players' data are for those alone."""

SIZE_LIMIT = 10**6
"""Larger numbers count as this one, so that size alone cannot fill the scale."""

LEVEL_BOUNDS = (40.3, 57.2)
"""The scores that cut the solvable hands of the classic game into thirds."""


def difficulty(hand: Hand, solutions: Sequence[Expression]) -> float:
    """The score of a solvable puzzle, given its distinct solutions. Higher is harder.

    >>> from make24_engine.game.expression import parse
    >>> difficulty((1, 1, 4, 6), [parse("6*4*1*1")])
    3.4
    >>> difficulty((3, 3, 8, 8), [parse("8/(3-8/3)")])
    91.1
    """
    terms = puzzle_terms(hand, effort([cost(solution) for solution in solutions]))
    return round(100 / (1 + math.exp(-_weighted(terms, PUZZLE_WEIGHTS))), 1)


def level(score: float) -> str:
    """The third of the classic game in which a score falls.

    >>> level(10.0), level(50.0), level(90.0)
    ('easy', 'medium', 'hard')
    """
    medium, hard = LEVEL_BOUNDS
    return "easy" if score < medium else "medium" if score < hard else "hard"


def puzzle_terms(hand: Hand, effort: float) -> PuzzleTerms:
    return PuzzleTerms(
        base=1,
        effort=effort,
        different_cards=len(set(hand)),
        trivial_cards=sum(magnitude(card) in (0, 1) for card in hand),
    )


def effort(costs: Sequence[float]) -> float:
    """The cost of finding any one solution: the lowest cost, less a little for each other way.

    >>> [round(effort(costs), 2) for costs in ([3], [3, 6], [3, 3])]
    [3.0, 2.95, 2.31]
    """
    return -math.log(sum(math.exp(-each) for each in costs))


def cost(solution: Expression) -> float:
    return sum(_weighted(terms, STEP_WEIGHTS) for terms in solution_terms(solution))


def solution_terms(solution: Expression) -> list[StepTerms]:
    """The terms of each step. A card alone has no step, and so costs nothing."""
    return [step_terms(step, magnitude(solution.value)) for step in solution.steps()]


def step_terms(step: Expression, target: Number) -> StepTerms:
    value = magnitude(step.value)
    fraction = value.denominator > 1
    worked = [each for each in step.operands if each.is_step and not is_trivial(each)]
    largest = max(1, value, magnitude(step.left.value), magnitude(step.right.value))
    counts = not is_trivial(step)
    return StepTerms(
        off_target=value != target,
        non_factor=fraction or (value != 0 and target % value != 0),
        fraction=fraction,
        switches=sum(_scales(each) != _scales(step) for each in worked) if counts else 0,
        hidden_factor=counts and step.op == "*" and step.left.is_step,
        size=math.log10(min(largest, SIZE_LIMIT)) if counts and _scales(step) else 0,
    )


def is_trivial(step: Expression) -> bool:
    """Whether a step takes no arithmetic: `a*1`, `a/1`, `a-a`, `a/a`, or an operand is 0.

    >>> from make24_engine.game.expression import parse
    >>> [is_trivial(parse(text)) for text in ("7*1", "7/7", "7+0", "7+1", "1/7")]
    [True, True, True, False, False]
    """
    left, right = magnitude(step.left.value), magnitude(step.right.value)
    return (
        0 in (left, right)
        or (_scales(step) and right == 1)
        or (step.op in ("-", "/") and step.left.value == step.right.value)
    )


def _scales(step: Expression) -> bool:
    return step.op in ("*", "/")


def _weighted(terms: Sequence[float], weights: Sequence[float]) -> float:
    return sum(term * weight for term, weight in zip(terms, weights, strict=True))
