"""DuckDB connections that have the views, and running SQL on them so that Ctrl-C stops it."""

import re
import shutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from make24.files.paths import PathText, absolute
from make24.files.writing import scratch_path
from make24.storage.duck import duckdb
from make24.storage.locations import locate
from make24.storage.store import Store
from make24.storage.views import (
    VIEWS,
    identifier,
    literal,
    parquet,
    pattern,
    refusing_solutions_view,
    view_statements,
)
from make24_engine.errors import InputError, QueryError
from make24_engine.interrupts import interrupts_kept
from make24_engine.machine import allowed_cores, machine_memory

Attachments: TypeAlias = Mapping[str, PathText]
ActionResult = TypeVar("ActionResult")

BOUNDED_MEMORY = "1GB"
"""For make24's own queries. What does not fit spills to the system's temporary folder."""

_FETCH_ROWS = 10_000
_INTERRUPT_TRIES = 10
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".parquet", ".xlsx", ".gz")
_SLIPS_IN_SQL = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
_RESERVED = {*VIEWS, "main", "memory", "temp", "system", "information_schema", "pg_catalog"}


@interrupts_kept()
def bare_connection(spill: Path | None = None) -> duckdb.DuckDBPyConnection:
    """In memory. It downloads nothing, and writes nothing in the current folder."""
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": str(spill or scratch_path()),
    }
    if sys.platform == "linux":
        # DuckDB's own defaults, but within the limits of every cgroup above this process's.
        config |= {"threads": allowed_cores(), "memory_limit": f"{machine_memory() * 4 // 5}B"}
    connection = duckdb.connect(config=config)
    # In a notebook without ipywidgets, DuckDB has no bar to show, and refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        connection.execute("SET enable_progress_bar = false")
    return connection


def connect(store: Store, attach: Attachments | None = None) -> duckdb.DuckDBPyConnection:
    """A connection that has the views, with no guard. It could read any file, so all are hashed."""
    connection = bare_connection()
    notes: list[str] = []
    stores, _ = _add_views(connection, store, attach or {}, None, notes, scans=False)
    for note in notes:
        warnings.warn(note, stacklevel=4)
    for schema, each in stores.items():
        each.check_hashes(each.manifest.parts)
        if each.spec.solutions != "all":
            connection.execute(refusing_solutions_view(each, schema))
    return connection


