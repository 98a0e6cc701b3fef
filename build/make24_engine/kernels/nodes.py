"""Making expressions, and writing their text."""

from make24_engine.game.expression import loosest_operands
from make24_engine.game.operators import ATOM, OPERATORS
from make24_engine.kernels.exact import (
    CARD,
    DFACT,
    DIV,
    FACT,
    FIRST_UNARY,
    JOIN,
    NEG,
    RECUR,
    SQRT,
    SUB,
    SYMBOLS,
    Pair,
    is_unary,
    is_whole,
    reduced,
)
from make24_engine.kernels.work import ANY_NUMBER, Nodes, Numeral
from make24_engine.native import (
    NONE,
    WIDE,
    Array,
    Byte,
    dot,
    inline,
    reserve,
    routine,
    wide_routine,
)

_OPEN, _CLOSE, _MINUS, _SLASH, _BANG, _POINT, _TILDE, _ZERO = b"()-/!.~0"
_SQRT = int.from_bytes(b"sqrt(", "little")
_SQRT_LENGTH = len("sqrt()")
# A byte for each code up to that of ^. The first, for a card, is never written.
_SIGNS = int.from_bytes(b" " + "".join(SYMBOLS[1:FIRST_UNARY]).encode(), "little")


def _packed(numbers: list[int]) -> int:
    """A table by operator code, at four bits an entry, which a kernel keeps in a register."""
    return sum(number << 4 * op for op, number in enumerate(numbers))


_PRECEDENCE = _packed([ATOM, *(OPERATORS[op].precedence for op in SYMBOLS[1:JOIN])])
_LOOSEST_LEFT = _packed([0, *(loosest_operands(op)[0] for op in SYMBOLS[1:JOIN])])
_LOOSEST_RIGHT = _packed([0, *(loosest_operands(op)[-1] for op in SYMBOLS[1:JOIN])])
_LENGTHS = _packed([0, *(len(OPERATORS[op].pattern.format("", "")) for op in SYMBOLS[1:JOIN])])
_COSTS = (0, *(OPERATORS[op].cost for op in SYMBOLS[1:]))


@inline
def cost_of(op: int) -> int:
    return _COSTS[op]


@inline
def numeral_cost(numeral: Numeral, cards: int) -> int:
    own = 0 if numeral.op == JOIN else cost_of(numeral.op)
    return own + cost_of(JOIN) if cards > 1 else own


@inline
def value_of(nodes: Nodes, node: int) -> Pair:
    return nodes.nums[node], nodes.dens[node]


@inline
def op_of(nodes: Nodes, node: int) -> int:
    return nodes.steps[node].op


@inline
def add_number(nodes: Nodes, value: Pair, cards: int) -> int:
    return put_number(nodes, reserve(nodes.steps, 1), value, cards)


@inline
def add_step(nodes: Nodes, op: int, left: int, right: int, value: Pair) -> int:
    return put_step(
        nodes, reserve(nodes.steps, 1), op, left, right, reduced(value) if WIDE else value
    )


@routine
def put_number(nodes: Nodes, node: int, value: Pair, cards: int) -> int:
    """A card, or a value that stands for one."""
    nodes.nums[node], nodes.dens[node] = value
    step = nodes.steps[node]
    step.left, step.right, step.op, step.cards = NONE, NONE, CARD, cards
    step.subs = step.divs = step.fractions = step.wider = 0
    step.length = integer_length(int(value[0]))
    if _is_bracketed(value):
        step.length += 2
    if value[1] != 1:
        step.length += 1 + integer_length(int(value[1]))
    return node


@wide_routine
def put_numeral(nodes: Nodes, node: int, numeral: Numeral, cards: int) -> int:
    step = nodes.steps[put_number(nodes, node, (numeral.num, numeral.den), cards)]
    step.wider = numeral_cost(numeral, cards)
    if numeral.decimals:
        step.left, step.right = numeral.decimals, 1 if numeral.op == RECUR else 0
        step.length = numeral.digits + 1 + step.right
    return node


@inline
def put_step(nodes: Nodes, node: int, op: int, left: int, right: int, value: Pair) -> int:
    """A unary step has its operand on both sides."""
    nodes.nums[node], nodes.dens[node] = value
    step, a, b = nodes.steps[node], nodes.steps[left], nodes.steps[right]
    symbol = (_LENGTHS >> 4 * op) & 15 if WIDE else 1
    step.left, step.right, step.op = left, right, op
    step.length = a.length + 2 * _wraps(_LOOSEST_LEFT, op, a.op) + symbol
    step.cards = a.cards
    # Each count takes in this step with no branch, which could not be predicted.
    step.subs = a.subs + (op == SUB)
    step.divs = a.divs + (op == DIV)
    step.fractions = a.fractions + (value[1] != 1 and not is_whole(value))
    wider = a.wider + cost_of(op) if WIDE else 0
    if not is_unary(op):
        step.length += b.length + 2 * _wraps(_LOOSEST_RIGHT, op, b.op)
        step.cards += b.cards
        step.subs += b.subs
        step.divs += b.divs
        step.fractions += b.fractions
        wider += b.wider
    step.wider = min(wider, ANY_NUMBER) if WIDE else 0
    return node


