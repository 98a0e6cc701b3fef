"""`make24 solve` and `make24.solve`."""

import dataclasses
import random
import shutil

import pytest

import make24
from commands import error_of, run, run_json
from make24_engine.game.cards import parse_hand


@pytest.mark.parametrize(
    "typed",
    [
        "3 3 8 8",
        "3,3,8,8",
        "[8, 3, 8, 3]",
        "3、3、8、8",
        "３，３，８，８",
        "３\u3000３\u3000８\u3000８",
        "3♠ 3♥️ 8d 8C",
        "♠3♥3♦8♣8",
        [8, "3", 8.0, 3],
    ],
)
def test_hands_as_people_type_them(typed):
    assert parse_hand(typed) == (3, 3, 8, 8)


def test_letters_and_lone_cards():
    assert parse_hand("A j Q k t") == parse_hand("as Jh qd K♠ 10h") == (1, 10, 11, 12, 13)
    assert (parse_hand("24"), parse_hand("[3388]"), parse_hand([3388])) == ((24,), (3388,), (3388,))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3388", "type 3 3 8 8; for the one card 3388, type [3388]"),
        ("３３８８", "ambiguous"),
        ("", "No cards"),
        ("3 banana", "'banana' is not a card"),
        ("3 2²", "not a card"),
        ("1,000 5", "no comma"),
        ([True, 2], "not a card"),
        (None, "not a hand"),
        ({3: 2, 8: 2}, "not a hand"),
        ([10**18 + 1], "too large"),
        ("1 " + "9" * 5000, "too large"),
        ("1 " * 1000, "at most 100"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_nonsense_is_named(typed, cause):
    with pytest.raises(make24.InputError) as raised:
        make24.solve(typed)
    assert cause in str(raised.value)


@pytest.mark.slow
def test_the_command_prints_and_exits_by_the_answer():
    assert run("solve", "[8,", "3,", "8,", "3]").stdout.startswith("8/(3-8/3) = 24\n")
    assert "cannot make 24" in run("solve", 1, 1, 1, 1, status=1).stdout
    assert "ambiguous" in error_of("solve", 3388)
    assert "not a card" in error_of("solve", 3, "x")
    assert "--target" in error_of("solve", 3, 8, "--target", "many")
    assert "--format" in error_of("solve", 3, 8, "--format", "xml")
    assert "No such option" in error_of("solve", 3, 3, "--colour")
    answer = run_json("solve", "A", 2, 3, 4, "--all")
    assert answer == {
        "cards": [1, 2, 3, 4],
        "target": 24,
        "solvable": True,
        "solution": "4*3*2*1",
        "source": "classic",
        "n_solutions": 3,
        "difficulty": 22.7,
        "level": "easy",
        "solutions": ["4*3*2*1", "(3+2+1)*4", "(4+2)*(3+1)"],
    }


@pytest.mark.slow
def test_steps_and_hints():
    assert "  3 - (8/3) = 1/3\n" in run("solve", "3 3 8 8", "--steps").stdout
    hint = run("solve", "3 3 8 8", "--hint").stdout
    assert hint == "Start with 8 / 3 = 8/3\n1 distinct solution, difficulty 91.1 (hard)\n"
    hidden = run_json("solve", "3 3 8 8", "--hint")
    assert (hidden["hint"], hidden["solution"]) == ("8 / 3 = 8/3", None)
    assert "--hint" in error_of("solve", "3 3 8 8", "--hint", "--all")


def test_closest():
    answer = run_json(
        "solve", "1 1 2 2 3 3", "--rules", "countdown", "-t", 999, "--closest", status=1
    )
    assert (answer["solvable"], answer["closest"]) == (False, 81)
    assert (
        "Closest: 4\nStart with" in run("solve", "1 1 1 1", "--closest", "--hint", status=1).stdout
    )
    assert "no whole number" in run("solve", "2 3", "--ops", "/", "--closest", status=1).stdout
    assert make24.solve([2, 2], target=10**18, closest=True).closest == 4
    assert make24.solve([1] * 8, target=17, closest=True).closest == 16
    assert make24.solve([3, 8], closest=True).closest_solution == "8*3"


@pytest.mark.slow
def test_running_out_of_time_is_not_unsolvable():
    cards = [1_000_003 + 7919 * i * i for i in range(12)]
    answer = run_json("solve", *cards, "-t", 10**18 - 11, "--timeout", 0.3, status=3)
    assert (answer["solvable"], answer["solution"]) == (None, None)
    listing = make24.solve(range(1, 13), all=True, timeout=1)
    assert (listing.solvable, listing.solutions, listing.timed_out) == (True, None, True)
    assert "--timeout" in error_of("solve", 1, 2, "--timeout", 0)


@pytest.mark.parametrize("size", [7, 9, 12, 40])
def test_large_hands_are_answered(size):
    chance = random.Random(size)
    for target in (24, -7, 0, 997)[: 3 if size == 7 else 4]:
        hand = chance.choices(range(1, 14), k=size)
        assert make24.check(hand, make24.solve(hand, target=target).solution, target=target).correct


@pytest.mark.parametrize(
    ("cards", "target", "ops", "solution"),
    [
        ([2, 3, 4], 6, "/", "3/(2/4)"),
        ([1, 1, 11, 13], 24, "-", "1-(1-13-11)"),
        ([1, 2, 9], 3, "/^", "9^(1/2)"),
        ([2, 2, 3], 512, "^", "2^3^2"),
        ([0, 0], 1, "^", None),
        ([10**9, 10**9], 10**18, "*", "1000000000*1000000000"),
    ],
)
def test_fewer_or_more_operators(cards, target, ops, solution):
    assert make24.solve(cards, target=target, ops=ops).solution == solution


def test_powers_have_a_list_too():
    assert make24.solve("1 2 3", target=9, ops="pow,add", all=True).solutions == ("2^3+1", "3^2^1")
    assert "'mod' is not an operator" in error_of("solve", 1, 2, "--ops", "add,mod")


def test_stored_and_live_agree_to_the_letter(built):
    chance = random.Random(0)
    with make24.open("classic") as db, make24.open(built(deck="1..13x4", targets=23)) as other:
        for _ in range(100):
            hand = chance.choices(range(1, 14), k=4)
            stored, live = db.solve(hand, all=True), other.solve(hand, target=24, all=True)
            assert (stored.source, live.source) == ("classic", "live")
            assert dataclasses.replace(live, source="classic") == stored


@pytest.mark.slow
def test_the_first_database_that_holds_the_puzzle_answers(built, data_folder):
    shutil.copytree(built("make10"), data_folder / "make10")
    shutil.copytree(built(range="0..3", targets=10, solutions="one"), data_folder / "few")
    assert make24.solve("1 2 3 3", target=10).source == "few"
    assert make24.solve("1 2 3 3", target=10, all=True).source == "make10"
    assert make24.solve("1 2 3 4", rules="make10").source == "make10"
    assert make24.solve("1 2 3 4", target=10, whole=True).source == "live"
    assert make24.solve("1 2 3 4 5", db="make10").target == 10
    assert make24.solve("1 2 3 4 5", db="make10").source == "live"
    assert "has the rules" in error_of("solve", "1 2 3 4", "--db", "make10", "--whole")
    assert "make24 build krypto" in error_of("solve", "1 2 3 4", "--db", "krypto")


def test_a_broken_database_is_passed_over_with_a_note(built, data_folder):
    shutil.copytree(built("make10"), data_folder / "make10")
    next((data_folder / "make10" / "puzzles").iterdir()).write_bytes(b"")
    done = run("solve", "1 2 3 4", "-t", 10, "--format", "json")
    assert '"source": "live"' in done.stdout
    assert "Passed over a database: make10 is damaged" in done.stderr
    assert "verify --repair" in error_of("solve", "1 2 3 4", "--db", "make10")


@pytest.mark.slow
def test_each_puzzle_of_a_sharded_database_is_found(built):
    with make24.open(built("krypto")) as db:
        sample = "from puzzles where hash(hand_id, target) % 20000 = 0 or hand_id in (0, 118754)"
        rows = db.sql(f"select cards, target, solution {sample}").fetchall()
        assert len(rows) > 100
        for cards, target, solution in rows:
            result = db.solve(cards, target=target)
            assert (result.solution, result.source) == (solution, "krypto")
