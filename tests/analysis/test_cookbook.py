"""Each answer in the cookbook of docs/sql.md, worked out again with no SQL."""

import csv
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np
import pytest

import brute_force
import make24
from make24_engine.game.clock import Clock
from make24_engine.solve import one_solution
from places import ROOT

COOKBOOK = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
HANDS = list(combinations_with_replacement(range(1, 14), 4))
RULES = make24.Rules()

pytestmark = pytest.mark.slow


def shown(question):
    """The rows of the last result under a heading, each as its words."""
    section = COOKBOOK.partition(f"### {question}")[2].partition("\n### ")[0]
    lines = section.rpartition("\n$ ")[2].split("```")[0].splitlines()
    return [line.split() for line in lines if not line.startswith("> ")][2:]


def words(*rows):
    return [" ".join(map(str, row)).split() for row in rows]


@cache
def made():
    return {hand: brute_force.made(hand, RULES) for hand in HANDS}


def deals(hand, copies=lambda card: 4):
    return prod(comb(copies(card), count) for card, count in Counter(hand).items())


def test_deals_and_cards():
    solvable = sum(deals(hand) for hand in HANDS if 24 in made()[hand])
    assert shown("How often") == words(
        (solvable, comb(52, 4), round(100 * solvable / comb(52, 4), 2))
    )
    holding = {
        card: [24 in made()[hand] for hand in HANDS if card in hand] for card in range(1, 14)
    }
    shares = sorted((round(100 * sum(each) / len(each), 1), card) for card, each in holding.items())
    assert shown("Which card hurts") == words(*(row[::-1] for row in shares[:3]))
    mine = [(1, 2, 7, 13), (1, 5, 5, 5), (11, 11, 11, 11)]
    assert [row[5] == "true" for row in shown("Which of my own")] == [
        24 in made()[each] for each in mine
    ]


def test_solutions():
    trees = {hand: brute_force.solutions(hand, 24, RULES) for hand in HANDS}
    classes = {
        hand: {brute_force.class_of(brute_force.form(t)) for t in trees[hand]} for hand in HANDS
    }
    most = sorted(HANDS, key=lambda hand: -len(classes[hand]))[:4]
    assert shown("Which hands have the most") == words(
        *((*hand, len(classes[hand])) for hand in most)
    )
    single = [hand for hand in HANDS if len(classes[hand]) == 1]
    assert [row[:4] + row[5:] for row in shown("Which hands have just one")] == words(
        *((*hand, len(single)) for hand in single[:3])
    )
    steps = {hand: list(map(brute_force.steps_of, trees[hand])) for hand in HANDS if trees[hand]}
    needing = [
        hand for hand in steps if all("/" in [step[1] for step in each] for each in steps[hand])
    ]
    assert shown("Which hands need division") == words([len(needing)])
    whole = [hand for hand in steps if (False, 4, 0) in map(brute_force.merit, trees[hand])]
    scores = {hand: make24.solve(hand, forms=True).difficulty for hand in whole}
    hardest = sorted(whole, key=lambda hand: -scores[hand])[:3]
    assert [row[:4] + row[5:] for row in shown("Which puzzles are hardest")] == words(
        *((*hand, scores[hand]) for hand in hardest)
    )


def test_the_figures_of_independent_programs():
    assert shown("Which shapes")[0] == ["(n+n-n)*n", "283", "46"]
    rescued = {"fact": 407, "sqrt": 311, "subsets": 202, "join": 100, "pow": 54}
    # Where there is a + and a -, negation makes no positive number that they do not.
    assert shown("Which rule rescues") == words(*rescued.items(), ("neg", 0))
    misses = dict(shown("How far are"))
    assert [misses[by] for by in ("1", "2", "3", "11")] == ["744561", "100767", "36158", "104889"]
    assert "\npercent\n  99.79\n" in (ROOT / "docs" / "games.md").read_text(encoding="utf-8")


def test_what_nothing_rescues():
    words_of_ops = ("fact", "sqrt", "join", "pow", "neg")
    looser = [RULES.changed(subsets=True), *(make24.Rules(ops=f"+-*/,{op}") for op in words_of_ops)]

    def is_rescued(hand):
        # Brute force is slow under these rules, so it only checks the solutions that there are.
        for rules in looser:
            if text := one_solution(hand, 24, rules, Clock()):
                assert list(brute_force.readings(text, hand, 24, rules))
                return True
        return any(24 in brute_force.made(hand, rules) for rules in looser)

    lost = [hand for hand in HANDS if not make24.solve(hand).solvable and not is_rescued(hand)]
    assert shown("Which hands does nothing") == words(*((*hand, len(lost)) for hand in lost[:4]))


def test_accuracy_by_difficulty():
    table = COOKBOOK.partition("```csv file=results.csv\n")[2].partition("```")[0]
    marks = defaultdict(list)
    for row in csv.DictReader(table.splitlines()):
        band = int(make24.solve(row["cards"]).difficulty // 50 * 50)
        marks[row["model"], band].append(make24.check(row["cards"], row["reply"]).correct)
    assert shown("How does a model") == words(
        *((*group, sum(each) / len(each)) for group, each in sorted(marks.items()))
    )


def test_targets():
    counts = Counter(target for each in made().values() for target in each if 1 <= target <= 100)
    assert shown("Which target is best") == words(*counts.most_common(3))
    places = {
        target: 1 + sum(n > counts[target] for n in counts.values()) for target in (12, 24, 36)
    }
    assert shown("Where does 24 stand") == words(
        *((t, counts[t], place) for t, place in places.items())
    )
    misses = {hand: min({*range(1, 102)} - each.keys()) for hand, each in made().items()}
    assert shown("What is the first target") == words([misses[1, 2, 3, 4]])
    best = sorted(HANDS, key=lambda hand: (-misses[hand], " ".join(map(str, hand))))[:3]
    assert shown("Which hands count highest") == words(
        *((*hand, misses[hand] - 1) for hand in best)
    )
    both = Counter((24 in each, 10 in each) for hand, each in made().items() if hand[-1] <= 9)
    assert shown("How do two games") == words(
        *((str(a).lower(), str(b).lower(), n) for (a, b), n in sorted(both.items()))
    )


def test_countdown():
    @cache
    def values(cards):
        found = [np.array(cards)]
        for size in range(1, len(cards) // 2 + 1):
            for small in set(combinations(cards, size)):
                rest = values(tuple((Counter(cards) - Counter(small)).elements()))
                a, b = (each.ravel() for each in np.broadcast_arrays(values(small)[:, None], rest))
                quotient = np.maximum(a, b) / np.minimum(a, b)
                whole = quotient.astype(int)
                found += [rest, a + b, abs(a - b), a * b, whole[whole == quotient]]
        every = np.concatenate(found)
        if len(cards) < 6:
            return np.unique(every[every > 0])
        return (np.flatnonzero(np.bincount(every[every < 1000])[100:]) + 100).tolist()

    hands = set(combinations(sorted([*range(1, 11), *range(1, 11), 25, 50, 75, 100]), 6))
    counts = Counter(target for hand in hands for target in values(hand))
    assert shown("Which Countdown targets") == words(*counts.most_common()[:-3:-1])
    won, dealt = Counter(), Counter()
    for hand in hands:
        large, ways = sum(card > 10 for card in hand), deals(hand, lambda card: 1 + (card <= 10))
        won[large] += ways * len(values(hand))
        dealt[large] += ways * 900
    assert shown("How many large") == words(
        *((n, round(100 * won[n] / dealt[n], 1)) for n in range(5))
    )
