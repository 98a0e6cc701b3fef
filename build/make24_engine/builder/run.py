"""A build from start to finish."""

import errno
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from make24_engine import __version__
from make24_engine.builder import tasks
from make24_engine.builder.estimate import require_room
from make24_engine.builder.folder import OutputFolder
from make24_engine.builder.plan import make_plan
from make24_engine.errors import BuildError
from make24_engine.format.manifest import Manifest, Part, shard_count, unfinished_spec
from make24_engine.format.schema import format_of, results_version
from make24_engine.progress import Progress
from make24_engine.solve import NO_KERNELS, has_kernels
from make24_engine.spec import Spec
from make24_engine.workers import Workers, job_count, local_pool

_LONG_SECONDS = 5


def build(
    spec: Spec,
    folder: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    damaged: Collection[int] | None = None,
    progress: Progress,
) -> bool:
    """Make `folder` a whole database of `spec`, and say whether that took any work.

    What is there already is kept, but for the shards that are `damaged` or plainly incomplete.
    """
    output, jobs = OutputFolder(folder, spec), job_count(jobs)
    with _disk_errors(folder):
        reusable = output.reusable_manifest(force=force)
        # A finished database is not even locked, so it may stand on a read-only disk.
        tidy = damaged is None and unfinished_spec(folder) != spec
        if reusable and tidy and not any(part.fault(folder, deep=False) for part in reusable.parts):
            return False
        with output.locked():
            if not force:
                output.require_no_other_build()
            _build(
                output,
                spec,
                output.reusable_manifest(force=force),
                damaged or (),
                jobs,
                scheduler,
                progress,
            )
    return True


def _build(
    output: OutputFolder,
    spec: Spec,
    reusable: Manifest | None,
    damaged: Collection[int],
    jobs: int,
    scheduler: str | None,
    progress: Progress,
) -> None:
    plan = make_plan(spec)
    hands_per_shard = reusable.hands_per_shard if reusable else plan.hands_per_shard
    identity, shards = output.identity(hands_per_shard), shard_count(spec, hands_per_shard)
    resumed = output.finished_shards(identity)
    finished = _sound_shards(reusable, output.path, damaged) | resumed
    wanted = [shard for shard in range(shards) if shard not in finished]
    jobs = min(jobs, len(wanted))
    require_room(plan, 0 if scheduler else jobs, output.path, len(wanted) / shards)
    if not has_kernels() and plan.seconds > _LONG_SECONDS:
        progress.say(NO_KERNELS)
    if finished:
        progress.say(f"Resuming: {len(finished):,} of {shards:,} shards are finished.")
    with output.scratch(identity, chain.from_iterable(resumed.values())) as scratch:
        if wanted:
            job = tasks.Job(plan, hands_per_shard, output.work, scratch, identity)
            with _workers(jobs, scheduler, scratch) as workers:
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
        workers.call(tasks.make_tables, job)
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
