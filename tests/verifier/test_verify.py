"""Damage is found, named and mended, and never passed on as an answer."""

import random
import shutil

import pytest

import make24
from commands import error_of, run, run_json
from make24_engine.format.manifest import read_manifest
from make24_engine.spec import deck_of, make_spec
from make24_engine.verifier.logic import proof_faults
from make24_engine.verifier.run import shards_of
from make24_engine.verifier.shape import shape_faults
from spoiling import edit_manifest, plant, rows_in

# Hands 0 to 3 are 1 1 1 1 (which makes only 4), 1 1 1 2, 1 1 1 3 and 1 1 1 4.
GAME = {"range": "1..4", "targets": "4,24"}


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built(**GAME), tmp_path / "db")


def flip_a_bit(path, chance):
    data = bytearray(path.read_bytes())
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    path.write_bytes(data)


@pytest.mark.slow
def test_a_sound_database_passes(built):
    assert "1,820 of 1,820 puzzles" in run("verify").stdout
    sampled = run_json("verify", "--db", built("krypto"), "--seed", 7)
    assert sampled["ok"]
    assert 20 <= sampled["checked"] < sampled["puzzles"]
    with make24.open(built(size=3, range="0..9", targets="-5..40", solutions="one")) as db:
        found = db.verify(full=True, progress=False)
    assert (found.ok, found.checked) == (True, 220 * 46)


def flips(folder):
    chance, files = random.Random(0), sorted(folder.glob("*/*.parquet"))
    for _ in range(100):
        path = chance.choice(files)
        whole = path.read_bytes()
        flip_a_bit(path, chance)
        yield path.relative_to(folder).as_posix()
        path.write_bytes(whole)


def test_a_hundred_flipped_bits_are_seen(folder):
    (shard,) = shards_of(folder, read_manifest(folder))
    for name in flips(folder):
        assert [fault.file for fault in shape_faults(shard)] == [name]


@pytest.mark.slow
def test_the_command_names_each_of_a_hundred_flipped_bits(folder):
    for name in flips(folder):
        assert run("verify", "--db", folder, status=1).stdout.startswith(name)


@pytest.mark.parametrize(
    ("dataset", "row", "cells", "problem"),
    [
        ("puzzles", 0, {"solution": "1+1+1*1"}, "is not a solution"),
        ("puzzles", 0, {"solution": "2+2"}, "is not a solution"),
        ("puzzles", 0, {"needs_fraction": True}, "needs_fraction"),
        ("puzzles", 0, {"difficulty": 50.0}, "difficulty"),
        ("puzzles", 0, {"n_solutions": 9}, "its puzzles count"),
        ("puzzles", 1, {"target": 4}, "each of its puzzles once"),
        ("puzzles", 1, {"solvable": True}, "disagree"),
        ("solutions", 1, {"expression": "1+1+1+2"}, "is not a solution"),
        ("solutions", 0, {"n_add": 0}, "do not describe"),
        ("hands", 1, {"hand_id": 0}, "each of its hands once"),
        ("hands", 1, {"deals": 5}, "wrong cards or deals"),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_lie_under_a_correct_hash_is_found(folder, dataset, row, cells, problem):
    plant(folder, dataset, row, **cells)
    assert any(problem in fault.problem for fault in make24.verify(folder, progress=False).faults)


@pytest.mark.parametrize(
    ("dataset", "row", "cells", "problem"),
    [
        ("puzzles", 0, {"solution": "1+1+1*1"}, "is not a solution"),
        ("puzzles", 0, {"solution": "(1+1)*(1+1)"}, "not the one of rank 1"),
        ("puzzles", 0, {"needs_fraction": True}, "needs_fraction"),
        ("solutions", 1, {"expression": "1+1+1+2"}, "is not a solution"),
        ("solutions", 1, {"uses_fraction": True}, "do not describe"),
        ("solutions", 1, {"peak": 5.0}, "do not describe"),
        *[
            ("solutions", 1, {f"n_{op}": 7}, "do not describe")
            for op in ("add", "sub", "mul", "div")
        ],
    ],
    ids=str,
)
def test_the_second_method_needs_no_sample_to_find_a_lie(folder, dataset, row, cells, problem):
    plant(folder, dataset, row, **cells)
    (shard,) = shards_of(folder, read_manifest(folder))
    assert any(problem in fault.problem for fault in proof_faults(shard, range(35 * 2)))


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ({"solvable": False, "solution": None, "needs_fraction": None}, "is called unsolvable"),
        ({"solution": "2/(3/6)*6", "needs_fraction": True}, "is said to need a fraction"),
    ],
)
@pytest.mark.slow
def test_one_false_verdict_among_many_is_found_in_full(built, tmp_path, cells, problem):
    game = {"range": "1..9", "targets": "1..200", "solutions": "one"}
    folder = shutil.copytree(built(**game), tmp_path / "db")
    hand_id = deck_of(make_spec(**game)).hand_id((2, 3, 6, 6))
    name = plant(folder, "puzzles", 200 * hand_id + 23, **cells)
    done = run("verify", "--db", folder, "--full", status=1)
    assert done.stdout.startswith(f"{name}: 2 3 6 6 to 24: {problem}")
    assert "99.0k/99.0k" in done.stderr


