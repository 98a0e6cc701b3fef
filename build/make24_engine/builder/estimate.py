"""What a build will take, and whether this machine has that much."""

import math
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from make24_engine.builder.plan import Plan
from make24_engine.builder.trial import GROWTH_PER_CARD, try_out
from make24_engine.errors import BuildError
from make24_engine.machine import machine_memory
from make24_engine.sizes import bytes_text
from make24_engine.spec import MAX_SIZE, Spec, deck_of
from make24_engine.workers import job_count

_WORKER_BYTES, _TARGET_BYTES = 150e6, 400
_SEARCH_BYTES = 300e6  # For the solutions of one hand of eight cards.
_START_SECONDS = 0.4  # For Python, its imports and the workers.
_FILE_BYTES = 2000


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What a build would take. Hands, puzzles and shards are exact; the rest is rough."""

    spec: Spec
    path: Path
    hands: int
    puzzles: int
    shards: int
    solutions: int | None
    """Rows of the `solutions` view, or None unless the depth is `all`."""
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
    spec, jobs = plan.spec, min(jobs, plan.shards)
    filling_seconds, shards = try_out(plan)
    cores = min(jobs, job_count(None)) if local else jobs
    disk = shards.bytes + _table_file_bytes(plan)
    return Estimate(
        spec=spec,
        path=folder,
        hands=spec.hands,
        puzzles=spec.puzzles,
        shards=plan.shards,
        solutions=round(shards.solutions) if spec.solutions == "all" else None,
        disk_bytes=round(disk),
        memory_bytes=round(_memory_bytes(plan, jobs)),
        seconds=round(_START_SECONDS + (filling_seconds + shards.seconds) / cores, 1),
        jobs=jobs,
        refusal=_memory_refusal(plan, jobs if local else 0) or _disk_refusal(spec, disk, folder),
    )


def require_room(plan: Plan, local_jobs: int, folder: Path, share_left: float) -> None:
    """Refuse a build that cannot fit. A cluster's memory is its own affair."""
    spec, refusal = plan.spec, _memory_refusal(plan, local_jobs)
    # A trial takes seconds, so a generous guess goes first.
    if not refusal and _disk_refusal(spec, _generous_disk_bytes(plan), folder):
        disk = try_out(plan).shards.bytes * share_left + _table_file_bytes(plan)
        refusal = _disk_refusal(spec, disk, folder)
    if refusal:
        raise BuildError(refusal)


def _disk_refusal(spec: Spec, needed: float, folder: Path) -> str | None:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if needed <= (free := shutil.disk_usage(existing).free):
        return None
    depth = {"all": "--solutions one, ", "one": "--solutions none, ", "none": ""}[spec.solutions]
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


def _generous_disk_bytes(plan: Plan) -> float:
    """As if text shrank only to half, and every puzzle were rich in solutions."""
    spec = plan.spec
    text = spec.size * (2 + len(str(deck_of(spec).values[-1]))) / 2
    growth = 5 * GROWTH_PER_CARD if spec.rules.signed else GROWTH_PER_CARD
    solutions = {"none": 0, "one": 1, "all": 1 + math.pow(growth, spec.size - 3)}[spec.solutions]
    rows = spec.hands * text + spec.puzzles * (1 + solutions * text)
    return rows + 3 * _FILE_BYTES * plan.shards + _table_file_bytes(plan)


def _table_file_bytes(plan: Plan) -> float:
    return plan.table_bytes if plan.shares_tables else 0


def _memory_bytes(plan: Plan, jobs: int) -> float:
    spec = plan.spec
    worker = _WORKER_BYTES + _TARGET_BYTES * len(spec.target_values)
    if spec.solutions == "all":
        worker += _SEARCH_BYTES / GROWTH_PER_CARD ** (MAX_SIZE - spec.size)
    # Windows charges a copy-on-write map in full to each process.
    copies_of_tables = 1 if plan.shares_tables and os.name != "nt" else jobs
    return copies_of_tables * plan.table_bytes + jobs * worker
