"""What a build will take, and whether this machine has that much."""

import math
import random
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from make24_engine.builder.plan import Plan
from make24_engine.errors import BuildError, TimeLimitError
from make24_engine.game.clock import Clock
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.sizes import bytes_text
from make24_engine.spec import Spec, deck_of

_SAMPLE_CARDS, _SAMPLE_PUZZLES, _SAMPLE_SECONDS = 5, 1000, 0.6
_GROWTH_PER_CARD = 9  # Of the number of solutions.

_NODE_BYTES, _INDEX_BYTES, _PLACE_BYTES = 32, 24, 48
_WORKER_BYTES, _TARGET_BYTES = 250e6, 400
_START_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What a build would take. Hands, puzzles and shards are exact; the rest is rough."""

    spec: Spec
    hands: int
    puzzles: int
    shards: int
    solutions: int | None
    """Rows of the `solutions` view, or None at depth `one`."""
    disk_bytes: int
    """At the peak, with the tables that are deleted at the end."""
    memory_bytes: int
    """For all processes together."""
    seconds: float
    """Of wall time, without the first compilation."""
    jobs: int


def estimate(plan: Plan, jobs: int) -> Estimate:
    return _estimate(plan, jobs, _solutions_per_puzzle(plan.spec))


def require_room(plan: Plan, jobs: int | None, folder: Path, share_left: float = 1) -> None:
    """Refuse a build that cannot fit. With no `jobs`, the memory is a cluster's affair."""
    spec = plan.spec
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(existing).free
    # Sampling takes a moment, so a generous guess goes first.
    rough = _estimate(plan, jobs or 1, _GROWTH_PER_CARD ** (spec.size - 3.0) * 4)
    if jobs and rough.memory_bytes > _memory():
        fewer = "fewer --jobs, " if rough.jobs > 1 else ""
        raise BuildError(
            f"This build needs about {bytes_text(rough.memory_bytes)} of memory, and there is "
            f"{bytes_text(_memory())}. Use {fewer}a narrower range or a smaller --size."
        )
    if rough.disk_bytes > free and (disk := estimate(plan, 1).disk_bytes * share_left) > free:
        depth = "--solutions one, " if spec.solutions == "all" else ""
        raise BuildError(
            f"This build needs about {bytes_text(disk)} of disk, and {existing} has "
            f"{bytes_text(free)} free. Use {depth}a narrower range, fewer targets or another --out."
        )


def _estimate(plan: Plan, jobs: int, per_puzzle: float) -> Estimate:
    spec, jobs = plan.spec, min(jobs, plan.shards)
    solutions = round(per_puzzle * spec.puzzles) if spec.solutions == "all" else None
    solvable = spec.puzzles * (1 - math.exp(-per_puzzle))
    text_bytes = spec.size * (0.6 + 0.2 * len(str(deck_of(spec).values[-1])))
    disk = 4000 * plan.shards + spec.hands * 1.5 + spec.puzzles * 0.2 + solvable * text_bytes
    disk += (solutions or 0) * (text_bytes + 2.5)
    tables = plan.table_nodes * (_NODE_BYTES + _INDEX_BYTES * plan.searches)
    if plan.compiled:
        tables += _PLACE_BYTES * math.comb(
            len(deck_of(spec).values) + plan.table_size, plan.table_size
        )
    worker = _WORKER_BYTES + _TARGET_BYTES * len(spec.target_values)
    return Estimate(
        spec=spec,
        hands=spec.hands,
        puzzles=spec.puzzles,
        shards=plan.shards,
        solutions=solutions,
        disk_bytes=round(disk + tables),
        memory_bytes=round(tables + jobs * worker),
        seconds=round(_START_SECONDS + plan.table_seconds + plan.seconds / jobs, 1),
        jobs=jobs,
    )


def _solutions_per_puzzle(spec: Spec) -> float:
    """From a seeded sample. Large hands are cut down, and the count scaled back up."""
    deck, chance, clock = deck_of(spec), random.Random(0), Clock(_SAMPLE_SECONDS)
    cards = min(spec.size, _SAMPLE_CARDS)
    search = Search(spec.rules, clock=clock)
    solver = None if spec.rules.signed else Solver(spec.rules, clock=clock)
    counts: list[int] = []
    with suppress(TimeLimitError):
        while len(counts) < _SAMPLE_PUZZLES:
            hand = tuple(sorted(chance.sample(deck.hand(chance.randrange(spec.hands)), cards)))
            target = chance.choice(spec.target_values)
            found = solver.distinct(hand, target) if solver else [search.solution(hand, target)]
            counts.append(sum(map(bool, found)))
    return float(sum(counts) / max(len(counts), 1) * _GROWTH_PER_CARD ** (spec.size - cards))


def _memory() -> int:
    """The machine's memory, or a container's share of it."""
    with suppress(OSError, ValueError):
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        return min(limit, psutil.virtual_memory().total)
    return psutil.virtual_memory().total
