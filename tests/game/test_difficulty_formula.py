"""The difficulty formula: its order, its range, its levels and its agreement with people."""

import os
from collections import Counter
from itertools import combinations_with_replacement
from pathlib import Path

import pytest

from make24_engine.game.cards import MAX_NUMBER, Hand
from make24_engine.game.difficulty import (
    LEVEL_BOUNDS,
    PUZZLE_WEIGHTS,
    STEP_WEIGHTS,
    difficulty,
    level,
)
from make24_engine.game.expression import parse
from make24_engine.game.rules import Rules
from make24_engine.game.solver import Solver


def score(hand: Hand, target: int = 24) -> float:
    return difficulty(hand, Solver(Rules()).distinct(hand, target))


@pytest.mark.parametrize("hand", [(1, 1, 4, 6), (6, 6, 6, 6), (1, 2, 3, 4), (1, 1, 12, 12)])
def test_beginners_hands_are_easy(hand: Hand) -> None:
    assert level(score(hand)) == "easy"


@pytest.mark.parametrize("hand", [(3, 3, 8, 8), (1, 3, 4, 6), (1, 5, 5, 5), (4, 4, 10, 10)])
def test_famous_teasers_are_hard(hand: Hand) -> None:
    assert level(score(hand)) == "hard"


def test_well_known_hands_are_in_order() -> None:
    assert score((1, 1, 4, 6)) < score((1, 2, 3, 4)) < score((4, 4, 10, 10)) < score((3, 3, 8, 8))


def test_the_worked_example_of_the_docs() -> None:
    assert score((2, 2, 5, 9)) == 63.8


def test_another_solution_makes_a_puzzle_easier() -> None:
    hand = (2, 7, 9, 11)
    one, other = parse("11*2+9-7"), parse("11*(9-7)+2")
    assert difficulty(hand, [one, other]) < min(difficulty(hand, [one]), difficulty(hand, [other]))


def test_fewer_cards_make_a_puzzle_easier() -> None:
    hand = (4, 6, 11, 24)
    one, two, four = (difficulty(hand, [parse(text)]) for text in ("24", "6*4", "24*(11-6-4)"))
    assert one < two < four


def test_large_numbers_do_not_fill_the_scale() -> None:
    assert level(score((1, 1, 1000, 1000), 10**6)) == "easy"
    assert 80 < score((7, 999, 1001, 1234), 1001 * 999 + 1234 - 7) < 95
    assert score((3, MAX_NUMBER - 2, MAX_NUMBER - 1, MAX_NUMBER), 6) < 100


def test_the_sign_of_the_target_does_not_matter() -> None:
    assert score((3, 3, 8, 8), -24) == score((3, 3, 8, 8), 24)


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(whole=True), Rules(subsets=True), Rules(ops="+*"), Rules(ops="/")],
    ids=str,
)
@pytest.mark.slow_after(1)
def test_odd_puzzles_score_within_the_scale(rules: Rules) -> None:
    solver = Solver(rules)
    scores = [
        difficulty(hand, solutions)
        for hand in combinations_with_replacement((0, 1, 3, 1000, MAX_NUMBER), 4)
        for target in (0, 1, 3, -3, 10**6, MAX_NUMBER, -MAX_NUMBER)
        if (solutions := solver.distinct(hand, target))
    ]
    assert len(set(scores)) > 10
    assert all(0 < each < 100 and each == round(each, 1) for each in scores)


def test_a_bound_belongs_to_the_level_above() -> None:
    medium, hard = LEVEL_BOUNDS
    scores = (0, medium - 0.1, medium, hard - 0.1, hard, 100)
    assert list(map(level, scores)) == ["easy", "easy", "medium", "medium", "hard", "hard"]


@pytest.mark.slow
def test_levels_cut_the_classic_game_into_thirds() -> None:
    solver = Solver(Rules())
    levels = Counter(
        level(difficulty(hand, solutions))
        for hand in combinations_with_replacement(range(1, 14), 4)
        if (solutions := solver.distinct(hand, 24))
    )
    assert levels == {"easy": 455, "medium": 453, "hard": 454}


@pytest.mark.slow
def test_the_shipped_formula_is_the_fitted_one_and_agrees_with_people() -> None:
    folder = os.environ.get("MAKE24_REFERENCE")
    if not folder:
        pytest.skip("MAKE24_REFERENCE does not name the folder that holds human_times.csv")
    pytest.importorskip("scipy", reason="fitting the formula needs scipy")
    from calibration import fit_difficulty as calibration

    results = calibration.read_results(Path(folder) / "human_times.csv")
    for agreement in (calibration.cross_validated(results), calibration.held_out(results)):
        assert agreement.failure_rate >= 0.80
        assert agreement.seconds >= 0.65

    weights = calibration.fit(results)
    assert calibration.named(weights) == (STEP_WEIGHTS, PUZZLE_WEIGHTS)
    assert calibration.level_bounds(weights) == LEVEL_BOUNDS

    solver = Solver(Rules())
    shipped = [difficulty(each.hand, solver.distinct(each.hand, 24)) for each in results]
    assert calibration.predict(weights, results).tolist() == shipped
