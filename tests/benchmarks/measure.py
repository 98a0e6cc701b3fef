"""Times a command as a whole process, with everything that it starts."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: int
    output: str


def measure(command, *, watch=True, **options):
    """A watched command has its memory sampled, which would disturb a very short one."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        before, started = children_cpu(), time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err, **options)
        watcher = Watcher(process.pid)
        if watch:
            watcher.start()
        status, wall = process.wait(), time.perf_counter() - started
        watcher.done.set()
        out.seek(0)
        err.seek(0)
        if status not in (0, 1):
            raise SystemExit(f"{command} ended with {status}:\n{err.read().decode()}")
        cpu = max(children_cpu() - before, sum(watcher.cpu.values()))
        return Cost(wall, cpu, watcher.peak, out.read().decode())


def typical(costs):
    """The median time of several runs, and their highest memory."""
    wall, cpu, memory, output = zip(*costs, strict=True)
    return Cost(median(wall), median(cpu), max(memory), output[-1])


def children_cpu():
    try:
        import resource
    except ImportError:
        return sum(os.times()[2:4])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Watcher(threading.Thread):
    def __init__(self, pid):
        super().__init__(daemon=True)
        self.pid, self.peak, self.cpu, self.done = pid, 0, {}, threading.Event()

    def run(self):
        while not self.done.wait(0.25):
            with suppress(psutil.Error):
                parent, total = psutil.Process(self.pid), 0
                for process in (parent, *parent.children(recursive=True)):
                    # PSS counts a page that several processes share once in all.
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.rss)
                    self.cpu[process.pid] = sum(process.cpu_times()[:2])
                self.peak = max(self.peak, total)
