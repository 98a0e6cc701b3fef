"""Runs a kernel to its end: it grows the arrays that fill up, and stops it when time is up."""

import ctypes
import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from make24_engine.driver.workspace import MOST_ITEMS, Workspace
from make24_engine.errors import MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock, Watch, carry_on
from make24_engine.game.rules import Rules
from make24_engine.kernels.every import solve_every
from make24_engine.kernels.index import BUCKETS_PER_WORD
from make24_engine.kernels.one import solve_one
from make24_engine.kernels.work import (
    LAYERS,
    MOST_CARDS,
    WITH_FRACTIONS,
    WITH_NEGATIVES,
    Table,
    Work,
)
from make24_engine.library import Memory, compiled
from make24_engine.machine import machine_memory
from make24_engine.native import Array
from make24_engine.sizes import bytes_text

NODE_BYTES = 48
"""What a node of the tables takes, with its share of their index."""

QUICK_CARDS, _QUICK_PUZZLES = 4, 256
"""So little work is over before a thread to watch it could be started."""

SHARE_OF_MEMORY = 0.65
"""The most of the machine's that an engine may take."""
_SEARCH_BYTES = 2 * 10**9
_TABLES_SHARE, _SCRATCH_SHARE, _ARRAY_SHARE = 0.8, 0.2, 0.5
"""Of an engine's memory: for its tables, for its threads' own nodes, and for any other array."""
_FIRST_NODES = 2**12
_WATCH_SECONDS = 0.005


class NumberKind(IntEnum):
    """The kernels are compiled for each of these. The later one can do all that the earlier can."""

    NARROW = 1
    WIDE = 2


class Taken(NamedTuple):
    """How much the tables hold."""

    nodes: int
    words: int
    octaves: int


def sub_hand_count(hand: Hand) -> int:
    """How many different ones a hand in no order has, with the empty one."""
    return math.prod(copies + 1 for copies in Counter(hand).values())


def last_number(hand: Hand) -> int:
    """That of the sub-hand which holds all the cards: see `kernels.hands.number_of`."""
    return (1 << len(hand) if len(hand) <= MOST_CARDS else sub_hand_count(hand)) - 1


def usual_table_size(cards: int) -> int:
    """For a single puzzle, sub-hands of up to half its cards are worth a table."""
    return (cards + 1) // 2 if cards > 5 else max(cards // 2, 1)


class RowTimer:
    """Gives each row that a kernel comes to the whole of a timeout."""

    def __init__(self, work: Work, timeout: float | None, watch: Watch) -> None:
        self._work, self._clock, self._watch = work, Clock(timeout), watch
        self.row = work.row
        """The one that is being timed."""

    def check(self) -> None:
        self._watch()
        if self._work.row != self.row:
            self.row = self._work.row
            self._clock.restart()
        self._clock.check()


