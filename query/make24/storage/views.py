"""The SQL that turns a database's files into the views that users see."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from make24.storage.store import Store
from make24_engine.format.schema import COLUMNS, stored_columns
from make24_engine.game.cards import LETTERS, NARROW, SEPARATORS

_SQL_TYPES = {
    "int32": "BIGINT",
    "int64": "BIGINT",
    "string": "VARCHAR",
    "bool": "BOOLEAN",
    "double": "DOUBLE",
}
_HAND = {"hand_id": "BIGINT", "hand": "VARCHAR", "cards": "BIGINT[]"}


def _own_columns(dataset: str) -> dict[str, str]:
    return {name: _SQL_TYPES[kind] for name, kind in COLUMNS[dataset].items()}


VIEWS = {
    "hands": _HAND | _own_columns("hands"),
    "puzzles": _HAND | _own_columns("hands") | _own_columns("puzzles"),
    "solutions": _HAND | _own_columns("solutions"),
}
"""Each view's columns and their types."""


def to_hand_macro(schema: str, *, ordered: bool) -> str:
    """The twin in SQL of `cards.parse_cards`, for the whole cards that a database can hold."""
    wide = "".join(map(chr, NARROW.keys()))
    narrow = "".join(map(chr, NARROW.values()))
    apart = "".join(f"\\{mark}" if mark.isascii() else mark for mark in f"{SEPARATORS}\u3000\xa0")
    cards = rf"""[
        CASE
            WHEN regexp_full_match(word, '-?0[0-9]{{2,}}(\.0+)?[SHDC]?')
                THEN error(
                    'to_hand: ' || word || ' is not a card. Write 1000 with no comma or space.'
                )
            WHEN regexp_full_match(word, '-?[0-9]+(\.0+)?[SHDC]?')
                THEN regexp_extract(word, '-?[0-9]+')::BIGINT
            WHEN regexp_full_match(word, '[{"".join(LETTERS)}][SHDC]?')
                THEN {[*LETTERS.values()]}[strpos('{"".join(LETTERS)}', word[1])]
            ELSE error('to_hand: ' || word || ' is not a card')
        END
        FOR word IN regexp_extract_all(
            upper(translate(cards::VARCHAR, {literal(wide)}, {literal(narrow)})),
            '[^\s' || {literal(apart)} || ']+'
        )
    ]"""
    hand = cards if ordered else f"list_sort({cards})"
    return f"CREATE MACRO {identifier(schema)}.to_hand(cards) AS array_to_string({hand}, ' ')"


def literal(text: object) -> str:
    """An SQL string. Users' text enters SQL only through this or `identifier`."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def pattern(path: Path) -> str:
    """DuckDB takes a path for a glob, so any wildcard in it is escaped.

    In a glob it takes a backslash for a separator, so such a path is left as it is: DuckDB then
    finds no match, and opens the file of that very name.
    """
    has_backslash = "\\" in str(path) and os.sep != "\\"
    return str(path) if has_backslash else re.sub(r"[*?\[]", r"[\g<0>]", str(path))


def parquet(paths: Iterable[Path]) -> str:
    files = ", ".join(literal(pattern(path)) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"


def view_statements(store: Store, schema: str = "main", *, scans: bool = False) -> list[str]:
    """The views that the database has rows for.

    `scans` suits queries that read every puzzle. With one target, puzzles and hands are then read
    side by side, in order, which takes no memory however many they are, but can skip none.
    """
    prefix = identifier(schema)
    statements = [to_hand_macro(schema, ordered=store.spec.ordered)]
    for view, stored in stored_columns(store.spec.solutions).items():
        source = f"{parquet(store.files(view))} AS own"
        if view == "hands":
            derived = {"cards": "string_split(own.hand, ' ')"}
        elif view == "puzzles" and scans and len(store.spec.target_values) == 1:
            # DuckDB would keep all of a view in memory, so this reads the files themselves.
            source += f" POSITIONAL JOIN {parquet(store.files('hands'))} AS hands"
            derived = {name: f"hands.{name}" for name in COLUMNS["hands"]}
            derived["cards"] = "string_split(hands.hand, ' ')"
        else:
            source += f" JOIN {prefix}.hands AS hands ON own.hand_id = hands.hand_id"
            derived = {name: f"hands.{name}" for name in VIEWS["hands"]}
        cells = derived | {name: f"own.{name}" for name in stored}
        statements.append(
            f"CREATE VIEW {prefix}.{view} AS SELECT {_select(view, cells)} FROM {source}"
        )
    return statements


def refusing_solutions_view(store: Store, schema: str = "main") -> str:
    """A `solutions` view that has the columns, but raises an error when it is read."""
    refusal = f"error({literal(store.lacks_solutions('The solutions view'))})"
    # Were a column a constant, DuckDB would settle a filter on it without reading the view.
    cells = dict.fromkeys(VIEWS["solutions"], f"if(range = 0, {refusal}, NULL)")
    query = f"SELECT {_select('solutions', cells)} FROM range(1) WHERE {refusal}"
    return f"CREATE VIEW {identifier(schema)}.solutions AS {query}"


def puzzle_columns(store: Store, *names: str) -> str:
    """SQL for some columns of the `puzzles` files themselves, with NULL for any that they lack."""
    stored = stored_columns(store.spec.solutions)["puzzles"]
    return ", ".join(name if name in stored else "NULL" for name in names)


def _select(view: str, cells: dict[str, str]) -> str:
    return ", ".join(
        f"{cells.get(name, 'NULL')}::{kind} AS {name}" for name, kind in VIEWS[view].items()
    )
