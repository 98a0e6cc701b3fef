"""A second opinion on a least missing number, with none of make24's code. It needs gmpy2.

make24 reach CARDS --targets 1..N --format csv | python confirm.py CARDS [FLAGS]

Each solution given is evaluated. The first target that has none is then searched for in full.
"""

import argparse
import ast
import csv
import re
import sys
from collections import Counter
from functools import cache
from itertools import product
from operator import add, mul, sub, truediv

from gmpy2 import iroot, mpq

BOUND = 10**18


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


def is_allowed(value):
    if value is None or (options.powers and not is_small(value)):
        return False
    return not options.whole or (value.denominator == 1 and value >= 0)


def results(a, b):
    found = [a + b, a - b, b - a, a * b, a / b if b else None, b / a if a else None]
    if options.powers:
        found += [power(a, b), power(b, a)]
    return filter(is_allowed, found)


def parts(cards):
    """Each different way to take some of the cards, with those that it leaves."""
    held = Counter(cards)
    for counts in product(*(range(copies + 1) for copies in held.values())):
        taken = Counter(dict(zip(held, counts, strict=True)))
        yield tuple(sorted(taken.elements())), tuple(sorted((held - taken).elements()))


@cache
def splits(cards):
    """Each way to part the cards in two, the fewer first."""
    return [
        (few, rest) for few, rest in parts(cards) if few and (len(few), few) <= (len(rest), rest)
    ]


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
    return filter(is_allowed, found)


def makes(cards, target):
    if len(cards) <= options.listed:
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
    value = operations[type(node.op)](value_of(node.left), value_of(node.right))
    if not is_allowed(value):
        sys.exit(f"Not confirmed: {ast.unparse(node)} breaks the rules.")
    return value


def is_solution(text, target):
    used = [int(card) for card in re.findall(r"\d+", text)]
    if not used or not Counter(used) <= Counter(options.cards):
        return False
    tree = ast.parse(text.replace("^", "**"), mode="eval").body
    return (options.subsets or len(used) == len(options.cards)) and value_of(tree) == target


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cards", nargs="+", type=int)
parser.add_argument("--subsets", action="store_true")
parser.add_argument("--whole", action="store_true")
parser.add_argument("--powers", action="store_true")
parser.add_argument(
    "--listed", type=int, default=6, help="list all that so many cards make, and search for more"
)
options = parser.parse_args()
for number, row in enumerate(csv.DictReader(sys.stdin), 1):
    if not is_solution(row["solution"], number):
        break
hands = (hand for hand, unused in parts(options.cards) if hand and (options.subsets or not unused))
if any(makes(hand, mpq(number)) for hand in hands):
    sys.exit(f"Not confirmed: {number} may have a solution.")
print(f"Confirmed: every number below {number} is made, and {number} is not.")
