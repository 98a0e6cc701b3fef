"""The steps that a search may take, forward from cards and backward from a goal."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

from make24_engine.game.cards import MAX_CARDS, MAX_NUMBER, Hand, Number, picks
from make24_engine.game.expression import Expression, is_natural, numerals, numerals_with
from make24_engine.game.forms import RUN, chain, in_order, members
from make24_engine.game.numerals import digits_for
from make24_engine.game.operators import OPERATORS, calculate, height
from make24_engine.game.rules import FOUR_OPS, Rules


class Split(NamedTuple):
    """A hand cut in two. The smaller side is the known one, whose values are listed."""

    known: Hand
    other: Hand
    known_first: tuple[bool, ...]
    """Where the known side may stand: first, second or either."""


class Need(NamedTuple):
    """A way to reach a goal from a known operand: `known op other`, or `other op known`."""

    op: str
    known_first: bool
    other: Number | None
    """None where no one value is needed, as in `0*other = 0`: try them all."""


def is_unsigned(hand: Hand, rules: Rules) -> bool:
    """Whether every negative step can be turned round, so that a search needs none."""
    return not rules.signed and all(type(card) is int and card >= 0 for card in hand)


def has_fractions(hand: Hand, rules: Rules) -> bool:
    """Whether a step can be a fraction."""
    return rules.fractions or (not rules.whole and any(card.denominator > 1 for card in hand))


def size_bound(hand: Hand, rules: Rules) -> int:
    """A bound on |numerator| + denominator of all that a hand makes with no power or factorial.

    No other step takes that sum past the product of its operands' sums.
    """
    if rules.numeral_operators:
        # A numeral's numerator is below 10^digits, and a point's denominator is at most that.
        terms = 2 if "dot" in rules.operators else 1
        hand = tuple(terms * 10 ** len(str(c)) - 1 if is_natural(c) else c for c in hand)
    return math.prod(abs(card.numerator) + card.denominator for card in hand)


def wider_cost(expression: Expression) -> int:
    """What its operators beyond the four cost. A numeral of several cards holds one join."""
    if not expression.op:
        return 0
    own = OPERATORS[expression.op].cost
    if expression.has_point and len(expression.operands) > 1:
        own += OPERATORS["join"].cost
    return own + sum(map(wider_cost, expression.operands))


def arithmetic_for(
    hand: Hand, rules: Rules, *, fractions: bool, negatives: bool, wider: bool = True
) -> "Arithmetic":
    return _kept(rules, fractions, negatives, wider, max(MAX_NUMBER, size_bound(hand, rules)))


@dataclass(frozen=True)
class Arithmetic:
    rules: Rules
    fractions: bool
    negatives: bool
    wider: bool
    """Whether steps may take the rules' operators beyond the four."""
    limit: int
    """On a step's numerator and denominator. Only powers and factorials can lead past it."""

    def allows(self, value: Number) -> bool:
        return (
            (self.fractions or value.denominator == 1)
            and (self.negatives or value >= 0)
            and (not self._grows or height(value) <= self.limit)
        )

    def is_beyond(self, hand: Hand, goal: Number) -> bool:
        """Whether a goal is plainly too large for the cards."""
        return height(goal) > (self.limit if self._grows else size_bound(hand, self.rules))

    def step(self, op: str, *operands: Expression) -> Expression | None:
        """A step, unless it is not allowed, or is a unary one that gets nowhere."""
        value = calculate(op, *(operand.value for operand in operands))
        if value is None or not self.allows(value):
            return None
        if len(operands) == 1 and (value == operands[0].value or op == operands[0].op == "neg"):
            return None
        return Expression(value, op, operands)

    def splits(self, hand: Hand, most_known: int = MAX_CARDS) -> Iterator[Split]:
        """Each way to cut a hand in two, with at most `most_known` cards on the smaller side."""
        for size in range(1, min(most_known, len(hand) // 2) + 1):
            if self.rules.ordered:
                yield Split(hand[-size:], hand[:-size], (False,))
                if 2 * size < len(hand):
                    yield Split(hand[:size], hand[size:], (True,))
                continue
            for small, large in picks(hand, size):
                if size < len(large) or small <= large:
                    yield Split(small, large, (False,) if small == large else (False, True))

    def numbers(self, hand: Hand, goal: Number | None = None) -> Iterator[Expression]:
        """The single numbers that use all the cards: one card, or a numeral."""
        rules = self.rules
        if len(hand) == 1:
            yield Expression(hand[0])
        elif "join" not in rules.operators:
            return
        if not (self.wider and rules.numeral_operators and all(map(is_natural, hand))):
            return
        if goal is None:
            for cards in [hand] if rules.ordered else permutations(hand):
                yield from numerals(cards, rules)
            return
        length = sum(len(str(card)) for card in hand)
        for digits in digits_for(goal, length, length if "dot" in rules.operators else 0):
            for numeral, _ in numerals_with(digits, hand, rules):
                if numeral.value == goal:
                    yield numeral

    def steps(
        self, known: Expression, other: Expression, split: Split, *, every: bool
    ) -> Iterator[Expression]:
        """The steps on two operands. Unless `every` is wanted, a+b stands for b+a too."""
        for op, known_first in self._moves[split.known_first, every]:
            left, right = (known, other) if known_first else (other, known)
            wanted = self.is_needed(op, left, right) if every else True
            if wanted and (step := self.step(op, left, right)):
                yield step

    def needs(self, goal: Number, known: Number, split: Split, *, every: bool) -> Iterator[Need]:
        """Each way to finish with one step on two operands."""
        # A card or a numeral is no step, so it need not be a value that a step could have.
        may_be_no_step = len(split.other) == 1 or "dot" in self._operators
        for op, known_first in self._moves[split.known_first, every]:
            for other in OPERATORS[op].undo(goal, known, known_first):
                if other is None or may_be_no_step or self.allows(other):
                    yield Need(op, known_first, other)

    def stacked(self, expression: Expression) -> Iterator[Expression]:
        """An expression, and all that unary operators make of it."""
        yield expression
        for op in self._unary:
            if step := self.step(op, expression):
                yield from self.stacked(step)

    def unstacked(self, hand: Hand, goal: Number, last: str = "") -> Iterator[tuple[Number, int]]:
        """A goal, and all the values that unary operators turn into it, each with their cost."""
        yield goal, 0
        for op in self._unary:
            for inner in () if op == last == "neg" else OPERATORS[op].undo(goal):
                useful = inner is not None and inner != goal and not self.is_beyond(hand, inner)
                if inner is not None and useful and self.allows(inner):
                    for value, cost in self.unstacked(hand, inner, op):
                        yield value, cost + OPERATORS[op].cost

    def is_needed(self, op: str, left: Expression, right: Expression) -> bool:
        """False for a step whose class has a simpler or a more orderly spelling."""
        ops = self.rules.operators
        if "neg" in (left.op, right.op) and op in RUN and not self.rules.whole:
            # a*(-b) is -(a*b), and a+(-b) is a-b.
            turnable = right.op == "neg" and ("-" if op == "+" else "+") in ops
            if RUN[op] == "*" or turnable:
                return False
        return self._in_order(op, left, right) or self._is_rigid(left) or self._is_rigid(right)

    def simplicity(self, expression: Expression) -> tuple[int | str, ...]:
        """The order of solutions. docs/rules.md gives it in words."""
        steps, text = list(expression.steps()), str(expression)
        ops = [step.op for step in steps]
        return (
            any(step.value.denominator > 1 for step in steps),
            len(expression.cards),
            wider_cost(expression),
            ops.count("/"),
            ops.count("-"),
            sum(s.value < 0 or not self._in_order(s.op, s.left, s.right) for s in steps),
            len(text),
            text,
        )

    def tidied(self, expression: Expression) -> Expression:
        """The same solution with its runs in standard order, wherever that stays allowed."""
        if not expression.is_step:
            return expression
        expression = expression._replace(operands=tuple(map(self.tidied, expression.operands)))
        run = RUN.get(expression.op)
        if run is None or run not in self.rules.operators:
            return expression
        parts = members(run, expression)
        if not self.rules.ordered:
            parts.sort(key=lambda part: (part.forward, part.operand.value), reverse=True)
        tidy = chain(run, parts)
        allowed = all(self.allows(step.value) for step in tidy.steps())
        return tidy if allowed else expression

    def _in_order(self, op: str, left: Expression, right: Expression) -> bool:
        return self.rules.ordered or in_order(op, left, right, self.rules.operators)

    def _is_rigid(self, operand: Expression) -> bool:
        """Whether moving it within a run could break a rule, or pass the limit."""
        if not operand.is_step:
            return operand.value.denominator > 1 or (operand.value < 0 and self.rules.whole)
        return OPERATORS[operand.op].grows or any(map(self._is_rigid, operand.operands))

    @cached_property
    def _operators(self) -> list[str]:
        return [op for op in self.rules.operators if self.wider or op in FOUR_OPS]

    @cached_property
    def _grows(self) -> bool:
        return any(OPERATORS[op].grows for op in self._operators)

    @cached_property
    def _unary(self) -> list[str]:
        return [op for op in self._operators if OPERATORS[op].arity == 1]

    @cached_property
    def _moves(self) -> dict[tuple[tuple[bool, ...], bool], list[tuple[str, bool]]]:
        """For a split's `known_first`, and `every`: each operator, and the known side's place."""
        binary = [OPERATORS[op] for op in self._operators if OPERATORS[op].arity == 2]
        return {
            (places, every): [
                (row.symbol, place)
                for row in binary
                for place in (places[:1] if row.commutes and not every else places)
            ]
            for places in ((False,), (True,), (False, True))
            for every in (False, True)
        }


_kept = lru_cache(maxsize=64)(Arithmetic)
