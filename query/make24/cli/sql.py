import sys
from typing import Annotated

from typer import Argument

from make24.cli import file_options, options
from make24.cli.output import print_rows, say
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.session import Session
from make24.storage.store import Store
from make24_engine.errors import InputError


def command(
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL, or - for standard input.")],
    db: options.Db = DEFAULT_DATABASE,
    attach: options.Attach = None,
    encoding: file_options.Encoding = None,
    format: options.OutputFormat = "table",
) -> None:
    """Run a query on the views hands, puzzles and solutions.

    Example: make24 sql "select hand, solution from puzzles where needs_fraction"
    """
    with Session(Store(locate(db)), options.attachments(attach), encoding=encoding) as session:
        for note in session.notes:
            say(note)
        columns, rows = session.rows(_standard_input() if query == "-" else query)
        print_rows(columns, rows, format, untrusted=columns if session.has_user_files else ())


def _standard_input() -> str:
    data = sys.stdin.buffer.read()
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The query is not UTF-8 text. Save it as UTF-8.") from None
