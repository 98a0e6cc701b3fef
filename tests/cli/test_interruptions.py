"""Builds and queries that are stopped on the way."""

import os
import random
import shutil
import signal
import sys
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

import make24
from commands import error_of, run
from make24.storage.session import interruptibly
from make24_engine.builder.folder import OutputFolder
from processes import LONG_BUILD, LONG_FLAGS, file_names, is_gone, receipts, started, wait_until
from spoiling import rows_in

resource = pytest.importorskip("resource", reason="these tests send POSIX signals")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "db"


@pytest.fixture
def unbroken(built):
    return built(**LONG_BUILD)


def building(out, *extra):
    return started("build", *LONG_FLAGS, "--out", out, "--jobs", 2, *extra)


def assert_resumes(out, unbroken, *extra):
    kept = {path.name: path.stat().st_ino for path in out.glob(".building/puzzles/*.parquet")}
    finished = {path.stem for path in receipts(out)}
    assert "Resuming" in run("build", *LONG_FLAGS, "--out", out, *extra).stderr
    assert file_names(out) == file_names(unbroken)
    reused = [
        name for name, inode in kept.items() if (out / "puzzles" / name).stat().st_ino == inode
    ]
    assert len(reused) >= len(finished) > 0


@pytest.mark.parametrize("fault", ["ctrl-c", "parent killed", "worker killed"])
@pytest.mark.slow
def test_a_stopped_build_resumes(out, unbroken, fault):
    with building(out) as build:
        wait_until(lambda: len(receipts(out)) >= 2)
        children = psutil.Process(build.pid).children(recursive=True)
        if fault == "ctrl-c":
            os.killpg(build.pid, signal.SIGINT)
        elif fault == "parent killed":
            build.kill()
        else:
            max(children, key=lambda child: child.memory_info().rss).kill()
        _, messages = build.communicate(timeout=120)
        wait_until(lambda: all(map(is_gone, children)), 60)
    assert build.returncode == {"ctrl-c": 130, "parent killed": -9, "worker killed": 2}[fault]
    assert "Traceback" not in messages
    assert fault == "parent killed" or "resume" in messages
    assert "unfinished. To resume it" in error_of("stats", "--db", out)
    assert "--force" in error_of("build", "make10", "--out", out)
    assert_resumes(out, unbroken)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_kills_at_random_moments(out, unbroken, seed):
    chance = random.Random(seed)
    for _ in range(4):
        with building(out) as build:
            time.sleep(chance.uniform(0, 2.5))
            if build.poll() is None:
                (os.killpg if chance.random() < 0.5 else os.kill)(build.pid, signal.SIGKILL)
            build.communicate(timeout=120)
    run("build", *LONG_FLAGS, "--out", out)
    assert file_names(out) == file_names(unbroken)
    assert rows_in(out) == rows_in(unbroken)


@pytest.mark.slow
def test_a_power_cut_that_garbles_unsynced_files(out, unbroken):
    with building(out) as build:
        wait_until(lambda: len(receipts(out)) >= 4)
        os.killpg(build.pid, signal.SIGKILL)
    first, second, *_ = sorted(receipts(out))
    first.write_bytes(b"")
    (zeroed,) = out.glob(f".building/puzzles/{int(second.stem):06d}-*")
    zeroed.write_bytes(bytes(zeroed.stat().st_size))
    run("build", *LONG_FLAGS, "--out", out)
    assert rows_in(out) == rows_in(unbroken)


