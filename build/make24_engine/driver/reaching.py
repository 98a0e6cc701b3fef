"""Many questions about one hand, answered from one set of tables, on every core."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from make24_engine.driver.engine import (
    NODE_BYTES,
    SHARE_OF_MEMORY,
    Engine,
    NumberKind,
    last_number,
    usual_table_size,
)
from make24_engine.driver.method import TableSizing
from make24_engine.errors import InputError, MemoryLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock, Watch, carry_on
from make24_engine.game.rules import Rules
from make24_engine.kernels.one import find_missing, mark, solve_one
from make24_engine.kernels.tables import fill
from make24_engine.kernels.work import MOST_CARDS
from make24_engine.machine import core_count, machine_memory
from make24_engine.sizes import bytes_text

MARKED_AT_ONCE = 2**24

_TABLES_SHARE = 0.7
"""Of the engine's memory, for the tables that are planned."""
_LARGEST_BATCH = 2**16
_QUICK_NODES = 2_000_000
_WORTH_THREADS_CARDS, _WORTH_THREADS_SECONDS = 6, 0.2


class _ImpatientError(Exception):
    """Larger tables would now be quicker than more searching."""


def is_quick_to_list(hand: Hand, rules: Rules, kind: NumberKind) -> bool:
    """Whether all that it makes takes about a second, as it may for many ones or equal cards."""
    tables = TableSizing([hand], rules, kind, every=False, below_zero=False)
    return tables.nodes([len(hand) - 1] * len(tables.layers)) < _QUICK_NODES


