from typing import Annotated

from typer import Argument, Option

import make24
from make24.cli import options
from make24.cli.output import say
from make24.storage.locations import DEFAULT_DATABASE
from make24_engine.sizes import bytes_text


def command(
    file: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    db: options.Db = DEFAULT_DATABASE,
    where: options.Where = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading. Default: Make 24, or the like.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write a web page to look up hands and to play.

    It is one file, which works offline and on a phone, in English or Chinese. It answers any hand
    of up to six cards, for any target. Of a large game, such as countdown, it deals a sample.

    Example: make24 page 24.html
    """
    with make24.open(db) as database:
        path = database.page(file, title=title, where=where, force=force)
    say(f"Wrote {path} ({bytes_text(path.stat().st_size)})")