class Session:
    """A connection for users' SQL, which runs one query at a time and reads only the views' files.

    It guards against slips. It is no sandbox for SQL from a stranger. DuckDB ignores the
    checksums of pages, so the files that a query reads are hashed before it runs.
    """

    @interrupts_kept()
    def __init__(
        self,
        store: Store | None,
        attach: Attachments | None = None,
        *,
        encoding: str | None = None,
        memory: str | None = None,
        threads: int | None = None,
        scans: bool = False,
    ) -> None:
        """`scans` is as for `view_statements`."""
        self._spill = scratch_path()
        self.connection = bare_connection(self._spill)
        self.connection.execute("SET parquet_metadata_cache = true")
        self.notes: list[str] = []
        """What was assumed in reading the attached files."""
        self.stores, files = _add_views(
            self.connection, store, attach or {}, encoding, self.notes, scans=scans
        )
        self.has_user_files = any(name not in self.stores for name in attach or {})
        if memory:
            self.connection.execute(f"SET memory_limit = {literal(memory)}")
        if threads:
            self.connection.execute(f"SET threads = {threads:d}")
        paths = {text for path in files for text in (str(path), pattern(path))}
        self.connection.execute(
            f"SET allowed_paths = [{', '.join(map(literal, sorted(paths)))}];"
            "SET enable_external_access = false;"
            "SET python_enable_replacements = false;"
            "SET lock_configuration = true"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        # Closing would wait for a query that has not heeded the interrupt.
        if kind is KeyboardInterrupt:
            shutil.rmtree(self._spill, ignore_errors=True)
        else:
            self.close()

    def close(self) -> None:
        self.connection.close()

    def relation(self, query: str) -> duckdb.DuckDBPyRelation:
        """A query, checked but not yet run."""
        self._check(query)
        return self.run(lambda: self.connection.sql(guarded(query)), query)

    def rows(self, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """A query's columns, and its rows as a stream. Read them to the end before the next."""
        self._check(query)
        return self.unchecked_rows(query)

    def unchecked_rows(self, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """`rows`, for a caller that has checked the files, and asks a query of each shard."""
        self.run(lambda: self.connection.execute(guarded(query)), query)
        columns = [column[0] for column in self.connection.description or ()]
        return columns, self._fetched()

    def records(self, query: str) -> list[dict[str, Any]]:
        """All the rows of a small result, by column name."""
        columns, rows = self.rows(query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def run(self, action: Callable[[], ActionResult], query: str = "") -> ActionResult:
        """Do something with the connection. Ctrl-C stops it, and DuckDB's errors become ours."""
        try:
            return interruptibly(self, action)
        except duckdb.Error as error:
            if not isinstance(error, _SLIPS_IN_SQL):
                self.check_again()
            raise QueryError(self._explained(error, query)) from None

    def interrupt(self) -> None:
        """Stop the query that another thread is running."""
        self.connection.interrupt()

    def check_again(self) -> None:
        """Raise if a query has failed because a database is damaged."""
        for store in self.stores.values():
            store.check_again()

    def _fetched(self) -> Iterator[tuple[Any, ...]]:
        while batch := self.run(lambda: self.connection.fetchmany(_FETCH_ROWS)):
            yield from batch

    def _check(self, query: str) -> None:
        """`guarded` lets only a query through. This says why, in our own words."""
        statements = self.run(lambda: self.connection.extract_statements(_as_text(query)))
        if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
            raise QueryError(
                "Only one query that reads (SELECT, FROM, DESCRIBE, SUMMARIZE) can run here, and a "
                "PIVOT must list its values with IN. To write a file, use `make24 export`; for all "
                "of DuckDB, db.connect() in Python."
            )
        for store in self.stores.values():
            store.check_datasets(datasets_read(query))

    def _explained(self, error: duckdb.Error, query: str) -> str:
        """DuckDB's message, and our advice."""
        # DuckDB would quote the line that it ran, which is the guard's and not the user's.
        lines = [str(error).partition("\nLINE 1: FROM query(")[0].strip()]
        if isinstance(error, duckdb.PermissionException):
            lines.append("To read a file of your own, give it a name: --attach NAME=PATH")
        if isinstance(error, duckdb.CatalogException) and "solutions" in datasets_read(query):
            lacking = [store for store in self.stores.values() if store.spec.solutions != "all"]
            advice = [store.lacks_solutions("The solutions view") for store in lacking]
            if lacking and len(lacking) == len(self.stores):
                return advice[0]
            lines = advice + lines
        if isinstance(error, duckdb.BinderException | duckdb.CatalogException):
            lines += self._column_lists()
        return "\n".join(lines)

    def _column_lists(self) -> list[str]:
        views = self.connection.cursor().sql(
            "SELECT if(schema_name = 'main', '', schema_name || '.') || table_name AS name, "
            "string_agg(column_name, ', ' ORDER BY column_index) FROM duckdb_columns() "
            "WHERE NOT internal GROUP BY name ORDER BY name"
        )
        return [f"Columns of {view}: {columns}" for view, columns in views.fetchall()]


def datasets_read(sql: str) -> list[str]:
    """The datasets that a query may read: `hands`, and any that it names other than as an alias.

    >>> datasets_read("select sum(n_solutions) AS solutions from Puzzles")
    ['hands', 'puzzles']
    """
    words = {"hands", *re.findall(r"(?<!\bas )\b\w+", sql.lower())}
    if "query" in words or "query_table" in words:
        return list(VIEWS)  # These functions can put a view's name together from pieces.
    return [name for name in VIEWS if name in words]


def guarded(query: str) -> str:
    """DuckDB's `query()` takes nothing but one SELECT, which no check of the text could promise."""
    return f"FROM query({literal(_as_text(query))})"


def _as_text(query: str) -> str:
    # Python keeps the bytes of an argument that it cannot decode as surrogates.
    if re.search("[\0\ud800-\udfff]", query) or not query.strip():
        raise QueryError("The query is empty, or is not text. Try: from puzzles limit 5")
    return query


@interrupts_kept()
def interruptibly(
    connection: duckdb.DuckDBPyConnection | Session, action: Callable[[], ActionResult]
) -> ActionResult:
    """DuckDB does not heed Ctrl-C in a heavy query, so it works in a thread, and this waits."""
    results: list[ActionResult] = []
    errors: list[BaseException] = []
    finished = threading.Event()

    def work() -> None:
        try:
            results.append(action())
        except BaseException as error:
            errors.append(error)
        finally:
            finished.set()

    try:
        threading.Thread(target=work, daemon=True).start()
        while not finished.wait(0.1):
            pass
    except KeyboardInterrupt:
        # One huge expression can outlast any interrupt, and is then left to end by itself.
        for _ in range(_INTERRUPT_TRIES):
            connection.interrupt()
            if finished.wait(0.05):
                break
        raise
    if errors:
        raise errors[0]
    return results[0]


@interrupts_kept()
def _add_views(
    connection: duckdb.DuckDBPyConnection,
    store: Store | None,
    attach: Attachments,
    encoding: str | None,
    notes: list[str],
    *,
    scans: bool,
) -> tuple[dict[str, Store], list[Path]]:
    """Returns the databases by schema, and every file that the views read."""
    stores = {"main": store} if store else {}
    files = []
    names = [name.lower() for name in attach]
    for name, place in attach.items():
        if not name or name.lower() in _RESERVED or names.count(name.lower()) > 1:
            raise InputError(f"--attach cannot use the name {name!r}: it is taken. Pick another.")
        if (path := absolute(place)).exists() and not path.is_dir():
            _attach_file(connection, name, path, encoding, notes)
            files.append(path)
        elif path.suffix.lower() in _FILE_ENDINGS and not path.exists():
            raise InputError(f"There is no file {path} to attach.")
        else:
            stores[name] = Store(locate(place))
            connection.execute(f"CREATE SCHEMA {identifier(name)}")
    for schema, each in stores.items():
        try:
            connection.execute(";".join(view_statements(each, schema, scans=scans)))
        except (duckdb.Error, UnicodeDecodeError) as error:
            each.check_hashes(each.manifest.parts)
            raise each.damaged(str(error).splitlines()[0].rstrip(".")) from None
        files += [each.folder / part.path for part in each.manifest.parts]
    return stores, files


def _attach_file(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    path: Path,
    encoding: str | None,
    notes: list[str],
) -> None:
    from make24.files.tables import table_of

    table = table_of(path, encoding, notes)
    try:
        if table is None:
            connection.execute(f"CREATE VIEW {identifier(name)} AS FROM {parquet([path])}")
        else:
            connection.register("attached", table)
            connection.execute(f"CREATE TABLE main.{identifier(name)} AS FROM temp.attached")
            connection.unregister("attached")
    except duckdb.Error as error:
        raise InputError(f"Cannot attach {path}: {str(error).splitlines()[0]}") from None
