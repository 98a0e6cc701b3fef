"""The game done the slow and obvious way, with no code from make24. For hands of up to four.

A tree is (value, op, left, right). A card has no op, and a step on one operand has no right. A
numeral has the op "join", "dot" or "recur", and its cards for a left.
"""

import ast
import re
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations, product
from math import factorial, inf, prod

LIMIT = 10**18
FOUR = ("+", "-", "*", "/")
BINARY = (*FOUR, "^")
UNARY = ("fact", "dfact", "sqrt", "neg")
NUMERALS = ("join", "dot", "recur")
NUMBERS = (None, *NUMERALS)
COSTS = {"^": 1, "neg": 1, "join": 1, "fact": 8, "sqrt": 8, "dot": 8, "dfact": 9, "recur": 16}

_OPS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_BRACKETED_CARD = re.compile(r"(?<!sqrt)(\((?:-\d+|-?\d+/\d+)\))")


def apply(op, a, b=None):
    if a is None or (b is None and op in BINARY):
        return None
    match op:
        case "+":
            return a + b
        case "-":
            return a - b
        case "*":
            return a * b
        case "/":
            return a / b if b else None
        case "^":
            return _power(a, b)
        case "neg":
            return -a
        case "fact":
            return Fraction(factorial(int(a))) if _is_whole(a) and a <= 19 else None
        case "dfact":
            return Fraction(prod(range(int(a), 0, -2))) if _is_whole(a) and a <= 31 else None
    roots = [_root(part, 2) for part in a.as_integer_ratio()] if a >= 0 else [None]
    return None if None in roots else Fraction(*roots)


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
    return value if max(abs(value.numerator), value.denominator) <= LIMIT else None


