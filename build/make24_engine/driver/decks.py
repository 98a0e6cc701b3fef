"""A deck's hands, and the tables that they share. One worker writes those, and all map them."""

import ctypes
import math
import mmap
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from make24_engine.columns import Columns, NumPyArray, column, pooled, text_column
from make24_engine.driver.engine import Engine, Taken
from make24_engine.driver.method import Method, place_count
from make24_engine.game.deck import Deck
from make24_engine.game.rules import Rules
from make24_engine.kernels.dealing import Dealing, deal
from make24_engine.kernels.index import BUCKETS_PER_WORD
from make24_engine.kernels.tables import fill
from make24_engine.kernels.work import LAYERS, Work
from make24_engine.library import Memory, compiled
from make24_engine.native import Array
from make24_engine.spec import Spec, deck_of

_WORKER_BYTES = 3e9
_NODES_AT_ONCE = 2**20
_SCRATCH_NODES, _SCRATCH_NODES_PER_TARGET = 2**18, 64


class _TableFile(NamedTuple):
    """One array of the shared tables."""

    name: str
    items: Array[Any]
    filled: Callable[[Taken], int] | None
    """How far it is filled from the front. With None, it is written all at once, at the end."""
    has_scratch: bool = False
    """Whether each worker's own nodes follow those of the tables."""
    is_read: bool = True
    """Whether workers read it for the largest tables. If not, that part is left as a hole."""


class Dealer:
    """Deals a deck's hands of some size in order, from the one whose cards have these indexes."""

    def __init__(self, deck: Deck, first: list[int], *, ordered: bool) -> None:
        self._memory, size = Memory(), len(first)
        self._dealing = dealing = Dealing(size=size, ordered=ordered)
        counts = range(size + 1)
        if deck.copies:
            ways = math.perm if ordered else math.comb
            weights = [[ways(copies, count) for count in counts] for copies in deck.copies]
        elif ordered:
            weights = [[1] * len(counts)] * len(deck.values)
        else:
            weights = [[math.factorial(count) for count in counts]] * len(deck.values)
            dealing.orderings = math.factorial(size)
        self._memory.lend(dealing.weights, np.array(weights, np.int64))
        self._memory.lend(dealing.values, np.array(deck.values, np.int64))
        self._memory.lend(dealing.limits, np.array(deck.limits, np.int64))
        self._memory.lend(dealing.hand, np.array(first, np.int64))
        longest_card = max(len(str(deck.values[end])) for end in (0, -1))
        self._memory.renew(dealing.letters, size * (longest_card + 1))
        self._memory.renew(dealing.prefixes, size + 1)

    def deal(self, count: int) -> tuple[NumPyArray, Columns]:
        """The next hands: as indexes of the deck's values, and as their stored columns."""
        dealing = self._dealing
        indexes, deals = pooled((count, dealing.size)), pooled((count,))
        text = pooled((count * dealing.letters.room,), np.uint8)
        offsets = pooled((count + 1,), np.int32)
        offsets[0] = 0
        self._memory.lend(dealing.indexes, indexes)
        self._memory.lend(dealing.deals, deals)
        self._memory.lend(dealing.text, text)
        self._memory.lend(dealing.offsets, offsets)
        compiled(deal, wide=False)(ctypes.byref(dealing))
        return indexes, {"hand": text_column(text, offsets), "deals": column(deals)}


def deck_engine(spec: Spec, method: Method, threads: int = 1) -> Engine:
    """An engine for a game. If the tables are shared, it has yet to fill them or map them."""
    deck, every = deck_of(spec), spec.solutions == "all"
    engine = Engine(
        spec.rules, method.kind, spec.size, every=every, threads=threads, most_bytes=_WORKER_BYTES
    )
    engine.set_table_sizes(method.whole_size, method.fraction_size)
    for work in engine.works:
        work.arithmetic.below_zero = method.below_zero
        work.arithmetic.never_turned = spec.target_values[0] >= 0
        work.answers.verdicts_alone = spec.solutions == "none"
        if method.sweeps:
            _prepare_for_sweeps(work, spec)
    if method.shared:
        largest, values = max(method.whole_size, method.fraction_size), len(deck.values)
        ranks = [
            [_rank(index, size, values, spec.rules) for index in range(values)]
            for size in range(largest + 1)
        ]
        places = place_count(values, largest, spec.rules)
        for work in engine.works:
            engine.memory.lend(work.hand.ranks, np.array(ranks, np.int64))
            work.hand.values, work.tables.lasting, work.tables.places = values, True, places
        engine.renew_shared(lambda work: work.tables.directory, LAYERS * places)
    return engine


def _prepare_for_sweeps(work: Work, spec: Spec) -> None:
    cards, targets = deck_of(spec).values, spec.target_values
    work.sweep.always = True
    # A sweep that only marks would not see that a step to a negative target is not allowed.
    work.sweep.marking = spec.solutions == "none" and not (spec.whole and targets[0] < 0)
    # A card of 0 makes 0 of any value at all, so then none can be left out.
    if spec.size > 2 and cards[0] > 0:
        work.tables.last_size, work.tables.largest_card = spec.size - 1, cards[-1]
        work.tables.farthest_target = max(-targets[0], targets[-1])


