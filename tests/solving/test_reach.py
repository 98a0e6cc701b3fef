"""What a hand can make, and the wider cards."""

import signal
import time
from fractions import Fraction

import pytest

import brute_force
import make24
from commands import error_of, run, run_json
from make24_engine import solve
from make24_engine.driver import reaching
from processes import started

HARD = "101 203 307 409 503 601 701 809 907 3 5"


def test_rows_and_the_least_missing():
    rows = run_json("reach", "2 3", "--targets", "-1..2")
    assert [(row["target"], row["solvable"], row["solution"]) for row in rows] == [
        (-1, True, "2-3"),
        (0, False, None),
        (1, True, "3-2"),
        (2, False, None),
    ]
    assert run("reach", 2, 3, "--format", "csv").stdout.split()[1:] == [
        "1,true,3-2",
        "5,true,3+2",
        "6,true,3*2",
    ]
    assert run_json("reach", "1 2 3 4", "--subsets", "--least-missing")["least_missing"] == 29
    assert "make24 reach 1 2 3 --targets 1..20" in error_of("solve", "1 2 3", "-t", "1..20")


@pytest.mark.parametrize(
    ("cards", "flags"),
    [
        ((1, 3, 4, 6), {}),
        ((0, 3, 7, 8), {}),
        ((-6, 1, 5, 7), {}),
        ((Fraction(1, 3), 2, 5, 7), {}),
        ((6, 1, 3, 4), {"ordered": True, "ops": "+-*/,join"}),
        ((3, 3, 8, 8), {"subsets": True}),
        ((1, 2, 3, 8), {"ops": "-/^"}),
    ],
)
def test_a_fraction_that_the_last_card_makes_whole_is_kept(cards, flags):
    made = brute_force.made(cards, make24.Rules(**flags))
    listed = [row.target for row in make24.reach(cards, **flags).rows]
    assert listed == sorted(value for value in made if value > 0 and value.denominator == 1)


@pytest.mark.slow
def test_time_running_out_is_never_a_no():
    rows = run_json("reach", HARD, "--targets", f"24,{10**17 + 3}", "--timeout", 2, status=3)
    assert rows[1]["solvable"] is None and rows[0]["solvable"] is not False
    late = run_json(
        "reach", "1 2 3 4 5 6 7 8 9 10 11", "--least-missing", "--timeout", 0.2, status=3
    )
    assert late["least_missing"] is None


def test_what_memory_cannot_hold_is_refused(monkeypatch):
    assert "--targets" in error_of("reach", *range(1, 13))
    monkeypatch.setattr(reaching, "machine_memory", lambda: 20e6)
    with pytest.raises(make24.InputError, match=r"at most [56] cards"):
        make24.reach("2 3 5 7 11 13 17 19")


@pytest.mark.posix
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow_after(1)
def test_kernels_answer_a_signal(ending):
    with started("reach", *range(1, 13), "--least-missing", "--timeout", 600) as process:
        assert process.stderr.read(1)  # The bar shows once the work is long.
        time.sleep(0.2)
        process.send_signal(ending)
        assert process.wait(60) == 128 + ending


def test_no_reading_of_a_joker_is_begun_once_time_has_run_out(monkeypatch):
    begun, reach = [], solve.reach
    monkeypatch.setattr(solve, "reach", lambda *puzzle: begun.append(puzzle) or reach(*puzzle))
    found = make24.reach("joker joker joker", targets="1..3000", timeout=1e-9, progress=False)
    assert len(begun) == 1
    assert (found.timed_out, len(found.rows)) == (True, 3000)
    assert not any(row.solvable is False for row in found.rows)


def test_a_file_keeps_its_timeout(tmp_path):
    (tmp_path / "hard.txt").write_text(
        "".join(f"3 5 7 17 23 41 59 83 97 = {10**9 + row}7\n" for row in range(40)) + "3 8 = 24"
    )
    solved = make24.solve_file(tmp_path / "hard.txt", timeout=0.01)
    assert solved.undecided > 20 and solved.rows[-1].solvable


@pytest.mark.parametrize(
    ("arguments", "cards", "reading"),
    [
        ("-3 8 1 2", [-3, 1, 2, 8], None),
        ("--steps -3 -8", [-8, -3], None),
        ("8/3 9", ["8/3", 9], None),
        ("0.5 12", ["1/2", 12], None),
        ("K Q 4 --faces ten", [4, 10, 10], "K = 10, Q = 10"),
        ("A 2 2 --faces blackjack", [2, 2, 11], "A = 11"),
        ("joker 3", [3, 8], "joker = 8"),
        ("1158 --rules make10", [1, 1, 5, 8], None),
        ("4 6 = 10", [4, 6], None),
        ("4 3 2 1 --rules train", [4, 3, 2, 1], None),
    ],
)
@pytest.mark.slow_after(3)
def test_what_people_type(arguments, cards, reading):
    found = run_json("solve", *arguments.split())
    assert (found["cards"], found.get("reading"), found["solvable"]) == (cards, reading, True)


def test_assumptions_are_said():
    assert "--target" in run("solve", "3 6 25 50 75 100 952", "--rules", "countdown").stderr
    assert "no card 21" in run("solve", "1 1 3 21", "--db", "classic").stderr
    assert "make24 solve 3 3 8 8" in error_of(3, 3, 8, 8)
    assert "both 10 and 24" in error_of("solve", "4 6 = 10", "-t", 24)
    assert make24.solve("7 8", target=0, closest=True).closest == -1
    assert make24.reach("joker 1", least_missing=True).least_missing == 15


def test_working_is_as_a_person_would_do_it():
    assert make24.solve("9 11 12 13").steps == ("13 + 9 = 22", "22 / 11 = 2", "2 * 12 = 24")
    with make24.open("classic") as db:
        results = [
            db.solve(cards)
            for (cards,) in db.sql("select cards from puzzles where solvable").fetchall()
        ]
    peaks = [
        max(Fraction(step.rpartition(" = ")[2]) for step in result.steps) for result in results
    ]
    # What is left are such as (11*11-1)/5, and 12*10/8, whose other orders need a fraction.
    assert sum(peak > 100 for peak in peaks) == 18
    assert not [
        result.hint for result in results if " * 1 = " in result.hint or " + 0 = " in result.hint
    ]


@pytest.mark.slow
def test_an_ordered_database_everywhere(built, tmp_path):
    with make24.open(built("train")) as db:
        assert db.sql("select hand, deals from hands where hand_id = 4321").fetchall() == [
            ("4 3 2 1", 1)
        ]
        assert db.sql("select to_hand('8♤ 3♡ -1 K')").fetchall() == [("8 3 -1 13",)]
        files = db.export(
            tmp_path / "{split}.jsonl", split="a=0.5,b=0.5", layout="chat", progress=False
        ).files
    a, b = ({tuple(sorted(row.cards)) for row in make24.solve_file(path).rows} for path in files)
    assert not a & b
    graded = make24.check_file(tmp_path / "a.jsonl")
    assert graded.reasons["correct"] == len(graded.rows)
    assert make24.audit(tmp_path / "a.jsonl", rules="train").duplicates == 0
    assert make24.audit(tmp_path / "a.jsonl").duplicates > 0
    assert make24.open("classic").sql("select to_hand('8♤ 3♡ 8 3')").fetchall() == [("3 3 8 8",)]
