import re
from base64 import b64decode
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean
from xml.etree import ElementTree

import matplotlib
import pytest

import make24
from make24.pages import findings
from make24.storage.locations import locate
from make24.storage.session import Session
from make24.storage.store import Store
from markup import Page

SPARSE = {"size": 3, "deck": "1..4,9x3,1000000", "targets": "-50,-3..3,24,1000000000000"}


@pytest.fixture
def report(tmp_path):
    def write(db="classic", **options):
        with make24.open(db) as database:
            return Page(database.report(tmp_path / "report.html", force=True, **options))

    return write


def test_the_classic_report(report):
    title = r"<img src=x> $\frac$ & {{ 7*7 }}"
    page = report(title=title)
    assert page.self_contained
    assert page.texts("title") == page.texts("h1") == [title]
    assert page.texts("b") == ["1,820", "74.8%", "80.5%", "458", "3,017", "16"]
    assert "8 ÷ (3 − 8 ÷ 3) = 24" in page.texts("solution")
    scores = [float(row.split()[-1]) for row in page.texts("tr")[1:]]
    assert len(scores) == 20
    assert scores == sorted(scores, reverse=True)
    assert len(set(page.texts("li"))) == 458
    assert not page.find("absent")
    charts = [b64decode(image["src"].partition(",")[2]) for image in page.find("img")]
    assert [ElementTree.fromstring(chart).tag[-3:] for chart in charts] == ["svg"] * 6
    assert "This counts the 458 unsolvable puzzles." in page.text
    assert "sample" not in page.text
    # Matplotlib writes each text of a chart in a comment, beside the outlines of its letters.
    shapes, rescues, misses = (re.findall("<!-- (.*) -->", each.decode()) for each in charts[3:])
    assert {"(n+n-n)*n", "283 (9.4%)"} <= {*shapes}
    assert {"fact", "407 (88.9%)", "nothing"} <= {*rescues}
    assert {"11..100", "282 (61.6%)"} <= {*misses}


@pytest.mark.slow
def test_a_sample_is_called_one(report, built):
    game = built(size=2, range="1..80", solutions="one")
    assert re.search(r"is a random sample of [\d,]+ of the 3,1\d\d unsolvable", report(game).text)
    assert "sample" not in report(game, why=True).text
    assert "rescues" not in report(game, why=False).text


@pytest.mark.slow
def test_matplotlibs_settings_neither_matter_nor_change(report, built):
    plain = report(built(**SPARSE)).source
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert report(built(**SPARSE)).source == plain
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize(
    ("flags", "charts", "phrases"),
    [
        (SPARSE, 6, ["from 0% (target −50)", "cannot deal"]),
        ({"range": "1..3", "solutions": "one"}, 4, ["Hands 15"]),
        ({"size": 1, "range": "1..600"}, 4, ["599 hands", "the first 500"]),
        ({"range": "1..2", "targets": "100,200"}, 2, ["0 of 10"]),
        ({"size": 2, "range": "12"}, 2, ["1 of 1"]),
        ({"size": 1, "range": "1..2", "targets": "1..2500"}, 5, ["for 3 neighbouring targets"]),
        ({"size": 2, "range": "1..101"}, 5, ["for 2 neighbouring cards"]),
    ],
)
@pytest.mark.slow_after(1)
def test_any_game_has_a_report(report, built, flags, charts, phrases):
    page = report(built(**flags))
    assert len(page.find("img")) == charts
    assert "needs" not in " ".join(page.texts("section")).replace("needs a fraction", "")
    assert [phrase for phrase in phrases if phrase not in page.text] == []


@pytest.mark.parametrize("flags", [SPARSE, {"range": "1..4"}, {"size": 2, "range": "1..101"}])
def test_pair_shares_match_a_plain_count(built, flags):
    store = Store(built(**flags))
    with Session(store) as session:
        found = findings.pair_shares(session, store.spec)
        rows = session.records("select cards, solvable from puzzles")
    cards = sorted({card for row in rows for card in row["cards"]})
    bins = {card: index // found.bins.width for index, card in enumerate(cards)}
    outcomes = defaultdict(list)
    for row in rows:
        for low, high in set(combinations(row["cards"], 2)):
            outcomes[bins[low], bins[high]].append(row["solvable"])
    assert found.shares == pytest.approx({pair: mean(each) for pair, each in outcomes.items()})


def test_targets_and_misses_match_a_plain_count(built):
    store = Store(built(**SPARSE))
    with Session(store) as session:
        shares = findings.target_shares(session, store.spec)
        best, worst = findings.best_and_worst_targets(session)
        misses = findings.most_misses(session)
        rows = session.records("select hand, target, solvable from puzzles order by hand_id")
    expected = {
        target: mean(row["solvable"] for row in rows if row["target"] == target)
        for target in store.spec.target_values
    }
    assert dict(zip(shares.bins.starts, shares.heights, strict=True)) == pytest.approx(expected)
    assert best.target == max(expected, key=expected.get)
    assert worst.target == min(expected, key=expected.get)
    missed = Counter(row["hand"] for row in rows if not row["solvable"])
    assert [(row.hand, row.targets) for row in misses] == missed.most_common(20)


def test_the_spreads_of_the_classic_game():
    with Session(Store(locate("classic"))) as session:
        counts = findings.solution_spread(session, 11)
        in_twos = findings.solution_spread(session, 120)
        difficulties = findings.difficulties(session)
    assert counts.heights == [515, 427, 216, 125, 30, 18, 17, 8, 2, 3, 1]
    assert in_twos.heights[:7] == [942, 341, 48, 25, 5, 1, 0]
    assert difficulties.levels == {"easy": 455, "medium": 453, "hard": 454}
    assert sum(difficulties.puzzles.values()) == 1362
