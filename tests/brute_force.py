"""The game done the slow and obvious way, with no code from make24. For hands of up to four."""

import ast
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from math import prod

_OPS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}


def apply(op, a, b):
    if a is None or b is None:
        return None
    if op == "^":
        return _power(a, b)
    if op == "/":
        return a / b if b else None
    return {"+": a + b, "-": a - b, "*": a * b}[op]


def _power(base, exponent):
    if base in (0, 1, -1) and exponent.denominator == 1:
        return None if base == 0 and exponent <= 0 else base ** (2 + exponent.numerator % 2)
    if base <= 0 and exponent.denominator > 1:
        return base if base == 0 and exponent > 0 else None
    if base == 1:
        return base
    if abs(exponent.numerator) > 64 or exponent.denominator > 256:
        return None
    roots = [_root(part, exponent.denominator) for part in base.as_integer_ratio()]
    if None in roots:
        return None
    value = Fraction(*roots) ** exponent.numerator
    return value if max(abs(value.numerator), value.denominator) <= 10**18 else None


def _root(number, degree):
    if degree == 1:
        return number
    low, high = 0, number + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if middle**degree <= number else (low, middle)
    return low if low**degree == number else None


@cache
def _trees(cards, ops, whole):
    """Each bracketing of cards in a fixed order, as (value, op, left, right)."""
    if len(cards) == 1:
        return [(Fraction(cards[0]), None, None, None)]
    return [
        (value, op, left, right)
        for cut in range(1, len(cards))
        for left in _trees(cards[:cut], ops, whole)
        for right in _trees(cards[cut:], ops, whole)
        for op in ops
        if (value := apply(op, left[0], right[0])) is not None
        and not (whole and (value < 0 or value.denominator > 1))
    ]


def solutions(hand, target, rules):
    sizes = range(1 if rules.subsets else len(hand), len(hand) + 1)
    orders = {order for size in sizes for order in permutations(hand, size)}
    return [t for order in orders for t in _trees(order, rules.ops, rules.whole) if t[0] == target]


def read(text):
    """A solution's tree, by way of Python's own parser."""

    def tree(node):
        if isinstance(node, ast.Constant):
            return (Fraction(node.value), None, None, None)
        op, left, right = _OPS[type(node.op)], tree(node.left), tree(node.right)
        return (apply(op, left[0], right[0]), op, left, right)

    return tree(ast.parse(text.replace("^", "**"), mode="eval").body)


def cards_of(tree):
    return [tree[0]] if tree[1] is None else cards_of(tree[2]) + cards_of(tree[3])


def steps_of(tree):
    return [] if tree[1] is None else [*steps_of(tree[2]), *steps_of(tree[3]), tree]


def merit(tree):
    """What the first solution must be best at."""
    return any(step[0].denominator > 1 for step in steps_of(tree)), len(cards_of(tree))


def obeys(tree, hand, target, rules):
    used, steps = cards_of(tree), steps_of(tree)
    return (
        tree[0] == target
        and all(used.count(card) <= hand.count(card) for card in used)
        and (rules.subsets or len(used) == len(hand))
        and all(step[1] in rules.ops for step in steps)
        and not (rules.whole and any(s[0] < 0 or s[0].denominator > 1 for s in steps))
    )


# A form is (value, kind, members), where a member is (+1 or -1, form), and a card has no kind.


def form(tree):
    value, op, left, right = tree
    if op is None:
        return (value, "", ())
    if op in "*/":
        members = _members("*", form(left), 1) + _members("*", form(right), 1 if op == "*" else -1)
        return _run(abs(value), "*", members)
    flip = -1 if value < 0 else 1
    signs = [flip * (-1 if side[0] < 0 else 1) for side in (left, right)]
    members = _members("+", form(left), signs[0])
    members += _members("+", form(right), signs[1] * (1 if op == "+" else -1))
    return _run(abs(value), "+", members)


def _members(kind, operand, sign):
    if operand[1] == kind:
        return [(sign * inner, member) for inner, member in operand[2]]
    return [(sign, operand)]


def _run(value, kind, members):
    return (value, kind, tuple(sorted(members)))


def reversal_free(node):
    """A form in which each sum worth 0 reads one fixed way."""
    value, kind, members = node
    members = [(sign, reversal_free(member)) for sign, member in members]
    readings = [members]
    if kind == "+" and value == 0 and len({sign for sign, _ in members}) == 2:
        readings.append([(-sign, member) for sign, member in members])
    return min(_run(value, kind, reading) for reading in readings)


def class_of(node):
    value, kind, members = node
    if not kind or value in (0, 1):
        return (value, "", ())
    members = [m for sign, each in members for m in _members(kind, class_of(each), sign)]
    for size in range(1, len(members) + 1):
        kept = [group for group in combinations(members, size) if _net(kind, group) == value]
        if kept:
            group = min(kept, key=lambda group: (sum(_size(m) for _, m in group), sorted(group)))
            alone = len(group) == 1 and group[0][0] == 1
            return group[0][1] if alone else _run(value, kind, group)
    raise AssertionError("all the members together are worth the value")


def _net(kind, members):
    if kind == "+":
        return sum(sign * member[0] for sign, member in members)
    return prod(member[0] ** sign for sign, member in members)


def _size(node):
    return sum(_size(member) for _, member in node[2]) or 1
