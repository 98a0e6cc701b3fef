"""The rows that an export starts from: a view, a shard at a time, or a user's query."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from itertools import groupby
from operator import attrgetter
from typing import Any

import pyarrow as pa

from make24.exporting.conditions import blamed_on_where, where_clause
from make24.exporting.request import Request
from make24.storage.session import Session, datasets_read, guarded
from make24.storage.store import Store
from make24.storage.views import VIEWS, identifier, view_statements
from make24_engine.errors import InputError, QueryError
from make24_engine.progress import Progress
from make24_engine.spec import Spec

BATCH_ROWS = 2**17
BAR_DELAY = 1
"""An export that takes fewer seconds than this shows no progress."""

_SHARD_SCHEMA = "make24 shard"


class Source(ABC):
    """Rows to export, and SQL for what the options need to know of each."""

    name: str
    """What messages call it."""
    order: tuple[str, ...]
    """The columns that put a part's rows in order."""
    identity: tuple[str, ...]
    """The columns that tell each row from all others."""

    def __init__(self, session: Session, query: str, spec: Spec) -> None:
        with self.blame():
            relation = session.relation(query)
        self.session = session
        self.query = query
        self.spec = spec
        self.types = dict(zip(relation.columns, map(str, relation.types), strict=True))

    @abstractmethod
    def parts(self, doing: str | None) -> Iterator[str]:
        """The rows, as tables to select from. Each can be read until the next is asked for.

        `doing` labels a progress bar. With None, there is no bar.
        """

    @abstractmethod
    def blame(self) -> AbstractContextManager[None]:
        """Within this, a query that fails names the flag whose SQL these rows come from."""

    def execute(self, *statements: str) -> None:
        with self.blame():
            self.session.run(lambda: self.session.connection.execute(";".join(statements)))

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """All the rows of a small result."""
        with self.blame():
            _, rows = self.session.unchecked_rows(query)
            return list(rows)

    def tables(self, query: str) -> Iterator[pa.Table]:
        """A query's rows as a stream, of which the first table is empty, and gives the columns."""
        session = self.session
        with self.blame():
            reader = session.run(lambda: session.connection.sql(query).to_arrow_reader(BATCH_ROWS))
            yield reader.schema.empty_table()
            try:
                while (batch := session.run(lambda: next(reader, None))) is not None:
                    yield pa.Table.from_batches([batch])
            except (OSError, pa.ArrowException) as error:
                # Once rows flow, DuckDB's errors arrive as Arrow's.
                session.check_again()
                raise QueryError(str(error).strip()) from None

    def hand_column(self, option: str) -> str:
        """The column that gives a row's hand, which `option` needs."""
        return "hand"

    def hand(self, option: str) -> str:
        """SQL for a row's hand as text."""
        return self.hand_column(option)

    def cards(self, option: str) -> str:
        """SQL for a row's cards, in the order in which the source lists them."""
        if self._is_list_of_integers("cards"):
            return "coalesce(cards::BIGINT[], error('A row has no cards.'))"
        return f"string_split({self.hand(option)}, ' ')::BIGINT[]"

    def target(self, option: str) -> str:
        """SQL for a row's target."""
        return f"coalesce({self.require(option, 'target')}::BIGINT, error('A row has no target.'))"

    def solvable(self) -> str:
        """SQL for whether a row is solvable. It is NULL if the row does not tell."""
        if self.types.get("solvable") == "BOOLEAN":
            return "solvable"
        solution = self.first_of("expression", "solution")
        if solution is None:
            return "NULL::BOOLEAN"
        if any(store.has_verdicts_alone for store in self.session.stores.values()):
            return f"nullif({solution} IS NOT NULL, false)"
        return f"({solution} IS NOT NULL)"

    def first_of(self, *columns: str) -> str | None:
        return next((name for name in columns if name in self.types), None)

    def require(self, option: str, *columns: str) -> str:
        """The first of these columns that the rows have."""
        if name := self.first_of(*columns):
            return name
        raise InputError(
            f"{option} needs a column called {' or '.join(columns)}, and {self.name} has only "
            f"{', '.join(self.types)}."
        )

    def _is_list_of_integers(self, column: str) -> bool:
        return self.types.get(column, "").endswith(("INT[]", "INTEGER[]"))


