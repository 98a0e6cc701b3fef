"""`--why`, on `solve`, `solve --file` and `unsolvable`."""

import csv
import json
import random
from collections import Counter
from fractions import Fraction

import pytest

import brute_force
import make24
from commands import error_of, run, run_json
from make24.cli import solve as solve_command
from make24_engine import solve as door
from make24_engine.errors import MemoryLimitError
from make24_engine.game import operators
from make24_engine.game.rules import _SPELLINGS
from processes import wait_until

KEYS = ["closest", "rescued_by", "swaps", "undecided"]
WORDS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "^"}
WORDS |= {word: word for word in ("fact", "dfact", "sqrt", "neg", "join", "dot")}
GAMES = [
    {"size": 3, "range": "0..4", "targets": "-2,10", "ordered": True, "whole": True},
    {"size": 3, "deck": "1..3x2,7,25", "targets": "11,60", "whole": True, "subsets": True},
    {"size": 3, "range": "1..6", "targets": "10,24"},
    {"size": 3, "range": "-2..3", "targets": "7", "ops": "+*"},
    {"size": 2, "range": "2..7", "targets": "3", "ops": "/,sqrt"},
    {"size": 3, "range": "1..3", "targets": "-5..40"},
    {"size": 2, "range": "2..4", "targets": "5..20", "ops": "/"},
    {"size": 4, "deck": "1x3,3,8x2,9", "targets": "24", "whole": True},
]


