"""Datasets drawn with no database."""

import json
from collections import Counter

import pyarrow.parquet as pq
import pytest
from scipy.stats import chisquare

import brute_force
import make24
from commands import error_of, run
from make24.exporting import drawing

TINY = {"size": 3, "range": "1..5", "targets": "6..8"}


def drawn(path, **options):
    files = make24.generate(path, progress=False, force=True, **options).files
    return [pq.read_table(file).to_pylist() for file in files]


def puzzles(rows):
    return [(tuple(row["cards"]), row["target"]) for row in rows]


def solvable_in(path):
    with make24.open(path) as db:
        return {
            (tuple(c), t)
            for c, t in db.sql("select cards, target from puzzles where solvable").fetchall()
        }


@pytest.mark.parametrize(
    "game",
    [TINY, TINY | {"ordered": True}, {"size": 3, "deck": "-2,1x2,3x3,4", "targets": "-3..6"}],
    ids=str,
)
@pytest.mark.slow_after(1)
def test_it_can_draw_every_solvable_puzzle_and_no_more(built, tmp_path, game):
    every = solvable_in(built(**game))
    (rows,) = drawn(tmp_path / "all.parquet", count=len(every), **game)
    assert sorted(puzzles(rows)) == sorted(every)
    assert list(rows[0]) == ["cards", "target", "solvable", "solution"]
    with pytest.raises(make24.InputError, match=f"only {len(every)}"):
        drawn(tmp_path / "more.parquet", count=len(every) + 1, **game)
    assert not (tmp_path / "more.parquet").exists()


@pytest.mark.slow
def test_each_puzzle_is_as_likely_as_any_other(built, tmp_path):
    every, counts = solvable_in(built(**TINY)), Counter()
    for seed in range(60):
        counts.update(puzzles(*drawn(tmp_path / "some.parquet", count=20, seed=seed, **TINY)))
    assert counts.keys() == every
    assert chisquare(list(counts.values())).pvalue > 0.01
    # A draw of cards one by one would favour the hands whose cards all differ.
    different = sum(len(set(cards)) == 3 for cards, _ in every) / len(every)
    assert sum(
        n for (cards, _), n in counts.items() if len(set(cards)) == 3
    ) / 1200 == pytest.approx(different, abs=0.04)


def test_counts_are_exact_and_every_answer_is_right(tmp_path):
    game = {
        "size": "3..4",
        "range": "1..100",
        "targets": "10..100",
        "count": 1001,
        "unsolvable": 0.2,
    }
    train, test = drawn(tmp_path / "{split}.parquet", split="train=0.9,test=0.1", **game)
    rows, rules = train + test, make24.Rules()
    assert (len(train), len(test), len(set(puzzles(rows)))) == (901, 100, 1001)
    assert sorted(Counter(len(row["cards"]) for row in rows).values()) == [500, 501]
    assert sum(not row["solvable"] for row in rows) == 200
    assert not {cards for cards, _ in puzzles(train)} & {cards for cards, _ in puzzles(test)}
    for row, puzzle in list(zip(rows, puzzles(rows), strict=True))[::7]:
        if row["solvable"]:
            assert brute_force.readings(row["solution"], *puzzle, rules)
        else:
            assert not brute_force.solutions(*puzzle, rules)


def test_the_files_are_the_same_on_any_number_of_cores(tmp_path, monkeypatch):
    game = {
        "size": "4,6",
        "range": "1..100",
        "targets": "-5..100",
        "count": 600,
        "shuffle_cards": True,
    }
    for cores in (1, 3):
        monkeypatch.setattr(drawing, "core_count", lambda cores=cores: cores)
        make24.generate(tmp_path / f"{cores}.parquet", **game)
    assert (tmp_path / "1.parquet").read_bytes() == (tmp_path / "3.parquet").read_bytes()


def test_large_hands_and_a_game_past_64_bits(tmp_path):
    (rows,) = drawn(
        tmp_path / "large.parquet", size="7..8", range="1..1000", targets="100..999", count=20
    )
    verdicts = [make24.check(row["cards"], row["solution"], target=row["target"]) for row in rows]
    assert [verdict.correct for verdict in verdicts] == [True] * 20
    assert max(max(row["cards"]) for row in rows) > 900


