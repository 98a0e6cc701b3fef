"""The steps that a player could take next."""

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations
from typing import TypeAlias

from make24_engine.game.cards import Hand, Number
from make24_engine.game.clock import Clock
from make24_engine.game.expression import is_natural, numerals, step_text
from make24_engine.game.operators import NUMERAL_OPS, OPERATORS, calculate
from make24_engine.game.rules import Rules
from make24_engine.game.working import move_text

_Choice: TypeAlias = tuple[Hand, Hand, int]
"""The cards that a step takes, those that it leaves, and the place among them of what it took."""
_StepsByOperator: TypeAlias = dict[str, tuple[str, Number, int]]
"""Each legal step on some operands: its line, its value, and the floor of that."""

# So the steps of a small hand are listed even when a search has used up the time.
_CHOICES_BETWEEN_CHECKS = 2000


def next_steps(hand: Hand, rules: Rules, clock: Clock) -> Iterator[tuple[str, Hand, int]]:
    """Each legal step, with the hand that it leaves, and the place there of its result.

    Where order counts, cards between those that a step takes are lost, if `subsets` lets them be.

    >>> list(next_steps((2, 3, 4), Rules(ops="-", whole=True), Clock()))
    [('3 - 2 = 1', (1, 4), 0), ('4 - 2 = 2', (2, 3), 0), ('4 - 3 = 1', (1, 2), 0)]
    """
    pairs, ordered = list(_offers(hand, 2, rules, clock)), rules.ordered
    # Fractions are slow to compare. Among whole cards, a value stands where its floor does.
    by_floor = all(type(card) is int for card in hand)
    for op in rules.operators:
        if op in NUMERAL_OPS:
            continue
        arity = OPERATORS[op].arity
        for steps, rest, at in pairs if arity == 2 else _offers(hand, arity, rules, clock):
            if op in steps:
                line, value, floor = steps[op]
                place = at if ordered else bisect(rest, floor if by_floor else value)
                left = [*rest]
                left.insert(place, value)
                yield line, tuple(left), place
    if rules.numeral_operators:
        yield from next_numerals(hand, rules, clock)


def next_numerals(hand: Hand, rules: Rules, clock: Clock) -> Iterator[tuple[str, Hand, int]]:
    """Those of `next_steps` that make a numeral.

    >>> [line for line, _, _ in next_numerals((0, 5), Rules(ops="join,dot"), Clock())]
    ['.5 = 1/2', '.05 = 1/20', '0.5 = 1/2', 'join 5 0 = 50', '.50 = 1/2', '5.0 = 5']
    """
    for tried, (cards, rest, at) in enumerate(_choices(hand, 0, rules), 1):
        if tried % _CHOICES_BETWEEN_CHECKS == 0:
            clock.check()
        for numeral in dict.fromkeys(numerals(cards, rules)):
            if (numeral.value,) != cards:
                place = at if rules.ordered else bisect(rest, numeral.value)
                yield move_text(numeral), (*rest[:place], numeral.value, *rest[place:]), place


def _offers(
    hand: Hand, arity: int, rules: Rules, clock: Clock
) -> Iterator[tuple[_StepsByOperator, Hand, int]]:
    """Each choice of cards, with the steps that can be taken on them."""
    steps_on = _remembered_steps(rules, arity)
    for tried, (operands, rest, at) in enumerate(_choices(hand, arity, rules), 1):
        if tried % _CHOICES_BETWEEN_CHECKS == 0:
            clock.check()
        yield steps_on(operands), rest, at


@lru_cache(maxsize=8)
def _remembered_steps(rules: Rules, arity: int) -> Callable[[Hand], _StepsByOperator]:
    """The positions of a game have the same few operands over and over."""
    ops = [op for op in rules.operators if OPERATORS[op].arity == arity]

    @lru_cache(maxsize=2**14)
    def steps_on(operands: Hand) -> _StepsByOperator:
        steps = {}
        for op in ops:
            if OPERATORS[op].commutes and not rules.ordered and operands[0] < operands[1]:
                continue
            value = calculate(op, *operands)
            if value is None or (value,) == operands or (rules.whole and not is_natural(value)):
                continue
            steps[op] = f"{step_text(op, *operands)} = {value}", value, math.floor(value)
        return steps

    return steps_on


def _choices(hand: Hand, arity: int, rules: Rules) -> Iterator[_Choice]:
    """The cards that an operator could take. For a numeral, the arity is 0."""
    usable = [place for place, card in enumerate(hand) if arity or is_natural(card)]
    longest = len(usable) if "join" in rules.operators else 1
    for count in [arity] if arity else range(1, longest + 1):
        if rules.ordered:
            for places in _places_in_order(usable, count, rules):
                rest = hand[: places[0]] + hand[places[-1] + 1 :]
                yield tuple(hand[place] for place in places), rest, places[0]
        elif arity:
            for taken in dict.fromkeys(permutations(hand, arity)):
                left = list(hand)
                for card in taken:
                    left.remove(card)
                yield taken, tuple(left), 0
        else:
            yield from _ways_to_join((), hand, count)


def _places_in_order(usable: list[int], count: int, rules: Rules) -> Iterable[Sequence[int]]:
    if rules.subsets:
        return combinations(usable, count)
    spans = zip(usable, usable[count - 1 :], strict=False)
    return (range(first, last + 1) for first, last in spans if last - first < count)


def _ways_to_join(taken: Hand, hand: Hand, count: int) -> Iterator[_Choice]:
    """Each way to take so many more cards in turn. One of several equal cards stands for all."""
    for place, card in enumerate(hand):
        if hand.index(card) == place and is_natural(card):
            more, rest = (*taken, card), hand[:place] + hand[place + 1 :]
            if count == 1:
                yield more, rest, 0
            else:
                yield from _ways_to_join(more, rest, count - 1)
