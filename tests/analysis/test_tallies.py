"""The rescues, misses and shapes of `stats`."""

from collections import Counter

import pytest

import brute_force
import make24
from commands import error_of, run, run_json
from make24.analysis.tallies import Limits

MANY_MISSES = {"size": 2, "range": "1..60", "targets": "24,25", "solutions": "one"}


def test_the_classic_game():
    stats = run_json("stats")
    assert list(stats)[-4:] == ["solution_counts", "rescues", "misses", "shapes"]
    rescued = {"fact": 407, "sqrt": 311, "subsets": 202, "join": 100, "pow": 54, "neg": 0}
    rescued |= {"dfact": 307, "dot": 276}
    nothing = sum(row["rescued_by"] == [] for row in run_json("unsolvable", "--why"))
    assert stats["rescues"] == {
        "examined": 458,
        "total": 458,
        "counts": rescued | {"nothing": nothing},
        "undecided": {},
    }
    shapes = stats["shapes"]["counts"]
    assert (len(shapes), sum(shapes.values())) == (46, 3017)
    assert next(iter(shapes.items())) == ("(n+n-n)*n", 283)


def test_the_table():
    done = run("stats")
    assert (
        "Among 458 unsolvable puzzles:\nrescued by  count   share\nfact          407" in done.stdout
    )
    assert "sample" not in done.stdout + done.stderr
    assert done.stdout.startswith(run("stats", "--no-why").stdout)
    assert "--by" in error_of("stats", "--why", "--by", "card")


@pytest.mark.parametrize(
    ("flags", "target"),
    [
        ({"size": 3, "range": "1..5", "targets": "-3,30,200"}, None),
        ({"size": 3, "range": "1..5", "targets": "-3,30,200"}, 30),
        ({"size": 2, "range": "2..7", "targets": "3", "ops": "/"}, None),
    ],
)
def test_misses_match_brute_force(built, flags, target):
    bins = {distance: str(distance) for distance in range(1, 11)} | {None: "no whole number"}
    bins |= dict.fromkeys(range(11, 101), "11..100") | dict.fromkeys(range(101, 999), "101..1000")
    expected = Counter()
    with make24.open(built(**flags)) as db:
        for hand, wanted, *_ in db.unsolvable(target=target).fetchall():
            made = brute_force.made(tuple(map(int, hand.split())), db.spec.rules)
            expected[bins[min((abs(value - wanted) for value in made), default=None)]] += 1
        stats = db.stats(target=target, why=True)
    assert stats.misses.counts == expected
    assert stats.misses.total == stats.misses.examined == expected.total()
    assert sum(stats.shapes.counts.values()) == stats.shapes.total == stats.solutions


@pytest.mark.slow
def test_a_sample_says_that_it_is_one_and_is_fair(built):
    with make24.open(built(**MANY_MISSES)) as db:
        sample, whole = db.stats(), db.stats(why=True, progress=False)
        assert db.stats() == sample
    total = whole.puzzles - whole.solvable
    assert (sample.rescues.examined, sample.rescues.total) == (500, total)
    assert (whole.rescues.examined, whole.rescues.is_sample) == (total, False)
    for name in ("rescues", "misses"):
        for key, count in getattr(whole, name).counts.items():
            in_sample = getattr(sample, name).counts.get(key, 0)
            assert in_sample / 500 == pytest.approx(count / total, abs=0.06)
    done = run("stats", "--db", built(**MANY_MISSES))
    assert f"Among a random sample of 500 of the {total:,} unsolvable puzzles:" in done.stdout
    assert "add --why" in done.stderr


def test_a_sample_of_solutions(monkeypatch):
    monkeypatch.setattr(Limits, "of", lambda _: Limits(puzzles=1, solutions=1000, seconds=60))
    with make24.open() as db:
        shapes = db.stats().shapes
    assert (shapes.is_sample, shapes.examined, sum(shapes.counts.values())) == (True, 1000, 1000)
    assert shapes.counts["(n+n-n)*n"] == pytest.approx(283 / 3.017, rel=0.3)


def test_plain_stats_stop_when_their_time_is_up(monkeypatch):
    monkeypatch.setattr(Limits, "of", lambda _: Limits(puzzles=500, solutions=1, seconds=1e-3))
    with make24.open() as db:
        rescues = db.stats().rescues
    assert rescues.is_sample
    assert rescues.examined == 0 or rescues.undecided


def test_what_is_undecided_is_in_no_count(built):
    hurried = "stats", "--db", built(size=2, range="1..3"), "--why", "--timeout", 1e-9
    misses = run_json(*hurried, status=3)["misses"]
    assert (misses["counts"], misses["undecided"]) == ({}, {"closest": 6})
    assert "Undecided, and so not counted: closest 6" in run(*hurried, status=3).stdout
