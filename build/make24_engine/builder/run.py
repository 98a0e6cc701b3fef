"""A build from start to finish."""

import errno
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from make24_engine import __version__
from make24_engine.builder import tasks
from make24_engine.builder.estimate import Estimate, estimate, require_room
from make24_engine.builder.folder import OutputFolder
from make24_engine.builder.plan import make_plan
from make24_engine.errors import BuildError
from make24_engine.format.manifest import Manifest, Part, shard_count, unfinished_spec
from make24_engine.format.schema import format_of, results_version
from make24_engine.progress import Progress
from make24_engine.spec import Spec
from make24_engine.workers import Workers, job_count, local_pool


@dataclass(frozen=True, kw_only=True)
class BuildRequest:
    """What to build, where and how."""

    spec: Spec
    folder: Path
    progress: Progress
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False
    damaged: frozenset[int] = frozenset()
    """The shards to build again, in a repair."""


def write_database(request: BuildRequest) -> bool:
    """Make the folder a finished database of the spec, and say whether that took any work.

    What is there already is kept, but for the shards that are damaged or plainly incomplete.
    """
    spec, folder = request.spec, request.folder
    output, jobs = OutputFolder(folder, spec), job_count(request.jobs)
    with _disk_errors(folder):
        # A finished database is not even locked, so it may stand on a read-only disk.
        if _is_finished(request, output):
            return False
        with output.locked():
            if not request.force:
                output.require_no_other_build()
            _build(request, output, jobs)
    return True


def estimate_database(request: BuildRequest) -> Estimate:
    """What `write_database` would take. Nothing is written."""
    plan, output = make_plan(request.spec), OutputFolder(request.folder, request.spec)
    is_local = request.scheduler is None
    planned = estimate(plan, job_count(request.jobs), request.folder, local=is_local)
    try:
        if not (_is_finished(request, output) or request.force):
            output.require_no_other_build()
    except BuildError as error:
        return replace(planned, refusal=str(error))
    return planned


def _is_finished(request: BuildRequest, output: OutputFolder) -> bool:
    reusable = output.reusable_manifest(force=request.force)
    if reusable is None or request.damaged or unfinished_spec(request.folder) == request.spec:
        return False
    return not any(part.fault(request.folder, deep=False) for part in reusable.parts)


def _build(request: BuildRequest, output: OutputFolder, jobs: int) -> None:
    spec, progress = request.spec, request.progress
    plan, reusable = make_plan(spec), output.reusable_manifest(force=request.force)
    hands_per_shard = reusable.hands_per_shard if reusable else plan.hands_per_shard
    identity, shards = output.identity(hands_per_shard), shard_count(spec, hands_per_shard)
    resumed = output.finished_shards(identity)
    finished = _sound_shards(reusable, output.path, request.damaged) | resumed
    wanted = [shard for shard in range(shards) if shard not in finished]
    jobs = min(jobs, len(wanted))
    require_room(plan, 0 if request.scheduler else jobs, output.path, len(wanted) / shards)
    if finished:
        progress.say(f"Resuming: {len(finished):,} of {shards:,} shards are finished.")
    with output.scratch(identity, chain.from_iterable(resumed.values())) as scratch:
        if wanted:
            is_local = request.scheduler is None
            job = tasks.Job(plan, hands_per_shard, output.work, scratch, identity, is_local)
            with _workers(jobs, request.scheduler, scratch) as workers:
                finished |= _solve(job, wanted, workers, progress)
    parts = sorted(chain.from_iterable(finished.values()), key=lambda p: (p.dataset, p.shard))
    output.publish(
        Manifest(results_version(spec), spec, hands_per_shard, tuple(parts), format_of(spec))
    )


def _sound_shards(
    reusable: Manifest | None, folder: Path, damaged: Collection[int]
) -> dict[int, list[Part]]:
    parts = reusable.parts if reusable else ()
    unsound = {*damaged, *(part.shard for part in parts if part.fault(folder, deep=False))}
    shards: dict[int, list[Part]] = {}
    for part in parts:
        if part.shard not in unsound:
            shards.setdefault(part.shard, []).append(part)
    return shards


def _workers(jobs: int, scheduler: str | None, scratch: Path) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return local_pool(jobs, "make24_engine.builder.shards")
    from make24_engine.builder.cluster import cluster

    return cluster(scheduler, scratch)


def _solve(
    job: tasks.Job, shards: list[int], workers: Workers, progress: Progress
) -> dict[int, list[Part]]:
    if job.plan.shares_tables:
        workers.call(tasks.make_tables, job, workers.threads)
    spec, finished = job.plan.spec, {}
    targets = len(spec.target_values)
    done = spec.puzzles - targets * sum(len(job.hand_ids(shard)) for shard in shards)
    with progress.bar(spec.puzzles, "puzzles", done=done) as bar:
        for shard, parts in workers.each(partial(tasks.build_shard, job, __version__), shards):
            finished[shard] = parts
            bar.update(targets * len(job.hand_ids(shard)))
    return finished


@contextmanager
def _disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise BuildError(
                f"The disk is full at {folder} ({error.strerror}). Free some space, then run the "
                "same command again: a build resumes from its finished shards."
            ) from None
        raise BuildError(
            f"Cannot write {error.filename or folder}: {error.strerror or error}. "
            "Build elsewhere, with --out or MAKE24_DATA."
        ) from None
