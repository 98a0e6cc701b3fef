"""A game's puzzles in a random order, none twice, each with its answer."""

import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.exporting.chance import keys_for, mixed
from make24_engine.columns import NumPyArray, column
from make24_engine.errors import InputError
from make24_engine.game.expression import parse, solves
from make24_engine.machine import core_count
from make24_engine.solve import GameSolver
from make24_engine.spec import Spec, deck_of

_FEISTEL_ROUNDS = 6
_LISTED_HANDS = 2**18
"""Up to this many hands, to list them all once can be quicker than to work out each one drawn."""
_LARGEST_BATCH = 2**19
# The solver works each solution forward exactly. Past this many in a batch, their text is read
# back and worked out again only at even intervals, as that takes longer than finding them.
_REREAD_SOLUTIONS = 250
_ANSWER_COLUMNS = ("solvable", "solution", "needs_fraction", "n_solutions", "difficulty")


class DrawnBatch(NamedTuple):
    table: pa.Table | None
    """None if it has no rows."""
    share_seen: float
    """Of all the game's puzzles, up to the end of this batch."""
    turns: int
    """How many numbers have been tried, up to the end of this batch."""


class Drawing:
    """The puzzles are numbered, and a seeded Feistel network shuffles the numbers.

    Hands are numbered as if values repeated freely, and those that the deck cannot deal are
    dropped.
    """

    def __init__(self, spec: Spec, seed: int, *, only_solvable: bool) -> None:
        self._spec = spec
        self._only_solvable = only_solvable
        self._deck = deck_of(spec)
        self._targets = np.array(spec.target_values, np.int64)
        self._keys = keys_for(f"generate {spec.size}", seed, _FEISTEL_ROUNDS)
        values = len(self._deck.values)
        if spec.ordered:
            self._hands = values**spec.size
        else:
            self._hands = math.comb(values + spec.size - 1, spec.size)
        self._count = self._hands * len(self._targets)
        self._bits = max((self._count - 1).bit_length(), 8)
        if self._bits > 126:
            raise InputError("That game is too large to number. Use a narrower range.")
        self._integer: Any = np.int64 if self._bits < 63 else object

    def batches(
        self, first_width: int, watch: Callable[[], None]
    ) -> Generator[DrawnBatch, None, None]:
        """In order, worked out on every core. How they are cut does not change their rows."""
        spans = self._spans(first_width)
        running: deque[tuple[Future[pa.Table | None], int]] = deque()
        ended = threading.Event()

        def stop_if_ended() -> None:
            if ended.is_set():
                raise CancelledError

        with ThreadPoolExecutor(core_count()) as pool:
            try:
                while True:
                    for start, end in islice(spans, core_count() - len(running)):
                        running.append((pool.submit(self._solved, start, end, stop_if_ended), end))
                    if not running:
                        return
                    task, end = running.popleft()
                    while not wait([task], 0.2).done:
                        watch()
                    yield DrawnBatch(task.result(), end / 2**self._bits, end)
            finally:
                ended.set()

    def _spans(self, first_width: int) -> Iterator[tuple[int, int]]:
        """All the turns, in spans that double. Where puzzles are slow to solve, they stay short."""
        extra_cards = max(self._spec.size - 4, 0)
        slowness = 8**extra_cards * (64 if self._spec.rules.signed else 1)
        widest = max(_LARGEST_BATCH // slowness, 64)
        start = 0
        width = min(first_width, widest)
        while start < 2**self._bits:
            end = min(start + width, 2**self._bits)
            yield start, end
            start = end
            width = min(2 * width, widest)

    def _solved(self, start: int, end: int, watch: Callable[[], None]) -> pa.Table | None:
        solver = GameSolver.for_draws(self._spec)
        numbers = self._shuffled(start, end)
        indexes = self._indexes(numbers // len(self._targets))
        dealt = self._can_deal(indexes)
        if not dealt.any():
            return None
        indexes = indexes[dealt]
        numbers = numbers[dealt]
        targets = self._targets[(numbers % len(self._targets)).astype(np.int64)]
        puzzles = self._puzzles(solver.values[indexes], targets, numbers)
        tables = []
        first = 0
        for solved in solver.solve(indexes, targets[:, None], watch=watch):
            part = puzzles.slice(first, solved.hands)
            for name in _ANSWER_COLUMNS:
                part = part.append_column(name, solved.puzzles[name])
            solvable = solved.puzzles["solvable"]
            kept = solvable if self._only_solvable else pc.is_valid(solvable)
            # `take` copies the answers, whose memory the engine is about to use again.
            tables.append(part.take(pc.indices_nonzero(kept)))
            first += solved.hands
        table = pa.concat_tables(tables)
        self._check_solutions(table)
        return table

    def _puzzles(self, hands: NumPyArray, targets: NumPyArray, numbers: NumPyArray) -> pa.Table:
        offsets = np.arange(len(hands) + 1, dtype=np.int32) * self._spec.size
        cards = pa.ListArray.from_arrays(column(offsets), column(hands.ravel()))
        # Rows are written in the order of this noise, which mingles the sizes.
        order = mixed((numbers % 2**62).astype(np.uint64) ^ self._keys[0])
        return pa.table({"cards": cards, "target": column(targets), "__order": column(order)})

    def _check_solutions(self, table: pa.Table) -> None:
        sample = table.take(column(np.arange(0, len(table), 1 + len(table) // _REREAD_SOLUTIONS)))
        for row in sample.to_pylist():
            cards, target, text = row["cards"], row["target"], row["solution"]
            if text and not solves(parse(text), tuple(cards), target, self._spec.rules):
                raise RuntimeError(f"{text} does not make {target} from {cards}")

    def _shuffled(self, start: int, end: int) -> NumPyArray:
        """The puzzles' numbers for these turns. The network's other numbers are no puzzle's."""
        low_bits, high_bits = self._bits // 2, self._bits - self._bits // 2
        turns = np.arange(start, end, dtype=np.uint64)
        high, low = turns >> np.uint64(low_bits), turns & np.uint64(2**low_bits - 1)
        for one, other in zip(self._keys[::2], self._keys[1::2], strict=True):
            high ^= mixed(low + one) >> np.uint64(64 - high_bits)
            low ^= mixed(high + other) >> np.uint64(64 - low_bits)
        numbers = high.astype(self._integer) * 2**low_bits + low.astype(self._integer)
        return numbers[numbers < self._count]

    def _indexes(self, hand_numbers: NumPyArray) -> NumPyArray:
        """For each hand, where its cards stand among the deck's values."""
        if self._hands <= min(_LISTED_HANDS, 4 * len(hand_numbers)):
            return self._all_hands[hand_numbers]
        return self._unranked(hand_numbers)

    @cached_property
    def _all_hands(self) -> NumPyArray:
        return self._unranked(np.arange(self._hands))

    def _unranked(self, numbers: NumPyArray) -> NumPyArray:
        """In base `values` for a sequence, and else in the combinatorial number system."""
        values, size = len(self._deck.values), self._spec.size
        indexes = np.empty((len(numbers), size), np.int64)
        for place in reversed(range(size)):
            if self._spec.ordered:
                indexes[:, place], numbers = numbers % values, numbers // values
            else:
                indexes[:, place] = np.searchsorted(self._below[place], numbers, "right") - 1
                numbers = numbers - self._below[place][indexes[:, place]]
        return indexes

    @cached_property
    def _below(self) -> list[NumPyArray]:
        """At [k][i], how many multisets of k + 1 cards lie wholly below value i."""
        counts = [np.arange(len(self._deck.values)).astype(self._integer)]
        for _ in range(1, self._spec.size):
            counts.append(np.cumsum(counts[-1]))
        return counts

    def _can_deal(self, indexes: NumPyArray) -> NumPyArray:
        """For each hand, whether the deck has enough copies of its cards."""
        if self._deck.copies is None:
            return np.ones(len(indexes), bool)
        copies = (indexes[:, :, None] == indexes[:, None, :]).sum(axis=2)
        return (copies <= np.array(self._deck.limits)[indexes]).all(axis=1)
