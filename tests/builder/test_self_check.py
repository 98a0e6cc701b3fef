"""A build that goes wrong finds that out itself. Each test puts a fault into a copy of make24."""

import os
import re
import shutil
from pathlib import Path

import pytest

import make24
import make24_engine
from commands import error_of, run
from spoiling import rows_in

SIGNED = ("--size", 4, "--range=-13..13")
PASSES_IN_THE_WRONG_ORDER = ("driver/decks.py", "[True, False] if", "[False, True] if")
NO_DIVISION = (
    "driver/workspace.py",
    "SYMBOLS.index(op) for op in rules.operators",
    "SYMBOLS.index(op) for op in rules.operators if op != '/'",
)
NO_SELF_CHECK = ("builder/checking.py", "if problem := next(", "if problem := False and next(")


@pytest.fixture
def with_faults(tmp_path):
    """Gives the environment in which make24 has these edits."""

    def edited(*edits):
        engine = tmp_path / "faulty" / "make24_engine"
        shutil.copytree(Path(make24_engine.__file__).parent, engine)
        for name, right, wrong in edits:
            source = (engine / name).read_text(encoding="utf-8")
            assert source.count(right) == 1
            (engine / name).write_text(source.replace(right, wrong), encoding="utf-8")
        paths = [engine.parent, Path(make24.__file__).parents[1]]
        return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}

    return edited


def test_a_wrong_build_names_a_puzzle_and_leaves_the_old_database(with_faults, built, tmp_path):
    old = built(range="1..4")
    folder, env = shutil.copytree(old, tmp_path / "db"), with_faults(PASSES_IN_THE_WRONG_ORDER)
    error = error_of("build", *SIGNED, "--out", folder, "--force", env=env)
    assert re.search(r"found a wrong one\. (-?\d+ ){4}to 24: ", error)
    assert rows_in(folder) == rows_in(old)
    assert sorted(os.listdir(folder)) == sorted(os.listdir(old))  # noqa: PTH208
    assert make24.verify(folder, progress=False).ok


@pytest.mark.parametrize(
    "game",
    [("countdown",), ("train",), ("--size", 3, "--ops", "+-*/^"), ("--range", "1..60")],
    ids=str,
)
@pytest.mark.slow
def test_a_false_unsolvable_stops_a_build(with_faults, tmp_path, game):
    error = error_of("build", *game, "--out", tmp_path / "db", env=with_faults(NO_DIVISION))
    hand, target, solution = re.search(
        r"wrong one\. (.*) to (\d+): is called unsolvable, but (.*) solves it", error
    ).groups()
    assert make24.check(hand, solution, target=int(target), ops="+-*/^", subsets=True).correct
    assert not (tmp_path / "db").exists()


@pytest.mark.parametrize(
    "game",
    [
        ("--size", 5, "--range", "1..20"),
        ("countdown",),
        ("--size", 9, "--range", "1..2", "--targets", "28..30"),
    ],
)
@pytest.mark.parametrize(("verdict", "said"), [(True, "solvable"), (False, "unsolvable")])
@pytest.mark.slow
def test_a_false_verdict_alone_stops_a_build(with_faults, tmp_path, game, verdict, said):
    always_the_same = (
        "builder/shards.py",
        "            _require_decided(solved)\n",
        f"            same = pa.repeat({verdict}, len(solved.puzzles['solvable']))\n"
        "            solved = solved._replace(puzzles={'solvable': same})\n",
    )
    arguments = ("build", *game, "--solutions", "none", "--out", tmp_path / "db")
    assert f"is called {said}, but" in error_of(*arguments, env=with_faults(always_the_same))
    assert not (tmp_path / "db").exists()


@pytest.mark.slow
def test_every_shard_is_checked_and_none_is_kept(with_faults, tmp_path):
    last_shards_alone = (
        "builder/shards.py",
        "    self_check = ",
        "    if hand_ids.start > 0:\n"
        "        solver._kernels.engine.work.arithmetic.rule_ops &= 0b1110\n"
        "    self_check = ",
    )
    arguments = ("build", "krypto", "--jobs", 1, "--out", tmp_path / "db")
    assert "is called unsolvable" in error_of(*arguments, env=with_faults(last_shards_alone))
    assert not (tmp_path / "db").exists()


@pytest.mark.slow
def test_verify_in_full_finds_what_a_build_with_no_check_stores(with_faults, tmp_path):
    env = with_faults(PASSES_IN_THE_WRONG_ORDER, NO_SELF_CHECK)
    run("build", *SIGNED, "--out", tmp_path / "db", env=env)
    report = run("verify", "--full", "--db", tmp_path / "db", status=1).stdout
    assert re.search(r"^puzzles/.* to 24: ", report, re.MULTILINE)
    assert re.search(r"^solutions/.* to 24: ", report, re.MULTILINE)