def _root(number, degree):
    if degree == 1:
        return number
    low, high = 0, 2 ** (number.bit_length() // degree + 1)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if middle**degree <= number else (low, middle)
    return low if low**degree == number else None


def _is_whole(number):
    return number >= 0 and number.denominator == 1


def _height(number):
    return max(abs(number.numerator), number.denominator)


def _ops(rules):
    return re.findall(r"[a-z]+|[^,]", rules.ops)


def _numerals(cards, ops):
    """Each (text, value, op) that these cards make in this order."""
    if not all(map(_is_whole, cards)) or (len(cards) > 1 and "join" not in ops):
        return
    for point in range(len(cards) + 1):
        front, back = ("".join(map(str, part)) for part in (cards[:point], cards[point:]))
        if re.match(r"0\d", front):
            continue
        if not back and len(cards) > 1:
            yield front, Fraction(front), "join"
        if back and "dot" in ops:
            text = f"{front}.{back}"
            yield text, Fraction(text), "dot"
            if "recur" in ops:
                # Ten times the number, less the number, has nothing left that recurs.
                yield f"{text}~", (10 * Fraction(text + back[-1]) - Fraction(text)) / 9, "recur"


def _cuts(cards, rules):
    """Each way to deal the cards to a left and a right operand."""
    orders = [cards] if rules.ordered else permutations(cards)
    cuts = {(order[:cut], order[cut:]) for order in orders for cut in range(1, len(cards))}
    return cuts if rules.ordered else {(tuple(sorted(a)), tuple(sorted(b))) for a, b in cuts}


@lru_cache(maxsize=256)
def _last_steps(cards, rules, fractions):
    """For each value of all the cards, each (op, left, right). An operand is (cards, value).

    Under ^ or !, steps past the limit are left out, as a solver may leave them out.
    """
    ops, table = _ops(rules), defaultdict(list)
    bounded = "^" in ops or "fact" in ops or "dfact" in ops

    def allowed(value):
        if value is None or (bounded and _height(value) > LIMIT):
            return False
        return _is_whole(value) if rules.whole else fractions or value.denominator == 1

    if len(cards) == 1:
        table[Fraction(cards[0])].append((None, None, None))
    for order in {cards} if rules.ordered else set(permutations(cards)):
        for _, value, op in _numerals(order, ops):
            if _is_whole(value) or not rules.whole:
                table[value].append((op, order, None))
    for left, right in _cuts(cards, rules):
        pairs = product(_last_steps(left, rules, fractions), _last_steps(right, rules, fractions))
        for (a, b), op in product(pairs, [op for op in ops if op in BINARY]):
            if allowed(value := apply(op, a, b)):
                table[value].append((op, (left, a), (right, b)))
    waiting = list(table)
    for a in waiting:
        for op in [op for op in ops if op in UNARY]:
            if allowed(value := apply(op, a)) and value != a:
                waiting += [] if value in table else [value]
                table[value].append((op, (cards, a), None))
    return dict(table)


def _trees(cards, value, rules, above=None):
    """Every tree, but for the endless ones with a step that changes nothing, or with -(-x)."""
    for op, left, right in _last_steps(cards, rules, True).get(value, ()):
        if op in NUMBERS:
            yield (value, op, left, None)
        elif op in BINARY:
            pairs = product(_trees(*left, rules), _trees(*right, rules))
            yield from ((value, op, *pair) for pair in pairs)
        elif not op == above == "neg":
            yield from ((value, op, inner, None) for inner in _trees(*left, rules, op))


def _playable(hand, rules):
    hand = tuple(hand if rules.ordered else sorted(hand))
    sizes = range(1 if rules.subsets else len(hand), len(hand) + 1)
    return dict.fromkeys(cards for size in sizes for cards in combinations(hand, size))


def solutions(hand, target, rules):
    playable = _playable(hand, rules)
    return [tree for cards in playable for tree in _trees(cards, Fraction(target), rules)]


def made(hand, rules):
    """Each integer that the hand makes, with the best `merit` of its solutions."""
    merits = {}
    for fractions, cards in product((False, True), _playable(hand, rules)):
        for value, wider in _fewest_wider(cards, rules, fractions).items():
            if value.denominator == 1:
                found = (fractions, len(cards), wider)
                merits[int(value)] = min(merits.get(int(value), found), found)
    return merits


@lru_cache(maxsize=256)
def _fewest_wider(cards, rules, fractions):
    """For each value of all the cards, the lowest cost at which it is made."""
    fewest = {}

    def cost(operand):
        if operand is None:
            return 0
        table = fewest if operand[0] == cards else _fewest_wider(operand[0], rules, fractions)
        return table.get(operand[1], inf)

    def count(op, left, right):
        if op in NUMBERS:
            return wider_cost((None, op, left, None))
        return COSTS.get(op, 0) + cost(left) + cost(right)

    while True:
        steps = _last_steps(cards, rules, fractions)
        better = {value: min(count(*step) for step in ways) for value, ways in steps.items()}
        if better == fewest:
            return fewest
        fewest = better


def read(text):
    """A solution's tree, by way of Python's own parser. Each number is taken for one card."""
    return next(_parsed(text, (), ()))


def value_of(text):
    """What a text comes to with any digits for cards, or None. It may raise `SyntaxError`."""
    return next((tree[0] for tree in _parsed(text, range(10), NUMERALS)), None)


def readings(text, hand, target, rules):
    """Each tree that a text can stand for and that solves the puzzle. 12 may be 1 and 2."""
    # A bracket such as (8/3) holds a card or a step.
    pieces = [
        (piece, f"card('{piece[1:-1]}')") if at % 2 else (piece,)
        for at, piece in enumerate(_BRACKETED_CARD.split(text))
    ]
    texts = map("".join, product(*pieces))
    trees = (tree for each in texts for tree in _parsed(each, hand, _ops(rules)))
    return [tree for tree in trees if obeys(tree, hand, target, rules)]


def _parsed(text, hand, ops):
    def trees(node):
        match node:
            case ast.Constant(int(number)):
                yield (Fraction(number), None, None, None)
                yield from numerals(str(number))
            case ast.Call(ast.Name("numeral"), [ast.Constant(numeral)]):
                yield from numerals(numeral)
            case ast.Call(ast.Name("card"), [ast.Constant(card)]):
                yield (Fraction(card), None, None, None)
            case ast.Call(ast.Name("sqrt"), [inner]):
                yield from unary("sqrt", inner)
            case ast.Attribute(inner, op):
                yield from unary(op, inner)
            case ast.BinOp(ast.Name("nothing"), ast.Sub(), inner):
                yield from unary("neg", inner)
            case _:
                op = _OPS[type(node.op)]
                for left, right in product(trees(node.left), trees(node.right)):
                    yield (apply(op, left[0], right[0]), op, left, right)

    def unary(op, node):
        return ((apply(op, inner[0]), op, inner, None) for inner in trees(node))

    def numerals(numeral):
        for cards in _spellings(re.sub(r"\D", "", numeral), hand):
            for written, value, op in _numerals(cards, ops):
                if written == numeral:
                    yield (value, op, cards, None)

    assert not re.search(r"!!!|[-+*/^]-|\*\*", text), f"{text} lacks a bracket"
    if re.search(r"(?<![\d.])0\d", text):
        raise SyntaxError("Python would read 00 as 0")
    # A sign binds as a subtraction does: -a*b is -(a*b).
    text = re.sub(r"(^|\()-", r"\1nothing-", text)
    text = re.sub(r"\d*\.\d+~?", r"numeral('\g<0>')", text)
    text = text.replace("^", "**").replace("!!", " .dfact").replace("!", " .fact")
    return trees(ast.parse(text, mode="eval").body)


def _spellings(digits, cards):
    """Each way to write the digits as a row of these cards."""
    for cut in range(1, len(digits) + 1):
        if (card := int(digits[:cut])) in cards and str(card) == digits[:cut]:
            rests = _spellings(digits[cut:], cards) if digits[cut:] else [()]
            yield from ((card, *rest) for rest in rests)


def cards_of(tree):
    value, op, left, right = tree
    if op in NUMBERS:
        return list(left) if op else [value]
    return cards_of(left) + (cards_of(right) if right else [])


def steps_of(tree):
    if tree is None or tree[1] in NUMBERS:
        return []
    return [*steps_of(tree[2]), *steps_of(tree[3]), tree]


def merit(tree):
    """What the first solution must be best at."""
    fraction = any(step[0].denominator > 1 for step in steps_of(tree))
    return fraction, len(cards_of(tree)), wider_cost(tree)


def wider_cost(tree):
    if tree is None or tree[1] is None:
        return 0
    if tree[1] in NUMERALS:
        joins_too = tree[1] != "join" and len(tree[2]) > 1
        return COSTS[tree[1]] + joins_too
    return COSTS.get(tree[1], 0) + wider_cost(tree[2]) + wider_cost(tree[3])


def passes_the_limit(tree):
    return any(_height(step[0]) > LIMIT for step in [tree, *steps_of(tree)])


def obeys(tree, hand, target, rules):
    used, steps = cards_of(tree), steps_of(tree)
    return (
        tree[0] == target
        and tuple(used if rules.ordered else sorted(used)) in _playable(hand, rules)
        and all(step[1] in _ops(rules) for step in steps)
        and not (rules.whole and not all(_is_whole(made[0]) for made in _made_of_cards(tree)))
    )


def _made_of_cards(tree):
    """Its steps and its numerals."""
    if tree is None or tree[1] in NUMBERS:
        return [tree] if tree and tree[1] else []
    return [*_made_of_cards(tree[2]), *_made_of_cards(tree[3]), tree]


# A form is (value, kind, members), where a member is (+1 or -1, form), and a number has no kind.


def form(tree):
    value, op, left, right = tree
    if op in NUMBERS:
        return (abs(value), "", ())
    if op == "neg":
        return form(left)
    if op in ("^", "fact", "dfact", "sqrt"):
        return (abs(value), op, tuple((1, form(side)) for side in (left, right) if side))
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
    if kind not in ("+", "*"):
        return (value, kind, tuple(members))
    ways = [members]
    if kind == "+" and value == 0 and len({sign for sign, _ in members}) == 2:
        ways.append([(-sign, member) for sign, member in members])
    return min(_run(value, kind, way) for way in ways)


def class_of(node):
    value, kind, members = node
    if not kind or value in (0, 1):
        return (value, "", ())
    if kind not in ("+", "*"):
        members = tuple((sign, class_of(member)) for sign, member in members)
        return members[0][1] if members[0][1][0] == value else (value, kind, members)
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
