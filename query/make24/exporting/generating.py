"""A dataset drawn at random from a game, with no database."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from time import monotonic
from typing import Any, NamedTuple, Unpack

import pyarrow as pa

from make24.analysis.functions import EngineSession
from make24.arguments import checked
from make24.exporting.conditions import blamed_on_where, where_clause
from make24.exporting.drawing import Drawing
from make24.exporting.request import DatasetOptions, Request, require_known
from make24.exporting.routing import Routing, routing_of
from make24.exporting.run import Export, write
from make24.exporting.selection import apportion
from make24.exporting.source import Source
from make24.files.paths import PathText
from make24.storage.session import Session, guarded
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, float_option, integer_option
from make24_engine.game.rules import Rules
from make24_engine.interrupts import interrupts_kept
from make24_engine.ranges import Numbers, parse_targets
from make24_engine.spec import Spec, game_spec, spec_flags

_MEMORY = "350MB"
_MOST_LISTED_CARDS = 6
_PATIENCE_SECONDS = 10
"""A search gets this long before it may be given up as too slow."""
_LONGEST_WAIT_SECONDS = 600
_RARE_SHARE = 1e-4
"""Puzzles are rare if fewer than this share of the numbers tried give one."""


@dataclass(frozen=True, kw_only=True)
class Demand:
    """The puzzles that `generate` is to draw."""

    specs: tuple[Spec, ...]
    """The game at each size, from the smallest."""
    count: int
    unsolvable: float
    """The share of them that have no solution."""

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_NUMBER:
            raise InputError("--count takes a number of rows, from 1 to 10^18.")
        if not 0 <= self.unsolvable <= 1:
            raise InputError("--unsolvable takes a share from 0 to 1.")
        largest = self.specs[-1]
        if largest.solutions == "all" and largest.size > _MOST_LISTED_CARDS:
            raise InputError(
                f"--solutions all takes hands of at most {_MOST_LISTED_CARDS} cards. Lower --size."
            )

    def record(self) -> dict[str, object]:
        spec = spec_flags(self.specs[0]) | {"size": [spec.size for spec in self.specs]}
        return {"spec": spec, "count": self.count, "unsolvable": self.unsolvable}


class Portion(NamedTuple):
    """The solvable puzzles of a split, or the unsolvable ones."""

    split: int
    solvable: bool


@checked
@interrupts_kept()
def generate(
    file: PathText,
    *,
    count: int = 1000,
    preset: str | None = None,
    rules: str | Rules | None = None,
    size: Numbers | None = None,
    range: Numbers | None = None,
    deck: Numbers | None = None,
    targets: Numbers | None = None,
    ops: str | None = None,
    whole: bool | None = None,
    subsets: bool | None = None,
    ordered: bool | None = None,
    solutions: str | None = None,
    unsolvable: float = 0,
    **options: Unpack[DatasetOptions],
) -> Export:
    """Write `count` different puzzles, shared equally among the sizes, each as likely as any other.

    The game is given as to `build`, and the other options are those of `Database.export`. `rules`
    names the preset too, or is a `Rules` to play in place of the preset's. `unsolvable` is the
    share that has no solution. `solutions="all"` adds `n_solutions`. With "none", `solution` is
    left out.
    """
    require_known(options, DatasetOptions)
    request = Request.of(file, **options)
    rule_flags: dict[str, Any] = {
        "ops": ops,
        "whole": whole,
        "subsets": subsets,
        "ordered": ordered,
    }
    if isinstance(rules, Rules):
        rule_flags = asdict(rules.changed(**rule_flags))
    else:
        preset = _one_preset(preset, rules)
    sizes = [None] if size is None else parse_targets(size, "--size")
    specs = [
        game_spec(
            preset,
            size=each,
            range=range,
            deck=deck,
            targets=targets,
            solutions=solutions or "one",
            **rule_flags,
        )
        for each in sizes
    ]
    demand = Demand(
        specs=tuple(specs),
        count=integer_option(count, "--count"),
        unsolvable=float_option(unsolvable, "--unsolvable"),
    )
    return _generate(demand, request)


def _one_preset(preset: str | None, rules: str | None) -> str | None:
    if preset and rules and preset.lower() != str(rules).lower():
        raise InputError(f"{preset} and --rules {rules} are two presets. Give just one.")
    return preset or rules


def _generate(demand: Demand, request: Request) -> Export:
    request.require_fit(demand.specs[0].rules)
    if request.layout == "chat" and demand.specs[0].solutions == "none":
        raise InputError("--layout chat shows each solution. Leave out --solutions none.")
    paths = request.destinations()
    quotas = _quotas(demand, list(request.shares.values()))
    with EngineSession(None, memory=_MEMORY) as session:
        session.provide_for(request.where or "", demand.specs[0])
        source = DrawnSource(session, demand.specs[0], request)
        with request.progress.if_long(demand.count, "puzzles") as show:
            for spec, quota in zip(demand.specs, quotas, strict=True):
                source.draw(spec, quota, show)
        # The rows were routed as they were drawn.
        routing = Routing(split="__place", split_columns=("__place",))
        done = write(source, request, routing, paths, demand.record())
    return replace(done, excluded=source.excluded)


def _quotas(demand: Demand, shares: list[Fraction]) -> Iterator[Counter[Portion]]:
    """For each size, the rows wanted of each portion. All totals are exact."""
    count = demand.count
    sizes = len(demand.specs)
    unsolvable = round(count * Fraction(demand.unsolvable).limit_denominator(10**9))
    left_by_verdict = [count - unsolvable, unsolvable]
    left_by_split = apportion(count, shares, room=[count] * len(shares))
    for of_size in apportion(count, [1] * sizes, room=[count] * sizes):
        quota: Counter[Portion] = Counter()
        by_split, left_by_split = _take_in_proportion(of_size, left_by_split)
        for split, of_split in enumerate(by_split):
            by_verdict, left_by_verdict = _take_in_proportion(of_split, left_by_verdict)
            for solvable, rows in zip((True, False), by_verdict, strict=True):
                if rows:
                    quota[Portion(split, solvable)] = rows
        yield quota


def _take_in_proportion(count: int, stocks: list[int]) -> tuple[list[int], list[int]]:
    """What is taken from each stock, and what is left of it.

    >>> _take_in_proportion(10, [80, 0, 20])
    ([8, 0, 2], [72, 0, 18])
    """
    taken = apportion(count, stocks, room=stocks)
    return taken, [stock - part for stock, part in zip(stocks, taken, strict=True)]


class Hunt:
    """How far the search for one size's puzzles has got, and whether it can still succeed."""

    def __init__(self, request: Request, size: int, quota: Counter[Portion]) -> None:
        self._request = request
        self._size = size
        self._quota = quota
        self._start = monotonic()
        self.missing = quota.copy()
        self.excluded = 0
        self.turns = 0
        """How many numbers have been tried, whether or not they gave a puzzle."""
        self.share_seen = 0.0

    def require_hope(self) -> None:
        seconds = monotonic() - self._start
        for portion, missing in self.missing.items():
            found = self._quota[portion] - missing
            if self.share_seen == 1:
                raise self._refusal(portion, f"There are only {found:,}")
            # A file that was drawn with the same seed excludes all the first rows, which says
            # nothing of the rest.
            found += self.excluded
            # The most that could be expected by now, were the draws so far very unlucky: six
            # standard deviations, and a margin for small counts.
            most_by_now = found + 6 * math.sqrt(found) + 20
            if most_by_now < self.share_seen * self._quota[portion]:
                estimate = round(found / self.share_seen)
                raise self._refusal(portion, f"There are only about {estimate:,}")
            if seconds > _PATIENCE_SECONDS and self._is_too_slow(found, missing, seconds):
                raise self._refusal(portion, f"They are too rare: {seconds:.0f} s found {found:,}")

    def _is_too_slow(self, found: int, missing: int, seconds: float) -> bool:
        if found == 0:
            return True
        is_rare = found < _RARE_SHARE * self.turns
        return is_rare and seconds * missing / found > _LONGEST_WAIT_SECONDS

    def _refusal(self, portion: Portion, fact: str) -> InputError:
        verdict = "solvable" if portion.solvable else "unsolvable"
        rows = f"{self._quota[portion]:,} {verdict} puzzles of {self._size} cards"
        if self._request.split:
            rows += f" for {list(self._request.shares)[portion.split]}"
        if self._request.where or self._request.excluded_files:
            rows += " that match"
        return InputError(f"Cannot find {rows}. {fact}. Lower --count, or widen the game.")


