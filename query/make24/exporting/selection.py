"""Which rows are written, in what order, and with their cards in what order."""

import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from make24.exporting import chance
from make24.exporting.conditions import has_levels
from make24.exporting.request import BALANCES, Request
from make24.exporting.routing import Routing
from make24.exporting.source import BAR_DELAY, QuerySource, Source, ViewSource
from make24.storage.session import guarded
from make24.storage.views import identifier, literal
from make24_engine.errors import InputError, QueryError


class Stratum(NamedTuple):
    """The places of a split, and of a group that a sample balances."""

    split: int
    group: int


class Census(NamedTuple):
    """The rows that match, before any sample is drawn."""

    counts: Counter[Stratum]
    excluded: int
    unsolvable: int


class Selection:
    """The rows that a request takes from a source. `columns` are SQL expressions, by name."""

    def __init__(
        self, source: Source, request: Request, routing: Routing, columns: Mapping[str, str]
    ) -> None:
        self._source = source
        self._request = request
        self._names = list(columns)
        self._routing = routing
        self._group = _group(source, request.balance)
        self._columns = _named({**columns, **self._shuffling()})

    @cached_property
    def census(self) -> Census:
        counts: Counter[Stratum] = Counter()
        excluded = unsolvable = 0
        keys = (*self._routing.split_columns, "__group", "__excluded")
        for part in self._source.parts("Counting"):
            # Rows that must share a split are added up first, as its draw is slow.
            counted = (
                f"SELECT {', '.join(keys)}, count(*) AS __rows, "
                f"count(*) FILTER ({self._source.solvable()} IS NOT TRUE) AS __unsolvable "
                f"FROM {self._marked(part)} GROUP BY ALL"
            )
            rows = self._source.rows(
                f"SELECT {self._routing.split}, __group, __excluded, sum(__rows), "
                f"sum(__unsolvable) FROM ({counted}) GROUP BY ALL"
            )
            for split, group, is_excluded, count, without_solution in rows:
                if is_excluded:
                    excluded += count
                elif group is not None:
                    counts[Stratum(split, group)] += count
                    unsolvable += without_solution
        return Census(counts, excluded, unsolvable)

    def tables(self) -> Generator[tuple[int, pa.Table], None, None]:
        """The rows in order, each table with its split's place. Every split gets a table."""
        for table in self._sample() if self._request.sampled else self._everything():
            rows = self._shuffled(table).select(self._names)
            if self._request.split is None:
                yield 0, rows
            else:
                for split in range(len(self._request.shares)):
                    yield split, rows.filter(pc.equal(table["__split"], split))

    def _everything(self) -> Iterator[pa.Table]:
        source, request = self._source, self._request
        if request.layout != "plain" or request.excluded_files:
            # These need the census anyway, and its rows make a finer bar than shards do.
            queries = map(self._in_order, source.parts(None))
            yield from self._with_bar(queries, self.census.counts.total())
        elif isinstance(source, ViewSource):
            for part in source.parts("Writing"):
                yield from source.tables(self._in_order(part))
        elif isinstance(source, QuerySource) and not request.seeded:
            # Its rows are read only once and need no numbers, so they are not kept.
            query = f"SELECT {self._columns}, 0 AS __split {guarded(source.query)}"
            yield from self._with_bar([query])
        else:
            yield from self._with_bar(map(self._in_order, source.parts(None)))

    def _sample(self) -> Iterator[pa.Table]:
        """The rows with the lowest draws in each stratum."""
        wanted = _quotas(self._request, self.census.counts)
        self._keep_candidates(wanted)
        # A rare group must take higher draws, so in their order its rows would come last. To
        # mix the groups, the draws are hashed again.
        query = (
            "FROM __candidates QUALIFY row_number() OVER (PARTITION BY __split, __group "
            f"ORDER BY __draw) <= {_by_stratum(wanted)} ORDER BY md5(__draw)"
        )
        found = 0
        for table in self._with_bar([query], wanted.total()):
            found += table.num_rows
            yield table
        if found < wanted.total():
            raise QueryError(
                "--where matches other rows each time, so no sample can be drawn. Leave random "
                "choices to --sample and --seed."
            )

    def _keep_candidates(self, wanted: Counter[Stratum]) -> None:
        """Fill `__candidates` with the rows of low draws, so that only those need sorting."""
        bounds = {}
        for stratum, rows in wanted.items():
            # With this margin, the odds of too few candidates are below e^-50.
            candidates = rows + 10 * math.sqrt(rows) + 100
            bounds[stratum] = literal(chance.bound(candidates / self.census.counts[stratum]))
        draw = chance.draw("sample", self._request.seed, *self._source.identity)
        statement = "CREATE TEMP TABLE __candidates AS"
        for part in self._source.parts("Sampling"):
            # The test against the highest bound comes first, so that most rows are dropped before
            # their split, which takes a second hash, is worked out.
            self._source.execute(
                f"{statement} SELECT {self._columns}, __split, __group, {draw} AS __draw "
                f"FROM {self._marked(part)} WHERE __draw < {max(bounds.values())} "
                f"AND NOT __excluded AND __draw < {_by_stratum(bounds)}",
            )
            statement = "INSERT INTO __candidates"

    def _marked(self, part: str) -> str:
        return (
            f"(SELECT *, {self._routing.split} AS __split, {self._group} AS __group, "
            f"{self._routing.excluded} AS __excluded FROM {part})"
        )

    def _in_order(self, part: str) -> str:
        order = ", ".join(f"marked.{key}" for key in self._source.order)
        return (
            f"SELECT {self._columns}, __split FROM {self._marked(part)} AS marked "
            f"WHERE NOT __excluded ORDER BY {order}"
        )

    def _with_bar(self, queries: Iterable[str], total: int | None = None) -> Iterator[pa.Table]:
        with self._request.progress.bar(total, "rows", delay=BAR_DELAY) as bar:
            bar.set_description("Writing", refresh=False)
            for query in queries:
                for table in self._source.tables(query):
                    yield table
                    bar.update(table.num_rows)

    def _shuffling(self) -> dict[str, str]:
        if not self._request.shuffle_cards:
            return {}
        cards = self._source.cards("--shuffle-cards")
        if "cards" not in self._names and "hand" not in self._names:
            raise InputError("--shuffle-cards needs cards or hand among the --columns.")
        key = chance.shuffle_key(self._source.identity, self._request.seed)
        return {"__cards": cards, "__shuffle": key}

    def _shuffled(self, table: pa.Table) -> pa.Table:
        if not self._request.shuffle_cards:
            return table
        keys = table["__shuffle"].combine_chunks()
        cards = chance.shuffled(table["__cards"].combine_chunks(), keys)
        if "hand" in self._names:
            hand = pc.binary_join(cards.cast(pa.list_(pa.string())), " ")
            table = table.set_column(self._names.index("hand"), "hand", hand)
        if "cards" in self._names:
            table = table.set_column(self._names.index("cards"), "cards", cards)
        return table


