"""What a build will take, and whether this machine has that much."""

import math
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple

from make24_engine.builder.plan import Plan, sample_hands
from make24_engine.errors import BuildError
from make24_engine.game.cards import Hand
from make24_engine.game.operators import magnitude
from make24_engine.kernels.driver.engine import NODE_BYTES
from make24_engine.sizes import bytes_text, machine_memory
from make24_engine.solve import loose_engine, solve_hands
from make24_engine.spec import MAX_SIZE, Spec, deck_of

_SAMPLE_HANDS, _SAMPLE_TARGETS, _SAMPLE_SECONDS, _LONGEST_HAND_SECONDS = 400, 2000, 0.8, 1.5
_GROWTH_PER_CARD = 20  # Of the number of solutions, where the cards all differ.

_WORKER_BYTES, _TARGET_BYTES = 150e6, 400
_SEARCH_BYTES = 300e6  # For the solutions of one hand of eight cards.
_START_SECONDS, _ROW_SECONDS = 0.7, 150e-9


class _Sample(NamedTuple):
    solutions_per_puzzle: float
    seconds_per_hand: float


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
    """Of wall time."""
    jobs: int
    refusal: str | None
    """Why this machine could not do it, and what to change."""


def estimate(plan: Plan, jobs: int, folder: Path, *, local: bool) -> Estimate:
    spec, jobs, (per_puzzle, per_hand) = plan.spec, min(jobs, plan.shards), _sample(plan)
    rows = spec.puzzles * (1 + per_puzzle * (spec.solutions == "all"))
    solving = (per_hand * spec.hands + _ROW_SECONDS * rows) / jobs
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
        seconds=round(
            _START_SECONDS + (plan.method.table_seconds if plan.method else 0) + solving, 1
        ),
        jobs=jobs,
        refusal=_memory_refusal(plan, jobs * local) or _disk_refusal(spec, disk, folder),
    )


def require_room(plan: Plan, local_jobs: int, folder: Path, share_left: float) -> None:
    """Refuse a build that cannot fit. A cluster's memory is its own affair."""
    spec, refusal = plan.spec, _memory_refusal(plan, local_jobs)
    # Sampling takes a moment, so a generous guess goes first.
    generous = _disk_bytes(
        plan, (_GROWTH_PER_CARD * (1 + 4 * spec.rules.signed)) ** (spec.size - 3.0)
    )
    if not refusal and _disk_refusal(spec, generous, folder):
        disk = _disk_bytes(plan, _sample(plan).solutions_per_puzzle) * share_left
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
    if not jobs or (needed := _memory_bytes(plan, jobs)) <= machine_memory():
        return None
    fewer = "fewer --jobs, " if jobs > 1 else ""
    return (
        f"This build needs about {bytes_text(needed)} of memory, and there is "
        f"{bytes_text(machine_memory())}. Use {fewer}a narrower range or a smaller --size."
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
        worker += _SEARCH_BYTES / _GROWTH_PER_CARD ** (MAX_SIZE - spec.size)
    tables = plan.method.nodes * NODE_BYTES if plan.method else 0
    # Windows charges a copy-on-write map in full to each process.
    shared = plan.method and plan.method.shared and os.name != "nt"
    return tables * (1 if shared else jobs) + jobs * worker


def _table_bytes(plan: Plan) -> float:
    return plan.method.nodes * NODE_BYTES if plan.method and plan.method.shared else 0


def _sample(plan: Plan) -> _Sample:
    """Solve some seeded hands, as the build would."""
    import numpy as np

    spec, method, start = plan.spec, plan.method, monotonic()
    every, step = spec.solutions == "all", -(-len(spec.target_values) // _SAMPLE_TARGETS)
    targets = np.array([spec.target_values[:: step * (1 + 40 * every * (spec.size > 5))]])
    share = targets.size / len(spec.target_values)

    def timed(hand: Hand, copies: int) -> tuple[float, float]:
        """The seconds, and the solutions a puzzle. A hand that takes too long loses a card."""
        engine = loose_engine(
            (tuple(map(magnitude, hand)), (min(hand),)), spec.target_values, spec.rules, every=every
        )
        if engine and method and len(hand) == spec.size:
            engine.set_table_sizes(method.whole_size, method.fraction_size)
        hands, before, counts = np.array([hand] * copies), process_time(), []
        for solved in solve_hands(
            hands, targets, spec.rules, engine, every=every, timeout=_LONGEST_HAND_SECONDS
        ):
            counts += solved.puzzles["n_solutions"].to_pylist()
        if None in counts and len(hand) > 1:
            seconds, solutions = timed(hand[1:], copies)
            return seconds * _GROWTH_PER_CARD, solutions * _GROWTH_PER_CARD**every
        return process_time() - before, sum(filter(None, counts)) / len(counts)

    results = []
    for hand in sample_hands(spec, _SAMPLE_HANDS):
        seconds, solutions = timed(hand, 1)
        if method and seconds < _LONGEST_HAND_SECONDS and (method.shared or seconds < 0.003):
            # A hand's further copies find its tables made, as they are when a deck shares them.
            copies = max(min(int(0.01 / max(seconds, 1e-5)), 2**16 // targets.size), 1)
            seconds = max(timed(hand, 1 + copies)[0] - seconds, 0) / copies
            seconds += 0 if method.shared else plan.seconds_per_hand * share / 2
        results.append((solutions, seconds / share))
        if monotonic() - start > _SAMPLE_SECONDS * (1 + 3 * (len(results) < 8)):
            break
    return _Sample(*(sum(each) / len(results) for each in zip(*results, strict=True)))
