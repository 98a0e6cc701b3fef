"""The engine's functions in SQL: what they are called, what they take, and who has them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from make24.analysis.calls import Calls
from make24.storage.duck import FunctionNullHandling, PythonUDFType, duckdb
from make24.storage.session import ActionResult, Session
from make24.storage.views import literal
from make24_engine.errors import QueryError, TimeLimitError
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import RULE_NAMES, Rules
from make24_engine.interrupts import interrupts_put_off, stop_on_interrupt
from make24_engine.spec import Spec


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
    """A session that has the functions. To define them loads NumPy, so it waits for a call."""

    _calls: Calls | None = None

    def provide_for(self, query: str, spec: Spec) -> None:
        """Define the functions, under the rules of a game, if the query calls any."""
        if _CALL.search(query):
            with interrupts_put_off():
                self._calls = self._calls or _define_functions(self.connection, spec)
            # A relation runs later, outside the session. A notebook resets Ctrl-C for each cell.
            stop_on_interrupt(self._calls)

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


def define_functions(connection: duckdb.DuckDBPyConnection, spec: Spec) -> None:
    """For a connection whose queries are not seen before they run."""
    with interrupts_put_off():
        calls = _define_functions(connection, spec)
    stop_on_interrupt(calls)


def _define_functions(connection: duckdb.DuckDBPyConnection, spec: Spec) -> Calls:
    """Each is a macro, which takes the named arguments, round a Python function of Arrow arrays."""
    calls = Calls(connection, spec)
    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {_SCHEMA}")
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
        connection.execute(_macro(name, function, spec.rules))
    # Ours come last, so a user's own macro or Python function may take the name of one.
    connection.execute(f"SET search_path = 'main,system.main,{_SCHEMA}'")
    return calls


def _macro(name: str, function: SqlFunction, rules: Rules) -> str:
    """All goes as text, so that make24 reads it: DuckDB's cast would round the target 24.5."""
    defaults = {rule: getattr(rules, rule) for rule in RULE_NAMES}
    defaults |= {"timeout": DEFAULT_TIMEOUT, "strict": False}
    parameters, options = list(function.arguments), ["''"]
    for option in function.options:
        default = defaults[option]
        parameters.append(f"{option} := {literal(default) if option == 'ops' else default}")
        value = f"{option}::BOOLEAN" if isinstance(default, bool) else option
        options.append(f"'{option}=' || replace({value}::VARCHAR, chr(10), ' ') || chr(10)")
    fields = ["query := txid_current()", f"options := {' || '.join(options)}"]
    for argument in function.arguments:
        value = f"to_json({argument})" if argument == "answer" else argument
        fields.append(f"{argument} := {value}::VARCHAR")
    return (
        f"CREATE MACRO {_SCHEMA}.{name}({', '.join(parameters)}) AS "
        f"__make24_{name}(struct_pack({', '.join(fields)}))"
    )
