"""`stats` and `unsolvable`."""

from collections import Counter

import pytest

import make24
from commands import error_of, run, run_json

SMALL = {"size": 3, "range": "1..6", "targets": "-3..30"}


def test_stats_of_the_classic_game():
    stats = run_json("stats")
    assert (stats["hands"], stats["solvable"], stats["solutions"]) == (1820, 1362, 3017)
    assert stats["solvable_share"] == pytest.approx(1362 / 1820)
    assert stats["deal_share"] == pytest.approx(217_817 / 270_725)
    assert (stats["one_solution"], stats["solution_counts"]["11"]) == (515, 1)
    patterns = {row["pattern"]: row["hands"] for row in run_json("stats", "--by", "pattern")}
    assert list(patterns.values()) == [715, 858, 78, 156, 13]
    assert list(patterns)[:3] == ["all different", "a pair", "two pairs"]
    assert "█" in run("stats", "--by", "card").stdout


@pytest.mark.parametrize("by", ["target", "card", "pattern"])
@pytest.mark.slow_after(1)
def test_breakdowns_match_counting_by_hand(built, by):
    names = {3: "all different", 2: "a pair", 1: "three of a kind"}
    with make24.open(built(**SMALL)) as db:
        solvable, deals, all_deals = Counter(), Counter(), Counter()
        for cards, target, yes, weight in db.sql(
            "select cards, target, solvable, deals from puzzles"
        ).fetchall():
            keys = {"target": [target], "card": set(cards), "pattern": [names[len(set(cards))]]}
            for key in keys[by]:
                solvable[key] += yes
                deals[key] += yes * weight
                all_deals[key] += weight
        groups = db.stats(by=by).breakdown
    assert {group.key: group.solvable for group in groups} == dict(solvable)
    assert [g.deal_share for g in groups] == pytest.approx(
        [deals[g.key] / all_deals[g.key] for g in groups]
    )
    shown = run("stats", "--by", by, "--show-sql", "--db", built(**SMALL)).stdout
    assert [row[by] for row in run_json("sql", shown, "--db", built(**SMALL))] == [
        g.key for g in groups
    ]


def test_unsolvable(built):
    assert len(run_json("unsolvable")) == 458
    kings = run_json("unsolvable", "--containing", "K,K", "--containing", 1)
    assert kings[0] == {"hand": "1 4 13 13", "target": 24, "deals": 96}
    assert "make24 build --size 4 --deck 1..13x4 --targets 25" in error_of(
        "unsolvable", "--target", 25
    )
    with make24.open(built(**SMALL)) as db:
        made = dict(
            db.sql("select hand, list(target) from puzzles where solvable group by 1").fetchall()
        )
        rows = db.unsolvable().fetchall()
        assert len(rows) == 56 * 34 - db.stats().solvable
        for hand, target, _, nearest in rows:
            assert nearest == min(made[hand], key=lambda other: (abs(other - target), other))
        chosen = [row for row in rows if row[1] == 24 and "6" in row[0]]
        assert db.unsolvable(target=24, containing=6).fetchall() == chosen
