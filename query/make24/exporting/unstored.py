"""Solutions for a layout that shows them, where a database stores verdicts alone."""

import pyarrow as pa

from make24.storage.store import Store
from make24_engine.errors import TimeLimitError
from make24_engine.game.cards import hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.progress import Progress
from make24_engine.solve import first_solutions


def with_solutions(table: pa.Table, store: Store) -> pa.Table:
    """Search for each `solution` that is NULL, as here that does not mean that there is none.

    Any `solvable` that a row has is the database's own, and must agree.
    """
    rules, rows = store.spec.rules, table.to_pylist()
    lacking = [row for row in rows if row["solution"] is None]
    puzzles = [(rules.hand(row["cards"]), row["target"]) for row in lacking]
    answers = first_solutions(puzzles, rules, timeout=DEFAULT_TIMEOUT, progress=Progress(False))
    for row, (hand, target), (solvable, solution) in zip(lacking, puzzles, answers, strict=True):
        if solvable is None:
            raise TimeLimitError(
                f"{hand_text(hand)} to {target} is undecided after {DEFAULT_TIMEOUT:g} s, and "
                f"{store.name} stores no solutions. Leave that puzzle out."
            )
        if row["solvable"] not in (solvable, None):
            raise store.wrong_verdict(hand, target, solvable=row["solvable"])
        row["solvable"], row["solution"] = solvable, solution
    return pa.Table.from_pylist(rows, table.schema)
