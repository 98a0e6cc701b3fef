"""`make24 build`: what it makes, where, and what it refuses."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations, product

import duckdb
import pandas
import polars
import pytest

import make24
from commands import error_of, run, run_json
from make24.storage.locations import shipped_classic
from make24_engine.builder.plan import make_plan
from make24_engine.format.manifest import PLAN, WORK_FOLDER
from make24_engine.spec import deck_of, make_spec, spec_flags
from spoiling import edit_manifest, rows_in

TINY = ["--size", 3, "--range", "1..4"]


def test_the_shipped_database_equals_a_fresh_build(built):
    assert rows_in(shipped_classic()) == rows_in(built("classic"))
    assert make24.open().spec == make_spec("classic")
    assert make24.open().info.results_version == make24.open(built("classic")).info.results_version


@pytest.mark.parametrize("seed", range(10))
def test_hands_are_numbered_and_weighed(seed):
    chance = random.Random(seed)
    size, cards = chance.randint(1, 5), chance.choices(range(6), k=9)
    for flags, deals in (
        ({"deck": cards}, combinations(cards, size)),
        ({"range": cards}, product(set(cards), repeat=size)),
    ):
        deck, counted = (
            deck_of(make_spec(size=size, **flags)),
            Counter(map(tuple, map(sorted, deals))),
        )
        assert list(deck.hands(range(deck.count))) == sorted(counted)
        assert list(map(deck.hand_id, sorted(counted))) == list(range(deck.count))
        assert {hand: deck.deals(hand) for hand in counted} == counted
        assert deck.hand_id((7,) * size) is None


def test_flags_override_a_preset_and_name_the_folder():
    assert make_spec() == make_spec("classic") == make_spec(deck="A..Kx2,1..13x2")
    assert make_spec(size=4).name == "4cards-1..13-to24"
    assert make_spec("make10").name == "make10"
    assert (
        make_spec("countdown", range="1..3", whole=False).name
        == "6cards-1..3-to100..999-subsets-one"
    )
    assert make_spec("classic", ops="pow,add").solutions == "one"
    assert len(make_spec(targets=range(0, 1000, 2)).name) < 80


def test_a_build_says_where_it_went_and_is_not_done_twice(data_folder):
    first = run("build", *TINY)
    folder = data_folder / "3cards-1..4-to24"
    assert first.stdout == f"{folder}\n"
    assert "puzzles/s" in first.stderr
    assert {path.name for path in folder.iterdir()} == {
        "hands",
        "puzzles",
        "solutions",
        "manifest.json",
    }
    written = (folder / "manifest.json").stat().st_mtime_ns
    assert "Already built" in run("build", *TINY).stderr
    assert (folder / "manifest.json").stat().st_mtime_ns == written


def test_plain_readers_need_no_help(built):
    folder = built(size=5)
    for read in (pandas.read_parquet, lambda path: polars.read_parquet(path).to_pandas()):
        joined = read(folder / "hands").merge(read(folder / "solutions"), on="hand_id")
        assert (joined["hand"] == "1 2 3 4 5").sum() == 43
        assert read(folder / "puzzles")["solvable"].sum() == 6104
    for view in ("hands", "puzzles", "solutions"):
        for path in (folder / view).iterdir():
            by_fastparquet = pandas.read_parquet(path, engine="fastparquet")["hand_id"]
            assert by_fastparquet.tolist() == pandas.read_parquet(path)["hand_id"].tolist()
    assert duckdb.sql(f"select count(*) from '{folder}/solutions/*.parquet'").fetchall() == [
        (85_027,)
    ]


@pytest.mark.parametrize(
    "game",
    [
        {"size": 5, "range": "1..40", "solutions": "one"},
        {"size": 7, "deck": "2..9x1", "targets": "1..20000", "solutions": "none"},
        {"size": 8, "range": "0,1,1000", "solutions": "none"},
    ],
    ids=["many hands", "many targets", "long searches"],
)
def test_work_that_may_be_long_is_cut_into_enough_shards(game):
    assert make_plan(make_spec(**game)).shards >= 8


def test_quick_hands_of_few_operators_do_not_get_a_shard_each():
    spec = make_spec(size=8, range="3,7", targets="0..199", ops="-", ordered=True)
    assert make_plan(spec).shards <= 16


@pytest.mark.slow
def test_rows_do_not_depend_on_jobs(built, tmp_path):
    assert make_plan(make_spec("krypto")).shards > 2
    run("build", "krypto", "--jobs", 1, "--out", tmp_path / "alone")
    assert rows_in(tmp_path / "alone") == rows_in(built("krypto"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("bridge", "no preset"),
        ("--range 13..1", "runs backward"),
        ("--range ,", "empty"),
        ("--range 1-13", "like 1..13"),
        ("--range 1..3x2", "only --deck"),
        ("--targets many", "not a target"),
        ("--deck 1..3", "deck is too small"),
        ("--deck 1..9 --range 1..9", "not both"),
        ("--jobs 0", "--jobs"),
        ("--size 0", "1 to 8"),
        ("--size 50", "1 to 8"),
        ("--range 1..1000000000", "at most 100,000"),
        ("--targets 1..1000000000000", "at most 1,000,000"),
        ("--size 8 --range 1..100000", "too large"),
        ("--size 8 --range 1..40 --targets 1..100", "--solutions one"),
    ],
)
@pytest.mark.slow_after(4)
def test_a_bad_spec_leaves_nothing(flags, cause, data_folder):
    assert cause in error_of("build", *flags.split())
    assert not list(data_folder.iterdir())


def test_a_build_too_large_for_memory_is_refused(data_folder):
    message = error_of(
        "build", "--size", 2, "--range", "1..3000", "--targets", "1..200000", "-j", 1024
    )
    assert "of memory" in message
    assert not list(data_folder.iterdir())


@pytest.mark.slow
def test_dry_run(data_folder):
    planned = run_json("build", "--size", 5, "--dry-run")
    assert (planned["hands"], planned["puzzles"]) == (6188, 6188)
    assert 85_027 / 5 < planned["solutions"] < 85_027 * 5
    assert "11,918,700" in run("build", "countdown", "--dry-run").stdout
    huge = ["--size", 8, "--range", "1..40", "--targets", "1..100"]
    assert "would be refused" in run("build", *huge, "--dry-run").stderr
    assert not list(data_folder.iterdir())


@pytest.mark.parametrize("depth", ["all", "one", "none"])
@pytest.mark.slow
def test_a_dry_run_gauges_the_disk_and_leaves_nothing(built, tmp_path, depth):
    game = ["--size", 3, "--range", "1..80", "--targets", "1..30", "--solutions", depth]
    planned = run_json("build", *game, "--dry-run", env=os.environ | {"TMPDIR": str(tmp_path)})
    info = make24.open(built(size=3, range="1..80", targets="1..30", solutions=depth)).info
    tables = make_plan(info.spec).table_bytes
    assert info.bytes / 2 < planned["disk_bytes"] - tables < info.bytes * 2
    assert (planned["solutions"] is None) == (depth != "all")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_another_spec_takes_force_and_spares_other_files(tmp_path):
    run("build", *TINY, "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    other = [*TINY, "--solutions", "one", "--out", tmp_path]
    assert "--force" in error_of("build", *other)
    assert make24.open(tmp_path).spec.solutions == "all"
    run("build", *other, "--force")
    assert {path.name for path in tmp_path.iterdir()} == {
        "hands",
        "puzzles",
        "manifest.json",
        "notes.txt",
    }
    assert make24.verify(tmp_path, progress=False).ok


@pytest.mark.parametrize(
    "name", ["thesis.txt", "manifest.json", "hands/mine.parquet", ".building/x"]
)
@pytest.mark.slow_after(1)
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = sorted(tmp_path.rglob("*"))
    assert "not a make24 database" in error_of("build", *TINY, "--out", tmp_path, "--force")
    assert "is a file" in error_of("build", *TINY, "--out", tmp_path / name, "--force")
    assert (sorted(tmp_path.rglob("*")), (tmp_path / name).read_text()) == (before, "{}")


def test_older_results_open_and_are_renewed(built, tmp_path, monkeypatch):
    folder = shutil.copytree(built("make10"), tmp_path / "db")
    for module in ("folder", "run"):
        monkeypatch.setattr(f"make24_engine.builder.{module}.results_version", lambda spec: 2)
    assert make24.open(folder).info.results_version == 1
    assert make24.build("make10", out=folder, progress=False).info.results_version == 2
    assert "newer make24" in error_of("build", "make10", "--out", folder)
    edit_manifest(folder, lambda manifest: manifest.update(format_version=4))
    assert "Upgrade make24" in error_of("stats", "--db", folder)


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text(
        "import make24\nprint('started')\nprint(make24.build('make10', out='db').stats().solvable)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "started\n552\n"


def test_a_deck_of_zeros_and_a_deck_as_a_mapping(built):
    assert make24.open(built(size=8, range="0", targets="0,24")).stats().solvable == 1
    assert make_spec(deck={1: 4, 2: 4}).deck == "1..2x4"


@pytest.mark.slow
def test_estimates_of_large_hands():
    """The true counts are make24's own, from building these."""
    for flags, solutions in (
        ({"size": 6}, 2_796_672),
        ({"size": 7, "deck": "1..7", "targets": "1..1000"}, 981_697),
        ({"size": 8, "deck": "1..8"}, 278_623),
        ({"size": 7, "range": "0..1", "targets": "0..1", "subsets": True}, 15),
    ):
        assert solutions / 10 < make24.build(dry_run=True, **flags).solutions < solutions * 10


