"""solve, closest and grade in SQL: their answers, their arguments and their errors."""

import json
import random
from fractions import Fraction

import duckdb
import pyarrow as pa
import pytest

import brute_force
import make24
from commands import error_of, run
from make24 import Rules
from make24_engine import solve as door
from make24_engine.driver import method
from make24_engine.driver.nearest import kept_sweeper
from make24_engine.game.clock import Clock

SLOW_PUZZLE = "'3 5 7 17 23 41 59 83 97 101', 98765432123456"
RULE_SETS = [
    Rules(),
    Rules(whole=True, subsets=True),
    Rules(ops="+-*/^"),
    Rules(ordered=True),
    Rules(ops="-/"),
    Rules(ops="*/", whole=True),
    Rules(ops="+*"),
    Rules(subsets=True),
    Rules(ops="+-*,neg,join"),
]


@pytest.fixture(scope="module")
def classic():
    with make24.open("classic") as db:
        yield db


@pytest.fixture(scope="module")
def connection(classic):
    with classic.connect() as connection:
        yield connection


@pytest.fixture(params=["kernels", "python"])
def solver(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(method, "library", lambda: None)
    # A sweep that is remembered would answer for either.
    kept_sweeper.cache_clear()
    yield request.param
    kept_sweeper.cache_clear()


def value_of(db, expression):
    return db.sql(f"select {expression}").fetchall()[0][0]


def answers(connection, puzzles, rules):
    """`solve` and `closest` for each puzzle, from one query."""
    cards = [" ".join(map(str, hand)) for hand, _ in puzzles]
    connection.register("mine", pa.table({"cards": cards, "target": [t for _, t in puzzles]}))
    named = (
        f"ops := '{rules.ops}', whole := {rules.whole}, subsets := {rules.subsets}, "
        f"ordered := {rules.ordered}"
    )
    query = f"select solve(cards, target, {named}), closest(cards, target, {named}) from mine"
    return connection.sql(query).fetchall()


def nearest(values, target):
    return min(values, key=lambda value: (abs(value - target), value), default=None)


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
@pytest.mark.slow_after(8)
def test_a_batch_of_all_sorts_agrees_with_brute_force(connection, rules, solver):
    chance = random.Random(str(rules))
    cards = [*range(14), -3, Fraction(8, 3)]
    hands = [tuple(chance.choices(cards, k=size)) for size in (1, 2, 2, 3, 3, 3, 3, 4)]
    targets = [0, 1, 24, -24, 1023, 1024, 20_000, *chance.sample(range(-60, 200), 12)]
    puzzles = [(hand, target) for hand in hands for target in targets]
    chance.shuffle(puzzles)
    made = {hand: brute_force.made(hand, rules) for hand in hands}
    for (hand, target), (text, closest) in zip(
        puzzles, answers(connection, puzzles, rules), strict=True
    ):
        assert closest == nearest(made[hand], target), (hand, target)
        assert (text is not None) == (target in made[hand]), (hand, target)
        assert text is None or list(brute_force.readings(text, hand, target, rules))


@pytest.mark.parametrize(
    ("game", "size", "rules"),
    [
        ({}, 5, Rules()),
        ({}, 6, Rules(whole=True, subsets=True)),
        ({}, 5, Rules(ops="+-*")),
        ({}, 5, Rules(ops="*/", whole=True)),
        ({"size": 5, "range": "0..6", "targets": "1..100"}, 5, Rules()),
        ({"size": 5, "range": "0..6", "targets": "1..100", "whole": True}, 5, Rules(whole=True)),
    ],
)
@pytest.mark.slow_after(2)
def test_no_other_row_changes_an_answer(built, game, size, rules):
    """So many rows of a hand are swept, and those of the database's hands share tables."""
    chance = random.Random(size)
    hands = [tuple(sorted(chance.choices(range(8), k=size))) for _ in range(5)] + [(1,) * size]
    targets = [0, -7, 1023, 1024, 4096, 16_383, 16_384, *chance.sample(range(1, 1500), 30)]
    puzzles = [(hand, target) for target in targets for hand in hands]
    with make24.open(built(solutions="one", **game)) as db, db.connect() as connection:
        found = answers(connection, puzzles, rules)
    for (hand, target), (text, closest) in zip(puzzles, found, strict=True):
        assert text == door.one_solution(hand, target, rules, Clock())
        assert closest == make24.solve(hand, target=target, rules=rules, closest=True).closest


def test_hands_too_large_for_the_kernels(classic):
    huge = 10**18
    assert value_of(classic, f"solve([{huge}, {huge}, 24], 24, ops := '*/')")
    assert value_of(classic, f"closest([{huge}, {huge}], 7)") == 1
    assert value_of(classic, "closest([1, 1, 1, 1, 1, 1, 1], 24)") == 12
    with pytest.raises(duckdb.Error, match=f"{huge} {huge} makes is too large"):
        value_of(classic, f"closest([{huge}, {huge}], 7, ops := '*')")


def test_solve_agrees_with_the_database(classic):
    agrees = "bool_and(solvable = (solve(cards, target) is not null))"
    graded = "bool_and(grade(solve(hand, target), cards, target).correct)"
    assert classic.sql(f"select {agrees}, {graded} from puzzles").fetchall() == [(True, True)]


@pytest.mark.parametrize(
    ("loosening", "rescued"),
    [
        ("ops := '+-*/^'", 54),
        ("subsets := true", 202),
        ("ops := '+-*/,join'", 100),
        ("ops := '+-*/,sqrt'", 311),
        ("ops := '+-*/,fact'", 407),
    ],
)
def test_named_arguments_rescue_the_known_numbers(classic, loosening, rescued):
    query = f"select count(solve(cards, 24, {loosening})) from puzzles where not solvable"
    assert classic.sql(query).fetchall() == [(rescued,)]


def test_the_rules_are_those_of_the_database(built):
    with make24.open(built(size=2, ops="-/", whole=True, ordered=True)) as db:
        assert value_of(db, "solve([6, 2], 3)") == "6/2"
        assert value_of(db, "solve([2, 6], 3)") is None
        assert value_of(db, "solve([2, 6], 3, ordered := false)") == "6/2"
        assert value_of(db, "solve([2, 6], -4)") is None
        assert value_of(db, "solve([2, 6], -4, whole := false)") == "2-6"
        assert value_of(db, "grade('6*2', [6, 2], 12).reason") == "illegal_operator"


def test_named_arguments_may_differ_from_row_to_row(classic):
    rows = "values ('+', 5), ('^', 8), (null, 5), ('+', 8), ('^', null), ('*', 6)"
    query = f"select solve([2, 3], target, ops := ops) from ({rows}) as mine(ops, target)"
    expected = ["3+2", "2^3", None, None, None, "3*2"]
    assert [text for (text,) in classic.sql(query).fetchall()] == expected


@pytest.mark.parametrize(
    "cards", ["[8, 3, 8, 3]", "'3,8 3,8'", "['8', '3', '8♠', '3']", "[3.0, 3, 8, 8]"]
)
@pytest.mark.parametrize("target", ["24", "'24'", "24.0", "24::utinyint", "48/2"])
def test_ways_to_give_a_puzzle(classic, cards, target):
    assert value_of(classic, f"solve({cards}, {target})") == "8/(3-8/3)"


@pytest.mark.parametrize(
    "call",
    [
        *("solve(null, 24)", "solve([4, 6], null)", "solve([4, 6], 24, whole := null)"),
        *("closest(null, 24)", "closest('1/2', 24)", "shape(null)"),
        *("grade(null, [4, 6], 24)", "grade('4*6', null, 24)"),
    ],
)
def test_null(classic, call):
    assert value_of(classic, call) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("solve('3 3 8 x', 24)", "solve: Cannot read '3 3 8 x'. 'x' is not a card"),
        ("solve([3, null], 24)", "'NULL' is not a card"),
        ("solve([8/3, 9], 24)", "2.6666666666666665 has been rounded"),
        ("grade('9*(1/30)', [1/30, 9], 24)", "0.03333333333333333 has been rounded"),
        ("solve('', 24)", "Cannot read ''. No cards given"),
        ("solve('3388', 24)", "3388 is ambiguous"),
        ("closest('3 joker', 24)", "closest: Cannot read '3 joker'. A joker"),
        ("solve([4, 6], 24.5)", "solve: '24.5' is not a target"),
        ("closest([4, 6], 'many')", "'many' is not a target"),
        ("solve([4, 6], 1000000000000000001)", "'1000000000000000001'. That target is too large"),
        ("solve([4, 6], 24, ops := '+%')", "'%' is not an operator. ops takes"),
        ("solve([4, 6], 24, whole := 'maybe')", "'maybe'"),
        ("solve([4, 6], 24, timeout := -1)", "solve: timeout must be more than 0 seconds, not -1"),
        ("solve([4, 6], 24, opts := '+')", "solve(cards, "),
        ("grade('4*6', '4 z', 24)", "grade: Cannot read '4 z'"),
        ("grade('4*6', '4 6 = 10', 24)", "The target is both 10 and 24"),
        ("shape('4 6')", "shape: '4 6' is not an expression"),
    ],
)
def test_a_bad_value_is_named(connection, call, message):
    with pytest.raises(duckdb.Error) as raised:
        value_of(connection, call)
    assert message in str(raised.value)
    assert value_of(connection, "solve([4, 6], 24)") == "6*4"


