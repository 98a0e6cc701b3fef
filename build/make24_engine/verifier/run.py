"""Shares the checks of a database out among workers."""

import random
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from make24_engine.builder.plan import python_seconds
from make24_engine.format.manifest import Manifest, shard_hands
from make24_engine.format.schema import COLUMNS
from make24_engine.progress import Progress
from make24_engine.verifier.shard import Fault, Shard
from make24_engine.workers import job_count, local_pool

_FEWEST_SAMPLED, _MOST_SAMPLED = 20, 2000
_SAMPLE_SECONDS, _TASK_SECONDS = 20, 5


def find_faults(
    folder: Path, manifest: Manifest, *, full: bool, seed: int, jobs: int | None, progress: Progress
) -> tuple[list[Fault], int]:
    """The faults, one a file at most, and how many puzzles were checked one by one."""
    shards = [shard._replace(full=full) for shard in shards_of(folder, manifest)]
    faults, checked = list(_strays(folder, manifest)), 0
    with local_pool(job_count(jobs)) as workers:
        with progress.bar(len(shards), "shards", delay=1) as bar:
            for _, found in workers.each(_check_shape, shards):
                faults += found
                bar.update()
        unsound = {fault.shard for fault in faults}
        batches = [
            (shards[index], rows)
            for index, rows in _batches(manifest, full=full, seed=seed)
            if index not in unsound
        ]
        with progress.bar(sum(len(rows) for _, rows in batches), "puzzles") as bar:
            for (_, rows), found in workers.each(_check_logic, batches):
                faults += found
                checked += len(rows)
                bar.update(len(rows))
    faults.sort(key=lambda fault: (fault.file, fault.problem))
    return [next(group) for _, group in groupby(faults, lambda fault: fault.file)], checked


def _check_shape(shard: Shard) -> list[Fault]:
    from make24_engine.verifier.shape import shape_faults

    return shape_faults(shard)


def _check_logic(batch: tuple[Shard, Sequence[int]]) -> list[Fault]:
    from make24_engine.verifier.logic import logic_faults

    return logic_faults(*batch)


def shards_of(folder: Path, manifest: Manifest) -> list[Shard]:
    spec = manifest.spec
    return [
        Shard(
            folder,
            spec,
            shard_hands(spec, manifest.hands_per_shard, index),
            {part.dataset: part for part in parts},
        )
        for index, parts in enumerate(zip(*map(manifest.parts_of, manifest.rows), strict=True))
    ]


def _strays(folder: Path, manifest: Manifest) -> Iterator[Fault]:
    """Views read only the listed files, but pandas and Polars would read these too."""
    listed = {part.path for part in manifest.parts}
    for dataset in COLUMNS:
        for path in folder.glob(f"{dataset}/[!._]*.parquet"):
            if (name := f"{dataset}/{path.name}") not in listed:
                yield Fault(name, "is not in the manifest: move it out of the database")


def _batches(manifest: Manifest, *, full: bool, seed: int) -> Iterator[tuple[int, Sequence[int]]]:
    """Shards, each with rows of its puzzles that take a few seconds to check."""
    spec, targets = manifest.spec, len(manifest.spec.target_values)
    per_shard = manifest.hands_per_shard * targets
    seconds = python_seconds(spec)
    count = min(max(int(_SAMPLE_SECONDS / seconds), _FEWEST_SAMPLED), _MOST_SAMPLED)
    step = min(max(int(_TASK_SECONDS / seconds), 1), _MOST_SAMPLED // 4)
    groups: Iterator[tuple[int, Sequence[int]]]
    if full or count >= spec.puzzles:
        step = max(step // targets, 1) * targets * (1 + spec.puzzles // 10**6)
        groups = enumerate(range(part.rows) for part in manifest.parts_of("puzzles"))
    else:
        sample = sorted(random.Random(seed).sample(range(spec.puzzles), count))
        groups = (
            (shard, [puzzle % per_shard for puzzle in puzzles])
            for shard, puzzles in groupby(sample, lambda puzzle: puzzle // per_shard)
        )
    for shard, rows in groups:
        for start in range(0, len(rows), step):
            yield shard, rows[start : start + step]
