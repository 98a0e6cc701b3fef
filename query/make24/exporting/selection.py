"""Which rows go to which split, in what order, and with their cards in what order."""

import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from make24.exporting import chance
from make24.exporting.exclusion import exclusion_test
from make24.exporting.quotas import Stratum, quotas
from make24.exporting.request import Request
from make24.exporting.source import (
    BAR_DELAY,
    SHARD_SCHEMA,
    QuerySource,
    Source,
    ViewSource,
    execute,
    tables,
)
from make24.storage.session import guarded
from make24.storage.views import identifier
from make24_engine.errors import InputError, QueryError
from make24_engine.game.difficulty import LEVEL_BOUNDS, SCORED_SIZE
from make24_engine.progress import Progress


class Census(NamedTuple):
    """The rows that match, before any sample is drawn."""

    counts: Counter[Stratum]
    excluded: int
    unsolvable: int


class Selection:
    """`columns` are the SQL expressions to select, by name."""

    def __init__(self, source: Source, request: Request, columns: Mapping[str, str]) -> None:
        self._source, self._request, self._progress = source, request, Progress(request.progress)
        self._session, self._names = source.session, list(columns)
        self._split = source.split(request)
        marks = {
            "__group": _group(source, request.balance),
            "__excluded": exclusion_test(source, request) if source.excludes(request) else "false",
        }
        self._marks = _named(marks)
        self._columns = _named({**columns, **self._shuffling()})

    @cached_property
    def census(self) -> Census:
        counts: Counter[Stratum] = Counter()
        excluded = unsolvable = 0
        by_hand = isinstance(self._source, ViewSource) and self._request.split_by == "hand"
        for part in self._source.parts("Counting"):
            # A hand's rows share a split, so they are added up before it is drawn.
            counted = (
                f"SELECT {'hand_id' if by_hand else f'{self._split} AS __split'}, __group, "
                f"__excluded, count(*) AS rows, "
                f"count(*) FILTER {_unsolvable(self._source)} AS unsolvable FROM (SELECT *, "
                f"{self._marks} FROM {part}) GROUP BY ALL"
            )
            hands = f"JOIN {identifier(SHARD_SCHEMA)}.hands USING (hand_id)" * by_hand
            if self._is_every_puzzle():
                targets = len(self._source.spec.target_values)
                counted = (
                    f"SELECT hand_id, 0 AS __group, false AS __excluded, {targets} AS rows, "
                    f"0 AS unsolvable FROM {identifier(SHARD_SCHEMA)}.hands"
                )
            _, rows = self._session.unchecked_rows(
                f"SELECT {self._split if by_hand else '__split'}, __group, __excluded, sum(rows), "
                f"sum(unsolvable) FROM ({counted}) {hands} GROUP BY ALL"
            )
            for split, group, is_excluded, count, without_solution in rows:
                if is_excluded:
                    excluded += count
                elif group is not None:
                    counts[Stratum(split, group)] += count
                    unsolvable += without_solution
        return Census(counts, excluded, unsolvable)

    def _is_every_puzzle(self) -> bool:
        """Whether the rows can be counted from the hands alone."""
        request, whole_view = self._request, isinstance(self._source, ViewSource)
        cut = (
            request.where or request.balance or request.excluded_files or request.split_by != "hand"
        )
        return (
            whole_view
            and not cut
            and request.view in (None, "puzzles")
            and request.layout == "plain"
        )

    def tables(self) -> Generator[tuple[int, pa.Table], None, None]:
        """The rows in order, each table with its split's place. Every split gets a table."""
        for table in self._sample() if self._request.sampled else self._everything():
            splits, rows = table["__split"], self._shuffled(table).select(self._names)
            if self._request.split is None:
                yield 0, rows
            else:
                for split in range(len(self._request.shares)):
                    yield split, rows.filter(pc.equal(splits, split))

    def _everything(self) -> Iterator[pa.Table]:
        source, request = self._source, self._request
        if request.layout != "plain" or request.excluded_files:
            # These have counted the rows, which then make a finer bar than shards do.
            queries = map(self._in_order, source.parts(None))
            yield from self._with_bar(queries, self.census.counts.total())
        elif isinstance(source, ViewSource):
            for part in source.parts("Writing"):
                yield from tables(self._session, self._in_order(part))
        elif request.seeded or not isinstance(source, QuerySource):
            yield from self._with_bar(map(self._in_order, source.parts(None)))
        else:
            query = f"SELECT {self._columns}, 0 AS __split {guarded(source.query)}"
            yield from self._with_bar([query])

    def _in_order(self, part: str) -> str:
        return (
            f"SELECT {self._columns}, __split FROM {self._kept(part)} AS kept "
            f"ORDER BY {', '.join(f'kept.{key}' for key in self._source.order)}"
        )

    def _kept(self, part: str) -> str:
        marked = f"SELECT *, {self._split} AS __split, {self._marks} FROM {part}"
        return f"(FROM ({marked}) WHERE NOT __excluded)"

    def _sample(self) -> Iterator[pa.Table]:
        """The rows with the lowest draws in each stratum. Only likely ones are kept and sorted."""
        counts = self.census.counts
        wanted = +quotas(self._request, counts)
        # With this margin, the odds of too few candidates are below e^-50.
        shares = {
            each: (rows + 10 * math.sqrt(rows) + 100) / counts[each]
            for each, rows in wanted.items()
        }
        bounds = {stratum: f"'{chance.bound(share)}'" for stratum, share in shares.items()}
        draw = chance.draw("sample", self._request.seed, self._source.identity)
        statement = "CREATE TEMP TABLE __candidates AS"
        for whole in self._source.parts("Sampling"):
            part = self._source.likely(whole, self._request.seed, max(shares.values()))
            execute(
                self._session,
                f"{statement} SELECT {self._columns}, __split, __group, {draw} AS __draw "
                f"FROM {self._kept(part)} WHERE __draw < {_by_stratum(bounds)}",
            )
            statement = "INSERT INTO __candidates"
        # A rare group reaches higher draws, so ordering by them would leave it for last.
        query = (
            "FROM __candidates QUALIFY row_number() OVER (PARTITION BY __split, __group "
            f"ORDER BY __draw) <= {_by_stratum(wanted)} ORDER BY md5(__draw)"
        )
        if (yield from self._with_bar([query], wanted.total())) < wanted.total():
            raise QueryError(
                "--where matches other rows each time, so no sample can be drawn. Leave random "
                "choices to --sample and --seed."
            )

    def _with_bar(
        self, queries: Iterable[str], total: int | None = None
    ) -> Generator[pa.Table, None, int]:
        """Returns how many rows there were."""
        rows = 0
        with self._progress.bar(total, "rows", delay=BAR_DELAY) as bar:
            bar.set_description("Writing", refresh=False)
            for query in queries:
                for table in tables(self._session, query):
                    yield table
                    rows += table.num_rows
                    bar.update(table.num_rows)
        return rows

    def _shuffling(self) -> dict[str, str]:
        if not self._request.shuffle_cards:
            return {}
        cards = self._source.cards("--shuffle-cards")
        if not {"cards", "hand"} & set(self._names):
            raise InputError("--shuffle-cards needs cards or hand among the --columns.")
        key = chance.shuffle_key(self._source.identity, self._request.seed)
        return {"__cards": cards, "__shuffle": key}

    def _shuffled(self, table: pa.Table) -> pa.Table:
        if not self._request.shuffle_cards:
            return table
        cards = chance.shuffled(
            *(table[name].combine_chunks() for name in ("__cards", "__shuffle"))
        )
        if "hand" in self._names:
            hand = pc.binary_join(cards.cast(pa.list_(pa.string())), " ")
            table = table.set_column(self._names.index("hand"), "hand", hand)
        if "cards" in self._names:
            table = table.set_column(self._names.index("cards"), "cards", cards)
        return table


