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
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.sizes import bytes_text
from make24_engine.spec import MAX_SIZE, Spec, deck_of, target_index

_SAMPLE_CARDS, _SAMPLE_PUZZLES, _SAMPLE_SECONDS = 5, 1000, 0.6
_GROWTH_PER_CARD = 20  # Of the number of solutions, where the cards all differ.

_NODE_BYTES, _INDEX_BYTES, _PLACE_BYTES = 32, 8, 40
_WORKER_BYTES, _TARGET_BYTES = 250e6, 400
_SEARCH_BYTES, _ZERO_SEARCH_BYTES = 300e6, 1e9  # For the solutions of one hand of eight cards.
_START_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What a build would take. Hands, puzzles and shards are exact; the rest is rough."""

    spec: Spec
    path: Path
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
    refusal: str | None
    """Why this machine could not do it, and what to change."""


def estimate(plan: Plan, jobs: int, folder: Path, *, local: bool) -> Estimate:
    spec, jobs, per_puzzle = plan.spec, min(jobs, plan.shards), _solutions_per_puzzle(plan.spec)
    disk = _disk_bytes(plan, per_puzzle)
    return Estimate(
        spec=spec,
        path=folder,
        hands=spec.hands,
        puzzles=spec.puzzles,
        shards=plan.shards,
        solutions=round(per_puzzle * spec.puzzles) if spec.solutions == "all" else None,
        disk_bytes=round(disk),
        memory_bytes=round(_memory_bytes(plan, jobs)),
        seconds=round(_START_SECONDS + plan.table_seconds + plan.seconds / jobs, 1),
        jobs=jobs,
        refusal=_memory_refusal(plan, jobs * local) or _disk_refusal(spec, disk, folder),
    )


def require_room(plan: Plan, local_jobs: int, folder: Path, share_left: float) -> None:
    """Refuse a build that cannot fit. A cluster's memory is its own affair."""
    spec, refusal = plan.spec, _memory_refusal(plan, local_jobs)
    # Sampling takes a moment, so a generous guess goes first.
    generous = _disk_bytes(plan, _GROWTH_PER_CARD ** (spec.size - 3.0))
    if not refusal and _disk_refusal(spec, generous, folder):
        disk = _disk_bytes(plan, _solutions_per_puzzle(spec)) * share_left
        refusal = _disk_refusal(spec, disk, folder)
    if refusal:
        raise BuildError(refusal)


def _disk_refusal(spec: Spec, needed: float, folder: Path) -> str | None:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if needed <= (free := shutil.disk_usage(existing).free):
        return None
    depth = "--solutions one, " if spec.solutions == "all" else ""
    return (
        f"This build needs about {bytes_text(needed)} of disk, and {existing} has "
        f"{bytes_text(free)} free. Use {depth}a narrower range, fewer targets or another --out."
    )


def _memory_refusal(plan: Plan, jobs: int) -> str | None:
    if not jobs or (needed := _memory_bytes(plan, jobs)) <= _memory():
        return None
    fewer = "fewer --jobs, " if jobs > 1 else ""
    return (
        f"This build needs about {bytes_text(needed)} of memory, and there is "
        f"{bytes_text(_memory())}. Use {fewer}a narrower range or a smaller --size."
    )


def _disk_bytes(plan: Plan, per_puzzle: float) -> float:
    spec = plan.spec
    text = spec.size * (0.6 + 0.2 * len(str(deck_of(spec).values[-1])))
    puzzle = 0.2 + text * (1 - math.exp(-per_puzzle))
    if spec.solutions == "all":
        puzzle += per_puzzle * (text + 2.5)
    return 4000 * plan.shards + 2.5 * spec.hands + puzzle * spec.puzzles + _table_bytes(plan)


def _memory_bytes(plan: Plan, jobs: int) -> float:
    spec = plan.spec
    worker = _WORKER_BYTES + _TARGET_BYTES * len(spec.target_values)
    if spec.solutions == "all":
        # Nearly every expression that holds a 0 can be made worth 0, and each is looked at.
        zeros = any(target_index(spec, target) is not None for target in (-1, 0, 1))
        worker += (_ZERO_SEARCH_BYTES if zeros else _SEARCH_BYTES) / _GROWTH_PER_CARD ** (
            MAX_SIZE - spec.size
        )
    return _table_bytes(plan) + jobs * worker


def _table_bytes(plan: Plan) -> float:
    places = math.comb(len(deck_of(plan.spec).values) + plan.table_size, plan.table_size)
    nodes = plan.table_nodes * (_NODE_BYTES + _INDEX_BYTES * plan.searches)
    return nodes + _PLACE_BYTES * places if plan.compiled else 0


def _solutions_per_puzzle(spec: Spec) -> float:
    """From a seeded sample."""
    deck, chance, clock = deck_of(spec), random.Random(0), Clock(_SAMPLE_SECONDS)
    search = Search(spec.rules, clock=clock)
    solver = None if spec.rules.signed else Solver(spec.rules, clock=clock)
    counts: list[float] = []
    with suppress(TimeLimitError):
        while len(counts) < _SAMPLE_PUZZLES:
            hand, target = (
                deck.hand(chance.randrange(spec.hands)),
                chance.choice(spec.target_values),
            )
            cards, goal, scale = _cut_down(hand, target, spec, chance)
            found = solver.distinct(cards, goal) if solver else [search.solution(cards, goal)]
            counts.append(sum(map(bool, found)) * scale)
    return sum(counts) / max(len(counts), 1)


def _cut_down(
    hand: Hand, target: int, spec: Spec, chance: random.Random
) -> tuple[Hand, int, float]:
    """A puzzle that is small enough to solve at once, and what to multiply its solutions by."""
    kept = min(len(hand), _SAMPLE_CARDS)
    cards = tuple(sorted(chance.sample(hand, kept)))
    if abs(target) <= 1:
        return cards, target, 1
    # Fewer cards reach less far, and their values lie closer together.
    goal = max(round(abs(target) ** (kept / len(hand))), 2) * (1 if target > 0 else -1)
    growth = _GROWTH_PER_CARD * (len(set(hand)) / len(hand)) ** 1.5 * (len(spec.ops) / 4) ** 2
    return cards, goal, max(growth, 1) ** (len(hand) - kept) * goal / target


def _memory() -> int:
    """The machine's memory, or a container's share of it."""
    with suppress(OSError, ValueError):
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        return min(limit, psutil.virtual_memory().total)
    return psutil.virtual_memory().total
