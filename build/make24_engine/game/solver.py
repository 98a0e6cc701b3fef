"""Every solution of a puzzle. This is the definition that the kernels are held to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product

from make24_engine.game.arithmetic import Arithmetic, Number
from make24_engine.game.cards import Hand, splits
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import core, form, in_order, negated, simplicity, subtracts
from make24_engine.game.rules import Rules


class Solver:
    """Lists solutions, simplest first. It remembers sub-hands, so keep one for similar hands.

    >>> solver = Solver(Rules())
    >>> [str(solution) for solution in solver.distinct((1, 2, 3, 4), 24)]
    ['4*3*2*1', '(3+2+1)*4', '(4+2)*(3+1)']
    >>> len(solver.forms((4, 5, 5, 6), 24)), len(solver.distinct((4, 5, 5, 6), 24))
    (4, 1)
    """

    def __init__(self, rules: Rules, *, clock: Clock | None = None, table_size: int = 3) -> None:
        """Hands of up to `table_size` cards are worked out whole, which pays for many targets."""
        rules.require_unsigned()
        self._rules = rules
        self._arithmetic = Arithmetic(rules.ops, fractions=not rules.whole, negatives=False)
        self._clock = clock or Clock()
        self._table_size = table_size
        self._tables: dict[Hand, dict[Number, list[Expression]]] = {}

    def distinct(self, hand: Hand, target: int) -> list[Expression]:
        """The simplest solution of each class."""
        return self._simplest_of_each(core, hand, target)

    def forms(self, hand: Hand, target: int) -> list[Expression]:
        """The simplest way to write each form."""
        return self._simplest_of_each(form, hand, target)

    def _simplest_of_each(
        self, kind: Callable[[Expression], Expression], hand: Hand, target: int
    ) -> list[Expression]:
        if target < 0 and self._rules.whole:
            return []
        simplest: dict[Expression, Expression] = {}
        for cards in self._rules.playable(hand):
            self._clock.check()
            for solution in self._ways(cards, abs(target)):
                self._clock.check()
                if target >= 0 or subtracts(solution):
                    key = kind(solution)
                    rival = simplest.get(key)
                    simplest[key] = min(rival, solution, key=simplicity) if rival else solution
        ranked = sorted(simplest.values(), key=simplicity)
        return ranked if target >= 0 else [negated(each, self._rules.ops) for each in ranked]

    def _ways(self, hand: Hand, goal: Number | None) -> Iterator[Expression]:
        """The expressions in standard order that use all the cards and are worth `goal`."""
        if goal is None:
            yield from chain.from_iterable(self._table(hand).values())
        elif len(hand) <= self._table_size:
            yield from self._table(hand).get(goal, ())
        else:
            for small, large in splits(hand):
                for value, known in self._table(small).items():
                    self._clock.check()
                    for op, known_first, needed in self._arithmetic.needs(goal, value):
                        for other in self._ways(large, needed):
                            if known_first or op in "+*":
                                yield from self._steps(op, known, [other])
                            if not known_first:
                                yield from self._steps(op, [other], known)

    def _table(self, hand: Hand) -> dict[Number, list[Expression]]:
        """Every expression in standard order that uses all the cards, by value."""
        if len(hand) == 1:
            return {hand[0]: [Expression(hand[0])]}
        if hand not in self._tables:
            table = defaultdict(list)
            for small, large in splits(hand):
                for a, b in product(self._table(small).values(), self._table(large).values()):
                    self._clock.check()
                    for op in self._rules.ops:
                        for lefts, rights in ((a, b), (b, a))[: 1 + (small != large)]:
                            for step in self._steps(op, lefts, rights):
                                table[step.value].append(step)
            self._tables[hand] = dict(table)
        return self._tables[hand]

    def _steps(
        self, op: str, lefts: Iterable[Expression], rights: Iterable[Expression]
    ) -> Iterator[Expression]:
        for left, right in product(lefts, rights):
            if in_order(op, left, right, self._rules.ops):
                value = self._arithmetic.step(op, left.value, right.value)
                if value is not None:
                    yield Expression(value, op, (left, right))
