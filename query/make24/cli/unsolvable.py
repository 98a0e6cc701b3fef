from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

from make24.analysis.statistics import unsolvable_sql
from make24.cli import options
from make24.cli.exits import Status
from make24.cli.output import print_rows, report_undecided
from make24.options import require_timeout
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.game.clock import DEFAULT_TIMEOUT


def command(
    db: options.Db = DEFAULT_DATABASE,
    target: options.OnlyTarget = None,
    containing: Annotated[
        list[str] | None,
        Option(metavar="CARDS", help="Only the hands that hold these cards, like 13 or K,K."),
    ] = None,
    why: options.WhyFlag = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
) -> int:
    """List the puzzles that have no solution.

    Each comes with its hand's deals and, if the database has other targets, the nearest it makes.
    With --why, it exits 3 if time ran out on any search.

    Example: make24 unsolvable --containing 13
    """
    require_timeout(timeout)
    store = Store(locate(db))
    cards = f"[{' '.join(containing)}]" if containing else None
    with Session(store, memory=BOUNDED_MEMORY, scans=True) as session:
        query = unsolvable_sql(store.spec, target=target, containing=cards)
        columns, rows = session.rows(query)
        if not why:
            print_rows(columns, rows, format)
            return Status.DONE
        undecided = _print_why(columns, rows, store, timeout, format)
    report_undecided(undecided, timeout)
    return Status.UNDECIDED if undecided else Status.DONE


def _print_why(
    columns: list[str],
    rows: Iterator[tuple[Any, ...]],
    store: Store,
    timeout: float,
    format: options.Format,
) -> int:
    """Gives the number of rows on which time ran out."""
    # These load the solvers, which the plain list does without.
    from make24.analysis.explaining import explained_rows
    from make24.cli.sentences import why_sentences
    from make24.solving.why import WHY_KEYS, Why, loosenings, stock_of

    undecided = 0

    def explained() -> Iterator[tuple[tuple[Any, ...], Why]]:
        nonlocal undecided
        for row, why in explained_rows(rows, store, timeout):
            if why.undecided:
                undecided += 1
            yield row, why

    if format != "table":
        print_rows([*columns, *WHY_KEYS], ((*row, *why.cells) for row, why in explained()), format)
        return undecided
    looser, stock = loosenings(store.spec.rules), stock_of(store.spec)
    for (hand, target, *_), why in explained():
        lines = [f"{hand} cannot make {target}."]
        if why.closest is not None:
            lines.append(f"Closest: {why.closest_solution} = {why.closest}")
        lines += why_sentences(why, target, looser, stock)
        print("\n  ".join(lines))
    return undecided