@pytest.mark.slow
def test_a_full_disk(out, unbroken):
    """A limit on file size stands in for the disk: writes fail part of the way, just the same."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("limiting a running process takes Linux")
    with building(out) as build:
        wait_until(lambda: receipts(out))
        for child in psutil.Process(build.pid).children():
            resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
        _, messages = build.communicate(timeout=120)
    assert build.returncode == 2
    assert "The disk is full" in messages
    assert_resumes(out, unbroken)


@pytest.mark.slow
def test_the_old_database_stands_until_the_new_is_complete(out, built, unbroken):
    shutil.copytree(built("make10"), out)
    with building(out, "--force") as build:
        wait_until(lambda: receipts(out))
        os.killpg(build.pid, signal.SIGSTOP)
        assert "is busy" in error_of("build", *LONG_FLAGS, "--out", out, "--force")
        os.killpg(build.pid, signal.SIGKILL)
    assert make24.open(out).stats().solvable == 552
    assert rows_in(out) == rows_in(built("make10"))
    assert_resumes(out, unbroken, "--force")


@pytest.mark.parametrize("step", ["make24_engine.builder.folder.sync_folder", "tidy"])
@pytest.mark.slow_after(1)
def test_a_stop_in_the_final_swap(out, built, monkeypatch, step):
    def stop(*_):
        raise KeyboardInterrupt

    shutil.copytree(built("make10"), out)
    monkeypatch.setattr(*((OutputFolder, step) if step == "tidy" else (step,)), stop)
    with pytest.raises(KeyboardInterrupt):
        make24.build("digits", out=out, force=True, progress=False)
    monkeypatch.undo()
    assert make24.open(out).stats().solvable == (466 if step == "tidy" else 552)
    assert "Resuming: 1 of 1" in run("build", "digits", "--out", out, "--force").stderr
    assert file_names(out) == file_names(built("digits"))


def test_ctrl_c_stops_a_long_query():
    endless = (
        "select count(*) from range(10000000) a, range(10000000) b where a.range * b.range < 0"
    )
    with started("sql", endless) as query:
        wait_until(lambda: sum(psutil.Process(query.pid).cpu_times()[:2]) > 1.5)
        query.send_signal(signal.SIGINT)
        assert query.communicate(timeout=60) == ("", "")
    assert query.returncode == 130


@pytest.mark.slow
def test_a_repair_spares_the_shards_of_another_build(out, built):
    shutil.copytree(built("make10"), out)
    with building(out, "--force") as build:
        wait_until(lambda: receipts(out))
        os.killpg(build.pid, signal.SIGKILL)
    next(out.glob("hands/*")).write_bytes(b"")
    assert "unfinished build of another spec" in error_of("verify", "--db", out, "--repair")
    assert receipts(out)


STOPPED_AT_MANY_MOMENTS = """
import os, signal, sys, threading, make24

# A finalizer that is interrupted would say so.
sys.unraisablehook = lambda _: None
with make24.open() as db:
    db.export("warm.csv", progress=False)
    os.remove("warm.csv")
    for moment in range(100):
        timer = threading.Timer(0.005 + moment / 600, os.kill, [os.getpid(), signal.SIGINT])
        try:
            timer.start()
            db.export("out.csv", sql="from range(1000000000000000)", progress=False)
        except KeyboardInterrupt:
            assert not os.listdir()
"""
LIBRARIES = {
    "raises another error": "except KeyboardInterrupt: raise ImportError('It failed.') from None",
    "goes on": "except KeyboardInterrupt: pass",
}


@pytest.mark.slow
def test_the_api_raises_ctrl_c_whenever_it_comes(tmp_path):
    program = [sys.executable, "-c", STOPPED_AT_MANY_MOMENTS]
    with started(program=program, cwd=tmp_path) as process:
        assert process.communicate(timeout=120) == ("", "")
    assert process.returncode == 0


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_api_raises_ctrl_c_whatever_a_library_makes_of_it(library, tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)

    def write(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if library == "raises another error":
                raise RuntimeError("Query interrupted") from None

    monkeypatch.setattr("make24.exporting.formats.ParquetWriter.write", write)
    with make24.open() as db, pytest.raises(KeyboardInterrupt):
        db.export(tmp_path / "out.parquet", progress=False)
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("library", LIBRARIES)
def test_ctrl_c_ends_a_command_whatever_a_library_makes_of_it(library):
    code = (
        "import signal, time, make24, make24.cli\n"
        "def databases():\n"
        "    try: signal.raise_signal(signal.SIGINT)\n"
        f"    {LIBRARIES[library]}\n"
        "    while True: time.sleep(0.01)\n"
        "make24.databases = databases\n"
        "make24.cli.main()"
    )
    assert_ends_quietly(code)


def test_a_second_ctrl_c_does_not_stop_the_tidying():
    code = (
        "import signal, make24, make24.cli\n"
        "def databases():\n"
        "    try: signal.raise_signal(signal.SIGINT)\n"
        "    finally:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "        print('tidied')\n"
        "make24.databases = databases\n"
        "make24.cli.main()"
    )
    assert_ends_quietly(code, printing="tidied\n")


def test_ctrl_c_while_the_command_line_loads():
    code = (
        "import runpy, signal, sys\n"
        "class Finder:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'typer': signal.raise_signal(signal.SIGINT)\n"
        "sys.meta_path.insert(0, Finder())\n"
        "runpy.run_module('make24', run_name='__main__')"
    )
    assert_ends_quietly(code)


def assert_ends_quietly(code, printing=""):
    with started("list", program=[sys.executable, "-c", code]) as process:
        assert process.communicate(timeout=20) == (printing, "")
    assert process.returncode == 130


def test_ctrl_c_as_a_query_starts_stops_it(monkeypatch):
    start, stopped = threading.Thread.start, threading.Event()

    def start_and_be_interrupted(thread):
        start(thread)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", start_and_be_interrupted)
    with pytest.raises(KeyboardInterrupt):
        interruptibly(SimpleNamespace(interrupt=stopped.set), stopped.wait)
    assert stopped.is_set()
