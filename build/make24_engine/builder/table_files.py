"""The shared tables as files. One worker writes them, and all map the same pages of memory."""

import json
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from make24_engine.builder.disk import write_atomically
from make24_engine.builder.plan import Plan, has_fractions
from make24_engine.errors import BuildError
from make24_engine.kernels.forms import Arithmetic, new_arithmetic
from make24_engine.kernels.hands import deal, new_pile, new_sub_hands, place_count
from make24_engine.kernels.jit import Array
from make24_engine.kernels.nodes import STEP, Nodes
from make24_engine.kernels.tables import TABLE, Tables, fill, new_chunk
from make24_engine.spec import Spec, deck_of

_COLUMNS = {"num": np.float64, "den": np.float64, "steps": STEP, "older": np.uint16}
_NODES_PER_SOLUTION = 128
_HANDS_AT_ONCE = 2**16


def arithmetic_of(spec: Spec, *, fractions: bool = True) -> Arithmetic:
    return new_arithmetic(
        spec.rules,
        fractions=fractions and has_fractions(spec),
        every=spec.solutions == "all",
        subtracting=spec.target_values[0] < 0 and not spec.whole,
    )


def write_tables(plan: Plan, folder: Path) -> None:
    """Work out every tabled sub-hand, size by size, holding only a chunk in memory."""
    spec, deck = plan.spec, deck_of(plan.spec)
    pile, chunk = new_pile(deck), new_chunk()
    sub_hands = new_sub_hands(len(deck.values), plan.table_size)
    directory = np.zeros((2, place_count(len(deck.values), plan.table_size)), TABLE)
    layers = {arithmetic_of(spec), arithmetic_of(spec, fractions=spec.solutions == "all")}
    nodes = buckets = 0
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in _FILES}
        for size in range(1, plan.table_size + 1):
            for file in files.values():
                file.flush()
            smaller = _map(folder, directory, nodes)
            hand, count = pile.cards[:size].copy(), deck.count_of_size(size)
            for start in range(0, count, _HANDS_AT_ONCE):
                hands = np.empty((min(_HANDS_AT_ONCE, count - start), size), np.int64)
                deal(pile, hand, hands)
                for layer in sorted(layers):
                    rest = hands
                    while len(rest):
                        base = nodes, buckets
                        rest = rest[
                            fill(smaller, layer, sub_hands, pile.values, rest, chunk, base) :
                        ]
                        used, heads = int(chunk.nodes.used[0]), int(chunk.buckets_used[0])
                        for name in ("num", "den", "steps"):
                            files[name].write(getattr(chunk.nodes, name)[:used].view(np.uint8))
                        if plan.searches:
                            files["older"].write(chunk.older[:used].data)
                            files["heads"].write(chunk.heads[:heads].data)
                        nodes, buckets = nodes + used, buckets + heads
        spare = (len(spec.target_values) + 1) * _NODES_PER_SOLUTION
        if nodes + spare >= 2**31:
            raise BuildError("The sub-hand tables are too large. Use a narrower range.")
        for name in ("num", "den", "steps"):
            files[name].truncate((nodes + spare) * np.dtype(_COLUMNS[name]).itemsize)
        files["directory"].write(directory.view(np.uint8))
    write_atomically(folder / "nodes.json", json.dumps(nodes))


_FILES = (*_COLUMNS, "heads", "directory")


def map_tables(folder: Path) -> Tables:
    directory = _mapped(folder / "directory", TABLE).reshape(2, -1)
    return _map(folder, directory, json.loads((folder / "nodes.json").read_bytes()))


def _map(folder: Path, directory: Array, used: int) -> Tables:
    num, den, steps, older = (_mapped(folder / name, kind) for name, kind in _COLUMNS.items())
    nodes = Nodes(num, den, steps, np.array([used]))
    return Tables(nodes, directory, _mapped(folder / "heads", np.uint16), older)


def _mapped(path: Path, kind: object) -> Array:
    """Mapped copy-on-write: the spare nodes at the end are each worker's own."""
    dtype = np.dtype(kind)  # type: ignore[call-overload]
    return np.asarray(np.memmap(path, dtype, "c")) if path.stat().st_size else np.empty(0, dtype)