class HandKernels:
    """Table sizes come in lists here: one for whole numbers, then one for fractions if any."""

    def __init__(
        self, hand: Hand, rules: Rules, kind: NumberKind, clock: Clock, *, below_zero: bool
    ) -> None:
        self._hand, self._rules, self._clock = hand, rules, clock
        self._tables = TableSizing([hand], rules, kind, every=False, below_zero=below_zero)
        most_bytes = machine_memory() * SHARE_OF_MEMORY
        threads = core_count() if len(hand) >= _WORTH_THREADS_CARDS else 1
        self._engine = Engine(rules, kind, len(hand), threads=threads, most_bytes=most_bytes)
        self._most_nodes = _TABLES_SHARE * most_bytes / NODE_BYTES
        self._filled = self._sizes(0)
        self.tick: Watch = carry_on
        """Called now and then while kernels run."""
        for work in self._engine.works:
            work.arithmetic.below_zero = below_zero
            work.tables.lasting = work.tables.whole_at_top = True

    @property
    def entries(self) -> int:
        """How many the tables hold so far."""
        return self._engine.taken.nodes

    def solutions(self, targets: Sequence[int]) -> Iterator[str | None]:
        """A solution, or None, for each of some ascending targets."""
        engine, start, sizes = self._engine, monotonic(), self._filled
        if sizes[0] < len(self._hand):
            worthwhile = self._tables.worth_filling(len(targets), self._most_nodes)
            sizes = [max(size, usual_table_size(len(self._hand))) for size in worthwhile]
            self._set_sizes(sizes)
        can_share = sizes == self._filled or self._tables.nodes(sizes) <= self._most_nodes
        if len(self._hand) > MOST_CARDS and self._tables.layers[-1]:
            # To share is to fill the tables of fractions too, which so many cards seldom need.
            can_share = False
        # The batches are the same on any number of cores, and so the solutions are.
        width = min(max(len(targets) // 8, 1), _LARGEST_BATCH)
        batches = [targets[at : at + width] for at in range(0, len(targets), width)]
        while batches:
            spaces = engine.spaces[:1]
            if can_share and len(batches) > 1 and monotonic() - start > _WORTH_THREADS_SECONDS:
                self._fill(sizes)
                spaces = engine.spaces[: len(batches)]
            for space in spaces:
                space.load_hand(self._hand, batches.pop(0))
            engine.run(solve_one, self._watch, spaces)
            for space in spaces:
                yield from space.answer_texts()

    def made(self) -> set[int]:
        """Every integer that the hand makes."""
        engine, cards, made = self._engine, len(self._hand), set[int]()
        # The table of all the cards holds only whole numbers, and takes thrice that to fill.
        top_table = 3 * self._tables.length(False, cards)
        if self._tables.nodes(self._sizes(cards - 1)) + top_table > self._most_nodes:
            raise self._refusal()
        try:
            self._fill(self._sizes(cards))
        except MemoryLimitError:
            raise self._refusal() from None
        nums = engine.memory.view(engine.work.nodes.nums, engine.taken.nodes)
        values = nums.cast("q") if engine.kind is NumberKind.WIDE else nums.cast("d")
        everything = last_number(self._hand)
        for fractions in self._tables.layers:
            for number in range(1 if self._rules.subsets else everything, everything + 1):
                table = engine.table(number, fractions=fractions)
                made.update(map(int, values[table.start : table.middle]))
        return made

    def least_missing(self, lowest: int, show: Callable[[int], None]) -> int | None:
        """The least that it cannot make, among `MARKED_AT_ONCE` targets from the lowest on.

        Tables clear most targets, and the rest are searched for. When that drags, the tables grow.
        """
        engine, marks = self._engine, bytearray(MARKED_AT_ONCE + 1)
        sizes, marked_size = self._sizes(self._tables.smallest), 0

        def show_first_gap() -> None:
            gap = marks.find(0)
            show(lowest - 1 + (gap if gap >= 0 else MARKED_AT_ONCE))

        self.tick = show_first_gap
        while True:
            start = monotonic()
            self._fill(sizes)
            for space in engine.spaces:
                sweep = space.work.sweep
                sweep.marking, sweep.lowest, sweep.marked_size = True, lowest, marked_size
                engine.memory.lend(sweep.made, marks)
                space.load_hand(self._hand)
            engine.run(mark, self._watch)
            larger, marked_size = self._larger(sizes), sizes[0]
            try:
                missing = self._search_unmarked(2 * (monotonic() - start) if larger else None)
            except _ImpatientError:
                sizes = larger or sizes
                continue
            return lowest + missing if missing < MARKED_AT_ONCE else None

    def _search_unmarked(self, patience: float | None) -> int:
        engine, start, threads = self._engine, monotonic(), len(self._engine.works)

        def watch() -> None:
            self._watch()
            if patience and monotonic() - start > patience:
                raise _ImpatientError

        engine.renew_shared(lambda work: work.sweep.least_missing, threads)
        missing = engine.memory.view(engine.work.sweep.least_missing, threads).cast("q")
        for thread in range(threads):
            missing[thread] = MARKED_AT_ONCE
        engine.run(find_missing, watch)
        return min(missing)

    def _larger(self, sizes: list[int]) -> list[int] | None:
        """The next sizes that fit: the layer grows that leaves the tables the smaller."""
        options = []
        for layer in range(len(sizes)):
            larger = sizes.copy()
            larger[layer] += 1
            if larger[layer] < len(self._hand) and self._tables.nodes(larger) <= self._most_nodes:
                options.append(larger)
        return min(options, key=self._tables.nodes, default=None)

    def _fill(self, sizes: list[int]) -> None:
        """Threads may only read each other's tables, so all are filled first, a size at a time."""
        for cards in range(1, max(sizes) + 1):
            so_far = [min(cards, size) for size in sizes]
            if any(size > filled for size, filled in zip(so_far, self._filled, strict=True)):
                self._set_sizes(so_far)
                for space in self._engine.spaces:
                    space.load_hand(self._hand)
                self._engine.run(fill, self._watch)
        self._filled = list(map(max, sizes, self._filled))
        self._set_sizes(sizes)

    def _sizes(self, cards: int) -> list[int]:
        return [cards] * len(self._tables.layers)

    def _set_sizes(self, sizes: list[int]) -> None:
        self._engine.set_table_sizes(sizes[0], sizes[1] if len(sizes) > 1 else 0)

    def _watch(self) -> None:
        self._clock.check()
        self.tick()

    def _refusal(self) -> InputError:
        cards, fractions = len(self._hand), self._tables.layers[-1]
        fitting = [
            fewer
            for fewer in range(1, cards)
            if 10 * self._tables.length(fractions, fewer) < self._most_nodes
        ]
        whole = "--whole, " if fractions else ""
        return InputError(
            f"All that these {cards} cards make would not fit in "
            f"{bytes_text(self._engine.most_bytes)} of memory. "
            f"Use --targets, --least-missing, {whole}or at most {max(fitting, default=1)} cards."
        )