def _rank(index: int, size: int, values: int, rules: Rules) -> int:
    """In base `values + 1` for a sequence, and else in the combinatorial number system."""
    if rules.ordered or size == 0:
        return (index + 1) * int((values + 1) ** (size - 1))
    smaller = place_count(values, size - 1, rules) - place_count(values, size - 2, rules)
    return smaller + math.comb(values - index + size - 2, size)


def write_tables(spec: Spec, method: Method, folder: Path, threads: int) -> None:
    """Fill the table of every sub-hand, and write each array of the tables as a file."""
    engine = deck_engine(spec, method, threads)
    engine.make_table_room(int(3 * method.nodes) + 2**12)
    memory, files = engine.memory, _table_files(engine)
    written = [0] * len(files)

    def write_more(at: int, *, is_largest: bool) -> None:
        file = files[at]
        if file.filled is None:
            return
        start, end = written[at], file.filled(engine.taken)
        if file.is_read or not is_largest:
            outputs[at].write(memory.view(file.items, end)[start * file.items.item_size :])
        if is_largest:  # Nothing is built on these tables, so they are freed once written.
            memory.release(file.items, start, end)
        written[at] = end

    with ExitStack() as stack:
        outputs = [stack.enter_context((folder / file.name).open("wb")) for file in files]
        writers = stack.enter_context(ThreadPoolExecutor(threads))
        for size in _fill_in_batches(engine, spec, method):
            is_largest = size == max(method.whole_size, method.fraction_size)
            list(writers.map(partial(write_more, is_largest=is_largest), range(len(files))))
        scratch = max(len(spec.target_values) * _SCRATCH_NODES_PER_TARGET, _SCRATCH_NODES)
        for file, output, count in zip(files, outputs, written, strict=True):
            if file.filled is None:
                output.write(memory.view(file.items, file.items.room))
            else:
                room = count + scratch if file.has_scratch else max(count, 1)
                output.truncate(room * file.items.item_size)


def map_tables(engine: Engine, folder: Path) -> None:
    """The maps are copy-on-write, so the scratch nodes at their end are each worker's own."""
    for file in _table_files(engine):
        with (folder / file.name).open("rb") as opened:
            engine.memory.lend(file.items, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY))
    engine.share_out_scratch(engine.work.nodes.steps.room - engine.work.tables.links.room)


def _fill_in_batches(engine: Engine, spec: Spec, method: Method) -> Iterator[int]:
    """Fill the tables of some more sub-hands, smallest first, and yield their number of cards."""
    deck, arithmetic = deck_of(spec), engine.work.arithmetic
    values = np.array(deck.values, np.int64)
    lowest_cards = np.repeat(np.arange(len(values)), deck.limits)
    # Hands with a negative card need negative steps in all their sub-hands, and the others do not.
    # The pass with such steps must be first. Were it second, the other would fill tables for it
    # on the way to hands with a negative card, and those would be written before their index.
    mixed = deck.values[0] < 0 and not arithmetic.below_zero
    for below_zero in [True, False] if mixed else [arithmetic.below_zero]:
        for work in engine.works:
            work.arithmetic.below_zero = below_zero
        for size in range(1, max(method.whole_size, method.fraction_size) + 1):
            whole = size <= method.whole_size and (arithmetic.whole or not arithmetic.every)
            fractions = size <= method.fraction_size and method.fractions
            engine.set_table_sizes(size if whole else 0, size if fractions else 0)
            count = deck.count_of_size(size)
            dealer = Dealer(deck, lowest_cards[:size].tolist(), ordered=spec.ordered)
            at_once = max(int(count * _NODES_AT_ONCE / method.nodes), 1)
            for start in range(0, count, at_once):
                indexes, _ = dealer.deal(min(at_once, count - start))
                _fill_tables_of(engine, values, indexes)
                yield size


def _fill_tables_of(engine: Engine, values: NumPyArray, sub_hands: NumPyArray) -> None:
    """Neighbours are alike in their work, so the threads take them in turn."""
    spaces = engine.spaces[: len(sub_hands)]
    for turn, space in enumerate(spaces):
        indexes = np.ascontiguousarray(sub_hands[turn :: len(spaces)])
        space.work.puzzles.size = indexes.shape[1]
        space.work.threads = 1  # No other thread has these rows.
        space.load(values[indexes], b"", 0, indexes=indexes)
    engine.run(fill, spaces=spaces)


def _table_files(engine: Engine) -> list[_TableFile]:
    nodes, tables, sweep = engine.work.nodes, engine.work.tables, engine.work.sweep
    return [
        _TableFile("nums", nodes.nums, lambda taken: taken.nodes, has_scratch=True),
        _TableFile("dens", nodes.dens, lambda taken: taken.nodes, has_scratch=True),
        _TableFile(
            "steps",
            nodes.steps,
            lambda taken: taken.nodes,
            has_scratch=True,
            is_read=not sweep.marking,
        ),
        _TableFile("links", tables.links, lambda taken: taken.nodes, is_read=not sweep.always),
        _TableFile("words", tables.words, lambda taken: taken.words),
        _TableFile("heads", tables.heads, lambda taken: taken.words * BUCKETS_PER_WORD),
        _TableFile("octaves", tables.octaves, lambda taken: taken.octaves),
        _TableFile("directory", tables.directory, None),
        _TableFile("taken", tables.taken, None),
    ]
