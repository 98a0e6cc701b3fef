"""One solution of a puzzle, found without listing the rest."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

from make24_engine.game.arithmetic import (
    Arithmetic,
    arithmetic_for,
    has_fractions,
    is_unsigned,
    wider_cost,
)
from make24_engine.game.cards import LISTABLE_CARDS, Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import needs_no_sign, negated, signless
from make24_engine.game.operators import OPERATORS, THRIFTY_CARDS, height
from make24_engine.game.rules import Rules
from make24_engine.game.tables import SubHandTables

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
        self._layers: dict[Arithmetic, SubHandTables] = {}

    def solution(self, hand: Hand, target: int) -> Expression | None:
        rules = self._rules
        if target < 0 and is_unsigned(hand, rules) and (rules.whole or "-" not in rules.operators):
            return None
        for fractions in (False, True) if has_fractions(hand, rules) else (False,):
            for _, group in groupby(rules.playable(hand), key=len):
                hands = list(self._clock.watched(group))
                for wider in (False, True) if rules.wider_operators else (True,):
                    tables = self._layer(hand, fractions, wider, below_zero=target < 0)
                    if found := _first(tables, hands, target):
                        if len(hand) <= THRIFTY_CARDS:
                            found = _thriftiest(tables, hands, found)
                        return self._written(found, hand, tables.arithmetic)
        return None

    def made(self, hand: Hand) -> set[int]:
        """Each integer that the hand makes."""
        layer = self._layer(hand, has_fractions(hand, self._rules), True, below_zero=True)
        tables = map(layer.table, self._rules.playable(hand))
        return {value.numerator for table in tables for value in table if value.denominator == 1}

    def _layer(
        self, hand: Hand, fractions: bool, wider: bool, *, below_zero: bool
    ) -> SubHandTables:
        rules = self._rules
        negatives = not rules.whole and (below_zero or not is_unsigned(hand, rules))
        arithmetic = arithmetic_for(
            hand, rules, fractions=fractions, negatives=negatives, wider=wider
        )
        if arithmetic not in self._layers:
            tables = SubHandTables(arithmetic, self._clock, self._table_size, every=False)
            self._layers[arithmetic] = tables
        return self._layers[arithmetic]

    def _written(self, found: Expression, hand: Hand, arithmetic: Arithmetic) -> Expression:
        rules = self._rules
        if not is_unsigned(hand, rules):
            may_turn = {"+", "-"} <= {*rules.operators} and not rules.ordered and found.value >= 0
            return arithmetic.tidied(
                signless(found) if may_turn and needs_no_sign(found) else found
            )
        tidy = arithmetic.tidied(signless(found))
        return tidy if found.value >= 0 else negated(tidy, rules.operators)


def _first(
    tables: SubHandTables, hands: list[Hand], goal: Number, budget: float = math.inf
) -> Expression | None:
    """A way to the goal from one of some hands of one size.

    A `budget` is the most that its operators beyond the four may cost.
    """
    for attempt in _passes(tables, hands[-1], goal):
        for hand in tables.clock.watched(hands):
            if found := attempt.find(hand, goal, budget):
                return found
    return None


def _thriftiest(tables: SubHandTables, hands: list[Hand], found: Expression) -> Expression:
    """The cheapest way to the same goal, where it needs at least one wider operator."""
    while (cost := wider_cost(found)) > 1:
        better = _first(tables, hands, found.value, cost - 1)
        if better is None:
            break
        found = better
    return found


def _passes(tables: SubHandTables, hand: Hand, goal: Number) -> Iterator["_Pass"]:
    """Most goals fall to a card at a time and modest numbers. The last pass tries everything."""
    if len(hand) > LISTABLE_CARDS:
        yield _Pass(tables, most_known=1, highest=2 * max(map(height, (*hand, goal))))
    for most_known in range(1, max(len(hand) // 2, 1) + 1):
        yield _Pass(tables, most_known=most_known, highest=math.inf)


class _Pass:
    """Works back from a goal, to `most_known` cards on a step's smaller side, and `highest`."""

    def __init__(self, tables: SubHandTables, *, most_known: int, highest: float) -> None:
        self._tables, self._arithmetic = tables, tables.arithmetic
        self._widest, self._highest = most_known, highest
        self._failed: set[tuple[Hand, Number, float]] = set()

    def find(self, hand: Hand, goal: Number, budget: float) -> Expression | None:
        if budget < 0:
            return None
        if len(hand) <= self._tables.size:
            ways = self._tables.table(hand).get(goal)
            return ways[0] if ways and _is_within(ways[0], budget) else None
        if (
            (hand, goal, budget) in self._failed
            or height(goal) > self._highest
            or self._arithmetic.is_beyond(hand, goal)
        ):
            return None
        self._tables.clock.check()
        for inner, cost in self._arithmetic.unstacked(hand, goal):
            for found in self._tables.stacked(self._last_steps(hand, inner, budget - cost)):
                if found.value == goal and _is_within(found, budget):
                    return found
        self._failed.add((hand, goal, budget))
        return None

    def _last_steps(self, hand: Hand, goal: Number, budget: float) -> Iterator[Expression]:
        yield from self._arithmetic.numbers(hand, goal)
        moves = list(self._tables.moves(hand, goal, self._widest))
        if len(hand) > self._tables.size + 1:
            # Small needs are likelier, and a large card is the hardest to be rid of later.
            moves.reverse()
            moves.sort(key=lambda move: height(move[1].other or 0) // _SMALL_GOAL)
        for (known,), (op, known_first, needed), rest in moves:
            left = budget
            if budget < math.inf:
                left -= wider_cost(known) + OPERATORS[op].cost
            for other in self._operands(rest, needed, left):
                pair = (known, other) if known_first else (other, known)
                if (step := self._arithmetic.step(op, *pair)) and step.value == goal:
                    yield step

    def _operands(self, hand: Hand, needed: Number | None, budget: float) -> Iterable[Expression]:
        """A way to what is needed; or if anything may do, ways to every value."""
        if needed is None:
            return self._tables.expressions(hand, eagerly=False) if budget >= 0 else []
        found = self.find(hand, needed, budget)
        return [found] if found else []


def _is_within(expression: Expression, budget: float) -> bool:
    return budget == math.inf or wider_cost(expression) <= budget
