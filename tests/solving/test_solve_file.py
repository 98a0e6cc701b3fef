"""`solve --file`."""

import csv
import json
import random
import shutil

import pytest

import make24
from commands import error_of, run, run_json
from make24.solving import bulk
from make24_engine.game.expression import parse, solves

MIXED = "cards,target\n8 3 8 3,24\n1 1 1 1,24\n=oops,24\n6 4,10\n3 3 8 8,24\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "puzzles.csv"
    path.write_text(MIXED)
    return path


@pytest.fixture
def small(built, data_folder):
    """A database in the data folder, which a test may damage."""
    return shutil.copytree(built(size=2, range="1..6", targets="8..12"), data_folder / "small")


def test_each_row_is_answered_in_order(file):
    done = run("solve", "--file", file, "--format", "json", status=2)
    rows = json.loads(done.stdout)
    assert [(row["row"], row["solvable"], row["source"]) for row in rows] == [
        (2, True, "classic"),
        (3, False, "classic"),
        (4, None, None),
        (5, True, "live"),
        (6, True, "classic"),
    ]
    assert rows[0]["cards"] == [3, 3, 8, 8]
    assert rows[0]["solution"] == "8/(3-8/3)"
    assert "Row 4: '=oops' is not a card" in done.stderr


def test_standard_input_and_unsolvable_rows_are_no_error():
    rows = run_json("solve", "--file", "-", "--rules", "make10", input="1 1 1 1\n1 2 3 4\n")
    assert [(row["target"], row["solvable"]) for row in rows] == [(10, False), (10, True)]


def test_output_can_be_read_again_and_holds_no_formula(file, tmp_path):
    text = run("solve", "--file", file, "--format", "csv", status=2).stdout
    assert not any(cell.startswith("=") for row in csv.reader(text.splitlines()) for cell in row)
    (tmp_path / "again.csv").write_text(text)
    again = make24.solve_file(tmp_path / "again.csv")
    assert [row[:6] for row in again.rows] == [row[:6] for row in make24.solve_file(file).rows]


def test_running_out_of_time_is_not_unsolvable():
    lines = "101 103 107 109 113 127 131 137 139 149 = 999999999999999989\n4 6\n"
    done = run("solve", "--file=-", "--timeout=0.2", "--format=json", input=lines, status=3)
    assert [row["solvable"] for row in json.loads(done.stdout)] == [None, True]
    assert "--timeout" in done.stderr


@pytest.mark.parametrize("extra", ["--all", "--closest", "3"])
def test_options_for_one_hand_are_refused(file, extra):
    assert "one solution a row" in error_of("solve", "--file", file, extra)


@pytest.mark.parametrize("flags", [{}, {"whole": True, "subsets": True}, {"ops": "-/"}])
def test_answers_agree_with_solving_one_by_one(tmp_path, small, flags):
    chance = random.Random(24)
    puzzles = [
        (chance.choices(range(8), k=chance.choice([2, 3, 4])), chance.choice([-2, 0, 9, 12, 24]))
        for _ in range(150)
    ]
    path = tmp_path / "puzzles.json"
    path.write_text(json.dumps([{"nums": cards, "target": target} for cards, target in puzzles]))
    for (cards, target), row in zip(puzzles, make24.solve_file(path, **flags).rows, strict=True):
        one = make24.solve(cards, target=target, **flags)
        assert (row.cards, row.solvable, row.source) == (one.cards, one.solvable, one.source)
        assert not row.solvable or solves(
            parse(row.solution), row.cards, target, make24.Rules(**flags)
        )


def test_db_is_the_only_database_asked(file, small):
    sources = [row.source for row in make24.solve_file(file, db="small").rows]
    assert sources == ["live", "live", None, "small", "live"]
    with pytest.raises(make24.InputError, match="has the rules"):
        make24.solve_file(file, db="small", whole=True)


def test_a_damaged_database_is_passed_over_unless_it_was_chosen(file, small):
    part = next((small / "puzzles").iterdir())
    data = bytearray(part.read_bytes())
    data[40] ^= 1
    part.write_bytes(data)
    solved = make24.solve_file(file)
    assert (solved.rows[3].solvable, solved.rows[3].source) == (True, "live")
    assert "Passed over a database: small is damaged" in solved.notes[0]
    with pytest.raises(make24.DatabaseError, match="verify --repair"):
        make24.solve_file(file, db="small")


def test_a_wrong_stored_solution_is_not_given(file, monkeypatch):
    row = (True, "8*3", "3 8")
    monkeypatch.setattr(bulk, "_joined", lambda _, hand_ids, __: [row] * len(hand_ids))
    solved = make24.solve_file(file)
    assert (solved.rows[1].solvable, solved.rows[1].source) == (False, "live")
    assert "is wrong" in solved.notes[0]
