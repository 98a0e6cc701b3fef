"""The compiled second method against a brute force: it must miss nothing, and seldom cry wolf."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pyarrow as pa
import pytest

import brute_force
import make24
from make24_engine.game.arithmetic import size_bound
from make24_engine.game.expression import parse, solves
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.verifier import screen
from make24_engine.verifier.claims import Claims
from make24_engine.verifier.screen import screen_solutions, screen_verdicts
from random_games import random_games, seeds

POOLS = [range(4), range(10), range(1, 14), [0, 1, 2, 4, 9, 11, 12, 16, 21], range(-4, 5)]
LARGE = [[2, 3, 19, 59], [1, 2, 31, 999_983, 10**5]]
FIRST_ROW = np.array([0])


def claims(hand, rules, targets, texts=None, needs_fraction=False):
    texts = texts or [None] * len(targets)
    puzzles = {
        "solvable": pa.array([text is not None for text in texts]),
        "solution": pa.array(texts, pa.string()),
        "needs_fraction": pa.array([needs_fraction] * len(texts)),
    }
    return Claims(rules, np.array([hand]), np.array(targets), puzzles, {})


def refuted(claimed):
    found = screen_verdicts(claimed, claimed.denied_rows())
    assert not found.untried
    return {int(claimed.targets[row]) for row in found.suspect}


def accepts(text, hand, target, rules):
    either = (claims(hand, rules, [target], [text], fraction) for fraction in (False, True))
    return any(not screen_solutions(each, FIRST_ROW).suspect for each in either)


@seeds(12, 100)
@pytest.mark.slow_after(4)
def test_it_refutes_just_the_false_verdicts(seed):
    for hand, rules, chance in random_games(seed, POOLS + LARGE):
        made = brute_force.made(hand, rules)
        far = [target for target in made if abs(target) <= brute_force.LIMIT]
        many = sorted({*range(-30, 31), *far, *(target - 1 for target in far)})
        if size_bound(hand, rules) > brute_force.LIMIT:
            assert screen_verdicts(claims(hand, rules, [0]), FIRST_ROW).untried == [0]
            continue
        # One target at a time is searched for with shorter lists than many are.
        for targets in [many, *([target] for target in [0, *chance.sample(many, 20)])]:
            assert refuted(claims(hand, rules, targets)) == made.keys() & targets, (hand, rules)
            fractional = claims(hand, rules, targets, ["any"] * len(targets), needs_fraction=True)
            whole = {target for target, merit in made.items() if not merit[0]}
            assert refuted(fractional) == whole & {*targets}, (hand, rules)


@seeds(12, 100)
@pytest.mark.slow_after(4)
def test_it_bears_out_just_the_true_claims_that_have_no_solution(seed):
    for hand, rules, chance in random_games(seed, POOLS + LARGE):
        made = brute_force.made(hand, rules)
        many = sorted({*range(-30, 31), *(each for each in made if abs(each) <= brute_force.LIMIT)})
        for targets in [many, *([target] for target in [0, *chance.sample(many, 20)])]:
            puzzles = {"solvable": pa.array([True] * len(targets))}
            claimed = Claims(rules, np.array([hand]), np.array(targets), puzzles, {})
            found = screen_solutions(claimed, claimed.solvable_rows())
            assert {targets[row] for row in found.suspect + found.untried} >= {*targets} - {*made}
            assert not {targets[row] for row in found.suspect} & {*made}, (hand, rules)
            assert not found.untried or size_bound(hand, rules) > brute_force.LIMIT


@seeds(10, 100)
def test_it_agrees_with_the_kernels_on_larger_hands(seed):
    chance = random.Random(seed)
    rules = Rules(
        ops=chance.choice(["+-*/"] * 4 + ["+*", "-/", "*/", "+-", "-*"]),
        whole=chance.random() < 0.4,
        subsets=chance.random() < 0.3,
        ordered=chance.random() < 0.3,
    )
    pool = chance.choice([[0, 0, 1, 2], [1, 1, 2, 7], [-3, 0, 2, 5], range(1, 30)])
    hand = rules.hand(chance.choices(pool, k=chance.choice([5, 5, 6, 6, 7])))
    targets = sorted({0, *chance.sample(range(-60, 400), 40), *chance.sample(range(10**5), 10)})
    rows = make24.reach(hand, targets=targets, rules=rules, progress=False).rows
    made = {row.target for row in rows if row.solvable}
    assert refuted(claims(hand, rules, targets)) == made
    for target in targets[::3]:
        assert refuted(claims(hand, rules, [target])) == made & {target}


def test_a_sum_may_pass_64_bits_before_it_cancels():
    hand, target = (916993876720759868, 7000021, 934028856018560552, 11000033, 77), 16625084760804
    text = "({}/{}+{}/{})*{}".format(*hand)
    assert (Fraction(*hand[:2]) + Fraction(*hand[2:4])) * 77 == target
    assert accepts(text, hand, target, Rules(ordered=True))
    assert not accepts(text, hand, target + 1, Rules(ordered=True))


def test_a_hand_with_too_many_values_is_left_to_python(monkeypatch):
    unsolvable = claims((2, 3, 5, 7, 11), Rules(ops="+-*/^"), [24, 10**6 + 3])
    assert refuted(unsolvable) >= {24}
    monkeypatch.setattr(screen, "_FIRST_VALUES", 2**4)
    assert refuted(unsolvable) >= {24}
    monkeypatch.setattr(screen, "_MOST_VALUES", 2**8)
    assert screen_verdicts(unsolvable, np.arange(2)).untried == [0, 1]


def test_it_stops_when_its_steps_are_spent():
    found = screen_verdicts(claims((1, 2, 3, 4, 5, 6), Rules(), [24]), FIRST_ROW, steps=70)
    assert (found.suspect, found.steps_left < 0) == ([], True)


def slips(text, chance):
    """Texts that are a letter or two from a solution."""
    for at, letter in product(range(len(text) + 1), chance.sample("()+-*/^!0123456789", 5)):
        yield text[:at] + letter + text[at:]
        yield text[:at] + letter + text[at + 1 :]
    for at in range(len(text)):
        yield text[:at] + text[at + 1 :]
        yield text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]


@seeds(12, 100)
@pytest.mark.slow
def test_it_accepts_no_text_that_python_refuses(seed):
    accepted = 0
    for hand, rules, chance in random_games(seed, POOLS):
        made = [target for target in brute_force.made(hand, rules) if abs(target) < 1000]
        for target in chance.sample(made, min(len(made), 3)):
            text = str(Search(rules).solution(hand, target))
            one_reading = not {"join", "neg"} & {*rules.operators}
            assert accepts(text, hand, target, rules) or not one_reading, (text, hand, rules)
            stricter = [
                rules.changed(whole=True),
                rules.changed(subsets=False),
                Rules(ordered=True),
            ]
            for slip, game in [*product(slips(text, chance), [rules]), *product([text], stricter)]:
                if accepts(slip, hand, target, game):
                    assert solves(parse(slip), hand, target, game), (slip, hand, game)
                    accepted += 1
    assert accepted > 10


@pytest.mark.parametrize(
    "text",
    ["", "(" * 100_000, "sqrt", "6*4)", "06*4", "6*4 ", "6×4", "24"],
    ids=lambda text: text[:9],
)
def test_it_refuses_what_is_no_solution(text):
    assert accepts("6*4", (4, 6), 24, Rules())
    assert not accepts(text, (4, 6), 24, Rules())
