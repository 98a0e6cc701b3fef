from typing import Annotated

from typer import Argument, Option

import make24
from make24.cli import options
from make24.cli.output import say
from make24.storage.locations import DEFAULT_DATABASE


def command(
    file: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    db: options.Db = DEFAULT_DATABASE,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading. Default: from the database's name.")
    ] = None,
    why: options.WhyCounts = None,
    force: options.Force = False,
) -> None:
    """Write a page of charts about a database.

    It needs the plot extra.

    Example: make24 report classic.html
    """
    with make24.open(db) as database:
        say(f"Wrote {database.report(file, title=title, why=why, force=force)}")
