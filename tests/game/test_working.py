"""Every hint and step that make24 gives is a legal move, and `check` agrees that it is."""

import json
import random
import re
from fractions import Fraction

import pytest

import make24
from make24_engine.game.cards import hand_text

WIDE = "+-*/^,fact,sqrt,neg"
JOINS = "+-*/,join"
POINTS = "+-*/,dfact,sqrt,join,dot,recur"
GAMES = [
    {"size": 4, "range": "0..4", "targets": 10, "ordered": True},
    {"size": 4, "range": "1..3", "targets": "5..6", "ordered": True, "whole": True},
    {"size": 4, "range": "1..3", "targets": "6..7", "ordered": True, "subsets": True},
    {"size": 4, "range": "1..6", "targets": 12, "whole": True},
    {"size": 3, "range": "-3..3", "targets": "-2..2"},
    {"size": 3, "range": "-4..4", "targets": "1..3", "whole": True, "subsets": True},
    {"size": 3, "range": "1..5", "targets": "-3..4", "ops": "-/"},
    {"size": 2, "range": "-2..4", "targets": "-2..4", "ops": WIDE, "solutions": "one"},
    {
        "size": 3,
        "range": "0..3",
        "targets": "7..9",
        "ops": WIDE,
        "ordered": True,
        "solutions": "one",
    },
    {"size": 4, "range": "1..3", "targets": "11..12", "ops": JOINS, "ordered": True},
    {"size": 4, "range": "0..3", "targets": "21..22", "ops": JOINS},
    {"size": 3, "range": "0,2,4,9", "targets": "1..20", "ops": POINTS, "solutions": "one"},
    {
        "size": 2,
        "range": "0..9",
        "targets": "0..12",
        "ops": POINTS,
        "ordered": True,
        "solutions": "one",
    },
]


def labels(cards, reply, **options):
    return make24.check(cards, reply, steps=True, **options).steps


def assert_wins(result, reply, count):
    played = labels(result.cards, reply, target=result.target, rules=result.rules)
    context = hand_text(result.cards), result.target, str(result.rules), reply, played
    # Where the grader works an expression out itself, it gives each point a line too.
    assert sum(not re.match(r"\d*\.\d+~? =", each.step) for each in played) == count, context
    assert all(step.valid and step.solvable for step in played), context
    return played


def assert_plays_back(result):
    for solution in result.solutions or [result.solution]:
        if steps := result.steps_of(solution):
            played = assert_wins(result, "\n".join([*steps, f"Answer: {solution}"]), len(steps))
            assert result.target in played[-1].left
            assert result.rules.subsets or len(played[-1].left) == 1
            assert_wins(result, solution, len(steps))
    if result.hint is None:
        assert result.target in result.cards and not result.steps, result
    elif result.rules.numeral_operators:
        assert_hint_is_a_winning_move(result)
    else:
        assert_wins(result, result.hint, 1)


def assert_hint_is_a_winning_move(result):
    """`check` would also take a step on cards that are yet to be joined."""

    def words(step):
        return sorted(step.split())

    listed = make24.solve(result.cards, target=result.target, rules=result.rules, moves=True).moves
    winning = [words(move.step) for move in listed if move.solvable]
    assert words(result.hint) in winning, (result.cards, result.target, result.hint)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: " ".join(map(str, game.values())))
@pytest.mark.slow
def test_the_steps_and_hints_of_a_database_play_back(built, game):
    with make24.open(built(**game)) as db:
        puzzles = db.sql("select cards, target from puzzles where solvable").fetchall()
        assert len(puzzles) > 20
        for cards, target in puzzles:
            assert_plays_back(db.solve(cards, target=target, all="solutions" not in game))


@pytest.mark.slow
def test_every_hint_of_the_train_game_is_one_of_its_moves(built):
    with make24.open(built("train")) as db:
        for (cards,) in db.sql("select cards from puzzles where solvable").fetchall():
            first, _, second, *_ = db.solve(cards).hint.split()
            assert f" {first} {second} " in f" {hand_text(cards)} ", cards


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow_after(2)
def test_the_steps_and_hints_of_fraction_cards_play_back(seed):
    chance = random.Random(seed)
    cards = [1, 2, 3, 4, 12, -1, -2, *map(Fraction, ("1/2", "-1/2", "1/3", "3/2", "2/3"))]
    solved = 0
    for _ in range(150):
        flags = {name: chance.random() < 0.4 for name in ("whole", "subsets", "ordered")}
        result = make24.solve(
            chance.choices(cards, k=chance.randint(2, 4)),
            target=chance.randint(-1, 6),
            ops=chance.choice(["+-*/", "+-*/", "*/", "+*", "-/", "+*/,neg", "+-*/,join", "+-/^"]),
            **flags,
        )
        if result.solvable:
            solved += 1
            assert_plays_back(result)
    assert solved > 20


