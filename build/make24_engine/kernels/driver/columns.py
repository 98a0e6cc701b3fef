"""Arrays in and Arrow columns out: a deck's hands, its shared tables, and the kernels' answers."""

import ctypes
import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from make24_engine.game.deck import Deck
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.game.rules import Rules
from make24_engine.kernels.dealing import Dealing, deal
from make24_engine.kernels.driver.engine import NODE_ARRAYS, Engine
from make24_engine.kernels.driver.sizing import Method, place_count
from make24_engine.kernels.index import BUCKETS_PER_WORD
from make24_engine.kernels.native import Array, compiled, size_of
from make24_engine.kernels.tables import fill
from make24_engine.kernels.work import LAYERS, Facts, Work

Columns: TypeAlias = dict[str, pa.Array]
Numbers: TypeAlias = Any
"""A NumPy array."""

_NODES_AT_ONCE = 2**20
_NODES_PER_SOLUTION = 64
_LONGEST_CARD = 21


class Piece(NamedTuple):
    """More of one of the arrays of the shared tables."""

    array: str
    items: memoryview
    size: int
    """If not 0, zeros follow up to this size."""


def dealt(
    deck: Deck, size: int, first: list[int], count: int, *, ordered: bool
) -> tuple[Numbers, Columns]:
    """Hands as indexes of the deck's values, with their text and deals. `first` is moved on."""
    ways = math.perm if ordered else math.comb
    if deck.copies:
        weights = np.array([[ways(copies, k) for k in range(size + 1)] for copies in deck.copies])
    else:
        weights = np.tile(
            [1 if ordered else math.factorial(k) for k in range(size + 1)], (len(deck.values), 1)
        )
    arrays: dict[str, Numbers] = {
        "values": np.array(deck.values, np.int64),
        "limits": np.array(deck.limits, np.int64),
        "weights": weights.astype(np.int64),
        "hand": np.array(first, np.int64),
        "indexes": np.empty((count, size), np.int64),
        "deals": np.empty(count, np.int64),
        "text": np.empty(count * size * _LONGEST_CARD, np.uint8),
        "offsets": np.zeros(count + 1, np.int32),
    }
    orderings = 0 if deck.copies or ordered else math.factorial(size)
    fields = {name: Array.on(items, items.itemsize) for name, items in arrays.items()}
    compiled(deal, wide=False)(
        ctypes.byref(Dealing(size=size, ordered=ordered, orderings=orderings, **fields))
    )
    first[:] = arrays["hand"].tolist()
    return arrays["indexes"], {
        "hand": _texts(arrays["text"], arrays["offsets"]),
        "deals": column(arrays["deals"]),
    }


def indexes_of(deck: Deck, hand: Any) -> list[int]:
    return [bisect_left(deck.values, card) for card in hand]


def deck_engine(
    deck: Deck, rules: Rules, method: Method, lowest_target: int, *, every: bool
) -> Engine:
    engine = Engine(rules, method.kind, deck.size, every=every, memory=3e9)
    engine.set_table_sizes(method.whole_size, method.fraction_size)
    work, values = engine.work, len(deck.values)
    work.arithmetic.below_zero = not every and min(lowest_target, deck.values[0]) < 0
    work.sweep.always = method.sweeps
    if method.shared:
        largest = max(method.whole_size, method.fraction_size)
        ranks = [
            [_rank(index, size, values, rules) for index in range(values)]
            for size in range(largest + 1)
        ]
        engine.put("hand.ranks", Array.on(np.array(ranks, np.int64), 8))
        work.hand.values, work.tables.places = values, place_count(values, largest, rules)
        work.tables.lasting = True
        engine.renew("tables.directory", LAYERS * work.tables.places)
    return engine


def _rank(index: int, size: int, values: int, rules: Rules) -> int:
    """In base `values + 1` for a sequence, and else in the combinatorial number system."""
    if rules.ordered or size == 0:
        return (index + 1) * int((values + 1) ** (size - 1))
    smaller = place_count(values, size - 1, rules) - place_count(values, size - 2, rules)
    return smaller + math.comb(values - index + size - 2, size)


