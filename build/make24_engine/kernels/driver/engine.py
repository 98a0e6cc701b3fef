"""Runs the kernels from Python: makes their room, grows it, and stops them when time is up."""

import ctypes
import math
import mmap
import threading
from array import array
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from make24_engine.errors import MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Number
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.kernels.backward import KNOWNS_AT_ONCE
from make24_engine.kernels.driver.kinds import Kind
from make24_engine.kernels.every import solve_every
from make24_engine.kernels.exact import SYMBOLS
from make24_engine.kernels.forward import LANDINGS
from make24_engine.kernels.index import BUCKETS_PER_WORD
from make24_engine.kernels.native import Array, bytes_of, compiled, item_of, new_array, size_of
from make24_engine.kernels.one import solve_one
from make24_engine.kernels.sifting import LEAVES, ROWS_AT_ONCE
from make24_engine.kernels.work import LAYERS, Table, Work
from make24_engine.sizes import bytes_text

SEARCH_MEMORY = 2 * 10**9
"""What the kernels may take for one puzzle, or for one worker's share of many."""

_MOST_ITEMS = 2**31 - 1
WIDEST_SWEEP = 2**24
_HUGE_PAGE = 2**21
# So little work is over before a thread to watch it could be started.
_QUICK_CARDS, _QUICK_PUZZLES = 4, 256
_GLANCE = 0.005


class Room(NamedTuple):
    """Arrays that grow together. The first says when they are full."""

    first: int
    arrays: dict[str, int]
    """The path of each in `Work`, and its items for each item of the first."""


_ROOMS = (
    Room(2**10, {"search.goals": 1}),
    Room(2**11, {"finds": 1}),
    Room(2**13, {"slots": 1}),
    Room(2**6, {"hand.joined": 1}),
    Room(2**10, {"hand.splits": 1}),
    Room(2**12, {"answers.text": 1}),
)
_ROOMS_FOR_EVERY = (
    Room(2**10, {"ranking.entries": 1, "ranking.order": 1}),
    Room(2**14, {"ranking.text": 1}),
    Room(2**10, {"solutions.facts": 1, "solutions.offsets": 2}),
    Room(2**14, {"solutions.text": 1}),
)
_CORES = Room(
    2**14,
    {
        "cores.nodes.steps": 1,
        "cores.nodes.nums": 1,
        "cores.nodes.dens": 1,
        "cores.slots": 2,
        "ranking.entry_of": 1,
    },
)
_FIXED = {"members": 2**10, "search.proposals": KNOWNS_AT_ONCE, "sweep.landings": LANDINGS}
_FIXED |= {"sieve.leaves": LEAVES * ROWS_AT_ONCE, "sieve.splits": ROWS_AT_ONCE}
NODE_ARRAYS = ("nodes.nums", "nodes.dens", "nodes.steps")
NODE_BYTES = 48


def engine_for(rules: Rules, kind: Kind, size: int, *, every: bool = False) -> "Engine":
    """For puzzles that share no tables. Small engines are kept, as one costs more than a puzzle."""
    if size > _QUICK_CARDS:
        return Engine(rules, kind, size, every=every)
    engine = _kept_engine(rules, kind, size, every, threading.get_ident())
    engine.work.arithmetic.below_zero = False
    return engine


@lru_cache(maxsize=32)
def _kept_engine(rules: Rules, kind: Kind, size: int, every: bool, _thread: int) -> "Engine":
    return Engine(rules, kind, size, every=every)