def test_steps_stay_whole_where_only_the_written_grouping_is():
    steps = make24.solve("12 -2 -1/2", target=3, whole=True).steps
    assert steps == ("(-2) / (-1/2) = 4", "12 / 4 = 3")


@pytest.mark.slow
def test_a_card_is_not_read_as_a_step_that_the_rules_forbid(built, tmp_path):
    result = make24.solve("1 2 1/2 6", target=3, ops="*", subsets=True)
    assert result.steps_of("(1/2)*6") == ("(1/2) * 6 = 3",)
    game = built(size=3, range="-3..3", targets="-6..6", subsets=True)
    with make24.open(game) as db:
        db.export(tmp_path / "chat.jsonl", layout="chat", where="solvable", progress=False)
    rows = list(map(json.loads, (tmp_path / "chat.jsonl").read_text().splitlines()))
    assert len(rows) > 500
    for row in rows:
        played = labels(row["numbers"], row["completion"], target=row["target"], subsets=True)
        assert played or row["target"] in row["numbers"], row
        assert all(step.valid and step.solvable for step in played), row


@pytest.mark.parametrize(
    ("cards", "hint"), [("1 3 7", "3 + 7 = 10"), ("3 1 7", "1 * 7 = 7"), ("3 7 1", "3 + 7 = 10")]
)
def test_an_ordered_hint_is_padding_only_where_that_stands_in_the_way(cards, hint):
    assert make24.solve(cards, target=10, ops="+*", ordered=True).hint == hint


@pytest.mark.parametrize(
    ("cards", "target", "hint"),
    [
        ("2 2 2", 24, "join 2 2 = 22"),
        ("2 4", 24, "join 2 4 = 24"),
        ("1 2 4", 24, "join 2 4 = 24"),
        ("7 7 7 5", 782, "join 7 7 7 = 777"),
        ("1 2 12", 144, "join 1 2 = 12"),
        ("1/2 7 8", 39, "join 7 8 = 78"),
        ("3 8", 24, "8 * 3 = 24"),
    ],
)
def test_a_hint_joins_the_cards_before_it_uses_their_number(cards, target, hint):
    assert make24.solve(cards, target=target, ops=JOINS).hint == hint


def test_a_step_in_order_is_placed_by_what_follows():
    def played(cards, reply, **flags):
        steps = labels(cards, reply, target=10, ordered=True, **flags)
        return [(step.valid, step.left) for step in steps]

    assert played("2 2 2 1", "2+2=4, 4+1=5") == [(True, (2, 4, 1)), (True, (2, 5))]
    assert played("2 2 2 1", "2+2=4, 4*2=8") == [(True, (4, 2, 1)), (True, (8, 1))]
    assert played("2 9 3 2", "2+3=5, 5*2=10", subsets=True) == [(True, (5, 2)), (True, (10,))]
    assert played("2 9 3 2", "2+3=5, 9+5=14", subsets=True) == [(True, (5, 2)), (False, (5, 2))]
    assert played("1 1 3 2 3", "1+1=2, 23+2=25", ops="+,join")[1] == (False, (2, 3, 2, 3))


def test_steps_are_labelled_though_the_joins_are_countless():
    (step,) = labels(range(1, 21), "1+2=3", target=10**18 - 11, ops=JOINS, timeout=0.5)
    assert (step.valid, step.solvable) == (True, None)


def test_a_number_that_cards_spell_in_countless_orders():
    cards = [int("1" * length) for length in range(1, 15)]
    number = "1" * 105
    verdict = make24.check(
        [0, 24, *cards], f"{number}*0=0, 24+0=24", ops=JOINS, steps=True, timeout=0.5
    )
    assert verdict.correct
    assert [step.valid for step in verdict.steps] == [True, True]
