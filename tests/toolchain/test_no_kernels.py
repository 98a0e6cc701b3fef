"""An install with no kernels gives the same answers, and says why it is slow."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import make24
import make24_engine
from commands import run
from make24_engine.library import library_path
from processes import started

SLOW = "Without its compiled kernels"
HARD = "100 75 50 25 9 8 7 3 --rules countdown"


@pytest.fixture
def library(tmp_path, monkeypatch):
    """The kernels of a copy of the engine, which the test's commands will use."""
    engine = tmp_path / "packages/make24_engine"
    shutil.copytree(Path(make24_engine.__file__).parent, engine)
    monkeypatch.setenv("PYTHONPATH", str(engine.parent))
    monkeypatch.chdir(tmp_path)
    return engine / "kernels" / library_path().name


@pytest.fixture
def no_kernels(library):
    library.unlink()


def test_with_kernels_the_version_is_all_that_is_said(library):
    assert run("--version").stdout == f"make24 {make24.__version__}\n"


def test_the_version_says_what_to_install(no_kernels):
    said = run("--version").stdout
    assert SLOW in said
    assert "wheel" in said
    assert "Intel Mac" in said


def test_the_version_gives_the_reason_why_a_library_will_not_load(library):
    library.write_bytes(b"no library" * 100)
    loading = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", library]
    refusal = subprocess.run(loading, capture_output=True, text=True).stderr
    assert refusal.partition("OSError: ")[2].strip()[:40] in run("--version").stdout
    assert "will not load" in run("--version").stdout


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_library_that_is_cut_short_is_no_crash(library, share):
    os.truncate(library, int(share * library.stat().st_size))
    said = run("--version").stdout
    assert "will not load" in said or sys.platform != "linux"


def test_a_stale_library_is_never_used(library):
    with library.with_name("dealing.py").open("a") as kernel:
        kernel.write("# An edit.\n")
    assert "source has changed" in run("--version").stdout


def test_quick_work_is_done_in_silence(no_kernels):
    solved = run("solve", "1 2 3 4 5", "-t", 100)
    assert "= 100" in solved.stdout
    assert not solved.stderr


@pytest.mark.slow
def test_python_serves_every_command(no_kernels):
    assert "29" in run("reach", "1 2 3 4", "--subsets", "--least-missing").stdout
    run("generate", "drawn.csv", "--count", 20)
    run("build", "train", "--size", 3, "--out", "db")
    run("verify", "--db", "db", "--full")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        f"solve {HARD} -t 72361",
        "solve 1 2 3 4 5 6 7 --all",
        "solve --file hands.txt --target 173",
        f"check {HARD} -t 72361 --answer impossible",
        "reach 2 3 5 7 11 13 17",
        f"reach {HARD} --targets 70000..80000",
        f"reach {HARD} --least-missing",
        "generate drawn.csv --count 100000 --size 6 --targets 100..999",
        "sql 'select count(solve([1, 2, 3, 5, range], 173)) from range(100000)'",
        "unsolvable --why --db {five}",
        "build countdown --jobs 2",
        "verify --db {five} --full --jobs 2",
    ],
)
def test_long_work_says_once_why_it_is_slow(no_kernels, built, command):
    # Each of these takes a moment, and only all together take long.
    Path("hands.txt").write_text("".join(f"1 2 {n} {n} {n + 2}\n" for n in range(20, 50_000)))
    five = built(size=5, targets="23..25,97") if "{five}" in command else None
    arguments = [word.format(five=five) for word in shlex.split(command)]
    with started(*arguments, stdout=subprocess.DEVNULL) as process:
        assert next(line for line in process.stderr if SLOW in line).startswith("Warning: ")
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(timeout=3)
        process.terminate()
        assert SLOW not in process.stderr.read()


@pytest.mark.slow
def test_a_program_gets_a_warning(no_kernels):
    program = "import make24; make24.solve('100 75 50 25 9 8 7 3', target=723611, timeout=3)"
    environment = os.environ | {"PYTHONWARNINGS": "always"}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, env=environment)
    assert done.stderr.count(b"NoKernelsWarning: ") == 1