@pytest.mark.parametrize("hand", ["1 1 1 3", "1 1 2 1", "1 1 1 02", "1 1 1", "1 1 1 x", "1 1 1 5"])
@pytest.mark.parametrize("at_once", [1, 1000])
def test_a_wrong_hand_is_named(folder, hand, at_once, monkeypatch):
    monkeypatch.setattr("make24_engine.verifier.shape._HANDS_AT_ONCE", at_once)
    plant(folder, "hands", 1, hand=hand)
    (shard,) = shards_of(folder, read_manifest(folder))
    (fault,) = shape_faults(shard)
    assert fault.problem == "has the wrong cards or deals for 1 1 1 2"


@pytest.mark.slow
def test_all_of_countdown_is_proved(built):
    found = make24.verify(built("countdown"), full=True, progress=False)
    assert (found.ok, found.checked) == (True, 11_918_700)


@pytest.mark.slow
def test_a_false_unsolvable_is_found_and_repaired(built, tmp_path):
    sound = built(**GAME, solutions="one")
    folder = shutil.copytree(sound, tmp_path / "db")
    name = plant(folder, "puzzles", 0, solvable=False, solution=None, needs_fraction=None)
    report = run("verify", "--db", folder, "--full", status=1).stdout
    assert report.startswith(f"{name}: 1 1 1 1 to 4: is called unsolvable")
    assert f"Repaired {name}" in run("verify", "--db", folder, "--repair").stdout
    assert rows_in(folder) == rows_in(sound)


@pytest.mark.slow
def test_repair_builds_only_the_damaged_shards(built, tmp_path):
    folder = shutil.copytree(built("krypto"), tmp_path / "db")
    first, second, *others = sorted(folder.glob("puzzles/*"))
    first.unlink()
    flip_a_bit(second, random.Random(0))
    untouched = [path.stat().st_ino for path in others]
    found = make24.verify(folder, repair=True, progress=False)
    assert (found.ok, [fault.shard for fault in found.repaired]) == (True, [0, 1])
    assert untouched == [path.stat().st_ino for path in others]
    assert rows_in(folder) == rows_in(built("krypto"))


@pytest.mark.slow
def test_a_stray_file_is_named_and_kept(folder):
    stray = shutil.copy(next(folder.glob("hands/*")), folder / "hands" / "copy.parquet")
    assert "hands/copy.parquet" in run("verify", "--db", folder, "--repair", status=1).stdout
    assert stray.exists()


def test_opening_checks_sizes_and_solve_checks_the_solution(folder):
    plant(folder, "puzzles", 0, solution="1+1+1*1")
    assert "stored solution of 1 1 1 1 is wrong" in error_of(
        "solve", "1 1 1 1", "-t", 4, "--db", folder
    )
    path = next(folder.glob("hands/*"))
    path.write_bytes(path.read_bytes()[:-1])
    assert f"hands/{path.name} has" in error_of("stats", "--db", folder)
    path.unlink()
    assert "is missing" in error_of("sql", "select 1", "--db", folder)


@pytest.mark.parametrize(
    "edit",
    [
        lambda manifest: manifest.pop("files"),
        lambda manifest: manifest["files"].pop(),
        lambda manifest: manifest["files"][0].update(path="../../elsewhere.parquet"),
        lambda manifest: manifest["spec"].update(size=5),
        lambda manifest: manifest["spec"].update(whole="no"),
        lambda manifest: manifest.update(hands_per_shard=0),
        lambda manifest: manifest.update(format_version="one"),
    ],
)
def test_a_broken_manifest_says_so(folder, edit):
    edit_manifest(folder, edit)
    with pytest.raises(make24.DatabaseError, match=r"manifest\.json is broken"):
        make24.open(folder)


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1, "resu'])
@pytest.mark.slow_after(1)
def test_a_garbled_manifest_can_be_built_over(folder, built, text):
    (folder / "manifest.json").write_text(text)
    assert "is broken" in error_of("verify", "--db", folder)
    make24.build(**GAME, out=folder, force=True, progress=False)
    assert rows_in(folder) == rows_in(built(**GAME))


@pytest.mark.slow
def test_the_lists_of_a_large_hand_are_sampled(built):
    assert make24.verify(built(size=8, deck="1..8"), progress=False).ok


@pytest.mark.slow
def test_no_seed_draws_any_sample():
    assert make24.verify(seed=None, progress=False).ok
