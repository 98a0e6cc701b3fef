"""Counts that others have published, or that an independent program has computed."""

from collections import Counter
from itertools import combinations_with_replacement

import pytest

import brute_force
import make24
from make24_engine.game.rules import Rules
from make24_engine.game.solver import Solver


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def query(path, sql):
    with make24.open(path) as db:
        return db.sql(sql).fetchall()


@pytest.mark.parametrize(
    ("flags", "solvable", "puzzles"),
    [
        ({"preset": "classic"}, 1362, 1820),  # 4nums.com
        ({"preset": "digits"}, 466, 715),  # M. J. Dominus
        ({"range": "1..9"}, 404, 495),  # yuuki15/24 and mhfan/inrust, as the next two
        ({"range": "1..10"}, 566, 715),
        ({"range": "0..13"}, 1525, 2380),
        ({"whole": True}, 1346, 1820),  # 4nums.com
        ({"ops": "+-*"}, 1163, 1820),
        ({"ops": "+*"}, 272, 1820),
        ({"ops": "-/"}, 471, 1820),
        ({"ops": "+-*/^"}, 1416, 1820),
        ({"subsets": True}, 1564, 1820),
        ({"targets": 2}, 1758, 1820),
        ({"targets": 0}, 1625, 1820),
        ({"targets": -24}, 1199, 1820),
        ({"preset": "make10"}, 552, 715),  # yuuki15/24
        ({"size": 5}, 6104, 6188),
        ({"size": 7, "solutions": "one"}, 50_386, 50_388),
        ({"preset": "krypto"}, 2_968_875 - 61_910, 2_968_875),  # "Krypto Game Analysis", 2002
        ({"preset": "train"}, 5878, 10_000),
        ({"preset": "train", "ops": "+-*/,neg"}, 6891, 10_000),
        ({"preset": "digits", "ops": "+-*/,join"}, 536, 715),  # P. Norvig's pytudes
        ({"ops": "+-*/,fact"}, 1769, 1820),
        ({"range": "-5..5"}, 591, 1001),
        slow({"preset": "countdown", "size": 7, "targets": "101..999"}, 24_691_553, 24_742_278),
        slow({"preset": "countdown", "solutions": "none"}, 10_871_986, 11_918_700),
        slow({"size": 8, "solutions": "none"}, 125_969, 125_970),
        slow({"size": 6}, 18_554, 18_564),
        slow({"range": "1..100"}, 722_562, 4_421_275),
        slow({"size": 6, "targets": "1..1000", "solutions": "one"}, 15_122_101, 18_564_000),
    ],
    ids=str,
)
@pytest.mark.slow_after(1)
def test_solvable_puzzles(built, flags, solvable, puzzles):
    with make24.open(built(**flags)) as db:
        stats = db.stats()
    assert (stats.solvable, stats.puzzles) == (solvable, puzzles)


@pytest.mark.parametrize(
    ("flags", "solvable", "deals"),
    [
        ({"preset": "classic"}, 217_817, 270_725),
        ({"deck": "1..9x4,10x16"}, 201_956, 270_725),
        ({"preset": "make10"}, 8147, 10_000),
    ],
    ids=str,
)
def test_solvable_deals(built, flags, solvable, deals):
    sql = "select sum(deals) filter (solvable), sum(deals) from puzzles"
    assert query(built(**flags), sql) == [(solvable, deals)]


def test_four_fours(built):
    missing = {39, 51, 53, 55, 57, 59, 61, 67, 69, 71, 73, 75, 77, 79, 83, 85, 87, 89, 91, 93, 99}
    sql = "select target from puzzles where not solvable"
    assert {target for (target,) in query(built("fours"), sql)} == missing
    rows = make24.reach("4 4 4 4", targets="0..100", ops="+-*/^,fact,sqrt,join,neg").rows
    assert {row.target for row in rows if not row.solvable} == missing - {51, 93, 99}


@pytest.mark.parametrize(
    ("cards", "flags", "targets", "missing"),
    [
        ("4 4 4 4", {"ops": "+-*/^,fact,sqrt,join,dot"}, "0..100", [73, 77, 87, 93, 99]),
        ("4 4 4 4", {"ops": "+-*/^,fact,sqrt,join,dot,recur"}, "0..160", [113, 157]),
        ("2 0 2 6", {"rules": "year"}, "1..100", []),
        (
            "2 0 2 7",
            {"rules": "year", "ordered": True},
            "1..100",
            [38, 58, 61, 66, 74, 76, 77, 78, 79],
        ),
    ],
)
def test_the_games_that_schools_set(cards, flags, targets, missing):
    rows = make24.reach(cards, targets=targets, **flags).rows
    assert [row.target for row in rows if not row.solvable] == missing


@pytest.mark.parametrize(
    ("digits", "count"), [(1, 9), (2, 72), (3, 455), (4, 1500), (5, 1014), slow(6, 89), slow(7, 1)]
)
@pytest.mark.slow_after(2)
def test_digit_strings_that_cannot_make_0(built, digits, count):
    """OEIS A288351, but for its 181 at six digits. All but 89 of those strings have a solution
    that a separate program evaluated, and its own search found none for the 89."""
    path = built(size=digits, range="1..9", targets=0, ordered=True, ops="+-*/,neg")
    assert query(path, "select count(*) from puzzles where not solvable") == [(count,)]


@pytest.mark.slow
def test_friedman_numbers():
    """OEIS A036057. The bare number is one of its own solutions."""

    def is_friedman(number):
        listed = make24.solve(list(str(number)), target=number, ops="+-*/^,neg,join", all=True)
        return any(text != str(number) for text in listed.solutions)

    known = [25, 121, 125, 126, 127, 128, 153, 216, 289, 343, 347, 625, 688, 736]
    assert list(filter(is_friedman, range(10, 1000))) == known


