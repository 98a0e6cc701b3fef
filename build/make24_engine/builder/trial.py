"""A brief trial of a build: short runs of its hands are solved, checked and written, and timed.

It goes on in a worker, which is ended when time is up, as a single hand can take hours.
"""

import math
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import NamedTuple

from make24_engine.builder.plan import Plan, make_plan
from make24_engine.format.schema import stored_columns
from make24_engine.ranges import numbers_text
from make24_engine.solve import GameSolver, write_tables
from make24_engine.spec import deck_of
from make24_engine.workers import local_pool

GROWTH_PER_CARD = 20
"""Of the number of solutions, where the cards all differ."""

# These are seconds of processor time, so a busy machine makes no trial poorer.
_FILLING_SECONDS, _RUN_SECONDS, _ENOUGH_SECONDS, _MOST_SECONDS = 0.4, 0.03, 1.2, 3.0
_HAND_SECONDS = 0.3
_FEWEST_RUNS, _MOST_RUNS = 4, 34
_MOST_GROWTH = 8
_MANY_HANDS = 100
"""In a shard of so many, a single hand costs little beside the shard's start."""
_SPARSE_STEP = 41
"""Where each target takes long, few are tried. A prime favours no multiples."""
_MOST_POOLED_HANDS = 2000
_GOLDEN_RATIO = 0.6180339887


class Cost(NamedTuple):
    """Of some hands of a game, or of them all."""

    seconds: float = 0
    bytes: float = 0
    solutions: float = 0
    """Rows of that dataset."""

    def times(self, factor: float) -> "Cost":
        return Cost(*(amount * factor for amount in self))

    def plus(self, other: "Cost") -> "Cost":
        return Cost(*map(sum, zip(self, other, strict=True)))


class Trial(NamedTuple):
    """What the whole build would take, on one core."""

    filling_seconds: float
    """For the shared tables."""
    shards: Cost


