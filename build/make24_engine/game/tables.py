"""What sub-hands make, worked forward from their cards. Both Python solvers build on this."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from make24_engine.game.arithmetic import Arithmetic, Need, wider_cost
from make24_engine.game.cards import MAX_CARDS, Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression

Ways: TypeAlias = dict[Number, list[Expression]]


class SubHandTables:
    """For one arithmetic. A table is made when it is first needed, and then kept.

    It holds `every` way to each value, or else the first of the lowest cost.

    >>> from make24_engine.game.arithmetic import arithmetic_for
    >>> from make24_engine.game.rules import Rules
    >>> arithmetic = arithmetic_for((2, 2), Rules(), fractions=False, negatives=False)
    >>> tables = SubHandTables(arithmetic, Clock(), 2, every=True)
    >>> {value: list(map(str, ways)) for value, ways in tables.table((2, 2)).items()}
    {4: ['2+2', '2*2'], 0: ['2-2'], 1: ['2/2']}
    """

    def __init__(self, arithmetic: Arithmetic, clock: Clock, size: int, *, every: bool) -> None:
        self.arithmetic, self.clock, self._every = arithmetic, clock, every
        self.size = size
        """A goal for up to so many cards is looked up in their table, and not searched for."""
        self._counts_wider = arithmetic.wider and bool(arithmetic.rules.wider_operators)
        self._tables: dict[Hand, Ways] = {}

    def table(self, hand: Hand) -> Ways:
        if hand not in self._tables:
            table: Ways = {}
            self._enter(self._bare(hand, eagerly=True), table)
            bare = [way for ways in table.values() for way in ways]
            self._enter((way for way in self.stacked(bare) if _is_unary(way)), table)
            self._tables[hand] = table
        return self._tables[hand]

    def expressions(self, hand: Hand, *, eagerly: bool = True) -> Iterator[Expression]:
        """Ways to every value of a hand. If not `eagerly`, the first few come at once."""
        if eagerly or len(hand) <= self.size:
            return (way for ways in self.table(hand).values() for way in ways)
        return self.stacked(self._bare(hand, eagerly=False))

    def stacked(self, expressions: Iterable[Expression]) -> Iterator[Expression]:
        """Each expression, and all that unary operators make of it."""
        for bare in self.clock.watched(expressions):
            yield from self.arithmetic.stacked(bare)

    def moves(
        self, hand: Hand, goal: Number, most_known: int = MAX_CARDS
    ) -> Iterator[tuple[list[Expression], Need, Hand]]:
        """The last steps that could give a goal: known operands, and what the rest must make."""
        if not self.arithmetic.allows(goal):
            return
        for split in self.arithmetic.splits(hand, most_known):
            for value, knowns in self.clock.watched(self.table(split.known).items()):
                for need in self.arithmetic.needs(goal, value, split, every=self._every):
                    yield knowns, need, split.other

    def _bare(self, hand: Hand, *, eagerly: bool) -> Iterator[Expression]:
        """The expressions whose last step is not a unary one."""
        yield from self.clock.watched(self.arithmetic.numbers(hand))
        for split in self.arithmetic.splits(hand):
            knowns = list(self.expressions(split.known))
            for other in self.clock.watched(self.expressions(split.other, eagerly=eagerly)):
                for known in knowns:
                    yield from self.arithmetic.steps(known, other, split, every=self._every)

    def _enter(self, expressions: Iterable[Expression], table: Ways) -> None:
        for new in expressions:
            ways = table.setdefault(new.value, [])
            if self._every or not ways:
                ways.append(new)
            elif self._counts_wider and wider_cost(new) < wider_cost(ways[0]):
                ways[0] = new


def _is_unary(expression: Expression) -> bool:
    return expression.is_step and len(expression.operands) == 1
