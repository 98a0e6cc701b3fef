"""The shell of `make24 sql`: it runs each query and dot command that is typed."""

import signal
import sys
from collections.abc import Callable
from itertools import islice

from make24.analysis.functions import FUNCTIONS
from make24.cli.options import Format
from make24.cli.output import print_object, print_rows, say, say_notes
from make24.cli.prompt import SqlPrompt, Vocabulary, split_queries
from make24.storage.session import Session, guarded
from make24_engine.errors import InputError, Make24Error
from make24_engine.game.cards import integer_option
from make24_engine.sizes import counted

_SHOWN_ROWS = 40
_FETCHED_ROWS = 10_000
"""A longer result is counted by a second query, which is far quicker than to fetch it all."""

_COMMANDS = {
    ".help": "Show this.",
    ".maxrows N": f"Show up to N rows of a result. At first it is {_SHOWN_ROWS}.",
    ".quit": "Leave. So do .exit and Ctrl-D.",
    ".schema [VIEW]": "List the columns of each view, or of one.",
    ".tables": "List the views.",
}
_HELP = """
A query may take several lines, and ends with a semicolon. Tab completes a name. Up and
Ctrl-R bring back earlier queries. Ctrl-C stops a query, or drops what you have typed.

Try: select hand, solve(cards, 24, ops := '+-*/^') from puzzles where not solvable;"""

_COLUMNS = """
SELECT if(schema_name = 'main', '', schema_name || '.') || table_name, column_name, data_type
FROM duckdb_columns() WHERE NOT internal
ORDER BY schema_name <> 'main', schema_name, table_name, column_index"""
_FUNCTIONS = "SELECT DISTINCT function_name FROM duckdb_functions()"
_KEYWORDS = "SELECT keyword_name FROM duckdb_keywords()"


class Shell:
    """Ctrl-C stops only the query in hand. SIGTERM and SIGHUP end the shell, as any command."""

    def __init__(self, open_session: Callable[[], Session], format: Format) -> None:
        self._open_session = open_session
        self._format = format
        self._shown_rows = _SHOWN_ROWS
        self._is_answering = self._had_ctrl_c = False
        session = open_session()
        self._session: Session | None = session
        say_notes(session.notes)
        self._views: dict[str, dict[str, str]] = {}
        for view, column, kind in session.rows(_COLUMNS)[1]:
            self._views.setdefault(view, {})[column] = kind
        vocabulary = Vocabulary(
            commands=[usage.split()[0] for usage in _COMMANDS],
            views=self._views,
            functions=[*FUNCTIONS, *(name for (name,) in session.rows(_FUNCTIONS)[1])],
            keywords=[name for (name,) in session.rows(_KEYWORDS)[1]],
        )
        self._prompt = SqlPrompt(session.stores["main"].name, vocabulary)

    def run(self) -> None:
        say(f"The views are {', '.join(self._views)}. End a query with ; or type .help.")
        usual_handler = signal.signal(signal.SIGINT, self._on_ctrl_c)
        try:
            while (entry := self._prompt.read()) not in (".quit", ".exit"):
                self._answer_until_stopped(entry)
        finally:
            signal.signal(signal.SIGINT, usual_handler)
            if self._session:
                self._session.__exit__(type(sys.exception()))

    def _on_ctrl_c(self, _number: int, _frame: object) -> None:
        if self._is_answering:
            self._had_ctrl_c = True
            raise KeyboardInterrupt

    def _answer_until_stopped(self, entry: str) -> None:
        self._had_ctrl_c = False
        try:
            try:
                self._is_answering = True
                self._answer(entry)
                sys.stdout.flush()
            finally:
                self._is_answering = False
        except Make24Error as error:
            say(f"Error: {error}")
        except (ArithmeticError, MemoryError, ValueError) as error:
            # DuckDB has values that Python cannot hold, such as an interval of 10^8 years.
            say(f"Error: The result cannot be shown ({type(error).__name__}: {error}).")
        except KeyboardInterrupt:
            if not self._had_ctrl_c:
                raise
            say("\nInterrupted.")
            # One huge expression can outlast the interrupt, and would hold up the next query.
            if self._session:
                self._session.__exit__(KeyboardInterrupt)
            self._session = None

    def _answer(self, entry: str) -> None:
        if entry.startswith("."):
            self._obey(entry)
            return
        for query in split_queries(entry).finished:
            self._show(query)

    def _obey(self, entry: str) -> None:
        match entry.split(maxsplit=1):
            case [".help"]:
                print_object(_COMMANDS, "table")
                print(_HELP)
            case [".maxrows", number]:
                if (rows := integer_option(number, ".maxrows")) < 1:
                    raise InputError(f".maxrows must be 1 or more, not {rows}.")
                self._shown_rows = min(rows, sys.maxsize - 1)
            case [".schema"]:
                for view in self._views:
                    self._show_columns(view)
            case [".schema", name]:
                self._show_columns(self._view_named(name))
            case [".tables"]:
                print_rows(["view"], [[view] for view in self._views], "table")
            case _:
                raise InputError(f"{entry!r} is no command. They are: {', '.join(_COMMANDS)}.")

    def _view_named(self, name: str) -> str:
        for view in self._views:
            if view.lower() == name.lower():
                return view
        raise InputError(f"There is no view {name!r}. The views: {', '.join(self._views)}.")

    def _show_columns(self, view: str) -> None:
        print_rows([view, "type"], self._views[view].items(), "table")
        print()

    def _show(self, query: str) -> None:
        session = self._session = self._session or self._open_session()
        columns, rows = session.rows(query)
        shown = list(islice(rows, self._shown_rows))
        print_rows(
            columns, shown, self._format, untrusted=columns if session.has_user_files else ()
        )
        sys.stdout.flush()
        further = sum(1 for _ in islice(rows, _FETCHED_ROWS))
        count = len(shown) + further
        if further == _FETCHED_ROWS:
            ((count,),) = session.rows(f"SELECT count(*) {guarded(query)}")[1]
        if further:
            say(f"The first {len(shown):,} of {count:,} rows. For more, use .maxrows N.")
        else:
            say(counted(count, "row"))