class DrawnSource(Source):
    """A table of puzzles. They are routed as they are drawn, so that the counts are exact."""

    name = "a generated dataset"
    order = ("__order", "hand", "target")
    identity = ("hand", "target")

    def __init__(self, session: Session, spec: Spec, request: Request) -> None:
        shown = {
            "cards": "BIGINT[]",
            "target": "BIGINT",
            "solvable": "BOOLEAN",
            "solution": "VARCHAR",
        }
        hidden = ["hand", "needs_fraction"]
        if spec.solutions == "none":
            del shown["solution"]
            hidden.append("solution")
        if spec.solutions == "all":
            shown["n_solutions"] = "BIGINT"
            hidden.append("difficulty")
        self._request = request
        self._where_columns = [*shown, *hidden]
        self._stored = shown | {"hand": "VARCHAR", "__order": "UBIGINT", "__place": "INTEGER"}
        columns = ", ".join(f"{name} {kind}" for name, kind in self._stored.items())
        session.connection.execute(f"CREATE TABLE drawn ({columns})")
        super().__init__(session, f"SELECT {', '.join(shown)} FROM drawn", spec)
        self._routing = routing_of(self, request)
        self._drawn_count = 0
        self.excluded = 0

    def parts(self, doing: str | None) -> Iterator[str]:
        yield "drawn"

    def blame(self) -> AbstractContextManager[None]:
        return blamed_on_where(self._request.where, self._where_columns)

    def draw(self, spec: Spec, quota: Counter[Portion], show: Callable[[int], None]) -> None:
        """Add puzzles of one size. `show` is told how many there are of all sizes."""
        if not quota:
            return
        only_solvable = all(portion.solvable for portion in quota)
        if spec.solutions == "none":
            # A solution costs a lone puzzle little more than its verdict, and bears that out.
            spec = replace(spec, solutions="one")
        drawing = Drawing(spec, self._request.seed, only_solvable=only_solvable)
        hunt = Hunt(self._request, spec.size, quota)
        first_width = max(quota.total() // 4, 256)
        with closing(drawing.batches(first_width, hunt.require_hope)) as batches:
            for batch in batches:
                hunt.share_seen = batch.share_seen
                hunt.turns = batch.turns
                if batch.table:
                    self._take(batch.table, hunt)
                    show(self._drawn_count)
                if not hunt.missing:
                    break
                hunt.require_hope()
        self.excluded += hunt.excluded

    def _take(self, table: pa.Table, hunt: Hunt) -> None:
        """Keep the first rows of a batch that are still missing."""
        self._mark(table)
        room = " ".join(
            f"WHEN __place = {split} AND solvable = {solvable} THEN {rows}"
            for (split, solvable), rows in hunt.missing.items()
        )
        self.execute(
            "CREATE OR REPLACE TEMP TABLE taken AS FROM marked WHERE NOT __excluded "
            "QUALIFY row_number() OVER (PARTITION BY __place, solvable ORDER BY __turn) "
            f"<= CASE {room} END",
            f"INSERT INTO drawn SELECT {', '.join(self._stored)} FROM taken",
        )
        counts = self.rows("SELECT __place, solvable, count(*) FROM taken GROUP BY ALL")
        taken = Counter({Portion(split, solvable): rows for split, solvable, rows in counts})
        self._drawn_count += taken.total()
        hunt.missing -= taken
        query = "SELECT count(*) FROM marked WHERE __excluded"
        if not hunt.missing:
            # Rows past the last one needed do not count, as batches may end anywhere.
            query += " AND __turn <= (SELECT max(__turn) FROM taken)"
        [(excluded,)] = self.rows(query)
        hunt.excluded += excluded

    def _mark(self, table: pa.Table) -> None:
        """Fill `marked` with the rows of a batch that match, each with its turn and its route."""
        self.session.connection.register("batch", table)
        known = "*" if self.spec.solutions == "all" else "* EXCLUDE (n_solutions, difficulty)"
        puzzles = (
            f"SELECT {known}, array_to_string(cards, ' ') AS hand, row_number() OVER () AS __turn "
            "FROM batch"
        )
        matching = guarded(f"FROM ({puzzles}) AS puzzles {where_clause(self._request.where)}")
        self.execute(
            f"CREATE OR REPLACE TEMP TABLE marked AS SELECT *, {self._routing.split} AS __place, "
            f"{self._routing.excluded} AS __excluded FROM ({matching})",
        )
