import sys
from functools import partial
from typing import Annotated

from typer import Argument, TyperException

from make24.analysis.functions import EngineSession
from make24.cli import options
from make24.cli.output import print_rows, say, say_notes
from make24.files.source import STANDARD_INPUT, piped_text
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.store import Store


def command(
    query: Annotated[
        str | None,
        Argument(
            metavar="QUERY",
            help="DuckDB SQL, or - for standard input. With none, a terminal gets a shell.",
        ),
    ] = None,
    db: options.Db = DEFAULT_DATABASE,
    attach: options.Attach = None,
    encoding: options.Encoding = None,
    format: options.OutputFormat = "table",
) -> None:
    """Run a query on the views hands, puzzles and solutions.

    Example: make24 sql "select hand, solution from puzzles where needs_fraction"
    """
    if query is None and not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise TyperException(
            "Missing argument 'QUERY'. Give - to read it from standard input. "
            "The shell opens only in a terminal."
        )
    store = Store(locate(db))
    open_session = partial(EngineSession, store, options.attachments(attach), encoding=encoding)
    if query is None:
        from make24.cli.shell import Shell

        Shell(open_session, format).run()
        return
    with open_session() as session:
        if query == STANDARD_INPUT:
            # The encoding may be meant for an attached file alone.
            query = piped_text(encoding, session.notes, unless_unicode=True)
        say_notes(session.notes)
        if lack := store.lacks_column_in(query):
            say(lack)
        columns, rows = session.rows(query)
        print_rows(columns, rows, format, untrusted=columns if session.has_user_files else ())
