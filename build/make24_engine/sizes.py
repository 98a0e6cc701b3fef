"""What this machine has, and sizes and counts for people to read."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
_MOST_THREADS = 16


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "hand"), counted(1820, "hand")
    ('1 hand', '1,820 hands')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def bytes_text(count: float) -> str:
    """
    >>> bytes_text(950), bytes_text(61_500_000)
    ('950 B', '61.5 MB')
    """
    units = ("B", "kB", "MB", "GB", "TB", "PB")
    power = min(int(math.log10(max(count * 1.0005, 1))) // 3, len(units) - 1)
    return f"{count / 1000**power:.3g} {units[power]}"


def machine_memory() -> int:
    """The machine's memory, or a container's share of it under either version of cgroups."""
    if hasattr(os, "sysconf"):
        limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    else:
        import psutil

        limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int((CGROUPS / name).read_text()))
    return min(limits)


def core_count() -> int:
    """How many threads are worth starting."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_THREADS)
