"""A quick way to a solution for a hand of many cards. It proves nothing when it finds none.

A large goal is written as `a*rest+b`, where a and b take a card or two. That leaves a far smaller
goal for the other cards, which is peeled in turn.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from make24_engine.game.arithmetic import arithmetic_for
from make24_engine.game.cards import LISTABLE_CARDS, Hand, picks
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression, combine, is_natural
from make24_engine.game.forms import Member, chain, negated, subtracts
from make24_engine.game.rules import FOUR_OPS, Rules, ops_text
from make24_engine.game.search import Search
from make24_engine.game.tables import SubHandTables

PEELED_FROM = 13
"""From so many cards, a full search is too slow to come first."""

_OPERANDS = 300
"""So many ways to use a few cards are tried on each goal."""
_PEELS_KEPT = 8
_SEARCHED_CARDS = 4


class _Operand(NamedTuple):
    way: Expression
    cards: Hand


class _Peel(NamedTuple):
    """How `rest` becomes a goal: by one step, or by a product and then a sum or difference.

    The larger operand of a step stands first.
    """

    rest: int
    steps: tuple[tuple[str, _Operand], ...]
    cards: Hand


class _Remainder(NamedTuple):
    """What some cards have yet to make, after some peels."""

    goal: int
    cards: Hand
    peels: tuple[_Peel, ...]


def can_peel(hand: Hand, rules: Rules) -> bool:
    has_operators = all(op in rules.operators for op in "+-*")
    is_suited = has_operators and not rules.ordered and all(map(is_natural, hand))
    return is_suited and len(hand) >= PEELED_FROM


class Peeler:
    """For a hand that `can_peel`. Its solutions take only whole steps, by + - * /.

    >>> hand = tuple(range(5, 85, 5))
    >>> Peeler(hand, Rules(), Clock()).solution(999_999_937, width=4).value
    999999937
    """

    def __init__(self, hand: Hand, rules: Rules, clock: Clock) -> None:
        self._hand, self._rules, self._clock = hand, rules, clock
        plain = Rules(ops=ops_text(op for op in FOUR_OPS if op in rules.operators), whole=True)
        self._arithmetic = arithmetic_for(hand, plain, fractions=False, negatives=False)
        self._tables = SubHandTables(self._arithmetic, clock, _SEARCHED_CARDS, every=False)
        self._search = cache(Search(plain, clock=clock).solution)

    def solution(self, target: int, *, width: int) -> Expression | None:
        """For each number of cards left, it follows the `width` most promising remainders."""
        if target < 0 and self._rules.whole:
            return None
        for found in self._ways(abs(target), width):
            if target >= 0:
                return self._arithmetic.tidied(found)
            if subtracts(found):
                return negated(self._arithmetic.tidied(found), self._rules.operators)
        return None

    def _ways(self, goal: int, width: int) -> Iterator[Expression]:
        by_size: dict[int, dict[tuple[int, Hand], _Remainder]] = defaultdict(dict)
        by_size[len(self._hand)][goal, self._hand] = _Remainder(goal, self._hand, ())
        for size in range(len(self._hand), 0, -1):
            for remainder in sorted(by_size.pop(size, {}).values(), key=_hardness)[:width]:
                self._clock.check()
                operands = self._operands(remainder.cards)
                if found := self._finished(remainder, operands.get(remainder.goal)):
                    yield found
                for after in _after_peels(remainder, operands, min(width, _PEELS_KEPT)):
                    by_size[len(after.cards)].setdefault((after.goal, after.cards), after)

    def _operands(self, cards: Hand) -> dict[int, _Operand]:
        """Values that a few of the cards make, each from the fewest."""
        groups = (group for size in range(1, len(cards)) for group, _ in picks(cards, size))
        ways = (_Operand(way, group) for group in groups for way in self._tables.expressions(group))
        operands: dict[int, _Operand] = {}
        for operand in islice(ways, _OPERANDS):
            operands.setdefault(operand.way.value.numerator, operand)
        return operands

    def _finished(self, remainder: _Remainder, operand: _Operand | None) -> Expression | None:
        """The whole solution, if the last goal is easy. The `operand` is worth that goal."""
        goal, cards, peels = remainder
        spare: Hand | None = ()
        if len(cards) <= _SEARCHED_CARDS and not (operand and self._rules.subsets):
            found = self._search(cards, goal)
        elif operand:
            found, spare = operand.way, _without(cards, operand.cards)
        else:
            found = self._zero(cards) if goal == 0 else None
        if found is None:
            return None
        for peel in reversed(peels):
            for op, other in peel.steps:
                smaller, larger = sorted((found, other.way))
                found = combine(op, larger, smaller)
        if self._rules.subsets or not spare:
            return found
        zero = self._zero(spare)
        return combine("+", found, zero) if zero else None

    def _zero(self, cards: Hand) -> Expression | None:
        """A few neighbours make 0, and that swallows all the other cards."""
        for size in range(1, LISTABLE_CARDS + 1):
            for start in range(len(cards) - size + 1):
                if zero := self._search(cards[start : start + size], 0):
                    others = cards[:start] + cards[start + size :]
                    if self._rules.subsets or not others:
                        return zero
                    terms = [Member(True, Expression(card)) for card in others]
                    return combine("*", chain("+", terms), zero)
        return None


def _hardness(remainder: _Remainder) -> float:
    """A small goal is easier, and so, by less, are large cards."""
    return math.log1p(remainder.goal) - sum(map(math.log1p, remainder.cards)) / 2


def _after_peels(
    remainder: _Remainder, operands: dict[int, _Operand], kept: int
) -> Iterator[_Remainder]:
    """For each number of cards that a peel may take, what the best few leave."""
    by_cost: dict[int, list[_Peel]] = defaultdict(list)
    for peel in _peels(remainder.goal, operands):
        by_cost[len(peel.cards)].append(peel)
    for peels in by_cost.values():
        peels.sort(key=lambda peel: peel.rest)
        yield from islice(filter(None, (_after(remainder, peel) for peel in peels)), kept)


def _peels(goal: int, operands: dict[int, _Operand]) -> Iterator[_Peel]:
    for value, operand in operands.items():
        if value not in (0, goal):
            op = "+" if value < goal else "-"
            yield _Peel(abs(goal - value), ((op, operand),), operand.cards)
        if value > 0:
            yield _Peel(goal + value, (("-", operand),), operand.cards)
        if value < 2:
            continue
        quotient = goal // value
        for rest in range(max(quotient - 1, 1), quotient + 3):
            gap = goal - rest * value
            if gap == 0:
                yield _Peel(rest, (("*", operand),), operand.cards)
            elif offset := operands.get(abs(gap)):
                steps = ("*", operand), ("+" if gap > 0 else "-", offset)
                yield _Peel(rest, steps, operand.cards + offset.cards)


def _after(remainder: _Remainder, peel: _Peel) -> _Remainder | None:
    """None if the peel takes a card twice, or leaves too little."""
    cards = _without(remainder.cards, peel.cards)
    if not cards or peel.rest > math.prod(card + 1 for card in cards):
        return None
    return _Remainder(peel.rest, cards, (*remainder.peels, peel))


def _without(cards: Hand, taken: Hand) -> Hand | None:
    left = list(cards)
    for card in taken:
        if card not in left:
            return None
        left.remove(card)
    return tuple(left)