def _group(source: Source, balance: str | None) -> str:
    """SQL for the place of a row's group. It is NULL for a row that has none."""
    if balance is None:
        return "0"
    if balance == "solvable":
        return f"(NOT {source.require('--balance solvable', 'solvable')})::INTEGER"
    store = source.session.stores["main"]
    if isinstance(source, ViewSource) and (
        store.spec.size != SCORED_SIZE or store.spec.solutions != "all"
    ):
        raise InputError(
            f"--balance level needs difficulty, which {store.name} lacks: only four-card "
            "databases built with --solutions all have it."
        )
    score = source.require("--balance level", "difficulty")
    return " + ".join(f"({score} >= {bound})::INTEGER" for bound in LEVEL_BOUNDS)


def _unsolvable(source: Source) -> str:
    """SQL for whether a row may be unsolvable."""
    if source.types.get("solvable") == "BOOLEAN":
        return "(solvable IS NOT TRUE)"
    solution = source.first_of("expression", "solution")
    return f"({solution} IS NULL)" if solution else "(true)"


def _named(expressions: Mapping[str, str]) -> str:
    return ", ".join(f"{sql} AS {identifier(name)}" for name, sql in expressions.items())


def _by_stratum(values: Mapping[Stratum, object]) -> str:
    cases = (
        f"WHEN __split = {split} AND __group = {group} THEN {value}"
        for (split, group), value in values.items()
    )
    return f"CASE {' '.join(cases)} END"
