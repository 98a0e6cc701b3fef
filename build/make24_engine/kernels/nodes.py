"""Making expressions, and writing their text."""

from make24_engine.game.expression import loosest_operands
from make24_engine.game.operators import ATOM, OPERATORS
from make24_engine.kernels.exact import (
    CARD,
    DIV,
    FACT,
    JOIN,
    NEG,
    POW,
    SQRT,
    SUB,
    SYMBOLS,
    Pair,
    is_unary,
    is_whole,
    reduced,
)
from make24_engine.kernels.work import Nodes
from make24_engine.native import NONE, WIDE, Array, Byte, inline, reserve, routine

_OPEN, _CLOSE, _MINUS, _SLASH, _BANG, _ZERO = b"()-/!0"
_SQRT = int.from_bytes(b"sqrt(", "little")
_SQRT_LENGTH = len("sqrt()")
# A byte for each code up to that of ^. The first, for a card, is never written.
_SIGNS = int.from_bytes(b" " + "".join(SYMBOLS[1:FACT]).encode(), "little")


def _packed(numbers: list[int]) -> int:
    """A table by operator code, at four bits an entry, which a kernel keeps in a register."""
    return sum(number << 4 * op for op, number in enumerate(numbers))


_PRECEDENCE = _packed([ATOM, *(OPERATORS[op].precedence for op in SYMBOLS[1:JOIN])])
_LOOSEST_LEFT = _packed([0, *(loosest_operands(op)[0] for op in SYMBOLS[1:JOIN])])
_LOOSEST_RIGHT = _packed([0, *(loosest_operands(op)[-1] for op in SYMBOLS[1:JOIN])])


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
    """A card, or several joined."""
    nodes.nums[node], nodes.dens[node] = value
    step = nodes.steps[node]
    step.left, step.right, step.op, step.cards = NONE, NONE, CARD, cards
    step.subs = step.divs = step.fractions = 0
    step.wider = 1 if cards > 1 else 0
    step.length = integer_length(int(value[0]))
    if _is_bracketed(value):
        step.length += 2
    if value[1] != 1:
        step.length += 1 + integer_length(int(value[1]))
    return node


@inline
def put_step(nodes: Nodes, node: int, op: int, left: int, right: int, value: Pair) -> int:
    """A unary step has its operand on both sides."""
    nodes.nums[node], nodes.dens[node] = value
    step, a, b = nodes.steps[node], nodes.steps[left], nodes.steps[right]
    symbol = _SQRT_LENGTH if WIDE and op == SQRT else 1
    step.left, step.right, step.op = left, right, op
    step.length = a.length + 2 * _wraps(_LOOSEST_LEFT, op, a.op) + symbol
    step.cards = a.cards
    # Each count takes in this step with no branch, which could not be predicted.
    step.subs = a.subs + (op == SUB)
    step.divs = a.divs + (op == DIV)
    step.fractions = a.fractions + (value[1] != 1 and not is_whole(value))
    step.wider = a.wider + (op >= POW)
    if not is_unary(op):
        step.length += b.length + 2 * _wraps(_LOOSEST_RIGHT, op, b.op)
        step.cards += b.cards
        step.subs += b.subs
        step.divs += b.divs
        step.fractions += b.fractions
        step.wider += b.wider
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
            if op != FACT:
                at += _SQRT_LENGTH - 1 if op == SQRT else 1
            text[at] = _OPEN
            text[end - 2 if op == FACT else end - 1] = _CLOSE
            _write_unary(op, text, end - step.length, end)
        else:
            middle = at + a.length + 2 * wraps
            text[at] = text[middle + 1] = _OPEN
            text[middle - 1] = text[end - 1] = _CLOSE
            text[middle] = _SIGNS >> 8 * op
            b = nodes.steps[step.right]
            if b.op == CARD:
                _write_number(value_of(nodes, step.right), text, middle + 1, b.length)
            else:
                _write(nodes, step.right, text, middle + 1 + _wraps(_LOOSEST_RIGHT, op, b.op))
        node, step, at = step.left, a, at + wraps
    _write_number(value_of(nodes, node), text, at, step.length)


@inline
def _write_unary(op: int, text: Array[Byte], at: int, end: int) -> None:
    if op == FACT:
        text[end - 1] = _BANG
    elif op == NEG:
        text[at] = _MINUS
    else:
        for i in range(5):
            text[at + i] = _SQRT >> 8 * i


@inline
def _write_number(value: Pair, text: Array[Byte], at: int, length: int) -> None:
    if not _is_bracketed(value):
        write_integer(int(value[0]), text, at, length)
        return
    middle = at + 1 + integer_length(int(value[0]))
    write_integer(int(value[0]), text, at + 1, middle - at - 1)
    if value[1] != 1:
        text[middle] = _SLASH
        write_integer(int(value[1]), text, middle + 1, at + length - middle - 2)
    text[at], text[at + length - 1] = _OPEN, _CLOSE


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
