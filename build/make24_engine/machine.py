"""How much of this machine the process may use.

Containers, Slurm and systemd set limits through cgroups. These nest, and the least limit on the
way from the process's own group up to the root is the one that holds.
"""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
_MOST_THREADS = 16


def machine_memory() -> int:
    """The machine's memory in bytes, or this process's share of it."""
    if sys.platform == "win32":
        import psutil

        limits = [psutil.virtual_memory().total]
    else:
        limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for group in _cgroups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            # A group with no limit has no such file, or the word "max" in it.
            with suppress(OSError, ValueError):
                limits.append(int((group / name).read_text()))
    return min(limits)


def allowed_cores() -> int:
    """The cores that this process may run on, or fewer if its share of their time is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    for group in _cgroups("cpu"):
        with suppress(OSError, ValueError):
            quota, period = _time_allowed(group)
            if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def core_count() -> int:
    """How many threads are worth starting."""
    return min(allowed_cores(), _MOST_THREADS)


def _time_allowed(group: Path) -> tuple[int, int]:
    """How many microseconds a group may run, in how many."""
    if (group / "cpu.max").exists():
        quota, period = (group / "cpu.max").read_text().split()
    else:
        quota = (group / "cpu.cfs_quota_us").read_text()
        period = (group / "cpu.cfs_period_us").read_text()
    return int(quota), int(period)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's groups, and of all those above them."""
    try:
        lines = os.fsdecode(OWN_CGROUPS.read_bytes()).splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        # Version 2 names no controllers, as it has one tree for all. Version 1 has a tree for each.
        if not controllers or controller in controllers.split(","):
            root = CGROUPS / controller if controllers else CGROUPS
            own = PurePosixPath(name.lstrip("/"))
            yield from (root / group for group in (own, *own.parents))
