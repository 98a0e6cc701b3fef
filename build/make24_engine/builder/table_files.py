"""The shared tables as files. One worker writes them, and all map the same pages of memory."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from make24_engine.builder.plan import Plan
from make24_engine.errors import BuildError
from make24_engine.kernels.filling import MOST_NODES, fill, new_filling
from make24_engine.kernels.forms import Arithmetic, new_arithmetic
from make24_engine.kernels.hands import deal, new_pile, new_sub_hands, place_count
from make24_engine.kernels.jit import Array
from make24_engine.kernels.nodes import NODES_PER_SOLUTION, STEP, Nodes
from make24_engine.kernels.tables import BUCKETS_PER_WORD, TABLE, Tables, new_tables
from make24_engine.spec import Spec, deck_of

_FILES: dict[str, np.dtype[Any]] = {
    "num": np.dtype(np.float64),
    "den": np.dtype(np.float64),
    "steps": STEP,
    "words": np.dtype(np.int64),
    "heads": np.dtype(np.uint16),
    "older": np.dtype(np.uint16),
}
_HANDS_AT_ONCE = 2**15


def arithmetic_of(spec: Spec) -> Arithmetic:
    negative = spec.target_values[0] < 0
    return new_arithmetic(spec.rules, every=spec.solutions == "all", negative_targets=negative)


def write_tables(plan: Plan, folder: Path) -> None:
    """Work out every tabled sub-hand, size by size, holding only a chunk in memory."""
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in _FILES}
        writer = _TableWriter(plan, folder, files)
        for size in range(1, plan.table_size + 1):
            writer.add_tables(size)
        writer.finish()


def map_tables(folder: Path) -> Tables:
    directory = _mapped(folder / "directory", TABLE).reshape(2, -1)
    return _map(folder, directory, int((folder / "used").read_text()))


class _TableWriter:
    def __init__(self, plan: Plan, folder: Path, files: Mapping[str, BinaryIO]) -> None:
        self._plan, self._deck, self._folder, self._files = plan, deck_of(plan.spec), folder, files
        self._pile, self._work = new_pile(self._deck), new_filling()
        self._sub_hands = new_sub_hands(len(self._deck.values), plan.table_size)
        places = place_count(len(self._deck.values), plan.table_size)
        self._chunk = new_tables(2 * MOST_NODES, places, indexed=plan.searches)
        self._nodes = self._words = 0

    def add_tables(self, size: int) -> None:
        for file in self._files.values():
            file.flush()
        smaller = _map(self._folder, self._chunk.directory, self._nodes)
        arithmetic = arithmetic_of(self._plan.spec)
        # At depth `one`, whole numbers alone are tried first, so they have tables of their own.
        layers = {
            arithmetic,
            arithmetic._replace(fractions=arithmetic.fractions & arithmetic.every),
        }
        hand, count = self._pile.cards[:size].copy(), self._deck.count_of_size(size)
        for start in range(0, count, _HANDS_AT_ONCE):
            hands = np.empty((min(_HANDS_AT_ONCE, count - start), size), np.int64)
            deal(self._pile, hand, hands)
            for layer in sorted(layers):
                self._add(smaller, layer, hands)

    def finish(self) -> None:
        """Leave room after the nodes for the solutions of one hand."""
        room = self._nodes + (len(self._plan.spec.target_values) + 1) * NODES_PER_SOLUTION
        if room >= 2**31:
            raise BuildError("The sub-hand tables are too large. Use a narrower range.")
        for name in ("num", "den", "steps"):
            self._files[name].truncate(room * _FILES[name].itemsize)
        (self._folder / "directory").write_bytes(self._chunk.directory.view(np.uint8).data)
        (self._folder / "used").write_text(str(self._nodes))

    def _add(self, smaller: Tables, arithmetic: Arithmetic, hands: Array) -> None:
        chunk, work, values = self._chunk, self._work, self._pile.values
        while len(hands):
            base = self._nodes, self._words
            done = fill(smaller, arithmetic, self._sub_hands, values, hands, work, chunk, base)
            nodes, words = int(chunk.nodes.used[0]), int(work.words_used[0])
            arrays = [column[:nodes] for column in chunk.nodes[:3]]
            arrays += [
                chunk.words[:words],
                chunk.heads[: words * BUCKETS_PER_WORD],
                chunk.older[:nodes],
            ]
            for file, array in zip(self._files.values(), arrays, strict=True):
                file.write(array.view(np.uint8).data)
            hands, self._nodes, self._words = hands[done:], base[0] + nodes, base[1] + words


def _map(folder: Path, directory: Array, used: int) -> Tables:
    num, den, steps, *index = (_mapped(folder / name, kind) for name, kind in _FILES.items())
    return Tables(Nodes(num, den, steps, np.array([used])), directory, *index)


def _mapped(path: Path, kind: np.dtype[Any]) -> Array:
    """Mapped copy-on-write: the spare nodes at the end are each worker's own."""
    return np.asarray(np.memmap(path, kind, "c")) if path.stat().st_size else np.empty(0, kind)