def shared_tables(engine: Engine, deck: Deck, method: Method, targets: int) -> Iterator[Piece]:
    """Fill the table of every sub-hand, and give the arrays piece by piece."""
    work, values = engine.work, np.array(deck.values, np.int64)
    arithmetic, stock = work.arithmetic, np.repeat(np.arange(len(values)), deck.limits)
    largest, given = (
        max(method.whole_size, method.fraction_size),
        dict.fromkeys(_table_items(engine), 0),
    )
    engine.make_table_room(int(3 * method.nodes) + 2**12)
    # Hands with a negative card need negative steps in all their sub-hands, and the others do not.
    # The pass with such steps must be first. Were it second, the other would fill tables for it
    # on the way to hands with a negative card, and those would be given out before their index.
    mixed = deck.values[0] < 0 and not arithmetic.below_zero
    for below_zero in [True, False] if mixed else [arithmetic.below_zero]:
        arithmetic.below_zero = below_zero
        for size in range(1, largest + 1):
            whole = size <= method.whole_size and (arithmetic.whole or not arithmetic.every)
            engine.set_table_sizes(
                size * whole, size * (size <= method.fraction_size and method.fractions)
            )
            work.puzzles.size, first, count = size, stock[:size].tolist(), deck.count_of_size(size)
            at_once = max(int(count * _NODES_AT_ONCE / method.nodes), 1)
            for start in range(0, count, at_once):
                indexes, _ = dealt(
                    deck, size, first, min(at_once, count - start), ordered=arithmetic.ordered
                )
                engine.load(values[indexes], b"", 0, indexes=indexes)
                engine.run(fill)
                for path, end in _table_items(engine).items():
                    begin = given[path] * size_of(Work, path)
                    unused = path == "tables.links" and method.sweeps
                    yield Piece(path, engine.view(path, end * (not unused))[begin:], 0)
                    given[path] = end
                    if size == largest:
                        # Nothing is built on these, and fresh memory costs more than used.
                        engine.release(path, begin, end * size_of(Work, path))
    for path, count in given.items():
        spare = max(targets * _NODES_PER_SOLUTION, 2**18) * (path in NODE_ARRAYS)
        yield Piece(path, memoryview(b""), max(count + spare, 1) * size_of(Work, path))
    yield Piece("tables.directory", engine.view("tables.directory", work.tables.directory.room), 0)
    yield Piece("tables.taken", engine.view("tables.taken", len(engine.taken)), 0)


def _table_items(engine: Engine) -> dict[str, int]:
    nodes, words, octaves = engine.taken
    index = {"tables.words": words, "tables.heads": words * BUCKETS_PER_WORD}
    return (
        dict.fromkeys((*NODE_ARRAYS, "tables.links"), nodes) | index | {"tables.octaves": octaves}
    )


def use_tables(engine: Engine, buffers: Mapping[str, Any]) -> None:
    for path, buffer in buffers.items():
        engine.put(path, Array.on(buffer, size_of(Work, path)))
    engine.share_out_scratch(engine.work.nodes.steps.room - engine.work.tables.links.room)


def answer_columns(engine: Engine, first_row: int, undecided: list[int]) -> Columns:
    """For the rows from `first_row` to the one in hand."""
    puzzles = engine.work.puzzles
    start, end = first_row * puzzles.per_row, engine.work.row * puzzles.per_row

    def items(name: str, kind: type, extra: int = 0) -> Numbers:
        return np.frombuffer(engine.view(f"answers.{name}", end + extra), kind)[start:]

    counts, offsets, decided = items("counts", np.int32), items("offsets", np.int32, 1), None
    solvable = counts > 0
    if undecided:
        decided = np.repeat(
            ~np.isin(np.arange(first_row, engine.work.row), undecided), puzzles.per_row
        )
    return {
        "solvable": column(solvable, decided),
        "solution": _texts(engine.view("answers.text", int(offsets[-1])), offsets, solvable),
        "n_solutions": column(counts, decided),
        "needs_fraction": column(items("needs_fraction", np.bool_), solvable),
        "difficulty": column(
            items("difficulty", np.float64), solvable & (puzzles.size == SCORED_SIZE)
        ),
    }


def solution_columns(engine: Engine) -> Columns:
    count = engine.work.solutions.complete
    offsets = np.frombuffer(engine.view("solutions.offsets", count + 1), np.int32)
    fields = {name: (kind, getattr(Facts, name).offset) for name, kind in Facts._fields_}  # type: ignore[misc]
    layout = np.dtype(
        {"names": [*fields], "formats": [kind for kind, _ in fields.values()], "aligned": True}
    )
    facts = np.frombuffer(engine.view("solutions.facts", count), layout)
    return {
        "expression": _texts(engine.view("solutions.text", int(offsets[-1])), offsets),
        **{name: column(np.ascontiguousarray(facts[name])) for name in fields},
    }


def column(values: Numbers, valid: Numbers | None = None) -> pa.Array:
    """Wraps the memory as it is. `pa.array` would import pandas, which is slow to load."""
    data = _bits(values) if values.dtype == np.bool_ else pa.py_buffer(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bits(valid), data])


def _texts(text: Any, offsets: Numbers, valid: Numbers | None = None) -> pa.Array:
    buffers = [_bits(valid), pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def _bits(flags: Numbers | None) -> pa.Buffer | None:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))