@pytest.mark.slow
def test_project_euler_259():
    rows = make24.reach(range(1, 10), ordered=True, ops="+-*/,join").rows
    assert sum(row.target for row in rows) == 20_101_196_798


@pytest.mark.parametrize(
    ("hand", "flags", "terms"),
    [
        ("count", {"subsets": True}, [2, 4, 10, 29, 76, 284, 1413, 7187]),  # A060315
        ("count", {"subsets": True, "whole": True}, [2, 4, 10, 29, 76, 284, 1413, 7187, 38103]),
        ("count", {"subsets": True, "ops": "+-*/^"}, [2, 4, 11, 34, 178, 926]),  # A071794
        ("copies", {"ops": "+-*/^,join"}, [2, 2, 5, 11, 18, 50]),  # A078405
        ("doubles", {}, [2, 4, 11, 27, 77, 597, 2473]),  # A309886
        ("terms", {}, [2, 4, 11, 34, 152, 1079, 6610]),  # A357891
    ],
    ids=str,
)
@pytest.mark.slow_after(1)
def test_least_missing_numbers(hand, flags, terms):
    """From the OEIS."""
    for n, term in enumerate(terms, 1):
        cards = {
            "count": range(1, n + 1),
            "copies": [n] * n,
            "doubles": [2**i for i in range(n)],
            "terms": [1, *terms[: n - 1]],
        }
        assert make24.reach(cards[hand], least_missing=True, **flags).least_missing == term


def test_two_is_the_best_target(built):
    sql = "select target, count(*) n from puzzles where solvable group by 1 order by n desc limit 1"
    assert query(built(targets="0..100", solutions="one"), sql) == [(2, 1758)]


@pytest.mark.slow
def test_countdown(built):
    """From andywarduk/countdown_numbers and J.-M. Alliot's "(The Final) Countdown"."""
    path = built("countdown")
    totals = "count(*), count(*) filter (solvable), count(*) filter (solvable and target > 100)"
    assert query(path, f"select {totals} from puzzles") == [(11_918_700, 10_871_986, 10_858_746)]
    made = dict(query(path, "select hand, count(*) filter (solvable) from puzzles group by hand"))
    assert (len(made), Counter(made.values())[900]) == (13_243, 1226)
    assert [hand for hand, count in made.items() if count == 0] == ["1 1 2 2 3 3"]
    sql = "select target, count(*) n from puzzles where solvable group by 1 order by n limit 1"
    assert query(path, sql) == [(947, 9017)]


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ({"preset": "classic"}, 3017),
        ({"range": "1..9"}, 995),
        ({"range": "1..10"}, 1343),
        ({"range": "0..13"}, 3205),
        ({"size": 5}, 85_027),
    ],
    ids=str,
)
@pytest.mark.slow_after(3)
def test_distinct_solutions(built, flags, count):
    assert query(built(**flags), "select count(*) from solutions") == [(count,)]


def test_classic_spread_and_forms():
    """The spread is 4nums.com's, and the count of forms tanghong123/Find24's."""
    with make24.open("classic") as db:
        stats = db.stats()
        assert db.solve("2 4 8 10").n_solutions == 11
    spread = [458, 515, 427, 216, 125, 30, 18, 17, 8, 2, 3, 1]
    assert (stats.solution_counts, stats.needs_fraction) == (dict(enumerate(spread)), 16)
    solver, hands = Solver(Rules()), combinations_with_replacement(range(1, 14), 4)
    assert sum(len(solver.forms(hand, 24)) for hand in hands) == 4078


@pytest.mark.parametrize(
    ("hand", "forms", "distinct"),
    [("1 2 3 4", 4, 3), ("4 5 5 6", 4, 1), ("2 2 3 3", 3, 3)],
)
def test_forms_and_classes(hand, forms, distinct):
    assert len(make24.solve(hand, forms=True).solutions) == forms
    assert len(make24.solve(hand, all=True).solutions) == distinct


@pytest.mark.parametrize(
    ("hand", "count"), [("1 2 3 4 5", 43), ("1 2 7 7 12", 7), ("1 1 4 5 1 4", 42)]
)
def test_larger_hands(hand, count):
    assert len(make24.solve(hand, all=True).solutions) == count


def test_hands_that_other_solvers_get_wrong():
    assert make24.solve("3 3 8 8").solution == "8/(3-8/3)"
    assert make24.solve("1 1 1 11 13").solvable
    assert make24.solve("1 1 1 24").solvable
    assert make24.solve("1 5 12 13", target=60).solution == "5/(13/12-1)"


@pytest.mark.slow
def test_each_class_of_the_published_list(built, reference):
    def classes(texts):
        return sorted(brute_force.class_of(brute_force.form(brute_force.read(t))) for t in texts)

    lines = (reference / "solutions_24.tsv").read_text().splitlines()
    published = {hand: (int(n), rest) for hand, n, *rest in (line.split("\t") for line in lines)}
    ours = query(built(range="0..13"), "select hand, list(expression) from solutions group by hand")
    assert {hand: len(texts) for hand, texts in ours} == {h: n for h, (n, _) in published.items()}
    for hand, texts in ours:
        assert classes(texts) == classes(filter(None, published[hand][1])), hand


def test_five_card_counts_hand_by_hand(built, reference):
    lines = (reference / "five_card_counts.tsv").read_text().splitlines()[1:]
    expected = {hand: int(count) for hand, count in (line.split("\t") for line in lines)}
    ours = dict(query(built(size=5), "select hand, n_solutions from puzzles"))
    assert len(expected) == 1547
    assert {hand: ours[hand] for hand in expected} == expected
