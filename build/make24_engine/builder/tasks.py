"""What a worker is asked to do. The same tasks run in a local pool and on a Dask cluster."""

import gc
import json
from pathlib import Path
from typing import NamedTuple

import make24_engine
from make24_engine.builder.disk import write_atomically
from make24_engine.builder.plan import Plan
from make24_engine.errors import BuildError
from make24_engine.format.manifest import Part, shard_hands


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


def load(compile: bool) -> bool:
    """Load the kernels, and say whether that could be done."""
    # Numba makes a great many lasting objects, and looking them over doubles its start-up.
    if not compile:
        gc.disable()
    from make24_engine.builder.kernel_rows import load_kernels
    from make24_engine.kernels.jit import NotCompiledError

    try:
        load_kernels(compile=compile)
    except NotCompiledError:
        return False
    finally:
        gc.freeze()
        gc.enable()
    return True


def make_tables(job: Job) -> None:
    from make24_engine.builder.table_files import write_tables

    write_tables(job.plan, job.scratch)


def build_shard(job: Job, version: str, shard: int) -> list[Part]:
    """Solve a shard into the work folder, and leave a receipt that says it is complete."""
    from make24_engine.builder.parquet import write_shard

    check_worker(version, str(job.scratch))
    if job.plan.compiled:
        from make24_engine.builder.kernel_rows import KernelRows

        batches = KernelRows(job.plan, job.scratch).batches(job.hand_ids(shard))
    else:
        from make24_engine.builder.python_rows import python_batches

        batches = python_batches(job.plan, job.hand_ids(shard))
    parts = write_shard(batches, job.plan.spec.solutions, shard, job.work)
    receipt = json.dumps({"identity": job.identity, "parts": parts})
    write_atomically(job.work / "receipts" / f"{shard}.json", receipt)
    return parts
