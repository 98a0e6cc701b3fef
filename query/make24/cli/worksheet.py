from typing import Annotated, Literal

from typer import Argument, Option

import make24
from make24.cli import options
from make24.cli.output import say
from make24.pages.worksheet import DEFAULT_COUNT, MAX_COUNT
from make24.storage.locations import DEFAULT_DATABASE


def command(
    file: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    db: options.Db = DEFAULT_DATABASE,
    count: Annotated[
        int, Option(metavar="N", help=f"How many puzzles, from 1 to {MAX_COUNT}.")
    ] = DEFAULT_COUNT,
    level: Annotated[
        Literal["easy", "medium", "hard"] | None, Option(help="Only the puzzles of this level.")
    ] = None,
    seed: options.Seed = 0,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading. Default: Make 24, or the like.")
    ] = None,
    where: options.Where = None,
    force: options.Force = False,
) -> None:
    """Write a sheet of puzzles to print, with an answer key.

    Open it in a browser and print it from there. The key starts a page of its own.

    Example: make24 worksheet sheet.html --level easy --title "Friday puzzles"
    """
    with make24.open(db) as database:
        path = database.worksheet(
            file, count=count, level=level, seed=seed, title=title, where=where, force=force
        )
    say(f"Wrote {path}")