class ViewSource(Source):
    """Sorting a shard at a time keeps the memory small, however large the database."""

    def __init__(self, session: Session, view: str, where: str | None, progress: Progress) -> None:
        store = session.stores["main"]
        if view == "solutions" and store.spec.solutions != "all":
            raise QueryError(store.lacks_solutions("The solutions view"))
        self._view = view
        self._where = where
        self._progress = progress
        # A subquery in the condition sees the whole database.
        self._cut = f"{view} {where_clause(where)}"
        super().__init__(session, f"FROM {self._cut}", store.spec)
        keys = [name for name in ("target", "rank") if name in self.types]
        self.name = f"the {view} view"
        self.order = ("hand_id", *keys)
        self.identity = ("hand", *keys)

    def parts(self, doing: str | None) -> Iterator[str]:
        for shard in _each_shard(self.session.stores["main"], doing, self._progress):
            schema = identifier(_SHARD_SCHEMA)
            self.execute(
                f"DROP SCHEMA IF EXISTS {schema} CASCADE",
                f"CREATE SCHEMA {schema}",
                *view_statements(shard, _SHARD_SCHEMA),
            )
            yield f"({guarded(f'FROM {schema}.{self._cut}')})"

    def blame(self) -> AbstractContextManager[None]:
        return blamed_on_where(self._where, VIEWS[self._view])


class QuerySource(Source):
    """A user's query, whose rows are known by their numbers."""

    name = "the query"
    order = ("__row",)
    identity = ("__row",)
    _stored = False

    def parts(self, doing: str | None) -> Iterator[str]:
        # Kept, so that the query runs once however often its rows are read.
        if not self._stored:
            numbered = f"SELECT *, row_number() OVER () AS __row {guarded(self.query)}"
            self.execute(f"CREATE TEMP TABLE __query AS {numbered}")
            self._stored = True
        yield "__query"

    @contextmanager
    def blame(self) -> Iterator[None]:
        try:
            yield
        except QueryError as error:
            raise QueryError(f"--sql cannot be used: {error}") from None

    def hand_column(self, option: str) -> str:
        return self.require(option, "cards", "hand")

    def hand(self, option: str) -> str:
        column = self.hand_column(option)
        if self._is_list_of_integers(column):
            # `to_hand` reads text, which takes twenty times as long.
            cards = column if self.spec.ordered else f"list_sort({column})"
            hand = f"array_to_string({cards}, ' ')"
        else:
            hand = f"to_hand({column})"
        return f"coalesce(nullif({hand}, ''), error('A row has no cards.'))"


def open_source(session: Session, request: Request) -> Source:
    """The rows asked for, once the files that hold them are known to be whole."""
    text = f"{request.view} {request.where or ''}" if request.sql is None else request.sql
    # The session would check them too, but with no progress bar.
    for store in session.stores.values():
        for shard in _each_shard(store, "Checking", request.progress):
            shard.check_datasets(datasets_read(text))
    if request.sql is not None:
        return QuerySource(session, request.sql, session.stores["main"].spec)
    return ViewSource(session, request.view, request.where, request.progress)


def _each_shard(store: Store, doing: str | None, progress: Progress) -> Iterator[Store]:
    """Each shard as a database of its own."""
    number = attrgetter("shard")
    progress = Progress(progress.shown and doing is not None)
    with progress.bar(store.spec.hands, "hands", delay=BAR_DELAY) as bar:
        bar.set_description(doing, refresh=False)
        for _, parts in groupby(sorted(store.manifest.parts, key=number), number):
            shard = copy(store)
            shard.manifest = store.manifest._replace(parts=tuple(parts))
            yield shard
            bar.update(shard.manifest.rows["hands"])
