"""A game's puzzles in a random order, none twice, each with its answer."""

import math
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.exporting.chance import keys_for, mixed
from make24_engine.columns import NumPyArray as Numbers
from make24_engine.columns import column
from make24_engine.errors import InputError
from make24_engine.game.expression import parse, solves
from make24_engine.sizes import core_count
from make24_engine.solve import GameSolver, method_for_draws
from make24_engine.spec import Spec, deck_of

_ROUNDS = 6
_LISTED_HANDS = 2**18
_LARGEST_BATCH = 2**19
# The solver works each solution forward exactly. Past this many in a batch, their text is read
# back and worked out again only at even intervals, as that takes longer than finding them.
_REREAD_SOLUTIONS = 250


class Batch(NamedTuple):
    table: pa.Table
    """None if it has no rows."""
    share_seen: float
    """Of all the game's puzzles, up to the end of this batch."""
    turns: int


class Drawing:
    """The puzzles are numbered, and a seeded Feistel network shuffles the numbers.

    Hands are numbered as if values repeated freely, and those that the deck cannot deal are
    dropped.
    """

    def __init__(self, spec: Spec, seed: int) -> None:
        self._spec, self._deck = spec, deck_of(spec)
        self._targets = np.array(spec.target_values, np.int64)
        values, self._keys = (
            len(self._deck.values),
            keys_for(f"generate {spec.size}", seed, _ROUNDS),
        )
        self._hands = (
            values**spec.size if spec.ordered else math.comb(values + spec.size - 1, spec.size)
        )
        self._count = self._hands * len(self._targets)
        self._bits = max((self._count - 1).bit_length(), 8)
        if self._bits > 126:
            raise InputError("That game is too large to number. Use a narrower range.")
        self._integer: Any = np.int64 if self._bits < 63 else object
        self.wanted = {True, False}
        """Whether solvable and unsolvable puzzles are still of use."""

    def batches(self, first_width: int, watch: Callable[[], None]) -> Generator[Batch, None, None]:
        """In order, worked out on every core. How they are cut does not change their rows."""
        running, start, width, ended = deque[tuple[Future[pa.Table], int]](), 0, first_width, False
        widest = max(
            _LARGEST_BATCH >> 3 * max(self._spec.size - 4, 0) + 6 * self._spec.rules.signed, 64
        )

        def heed() -> None:
            if ended:
                raise CancelledError

        with ThreadPoolExecutor(core_count()) as pool:
            try:
                while running or start < 2**self._bits:
                    while len(running) < core_count() and start < 2**self._bits:
                        end = min(start + min(width, widest), 2**self._bits)
                        running.append((pool.submit(self._solved, start, end, heed), end))
                        start, width = end, min(2 * width, widest)
                    task, end = running.popleft()
                    while not wait([task], 0.2).done:
                        watch()
                    yield Batch(task.result(), end / 2**self._bits, end)
            finally:
                ended = True

    def _solved(self, start: int, end: int, heed: Callable[[], None]) -> pa.Table:
        spec, solver = self._spec, GameSolver(self._spec, method_for_draws(self._spec))
        numbers = self._shuffled(start, end)
        indexes = self._indexes(numbers // len(self._targets))
        dealt = self._can_deal(indexes)
        indexes, numbers = indexes[dealt], numbers[dealt]
        hands = solver.values[indexes]
        targets = self._targets[(numbers % len(self._targets)).astype(np.int64)]
        tables, first = [], 0
        for solved in solver.solve(indexes, targets[:, None], watch=heed) if len(hands) else ():
            solvable = solved.puzzles["solvable"]
            kept = pc.indices_nonzero(solvable if self.wanted == {True} else pc.is_valid(solvable))
            rows = (
                first + np.frombuffer(kept.buffers()[1], np.int64, len(kept))
                if len(kept)
                else np.empty(0, np.int64)
            )
            cards = pa.ListArray.from_arrays(
                column(np.arange(len(rows) + 1, dtype=np.int32) * spec.size),
                column(hands[rows].ravel()),
            )
            order = mixed((numbers[rows] % 2**62).astype(np.uint64) ^ self._keys[0])
            answers = {
                name: solved.puzzles[name].take(kept)
                for name in ("solvable", "solution", "needs_fraction", "n_solutions", "difficulty")
            }
            tables.append(
                pa.table(
                    {
                        "cards": cards,
                        "target": column(targets[rows]),
                        **answers,
                        "__order": column(order),
                    }
                )
            )
            first += solved.hands
        return self._checked(pa.concat_tables(tables)) if tables else None

    def _checked(self, table: pa.Table) -> pa.Table:
        sample = table.take(column(np.arange(0, len(table), 1 + len(table) // _REREAD_SOLUTIONS)))
        for cards, target, text in zip(
            *(sample[name].to_pylist() for name in ("cards", "target", "solution")), strict=True
        ):
            if text and not solves(parse(text), tuple(cards), target, self._spec.rules):
                raise RuntimeError(f"{text} does not make {target} from {cards}")
        return table

    def _shuffled(self, start: int, end: int) -> Numbers:
        """The puzzles' numbers for these turns. The network's other numbers are no puzzle's."""
        low_bits, high_bits = self._bits // 2, self._bits - self._bits // 2
        turns = np.arange(start, end, dtype=np.uint64)
        high, low = turns >> np.uint64(low_bits), turns & np.uint64(2**low_bits - 1)
        for one, other in zip(self._keys[::2], self._keys[1::2], strict=True):
            high ^= mixed(low + one) >> np.uint64(64 - high_bits)
            low ^= mixed(high + other) >> np.uint64(64 - low_bits)
        numbers = high.astype(self._integer) * 2**low_bits + low.astype(self._integer)
        return numbers[numbers < self._count]

    def _indexes(self, hand_numbers: Numbers) -> Numbers:
        """For each hand, where its cards stand among the deck's values."""
        if self._hands <= min(_LISTED_HANDS, 4 * len(hand_numbers)):
            return self._all_hands[hand_numbers]
        return self._unranked(hand_numbers)

    @cached_property
    def _all_hands(self) -> Numbers:
        return self._unranked(np.arange(self._hands))

    def _unranked(self, numbers: Numbers) -> Numbers:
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
    def _below(self) -> list[Numbers]:
        """At [k][i], how many multisets of k + 1 cards lie wholly below value i."""
        counts = [np.arange(len(self._deck.values)).astype(self._integer)]
        for _ in range(1, self._spec.size):
            counts.append(np.cumsum(counts[-1]))
        return counts

    def _can_deal(self, indexes: Numbers) -> Numbers:
        if self._deck.copies is None:
            return slice(None)
        copies = (indexes[:, :, None] == indexes[:, None, :]).sum(axis=2)
        return (copies <= np.array(self._deck.limits)[indexes]).all(axis=1)
