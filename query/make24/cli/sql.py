from typing import Annotated

from typer import Argument

from make24.analysis.functions import EngineSession
from make24.cli import options
from make24.cli.output import print_rows, say
from make24.files.source import STANDARD_INPUT, read_unicode_or
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.store import Store


def command(
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL, or - for standard input.")],
    db: options.Db = DEFAULT_DATABASE,
    attach: options.Attach = None,
    encoding: options.Encoding = None,
    format: options.OutputFormat = "table",
) -> None:
    """Run a query on the views hands, puzzles and solutions.

    Example: make24 sql "select hand, solution from puzzles where needs_fraction"
    """
    with EngineSession(
        Store(locate(db)), options.attachments(attach), encoding=encoding
    ) as session:
        for note in session.notes:
            say(note)
        if query == STANDARD_INPUT:
            query = read_unicode_or(STANDARD_INPUT, encoding)
        columns, rows = session.rows(query)
        print_rows(columns, rows, format, untrusted=columns if session.has_user_files else ())
