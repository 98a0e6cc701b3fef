"""Shares the checks of a database out among workers."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from make24_engine.format.manifest import Manifest, shard_hands
from make24_engine.format.schema import COLUMNS, results_version
from make24_engine.progress import Progress
from make24_engine.spec import Spec, python_seconds
from make24_engine.verifier.shard import Fault, Shard
from make24_engine.workers import Workers, job_count, local_pool

ShardRows: TypeAlias = tuple[Shard, Sequence[int]]
"""Some rows of a shard's puzzles."""

_FEWEST_SAMPLED, _MOST_SAMPLED, _MOST_SAMPLED_LISTS = 20, 2000, 5000
_SAMPLE_SECONDS, _TASK_SECONDS = 20, 5
_MOST_IN_A_TASK = 500
_TASKS_A_WORKER = 4


@dataclass(frozen=True, kw_only=True)
class VerifyRequest:
    """What to check, how far and how."""

    folder: Path
    full: bool
    seed: int
    jobs: int | None
    progress: Progress


def find_faults(request: VerifyRequest, manifest: Manifest) -> tuple[list[Fault], int]:
    """The faults, one a file at most, and how many puzzles were checked one by one."""
    folder, seed, progress = request.folder, request.seed, request.progress
    spec, shards = manifest.spec, shards_of(folder, manifest)
    faults = list(_strays(folder, manifest))
    with local_pool(job_count(request.jobs), "make24_engine.verifier.logic") as workers:
        with progress.bar(len(shards), "shards", delay=1) as bar:
            for _, found in workers.each(_check_shape, shards):
                faults += found
                bar.update()
        unsound = {fault.shard for fault in faults}

        def check(
            task: Callable[[ShardRows], list[Fault]], batches: Iterator[ShardRows], unit: str
        ) -> int:
            sound = [(shard, rows) for shard, rows in batches if shard.number not in unsound]
            count = sum(len(rows) for _, rows in sound)
            with progress.bar(count, unit) as bar:
                for (_, rows), found in workers.each(task, sound):
                    faults.extend(found)
                    bar.update(len(rows))
            return count

        if not request.full:
            checked = check(_check_sample, _sample(spec, shards, _MOST_SAMPLED, seed), "puzzles")
        else:
            checked = check(_prove, _everything(spec, shards, workers), "puzzles")
            if spec.solutions == "all":
                check(_check_sample, _sample(spec, shards, _MOST_SAMPLED_LISTS, seed), "lists")
    faults.sort(key=lambda fault: (fault.file, fault.problem))
    return [next(group) for _, group in groupby(faults, lambda fault: fault.file)], checked


# These run in the workers, which alone need Arrow and NumPy.


def _check_shape(shard: Shard) -> list[Fault]:
    from make24_engine.verifier.shape import shape_faults

    return shape_faults(shard)


def _check_sample(batch: ShardRows) -> list[Fault]:
    from make24_engine.verifier.logic import sample_faults

    return sample_faults(*batch)


def _prove(batch: ShardRows) -> list[Fault]:
    from make24_engine.verifier.logic import proof_faults

    return proof_faults(*batch)


def shards_of(folder: Path, manifest: Manifest) -> list[Shard]:
    spec = manifest.spec
    return [
        Shard(
            folder,
            spec,
            shard_hands(spec, manifest.hands_per_shard, index),
            {part.dataset: part for part in parts},
            manifest.results_version == results_version(spec),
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


def _everything(spec: Spec, shards: list[Shard], workers: Workers) -> Iterator[ShardRows]:
    """Whole hands. Where shards are few, they are cut up so that every worker has its share."""
    targets = len(spec.target_values)
    pieces = math.ceil(_TASKS_A_WORKER * workers.slots / len(shards))
    for shard in shards:
        rows = range(len(shard.hand_ids) * targets)
        step = math.ceil(len(shard.hand_ids) / pieces) * targets
        for start in rows[::step]:
            yield shard, rows[start : start + step]


def _sample(spec: Spec, shards: list[Shard], most: int, seed: int) -> Iterator[ShardRows]:
    """As many puzzles as Python can solve in a short while, a few seconds' worth at a time."""
    per_shard, seconds = len(shards[0].hand_ids) * len(spec.target_values), python_seconds(spec)
    count = min(max(int(_SAMPLE_SECONDS / seconds), _FEWEST_SAMPLED), most, spec.puzzles)
    step = min(max(int(_TASK_SECONDS / seconds), 1), _MOST_IN_A_TASK)
    sample = sorted(random.Random(seed).sample(range(spec.puzzles), count))
    for number, puzzles in groupby(sample, lambda puzzle: puzzle // per_shard):
        rows = [puzzle % per_shard for puzzle in puzzles]
        for start in range(0, len(rows), step):
            yield shards[number], rows[start : start + step]
