"""Checks that a shard's files are whole, hold each hand and puzzle once, and agree on counts."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from make24_engine.columns import NumPyArray, numbers_of
from make24_engine.format.schema import NULLABLE, stored_columns
from make24_engine.game.cards import hand_text
from make24_engine.spec import deck_of
from make24_engine.verifier.shard import Fault, Shard

_HANDS_AT_ONCE = 2**16
"""A shard can have millions, and their text takes many times its size to parse."""


def shape_faults(shard: Shard) -> list[Fault]:
    faults, tables = [], {}
    for dataset, columns in stored_columns(shard.spec.solutions).items():
        part = shard.parts[dataset]
        problem = part.fault(shard.folder, deep=True)
        if not problem:
            try:
                tables[dataset] = read(shard, dataset)
                problem = _table_problem(tables[dataset], columns, part.rows)
            except (OSError, pa.ArrowException) as error:
                problem = f"cannot be read as Parquet ({str(error).splitlines()[0]})"
        if problem:
            faults.append(shard.fault(dataset, problem))
    return faults or list(_count_faults(shard, tables))


def read(shard: Shard, dataset: str) -> pa.Table:
    with (shard.folder / shard.parts[dataset].path).open("rb") as file:
        return pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)


def _table_problem(table: pa.Table, columns: dict[str, str], rows: int) -> str | None:
    if table.column_names != list(columns):
        return f"has the columns {', '.join(table.column_names)}"
    for field in table.schema:
        if field.type != pa.type_for_alias(columns[field.name]):
            return f"has {field.name} as {field.type}"
        if table[field.name].null_count and field.name not in NULLABLE:
            return f"has an empty {field.name}"
    if table.num_rows != rows:
        return f"has {table.num_rows:,} rows where the manifest says {rows:,}"
    table.validate(full=True)
    return None


def _count_faults(shard: Shard, tables: dict[str, pa.Table]) -> Iterator[Fault]:
    def differs(dataset: str, column: str, expected: object) -> bool:
        return not np.array_equal(tables[dataset][column].to_numpy(), np.asarray(expected))

    hand_ids = np.arange(shard.hand_ids.start, shard.hand_ids.stop)
    if differs("hands", "hand_id", hand_ids):
        yield shard.fault("hands", "does not hold each of its hands once, in order")
    elif problem := _hands_problem(shard, tables["hands"]):
        yield shard.fault("hands", problem)
    targets = np.tile(shard.spec.target_values, len(hand_ids))
    hand_ids = np.repeat(hand_ids, len(shard.spec.target_values))
    if differs("puzzles", "hand_id", hand_ids) or differs("puzzles", "target", targets):
        yield shard.fault("puzzles", "does not hold each of its puzzles once, in order")
        return
    if shard.spec.solutions == "none":
        return
    for column in ("solution", "needs_fraction"):
        if differs("puzzles", "solvable", tables["puzzles"][column].is_valid().to_numpy()):
            yield shard.fault("puzzles", f"has a puzzle whose solvable and {column} disagree")
    if "solutions" not in tables:
        return
    counts = tables["puzzles"]["n_solutions"].to_numpy()
    if not (counts >= 0).all() or differs("puzzles", "solvable", counts > 0):
        yield shard.fault("puzzles", "has a puzzle whose solvable and n_solutions disagree")
    elif (
        counts.sum() != tables["solutions"].num_rows
        or differs("solutions", "hand_id", np.repeat(hand_ids, counts))
        or differs("solutions", "target", np.repeat(targets, counts))
        or differs("solutions", "rank", np.arange(1, counts.sum() + 1) - _starts(counts))
    ):
        yield shard.fault("solutions", "does not hold the solutions that its puzzles count")


def _starts(counts: pa.Array) -> pa.Array:
    """For each solution, the row of its puzzle's first."""
    return np.repeat(np.cumsum(counts) - counts, counts)


def cards_of(hands: pa.Table, size: int) -> NumPyArray:
    """A row for each hand. Raises `ValueError` if some text is not that of so many cards."""
    cards = np.empty((len(hands), size), np.int64)
    for some in _slices(hands):
        texts = hands["hand"][some].combine_chunks()
        lists = pc.split_pattern(texts, " ").cast(pa.list_(pa.int64(), size))
        if not pc.binary_join(lists.cast(pa.list_(pa.string())), " ").equals(texts):
            raise ValueError("a card is misspelled")
        cards[some] = numbers_of(lists.flatten(), np.int64).reshape(-1, size)
    return cards


def _slices(hands: pa.Table) -> list[slice]:
    return [slice(start, start + _HANDS_AT_ONCE) for start in range(0, len(hands), _HANDS_AT_ONCE)]


def _hands_problem(shard: Shard, all_hands: pa.Table) -> str | None:
    deck = deck_of(shard.spec)
    for some in _slices(all_hands):
        hand_ids, hands = shard.hand_ids[some], all_hands[some]
        if _are_surely_right(shard._replace(hand_ids=hand_ids), hands):
            continue
        stored = zip(hands["hand"].to_pylist(), hands["deals"].to_pylist(), strict=True)
        for hand, cells in zip(deck.hands(hand_ids), stored, strict=True):
            if cells != (hand_text(hand), deck.deals(hand)):
                return f"has the wrong cards or deals for {hand_text(hand)}"
    return None


def _are_surely_right(shard: Shard, hands: pa.Table) -> bool:
    """Hands of the deck that rise from the right first to the right last are all the right ones."""
    spec, deck = shard.spec, deck_of(shard.spec)
    try:
        cards = cards_of(hands, spec.size)
    except ValueError:
        return False
    ends = [list(deck.hand(shard.hand_ids[end])) for end in (0, -1)]
    if cards[[0, -1]].tolist() != ends or not np.isin(cards, deck.values).all():
        return False
    changes = np.diff(cards, axis=0)
    first_changes = changes[np.arange(len(changes)), (changes != 0).argmax(axis=1)]
    in_order = spec.ordered or (np.diff(cards, axis=1) >= 0).all()
    deals = _deals(shard, cards)
    return bool(
        (first_changes > 0).all()
        and in_order
        and (deals > 0).all()
        and np.array_equal(deals, hands["deals"].to_numpy())
    )


def _deals(shard: Shard, cards: NumPyArray) -> NumPyArray:
    """Card by card. A hand with more copies of a card than the deck has gets 0."""
    spec, deck = shard.spec, deck_of(shard.spec)
    orderings = 1 if spec.ordered or deck.copies else math.factorial(spec.size)
    deals = np.full(len(cards), orderings, np.int64)
    for place in range(spec.size):
        earlier = (cards[:, :place] == cards[:, [place]]).sum(axis=1)
        if deck.copies:
            deals *= np.array(deck.copies)[np.searchsorted(deck.values, cards[:, place])] - earlier
        if not spec.ordered:
            deals //= earlier + 1
    return deals
