"""Many questions about one hand, answered from one set of tables, on every core."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from make24_engine.errors import InputError, MemoryLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.kernels.driver.engine import NODE_BYTES, Engine
from make24_engine.kernels.driver.kinds import Kind
from make24_engine.kernels.driver.sizing import Sizing
from make24_engine.kernels.native import Array
from make24_engine.kernels.one import find_missing, mark, solve_one
from make24_engine.kernels.tables import fill
from make24_engine.sizes import bytes_text, core_count, machine_memory

_SHARE_OF_MEMORY = 0.65
_LARGEST_BATCH = 2**16
_WORTH_THREADS_SECONDS = 0.2
MARKED_AT_ONCE = 2**24


class _ImpatientError(Exception):
    """Larger tables would now be quicker than more searching."""


class HandKernels:
    def __init__(
        self, hand: Hand, rules: Rules, kind: Kind, clock: Clock, *, below_zero: bool
    ) -> None:
        self._hand, self._rules, self._clock = hand, rules, clock
        self._sizing = Sizing([hand], rules, kind, every=False, below_zero=below_zero)
        memory, threads = machine_memory() * _SHARE_OF_MEMORY, core_count() if len(hand) > 5 else 1
        self._engine = Engine(rules, kind, len(hand), threads=threads, memory=memory)
        self._most_nodes = 0.7 * memory / NODE_BYTES
        self._filled = (0, 0)
        self.tick: Callable[[], None] = lambda: None
        """Called now and then while kernels run."""
        for work in self._engine.works:
            work.arithmetic.below_zero, work.tables.whole_at_top = below_zero, True

    @property
    def entries(self) -> int:
        """How many the tables hold so far."""
        return self._engine.taken[0]

    def solutions(self, targets: Sequence[int]) -> Iterator[str | None]:
        """A solution, or None, for each of some ascending targets."""
        engine, size, start = self._engine, len(self._hand), monotonic()
        method = self._sizing.best(1, targets, self._most_nodes) if len(targets) > 2 else None
        if method and self._filled[0] < size:
            engine.set_table_sizes(method.whole_size, method.fraction_size)
        # The batches are the same on any number of cores, and so the solutions are.
        width = min(max(len(targets) // 8, 1), _LARGEST_BATCH)
        batches = [targets[at : at + width] for at in range(0, len(targets), width)][::-1]
        while batches:
            works = engine.works[:1]
            if (
                method
                and method.nodes < self._most_nodes
                and monotonic() - start > _WORTH_THREADS_SECONDS
            ):
                self._fill(engine.work.tables.whole_size, engine.work.tables.fraction_size)
                works = engine.works[: len(batches)]
            for work in works:
                engine.load_hand(self._hand, batches.pop(), work)
            engine.run(solve_one, self._watch, works)
            for work in works:
                yield from engine.texts(work.puzzles.per_row, work=work)

    def made(self) -> set[int]:
        """Every integer that the hand makes."""
        engine, size, made = self._engine, len(self._hand), set[int]()
        if (
            self._nodes(size - 1, size - 1) + 3 * self._sizing.length(False, size)
            > self._most_nodes
        ):
            raise self._refusal()
        try:
            self._fill(size, size)
        except MemoryLimitError:
            raise self._refusal() from None
        nums = engine.view("nodes.nums", engine.taken[0]).cast("q" if engine.wide else "d")
        for fractions in self._sizing.layers:
            for mask in range(1 if self._rules.subsets else 2**size - 1, 2**size):
                table = engine.table(mask, fractions=fractions)
                made.update(map(int, nums[table.start : table.middle]))
        return made

    def least_missing(self, lowest: int, show: Callable[[int], None]) -> int | None:
        """The least that it cannot make, among `MARKED_AT_ONCE` targets from the lowest on.

        Tables clear most targets, and the rest are searched for. When that drags, the tables grow.
        """
        engine, sizes = self._engine, (max(len(self._hand) // 2, 1),) * 2
        marked_size, marks = 0, bytearray(MARKED_AT_ONCE + 1)
        self.tick = lambda: show(lowest - 1 + marks.find(0) % len(marks))
        while True:
            start = monotonic()
            self._fill(*sizes)
            engine.put("sweep.made", Array.on(marks, 1))
            for work in engine.works:
                work.sweep.marking, work.sweep.lowest, work.sweep.marked_size = (
                    True,
                    lowest,
                    marked_size,
                )
            engine.load_hand(self._hand, ())
            engine.run(mark, self._watch)
            larger, marked_size = self._larger(*sizes), sizes[0]
            try:
                missing = self._search_unmarked(2 * (monotonic() - start) if larger else None)
            except _ImpatientError:
                sizes = larger or sizes
                continue
            return lowest + missing if missing < MARKED_AT_ONCE else None

    def _search_unmarked(self, seconds: float | None) -> int:
        engine, start = self._engine, monotonic()

        def watch() -> None:
            self._watch()
            if seconds and monotonic() - start > seconds:
                raise _ImpatientError

        engine.renew("sweep.least_missing", len(engine.works))
        missing = engine.view("sweep.least_missing", len(engine.works)).cast("q")
        for work in engine.works:
            missing[work.thread] = MARKED_AT_ONCE
        engine.run(find_missing, watch)
        return min(missing)

    def _larger(self, whole: int, fractions: int) -> tuple[int, int] | None:
        """The next sizes that fit: the layer that would be the smaller grows."""
        options = [(whole + 1, fractions), (whole, fractions + 1)][: len(self._sizing.layers)]
        fitting = [
            sizes
            for sizes in options
            if max(sizes) < len(self._hand) and self._nodes(*sizes) <= self._most_nodes
        ]
        return min(fitting, key=lambda sizes: self._nodes(*sizes), default=None)

    def _nodes(self, *sizes: int) -> float:
        return sum(
            self._sizing.nodes(*layer) for layer in zip(self._sizing.layers, sizes, strict=False)
        )

    def _fill(self, whole: int, fractions: int) -> None:
        """Threads may only read each other's tables, so all are filled first, a size at a time."""
        engine, fractions = self._engine, fractions * (True in self._sizing.layers)
        for size in range(1, max(whole, fractions) + 1):
            sizes = min(size, whole), min(size, fractions)
            if sizes[0] > self._filled[0] or sizes[1] > self._filled[1]:
                engine.set_table_sizes(*sizes)
                engine.load_hand(self._hand, ())
                engine.run(fill, self._watch)
        self._filled = max(whole, self._filled[0]), max(fractions, self._filled[1])
        engine.set_table_sizes(whole, fractions)

    def _watch(self) -> None:
        self._clock.check()
        self.tick()

    def _refusal(self) -> InputError:
        size, sizing = len(self._hand), self._sizing
        fitting = sum(
            10 * sizing.length(sizing.layers[-1], k) < self._most_nodes for k in range(1, size)
        )
        whole = "--whole, " if True in sizing.layers else ""
        return InputError(
            f"All that these {size} cards make would not fit in {bytes_text(self._engine.memory)} "
            f"of "
            f"memory. Use --targets, --least-missing, {whole}or at most {fitting} cards."
        )