@pytest.fixture(params=["kernels", "python"])
def solver(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr("make24_engine.driver.method.library", lambda: None)


def looser_rules(rules):
    found = {
        word: rules.changed(ops=f"{rules.ops},{word}")
        for word, op in WORDS.items()
        if op not in rules.operators
    }
    found["fractions"] = rules.changed(whole=False)
    found["subsets"] = rules.changed(subsets=True)
    found["any order"] = rules.changed(ordered=False)
    return {word: looser for word, looser in found.items() if looser != rules}


def by_brute_force(hand, target, rules, hands_of_the_game):
    made = brute_force.made(hand, rules)
    closest = min(made, key=lambda value: (abs(value - target), value), default=None)
    looser = looser_rules(rules)
    rescued_by = [word for word in looser if target in brute_force.made(hand, looser[word])]
    cards = {card for each in hands_of_the_game for card in each}
    swaps = {
        (hand[place], other)
        for place in range(len(hand))
        for other in cards
        if (swapped := rules.hand((*hand[:place], other, *hand[place + 1 :]))) in hands_of_the_game
        and target in brute_force.made(swapped, rules)
    }
    return closest, rescued_by, [list(swap) for swap in sorted(swaps)], []


@pytest.mark.parametrize("flags", GAMES)
@pytest.mark.slow_after(1)
def test_it_agrees_with_brute_force(built, flags, solver):
    with make24.open(built(**flags)) as db:
        rules = db.spec.rules
        hands = {tuple(cards) for (cards,) in db.sql("select cards from hands").fetchall()}
        relation, plain = db.unsolvable(why=True), db.unsolvable()
        assert relation.columns == plain.columns + KEYS
        rows = relation.fetchall()
        assert [row[:-4] for row in rows] == plain.fetchall()
        for text, target, *cells in random.Random(0).sample(rows, min(len(rows), 20)):
            hand = tuple(map(int, text.split()))
            expected = by_brute_force(hand, target, rules, hands)
            assert tuple(cells[-4:]) == expected, (hand, target)
            result = db.solve(hand, target=target, why=True)
            assert json.dumps([getattr(result, key) for key in KEYS]) == json.dumps(expected)
            for change, solution in result.rescues:
                assert is_solved_after(change, hand, target, rules, solution), (hand, change)


def is_solved_after(change, hand, target, rules, solution):
    if isinstance(change, str):
        return any(brute_force.readings(solution, hand, target, looser_rules(rules)[change]))
    card, other = change
    places = [place for place in range(len(hand)) if hand[place] == card]
    hands = [(*hand[:place], other, *hand[place + 1 :]) for place in places]
    return any(any(brute_force.readings(solution, each, target, rules)) for each in hands)


@pytest.mark.slow
def test_the_targets_of_a_large_hand_share_their_work(built):
    game = built("countdown", size=5, deck="1..3,7,25,100", targets="300..400")
    with make24.open(game) as db:
        rows = db.unsolvable(why=True).select("hand, target, closest").fetchall()
        assert len(rows) > 100
        for hand, target, closest in rows:
            assert closest == db.solve(hand, target=target, closest=True).closest
        hurried = db.unsolvable(why=True, timeout=1e-9).fetchall()
    assert {(row[-4], row[-1][0]) for row in hurried} == {(None, "closest")}


def test_the_classic_game():
    rows = run_json("unsolvable", "--why")
    assert list(rows[0]) == ["hand", "target", "deals", *KEYS]
    rescued = Counter(word for row in rows for word in row["rescued_by"])
    published = {"fact": 407, "sqrt": 311, "subsets": 202, "join": 100, "pow": 54}
    assert rescued == published | {"dfact": 307, "dot": 276}
    stuck = {tuple(map(int, row["hand"].split())): row["swaps"] for row in rows}
    assert len(stuck) == 458
    for hand, swaps in stuck.items():
        assert swaps == [
            [card, other]
            for card in sorted(set(hand))
            for other in range(1, 14)
            if tuple(sorted((Counter(hand) - Counter([card]) + Counter([other])).elements()))
            not in stuck
        ]


def test_sentences():
    assert run("solve", 1, 1, 1, 2, "--why", status=1).stdout.splitlines() == [
        "1 1 1 2 is unsolvable: it cannot make 24.",
        "Closest: (2+1)*(1+1) = 6",
        "If you may take the factorial of a whole number from 0 to 19 (fact): (2+1+1)!*1 = 24",
        "If you may put cards side by side to make one number (join): 12*(1+1) = 24",
        "It stays unsolvable with pow, dfact, sqrt, neg, dot or subsets.",
        "If you swap 1 for 6..13, say 6: 6*(1+1)*2 = 24",
        "If you swap 2 for 8 or 11..13, say 8: 8*(1+1+1) = 24",
    ]
    listed = run("unsolvable", "--why", "--containing", "K,K,K,K").stdout.splitlines()
    assert listed[0] == "13 13 13 13 cannot make 24."
    assert "  It stays unsolvable with pow, fact, dfact, sqrt, neg, join, dot or subsets." in listed


def test_a_hand_that_nothing_helps():
    lines = run("solve", "1/2", "--target", 99, "--why", status=1).stdout.splitlines()
    assert lines[1] == "It makes no whole number at all."
    assert lines[-1] == "No swap of one card for another of 1..13 helps."


def test_a_solvable_puzzle_needs_no_rescue():
    assert run("solve", 3, 8, "--why").stdout == run("solve", 3, 8).stdout
    fields = run_json("solve", 3, 8, "--why")
    assert [fields[key] for key in KEYS] == [24, None, None, None]
    assert list(fields) == [*run_json("solve", 3, 8), *KEYS]


def test_a_hint_gives_no_solutions_away():
    assert "--why" in error_of("solve", 1, 1, 1, 1, "--hint", "--why")


def test_the_cards_to_swap_in_are_the_games():
    def replacements(cards, **options):
        return {other for _, other in make24.solve(cards, why=True, **options).swaps}

    assert replacements("2 5") == {12}
    assert replacements("2 5", faces="ten") == set()
    assert replacements("2 5", target=22, faces="blackjack") == {11}
    assert replacements("2 5", target=100, rules="countdown") == {50, 100}
    assert replacements("25 2", target=625, rules="countdown") == set(), "there is one 25"
    assert make24.solve("1/2 5", why=True).swaps == ((5, 12),)
    assert make24.solve("1/2 8", why=True).swaps == ((Fraction(1, 2), 3), (8, 12))


def test_to_rescue_any_reading_is_to_rescue_the_hand():
    result = make24.solve("1 1 joker", target=120, why=True)
    readings = [make24.solve([1, 1, card], target=120, why=True) for card in range(1, 14)]
    assert {*result.rescued_by} == {word for each in readings for word in each.rescued_by}
    assert {*result.swaps} == {swap for each in readings for swap in each.swaps}
    assert (result.reading, result.closest) == ("joker = 13", 26)
    assert "another reading" in result.notes[0]
    assert not readings[0].notes


def test_a_new_operator_is_a_new_loosening(monkeypatch):
    row = operators.OPERATORS["*"]._replace(symbol="times", spellings=("times",))
    monkeypatch.setitem(operators.OPERATORS, "times", row)
    monkeypatch.setitem(_SPELLINGS, "times", "times")
    assert make24.solve("3 8", ops="+", why=True).rescued_by == ("mul", "times")


def test_a_file(tmp_path):
    path = tmp_path / "hands.txt"
    path.write_text("cards\n1 1 1 1\n3 3 8 8\nrubbish\n1 1 1 2\n1 1 1 1\n")
    done = run("solve", "--file", path, "--why", "--format", "csv", status=2)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert list(rows[0])[-5:] == ["problem", *KEYS]
    assert [row["closest"] for row in rows] == ["4", "24", "", "6", "4"]
    assert [row["rescued_by"] for row in rows][:4] == ['["fact"]', "", "", '["fact", "join"]']
    assert json.loads(rows[0]["swaps"]) == [[1, 8], [1, 11], [1, 12], [1, 13]]
    found = make24.solve_file(path, why=True).rows
    assert [row[:7] for row in found] == list(make24.solve_file(path).rows)
    assert found[3].rescued_by == ("fact", "join")


def test_rows_keep_their_places_across_batches(built, tmp_path, monkeypatch):
    path = tmp_path / "hands.csv"
    with make24.open(built(**GAMES[0])) as db:
        db.export(path, columns="hand,target", progress=False)
        expected = [row[-4:] for row in db.unsolvable(why=True).fetchall()]
        monkeypatch.setattr("make24.solving.why._MOST_PUZZLES_AT_ONCE", 3)
        monkeypatch.setattr("make24.solving.bulk._EXPLAINED_ROWS", 11)
        monkeypatch.setattr("make24.analysis.explaining._BATCH_ROWS", 7)
        assert [row[-4:] for row in db.unsolvable(why=True).fetchall()] == expected
        rows = make24.solve_file(path, db=db, why=True).rows
        assert db.unsolvable(why=True, containing=99).fetchall() == []
    assert json.dumps([row[-4:] for row in rows if not row.solvable]) == json.dumps(expected)


def test_with_no_time_all_is_undecided(solver):
    result = make24.solve("1 1 1 1", why=True, timeout=1e-9)
    assert (result.solvable, result.ran_out_of) == (False, "time")
    assert (result.closest, result.rescued_by, result.swaps) == (None, None, None)
    operators = "pow", "fact", "dfact", "sqrt", "neg", "join", "dot"
    assert result.undecided == ("closest", *operators, "subsets", "swaps")


def test_undecided_is_never_said_as_no():
    done = run("solve", 1, 1, 1, 1, "--why", "--timeout", 1e-9, status=3)
    assert done.stdout.splitlines()[1:] == [
        "How near it comes is undecided.",
        "With pow, fact, dfact, sqrt, neg, join, dot or subsets, it is undecided.",
        "Whether any swap of one card helps is undecided.",
    ]
    hurried = "unsolvable", "--why", "--containing", "K,K,K,K", "--timeout", 1e-9
    (row,) = run_json(*hurried, status=3)
    assert (row["closest"], row["undecided"][0]) == (None, "closest")
    assert "Time ran out on 1 of the rows" in run(*hurried, status=3).stderr


@pytest.mark.slow
def test_a_slow_loosening_starves_no_other(monkeypatch):
    first_solutions = door.first_solutions

    def endless_with_powers(puzzles, rules, *, clock, **options):
        if "^" in rules.operators:
            wait_until(lambda: clock.has_run_out)
        return first_solutions(puzzles, rules, clock=clock, **options)

    monkeypatch.setattr(door, "first_solutions", endless_with_powers)
    result = make24.solve("1 1 1 2", why=True, timeout=4)
    assert (result.rescued_by, result.undecided) == (("fact", "join"), ("pow",))
    assert (result.closest, len(result.swaps), result.ran_out_of) == (6, 12, "time")


def test_what_is_found_is_kept_when_memory_runs_out(monkeypatch, capsys):
    first_solutions = door.first_solutions

    def short_of_memory(puzzles, rules, **options):
        answers = first_solutions(puzzles, rules, **options)
        return [
            (None, None) if "fact" in rules.operators or 13 in hand else answer
            for (hand, _), answer in zip(puzzles, answers, strict=True)
        ]

    def no_closest(*_):
        raise MemoryLimitError("Undecided within 2 GB of memory.")

    monkeypatch.setattr(door, "first_solutions", short_of_memory)
    monkeypatch.setattr(door, "closest", no_closest)
    result = make24.solve("1 1 1 2", why=True)
    assert (result.rescued_by, result.undecided) == (("join",), ("closest", "fact", "swaps"))
    assert (result.swaps[-1], result.ran_out_of) == ((2, 12), "memory")
    flags = {"cards_column": None, "target_column": None, "encoding": None}
    assert solve_command.command(["1 1 1 2"], why=True, **flags) == 3
    printed = capsys.readouterr().out
    assert "It stays unsolvable with pow, dfact, sqrt, neg, dot or subsets.\nWith fact" in printed
    assert "Whether any other swap" in printed
