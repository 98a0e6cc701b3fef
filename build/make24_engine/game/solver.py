"""Every solution of a puzzle. This is the definition that the kernels are held to."""

from collections.abc import Callable, Iterator

from make24_engine.game.arithmetic import Arithmetic, arithmetic_for, is_unsigned
from make24_engine.game.cards import Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import core, form, negated, signless, subtracts
from make24_engine.game.rules import Rules
from make24_engine.game.tables import SubHandTables

_MOST_DEAD_ENDS = 500_000


class Solver:
    """Lists solutions, simplest first. It remembers sub-hands, so keep one for similar hands.

    >>> solver = Solver(Rules())
    >>> [str(solution) for solution in solver.distinct((1, 2, 3, 4), 24)]
    ['4*3*2*1', '(3+2+1)*4', '(4+2)*(3+1)']
    >>> len(solver.forms((4, 5, 5, 6), 24)), len(solver.distinct((4, 5, 5, 6), 24))
    (4, 1)
    >>> [str(solution) for solution in Solver(Rules(ops="+*,fact")).distinct((1, 3, 4), 25)]
    ['3!*4+1']
    """

    def __init__(self, rules: Rules, *, clock: Clock | None = None, table_size: int = 3) -> None:
        """Hands of up to `table_size` cards are worked out whole, which pays for many targets."""
        self._rules = rules
        self._clock = clock or Clock()
        self._table_size = table_size
        self._listers: dict[Arithmetic, _Lister] = {}

    def distinct(self, hand: Hand, target: int) -> list[Expression]:
        """The simplest solution of each class."""
        return self._simplest_of_each(core, hand, target)

    def forms(self, hand: Hand, target: int) -> list[Expression]:
        """The simplest way to write each form."""
        return self._simplest_of_each(form, hand, target)

    def _simplest_of_each(
        self, kind: Callable[[Expression], Expression], hand: Hand, target: int
    ) -> list[Expression]:
        rules, unsigned = self._rules, is_unsigned(hand, self._rules)
        turned = unsigned and target < 0 and not rules.whole
        negatives = not unsigned and not rules.whole
        arithmetic = arithmetic_for(hand, rules, fractions=not rules.whole, negatives=negatives)
        if arithmetic not in self._listers:
            tables = SubHandTables(arithmetic, self._clock, self._table_size, every=True)
            self._listers[arithmetic] = _Lister(tables)
        simplest: dict[Expression, tuple[tuple[int | str, ...], Expression]] = {}
        for cards in rules.playable(hand):
            self._clock.check()
            for solution in self._listers[arithmetic].ways_to(-target if turned else target, cards):
                self._clock.check()
                if not turned or subtracts(solution):
                    key = kind(solution if unsigned else signless(solution))
                    entry = arithmetic.simplicity(solution), solution
                    simplest[key] = min(simplest.get(key, entry), entry)
        ranked = [solution for _, solution in sorted(simplest.values())]
        return [negated(each, rules.operators) for each in ranked] if turned else ranked


class _Lister:
    """Works back from a goal to all the ways to it, but for needless spellings."""

    def __init__(self, tables: SubHandTables) -> None:
        self._tables, self._arithmetic = tables, tables.arithmetic
        self._dead_ends: set[tuple[Number, Hand]] = set()

    def ways_to(self, goal: Number | None, hand: Hand) -> Iterator[Expression]:
        """Those that use all the cards and are worth `goal`, or anything if that is None."""
        if goal is None:
            yield from self._tables.expressions(hand)
        elif len(hand) <= self._tables.size:
            yield from self._tables.table(hand).get(goal, ())
        elif (goal, hand) not in self._dead_ends:
            dead = True
            for inner in dict(self._arithmetic.unstacked(hand, goal)):
                for way in self._tables.stacked(self._last_steps(inner, hand)):
                    dead = False
                    if way.value == goal:
                        yield way
            if dead and len(self._dead_ends) < _MOST_DEAD_ENDS:
                self._dead_ends.add((goal, hand))

    def _last_steps(self, goal: Number, hand: Hand) -> Iterator[Expression]:
        """The ways to a goal whose last step is not a unary one."""
        arithmetic = self._arithmetic
        yield from arithmetic.numbers(hand, goal)
        for knowns, (op, known_first, needed), rest in self._tables.moves(hand, goal):
            for other in self.ways_to(needed, rest):
                for known in knowns:
                    pair = (known, other) if known_first else (other, known)
                    step = arithmetic.step(op, *pair) if arithmetic.is_needed(op, *pair) else None
                    if step and step.value == goal:
                        yield step
