"""The join against a search of each hand, and against counts from other programs."""

import random

import numpy as np
import pytest

import make24
from make24_engine.builder.plan import make_plan
from make24_engine.columns import flags_of
from make24_engine.driver.joins import Verdicts
from make24_engine.solve import GameSolver, deal
from make24_engine.spec import make_spec


def searched(spec, hands):
    solved = GameSolver.for_draws(spec).solve(hands, np.array([spec.target_values]))
    flags = np.concatenate([flags_of(each.puzzles["solvable"]) for each in solved])
    return flags.reshape(len(hands), -1)


def random_game(chance):
    size = chance.choice([4, 5])
    values = chance.sample(range(chance.choice([10, 30, 200])), chance.randint(5, 10))
    if chance.random() < 0.5:
        values += [0, 1]
    deck = [value for value in set(values) for _ in range(chance.choice([1, 1, 2, 4]))]
    return make_spec(
        size=size,
        targets=[0, 1, *chance.sample(range(2, 1000), 3), chance.choice(values)],
        whole=chance.random() < 0.4,
        solutions="none",
        **chance.choice([{"range": sorted(set(values))}, {"deck": deck}]),
    )


@pytest.mark.slow_after(25)
@pytest.mark.parametrize("seed", range(300))
def test_any_range_of_hands_is_decided_as_a_search_decides_it(seed):
    chance = random.Random(seed)
    spec = random_game(chance)
    assert make_plan(spec).method.joins
    first, last = sorted(chance.choices(range(spec.hands), k=2))
    for hand_ids in (range(spec.hands), range(first, last + 1), range(last, last + 1)):
        hands, _ = deal(spec, hand_ids)
        assert np.array_equal(Verdicts(spec, hand_ids).of(hands), searched(spec, hands)), spec


def test_near_fractions_are_told_apart_up_to_the_largest_cards_that_are_joined():
    spec = make_spec(size=4, range="1..2,3654..3660", targets="1..2,24", solutions="none")
    assert make_plan(spec).method.joins
    hands, _ = deal(spec, range(spec.hands))
    assert np.array_equal(Verdicts(spec, range(spec.hands)).of(hands), searched(spec, hands))


@pytest.mark.parametrize("whole", [False, True])
def test_cards_whose_fractions_a_double_could_confuse_are_not_joined(whole):
    spec = make_spec(size=4, range="1..2,4000", whole=whole, solutions="none")
    assert not make_plan(spec).method.joins


@pytest.mark.parametrize(
    ("flags", "solvable"),
    [
        ({"range": "1..13"}, 1362),
        ({"range": "0..13"}, 1525),
        ({"range": "1..13", "whole": True}, 1346),
        ({"range": "1..13", "targets": 0}, 1625),
        ({"range": "1..13", "size": 5}, 6104),
        pytest.param({"range": "1..100"}, 722_562, marks=pytest.mark.slow),
        pytest.param({"range": "1..40", "size": 5}, 1_018_796, marks=pytest.mark.slow),
    ],
)
def test_joined_builds_have_the_known_counts(flags, solvable, tmp_path):
    with make24.build(out=tmp_path / "game", solutions="none", progress=False, **flags) as db:
        assert make_plan(db.spec).method.joins
        assert db.sql("select count(*) from puzzles where solvable").fetchall() == [(solvable,)]
