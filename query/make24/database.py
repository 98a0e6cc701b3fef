"""An open database. Each method hands its work to the module that does that job."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, Unpack, overload

from make24.analysis import statistics
from make24.analysis.functions import EngineSession, define_functions
from make24.arguments import checked
from make24.exporting.request import ExportOptions, Request
from make24.files.paths import PathText
from make24.options import require_timeout, setup_of
from make24.solving.hand import Asked, Result, answer
from make24.storage.duck import duckdb
from make24.storage.locations import DEFAULT_DATABASE, DatabaseInfo, locate, store_info
from make24.storage.lookup import Lookup
from make24.storage.session import BOUNDED_MEMORY, Attachments, Session, connect
from make24.storage.store import Store
from make24_engine.errors import DatabaseError, InputError
from make24_engine.game.cards import Cards, parse_integer
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.interrupts import interrupts_kept
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers
from make24_engine.spec import Spec, SpecFlags

if TYPE_CHECKING:
    from make24.exporting.run import Export
    from make24.verifying import Verification
    from make24_engine.builder.estimate import Estimate


class BuildOptions(SpecFlags, total=False):
    out: PathText | None
    name: str | None
    jobs: int | None
    force: bool
    scheduler: str | None
    progress: bool


@checked
def open(db: PathText = DEFAULT_DATABASE) -> "Database":
    """Open a database by its name in the data folder, or by its path.

    >>> with open("classic") as db:
    ...     db.solve("A A Q Q").solvable, db.sql("from puzzles where not solvable").shape[0]
    (True, 458)
    """
    return Database(Store(locate(db)))


@overload
def build(
    preset: str | None = None, *, dry_run: Literal[False] = False, **options: Unpack[BuildOptions]
) -> "Database": ...
@overload
def build(
    preset: str | None = None, *, dry_run: Literal[True], **options: Unpack[BuildOptions]
) -> "Estimate": ...
@checked
def build(
    preset: str | None = None, *, dry_run: bool = False, **options: Unpack[BuildOptions]
) -> "Database | Estimate":
    """Build a database, or finish one, and open it. One that is finished already is just opened.

    `size`, `range` or `deck`, `targets`, `ops`, `whole`, `subsets` and `solutions` override the
    preset. It goes to the folder `out`, or to the data folder under `name`, which by default
    comes from the spec. `jobs`, `force`, `scheduler` and `progress` say how to build it.
    With `dry_run`, nothing is written, and the result says what the build would take.

    >>> build("countdown", dry_run=True).puzzles
    11918700
    """
    from make24.building import build_request
    from make24_engine.builder.run import estimate_database, write_database

    request = build_request(preset, **options)
    if dry_run:
        return estimate_database(request)
    write_database(request)
    return open(request.folder)


class Database:
    """Made by `make24.open` and `make24.build`. It writes nothing in its folder."""

    def __init__(self, store: Store) -> None:
        self._sessions: dict[object, Session] = {}
        self._read(store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        for session in self._sessions.values():
            session.__exit__(kind)
        self._sessions.clear()
        self.close()

    def __fspath__(self) -> str:
        """So it can be given wherever a database is named, as in `solve(cards, db=database)`."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"<make24 database {self.name}: {self.spec}>"

    def close(self) -> None:
        """Relations from `sql` and `unsolvable` end with it. Connections from `connect` do not."""
        self._closed = True
        self._lookup.close()
        for session in self._sessions.values():
            session.close()
        self._sessions.clear()

    @property
    def name(self) -> str:
        return self._store.name

    @property
    def path(self) -> Path:
        return self._store.folder

    @property
    def spec(self) -> Spec:
        return self._store.spec

    @property
    def info(self) -> DatabaseInfo:
        return store_info(self._store)

    @checked
    def solve(
        self,
        cards: Cards,
        *,
        target: int | None = None,
        all: bool = False,
        forms: bool = False,
        closest: bool = False,
        moves: bool = False,
        why: bool = False,
        faces: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> Result:
        """Look a hand up. What the database does not hold is solved live, under its rules."""
        self._require_open()
        setup = setup_of(None, {}, db=self._store, target=target, faces=faces)
        asked = Asked(
            all=all, forms=forms, closest=closest, moves=moves, why=why, clock=Clock(timeout)
        )
        return answer(cards, setup, asked, self._lookup)

    @checked
    def sql(self, query: str, *, attach: Attachments | None = None) -> duckdb.DuckDBPyRelation:
        """One query that reads the views. `attach` names other databases, or files of your own."""
        return self._session(attach).relation(query)

    @checked
    def connect(self, *, attach: Attachments | None = None) -> duckdb.DuckDBPyConnection:
        """A new DuckDB connection that has the views and the functions, and is yours to close."""
        self._require_open()
        connection = connect(self._store, attach)
        define_functions(connection, self.spec)
        return connection

    @checked
    def stats(
        self,
        *,
        by: str | None = None,
        target: int | None = None,
        why: bool | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        progress: bool = True,
    ) -> statistics.Stats:
        """The database in numbers, for all targets or one; `by` target, card or pattern too.

        In a large database, the `rescues`, `misses` and `shapes` are those of a sample. `why=True`
        counts them all, with `timeout` for each search. `why=False` leaves them out, as `by` does.
        """
        require_timeout(timeout)
        if by and why:
            raise InputError("--why counts for all hands together, so it cannot go with --by.")
        session = self._session(scans=True)
        stats = statistics.stats(session, self.spec, by=by, target=target)
        if by or not (why or why is None):
            return stats
        from make24.analysis.tallies import Limits, Survey, with_tallies

        limits = None if why else Limits.of(self.spec)
        target = None if target is None else parse_integer(target)
        survey = Survey(session, self.spec, target, limits, timeout, Progress(progress))
        return with_tallies(stats, survey)

    @checked
    def stats_sql(self, *, by: str | None = None, target: int | None = None) -> str:
        """The query behind `stats`."""
        return statistics.stats_sql(self.spec, by=by, target=target)

    @checked
    def unsolvable(
        self,
        *,
        target: int | None = None,
        containing: Cards | int | None = None,
        why: bool = False,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> duckdb.DuckDBPyRelation:
        """Rows of `hand`, `target`, `deals` and, if there are several targets, `nearest`.

        `why` adds `closest`, `rescued_by`, `swaps` and `undecided`, as a `Result` has them. Those
        are worked out at once and kept in memory, and `timeout` is for each search.
        """
        require_timeout(timeout)
        query = statistics.unsolvable_sql(self.spec, target=target, containing=containing)
        session = self._session(scans=True)
        if not why:
            return session.relation(query)
        from make24.analysis.explaining import explained_relation

        return explained_relation(session, query, self._store, timeout)

    @checked
    @interrupts_kept()
    def export(self, file: PathText, **options: Unpack[ExportOptions]) -> "Export":
        """Write a `view` (puzzles, by default) or the rows of `sql`, as the file's ending says.

        The options are those of `make24 export`. `cards_column`, `target_column` and `target` say
        how to read the `exclude` files.
        """
        from make24.exporting.run import export

        self._require_open()
        return export(self._store, Request.of(file, **options))

    @checked
    def page(
        self,
        file: PathText,
        *,
        title: str | None = None,
        where: str | None = None,
        force: bool = False,
        progress: bool = True,
    ) -> Path:
        """Write one HTML file in which to play these puzzles and look up any hand, offline."""
        from make24.pages.page import write_page
        from make24.pages.rendering import HtmlFile

        self._require_open()
        html = HtmlFile.of(file, force=force)
        return write_page(self._store, html, title=title, where=where, progress=Progress(progress))

    def worksheet(
        self,
        file: PathText,
        *,
        hand: Cards | None = None,
        targets: Numbers | None = None,
        count: int | None = None,
        sheets: int | None = None,
        level: str | Iterable[str] | None = None,
        target: int | None = None,
        seed: int | None = None,
        title: str | None = None,
        lang: str = "en",
        where: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        force: bool = False,
    ) -> Path:
        """Write HTML sheets of this database's puzzles to print, as `make24.worksheet` does.

        A `hand` is solved live, under this database's rules, and `timeout` is for that.
        """
        from make24.pages.worksheet import worksheet

        self._require_open()
        return worksheet(
            file,
            db=self.path,
            hand=hand,
            targets=targets,
            count=count,
            sheets=sheets,
            level=level,
            target=target,
            seed=seed,
            title=title,
            lang=lang,
            where=where,
            timeout=timeout,
            force=force,
        ).path

    @checked
    @interrupts_kept()
    def report(
        self,
        file: PathText,
        *,
        title: str | None = None,
        force: bool = False,
        why: bool | None = None,
        progress: bool = True,
    ) -> Path:
        """Write an HTML page of charts on this database. It takes the `plot` extra.

        `why` is as for `stats`.
        """
        from make24.pages.rendering import HtmlFile
        from make24.pages.report import write_report

        self._require_open()
        html = HtmlFile.of(file, force=force)
        return write_report(self._store, html, title=title, why=why, progress=Progress(progress))

    def verify(
        self,
        *,
        full: bool = False,
        repair: bool = False,
        seed: int | None = 0,
        jobs: int | None = None,
        progress: bool = True,
    ) -> "Verification":
        """Check the bytes and the logic. `make24.verify` takes a database that will not open."""
        from make24.verifying import verify

        self._require_open()
        found = verify(self.path, full=full, repair=repair, seed=seed, jobs=jobs, progress=progress)
        if found.repaired:
            self.close()
            self._read(Store(self.path))
        return found

    def _read(self, store: Store) -> None:
        self._store = store
        self._lookup = Lookup(store)
        self._closed = False

    def _session(self, attach: Attachments | None = None, *, scans: bool = False) -> Session:
        """`scans` is for make24's own queries, which read every puzzle, in bounded memory."""
        self._require_open()
        key = tuple((attach or {}).items()), scans
        if key not in self._sessions:
            memory = BOUNDED_MEMORY if scans else None
            self._sessions[key] = EngineSession(self._store, attach, memory=memory, scans=scans)
            for note in self._sessions[key].notes:
                warnings.warn(note, stacklevel=4)
        return self._sessions[key]

    def _require_open(self) -> None:
        if self._closed:
            raise DatabaseError(f"{self.name} has been closed. Open it again with make24.open.")