class Engine:
    """A workspace for each thread, for hands of one size. The threads share their tables."""

    def __init__(
        self,
        rules: Rules,
        kind: NumberKind,
        size: int,
        *,
        every: bool = False,
        threads: int = 1,
        most_bytes: float = _SEARCH_BYTES,
    ) -> None:
        most_bytes = min(most_bytes, SHARE_OF_MEMORY * machine_memory())
        self.kind, self.most_bytes, self.memory = kind, most_bytes, Memory()
        self.spaces = [Workspace(self.memory, rules, size, every=every) for _ in range(threads)]
        self.works = [space.work for space in self.spaces]
        self.space, self.work = self.spaces[0], self.works[0]
        # Unary steps stack, so under the wider operators even four cards can take minutes.
        self._has_quick_hands = size <= QUICK_CARDS and not rules.wider_operators
        self._scratch_nodes = _FIRST_NODES
        for thread, work in enumerate(self.works):
            work.thread, work.threads = thread, threads
            work.ample = int(min(most_bytes / 1024, 2**24))
        self.renew_shared(lambda work: work.tables.directory, LAYERS * self.work.tables.places)
        self.renew_shared(lambda work: work.tables.taken, len(Taken._fields))
        self.make_table_room(_FIRST_NODES)
        self.set_table_sizes(usual_table_size(size))

    @property
    def taken(self) -> Taken:
        return Taken(*self.memory.view(self.work.tables.taken, len(Taken._fields)).cast("q"))

    def table(self, number: int, *, fractions: bool) -> Table:
        """A sub-hand's table with all the operators, for a hand from no deck. It may be empty."""
        layer = WITH_FRACTIONS if fractions else 0
        if self.work.arithmetic.negatives:
            layer |= WITH_NEGATIVES
        place, directory = layer * self.work.tables.places + number, self.work.tables.directory
        entries = self.memory.view(directory, place + 1)
        return Table.from_buffer_copy(entries, place * directory.item_size)

    def set_table_sizes(self, whole: int, fractions: int | None = None) -> None:
        for work in self.works:
            work.tables.whole_size = whole
            work.tables.fraction_size = whole if fractions is None else fractions

    def run(
        self,
        kernel: Callable[[Work], None],
        watch: Watch = carry_on,
        spaces: Sequence[Workspace] | None = None,
        *,
        is_brief: bool = False,
    ) -> None:
        """Run a kernel to its end, in some of the workspaces or in all.

        A run that the caller knows `is_brief` needs no thread to watch it.
        """
        code = compiled(kernel, wide=self.kind is NumberKind.WIDE)
        waiting, puzzles = list(spaces or self.spaces), self.work.puzzles
        is_quick = self._has_quick_hands and puzzles.rows * puzzles.per_row <= _QUICK_PUZZLES
        while waiting:
            watch()
            works = [space.work for space in waiting]
            for work in works:
                work.stop = 0
            if (is_quick or is_brief) and len(works) == 1:
                halts = [code(ctypes.byref(works[0]))]
            else:
                halts = _run_in_threads(code, works, watch)
            waiting = [space for space, halted in zip(waiting, halts, strict=True) if halted]
            if waiting:
                self._grow(waiting)

    def solve_rows(self, timeout: float | None, watch: Watch) -> list[int]:
        """Solve from the row in hand on, and return the rows that ran out of time or memory."""
        work, undecided = self.work, list[int]()
        timer = RowTimer(work, timeout, watch)
        while True:
            try:
                self.run(solve_every if work.arithmetic.every else solve_one, timer.check)
                return undecided
            except TimeLimitError as error:
                # A kernel may finish the late row in the moment that it takes to stop.
                is_stuck = work.row == timer.row and timer.row < work.puzzles.rows
                if is_stuck or isinstance(error, MemoryLimitError):
                    undecided.append(work.row)
                    self.space.pass_over_row()
                if work.row >= work.puzzles.rows:
                    return undecided

    def renew_shared(
        self, array_of: Callable[[Work], Array[Any]], room: int, *, keeping: int = 0
    ) -> None:
        """Give all the threads one new array."""
        self.memory.renew(array_of(self.work), room, keeping=keeping)
        for work in self.works[1:]:
            self.memory.share(array_of(self.work), array_of(work))

    def make_table_room(self, nodes: int) -> None:
        """Room for so many nodes in the tables, and after them for each thread's own."""
        taken, total = self.taken, nodes + self._scratch_nodes * len(self.works)
        self.renew_shared(lambda work: work.nodes.nums, total, keeping=taken.nodes)
        self.renew_shared(lambda work: work.nodes.dens, total, keeping=taken.nodes)
        self.renew_shared(lambda work: work.nodes.steps, total, keeping=taken.nodes)
        self.renew_shared(lambda work: work.tables.links, nodes, keeping=taken.nodes)
        self.renew_shared(lambda work: work.tables.octaves, nodes, keeping=taken.octaves)
        self.renew_shared(lambda work: work.tables.words, nodes, keeping=taken.words)
        self.renew_shared(
            lambda work: work.tables.heads,
            nodes * BUCKETS_PER_WORD,
            keeping=taken.words * BUCKETS_PER_WORD,
        )
        self.share_out_scratch(self._scratch_nodes)

    def share_out_scratch(self, each: int) -> None:
        """Give each thread so many of the nodes that follow the tables."""
        self._scratch_nodes, table_nodes = each, self.work.tables.links.room
        for work in self.works:
            work.nodes.scratch = work.nodes.steps.used = table_nodes + work.thread * each
            work.nodes.steps.room = work.nodes.scratch + each
            if work.arithmetic.every:
                self.memory.renew(work.cores.remembered, table_nodes)

    def _grow(self, halted: list[Workspace]) -> None:
        tables, taken = self.work.tables, self.taken
        steps = [space.work.nodes.steps for space in halted]
        scratch_is_full = any(each.used > each.room for each in steps)
        if scratch_is_full:
            share = _SCRATCH_SHARE / len(self.works)
            self._scratch_nodes = self._more_nodes(self._scratch_nodes, share)
        if taken.nodes > tables.links.room or taken.words > tables.words.room:
            self.make_table_room(self._more_nodes(tables.links.room, _TABLES_SHARE))
        elif scratch_is_full:
            self.make_table_room(tables.links.room)
        for space in halted:
            if not space.grow(self.most_bytes * _ARRAY_SHARE):
                raise self._refusal()

    def _more_nodes(self, nodes: int, share_of_memory: float) -> int:
        """Untouched memory costs nothing, and copying does, so nodes grow in long strides."""
        most = int(min(self.most_bytes * share_of_memory / NODE_BYTES, MOST_ITEMS / 2))
        if nodes >= most:
            raise self._refusal()
        if sys.platform == "win32":
            # Windows counts it against the size of its paging file, touched or not.
            return min(4 * nodes, most)
        return most if 64 * nodes > most else 16 * nodes

    def _refusal(self) -> MemoryLimitError:
        return MemoryLimitError(f"Undecided within {bytes_text(self.most_bytes)} of memory.")


def _run_in_threads(code: Callable[[Any], int], works: list[Work], watch: Watch) -> list[int]:
    """Each in a thread of its own, so that this one can keep the time and take Ctrl-C."""
    # Ctrl-C in `futures.wait` can leave a future locked, and its thread then never ends.
    finished: SimpleQueue[object] = SimpleQueue()
    with ThreadPoolExecutor(len(works)) as pool:
        try:
            running = [pool.submit(code, ctypes.byref(work)) for work in works]
            for each in running:
                each.add_done_callback(finished.put)
            unfinished = len(running)
            while unfinished:
                try:
                    finished.get(timeout=_WATCH_SECONDS)
                    unfinished -= 1
                except Empty:
                    watch()
        finally:
            for work in works:
                work.stop = 1
    return [each.result() for each in running]