@inline
def append(nodes: Nodes, node: int, text: Array[Byte]) -> int:
    """Add an expression's text, and return where it begins."""
    at = reserve(text, nodes.steps[node].length)
    _write(nodes, node, text, at)
    return at


@routine
def _write(nodes: Nodes, node: int, text: Array[Byte], at: int) -> None:
    """Lengths are known, so each part goes straight to its place.

    Brackets that are not wanted are written too, and then covered: that saves a branch.
    """
    step = nodes.steps[node]
    while step.op != CARD:
        op, end, a = step.op, at + step.length, nodes.steps[step.left]
        wraps = _wraps(_LOOSEST_LEFT, op, a.op)
        if is_unary(op):
            if op in (NEG, SQRT):
                at += _SQRT_LENGTH - 1 if op == SQRT else 1
            text[at] = _OPEN
            text[end - 1 - _bangs(op)] = _CLOSE
            _write_unary(op, text, end - step.length, end)
        else:
            middle = at + a.length + 2 * wraps
            text[at] = text[middle + 1] = _OPEN
            text[middle - 1] = text[end - 1] = _CLOSE
            text[middle] = _SIGNS >> 8 * op
            b = nodes.steps[step.right]
            if b.op == CARD:
                _write_number(nodes, step.right, text, middle + 1)
            else:
                _write(nodes, step.right, text, middle + 1 + _wraps(_LOOSEST_RIGHT, op, b.op))
        node, step, at = step.left, a, at + wraps
    _write_number(nodes, node, text, at)


@inline
def _bangs(op: int) -> int:
    if op == DFACT:
        return 2
    return 1 if op == FACT else 0


@inline
def _write_unary(op: int, text: Array[Byte], at: int, end: int) -> None:
    if _bangs(op):
        text[end - _bangs(op)] = text[end - 1] = _BANG
    elif op == NEG:
        text[at] = _MINUS
    else:
        for i in range(5):
            text[at + i] = _SQRT >> 8 * i


@inline
def _write_number(nodes: Nodes, node: int, text: Array[Byte], at: int) -> None:
    value, length = value_of(nodes, node), nodes.steps[node].length
    if WIDE and nodes.steps[node].left != NONE:
        _write_decimal(nodes, node, text, at)
        return
    if not _is_bracketed(value):
        write_integer(int(value[0]), text, at, length)
        return
    middle = at + 1 + integer_length(int(value[0]))
    write_integer(int(value[0]), text, at + 1, middle - at - 1)
    if value[1] != 1:
        text[middle] = _SLASH
        write_integer(int(value[1]), text, middle + 1, at + length - middle - 2)
    text[at], text[at + length - 1] = _OPEN, _CLOSE


@wide_routine
def _write_decimal(nodes: Nodes, node: int, text: Array[Byte], at: int) -> None:
    step = nodes.steps[node]
    decimals, recurs = step.left, step.right == 1
    digits, last = digits_of(value_of(nodes, node), decimals, recurs), at + step.length - 1
    if recurs:
        text[last] = _TILDE
        last -= 1
    for place in range(last, at - 1, -1):
        if place == last - decimals:
            text[place] = _POINT
        else:
            text[place] = _ZERO + digits % 10
            digits //= 10


@inline
def digits_of(value: Pair, decimals: int, recurs: bool) -> int:
    """Those that write a reduced value with so many decimals, as one number; NONE if none do.

    With a recurring last digit b, which is never 0, the digits 10a + b are worth (9a + b) / 90...0.
    """
    point, den = ten_to(decimals), int(value[1])
    scale = point - point // 10 if recurs else point
    if scale % den or (recurs and value[0] == 0):
        return NONE
    number = dot(int(value[0]), scale // den, 0, 0)
    return number + (number - 1) // 9 if recurs else number


@inline
def ten_to(exponent: int) -> int:
    power = 1
    for _ in range(exponent):
        power *= 10
    return power


@inline
def write_integer(number: int, text: Array[Byte], at: int, length: int) -> None:
    rest = abs(number)
    while length > 2:
        length -= 1
        text[at + length] = _ZERO + rest % 10
        rest //= 10
    text[at] = _MINUS if number < 0 else _ZERO + rest // 10
    text[at + length - 1] = _ZERO + rest % 10


@inline
def integer_length(number: int) -> int:
    length = 2 if number < 0 else 1
    rest = abs(number)
    while rest >= 10:
        length, rest = length + 1, rest // 10
    return length


@inline
def _is_bracketed(value: Pair) -> bool:
    return WIDE and (value[0] < 0 or value[1] != 1)


@inline
def _wraps(loosest: int, op: int, inner: int) -> int:
    return int((_PRECEDENCE >> 4 * inner) & 15 < (loosest >> 4 * op) & 15)