class Engine:
    """A `Work` for each thread, for hands of one size. The threads share their tables."""

    def __init__(
        self,
        rules: Rules,
        kind: Kind,
        size: int,
        *,
        every: bool = False,
        threads: int = 1,
        memory: float = SEARCH_MEMORY,
    ) -> None:
        self.wide, self.memory, self.works = kind.wide, memory, [Work() for _ in range(threads)]
        self.work = self.works[0]
        self._rooms = (*_ROOMS, *_ROOMS_FOR_EVERY) if every else _ROOMS
        # Unary steps stack, so under the wider operators even four cards can take minutes.
        self._is_small = size <= _QUICK_CARDS and not rules.wider_operators
        self._scratch = 2**12
        self._arrays: dict[tuple[int, str], Array[Any]] = {}
        for work in self.works:
            work.thread, work.threads, work.puzzles.size = self.works.index(work), threads, size
            work.arithmetic.rule_ops = sum(1 << SYMBOLS.index(op) for op in rules.operators)
            for name in ("whole", "subsets", "ordered", "signed"):
                setattr(work.arithmetic, name, getattr(rules, name))
            work.arithmetic.every, work.cores.epoch = every, 1
            work.ample = int(min(memory / 1024, 2**24))
            work.tables.stamp, work.tables.places = 1, 2**size
            lengths = {"hand.spans": 2**size, "hand.places": 2**size, **_FIXED}
            lengths |= {"cores.choices": 2**size, "search.failures": 2 ** (2 * size - 2)}
            for path, length in lengths.items():
                self.renew(path, min(length, 2**20), work)
            for room in (*self._rooms, _CORES) if every else self._rooms:
                for path, share in room.arrays.items():
                    self.renew(path, room.first * share, work)
        self.renew("tables.directory", LAYERS * 2**size)
        self.renew("tables.taken", 3)
        self.make_table_room(2**12)
        self.set_table_sizes((size + 1) // 2 if size > 5 else max(size // 2, 1))

    def put(self, path: str, items: Array[Any], work: Work | None = None) -> None:
        """Give an array to one thread, or to all."""
        owner, _, name = path.rpartition(".")
        for each in [work] if work else self.works:
            setattr(attrgetter(owner)(each) if owner else each, name, items)
            self._arrays[each.thread, path] = items

    def renew(self, path: str, room: int, work: Work | None = None, *, keeping: int = 0) -> None:
        """Replace an array by one of zeros, but for its first items."""
        items = new_array(item_of(Work, path), room)
        if keeping:
            old = attrgetter(path)(work or self.work)
            ctypes.memmove(items.data, old.data, min(keeping, old.room) * size_of(Work, path))
        self.put(path, items, work)

    def view(self, path: str, count: int, work: Work | None = None) -> memoryview:
        """The bytes of an array's first items. The next kernel may overwrite them."""
        return bytes_of(self._arrays[(work or self.work).thread, path], count * size_of(Work, path))

    def release(self, path: str, start: int, end: int) -> None:
        """Give back the memory of an array's bytes, which are not read again."""
        memory, first, last = (
            self._arrays[0, path].buffer,
            -(-start // _HUGE_PAGE),
            end // _HUGE_PAGE,
        )
        if first < last and hasattr(memory, "madvise"):
            memory.madvise(mmap.MADV_DONTNEED, first * _HUGE_PAGE, (last - first) * _HUGE_PAGE)

    @property
    def taken(self) -> Sequence[int]:
        """How many nodes, words and octaves the tables hold."""
        return self.view("tables.taken", 3).cast("q")

    def table(self, mask: int, *, fractions: bool) -> Table:
        """A sub-hand's table, for a hand from no deck. It is empty until it is filled."""
        place = (fractions + 2 * self.work.arithmetic.negatives) * self.work.tables.places + mask
        directory = self._arrays[0, "tables.directory"].buffer
        return Table.from_buffer(directory, place * ctypes.sizeof(Table))

    def set_table_sizes(self, whole: int, fractions: int | None = None) -> None:
        for work in self.works:
            work.tables.whole_size = whole
            work.tables.fraction_size = whole if fractions is None else fractions

    def load(
        self,
        cards: Any,
        targets: Any,
        per_row: int,
        *,
        dens: Any = b"",
        indexes: Any = b"",
        work: Work | None = None,
    ) -> None:
        """Set the puzzles, from buffers of int64. A row's targets ascend; one row may serve all.

        If only later rows have negative targets, set `below_zero` first.
        """
        work = work or self.work
        given = {"nums": cards, "dens": dens, "indexes": indexes, "targets": targets}
        for name, buffer in given.items():
            self.put(f"puzzles.{name}", Array.on(buffer, size_of(Work, "puzzles.nums")), work)
        puzzles = work.puzzles
        puzzles.rows, puzzles.per_row = puzzles.nums.used // puzzles.size, per_row
        puzzles.stride = per_row if puzzles.targets.used > per_row else 0
        self.start_at(0, work)
        if per_row and not work.arithmetic.every:
            work.arithmetic.below_zero |= self.view("puzzles.targets", 1, work).cast("q")[0] < 0
        if work.answers.counts.room <= (count := puzzles.rows * per_row):
            for name in ("offsets", "counts", "needs_fraction", "difficulty"):
                self.renew(f"answers.{name}", count + 1, work)
        if per_row and not work.arithmetic.every:
            self._prepare_sweep(work, self.view("puzzles.targets", per_row, work).cast("q"))

    def load_hand(
        self,
        hand: Sequence[Number],
        targets: Sequence[int],
        work: Work | None = None,
        *,
        lasting: bool = True,
    ) -> None:
        """Set one hand. If its tables are to last, the engine must serve no other."""
        for each in [work] if work else self.works:
            each.tables.lasting = lasting
            nums, dens = (
                array("q", map(attrgetter(part), hand)) for part in ("numerator", "denominator")
            )
            self.load(nums, array("q", targets), len(targets), dens=dens, work=each)

    def start_at(self, row: int, work: Work | None = None) -> None:
        """Go on from a row, and give up the solutions of those before it."""
        work = work or self.work
        work.row, work.hand.first_card, work.sieve.end = row, -1, 0
        work.solutions.complete, work.solutions.enough = 0, 2**17

    def texts(
        self, count: int, part: str = "answers", work: Work | None = None
    ) -> list[str | None]:
        """The first rows of `answers` or `solutions`, with None where there is no solution."""
        ends = self.view(f"{part}.offsets", count + 1, work).cast("i").tolist()
        text = str(self.view(f"{part}.text", ends[-1], work), "ascii")
        return [text[start:end] or None for start, end in pairwise(ends)]

    def solve_rows(self, timeout: float | None, watch: Callable[[], None]) -> list[int]:
        """Run the solver from the row in hand, and return the rows that it left undecided."""
        work, undecided = self.work, list[int]()
        row, clock = work.row, Clock(timeout)

        def watch_row() -> None:
            nonlocal row, clock
            watch()
            if work.row != row:
                row, clock = work.row, Clock(timeout)
            clock.check()

        while True:
            try:
                self.run(solve_every if work.arithmetic.every else solve_one, watch_row)
                return undecided
            except TimeLimitError as error:
                if (work.row < work.puzzles.rows and work.row == row) or isinstance(
                    error, MemoryLimitError
                ):
                    undecided.append(work.row)
                    self.pass_over_row()

    def pass_over_row(self) -> None:
        work, per_row = self.work, self.work.puzzles.per_row
        offsets = self.view("answers.offsets", (work.row + 1) * per_row + 1).cast("i")
        counts = self.view("answers.counts", (work.row + 1) * per_row).cast("i")
        for puzzle in range(work.row * per_row, len(counts)):
            offsets[puzzle + 1], counts[puzzle] = offsets[puzzle], 0
        work.row, work.hand.first_card = work.row + 1, -1

    def run(
        self,
        kernel: Callable[[Work], None],
        watch: Callable[[], None] = lambda: None,
        works: Sequence[Work] | None = None,
    ) -> None:
        """Run a kernel to its end. `watch` is called now and then, and stops it by raising."""
        code, waiting = compiled(kernel, wide=self.wide), list(works or self.works)
        while waiting:
            watch()
            puzzles = self.work.puzzles
            few = puzzles.rows * puzzles.per_row <= _QUICK_PUZZLES
            if len(waiting) == 1 and self._is_small and few:
                waiting[0].stop = 0
                halted = [code(ctypes.byref(waiting[0]))]
            else:
                halted = _run_together(code, waiting, watch)
            if waiting := [work for work, halt in zip(waiting, halted, strict=True) if halt]:
                self._grow(waiting)

    def make_table_room(self, nodes: int) -> None:
        """Room for so many nodes in the tables, and after them for each thread's own."""
        used, words, octaves = self.taken
        total = nodes + self._scratch * len(self.works)
        for path in NODE_ARRAYS:
            self.renew(path, total, keeping=used)
        self.renew("tables.links", nodes, keeping=used)
        self.renew("tables.octaves", nodes, keeping=octaves)
        self.renew("tables.words", nodes, keeping=words)
        self.renew("tables.heads", nodes * BUCKETS_PER_WORD, keeping=words * BUCKETS_PER_WORD)
        self.share_out_scratch(self._scratch)

    def share_out_scratch(self, each: int) -> None:
        self._scratch = each
        for work in self.works:
            nodes = work.tables.links.room
            work.nodes.scratch = work.nodes.steps.used = nodes + work.thread * each
            work.nodes.steps.room = work.nodes.scratch + each
            if work.arithmetic.every:
                self.renew("cores.remembered", nodes, work)

    def _prepare_sweep(self, work: Work, targets: Sequence[int]) -> None:
        if work.sweep.answers.room < len(targets):
            self.renew("sweep.answers", len(targets), work)
        span = targets[-1] - targets[0] + 1
        sweeps = len(targets) > 1 and span <= WIDEST_SWEEP and not work.puzzles.stride
        work.sweep.lowest, work.sweep.made.used = targets[0], 0
        if sweeps:
            self.put("sweep.made", Array.on(bytearray(b"\1") * (span + 1), 1), work)
            self.renew("sweep.indexes", span, work)

    def _grow(self, halted: list[Work]) -> None:
        nodes = self.work.tables.links.room
        scratch_full = any(work.nodes.steps.used > work.nodes.steps.room for work in halted)
        if scratch_full:
            self._scratch = self._larger(self._scratch, NODE_BYTES * len(self.works))
        if self.taken[0] > nodes or self.taken[1] > self.work.tables.words.room:
            self.make_table_room(self._larger(nodes, NODE_BYTES, held=nodes * NODE_BYTES))
        elif scratch_full:
            self.make_table_room(nodes)
        for work in halted:
            for room in (*self._rooms, _CORES):
                leader = attrgetter(next(iter(room.arrays)))(work)
                if leader.used > leader.room:
                    self._enlarge(room, leader.room, work)

    def _enlarge(self, room: Room, length: int, work: Work) -> None:
        width = sum(size_of(Work, path) * share for path, share in room.arrays.items())
        if 4 * length * width > self.memory / 2 or 4 * length > _MOST_ITEMS:
            raise self._refusal()
        for path, share in room.arrays.items():
            self.renew(path, 4 * length * share, work, keeping=length * share * (room != _CORES))
        work.cores.epoch += 2**32 * (room == _CORES)
        work.hand.everything = 0  # Its splits are listed afresh.

    def _larger(self, length: int, width: int, held: float = math.inf) -> int:
        """Untouched memory costs nothing, and copying does, so nodes grow in long strides."""
        most = int(min(self.memory * (0.8 if held < math.inf else 0.2) / width, _MOST_ITEMS / 2))
        if length >= most:
            raise self._refusal()
        return most if 64 * length > most else 16 * length

    def _refusal(self) -> MemoryLimitError:
        return MemoryLimitError(f"Undecided within {bytes_text(self.memory)} of memory.")


def _run_together(
    code: Callable[[Any], int], works: list[Work], watch: Callable[[], None]
) -> list[int]:
    """Each in a thread of its own, so that this one can keep the time and take Ctrl-C."""
    with ThreadPoolExecutor(len(works)) as pool:
        for work in works:
            work.stop = 0
        try:
            running = [pool.submit(code, ctypes.byref(work)) for work in works]
            while wait(running, _GLANCE).not_done:
                watch()
        finally:
            for work in works:
                work.stop = 1
    return [each.result() for each in running]
