"""Databases that released versions built. Never rebuild or edit these: add new ones beside them."""

import pytest

import make24
from places import OLD_DATABASES


@pytest.mark.parametrize("depth", ["all", "one"])
def test_format_1_opens_whole(depth):
    with make24.open(OLD_DATABASES / f"format1-{depth}") as db:
        assert (db.info.format_version, db.spec.solutions) == (1, depth)
        assert db.sql("select count(*), sum(deals) from hands").fetchall() == [(15, 495)]
        row = db.sql("select * exclude (n_solutions, difficulty) from puzzles where hand_id = 12")
        assert row.filter("target = 24").fetchall() == [
            (12, "3 3 8 8", [3, 3, 8, 8], 36, 24, True, "8/(3-8/3)", True)
        ]
        assert db.solve("3 3 8 8", target=24).source == db.name
        assert db.stats().puzzles == 45
        assert db.verify(full=True, progress=False).ok
        if depth == "all":
            assert db.solve("3 3 8 8", target=24, all=True).solutions == ("8/(3-8/3)",)
            assert db.sql("from solutions").shape == (db.info.solutions, 12)


@pytest.mark.parametrize(
    ("name", "hand", "target", "solution", "puzzles"),
    [
        ("format2-ordered", "3 -1 2", 5, "3-(-1)*2", 54),
        ("format2-fours", "4 4 4 4", 17, "4*4+4/4", 101),
    ],
)
def test_format_2_opens_whole(name, hand, target, solution, puzzles):
    with make24.open(OLD_DATABASES / name) as db:
        found = db.solve(hand, target=target)
        assert (db.info.format_version, db.stats().puzzles) == (2, puzzles)
        assert (found.source, found.solution) == (name, solution)
        assert db.verify(full=True, progress=False).ok


def test_format_3_opens_whole():
    with make24.open(OLD_DATABASES / "format3-none") as db:
        found, stats = db.solve("3 3 8 8", target=24), db.stats()
        assert (db.info.format_version, stats.puzzles, stats.needs_fraction) == (3, 45, None)
        assert (found.source, found.solution) == ("format3-none", "8/(3-8/3)")
        assert db.verify(full=True, progress=False).ok


def test_format_3_with_numerals_opens_whole():
    with make24.open(OLD_DATABASES / "format3-points") as db:
        found = db.solve("4 4", target=9)
        assert (found.source, found.solution) == ("format3-points", "4/.4~")
        assert db.verify(full=True, progress=False).ok


@pytest.mark.parametrize(
    ("name", "hand", "target", "solutions", "counts"),
    [
        ("format1-deck", "2 3 25", 19, ("25-3*2",), (150, 62, 77)),
        ("format2-joins", "1 2 3", 6, ("3*2*1", "3+2+1", "12-3!", "3!*(2-1)"), (40, 39, 182)),
    ],
)
def test_what_version_1_1_built_opens_whole(name, hand, target, solutions, counts):
    with make24.open(OLD_DATABASES / name) as db:
        found, stats = db.solve(hand, target=target, all=True), db.stats()
        assert (found.source, found.solutions[:4]) == (name, solutions)
        assert (stats.puzzles, stats.solvable, stats.solutions) == counts
        assert db.verify(full=True, progress=False).ok
