"""Solutions for a layout that shows them, where a row may lack one though it is solvable."""

from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc

from make24.storage.store import Store
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.progress import Progress
from make24_engine.solve import first_solutions


def with_solutions(
    table: pa.Table, store: Store, *, verdicts_alone: bool, from_sql: bool
) -> pa.Table:
    """Search where `solution` is NULL, if the row is `solvable` or comes of `verdicts_alone`."""
    lacks = pc.is_null(table["solution"])
    if not verdicts_alone:
        lacks = pc.and_(lacks, table["solvable"])
    if not pc.any(lacks).as_py():
        return table
    rules, rows = store.spec.rules, table.to_pylist()
    lacking = list(compress(rows, lacks.to_pylist()))
    puzzles = [(rules.hand(row["cards"]), row["target"]) for row in lacking]
    answers = first_solutions(puzzles, rules, timeout=DEFAULT_TIMEOUT, progress=Progress(False))
    for row, (hand, target), (solvable, solution) in zip(lacking, puzzles, answers, strict=True):
        if solvable is None:
            raise TimeLimitError(
                f"{hand_text(hand)} to {target} is undecided after {DEFAULT_TIMEOUT:g} s, and "
                "its row has no solution. Leave that puzzle out."
            )
        if row["solvable"] not in (solvable, None):
            if from_sql:
                raise InputError(
                    f"--sql calls {hand_text(hand)} to {target} "
                    f"{'unsolvable' if solvable else 'solvable'}, but under the rules of "
                    f"{store.name} it is not. If it comes from another database, give that as --db."
                )
            raise store.wrong_verdict(hand, target, solvable=row["solvable"])
        row["solvable"], row["solution"] = solvable, solution
    return pa.Table.from_pylist(rows, table.schema)
