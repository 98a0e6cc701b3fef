"""Builds on a real Dask scheduler and workers, all on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest
from distributed import Client

from commands import error_of, run
from processes import LONG_BUILD, LONG_FLAGS, file_names, receipts, started, wait_until

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list


@contextmanager
def cluster(folder, workers=2, *worker_flags):
    contact = folder / "scheduler.json"
    env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    dask = {"program": [sys.executable, "-m", "dask"], "env": env, **QUIET}
    with ExitStack() as stack:
        flags = [*LOCAL, "--port", 0, "--scheduler-file", contact]
        scheduler = stack.enter_context(started("scheduler", *flags, **dask))
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        flags = [address, *LOCAL, "--nthreads", 1, "--no-nanny", *worker_flags]
        running = [stack.enter_context(started("worker", *flags, **dask)) for _ in range(workers)]
        if workers:
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=120)
        yield Cluster(address, scheduler, running)


def building(out, on):
    return started("build", *LONG_FLAGS, "--out", out, "--scheduler", on.address)


@pytest.mark.slow
def test_a_worker_killed_on_the_way_changes_no_row(built, tmp_path):
    unbroken, out = built(**LONG_BUILD), tmp_path / "db"
    with cluster(tmp_path) as dask, building(out, dask) as build:
        wait_until(lambda: len(receipts(out)) >= 2)
        dask.workers[0].kill()
        _, messages = build.communicate(timeout=300)
    assert build.returncode == 0, messages
    assert "puzzles/s" in messages
    assert file_names(out) == file_names(unbroken)


@pytest.mark.slow
def test_verdicts_alone_that_one_machine_began_are_finished_by_a_cluster(built, tmp_path):
    unbroken, out = built("countdown", solutions="none"), tmp_path / "db"
    arguments = ("build", "countdown", "--solutions", "none", "--out", out)
    with started(*arguments, "--jobs", 1) as build:
        wait_until(lambda: receipts(out))
        build.kill()
    with cluster(tmp_path) as dask:
        assert "Resuming" in run(*arguments, "--scheduler", dask.address).stderr
    assert file_names(out) == file_names(unbroken)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victims", "cause"), [("scheduler", "has stopped"), ("workers", "no workers")]
)
def test_a_cluster_that_dies_fails_clearly_and_resumes(built, tmp_path, victims, cause):
    unbroken, out = built(**LONG_BUILD), tmp_path / "db"
    with cluster(tmp_path) as dask, building(out, dask) as build:
        wait_until(lambda: len(receipts(out)) >= 2)
        for process in dask.workers if victims == "workers" else [dask.scheduler]:
            process.kill()
        _, messages = build.communicate(timeout=300)
    assert (build.returncode, cause in messages, "Traceback" in messages) == (2, True, False), (
        messages
    )
    (tmp_path / "again").mkdir()
    with cluster(tmp_path / "again") as dask, building(out, dask) as build:
        assert "Resuming" in build.communicate(timeout=300)[1]
    assert file_names(out) == file_names(unbroken)


@pytest.mark.slow
def test_no_scheduler(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        message = error_of("build", "--out", tmp_path / "db", "--scheduler", address)
    assert f"No Dask scheduler answers at {address}" in message
    assert not (tmp_path / "db").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preload", "cause"),
    [
        ("import make24_engine; make24_engine.__version__ = '0.9'", "A worker has make24 0.9"),
        ("import sys; sys.modules['make24_engine'] = None", "A worker lacks make24"),
    ],
)
def test_a_worker_with_another_make24(tmp_path, preload, cause):
    (tmp_path / "other_make24.py").write_text(preload)
    with cluster(tmp_path, 1, "--preload", tmp_path / "other_make24.py") as dask:
        assert cause in error_of("build", "--out", tmp_path / "db", "--scheduler", dask.address)
    assert not (tmp_path / "db").exists()


@pytest.mark.slow
def test_a_folder_that_workers_cannot_see(tmp_path):
    """/proc/self/cwd is another folder for each process, as a local disk is for each machine."""
    if not os.path.isdir("/proc/self/cwd"):  # noqa: PTH112
        pytest.skip("takes Linux's /proc")
    with cluster(tmp_path, 1) as dask:
        flags = ["--out", "/proc/self/cwd/db", "--scheduler", dask.address]
        assert "A worker cannot see" in error_of("build", *flags, cwd=tmp_path)
    assert not (tmp_path / "db").exists()
