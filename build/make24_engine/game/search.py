"""One solution of a puzzle, found without listing the rest."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from make24_engine.game.arithmetic import Arithmetic, Need, arithmetic_for, is_plain, wider_count
from make24_engine.game.cards import Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import negated, signless
from make24_engine.game.operators import height
from make24_engine.game.rules import PLAIN_OPS, Rules

LISTABLE_CARDS = 6
"""Up to here, listing all that a hand makes takes about a second."""

THRIFTY_CARDS = 5
"""Up to here, a solution has the fewest operators beyond the four. To prove that of a larger hand
would take a search of all that it makes."""

# Goals below this are all about as easy to make.
_SMALL_GOAL = 32


class Search:
    """Finds a solution with no fraction if there is one, then with the fewest cards, and then
    with no operator beyond the four.

    It remembers sub-hands, so keep one for similar hands.

    >>> search = Search(Rules())
    >>> str(search.solution((3, 3, 8, 8), 24)), search.solution((1, 1, 1, 1), 24)
    ('8/(3-8/3)', None)
    >>> sorted(search.made((2, 3)))
    [-1, 1, 5, 6]
    >>> str(Search(Rules(ops="+*,fact")).solution((1, 3, 6), 24))
    '6*(3+1)'
    """

    def __init__(self, rules: Rules, *, clock: Clock | None = None, table_size: int = 3) -> None:
        """Hands of up to `table_size` cards are worked out whole, which pays for many targets."""
        self._rules = rules
        self._clock = clock or Clock()
        self._table_size = table_size
        self._values: dict[Arithmetic, _Values] = {}

    def solution(self, hand: Hand, target: int) -> Expression | None:
        rules = self._rules
        if target < 0 and is_plain(hand, rules) and (rules.whole or "-" not in rules.operators):
            return None
        for fractions in (False, True) if has_fractions(hand, rules) else (False,):
            for _, group in groupby(rules.playable(hand), key=len):
                hands = list(self._clock.watched(group))
                for wider in (False, True) if rules.wider_operators else (True,):
                    values = self._layer(hand, fractions, wider, below_zero=target < 0)
                    if found := values.first(hands, target):
                        if len(hand) <= THRIFTY_CARDS:
                            found = values.thriftiest(hands, found)
                        return self._written(found, hand, values.arithmetic)
        return None

    def made(self, hand: Hand) -> set[int]:
        """Each integer that the hand makes."""
        values = self._layer(hand, has_fractions(hand, self._rules), True, below_zero=True)
        tables = map(values.table, self._rules.playable(hand))
        return {value.numerator for table in tables for value in table if value.denominator == 1}

    def _layer(self, hand: Hand, fractions: bool, wider: bool, *, below_zero: bool) -> "_Values":
        rules = self._rules
        negatives = not rules.whole and (below_zero or not is_plain(hand, rules))
        arithmetic = arithmetic_for(
            hand, rules, fractions=fractions, negatives=negatives, wider=wider
        )
        if arithmetic not in self._values:
            self._values[arithmetic] = _Values(arithmetic, self._clock, self._table_size)
        return self._values[arithmetic]

    def _written(self, found: Expression, hand: Hand, arithmetic: Arithmetic) -> Expression:
        if not is_plain(hand, self._rules):
            return arithmetic.tidied(found)
        tidy = arithmetic.tidied(signless(found))
        return tidy if found.value >= 0 else negated(tidy, self._rules.operators)


def has_fractions(hand: Hand, rules: Rules) -> bool:
    """Whether a step can be a fraction."""
    return rules.fractions or (not rules.whole and any(card.denominator > 1 for card in hand))


class _Pass(NamedTuple):
    """How far one pass of the search goes."""

    widest: int
    """The most cards on the smaller side of a step."""
    highest: float
    """The largest goal that is followed up."""
    failed: set[tuple[Hand, Number, float]]


def _passes(hand: Hand, goal: Number) -> Iterator[_Pass]:
    """Most goals fall to a card at a time and modest numbers. The last pass tries everything."""
    if len(hand) > LISTABLE_CARDS:
        yield _Pass(1, 2 * max(map(height, (*hand, goal))), set())
    for widest in range(1, max(len(hand) // 2, 1) + 1):
        yield _Pass(widest, math.inf, set())


def _is_within(expression: Expression, budget: float) -> bool:
    return budget == math.inf or wider_count(expression) <= budget


class _Values:
    """What hands can make with one arithmetic, and one way to make it.

    A `budget` is the most operators beyond the four that a way may hold.
    """

    def __init__(self, arithmetic: Arithmetic, clock: Clock, table_size: int) -> None:
        self.arithmetic = arithmetic
        self._clock = clock
        self._table_size = table_size
        self._tables: dict[Hand, dict[Number, Expression]] = {}
        self._counts_wider = arithmetic.wider and bool(arithmetic.rules.wider_operators)

    def first(self, hands: list[Hand], goal: Number, budget: float = math.inf) -> Expression | None:
        """A way to the goal from one of some hands of one size, trying cheap passes first."""
        for effort in _passes(hands[-1], goal):
            for hand in self._clock.watched(hands):
                if found := self._find(hand, goal, effort, budget):
                    return found
        return None

    def thriftiest(self, hands: list[Hand], found: Expression) -> Expression:
        """The way to the same goal with the fewest wider operators, where it needs at least one."""
        while (count := wider_count(found)) > 1:
            better = self.first(hands, found.value, count - 1)
            if better is None:
                break
            found = better
        return found

    def table(self, hand: Hand) -> dict[Number, Expression]:
        """For each value, the first way to it with the fewest wider operators."""
        if hand not in self._tables:
            table: dict[Number, Expression] = {}
            self._enter(self._bare(hand), table)
            self._enter(self._stacked(list(table.values())), table)
            self._tables[hand] = table
        return self._tables[hand]

    def _enter(self, expressions: Iterable[Expression], table: dict[Number, Expression]) -> None:
        for new in expressions:
            old = table.setdefault(new.value, new)
            if self._counts_wider and old is not new and wider_count(new) < wider_count(old):
                table[new.value] = new

    def _find(self, hand: Hand, goal: Number, effort: _Pass, budget: float) -> Expression | None:
        if budget < 0:
            return None
        if len(hand) <= self._table_size:
            found = self.table(hand).get(goal)
            return found if found and _is_within(found, budget) else None
        if (
            (hand, goal, budget) in effort.failed
            or height(goal) > effort.highest
            or self.arithmetic.is_beyond(hand, goal)
        ):
            return None
        self._clock.check()
        for inner, steps in self.arithmetic.unstacked(hand, goal):
            for found in self._stacked(self._last_steps(hand, inner, effort, budget - steps)):
                if found.value == goal and _is_within(found, budget):
                    return found
        effort.failed.add((hand, goal, budget))
        return None

    def _last_steps(
        self, hand: Hand, goal: Number, effort: _Pass, budget: float
    ) -> Iterator[Expression]:
        yield from self.arithmetic.numbers(hand, goal)
        for known, (op, known_first, needed), rest in self._moves(hand, goal, effort.widest):
            left = budget
            if budget < math.inf:
                left -= wider_count(known) + (op not in PLAIN_OPS)
            if needed is not None:
                others: Iterable[Expression] = filter(
                    None, [self._find(rest, needed, effort, left)]
                )
            else:
                others = self._any(rest) if left >= 0 else ()
            for other in others:
                pair = (known, other) if known_first else (other, known)
                if (step := self.arithmetic.step(op, *pair)) and step.value == goal:
                    yield step

    def _moves(self, hand: Hand, goal: Number, widest: int) -> list[tuple[Expression, Need, Hand]]:
        """The last steps that could give the goal. Small needs are likelier, so they go first."""
        moves = []
        for split in self.arithmetic.splits(hand, widest):
            self._clock.check()
            for value, known in self.table(split.known).items():
                needs = self.arithmetic.needs(goal, value, split, every=False)
                moves += [(known, need, split.other) for need in needs]
        if len(hand) > self._table_size + 1:
            # A large card is the hardest to be rid of later.
            moves.reverse()
            moves.sort(key=lambda move: height(move[1].other or 0) // _SMALL_GOAL)
        return moves

    def _any(self, hand: Hand) -> Iterator[Expression]:
        """Expressions for every value of a hand, of which the first few come at once."""
        if len(hand) <= self._table_size:
            return iter(self.table(hand).values())
        return self._stacked(self._bare(hand, eagerly=False))

    def _bare(self, hand: Hand, *, eagerly: bool = True) -> Iterator[Expression]:
        """The expressions whose last step is not a unary one."""
        for number in self.arithmetic.numbers(hand):
            self._clock.check()
            yield number
        for split in self.arithmetic.splits(hand):
            knowns = self.table(split.known).values()
            for other in self.table(split.other).values() if eagerly else self._any(split.other):
                self._clock.check()
                for known in knowns:
                    yield from self.arithmetic.steps(known, other, split, every=False)

    def _stacked(self, expressions: Iterable[Expression]) -> Iterator[Expression]:
        for bare in self._clock.watched(expressions):
            yield from self.arithmetic.stacked(bare)
