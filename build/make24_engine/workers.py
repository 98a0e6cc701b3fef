"""Runs tasks in other processes. `builder.cluster` puts a Dask cluster behind the same class."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

import loky
import psutil

from make24_engine.errors import BuildError, InputError
from make24_engine.game.cards import integer_option
from make24_engine.machine import allowed_cores
from make24_engine.slowness import NoKernelsWarning, slow_without_kernels

TaskInput = TypeVar("TaskInput")
Outcome = TypeVar("Outcome")

MAX_JOBS = 1024

# Each worker has one core. Threads that these libraries start at import would only spin.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Workers:
    """Runs tasks on an executor that has `slots` places for them."""

    def __init__(self, executor: Executor, slots: int, threads: int = 1) -> None:
        self.slots = slots
        self.threads = threads
        """How many a task may use while no other runs."""
        self._executor = executor

    def call(self, task: Callable[..., Outcome], *arguments: Any) -> Outcome:
        return self.result(self.submit(task, *arguments))

    def each(
        self, task: Callable[[TaskInput], Outcome], items: Iterable[TaskInput]
    ) -> Iterator[tuple[TaskInput, Outcome]]:
        """Each item with its result, as they finish. Only a few tasks are queued at a time."""
        waiting = iter(items)
        running: dict[Future[Outcome], TaskInput] = {}
        while True:
            # A cluster that has lost workers has fewer slots than it had.
            for item in islice(waiting, max(2 * self.slots + 1 - len(running), 0)):
                running[self.submit(task, item)] = item
            if not running:
                return
            for future in self._finished(running):
                yield running.pop(future), future.result()

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Future[Outcome]:
        with _interrupts_held():
            return self._executor.submit(task, *arguments)

    def result(self, future: Future[Outcome]) -> Outcome:
        return self._finished([future]).pop().result()

    def check(self) -> None:
        """Raise if tasks can no longer finish. A local pool fails its tasks by itself."""

    @slow_without_kernels()
    def _finished(self, futures: Iterable[Future[Outcome]]) -> set[Future[Outcome]]:
        while not (done := wait(futures, timeout=0.5, return_when=FIRST_COMPLETED).done):
            self.check()
        return done


def job_count(jobs: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if jobs is None:
        # Loky knows how many workers Windows can wait on, but not that cgroups nest.
        return min(int(loky.cpu_count()), allowed_cores())
    if not 1 <= (count := integer_option(jobs, "--jobs")) <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {count}.")
    return count


@contextmanager
def local_pool(jobs: int, needed: str | None = None) -> Iterator[Workers]:
    """Unlike multiprocessing, loky does not run the caller's script again in each worker.

    Where it is safe to fork, the module that they have `needed` is loaded once for them all.
    """
    start: dict[str, Any] = {"env": _ONE_THREAD}
    if needed and _is_alone():
        import_module(needed)
        start = {"context": multiprocessing.get_context("fork")}
    executor = loky.ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(),), **start)
    try:
        with warnings.catch_warnings():
            # Loky replaces a worker that has grown. No task is lost.
            warnings.filterwarnings("ignore", "A worker .* while some jobs")
            yield Workers(executor, jobs, threads=min(jobs, allowed_cores()))
    except loky.BrokenProcessPool:
        raise BuildError(
            "A worker process died, perhaps for want of memory. Run the same command again, "
            "with fewer --jobs if need be: a build resumes from its finished shards."
        ) from None
    finally:
        executor.shutdown(kill_workers=True)


def _is_alone() -> bool:
    """Whether this process has one thread, counting those that libraries start."""
    return sys.platform == "linux" and psutil.Process().num_threads() == 1


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when the parent does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # The parent says it for them all.
    warnings.simplefilter("ignore", NoKernelsWarning)
    # Most of what a worker makes lasts, so looking for garbage often would only slow its start.
    gc.set_threshold(100_000)

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker started in here cannot be hit by Ctrl-C before it has set itself to ignore it."""
    if sys.platform == "win32":
        # Windows cannot hold it back, but a new process ignores it if its parent does.
        ignore_ctrl_c = partial(ctypes.windll.kernel32.SetConsoleCtrlHandler, None)
        ignore_ctrl_c(True)
        try:
            yield
        finally:
            ignore_ctrl_c(False)
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
