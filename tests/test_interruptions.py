"""Builds and queries that are stopped on the way."""

import os
import random
import shutil
import signal
import time

import psutil
import pytest

import make24
from commands import error_of, run
from make24_engine.builder.site import Site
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


@pytest.mark.parametrize("step", ["make24_engine.builder.site.sync_folder", "tidy"])
def test_a_stop_in_the_final_swap(out, built, monkeypatch, step):
    def stop(*_):
        raise KeyboardInterrupt

    shutil.copytree(built("make10"), out)
    monkeypatch.setattr(*((Site, step) if step == "tidy" else (step,)), stop)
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