def _quotas(request: Request, counts: Counter[Stratum]) -> Counter[Stratum]:
    """Splits get their shares where they have the rows, and groups differ by one row at most."""
    groups = range(len(BALANCES[request.balance]) if request.balance else 1)
    rarest = [
        min((Stratum(split, group) for group in groups), key=lambda each: counts[each])
        for split in range(len(request.shares))
    ]
    room = [counts[stratum] * len(groups) for stratum in rarest]
    wanted = request.sample or sum(room)
    if request.balance is None and wanted > sum(room):
        raise InputError(
            f"--sample {wanted} is more than the {sum(room):,} rows that match. Ask for fewer."
        )
    if request.balance is not None and (wanted > sum(room) or not all(room)):
        split, group = min(rarest, key=lambda each: counts[each])
        rows = f"{list(BALANCES[request.balance])[group]} rows"
        if request.split:
            rows += f" in {list(request.shares)[split]}"
        raise _unbalanced(request.balance, rows, counts[Stratum(split, group)], sum(room))
    # The groups take turns at the rows that do not divide.
    turns = cycle(groups)
    taken: Counter[Stratum] = Counter()
    for split, size in enumerate(apportion(wanted, list(request.shares.values()), room)):
        each, left = divmod(size, len(groups))
        taken.update({Stratum(split, group): each for group in groups})
        taken.update(Stratum(split, group) for group in islice(turns, left))
    return Counter({stratum: rows for stratum, rows in taken.items() if rows})


def apportion(total: int, shares: Sequence[Fraction | int], room: Sequence[int]) -> list[int]:
    """Whole numbers as near to the shares of a total as the room for each allows.

    >>> shares = [Fraction(9, 10), Fraction(1, 10)]
    >>> apportion(101, shares, [500, 500]), apportion(100, shares, [500, 4])
    ([91, 10], [96, 4])
    """
    places = [place for place, share in enumerate(shares) if share]
    exact = [Fraction(0)] * len(shares)
    left = Fraction(total)
    weight = sum(shares)
    # Those with the least room for their share go first, and leave the rest to the others.
    for place in sorted(places, key=lambda place: Fraction(room[place]) / shares[place]):
        exact[place] = min(left * shares[place] / weight, Fraction(room[place]))
        left -= exact[place]
        weight -= shares[place]
    sizes = [int(size) for size in exact]
    by_remainder = sorted(places, key=lambda place: exact[place] - sizes[place], reverse=True)
    for place in by_remainder[: total - sum(sizes)]:
        sizes[place] += 1
    return sizes


def _unbalanced(balance: str, rows: str, count: int, most: int) -> InputError:
    if not count:
        return InputError(
            f"--balance {balance} cannot be met: there are no {rows}. Let more rows match, or "
            "leave --balance out."
        )
    return InputError(
        f"--balance {balance} cannot be met: there are only {count:,} {rows}. "
        f"Ask for --sample {most} or fewer."
    )


def _group(source: Source, balance: str | None) -> str:
    """SQL for the place of a row's group. It is NULL for a row that has none."""
    if balance is None:
        return "0"
    if balance == "level":
        _require_difficulty(source)
    else:
        source.require("--balance solvable", "solvable")
    conditions = BALANCES[balance].values()
    cases = (f"WHEN {condition} THEN {place}" for place, condition in enumerate(conditions))
    return f"CASE {' '.join(cases)} END"


def _require_difficulty(source: Source) -> None:
    store = source.session.stores["main"]
    if isinstance(source, ViewSource) and not has_levels(store.spec):
        raise InputError(
            f"--balance level needs difficulty, which {store.name} lacks: only four-card "
            "databases built with --solutions all have it."
        )
    source.require("--balance level", "difficulty")


def _named(expressions: Mapping[str, str]) -> str:
    return ", ".join(f"{sql} AS {identifier(name)}" for name, sql in expressions.items())


def _by_stratum(values: Mapping[Stratum, object]) -> str:
    cases = (
        f"WHEN __split = {split} AND __group = {group} THEN {value}"
        for (split, group), value in values.items()
    )
    return f"CASE {' '.join(cases)} END"
