"""The limits of cgroups, as containers, Slurm and systemd set them."""

import os
import sys

import loky
import pytest

import make24
from make24_engine import machine, solve
from make24_engine.errors import MemoryLimitError
from make24_engine.game.clock import Clock
from make24_engine.workers import job_count

SLURM = "system.slice/slurmstepd.scope/job_7"
VERSION_1 = "12:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/a\n0::/a"


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    """Puts this process, on a machine with 64 cores, in groups that have the given files."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(loky, "cpu_count", lambda: 64)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")

    def enter(own, files):
        for name, text in (files | {"own": own}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return enter


@pytest.mark.parametrize("place", [".", "system.slice", SLURM, f"{SLURM}/step_0"])
def test_the_least_limit_on_the_path_holds(cgroups, place):
    files = {
        f"{SLURM}/step_0/memory.max": "max",
        f"{SLURM}/step_0/cpu.max": "max 100000",
        "system.slice/slurmstepd.scope/memory.max": 9_000_000,
        "system.slice/slurmstepd.scope/cpu.max": "900000 100000",
        "user.slice/memory.max": 1,
        "user.slice/cpu.max": "1 100000",
    }
    least = {f"{place}/memory.max": 4_000_000, f"{place}/cpu.max": "250000 100000"}
    cgroups(f"0::/{SLURM}/step_0", files | least)
    assert machine.machine_memory() == 4_000_000
    assert job_count(None) == machine.core_count() == 3
    assert job_count(5) == 5


def test_the_limit_past_which_systemd_slows_a_service(cgroups):
    cgroups("0::/a:b.service", {"memory.max": 9_000_000, "memory.high": 5_000_000})
    assert machine.machine_memory() == 5_000_000


@pytest.mark.parametrize("place", [".", "slurm/job_7"])
def test_version_1(cgroups, place):
    """A container sees its own group as the root, though its path is the host's."""
    files = {
        "memory/slurm/memory.limit_in_bytes": 2**63 - 4096,
        "cpu/slurm/cpu.cfs_quota_us": -1,
        "cpu/slurm/cpu.cfs_period_us": 100_000,
        f"memory/{place}/memory.limit_in_bytes": 2_000_000,
        f"cpu/{place}/cpu.cfs_quota_us": 20_000,
        f"cpu/{place}/cpu.cfs_period_us": 100_000,
    }
    cgroups(VERSION_1, files)
    assert (machine.machine_memory(), job_count(None)) == (2_000_000, 1)


def test_with_no_cgroups_the_whole_machine_is_used(cgroups):
    assert machine.machine_memory() > 10**9
    assert (job_count(None), machine.core_count()) == (64, 16)


@pytest.mark.slow
def test_a_search_keeps_to_the_limit(cgroups):
    cgroups("0::/job/step", {"job/memory.max": 100_000_000})
    with pytest.raises(MemoryLimitError, match="within 65 MB"):
        solve.distinct_solutions(tuple(range(1, 10)), 24, make24.Rules(), Clock(300))


@pytest.mark.skipif(sys.platform != "linux", reason="DuckDB knows the limits of other systems")
def test_queries_keep_to_the_limits(cgroups):
    cgroups("0::/job/step", {"job/memory.max": 1000 * 2**20, "job/cpu.max": "100000 100000"})
    query = "select current_setting('threads'), current_setting('memory_limit')"
    with make24.open("classic") as db:
        assert db.sql(query).fetchall() == [(1, "800.0 MiB")]
