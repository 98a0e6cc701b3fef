"""One solution of a puzzle, found without listing the rest."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from make24_engine.game.arithmetic import Arithmetic, Need, arithmetic_for, is_plain
from make24_engine.game.cards import Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression
from make24_engine.game.forms import negated, signless
from make24_engine.game.operators import height
from make24_engine.game.rules import Rules

LISTABLE_CARDS = 6
"""Up to here, listing all that a hand makes takes about a second."""

# Goals below this are all about as easy to make.
_SMALL_GOAL = 32


class Search:
    """Finds a solution with no fraction if there is one, and then with the fewest cards.

    It remembers sub-hands, so keep one for similar hands.

    >>> search = Search(Rules())
    >>> str(search.solution((3, 3, 8, 8), 24)), search.solution((1, 1, 1, 1), 24)
    ('8/(3-8/3)', None)
    >>> sorted(search.made((2, 3)))
    [-1, 1, 5, 6]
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
        for values in self._layers(hand, below_zero=target < 0):
            for _, group in groupby(rules.playable(hand), key=len):
                if found := values.first(group, target):
                    return self._written(found, hand, values.arithmetic)
        return None

    def made(self, hand: Hand) -> set[int]:
        """Each integer that the hand makes."""
        *_, values = self._layers(hand, below_zero=True)
        tables = map(values.table, self._rules.playable(hand))
        return {value.numerator for table in tables for value in table if value.denominator == 1}

    def _layers(self, hand: Hand, *, below_zero: bool) -> Iterator["_Values"]:
        """Whole numbers alone first, and then fractions too."""
        rules = self._rules
        negatives = not rules.whole and (below_zero or not is_plain(hand, rules))
        for fractions in (False, True) if has_fractions(hand, rules) else (False,):
            arithmetic = arithmetic_for(hand, rules, fractions=fractions, negatives=negatives)
            if arithmetic not in self._values:
                self._values[arithmetic] = _Values(arithmetic, self._clock, self._table_size)
            yield self._values[arithmetic]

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
    failed: set[tuple[Hand, Number]]


def _passes(hand: Hand, goal: Number) -> Iterator[_Pass]:
    """Most goals fall to a card at a time and modest numbers. The last pass tries everything."""
    if len(hand) > LISTABLE_CARDS:
        yield _Pass(1, 2 * max(map(height, (*hand, goal))), set())
    for widest in range(1, max(len(hand) // 2, 1) + 1):
        yield _Pass(widest, math.inf, set())


class _Values:
    """What hands can make with one arithmetic, and one way to make it."""

    def __init__(self, arithmetic: Arithmetic, clock: Clock, table_size: int) -> None:
        self.arithmetic = arithmetic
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
            bare = list(self._firsts(self._bare(hand), table))
            # Unary steps come last, so that they are taken only for values that need them.
            list(self._firsts(self._stacked(bare), table))
            self._tables[hand] = table
        return self._tables[hand]

    def _firsts(
        self, expressions: Iterable[Expression], table: dict[Number, Expression]
    ) -> Iterator[Expression]:
        return (each for each in expressions if table.setdefault(each.value, each) is each)

    def _find(self, hand: Hand, goal: Number, effort: _Pass) -> Expression | None:
        if len(hand) <= self._table_size:
            return self.table(hand).get(goal)
        if (
            (hand, goal) in effort.failed
            or height(goal) > effort.highest
            or self.arithmetic.is_beyond(hand, goal)
        ):
            return None
        self._clock.check()
        for inner in self.arithmetic.unstacked(hand, goal):
            for found in self._stacked(self._last_steps(hand, inner, effort)):
                if found.value == goal:
                    return found
        effort.failed.add((hand, goal))
        return None

    def _last_steps(self, hand: Hand, goal: Number, effort: _Pass) -> Iterator[Expression]:
        yield from self.arithmetic.numbers(hand, goal)
        for known, (op, known_first, needed), rest in self._moves(hand, goal, effort.widest):
            if needed is None:
                others = self._any(rest)
            else:
                others = filter(None, [self._find(rest, needed, effort)])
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
        return (each for bare in expressions for each in self.arithmetic.stacked(bare))
