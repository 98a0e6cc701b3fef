"""What DuckDB calls for the functions in SQL, and how those calls fail and are stopped."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, NamedTuple

from make24.storage.duck import duckdb
from make24_engine.errors import Make24Error
from make24_engine.spec import Spec

if TYPE_CHECKING:
    import pyarrow as pa


class _Failure(NamedTuple):
    batch: "list[pa.Array]"
    error: Make24Error


class Calls:
    """The calls of one connection, which come from several threads.

    DuckDB works out a call on constants while it plans, and if that fails, tries it twice more. So
    a failure, and Ctrl-C, are remembered for the rest of the query, which has a number for that.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, game: Spec) -> None:
        self._connection = weakref.ref(connection)  # It holds this, out of the collector's sight.
        self._game = game
        self._query_of_thread: dict[int, int] = {}
        self._stopped_queries: set[int] = set()
        self._failures: dict[str, _Failure] = {}
        """The last of each function."""

    def function(self, name: str) -> "Callable[[pa.ChunkedArray], pa.Array]":
        """It takes structs of the query's number, and of the columns for `batches.results`."""

        # DuckDB evaluates these annotations, and Arrow is not loaded yet.
        def call(structs: Any) -> Any:
            batch = structs.combine_chunks().flatten()
            if (failure := self._failures.get(name)) and failure.batch == batch:
                raise failure.error
            self._query_of_thread[threading.get_ident()] = query = batch[0][0].as_py()
            try:
                return self._results(name, query, batch[1:])
            except KeyboardInterrupt:
                self.stop()
                raise
            except Make24Error as error:
                self._failures[name] = failure = _Failure(batch, _in_sql(name, error))
                raise failure.error from None
            finally:
                del self._query_of_thread[threading.get_ident()]

        return call

    def stop(self) -> None:
        """End the calls that are running, and their query, which may be catching errors."""
        running = list(self._query_of_thread.values())
        self._stopped_queries.update(running)
        if running and (connection := self._connection()):
            connection.interrupt()

    def cause_of(self, wrapped: Exception) -> Make24Error | None:
        """The error of a function that another error tells of, if it does."""
        errors = [failure.error for failure in self._failures.values()]
        return next((error for error in errors if str(error) in str(wrapped)), None)

    def _results(self, name: str, query: int, columns: "list[pa.Array]") -> "pa.Array":
        # The solvers and the grader take longer to load than most queries take to run.
        from make24.analysis.batches import results

        def watch() -> None:
            if query in self._stopped_queries:
                raise CancelledError("The query was interrupted.")

        watch()
        return results(name, self._game, watch, *columns)


def _in_sql(name: str, error: Make24Error) -> Make24Error:
    """The same error, with the function's name, and its named arguments in place of flags."""
    message = str(error).replace(" --timeout.", " timeout := SECONDS.")
    message = message.replace("--timeout must", "timeout must").replace("--ops takes", "ops takes")
    return type(error)(f"{name}: {message}")
