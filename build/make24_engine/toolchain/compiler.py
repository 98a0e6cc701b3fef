"""Makes the libraries of kernels: it translates them once, then compiles and links for each."""

import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from make24_engine.library import library_path
from make24_engine.machine import core_count
from make24_engine.toolchain.linking import link
from make24_engine.toolchain.machine_code import VARIANTS, object_code
from make24_engine.toolchain.platforms import Platform
from make24_engine.toolchain.translation import translate

_CACHE = Path(__file__).parents[3] / ".kernels"
# A machine with many cores need not have the memory for a compiler on each.
_MOST_PROCESSES = 4


def cached_library(platform: Platform) -> Path:
    """Where the library for today's source is kept, once it has been compiled."""
    return _CACHE / platform.tag / library_path().name


def compile_libraries(platforms: Sequence[Platform]) -> None:
    """Put in the cache those that it lacks, in place of any stale ones."""
    missing = [each for each in platforms if not cached_library(each).exists()]
    if not missing:
        return
    for platform, objects in _objects_for(missing).items():
        library = cached_library(platform)
        shutil.rmtree(library.parent, ignore_errors=True)
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
            link(objects, platform, Path(scratch), library.name)
            Path(scratch, library.name).replace(library)


def _objects_for(platforms: list[Platform]) -> dict[Platform, list[bytes]]:
    """For each platform, the machine code of each kind of number and each variant."""
    processes = min(core_count(), _MOST_PROCESSES)
    with ProcessPoolExecutor(processes, get_context("spawn"), max_tasks_per_child=1) as pool:
        translations = [pool.submit(translate, wide) for wide in (False, True)]
        tasks: dict[Platform, list[Future[bytes]]] = {platform: [] for platform in platforms}
        for translation in translations:
            for platform in platforms:
                for variant in VARIANTS[platform.architecture]:
                    task = pool.submit(object_code, translation.result(), platform, variant)
                    tasks[platform].append(task)
        return {platform: [task.result() for task in tasks[platform]] for platform in platforms}