def test_a_command_says_only_the_cause(tmp_path):
    bad = "solve(if(hand_id = 1000, '1 x', hand), 24)"
    cause = "solve: Cannot read '1 x'. 'x' is not a card."
    assert error_of("sql", f"select {bad} from hands").startswith(f"Error: {cause}")
    refusal = error_of("export", tmp_path / "a.csv", "--where", f"{bad} is null")
    assert refusal.startswith(f"Error: --where cannot be used: {cause}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("call", ["solve(", "closest(", "grade('No solution', "])
def test_time_running_out_is_an_error(connection, call, solver):
    with pytest.raises(duckdb.Error, match=r"97 101 = 98765432123456: Undecided after 0.05 s"):
        value_of(connection, f"{call}{SLOW_PUZZLE}, timeout := 0.05)")


def test_time_running_out_has_its_exit_status():
    done = run("sql", f"select solve({SLOW_PUZZLE}, timeout := 0.05)", status=3)
    assert done.stderr.endswith("Undecided after 0.05 s. Try a longer timeout := SECONDS.\n")


def test_a_search_that_timed_out_is_not_tried_again(connection, monkeypatch):
    searches, real = [], door.solution_column
    monkeypatch.setattr(door, "solution_column", lambda *all: searches.append(1) or real(*all))
    for count in (1, 2):
        with pytest.raises(duckdb.Error, match="Undecided"):
            value_of(connection, f"solve({SLOW_PUZZLE}, timeout := 0.05)")
        assert len(searches) == count


@pytest.mark.parametrize(
    ("answer", "cards", "expected"),
    [
        ("Answer: 8 ÷ (3 − 8/3) = 24", "3 3 8 8", (True, "correct", 24)),
        ("3+3+8+8 = 24", "3 3 8 8", (False, "wrong_value", 22)),
        ("3/8+8-3", "3 3 8 8", (False, "wrong_value", 5.375)),
        ("3*8", "3 3 8 8", (False, "wrong_cards", None)),
        ("8/(3-3)+8", "3 3 8 8", (False, "division_by_zero", None)),
        ("No solution", "3 3 8 8", (False, "false_unsolvable", None)),
        ("No solution", "1 1 1 1", (True, "correct", None)),
        ("", "1 1 1 1", (False, "no_answer", None)),
        ('It\'s "4*6"\n\\boxed{4 \\times 6}', "4 joker", (True, "correct", 24)),
    ],
)
def test_grade_is_check(connection, answer, cards, expected):
    for strict in (False, True):
        query = "select grade(?, ?, 24, strict := ?)"
        (grade,) = connection.execute(query, [answer, cards, strict]).fetchone()
        verdict = make24.check(cards, answer, strict=strict)
        assert grade == {name: getattr(verdict, name) for name in ("correct", "reason", "value")}
        assert strict or tuple(grade.values()) == expected


def test_grade_takes_the_reply_from_a_chat(classic, tmp_path):
    chat = [{"role": "assistant", "content": "4+6"}, {"role": "user", "content": "Answer: 4*6"}]
    (tmp_path / "chats.jsonl").write_text(json.dumps({"nums": [4, 6], "messages": chat}))
    query = "select grade(messages, nums, 24).value from chats"
    assert classic.sql(query, attach={"chats": tmp_path / "chats.jsonl"}).fetchall() == [(10,)]


@pytest.mark.slow
def test_grade_is_check_on_real_replies(classic, reference):
    path = reference / "model_completions.jsonl"
    query = "select completion, nums, target, grade(completion, nums, target) from replies"
    rows = classic.sql(query, attach={"replies": path}).fetchall()
    assert len(rows) == 192
    for reply, cards, target, grade in rows:
        verdict = make24.check(cards, reply, target=target)
        assert (grade["correct"], grade["reason"]) == (verdict.correct, verdict.reason)


@pytest.mark.slow
def test_the_known_misses_of_countdown(built):
    with make24.open(built("countdown")) as db:
        miss = "least(abs(closest(cards, target) - target), 11)"
        query = (
            f"select {miss}, count(*) from puzzles where not solvable and target > 100 group by 1"
        )
        misses = dict(db.sql(query).fetchall())
    assert [misses[by] for by in (1, 2, 3, 11)] == [744_561, 100_767, 36_158, 104_889]
    assert 0 not in misses
