"""Hands of more than twelve cards: far targets, and many equal cards."""

import random

import pytest

import make24
from commands import run_json
from make24_engine import solve
from make24_engine.game.clock import Clock
from make24_engine.game.expression import parse
from make24_engine.game.peeling import Peeler
from make24_engine.game.search import Search

FLAGS = [{}, {"subsets": True}, {"whole": True}, {"subsets": True, "whole": True}]
# OEIS A071848, from 13 on.
LEAST_MISSING = {13: 2792, 14: 6379, 15: 15_021, 16: 20_870, 17: 48_309}

needs_kernels = pytest.mark.skipif(not solve.has_kernels(), reason="Too slow in Python")


def far_puzzle(size, seed=0):
    chance = random.Random(seed)
    return chance.choices(range(1, 101), k=size), 10**9 + chance.randint(-1000, 1000)


def assert_solves(solution, cards, target, **flags):
    verdict = make24.check(cards, solution, target=target, **flags)
    assert verdict.correct, (solution, verdict.reason)


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("size", [16, 23, 100])
def test_a_far_target_is_made_in_whole_steps(size, flags):
    cards, target = far_puzzle(size)
    solution = make24.solve(cards, target=target, **flags).solution
    assert_solves(solution, cards, target, **flags | {"whole": True})


@pytest.mark.slow
@pytest.mark.parametrize("flags", [{}, {"subsets": True}])
def test_sixteen_cards_never_need_a_wide_search(flags):
    for seed in range(50):
        cards, target = far_puzzle(16, seed)
        peeler = Peeler(tuple(sorted(cards)), make24.Rules(**flags), Clock())
        found = peeler.solution(target, width=2) or peeler.solution(target, width=8)
        assert_solves(str(found), cards, target, **flags)


@pytest.mark.parametrize(
    ("cards", "target", "flags"),
    [
        (range(1, 17), 10**9 + 7, {}),
        (range(1, 17), -(10**9) - 7, {}),
        (range(1, 101), 0, {"whole": True}),
        (range(1, 21), 10**9 + 7, {"ops": "+-*"}),
        (range(1, 21), 10**9 + 7, {"ops": "+-*/^,fact,join"}),
        ([7] * 40, 10**9, {}),
        ([0] * 15 + [1] * 15, 24, {}),
        ([*range(1, 16), 10**18], 10**18 - 12_345, {}),
        ([*range(1, 16), 10**18], 24, {}),
    ],
)
def test_other_large_hands(cards, target, flags):
    solution = make24.solve(cards, target=target, **flags).solution
    assert_solves(solution, cards, target, **flags)
    assert not parse(solution).uses_fraction


def test_a_far_target_from_a_file_from_reach_and_in_sql(tmp_path):
    cards, target = far_puzzle(30)
    solution = make24.solve(cards, target=target).solution
    (tmp_path / "far.txt").write_text(f"{' '.join(map(str, cards))} = {target}\n")
    assert run_json("solve", "--file", tmp_path / "far.txt")[0]["solution"] == solution
    assert make24.reach(cards, targets=target).rows[0].solution == solution
    with make24.open("classic") as db:
        assert db.sql(f"select solve({cards}, {target})").fetchall() == [(solution,)]


def test_an_easy_target_still_takes_the_fewest_cards():
    hand, rules = tuple(range(7, 100, 7)), make24.Rules(subsets=True)
    search = Search(rules)
    for target in (1, 24, 50, 99, 343):
        solution = make24.solve(hand, target=target, rules=rules).solution
        assert len(parse(solution).cards) == len(search.solution(hand, target).cards)


def test_what_peeling_misses_is_not_called_unsolvable():
    hard = [1_000_003 + 7919 * i * i for i in range(16)]
    assert make24.solve(hard, target=10**18 - 11, timeout=0.3).solvable is None
    assert make24.solve(range(1, 17), target=-5, whole=True).solvable is False


@needs_kernels
def test_thirteen_thirteens_need_a_fraction_for_their_least_missing():
    assert make24.solve([13] * 13, target=2792, subsets=True, whole=True).solvable is False
    assert_solves(make24.solve([13] * 13, target=2792).solution, [13] * 13, 2792)


@needs_kernels
@pytest.mark.parametrize("n", LEAST_MISSING)
@pytest.mark.slow_after(2)
def test_the_least_missing_of_equal_cards(n):
    found = make24.reach([n] * n, least_missing=True, subsets=True, whole=True, timeout=None)
    assert found.least_missing == LEAST_MISSING[n]


def whole_values(hand):
    """All that each sub-hand of two kinds of card makes in whole steps, by its two counts."""
    (low, lows), (high, highs) = ((card, hand.count(card)) for card in (hand[0], hand[-1]))
    made = {(0, 0): set(), (1, 0): {low}, (0, 1): {high}}
    for i in range(lows + 1):
        for j in range(highs + 1):
            parts = [(p, q) for p in range(i + 1) for q in range(j + 1) if 0 < p + q < i + j]
            pairs = {(a, b) for p, q in parts for a in made[p, q] for b in made[i - p, j - q]}
            values = made.setdefault((i, j), set())
            for a, b in pairs:
                values |= {a + b, a * b, abs(a - b), a // b if b and a % b == 0 else a + b}
    return made


@needs_kernels
@pytest.mark.parametrize("hand", [(1,) * 12 + (5,) * 2, (0,) * 3 + (2,) * 10, (1,) + (2,) * 12])
@pytest.mark.parametrize("subsets", [False, True])
@pytest.mark.slow_after(2)
def test_two_kinds_of_card_agree_with_a_brute_force(hand, subsets):
    tables, flags = whole_values(hand), {"whole": True, "subsets": subsets}
    made = set().union(*tables.values()) if subsets else tables[max(tables)]
    rows = make24.reach(hand, **flags).rows
    assert [row.target for row in rows] == sorted(made - {0})
    for row in rows[::25]:
        assert_solves(row.solution, hand, row.target, **flags)
    least = min(set(range(1, len(made) + 2)) - made)
    assert make24.reach(hand, least_missing=True, **flags).least_missing == least
    for target in (least, least + 1, max(made) - 1):
        assert make24.solve(hand, target=target, **flags).solvable == (target in made)


@needs_kernels
@pytest.mark.parametrize(
    ("cards", "target", "closest"), [([1] * 12, 1000, 81), ([2] * 14, 10**9, 2**14)]
)
def test_the_closest_to_a_target_beyond_equal_cards(cards, target, closest):
    assert make24.solve(cards, target=target, closest=True).closest == closest
