"""What a worker is asked to do. The same tasks run in a local pool and on a Dask cluster."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import make24_engine
from make24_engine.builder.plan import Plan
from make24_engine.disk import write_atomically
from make24_engine.errors import BuildError, MemoryLimitError
from make24_engine.format.manifest import Part, shard_hands
from make24_engine.solve import GameSolver, write_tables


class Job(NamedTuple):
    """One run of a build."""

    plan: Plan
    hands_per_shard: int
    work: Path
    """Where finished shards wait. It outlasts the run."""
    scratch: Path
    """This run's own folder, for the tables."""
    identity: str
    """Marks the receipts of shards that may stand in one database."""
    is_local: bool
    """Whether each worker is a process that takes a task at a time, and ends with the build."""

    def hand_ids(self, shard: int) -> range:
        return shard_hands(self.plan.spec, self.hands_per_shard, shard)


def installed_version() -> str:
    return make24_engine.__version__


def check_worker(version: str, folder: str) -> None:
    """Its arguments are plain text, so that any version of make24 can read them."""
    if version != installed_version():
        raise BuildError(
            f"A worker has make24 {installed_version()}, and this is make24 {version}. "
            "Install the same version everywhere."
        )
    if not Path(folder).is_dir():
        raise BuildError(
            f"A worker cannot see {folder}. Give --out a folder that every worker shares, "
            "under the same path."
        )


def make_tables(job: Job, threads: int) -> None:
    assert job.plan.method
    try:
        write_tables(job.plan.spec, job.plan.method, job.scratch, threads)
    except MemoryLimitError:
        raise BuildError("The sub-hand tables are too large. Use a narrower range.") from None


def build_shard(job: Job, version: str, shard: int) -> list[Part]:
    """Solve a shard into the work folder, and leave a receipt that says it is complete."""
    from make24_engine.builder.shards import shard_rows, solver_for, write_shard

    check_worker(version, str(job.scratch))
    solver = (_kept_solver if job.is_local else solver_for)(job.plan, job.scratch)
    batches = shard_rows(solver, job.hand_ids(shard))
    parts = write_shard(batches, job.plan.spec.solutions, shard, job.work)
    receipt = json.dumps({"identity": job.identity, "parts": parts})
    write_atomically(job.work / "receipts" / f"{shard}.json", receipt)
    return parts


@cache
def _kept_solver(plan: Plan, tables: Path) -> GameSolver:
    """A new one would have to fetch its tables and arrays from the system again."""
    from make24_engine.builder.shards import solver_for

    return solver_for(plan, tables)
