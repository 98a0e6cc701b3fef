"""Where no solution is stored, a "yes" is checked as closely as a "no"."""

import shutil

import pytest

import make24
from commands import run
from make24_engine.format.manifest import read_manifest
from make24_engine.spec import deck_of
from make24_engine.verifier.logic import proof_faults, sample_faults
from make24_engine.verifier.run import shards_of
from spoiling import plant, rows_in

FLIPS = [
    ({"range": "1..8"}, (3, 3, 8, 8), 24, False),
    ({"range": "1..8"}, (1, 1, 1, 1), 24, True),
    ({"range": "1..8", "whole": True}, (3, 3, 8, 8), 24, True),
    ({"range": "1..3", "ops": "+-*/^,fact"}, (1, 1, 1, 1), 24, False),
    ({"range": "1..3", "ordered": True, "targets": "0..40"}, (1, 1, 1, 3), 40, True),
    ({"size": 2, "range": f"1,{10**17}"}, (1, 10**17), 24, True),
    ({"size": 8, "range": "1..2"}, (1,) * 8, 24, True),
    ({"size": 10, "range": "1..2"}, (1,) * 10, 24, False),
    ({"size": 10, "range": "1..2", "targets": "37"}, (1,) * 10, 37, True),
]


def flipped(sound, folder, hand, target, solvable):
    shutil.copytree(sound, folder)
    spec = read_manifest(folder).spec
    targets = spec.target_values
    row = deck_of(spec).hand_id(hand) * len(targets) + targets.index(target)
    assert rows_in(folder)["puzzles"]["solvable"][row].as_py() != solvable
    return row, plant(folder, "puzzles", row, solvable=solvable)


@pytest.mark.parametrize(("game", "hand", "target", "solvable"), FLIPS, ids=str)
@pytest.mark.slow_after(2)
def test_a_flipped_verdict_is_found(built, tmp_path, game, hand, target, solvable):
    sound, folder = built(**game, solutions="none"), tmp_path / "db"
    row, _ = flipped(sound, folder, hand, target, solvable)
    (good, *_), (bad, *_) = (shards_of(each, read_manifest(each)) for each in (sound, folder))
    rows = range(bad.parts["puzzles"].rows)
    assert proof_faults(good, rows) == sample_faults(good, [row]) == []
    said = "solvable" if solvable else "unsolvable"
    for (fault,) in (proof_faults(bad, rows), sample_faults(bad, [row])):
        assert fault.problem.startswith(f"{' '.join(map(str, hand))} to {target}: is called {said}")


@pytest.mark.parametrize(("game", "hand", "target", "solvable"), FLIPS[:2], ids=str)
@pytest.mark.slow
def test_a_flipped_verdict_is_repaired(built, tmp_path, game, hand, target, solvable):
    sound, folder = built(**game, solutions="none"), tmp_path / "db"
    _, name = flipped(sound, folder, hand, target, solvable)
    assert run("verify", "--db", folder, "--full", status=1).stdout.startswith(name)
    assert f"Repaired {name}" in run("verify", "--db", folder, "--full", "--repair").stdout
    assert rows_in(folder) == rows_in(sound)


@pytest.mark.slow
def test_every_hand_of_nine_cards_is_proved_to_make_24(built):
    with make24.open(built(size=9, solutions="none")) as db:
        found = db.verify(full=True, progress=False)
        assert (found.ok, found.checked, db.stats(why=False).solvable) == (True, 293_930, 293_930)
