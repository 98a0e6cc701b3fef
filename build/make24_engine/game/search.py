"""One solution of a puzzle, found without listing the rest."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from make24_engine.game.arithmetic import Arithmetic, Need, Number, height, magnitude
from make24_engine.game.cards import Hand, splits
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import absolute, join, negated
from make24_engine.game.rules import Rules

# Up to here, listing all that a hand makes takes about a second.
_LISTABLE_CARDS = 6
# Goals below this are all about as easy to make.
_SMALL_GOAL = 32


class Search:
    """Finds a solution with no fraction if there is one, and then with the fewest cards.

    It remembers sub-hands, so keep one for similar hands.

    >>> search = Search(Rules())
    >>> str(search.solution((3, 3, 8, 8), 24)), search.solution((1, 1, 1, 1), 24)
    ('8/(3-8/3)', None)
    >>> str(search.closest((1, 1, 1, 1), 24))
    '1+1+1+1'
    """

    def __init__(self, rules: Rules, *, clock: Clock | None = None, table_size: int = 3) -> None:
        """Hands of up to `table_size` cards are worked out whole, which pays for many targets."""
        self._rules = rules
        self._clock = clock or Clock()
        self._table_size = table_size
        self._reaches: dict[Arithmetic, _Reach] = {}

    def solution(self, hand: Hand, target: int) -> Expression | None:
        rules = self._rules
        if target < 0 and (rules.whole or "-" not in rules.ops):
            return None
        for fractions in (False, True) if self._rules.fractions else (False,):
            reach = self._reach(fractions, target)
            for _, group in groupby(rules.playable(hand), key=len):
                if found := reach.first(group, target):
                    return self._written(found)
        return None

    def closest(self, hand: Hand, target: int) -> Expression | None:
        """A solution for the nearest integer that can be made; the lower one, in a tie."""
        # A large hand makes nearly every number that is not huge, and cannot list them all.
        for distance in range(int(4 ** (len(hand) - _LISTABLE_CARDS - 1))):
            for nearby in sorted({target - distance, target + distance}):
                self._clock.check()
                if found := self.solution(hand, nearby):
                    return found
        reach = self._reach(self._rules.fractions, target)
        made = (
            value.numerator
            for cards in self._rules.playable(hand)
            for value in reach.table(cards)
            if value.denominator == 1
        )
        nearest = min(made, key=lambda value: (abs(value - target), value), default=None)
        return None if nearest is None else self.solution(hand, nearest)

    def _reach(self, fractions: bool, target: int) -> "_Reach":
        negatives = not self._rules.whole and (self._rules.signed or target < 0)
        arithmetic = Arithmetic(self._rules.ops, fractions, negatives)
        if arithmetic not in self._reaches:
            self._reaches[arithmetic] = _Reach(arithmetic, self._clock, self._table_size)
        return self._reaches[arithmetic]

    def _written(self, found: Expression) -> Expression:
        ops = self._rules.ops
        if self._rules.signed:
            return _tidied(found, ops)
        return absolute(found, ops) if found.value >= 0 else negated(absolute(found, ops), ops)


class _Pass(NamedTuple):
    """How far one pass of the search goes."""

    widest: int
    """The most cards on the smaller side of a step."""
    highest: float
    """The largest goal that is followed up."""
    failed: set[tuple[Hand, Number]]


def _passes(hand: Hand, goal: Number) -> Iterator[_Pass]:
    """Most goals fall to a card at a time and modest numbers. The last pass tries everything."""
    if len(hand) > _LISTABLE_CARDS:
        yield _Pass(1, 2 * max(*hand, height(goal)), set())
    for widest in range(1, max(len(hand) // 2, 1) + 1):
        yield _Pass(widest, math.inf, set())


class _Reach:
    """What hands can make with one arithmetic, and one way to make it."""

    def __init__(self, arithmetic: Arithmetic, clock: Clock, table_size: int) -> None:
        self._arithmetic = arithmetic
        self._clock = clock
        self._table_size = table_size
        self._tables: dict[Hand, dict[Number, Expression]] = {}

    def first(self, hands: Iterable[Hand], goal: Number) -> Expression | None:
        """A way to the goal from one of some hands of one size, trying cheap passes first."""
        listed: list[Hand] = []
        for hand in hands:
            self._clock.check()
            listed.append(hand)
        for effort in _passes(listed[-1], goal):
            for hand in listed:
                self._clock.check()
                if found := self._find(hand, goal, effort):
                    return found
        return None

    def table(self, hand: Hand) -> dict[Number, Expression]:
        if hand not in self._tables:
            table: dict[Number, Expression] = {}
            for expression in self._expressions(hand):
                table.setdefault(expression.value, expression)
            self._tables[hand] = table
        return self._tables[hand]

    def _find(self, hand: Hand, goal: Number, effort: _Pass) -> Expression | None:
        if len(hand) <= self._table_size:
            return self.table(hand).get(goal)
        if (
            (hand, goal) in effort.failed
            or height(goal) > effort.highest
            or self._too_large(hand, goal)
        ):
            return None
        self._clock.check()
        for known, (op, known_first, needed), rest in self._moves(hand, goal, effort.widest):
            if needed is None:
                others = self._expressions(rest, eagerly=False)
            else:
                others = filter(None, [self._find(rest, needed, effort)])
            for other in others:
                left, right = (known, other) if known_first else (other, known)
                if (value := self._arithmetic.step(op, left.value, right.value)) == goal:
                    return Expression(value or 0, op, (left, right))
        effort.failed.add((hand, goal))
        return None

    def _moves(self, hand: Hand, goal: Number, widest: int) -> list[tuple[Expression, Need, Hand]]:
        """The last steps that could give the goal. Small needs are likelier, so they go first."""
        moves = []
        for small, large in splits(hand, widest):
            self._clock.check()
            for value, known in self.table(small).items():
                moves += [(known, need, large) for need in self._arithmetic.needs(goal, value)]
        if len(hand) > self._table_size + 1:
            # A large card is the hardest to be rid of later.
            moves.reverse()
            moves.sort(key=lambda move: height(move[1].other or 0) // _SMALL_GOAL)
        return moves

    def _expressions(self, hand: Hand, *, eagerly: bool = True) -> Iterator[Expression]:
        """Expressions for every value of a hand. Not `eagerly`, the first few come at once."""
        if len(hand) == 1:
            yield Expression(hand[0])
        for small, large in splits(hand):
            listed = eagerly or len(large) <= self._table_size
            others = (
                self.table(large).values() if listed else self._expressions(large, eagerly=False)
            )
            known = self.table(small).values()
            for b in others:
                self._clock.check()
                for a in known:
                    yield from self._steps(a, b)

    def _steps(self, a: Expression, b: Expression) -> Iterator[Expression]:
        for op in self._arithmetic.ops:
            for left, right in ((b, a),) if op in "+*" else ((b, a), (a, b)):
                if (value := self._arithmetic.step(op, left.value, right.value)) is not None:
                    yield Expression(value, op, (left, right))

    def _too_large(self, hand: Hand, goal: Number) -> bool:
        if "^" in self._arithmetic.ops:
            return False
        if self._arithmetic.fractions:
            # No step takes |numerator| + denominator past the product of its operands' own.
            return height(goal) >= math.prod(card + 1 for card in hand)
        return magnitude(goal) > math.prod(max(card, 2) for card in hand)


def _tidied(expression: Expression, ops: str) -> Expression:
    if not expression.op:
        return expression
    return join(expression.op, _tidied(expression.left, ops), _tidied(expression.right, ops), ops)