def test_where_exclude_and_counts_of_solutions(tmp_path):
    (held,) = drawn(tmp_path / "held.parquet", count=300)
    options = {"solutions": "all", "where": "n_solutions = 1", "exclude": tmp_path / "held.parquet"}
    (rows,) = drawn(tmp_path / "rest.parquet", count=300, **options)
    assert len(rows) == 300 and not set(puzzles(rows)) & set(puzzles(held))
    assert (
        {make24.solve(row["cards"]).n_solutions for row in rows}
        == {1}
        == {row["n_solutions"] for row in rows}
    )


@pytest.mark.parametrize("command", ["generate", "export"])
@pytest.mark.slow_after(1)
def test_held_out_targets_and_the_data_source(built, tmp_path, command):
    game = ["--size", 3, "--targets", "1..20", "--count", 200]
    source = game if command == "generate" else ["--db", built(size=3, targets="1..20")]
    split = ["--split", "train=0.98,test=0.02", "--split-by", "target"]
    run(
        command,
        tmp_path / "{split}.jsonl",
        *source,
        *split,
        "--layout",
        "verl",
        "--data-source",
        "countdown",
    )
    train, test = (
        [json.loads(line) for line in (tmp_path / f"{name}.jsonl").open()]
        for name in ("train", "test")
    )
    assert test and not {row["target"] for row in train} & {row["target"] for row in test}
    assert {row["data_source"] for row in train + test} == {"countdown"}


@pytest.mark.slow
def test_what_cannot_be_drawn_is_refused(tmp_path, monkeypatch):
    out = tmp_path / "none.csv"
    assert "There are only about" in error_of(
        "generate", out, "--range", "1..100", "--count", 10**7
    )
    assert "--size" in error_of("generate", out, "--size", 7, "--solutions", "all")
    monkeypatch.setattr("make24.exporting.generating._PATIENCE_SECONDS", 0.2)
    with pytest.raises(make24.InputError, match="too rare"):
        make24.generate(out, size=8, range="1..100", unsolvable=1, count=5)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_small_sample_is_the_start_of_a_large_one(built, tmp_path):
    with make24.open(built(targets="1..100", solutions="one")) as db:
        for size in (50, 10_000):
            db.export(tmp_path / f"{size}.parquet", sample=size, where="solvable")
        lowest = "md5('sample 0 ' || hand || ' ' || target)"
        query = f"select cards, target from large order by {lowest} limit 50"
        expected = db.sql(query, attach={"large": tmp_path / "10000.parquet"}).fetchall()
    assert sorted(puzzles(pq.read_table(tmp_path / "50.parquet").to_pylist())) == sorted(
        (tuple(c), t) for c, t in expected
    )


def test_two_presets_that_differ_are_refused(tmp_path):
    message = error_of("generate", tmp_path / "g.csv", "countdown", "--rules", "make10")
    assert "countdown" in message and "--rules make10" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "same_as"),
    [
        ({"rules": "make10"}, {"preset": "make10"}),
        ({"preset": "make10", "rules": "Make10"}, {"preset": "make10"}),
        ({"rules": make24.Rules(ops="+*")}, {"ops": "+*"}),
        ({"rules": make24.Rules(ops="+*"), "ops": "+-"}, {"ops": "+-"}),
        ({"preset": "make10", "rules": make24.Rules(ops="+*")}, {"preset": "make10", "ops": "+*"}),
    ],
)
def test_rules_are_a_preset_or_rules(tmp_path, options, same_as):
    path = tmp_path / "g.parquet"
    assert drawn(path, count=20, **options) == drawn(path, count=20, **same_as)


@pytest.mark.parametrize("option", ["cuont", "sample", "sql"])
def test_an_option_that_it_lacks_is_named(tmp_path, option):
    with pytest.raises(TypeError, match=f"^got an unexpected keyword argument '{option}'"):
        make24.generate(tmp_path / "g.csv", **{option: "5"})
