"""`build --name`."""

import shutil

import pytest

import make24
from commands import error_of, run, run_json

TINY = {"size": 2, "range": "1..6", "progress": False}


def test_a_name_works_from_any_folder(data_folder, tmp_path):
    built = run("build", "--size", 2, "--range", "1..6", "--name", "pairs")
    assert built.stdout.strip() == str(data_folder / "pairs")
    assert [row["name"] for row in run_json("list", cwd=tmp_path)] == ["classic", "pairs"]
    query = "select hand from two.puzzles where solvable intersect select hand from hands"
    options = "--db", "pairs", "--attach", "two=pairs"
    assert run_json("sql", query, *options, cwd=tmp_path) == [{"hand": "4 6"}]


def test_a_folder_with_its_own_data_neither_keeps_nor_hides_a_name(built, tmp_path, monkeypatch):
    monkeypatch.delenv("MAKE24_DATA")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "users")
    shutil.copytree(built("make10"), tmp_path / "project" / "data" / "local")
    monkeypatch.chdir(tmp_path / "project")
    assert make24.build(name="pairs", **TINY).path == tmp_path / "users" / "pairs"
    assert [info.name for info in make24.databases()] == ["classic", "local", "pairs"]
    assert make24.open("pairs").info.hands == 21
    assert make24.build(dry_run=True, **TINY).path.parent == tmp_path / "project" / "data"
    with pytest.raises(make24.InputError, match="is taken by"):
        make24.build(name="local", **TINY)
    monkeypatch.chdir(tmp_path)
    assert make24.open("pairs").info.hands == 21


@pytest.mark.parametrize("name", ["a", "二十四", "1..6", "my_game-v1.2", "console"])
def test_good_names(name, data_folder):
    assert make24.build(name=name, dry_run=True, **TINY).path == data_folder / name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "letters, digits") for name in ("", ".", "..", "../up", "a/b", "a\\b", "/tmp")),
        *((name, "letters, digits") for name in ("-x", ".x", "x.", "a b", "a=b", "~", "x\n")),
        ("x" * 73, "1 to 72"),
        ("mine.csv", "pass for a file"),
        ("NUL", "device on Windows"),
        ("classic", "kept for the preset classic"),
        ("Countdown", "kept for the preset countdown"),
        (24, "name takes text"),
    ],
)
def test_a_bad_name_leaves_nothing(name, cause, data_folder):
    with pytest.raises(make24.InputError, match=cause):
        make24.build(name=name, force=True, **TINY)
    assert not list(data_folder.iterdir())


def test_a_preset_may_have_its_own_name_or_another(data_folder):
    for name in ("make10", "tens"):
        assert make24.build("make10", name=name, dry_run=True).path == data_folder / name


def test_a_name_and_a_folder_are_not_both_taken(tmp_path):
    assert "not both" in error_of("build", "--name", "pairs", "--out", tmp_path / "db")
    assert not list(tmp_path.iterdir())


def test_a_name_in_use_is_replaced_only_by_force():
    make24.build(name="pairs", **TINY).close()
    with pytest.raises(make24.BuildError, match="another --name"):
        make24.build(name="pairs", targets=10, **TINY)
    assert make24.open("pairs").spec.targets == "24"
    assert make24.build(name="pairs", targets=10, force=True, **TINY).spec.targets == "10"
