"""Why a puzzle is unsolvable: how near it comes, and which one change would rescue it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeAlias

from make24_engine import solve
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import Hand, Number, readings
from make24_engine.game.clock import Clock, carry_on
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules, ops_text
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle
from make24_engine.spec import Spec, deck_of

Swap: TypeAlias = tuple[Number, int]
"""A card, and its replacement."""
Stock: TypeAlias = Mapping[int, float]
"""The cards that may be swapped in, ascending, each with how many of it the game has."""

CLOSEST, SWAPS = "closest", "swaps"
WHY_KEYS = (CLOSEST, "rescued_by", SWAPS, "undecided")
"""What `--why` adds to a row."""

_PACK = "A23456789TJQK"
_MOST_PUZZLES_AT_ONCE = 500
_MOST_SWAPS_AT_ONCE = 100_000
_TARGETS_WORTH_SHARING = 10
"""For fewer a hand, NumPy and Arrow are not worth loading."""


class Loosening(NamedTuple):
    word: str
    wording: str
    """What it lets a player do."""
    rules: Rules


class Rescue(NamedTuple):
    """One change that makes a puzzle solvable, and a solution after it."""

    change: str | Swap
    """A word of `rescued_by`, or a pair of `swaps`."""
    solution: str


class Why(NamedTuple):
    closest: int | None
    closest_solution: str | None
    rescues: tuple[Rescue, ...]
    undecided: tuple[str, ...]
    """Where time or memory ran out: on `closest`, on a loosening, or on some of the `swaps`."""

    @property
    def rescued_by(self) -> tuple[str, ...] | None:
        """Empty only where that is proved, and else None. So is `swaps`."""
        words = tuple(change for change, _ in self.rescues if isinstance(change, str))
        return None if self.undecided_loosenings and not words else words

    @property
    def swaps(self) -> tuple[Swap, ...] | None:
        pairs = tuple(change for change, _ in self.rescues if not isinstance(change, str))
        return None if SWAPS in self.undecided and not pairs else pairs

    @property
    def undecided_loosenings(self) -> list[str]:
        return [word for word in self.undecided if word not in (CLOSEST, SWAPS)]

    @property
    def cells(self) -> tuple[Any, ...]:
        """The values of `WHY_KEYS`."""
        return self.closest, self.rescued_by, self.swaps, self.undecided


def loosenings(rules: Rules) -> list[Loosening]:
    """Each way to allow one thing more.

    >>> [each.word for each in loosenings(Rules(ops="+-*^,fact,sqrt", whole=True, subsets=True))]
    ['div', 'dfact', 'neg', 'join', 'dot', 'fractions']
    """
    found = [
        Loosening(
            row.spellings[0], row.wording, rules.changed(ops=ops_text([*rules.operators, op]))
        )
        for op, row in OPERATORS.items()
        if op not in rules.operators and row.needs in ("", *rules.operators)
    ]
    if rules.whole:
        wording = "pass through fractions and negative numbers"
        found.append(Loosening("fractions", wording, rules.changed(whole=False)))
    if not rules.subsets:
        found.append(Loosening("subsets", "leave cards out", rules.changed(subsets=True)))
    if rules.ordered:
        found.append(Loosening("any order", "reorder the cards", rules.changed(ordered=False)))
    return found


def stock_of(spec: Spec | None, faces: str | None = None) -> Stock:
    """With no game named, the cards are those of an ordinary pack, in any number."""
    if spec is None:
        values = {int(card) for name in _PACK for (card,) in readings([name], faces)}
        return dict.fromkeys(sorted(values), math.inf)
    deck = deck_of(spec)
    if deck.copies is None:
        return dict.fromkeys(deck.values, math.inf)
    return dict(zip(deck.values, deck.copies, strict=True))


def explained(
    puzzles: Iterable[Puzzle],
    rules: Rules,
    stock: Stock,
    timeout: float | None,
    game: Spec | None = None,
) -> Iterator[Why]:
    """For any number of unsolvable puzzles, in order. See `Inquiry.search_each`."""
    waiting = iter(puzzles)
    for first in waiting:
        swaps_of_each = max(len(first[0]) * len(stock), 1)
        more = min(_MOST_PUZZLES_AT_ONCE, _MOST_SWAPS_AT_ONCE // swaps_of_each)
        batch = [first, *islice(waiting, more)]
        inquiry = Inquiry(batch, rules, stock)
        inquiry.search_each(timeout, game)
        yield from (inquiry.why([puzzle]) for puzzle in batch)


class Inquiry:
    """The searches that explain some unsolvable puzzles, by topic.

    The topics are `closest`, each loosening's word, and `swaps`. Puzzles share their searches.
    """

    def __init__(self, puzzles: Sequence[Puzzle], rules: Rules, stock: Stock) -> None:
        self._rules = rules
        self._looser = {each.word: each.rules for each in loosenings(rules)}
        self._swaps = {hand: list(_swaps(hand, rules, stock)) for hand, _ in puzzles}
        self._nearest: dict[Puzzle, tuple[int, str] | None] = {}
        self._solutions: dict[str, dict[Puzzle, str | None]] = {
            topic: {} for topic in (*self._looser, SWAPS)
        }
        self._waiting = {CLOSEST: list(puzzles)}
        for word, looser in self._looser.items():
            self._waiting[word] = [(looser.hand(hand), target) for hand, target in puzzles]
        self._waiting[SWAPS] = [
            (swapped, target) for hand, target in puzzles for _, swapped in self._swaps[hand]
        ]

    def search_each(self, timeout: float | None, game: Spec | None) -> None:
        """Give each search so long. To name the `game` that the puzzles are from can save time."""
        puzzles = self._waiting[CLOSEST]
        if game and len(puzzles) >= _TARGETS_WORTH_SHARING * len(self._swaps):
            # If that fails on one puzzle, each is searched by itself.
            with suppress(TimeLimitError, InputError):
                self._nearest |= _nearest_by_hand(puzzles, game, timeout)
                self._waiting[CLOSEST] = [each for each in puzzles if each not in self._nearest]
        for topic in self._waiting:
            self._search(topic, timeout, None)

    def search_all(self, clock: Clock) -> Literal["time", "memory"] | None:
        """Share the time out, so that a slow topic starves no other. Says what ran out, if any."""
        topics = list(self._waiting)
        while topics and not clock.has_run_out:
            late = []
            for done, topic in enumerate(topics):
                share = clock.share(len(topics) - done)
                self._search(topic, None, share)
                if self._waiting[topic] and share.has_run_out:
                    late.append(topic)
            topics = late
        if not any(self._waiting.values()):
            return None
        return "time" if topics else "memory"

    def nearest_reading(self, puzzles: Sequence[Puzzle]) -> Puzzle:
        """In a tie, the one that makes the lower number."""

        def distance(puzzle: Puzzle) -> tuple[float, int]:
            found = self._nearest.get(puzzle)
            return (abs(found[0] - puzzle[1]), found[0]) if found else (math.inf, 0)

        return min(puzzles, key=distance)

    def why(self, puzzles: Sequence[Puzzle]) -> Why:
        """For one puzzle, or for all the readings of one. To rescue any reading rescues it."""
        nearest, undecided = None, []
        if all(puzzle in self._nearest for puzzle in puzzles):
            nearest = self._nearest[self.nearest_reading(puzzles)]
        else:
            undecided.append(CLOSEST)
        rescues: list[Rescue] = []
        for topic, solutions in self._solutions.items():
            found: dict[str | Swap, str] = {}
            unknown = set()
            for change, puzzle in self._trials(topic, puzzles):
                if puzzle not in solutions:
                    unknown.add(change)
                elif solution := solutions[puzzle]:
                    found.setdefault(change, solution)
            rescues += map(Rescue._make, sorted(found.items()))
            if unknown - found.keys():
                undecided.append(topic)
        closest, closest_solution = nearest or (None, None)
        return Why(closest, closest_solution, tuple(rescues), tuple(undecided))

    def _trials(self, topic: str, puzzles: Sequence[Puzzle]) -> list[tuple[str | Swap, Puzzle]]:
        """Each change, with the puzzle that it leaves."""
        if topic == SWAPS:
            return [
                (swap, (swapped, target))
                for hand, target in puzzles
                for swap, swapped in self._swaps[hand]
            ]
        return [(topic, (self._looser[topic].hand(hand), target)) for hand, target in puzzles]

    def _search(self, topic: str, timeout: float | None, clock: Clock | None) -> None:
        puzzles = list(dict.fromkeys(self._waiting[topic]))
        if topic == CLOSEST:
            for puzzle in puzzles:
                with suppress(TimeLimitError):
                    limit = clock or Clock(timeout)
                    self._nearest[puzzle] = solve.closest(*puzzle, self._rules, limit)
            self._waiting[topic] = [puzzle for puzzle in puzzles if puzzle not in self._nearest]
            return
        rules = self._rules if topic == SWAPS else self._looser[topic]
        answers = solve.first_solutions(
            puzzles, rules, timeout=timeout, clock=clock, progress=Progress(False)
        )
        solutions = self._solutions[topic]
        for puzzle, (solvable, solution) in zip(puzzles, answers, strict=True):
            if solvable is not None:
                solutions[puzzle] = solution
        self._waiting[topic] = [puzzle for puzzle in puzzles if puzzle not in solutions]


def _nearest_by_hand(
    puzzles: Sequence[Puzzle], game: Spec, timeout: float | None
) -> dict[Puzzle, tuple[int, str]]:
    """For those that it can settle. The targets of a hand share the work."""
    import numpy as np

    from make24_engine.columns import PuzzleColumns

    hands = list(dict.fromkeys(hand for hand, _ in puzzles))
    index_of = {hand: index for index, hand in enumerate(hands)}
    hand_of_row = np.array([index_of[hand] for hand, _ in puzzles])
    columns = PuzzleColumns(hands, hand_of_row, np.array([target for _, target in puzzles]), game)
    values = solve.closest_column(columns, game.rules, timeout, carry_on).to_pylist()
    nearest = {
        puzzle: value for puzzle, value in zip(puzzles, values, strict=True) if value is not None
    }
    made = [(hand, value) for (hand, _), value in nearest.items()]
    answers = solve.first_solutions(made, game.rules, timeout=timeout, progress=Progress(False))
    return {
        puzzle: (value, solution)
        for (puzzle, value), (_, solution) in zip(nearest.items(), answers, strict=True)
        if solution
    }


def _swaps(hand: Hand, rules: Rules, stock: Stock) -> Iterator[tuple[Swap, Hand]]:
    """Each swap for a card that is not all dealt, with the hand after it.

    >>> list(_swaps((1, 1, 2), Rules(), {1: 2, 2: 2}))
    [((1, 2), (1, 2, 2))]
    """
    held = Counter(hand)
    spare = [card for card, copies in stock.items() if held[card] < copies]
    for place, card in enumerate(hand):
        if rules.ordered or card not in hand[:place]:
            before, after = hand[:place], hand[place + 1 :]
            for other in spare:
                if other != card:
                    yield (card, other), rules.hand((*before, other, *after))
