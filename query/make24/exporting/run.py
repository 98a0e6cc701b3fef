"""An export from start to finish."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from make24.analysis.functions import EngineSession
from make24.exporting.formats import Writer, writer_for
from make24.exporting.layouts import Layout, columns_needed
from make24.exporting.request import Request
from make24.exporting.routing import Routing, routing_of
from make24.exporting.selection import Selection
from make24.exporting.source import BATCH_ROWS, Source, open_source
from make24.exporting.unstored import with_solutions
from make24.files.writing import whole_files
from make24.storage.session import BOUNDED_MEMORY
from make24.storage.store import Store
from make24_engine import __version__
from make24_engine.spec import spec_flags


@dataclass(frozen=True, kw_only=True)
class Export:
    """What `export` or `generate` wrote."""

    files: Mapping[Path, int]
    """Each file and how many rows it has, in the order of the splits."""
    excluded: int
    """How many rows that matched were dropped because an `exclude` file has them."""

    @property
    def rows(self) -> int:
        """How many rows the files have in all."""
        return sum(self.files.values())


class Output:
    """One split's file. Rows go in batches of one size, so its bytes depend on the rows alone."""

    def __init__(self, layout: Layout, writer: Writer) -> None:
        self._layout = layout
        self._writer = writer
        self._waiting: pa.Table = None
        self._rows = 0

    def add(self, table: pa.Table) -> None:
        self._waiting = table if self._waiting is None else pa.concat_tables([self._waiting, table])
        while self._waiting.num_rows > BATCH_ROWS:
            self._write_batch()

    def finish(self) -> int:
        """Returns how many rows the file has."""
        self._write_batch()
        return self._rows

    def _write_batch(self) -> None:
        batch = self._waiting[:BATCH_ROWS].combine_chunks()
        self._waiting = self._waiting[BATCH_ROWS:]
        self._writer.write(self._layout.arranged(batch, self._rows), self._rows)
        self._rows += batch.num_rows


def export(store: Store, request: Request) -> Export:
    request.require_fit(store.spec.rules)
    paths = request.destinations()
    # On several threads, a query with no ORDER BY gives its rows in a new order each time.
    threads = 1 if request.sql is not None and request.seeded else None
    encoding = request.reading.encoding
    with EngineSession(
        store, request.attach, encoding=encoding, memory=BOUNDED_MEMORY, threads=threads
    ) as session:
        for note in session.notes:
            request.progress.say(note)
        source = open_source(session, request)
        columns = columns_needed(source, request) if request.layout == "plain" else {}
        if lack := store.lacks_column_in(request.sql or " ".join([request.where or "", *columns])):
            request.progress.say(lack)
        origin = {"results_version": store.manifest.results_version, "spec": spec_flags(store.spec)}
        return write(source, request, routing_of(source, request), paths, origin)


def write(
    source: Source,
    request: Request,
    routing: Routing,
    paths: list[Path],
    origin: Mapping[str, object],
) -> Export:
    """`origin` says where the rows came from. With the request, it tells how to make them again."""
    selection = Selection(source, request, routing, columns_needed(source, request))
    # The census reads every row, so it is taken only for the options that need it.
    excluded = selection.census.excluded if request.excluded_files else 0
    has_unsolvable = request.layout != "plain" and selection.census.unsolvable > 0
    stores = source.session.stores
    verdicts_alone = any(store.has_verdicts_alone for store in stores.values())
    from_sql = request.sql is not None
    record = {"version": __version__, **origin, **request.record()}
    with whole_files(paths, force=request.force) as files, ExitStack() as stack:
        outputs = []
        for split, file in zip(request.shares, files, strict=True):
            writer = stack.enter_context(closing(writer_for(request, file, record)))
            layout = Layout(request, split, source.spec.rules, has_unsolvable)
            outputs.append(Output(layout, writer))
        for place, table in stack.enter_context(closing(selection.tables())):
            if request.layout == "chat" and (verdicts_alone or from_sql):
                table = with_solutions(
                    table, stores["main"], verdicts_alone=verdicts_alone, from_sql=from_sql
                )
            outputs[place].add(table)
        rows = [output.finish() for output in outputs]
    return Export(files=dict(zip(paths, rows, strict=True)), excluded=excluded)
