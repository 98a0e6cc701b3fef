"""A shard's rows. One worker writes the shared tables as files, and all map the same pages."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from make24_engine.builder.checking import SelfCheck
from make24_engine.builder.parquet import ROW_GROUP, Rows
from make24_engine.builder.plan import Plan
from make24_engine.errors import BuildError, MemoryLimitError
from make24_engine.game.cards import hand_text
from make24_engine.kernels.driver import columns
from make24_engine.kernels.driver.columns import Columns, Numbers, column
from make24_engine.kernels.driver.engine import Engine
from make24_engine.solve import Solved, solve_hands
from make24_engine.spec import Spec, deck_of
from make24_engine.verifier.claims import Claims


def write_tables(plan: Plan, folder: Path) -> None:
    spec, engine = plan.spec, new_engine(plan)
    assert engine and plan.method
    for begun in folder.glob("*.table"):
        begun.unlink()  # A cluster may run a task again.
    try:
        for name, items, size in columns.shared_tables(
            engine, deck_of(spec), plan.method, len(spec.target_values)
        ):
            with (folder / f"{name}.table").open("ab") as file:
                file.write(items)
                if size:
                    file.truncate(size)
    except MemoryLimitError:
        raise BuildError("The sub-hand tables are too large. Use a narrower range.") from None


def new_engine(plan: Plan) -> Engine | None:
    spec, every = plan.spec, plan.spec.solutions == "all"
    return plan.method and columns.deck_engine(
        deck_of(spec), spec.rules, plan.method, spec.target_values[0], every=every
    )


def shard_rows(plan: Plan, tables: Path, hand_ids: range) -> Iterator[Rows]:
    """The engine reuses its arrays, so write each batch before taking the next."""
    spec, engine, shared = plan.spec, new_engine(plan), bool(plan.method and plan.method.shared)
    if engine and shared:
        columns.use_tables(engine, {path.stem: _mapped(path) for path in tables.glob("*.table")})
    targets, values = (
        np.array([spec.target_values], np.int64),
        np.array(deck_of(spec).values, np.int64),
    )
    self_check = SelfCheck(len(hand_ids), spec.hands)
    for ids, indexes, described in _dealt(spec, hand_ids, compiled=bool(engine)):
        yield Rows("hands", {"hand_id": column(ids), **described})
        every, cards = spec.solutions == "all", values[indexes]
        for solved in solve_hands(
            cards,
            targets,
            spec.rules,
            engine,
            every=every,
            indexes=indexes if shared else b"",
        ):
            _require_decided(solved)
            solutions = solved.solutions if every else {}
            self_check.check(
                Claims(spec.rules, cards[: solved.hands], targets[0], solved.puzzles, solutions)
            )
            yield from _keyed(solved, ids[: solved.hands], targets[0], every=every)
            ids, cards = ids[solved.hands :], cards[solved.hands :]


def _dealt(
    spec: Spec, hand_ids: range, *, compiled: bool
) -> Iterator[tuple[Numbers, Numbers, Columns]]:
    deck, at_once = deck_of(spec), max(ROW_GROUP // len(spec.target_values), 1)
    first = columns.indexes_of(deck, deck.hand(hand_ids.start))
    for start in hand_ids[::at_once]:
        ids = np.arange(start, min(start + at_once, hand_ids.stop), dtype=np.int64)
        if compiled:
            yield ids, *columns.dealt(deck, spec.size, first, len(ids), ordered=spec.ordered)
            continue
        hands = list(deck.hands(range(start, start + len(ids))))
        described = {
            "hand": pa.array(map(hand_text, hands)),
            "deals": pa.array(map(deck.deals, hands)),
        }
        yield ids, np.array([columns.indexes_of(deck, hand) for hand in hands]), described


def _require_decided(solved: Solved) -> None:
    if solved.puzzles["solvable"].null_count:
        raise BuildError(
            "One hand needs more memory than a worker may take. "
            "Use fewer cards, operators or targets, or --solutions one."
        )


def _keyed(solved: Solved, ids: Numbers, targets: Numbers, *, every: bool) -> Iterator[Rows]:
    hand_ids, targets = np.repeat(ids, len(targets)), np.tile(targets, len(ids))
    yield Rows("puzzles", solved.puzzles | {"hand_id": column(hand_ids), "target": column(targets)})
    if every:
        counts = np.frombuffer(solved.puzzles["n_solutions"].buffers()[1], np.int32, len(hand_ids))
        puzzle = np.repeat(np.arange(len(counts)), counts)
        ranks = np.arange(1, len(puzzle) + 1) - (np.cumsum(counts) - counts)[puzzle]
        keys = {
            "hand_id": hand_ids[puzzle],
            "target": targets[puzzle],
            "rank": ranks.astype(np.int32),
        }
        yield Rows(
            "solutions", solved.solutions | {name: column(key) for name, key in keys.items()}
        )


def _mapped(path: Path) -> mmap.mmap:
    """Mapped copy-on-write: the spare nodes at the end are each worker's own."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