def try_out(plan: Plan) -> Trial:
    """Raises the `BuildError` of any run, as the build would."""
    spec = plan.spec
    if len(spec.target_values) > _SPARSE_STEP and plan.seconds_per_hand > _HAND_SECONDS:
        targets = spec.target_values[_SPARSE_STEP // 2 :: _SPARSE_STEP]
        filling, shards = try_out(make_plan(replace(spec, targets=numbers_text(targets))))
        return Trial(filling, shards.times(len(spec.target_values) / len(targets)))
    with (
        tempfile.TemporaryDirectory(prefix="make24-", ignore_cleanup_errors=True) as folder,
        local_pool(1, "make24_engine.builder.shards") as workers,
    ):
        trial = workers.call(_within_time, plan, Path(folder))
    return trial or _from_a_card_fewer(plan)


def _from_a_card_fewer(plan: Plan) -> Trial:
    spec = plan.spec
    smaller = replace(spec, size=spec.size - 1)
    filling, shards = try_out(make_plan(smaller))
    shards = shards.times(spec.hands / smaller.hands)
    if spec.solutions == "all":
        return Trial(filling, shards.times(GROWTH_PER_CARD))
    return Trial(filling, shards._replace(seconds=shards.seconds * GROWTH_PER_CARD))


def _within_time(plan: Plan, folder: Path) -> Trial | None:
    """None if not one hand was done. The runs may go on until this worker is ended."""
    runs = _Runs(plan, folder)
    deadline = process_time() + _MOST_SECONDS if plan.spec.size > 1 else math.inf
    task = ThreadPoolExecutor(1).submit(runs.make)
    while process_time() < deadline:
        if wait([task], 0.05).done:
            task.result()
            break
    return runs.trial()


class _Runs:
    """Runs of consecutive hands, all of one length, at places spread evenly over a game."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._folder = plan, folder
        self._tried, self._share_of_tables = _with_cheap_tables(plan)
        self._filling_seconds = 0.0
        self._solver: GameSolver | None = None
        self._start = Cost()
        """What a shard costs however few hands it has."""
        self._runs: list[tuple[int, Cost]] = []
        """The hands and the cost of each."""

    def make(self) -> None:
        tried, started = self._tried, process_time()
        for dataset in stored_columns(tried.spec.solutions):
            (self._folder / dataset).mkdir()
        if tried.method and tried.shares_tables:
            write_tables(tried.spec, tried.method, self._folder)
            self._filling_seconds = (process_time() - started) / self._share_of_tables
        enough = process_time() + _ENOUGH_SECONDS
        length = self._fitting_length()
        for turn in range(1, min(math.ceil(tried.spec.hands / length), _MOST_RUNS)):
            if turn >= _FEWEST_RUNS and process_time() > enough:
                return
            self._runs.append(self._run((0.5 + turn * _GOLDEN_RATIO) % 1, length))

    def trial(self) -> Trial | None:
        if not (runs := self._runs.copy()):
            return None
        beyond_starts = self._start.times(-len(runs))
        for _, cost in runs:
            beyond_starts = beyond_starts.plus(cost)
        beyond_starts = Cost(*(max(amount, 0) for amount in beyond_starts))
        hands = beyond_starts.times(self._plan.spec.hands / sum(count for count, _ in runs))
        return Trial(self._filling_seconds, hands.plus(self._start.times(self._plan.shards)))

    def _fitting_length(self) -> int:
        """Lengthen the middle run until its hands outweigh its start, or it is a whole shard."""
        longest, length = min(self._plan.hands_per_shard, self._tried.spec.hands), 1
        self._runs = [self._run(0.5, length)]
        if longest >= _MANY_HANDS and self._runs[0][1].seconds < _ENOUGH_SECONDS / 2:
            # The first run also loaded what a worker loads only once.
            self._start = self._run(0.5, length)[1]._replace(solutions=0)
        wanted = max(_RUN_SECONDS, 3 * self._start.seconds)
        spent = 0 if self._start.seconds else self._runs[0][1].seconds
        while length < longest and spent < wanted / 2:
            # A shard is cut to take about a second, which gives a first, timid guess.
            growth = min(wanted / max(spent, 1e-6), _MOST_GROWTH)
            guess = length * growth if length > 1 else longest * wanted / _MOST_GROWTH
            length = min(max(int(guess), 2 * length), longest)
            self._runs = [self._run(0.5, length)]
            spent = self._runs[0][1].seconds - self._start.seconds
        return length

    def _run(self, place: float, length: int) -> tuple[int, Cost]:
        """`place` is a share of the way through the game."""
        from make24_engine.builder.shards import shard_rows, solver_for, write_shard

        spec, started = self._tried.spec, process_time()
        first = int(place * (spec.hands - length + 1))
        self._solver = self._solver or solver_for(self._tried, self._folder)
        rows = shard_rows(self._solver, range(first, first + length))
        parts = write_shard(rows, spec.solutions, 0, self._folder)
        seconds = process_time() - started
        solutions = sum(part.rows for part in parts if part.dataset == "solutions")
        return length, Cost(seconds, sum(part.size for part in parts), solutions)


def _with_cheap_tables(plan: Plan) -> tuple[Plan, float]:
    """The plan to try, and the share of the real tables that it has.

    Where those take long to fill, the hands come from a smaller deck: the cards of a few random
    hands, pooled. Its hands are like the game's, and are solved in the same way.
    """
    spec, method = plan.spec, plan.method
    if not (method and plan.shares_tables and plan.filling_seconds > 2 * _FILLING_SECONDS):
        return plan, 1
    deck, size = deck_of(spec), max(method.whole_size, method.fraction_size)
    limits = Counter(dict(zip(deck.values, deck.limits, strict=True)))
    pool: Counter[int] = Counter()
    for hand in deck.sample(_MOST_POOLED_HANDS):
        pool = (pool + Counter(map(int, hand))) & limits
        values = tuple(sorted(pool))
        copies = tuple(pool[value] for value in values)
        pooled = replace(spec, range=None, deck=numbers_text(values, copies))
        share = deck_of(pooled).count_of_size(size) / deck.count_of_size(size)
        if share * plan.filling_seconds > _FILLING_SECONDS:
            break
    return plan._replace(spec=pooled, method=method._replace(nodes=method.nodes * share)), share
