"""What a build will take, and whether this machine has that much."""

import math
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from time import monotonic, process_time
from typing import NamedTuple

from make24_engine.builder.plan import Plan, make_plan
from make24_engine.errors import BuildError
from make24_engine.game.cards import Hand
from make24_engine.machine import machine_memory
from make24_engine.sizes import bytes_text
from make24_engine.solve import GameSolver
from make24_engine.spec import MAX_SIZE, Spec, deck_of

_FEWEST_HANDS, _MOST_HANDS, _MOST_TARGETS = 8, 400, 2000
_SAMPLE_SECONDS, _LONGEST_SAMPLE_SECONDS, _LONGEST_HAND_SECONDS = 0.8, 3.2, 1.5
_TIMEABLE_SECONDS = 0.01
_SPARSE_STEP = 41
"""Where each target has thousands of solutions, few are tried. A prime favours no multiples."""
_GROWTH_PER_CARD = 20  # Of the number of solutions, where the cards all differ.

_WORKER_BYTES, _TARGET_BYTES = 150e6, 400
_SEARCH_BYTES = 300e6  # For the solutions of one hand of eight cards.
_START_SECONDS, _ROW_SECONDS = 0.7, 150e-9


class _Trial(NamedTuple):
    """What came of solving some hands."""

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
    spec, jobs, trial = plan.spec, min(jobs, plan.shards), _trial(plan)
    solutions = None
    if spec.solutions == "all":
        solutions = round(trial.solutions_per_puzzle * spec.puzzles)
    rows = spec.puzzles + (solutions or 0)
    solving = (trial.seconds_per_hand * spec.hands + _ROW_SECONDS * rows) / jobs
    filling = plan.filling_seconds if plan.shares_tables else 0
    disk = _disk_bytes(plan, trial.solutions_per_puzzle)
    return Estimate(
        spec=spec,
        path=folder,
        hands=spec.hands,
        puzzles=spec.puzzles,
        shards=plan.shards,
        solutions=solutions,
        disk_bytes=round(disk),
        memory_bytes=round(_memory_bytes(plan, jobs)),
        seconds=round(_START_SECONDS + filling + solving, 1),
        jobs=jobs,
        refusal=_memory_refusal(plan, jobs if local else 0) or _disk_refusal(spec, disk, folder),
    )


def require_room(plan: Plan, local_jobs: int, folder: Path, share_left: float) -> None:
    """Refuse a build that cannot fit. A cluster's memory is its own affair."""
    spec, refusal = plan.spec, _memory_refusal(plan, local_jobs)
    # Sampling takes a moment, so a generous guess goes first.
    growth = 5 * _GROWTH_PER_CARD if spec.rules.signed else _GROWTH_PER_CARD
    generous = _disk_bytes(plan, growth ** (spec.size - 3.0))
    if not refusal and _disk_refusal(spec, generous, folder):
        disk = _disk_bytes(plan, _trial(plan).solutions_per_puzzle) * share_left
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
    """For so many solutions a puzzle. The figures are bytes, fitted to real builds."""
    spec = plan.spec
    text = spec.size * (0.6 + 0.2 * len(str(deck_of(spec).values[-1])))
    puzzle = 0.2 + text * (1 - math.exp(-per_puzzle))
    if spec.solutions == "all":
        puzzle += per_puzzle * (text + 2.5)
    tables = plan.table_bytes if plan.shares_tables else 0
    return 4000 * plan.shards + 2.5 * spec.hands + puzzle * spec.puzzles + tables


def _memory_bytes(plan: Plan, jobs: int) -> float:
    spec = plan.spec
    worker = _WORKER_BYTES + _TARGET_BYTES * len(spec.target_values)
    if spec.solutions == "all":
        worker += _SEARCH_BYTES / _GROWTH_PER_CARD ** (MAX_SIZE - spec.size)
    # Windows charges a copy-on-write map in full to each process.
    copies_of_tables = 1 if plan.shares_tables and os.name != "nt" else jobs
    return copies_of_tables * plan.table_bytes + jobs * worker


def _trial(plan: Plan) -> _Trial:
    """Solve some seeded hands, as the build would. If one takes too long, try a card fewer."""
    spec, start, trials = plan.spec, monotonic(), []
    for hand in deck_of(spec).sample(_MOST_HANDS):
        if (trial := _trial_of(hand, plan)) is None:
            solutions, seconds = _trial(make_plan(replace(spec, size=spec.size - 1)))
            if spec.solutions == "all":
                solutions *= _GROWTH_PER_CARD
            return _Trial(solutions, seconds * _GROWTH_PER_CARD)
        trials.append(trial)
        patience = _SAMPLE_SECONDS if len(trials) >= _FEWEST_HANDS else _LONGEST_SAMPLE_SECONDS
        if monotonic() - start > patience:
            break
    return _Trial(*map(fmean, zip(*trials, strict=True)))


def _trial_of(hand: Hand, plan: Plan) -> _Trial | None:
    """None if it takes too long."""
    import numpy as np

    spec = plan.spec
    step = math.ceil(len(spec.target_values) / _MOST_TARGETS)
    if spec.solutions == "all" and spec.size > 5:
        step *= _SPARSE_STEP
    targets = np.array([spec.target_values[::step]])
    timeout = _LONGEST_HAND_SECONDS if spec.size > 1 else None

    def solve(copies: int) -> tuple[float, list[int | None]]:
        hands, before, counts = np.array([deck_of(spec).indexes(hand)] * copies), process_time(), []
        for solved in GameSolver(spec, plan.method).solve(hands, targets, timeout=timeout):
            counts += solved.puzzles["n_solutions"][: targets.size].to_pylist()
        return process_time() - before, counts

    seconds, counts = solve(1)
    if None in counts:
        return None
    if plan.method and (plan.shares_tables or seconds < _TIMEABLE_SECONDS):
        # A hand's further copies find its tables made, as they are when a deck shares them.
        copies = max(min(int(_TIMEABLE_SECONDS / max(seconds, 1e-5)), 2**16 // targets.size), 1)
        seconds = max(solve(1 + copies)[0] - seconds, 0) / copies
        if not plan.shares_tables:
            seconds += plan.filling_seconds
    solutions = fmean(count or 0 for count in counts)
    return _Trial(solutions, seconds * len(spec.target_values) / targets.size)
