"""`dot`, `recur` and `dfact`, wherever a user meets them."""

import json
import re
from fractions import Fraction

import pytest

import brute_force
import make24
from commands import error_of, run, run_json

SCHOOL = "+-*/,dfact,join,dot,recur"
SMALL_GAME = {"size": 3, "range": "0,2,4", "targets": "1..30", "ops": SCHOOL}
MARK = re.compile(r"!!|!|sqrt|\.")


def test_recur_needs_dot():
    assert "recur needs dot" in error_of("solve", 4, 4, "--ops", "/,recur")


def test_two_exclamation_marks_name_the_double_factorial():
    assert make24.Rules(ops="+,!,!!").ops == "+,fact,dfact"


@pytest.mark.parametrize(
    ("cards", "target", "flags", "solution"),
    [
        ("4 4", 10, {"ops": "/,dot"}, "4/.4"),
        ("4 4", 10, {"ops": "/,dot", "whole": True}, None),
        ("4 4", 9, {"ops": "/,dot,recur"}, "4/.4~"),
        ("9", 1, {"ops": "dot,recur", "whole": True}, ".9~"),
        ("2 0 2", 100, {"ops": "/,join,dot"}, "2/.02"),
        ("13 13", 10, {"ops": "/,join,dot"}, None),
        ("0 7", 7, {"ops": "join", "ordered": True}, None),
        ("-4 4", -10, {"ops": "/,dot"}, "(-4)/.4"),
        ("6", 48, {"ops": "dfact"}, "6!!"),
        ("3", 48, {"ops": "fact,dfact"}, "(3!)!!"),
        ("0", 1, {"ops": "fact,dfact"}, "0!"),
        ("31", 191898783962510625, {"ops": "dfact"}, "31!!"),
    ],
)
def test_the_solution(cards, target, flags, solution):
    assert make24.solve(cards, target=target, **flags).solution == solution


def test_a_point_is_preferred_to_a_tower_of_factorials():
    assert (
        make24.solve("4 4 4 4", target=114, ops="+-*/,fact,dfact,sqrt,join,dot").solution
        == "44/.4+4"
    )


def test_the_year_game_shows_no_mark_that_it_can_do_without():
    plain = make24.reach("2 0 2 7", targets="1..100", ops="+-*/^,neg,join").rows
    shown = make24.reach("2 0 2 7", targets="1..100", rules="year").rows
    for row, without in zip(shown, plain, strict=True):
        assert bool(MARK.search(row.solution)) != without.solvable, row
        for mark in MARK.finditer(row.solution):
            fewer = row.solution[: mark.start()] + row.solution[mark.end() :]
            assert not make24.check("2 0 2 7", fewer, target=row.target, rules="year"), row


def test_a_solution_has_no_negative_step_that_it_can_do_without():
    for row in make24.reach("2 0 2 7", targets="1..18", rules="year").rows:
        steps = brute_force.steps_of(brute_force.read(row.solution))
        assert all(value >= 0 for value, *_ in steps), row


def test_steps_and_hint():
    game = "solve", 4, 4, 4, "--target", 17, "--ops", SCHOOL
    assert run(*game, "--steps").stdout.splitlines()[1:] == [
        "  4 / .4~ = 9",
        "  4!! = 8",
        "  9 + 8 = 17",
    ]
    assert run(*game, "--hint").stdout.startswith("Start with .4~ = 4/9")


def test_moves_put_a_point_only_before_a_card():
    moves = make24.solve("2 3 7", target=14, ops="+/,dot", moves=True).moves
    wins = {move.step: (move.left, move.solvable) for move in moves}
    assert wins["3 + 2 = 5"] == ((5, 7), False)
    assert wins[".3 = 3/10"] == ((Fraction(3, 10), 2, 7), True)


def test_why_offers_recur_only_with_dot():
    assert make24.solve("4 4", target=9, why=True).rescued_by == ()
    assert "recur" in make24.solve("4 4", target=9, ops="/,dot", why=True).rescued_by


def test_the_functions_in_sql():
    ops = f"ops := '{SCHOOL}'"
    query = (
        f"select solve('4 4', 9, {ops}) as a, closest('4 4', 11, {ops}) as b, "
        f"shape('4!!+4/.4~') as c, grade('4/.4r', '4 4', 9, {ops}).correct as d"
    )
    assert run_json("sql", query) == [{"a": "4/.4~", "b": 10, "c": "n!!+n/n", "d": True}]


@pytest.mark.parametrize("depth", ["one", "all", "none"])
@pytest.mark.slow_after(1)
def test_a_database_is_sound_and_too_new_for_older_releases(built, depth):
    with make24.open(built(**SMALL_GAME, solutions=depth)) as db:
        assert db.info.format_version == 3
        assert db.verify(full=True, progress=False).ok
        for cards, target, solvable in db.sql(
            "select cards, target, solvable from puzzles"
        ).fetchall():
            assert solvable == (target in brute_force.made(tuple(cards), db.spec.rules))


def test_a_dataset_states_the_rules_and_its_completions_are_right(tmp_path):
    path = tmp_path / "chat.jsonl"
    game = "--size", 3, "--range", "0..9", "--targets", "1..100", "--ops", SCHOOL
    run("generate", path, *game, "--layout", "chat", "--count", 200)
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert all(each in rows[0]["prompt"][0]["content"] for each in ("x!!", ".4~", "4.4"))
    assert all(each in str([row["completion"] for row in rows]) for each in ("!!", "~"))
    for strict in (False, True):
        graded = make24.check_file(
            path, answer_column="completion", strict=strict, steps=not strict
        )
        assert graded.reasons["correct"] == 200
        assert all(step.valid for row in graded.rows for step in row.verdict.steps or ())
