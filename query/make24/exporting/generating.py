"""A dataset drawn at random from a game, with no database."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from fractions import Fraction
from time import monotonic
from typing import Any, Unpack

from make24.exporting.drawing import Drawing
from make24.exporting.exclusion import exclusion_test
from make24.exporting.quotas import apportion
from make24.exporting.request import DatasetOptions, Request
from make24.exporting.run import Export, write
from make24.exporting.source import Source, execute
from make24.files.paths import PathText
from make24.storage.session import Session, guarded
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, float_option, integer_option
from make24_engine.game.rules import RuleFlags
from make24_engine.interrupts import interrupts_kept
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets
from make24_engine.spec import Spec, game_spec, spec_flags

_MEMORY = "350MB"
_MOST_LISTED_CARDS = 6
_PATIENCE_SECONDS, _LONGEST_WAIT_SECONDS, _RARE = 10, 600, 1e-4


class GenerateOptions(DatasetOptions, RuleFlags, total=False):
    range: Numbers | None
    deck: Numbers | None
    targets: Numbers | None


@interrupts_kept()
def generate(
    file: PathText,
    *,
    count: int = 1000,
    preset: str | None = None,
    size: Numbers | None = None,
    unsolvable: float = 0,
    solutions: str | None = None,
    **options: Unpack[GenerateOptions],
) -> Export:
    """Write `count` different puzzles, shared equally among the sizes, each as likely as any other.

    The game is given as to `build`, and the other options are those of `Database.export`.
    `unsolvable` is the share that has no solution, and `solutions="all"` adds `n_solutions`.
    """
    given: dict[str, Any] = dict(options)
    request = Request(
        file=file,
        **{name: given.pop(name) for name in options if name in DatasetOptions.__annotations__},
    )
    sizes = [None] if size is None else parse_targets(size, "--size")
    specs = [
        game_spec(preset, size=each, solutions=solutions or "one", **given) for each in sizes[:11]
    ]
    count, unsolvable = integer_option(count, "--count"), float_option(unsolvable, "--unsolvable")
    if not 1 <= count <= MAX_NUMBER:
        raise InputError("--count takes a number of rows, from 1 to 10^18.")
    if not 0 <= unsolvable <= 1:
        raise InputError("--unsolvable takes a share from 0 to 1.")
    if solutions == "all" and specs[-1].size > _MOST_LISTED_CARDS:
        raise InputError(
            f"--solutions all takes hands of at most {_MOST_LISTED_CARDS} cards. Lower --size."
        )
    request.require_fit(specs[0].rules)
    paths, progress = request.destinations(), Progress(request.progress)
    with Session(None, memory=_MEMORY) as session:
        source = DrawnSource(session, specs[0], request)
        wanted = _quotas(
            count,
            len(specs),
            Fraction(unsolvable).limit_denominator(10**9),
            list(request.shares.values()),
        )
        with progress.if_long(count, "puzzles") as show:
            for spec, quota in zip(specs, wanted, strict=True):
                source.draw(spec, quota, show)
        record = {
            "spec": spec_flags(specs[0]) | {"size": [spec.size for spec in specs]},
            "count": count,
            "unsolvable": unsolvable,
        }
        rows = write(source, request, paths, record)
    return Export(files=dict(zip(paths, rows, strict=True)), excluded=source.excluded)


def _quotas(
    count: int, sizes: int, unsolvable: Fraction, shares: list[Fraction]
) -> Iterator[Counter[tuple[int, bool]]]:
    """For each size, the rows wanted by split and solvability. All totals are exact."""
    splits = apportion(count, shares, [count] * len(shares))
    kinds = [count - round(count * unsolvable), round(count * unsolvable)]
    for size in apportion(count, [Fraction(1)] * sizes, [count] * sizes):
        quota = Counter[tuple[int, bool]]()
        for split, rows in enumerate(_share_of(size, splits)):
            quota[split, True], quota[split, False] = _share_of(rows, kinds)
        yield +quota


def _share_of(count: int, stock: list[int]) -> list[int]:
    """Take so many from a stock, in proportion."""
    taken = apportion(count, [Fraction(each) or Fraction(1, 10**30) for each in stock], stock)
    stock[:] = [each - part for each, part in zip(stock, taken, strict=True)]
    return taken


class DrawnSource(Source):
    """Rows are excluded, and given their splits, as they are drawn, so the counts are exact."""

    name, order, identity = (
        "a generated dataset",
        ("__order", "hand", "target"),
        "hand || ' ' || target",
    )

    def __init__(self, session: Session, spec: Spec, request: Request) -> None:
        counted = ", n_solutions" * (spec.solutions == "all")
        self._stored = f"cards, target, solvable, solution{counted}, hand, __order, __place"
        types = (
            "cards BIGINT[], target BIGINT, solvable BOOLEAN, solution VARCHAR"
            + counted
            + " BIGINT" * bool(counted)
        )
        execute(
            session, f"CREATE TABLE drawn ({types}, hand VARCHAR, __order UBIGINT, __place INTEGER)"
        )
        super().__init__(
            session, f"SELECT cards, target, solvable, solution{counted} FROM drawn", spec
        )
        self._request, self.excluded, self._rows = request, 0, 0
        self._marks = (
            f"{super().split(request)} AS __place, {exclusion_test(self, request)} AS __excluded"
        )

    def parts(self, doing: str | None) -> Iterator[str]:
        yield "drawn"

    def hand(self, option: str) -> str:
        return "hand"

    def split(self, request: Request) -> str:
        return "__place"

    def excludes(self, request: Request) -> bool:
        return False

    def draw(
        self, spec: Spec, quota: Counter[tuple[int, bool]], show: Callable[[int], None]
    ) -> None:
        drawing, left, start, seen = (
            Drawing(spec, self._request.seed),
            quota.copy(),
            monotonic(),
            0.0,
        )
        looked_at, excluded = 0, self.excluded

        def watch() -> None:
            for kind, missing in left.items():
                # A file that was drawn with the same seed excludes all the first rows.
                found = quota[kind] - missing + (self.excluded - excluded) * (seen < 1)
                seconds = monotonic() - start
                if seen == 1 or (found + 6 * math.sqrt(found) + 20) < seen * quota[kind]:
                    about = f"{found:,}" if seen == 1 else f"about {round(found / seen):,}"
                    raise self._refusal(spec, kind, f"There are only {about}", quota)
                slow = found == 0 or (
                    found < _RARE * looked_at and seconds * missing / found > _LONGEST_WAIT_SECONDS
                )
                if slow and seconds > _PATIENCE_SECONDS:
                    raise self._refusal(
                        spec, kind, f"They are too rare: {seconds:.0f} s found {found:,}", quota
                    )

        drawing.wanted = {solvable for _, solvable in left}
        with closing(drawing.batches(max(quota.total() // 4, 256), watch)) as batches:
            for table, seen, looked_at in batches if left else ():  # noqa: B007 (`watch` reads them.)
                if table:
                    left -= self._take(table, left)
                    show(self._rows)
                if not left:
                    return
                watch()

    def _take(self, table: Any, left: Counter[tuple[int, bool]]) -> Counter[tuple[int, bool]]:
        """Keep the first rows of a batch that are still wanted, and say how many of each kind."""
        session, where = self.session, self._request.where
        session.connection.register("batch", table)
        hidden = "" if "n_solutions" in self.types else " EXCLUDE (n_solutions, difficulty)"
        marks = "array_to_string(cards, ' ') AS hand, row_number() OVER () AS __turn"
        puzzles = f"SELECT *{hidden}, {marks} FROM batch"
        matching = guarded(f"FROM ({puzzles}) AS puzzles WHERE ({where}\n)") if where else puzzles
        room = " ".join(
            f"WHEN __place = {place} AND solvable = {solvable} THEN {rows}"
            for (place, solvable), rows in left.items()
        )
        execute(
            session,
            f"CREATE OR REPLACE TEMP TABLE marked AS SELECT *, {self._marks} FROM ({matching})",
        )
        execute(
            session,
            "CREATE OR REPLACE TEMP TABLE taken AS FROM marked WHERE NOT __excluded QUALIFY "
            "row_number() "
            f"OVER (PARTITION BY __place, solvable ORDER BY __turn) <= CASE {room} END",
            f"INSERT INTO drawn SELECT {self._stored} FROM taken",
        )
        taken = Counter(
            {
                (place, solvable): rows
                for place, solvable, rows in session.rows(
                    "SELECT __place, solvable, count(*) FROM taken GROUP BY ALL"
                )[1]
            }
        )
        last = "(SELECT max(__turn) FROM taken)" if taken == left else len(table)
        self.excluded += next(
            session.rows(f"SELECT count(*) FROM marked WHERE __excluded AND __turn <= {last}")[1]
        )[0]
        self._rows += taken.total()
        return taken

    def _refusal(
        self, spec: Spec, kind: tuple[int, bool], fact: str, quota: Counter[tuple[int, bool]]
    ) -> InputError:
        request, (place, solvable) = self._request, kind
        rows = f"{quota[kind]:,} {'un' * (not solvable)}solvable puzzles of {spec.size} cards"
        rows += f" for {list(request.shares)[place]}" * bool(request.split) + " that match" * bool(
            request.where or request.exclude
        )
        return InputError(f"Cannot find {rows}. {fact}. Lower --count, or widen the game.")
