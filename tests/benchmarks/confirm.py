"""A second opinion on a least missing number, with none of make24's code. It needs gmpy2.

make24 reach CARDS --targets 1..N --format csv | python confirm.py CARDS [--subsets] [--powers]

Each solution given is evaluated. The first target that has none is then searched for in full.
"""

import argparse
import ast
import csv
import re
import sys
from functools import cache
from itertools import combinations
from operator import add, mul, sub, truediv

from gmpy2 import iroot, mpq

BOUND = 10**18
LISTED = 6
"""The most cards for which all values are listed. More are searched backwards from the target."""


def root(value, degree):
    """The positive rational root, if there is one."""
    if value <= 0 or degree >= 64:
        return None
    found = mpq(iroot(value.numerator, degree)[0], iroot(value.denominator, degree)[0])
    return found if found**degree == value else None


def power(base, exponent):
    if base == 0:
        return base if exponent > 0 else None
    if exponent.denominator > 1:
        base = base if base == 1 else root(base, exponent.denominator)
    if base is None or (abs(base) != 1 and abs(exponent.numerator) >= 64):
        return None
    return base**exponent.numerator


def is_small(value):
    return value is not None and max(abs(value.numerator), value.denominator) <= BOUND


def results(a, b):
    found = [a + b, a - b, b - a, a * b, a / b if b else None, b / a if a else None]
    if options.powers:
        return filter(is_small, [*found, power(a, b), power(b, a)])
    return (each for each in found if each is not None)


def splits(cards):
    """Each way to part the cards in two, the fewer first."""
    for size in range(1, len(cards) // 2 + 1):
        for few in combinations(cards, size):
            if 2 * size < len(cards) or few[0] == cards[0]:
                yield few, tuple(card for card in cards if card not in few)


@cache
def values(cards):
    if len(cards) == 1:
        return {mpq(cards[0])}
    pairs = ((a, b) for few, rest in splits(cards) for a in values(few) for b in values(rest))
    return {each for a, b in pairs for each in results(a, b)}


@cache
def as_power(target):
    """Each way to write a value other than 0, 1 and -1 as an integer power."""
    roots = [(root(abs(target), degree), degree) for degree in range(1, 64)]
    signed = [(sign * base, degree) for base, degree in roots if base for sign in (1, -1)]
    ways = [(base, degree) for base, degree in signed if base**degree == target]
    return ways + [(1 / base, -degree) for base, degree in ways]


def partners(a, target):
    """All that can make the target with `a`, and some that cannot."""
    found = {target - a, a - target, target + a}
    if a and target:
        found |= {target / a, a / target, target * a}
    if options.powers and a and abs(target) not in (0, 1):
        for base, degree in as_power(target):
            if degree % a.numerator == 0:
                found.add(power(base, degree / a))
            if abs(a) != 1:
                found |= {mpq(degree, own) for same, own in as_power(a) if same == base}
    return (each for each in found if each is not None and (not options.powers or is_small(each)))


def makes(cards, target):
    if len(cards) <= LISTED:
        return target in values(cards)
    # One side of these can be anything, so no search goes backwards from them. To take them as
    # made can only spoil a proof, never supply one.
    if target == 0 or (options.powers and abs(target) == 1):
        return True
    return any(
        makes(rest, partner)
        for few, rest in splits(cards)
        for a in values(few)
        for partner in partners(a, target)
    )


def value_of(node):
    if isinstance(node, ast.Constant):
        return mpq(node.value)
    operations = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv, ast.Pow: power}
    return operations[type(node.op)](value_of(node.left), value_of(node.right))


def is_solution(text, target):
    used = [int(card) for card in re.findall(r"\d+", text)]
    if not used or len({*used}) < len(used) or not {*used} <= {*options.cards}:
        return False
    tree = ast.parse(text.replace("^", "**"), mode="eval").body
    return (options.subsets or len(used) == len(options.cards)) and value_of(tree) == target


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cards", nargs="+", type=int, help="no two alike")
parser.add_argument("--subsets", action="store_true")
parser.add_argument("--powers", action="store_true")
options = parser.parse_args()
for number, row in enumerate(csv.DictReader(sys.stdin), 1):
    if not is_solution(row["solution"], number):
        break
sizes = range(1 if options.subsets else len(options.cards), len(options.cards) + 1)
hands = (hand for size in sizes for hand in combinations(options.cards, size))
if any(makes(hand, mpq(number)) for hand in hands):
    sys.exit(f"Not confirmed: {number} may have a solution.")
print(f"Confirmed: every number below {number} is made, and {number} is not.")
