"""Seeded hands under random mixes of all the rules."""

import random
from fractions import Fraction

import pytest

from make24_engine.game.rules import Rules

OPERATORS = ["+", "-", "*", "/", "^", "fact", "dfact", "sqrt", "neg", "join", "dot", "dot,recur"]
FRACTIONS = [Fraction(1, 2), Fraction(1, 4), Fraction(8, 3), Fraction(-3, 2), Fraction(9, 4)]
POOLS = [
    range(5),
    range(10),
    range(1, 14),
    [1, 2, 4, 9, 11, 12, 16, 21],
    range(-4, 5),
    [-9, -2, -1, 2, 3, 4, 6],
    [1, 2, 3, 4, 8, -3, *FRACTIONS],
]


def seeds(quick, slow):
    late = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, slow)]
    return pytest.mark.parametrize("seed", [*range(quick), *late])


def random_games(seed, pools=POOLS, games=10):
    """Hands with their rules. Four cards get fewer operators, for the brute force's sake."""
    chance = random.Random(seed)
    for _ in range(games):
        size = chance.choice([1, 2, 2, 3, 3, 3, 3, 4, 4, 4])
        ops = chance.sample(OPERATORS, chance.randint(2, {3: 7, 4: 4}.get(size, 12)))
        rules = Rules(
            ops=",".join(ops),
            whole=chance.random() < 0.25,
            subsets=chance.random() < 0.25,
            ordered=chance.random() < 0.35,
        )
        yield rules.hand(chance.choices(chance.choice(pools), k=size)), rules, chance
