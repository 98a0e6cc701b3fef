from typing import Annotated

from typer import Option

from make24.analysis.statistics import unsolvable_sql
from make24.cli import options
from make24.cli.output import print_rows
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store


def command(
    db: options.Db = DEFAULT_DATABASE,
    target: options.OnlyTarget = None,
    containing: Annotated[
        list[str] | None,
        Option(metavar="CARDS", help="Only the hands that hold these cards, like 13 or K,K."),
    ] = None,
    format: options.OutputFormat = "table",
) -> None:
    """List the puzzles that have no solution.

    Each comes with its hand's deals and, if the database has other targets, the nearest it makes.

    Example: make24 unsolvable --containing 13
    """
    store = Store(locate(db))
    cards = f"[{' '.join(containing)}]" if containing else None
    with Session(store, memory=BOUNDED_MEMORY) as session:
        query = unsolvable_sql(store.spec, target=target, containing=cards)
        print_rows(*session.rows(query), format)
