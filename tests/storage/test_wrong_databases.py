"""A database that a release may have built wrong is not trusted, and all others still are."""

import json
import shutil
from pathlib import Path

import pytest

import make24
from commands import run, run_json
from make24_engine.format.manifest import Manifest, read_manifest
from make24_engine.format.schema import results_version
from make24_engine.spec import make_spec
from places import OLD_DATABASES, ROOT
from spoiling import edit_manifest, rows_in

GAME = {"size": 4, "range": "-1,2,3", "targets": "-16,16,24"}
# The old database calls this puzzle unsolvable.
HAND, TARGET, SOLUTION = "-1 2 2 3", -16, "2*2*((-1)-3)"
STORED = f"select solution from puzzles where hand = '{HAND}' and target = {TARGET}"

pytestmark = pytest.mark.filterwarnings("error::make24.DatabaseWarning")


@pytest.fixture
def wrong(data_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(f'cards,target\n"{HAND}",{TARGET}\n')
    return shutil.copytree(OLD_DATABASES / "format2-wrong", data_folder / "wrong")


def assert_doubted_once(text, folder):
    assert text.count("wrong may hold wrong rows") == 1
    assert f'make24 verify --repair --db "{folder}"' in text


@pytest.mark.parametrize(
    ("flags", "version", "doubted"),
    [
        ({"range": "-13..13"}, 2, True),
        ({"range": "-2..0", "size": 3, "subsets": True}, 2, True),
        ({"deck": "-1x2,5x4", "ops": "+*"}, 2, True),
        ({"range": "0..9", "targets": "-5..5"}, 1, False),
        ({"range": "-9..-1"}, 1, False),
        ({"range": "-2..2", "size": 2}, 1, False),
        ({"range": "-2..2", "whole": True}, 1, False),
        ({"range": "-2..2", "ordered": True}, 1, False),
        ({"range": "-2..2", "ops": "-*", "solutions": "all"}, 1, False),
        ({"range": "-2..2", "ops": "+-*/^", "solutions": "all"}, 1, False),
        ({"range": "-2..2", "ops": "+-,join", "solutions": "all"}, 2, False),
        ({"range": "-2..2", "solutions": "one"}, 2, False),
        ({"ops": "-*"}, 2, False),
        ({"ops": "+-*/^"}, 3, False),
    ],
    ids=str,
)
def test_the_manifest_tells_which(flags, version, doubted):
    spec = make_spec(**flags)
    assert results_version(spec) == version
    assert Manifest(1, spec, 1, (), 2).may_be_wrong == doubted
    assert not Manifest(version, spec, 1, (), 2).may_be_wrong


def test_it_opens_whole_with_a_warning(wrong):
    with pytest.warns(make24.DatabaseWarning) as caught, make24.open(wrong) as db:
        assert db.sql(STORED).fetchall() == [(None,)]
        assert db.stats().puzzles == 45
        found = db.solve(HAND, target=TARGET)
    assert_doubted_once("".join(str(each.message) for each in caught), wrong)
    assert (found.source, found.solution) == ("live", SOLUTION)


@pytest.mark.parametrize("db", [None, "wrong"])
def test_a_lookup_answers_live_and_says_why(wrong, db):
    found = make24.solve(HAND, target=TARGET, db=db, all=True)
    solved, audit = make24.solve_file("in.csv", db=db), make24.audit("in.csv", db=db)
    assert (found.source, found.solution, found.n_solutions) == ("live", SOLUTION, 2)
    assert (solved.rows[0].source, solved.rows[0].solvable, audit.ok) == ("live", True, True)
    for result in (found, solved, audit):
        assert_doubted_once("".join(result.notes), wrong)


def test_a_lookup_that_it_does_not_hold_says_nothing(wrong):
    Path("other.csv").write_text("cards,target\n1 2 3 4,10\n")
    assert make24.solve("1 2 3 4", target=10).notes == ()
    assert make24.solve_file("other.csv").notes == ()


@pytest.mark.parametrize(
    "command",
    [
        ["solve", HAND, "-t", TARGET],
        ["solve", "--file", "in.csv", "--db", "wrong"],
        ["audit", "in.csv"],
        ["check", "2 2 2 3", "--answer", "2*2*2*3", "--db", "wrong"],
        ["sql", STORED, "--db", "wrong"],
        ["sql", "from old.puzzles", "--attach", "old=wrong"],
        ["stats", "--db", "wrong"],
        ["unsolvable", "--db", "wrong"],
        ["export", "out.csv", "--db", "wrong"],
        ["page", "out.html", "--db", "wrong"],
        ["report", "out.html", "--db", "wrong"],
        ["worksheet", "out.html", "--count", 2, "--db", "wrong"],
        ["list"],
        ["list", "wrong"],
    ],
    ids=lambda command: " ".join(map(str, command))[:30],
)
@pytest.mark.slow_after(3)
def test_each_command_says_so_once(wrong, command):
    assert_doubted_once(run(*command).stderr, wrong)


def test_check_does_not_believe_its_unsolvable(wrong):
    with pytest.warns(make24.DatabaseWarning):
        assert not make24.check(HAND, "no solution", target=TARGET, db=wrong)


@pytest.mark.slow
def test_verify_does_not_pass_it_though_it_finds_no_wrong_row(built, data_folder):
    folder = shutil.copytree(built(**GAME), data_folder / "wrong")
    edit_manifest(folder, lambda manifest: manifest.update(results_version=1))
    done = run("verify", "--db", folder, status=1)
    assert done.stdout.startswith("manifest.json: ")
    assert_doubted_once(done.stderr, folder)


@pytest.mark.slow
def test_a_repair_renews_it(wrong, built):
    found = run_json("verify", "--repair", "--db", wrong)
    assert found["ok"]
    assert [fault["file"] for fault in found["repaired"]] == ["manifest.json"]
    assert rows_in(wrong) == rows_in(built(**GAME))
    assert make24.solve(HAND, target=TARGET).source == "wrong"


@pytest.mark.slow
def test_an_open_database_is_trusted_once_it_is_repaired(wrong):
    with pytest.warns(make24.DatabaseWarning):
        db = make24.open(wrong)
    with db:
        assert db.verify(repair=True, progress=False).ok
        assert db.solve(HAND, target=TARGET).source == "wrong"
        assert db.sql(STORED).fetchall() == [(SOLUTION,)]


def test_a_build_renews_it(wrong):
    with make24.build(**GAME, out=wrong, progress=False) as db:
        assert (db.info.results_version, db.sql(STORED).fetchall()) == (2, [(SOLUTION,)])


def test_an_unfinished_build_of_it_is_not_resumed(wrong, tmp_path):
    document, parts = json.loads((wrong / "manifest.json").read_text()), read_manifest(wrong).parts
    keys = ("format_version", "results_version", "spec", "hands_per_shard")
    identity = json.dumps({key: document[key] for key in keys})
    work = shutil.copytree(wrong, tmp_path / "unfinished" / ".building")
    (work / "manifest.json").unlink()
    (work / "plan.json").write_text(identity)
    (work / "receipts").mkdir()
    (work / "receipts" / "0.json").write_text(json.dumps({"identity": identity, "parts": parts}))
    with make24.build(**GAME, out=work.parent, progress=False) as db:
        assert db.sql(STORED).fetchall() == [(SOLUTION,)]


@pytest.mark.parametrize("source", [OLD_DATABASES / "format2-ordered", ROOT / "data" / "classic"])
def test_another_database_is_left_as_it_is(source, tmp_path):
    folder = shutil.copytree(source, tmp_path / "db")
    with make24.open(folder) as db:
        flags = str(db.spec).replace("'", "").split()
    assert "Already built" in run("build", *flags, "--out", folder).stderr
    assert read_manifest(folder) == read_manifest(source)


@pytest.mark.parametrize("name", ["format1-one", "format2-fours", "format2-ordered"])
@pytest.mark.slow
def test_a_damaged_one_is_repaired_with_todays_results(name, tmp_path):
    folder = shutil.copytree(OLD_DATABASES / name, tmp_path / "db")
    next(folder.glob("puzzles/*")).unlink()
    found = make24.verify(folder, repair=True, progress=False)
    manifest = read_manifest(folder)
    assert (found.ok, len(found.repaired)) == (True, 1)
    assert manifest.results_version == results_version(manifest.spec)


def test_a_repair_leaves_newer_results_alone(built, tmp_path):
    folder = shutil.copytree(built(**GAME), tmp_path / "db")
    edit_manifest(folder, lambda manifest: manifest.update(results_version=99))
    next(folder.glob("puzzles/*")).unlink()
    with pytest.raises(make24.DatabaseError, match="newer make24"):
        make24.verify(folder, repair=True, progress=False)