def test_folders_that_are_refused_in_a_dry_run_too(built, tmp_path):
    folder = shutil.copytree(built("make10"), tmp_path / "db")
    (folder / "manifest.json").unlink()
    for out, cause in (
        (folder, "lost its manifest"),
        (folder / "hands" / "x", "part of a database"),
    ):
        assert cause in make24.build("digits", out=out, dry_run=True).refusal
        with pytest.raises(make24.BuildError, match=cause):
            make24.build("digits", out=out)


@pytest.mark.slow
def test_a_dry_run_sees_the_unfinished_build_of_another_spec(tmp_path):
    (tmp_path / WORK_FOLDER).mkdir()
    plan = {"spec": spec_flags(make_spec("make10"))}
    (tmp_path / WORK_FOLDER / PLAN).write_text(json.dumps(plan))
    assert "another spec" in make24.build("digits", out=tmp_path, dry_run=True).refusal
    assert make24.build("digits", out=tmp_path, dry_run=True, force=True).refusal is None
    assert make24.build("make10", out=tmp_path, dry_run=True).refusal is None


def test_an_open_database_that_is_rebuilt_says_so(built, tmp_path):
    old = make24.open(shutil.copytree(built("make10"), tmp_path / "db"))
    old.stats()
    make24.build(size=2, out=old.path, force=True, progress=False)
    for use in (lambda: old.solve("1 2 3 4"), old.stats, lambda: old.sql("from hands")):
        with pytest.raises(make24.DatabaseError, match="rebuilt since it was opened"):
            use()


@pytest.mark.slow
def test_the_countless_ways_to_make_zero_need_not_be_listed(built):
    with make24.open(built(size=8, deck="0..7", targets=0)) as db:
        assert db.solve("0 1 2 3 4 5 6 7", all=True).solutions == ("7*6*5*4*3*2*1*0",)
