"""A solution holds an operator beyond the four only if it must."""

import re

import pytest

import brute_force
import make24
from commands import run
from make24_engine.game.rules import Rules
from places import OLD_DATABASES

WIDER = re.compile(r"\^|!|sqrt")


def solutions_in(folder):
    with make24.open(folder) as db:
        rows = db.sql("select cards, target, solution from puzzles where not needs_fraction")
        return {(tuple(cards), target): text for cards, target, text in rows.fetchall()}


@pytest.mark.parametrize("ops", ["+-*/,fact", "+-*/^", "+-*/,join", "+-*/,sqrt,neg"])
@pytest.mark.parametrize("listing", [(), ("--all",)])
@pytest.mark.slow_after(4)
def test_the_four_serve_where_they_can(ops, listing):
    first = run("solve", "1 2 3 4", "--ops", ops, *listing).stdout.splitlines()[0]
    assert brute_force.readings(first.removesuffix(" = 24"), (1, 2, 3, 4), 24, Rules())


def test_no_classic_hand_gets_a_needless_one(built):
    plain, wider = solutions_in(built("classic")), solutions_in(built(ops="+-*/^,fact"))
    assert len(plain) == 1362 - 16
    assert [wider[puzzle] for puzzle in plain if WIDER.search(wider[puzzle])] == []


def test_each_target_of_four_fours_gets_the_fewest(built):
    hand, rules = (4, 4, 4, 4), Rules(ops="+-*/^,fact,sqrt,join")
    best, stored = brute_force.made(hand, rules), solutions_in(built("fours"))
    assert len(stored) > 60
    for (_, target), text in stored.items():
        (tree,) = brute_force.readings(text, hand, target, rules)
        assert brute_force.merit(tree) == best[target], text


def test_an_older_database_shows_none_that_is_needless(tmp_path):
    old = OLD_DATABASES / "format2-fours"
    hand, rules = (4, 4, 4, 4), make24.open(old).spec.rules
    best, stored = brute_force.made(hand, rules), solutions_in(old)
    assert stored[hand, 17] == "4!-(4!+4)/4"
    targets = [target for _, target in stored]
    (tmp_path / "in.csv").write_text("cards,target\n" + "".join(f"4 4 4 4,{n}\n" for n in targets))
    one_by_one = [make24.solve(hand, target=target, db=old) for target in targets]
    for found in (*one_by_one, *make24.solve_file(tmp_path / "in.csv", db=old).rows):
        (tree,) = brute_force.readings(found.solution, hand, found.target, rules)
        assert (brute_force.merit(tree), found.source) == (best[found.target], old.name)


@pytest.mark.parametrize("hand", [(1, 2, 3, 4, 5, 6), (2, 3, 3, 5, 7, 8, 9)])
def test_a_large_hand_gets_none_where_the_four_serve(hand):
    plain = make24.reach(hand, targets="1..150", progress=False).rows
    wider = make24.reach(hand, targets="1..150", ops="+-*/^,fact", progress=False).rows
    for plain_row, row in zip(plain, wider, strict=True):
        if plain_row.solution and not brute_force.merit(brute_force.read(plain_row.solution))[0]:
            assert not WIDER.search(row.solution), row
            assert not WIDER.search(make24.solve(hand, target=row.target, ops="+-*/^").solution)
