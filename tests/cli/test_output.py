"""The formats that commands print, and an output that is closed."""

import csv
import errno
import io
import json
import subprocess
from types import SimpleNamespace

import pytest

from commands import MAKE24, run, run_json
from make24 import cli


@pytest.mark.slow
def test_formats():
    query = (
        "select hand, cards, solution, 1.5 as x from puzzles where hand_id in (0, 104) order by 1"
    )
    rows = [
        {"hand": "1 1 1 1", "cards": [1, 1, 1, 1], "solution": None, "x": 1.5},
        {"hand": "1 2 3 4", "cards": [1, 2, 3, 4], "solution": "4*3*2*1", "x": 1.5},
    ]
    printed = {
        f: run("sql", query, "--format", f).stdout for f in ("table", "csv", "jsonl", "markdown")
    }
    assert run_json("sql", query) == list(map(json.loads, printed["jsonl"].splitlines())) == rows
    assert list(csv.reader(io.StringIO(printed["csv"])))[1] == [
        "1 1 1 1",
        "[1, 1, 1, 1]",
        "",
        "1.5",
    ]
    assert printed["table"].splitlines()[2] == "1 2 3 4  [1, 2, 3, 4]  4*3*2*1   1.5"
    assert r"| 4\*3\*2\*1 |" in printed["markdown"]
    assert run_json("sql", "from hands limit 0") == []
    assert "\x1b" not in run("sql", "select chr(27) || '[2J'").stdout


def test_a_closed_pipe_ends_quietly():
    command = [*MAKE24, "sql", "from range(100000000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("system", "is_closed"), [("nt", True), ("posix", False)])
def test_windows_has_its_own_word_for_a_closed_pipe(system, is_closed, monkeypatch):
    monkeypatch.setattr(cli, "os", SimpleNamespace(name=system))
    assert cli.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument")) == is_closed


@pytest.mark.posix
def test_a_closed_output_changes_no_status():
    assert subprocess.run(["sh", "-c", '"$@" >&-', "sh", *MAKE24, "solve", "3 8"]).returncode == 0
