"""The engine's functions in SQL: what they are called, what they take, and who has them."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType

from make24.options import Setup, setup_of
from make24.storage.session import ActionResult, Session
from make24.storage.views import literal
from make24_engine.errors import QueryError, TimeLimitError
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import RULE_NAMES
from make24_engine.interrupts import interrupts_kept
from make24_engine.spec import Spec

if TYPE_CHECKING:
    from make24.analysis.calls import Calls


class SqlFunction(NamedTuple):
    arguments: tuple[str, ...]
    options: tuple[str, ...]
    """Its named arguments."""
    returns: str


_SEARCH_OPTIONS = (*RULE_NAMES, "timeout")
FUNCTIONS = {
    "solve": SqlFunction(("cards", "target"), _SEARCH_OPTIONS, "VARCHAR"),
    "closest": SqlFunction(("cards", "target"), _SEARCH_OPTIONS, "BIGINT"),
    "shape": SqlFunction(("expression",), (), "VARCHAR"),
    "grade": SqlFunction(
        ("answer", "cards", "target"),
        (*_SEARCH_OPTIONS, "strict"),
        "STRUCT(correct BOOLEAN, reason VARCHAR, value DOUBLE)",
    ),
}

_SCHEMA = "make24_functions"
# A name, and then a bracket or a comment. To see a call where there is none costs only time.
_CALL = re.compile(rf"\b({'|'.join(FUNCTIONS)})\"?\s*(\(|--|/\*)", re.IGNORECASE)


class EngineSession(Session):
    """A session that has the functions. It loads them for the first query that calls one."""

    _calls: "Calls | None" = None

    def provide_for(self, query: str, spec: Spec) -> None:
        """Define the functions, under the rules of a game, if the query calls any."""
        if self._calls is None and _CALL.search(query):
            self._calls = define_functions(self.connection, spec)

    def run(self, action: Callable[[], ActionResult], query: str = "") -> ActionResult:
        """A function's error comes as it was raised, and not as DuckDB or Arrow has wrapped it."""
        if "main" in self.stores:
            self.provide_for(query, self.stores["main"].spec)
        try:
            return super().run(action, query)
        except Exception as error:
            cause = self._calls.cause_of(error) if self._calls else None
            if cause is None:
                raise
            raise cause if isinstance(cause, TimeLimitError) else QueryError(str(cause)) from None

    def interrupt(self) -> None:
        super().interrupt()
        if self._calls:
            self._calls.stop()


@interrupts_kept()
def define_functions(connection: duckdb.DuckDBPyConnection, spec: Spec) -> "Calls":
    """Each is a macro, which takes the named arguments, round a Python function of Arrow arrays."""
    # NumPy, Arrow and the solvers take longer to load than most queries take to run.
    from make24.analysis.calls import Calls

    setup = setup_of(spec, {})
    calls = Calls(setup)
    connection.execute(f"CREATE SCHEMA {_SCHEMA}")
    for name, function in FUNCTIONS.items():
        texts = ", ".join(f"{each} VARCHAR" for each in ("options", *function.arguments))
        connection.create_function(
            f"__make24_{name}",
            calls.function(name),
            [duckdb.sqltype(f"STRUCT(query UBIGINT, {texts})")],
            duckdb.sqltype(function.returns),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )
        connection.execute(_macro(name, function, setup))
    # Ours come last, so a user's own macro or Python function may take the name of one.
    connection.execute(f"SET search_path = 'main,system.main,{_SCHEMA}'")
    return calls


def _macro(name: str, function: SqlFunction, setup: Setup) -> str:
    """All goes as text, so that make24 reads it: DuckDB's cast would round the target 24.5."""
    defaults = {rule: getattr(setup.rules, rule) for rule in RULE_NAMES}
    defaults |= {"timeout": DEFAULT_TIMEOUT, "strict": False}
    parameters, options = list(function.arguments), ["''"]
    for option in function.options:
        default = defaults[option]
        parameters.append(f"{option} := {literal(default) if option == 'ops' else default}")
        value = f"{option}::BOOLEAN" if isinstance(default, bool) else option
        options.append(f"'{option}=' || replace({value}::VARCHAR, chr(10), ' ') || chr(10)")
    fields = ["query := txid_current()", f"options := {' || '.join(options)}"]
    fields += [f"{argument} := {argument}::VARCHAR" for argument in function.arguments]
    return (
        f"CREATE MACRO {_SCHEMA}.{name}({', '.join(parameters)}) AS "
        f"__make24_{name}(struct_pack({', '.join(fields)}))"
    )
