"""Samples, splits, exclusions and layouts: exports to train and test models on."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import make24
from commands import error_of, run, run_json
from make24 import InputError, QueryError, rewards
from make24.storage import session
from make24.storage.locations import shipped_classic
from make24_engine.game.difficulty import level

SPLIT = "train=0.9,test=0.1"
GAMES = [
    {"size": 3, "range": "0..4", "targets": "-2..7"},
    {"size": 3, "range": "1..6", "targets": "1..12", "whole": True, "subsets": True},
    {"size": 3, "range": "1..4", "targets": "-3..9", "ops": "-/^"},
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def classic():
    with make24.open(shipped_classic()) as database:
        yield database


@pytest.fixture(scope="module")
def many_targets(built):
    with make24.open(built(**GAMES[1])) as database:
        yield database


def splits(database, **options):
    """The rows of each file."""
    file = "{split}.parquet" if "split" in options else "out.parquet"
    return [
        pq.read_table(path).to_pylist()
        for path in database.export(file, force=True, **options).files
    ]


def rows(database, **options):
    (only,) = splits(database, **options)
    return only


def hands(records):
    return {record["hand"] for record in records}


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def test_a_sample_is_the_rows_with_the_lowest_md5(classic):
    every = hands(rows(classic, where="solvable"))
    draws = {md5(f"sample 7 {hand} 24"): hand for hand in every}
    expected = [draws[draw] for draw in sorted(sorted(draws)[:40], key=md5)]
    assert [row["hand"] for row in rows(classic, where="solvable", sample=40, seed=7)] == expected


def test_a_hands_split_depends_on_its_cards_and_the_seed_alone(classic, many_targets):
    for database, options in (
        (classic, {"split": SPLIT}),
        (classic, {"split": "test=1/10,train=.9", "view": "solutions", "where": "rank > 1"}),
        (classic, {"split": SPLIT, "sql": "select hand, list_reverse(cards) cards from hands"}),
        (many_targets, {"split": {"train": 0.9, "test": 0.1}}),
    ):
        splits(database, seed=3, **options)
        for name in ("train", "test"):
            found = hands(pq.read_table(f"{name}.parquet").to_pylist())
            is_test = {int(md5(f"split 3 {hand}"), 16) * 10 < 2**128 for hand in found}
            assert is_test == {name == "test"}


def test_splits_hold_every_row_once_and_in_order(many_targets):
    parts = splits(many_targets, split=dict.fromkeys("abc", 1 / 3))
    every = rows(many_targets)
    assert sum(map(len, parts)) == len(every)
    for part in parts:
        own = hands(part)
        assert part == [row for row in every if row["hand"] in own]


@pytest.mark.parametrize("source", [{}, {"sql": "select distinct cards, target from puzzles"}])
def test_the_seed_alone_decides_the_bytes(classic, monkeypatch, source):
    def written(cores, seed):
        def connection(*arguments):
            return plain(*arguments).execute(f"set threads = {cores}")

        monkeypatch.setattr(session, "bare_connection", connection)
        options = {"sample": 300, "split": SPLIT, "shuffle_cards": True, "layout": "verl"}
        done = classic.export("{split}.parquet", seed=seed, force=True, **options, **source)
        return [path.read_bytes() for path in done.files]

    plain = session.bare_connection
    assert written(1, seed=5) == written(8, seed=5) != written(8, seed=6)


def test_a_sample_is_split_exactly_where_the_hands_allow(classic):
    assert list(map(len, splits(classic, sample=1000, split=SPLIT))) == [900, 100]
    assert list(map(hands, splits(classic, sample=1820, split=SPLIT))) == list(
        map(hands, splits(classic, split=SPLIT))
    )


def test_balance_holds_in_each_split(classic):
    train, test = splits(classic, balance="level", sample=300, split=SPLIT)
    for part, each in ((train, 90), (test, 10)):
        levels = Counter(level(row["difficulty"]) for row in part)
        assert levels == {"easy": each, "medium": each, "hard": each}
    assert len(hands(train + test)) == 300


def test_balance_alone_takes_all_that_it_can_well_mixed(classic):
    solvable = [row["solvable"] for row in rows(classic, balance="solvable")]
    assert Counter(solvable) == {True: 458, False: 458}
    assert 30 < sum(solvable[:100]) < 70


def test_what_does_not_divide_is_spread(classic):
    parts = splits(classic, balance="solvable", sample=10, split="a=0.5,b=0.5")
    assert [(len(part), sum(row["solvable"] for row in part)) for part in parts] == [(5, 3), (5, 2)]


def test_shuffling_keeps_the_hand_and_favours_no_order(classic):
    plain, mixed = rows(classic), rows(classic, shuffle_cards=True)
    assert [sorted(row["cards"]) for row in mixed] == [row["cards"] for row in plain]
    assert all(row["hand"] == " ".join(map(str, row["cards"])) for row in mixed)
    different = [row["cards"] for row in mixed if len(set(row["cards"])) == 4]
    orders = Counter(tuple(map(sorted(cards).index, cards)) for cards in different)
    assert len(orders) == 24
    assert max(orders.values()) < 2 * len(different) / 24


def test_exclude_drops_puzzles_in_any_card_order():
    Path("a.csv").write_text("cards,target\n8 3 8 3,24\n3 3 8 8,24\n1 2 3 4,10\n")
    Path("b.txt").write_text("K Q J 10\n")
    done = run("export", "out.jsonl", "--exclude", "a.csv", "--exclude", "b.txt")
    assert "Excluded 2 rows" in done.stderr
    kept = hands(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert (len(kept), kept & {"3 3 8 8", "10 11 12 13", "1 2 3 4"}) == (1818, {"1 2 3 4"})


@pytest.mark.parametrize(
    ("text", "options", "excluded"),
    [
        ("nums,target\n3 1 2,6\n", {}, 1),
        ("nums\n3 1 2\n", {}, 12),
        ("nums\n3 1 2\n", {"target": 6}, 1),
        ("nums,target\n3 1 2,6\n", {"view": "hands"}, 1),
        ("deal,aim\n3 1 2,6\n", {"cards_column": "deal", "target_column": "aim"}, 1),
        ("nums,target\n3 1 2,6\n", {"sql": "select hand, target from puzzles"}, 1),
    ],
)
def test_a_hand_with_no_target_excludes_them_all(many_targets, text, options, excluded):
    Path("theirs.csv").write_text(text)
    assert (
        many_targets.export("out.csv", exclude=Path("theirs.csv"), **options).excluded == excluded
    )


def test_rows_with_and_without_a_target_exclude_together(many_targets, capsys):
    Path("theirs.csv").write_text("nums,target\n3 1 2,6\n4 4 4,\n")
    done = many_targets.export("out.csv", exclude="theirs.csv")
    assert (done.excluded, done.rows) == (13, many_targets.spec.puzzles - 13)
    assert "No target in 1 of its rows, so theirs is any number." in capsys.readouterr().err


def test_a_bad_row_to_exclude_stops_the_export():
    Path("theirs.csv").write_text("cards,target\n1 2 3 4,24\n3 3 8 B,24\n")
    assert "Row 3: 'B' is not a card" in error_of("export", "out.csv", "--exclude", "theirs.csv")
    assert not Path("out.csv").exists()


def test_an_empty_file_to_exclude_stops_the_export(classic):
    Path("theirs.csv").touch()
    with pytest.raises(InputError, match="no puzzles"):
        classic.export("out.csv", exclude="theirs.csv")


def test_a_published_test_set_is_excluded(classic, reference):
    theirs = reference / "human_times.csv"
    done = classic.export("out.parquet", exclude=theirs, layout="verl")
    assert done.excluded == make24.audit(theirs).rows == 1820 - done.rows
    assert make24.audit("out.parquet", against=theirs).leaked == 0


@pytest.mark.parametrize(
    ("layout", "ending"),
    [("plain", "csv"), ("plain", "parquet"), ("verl", "parquet"), ("chat", "jsonl")],
)
@pytest.mark.slow_after(1)
def test_our_splits_pass_audit(classic, layout, ending):
    options = {"where": "solvable", "split": SPLIT, "shuffle_cards": True, "layout": layout}
    done = classic.export(f"{{split}}.{ending}", **options)
    train, test = done.files
    found = run_json("audit", test, "--against", train)
    assert found["rows"] == done.files[test]
    assert [found[fault] for fault in ("invalid", "unsolvable", "duplicates", "leaked")] == [0] * 4


def test_verl_has_the_published_layout_and_the_rules(many_targets, reference):
    records = rows(many_targets, layout="verl")
    ours, theirs = map(pq.read_schema, ("out.parquet", reference / "verl_test.parquet"))
    assert ours.names == theirs.names
    assert ours.types[:-2] == theirs.types[:-2]
    (our_truth, our_style), (their_truth, their_style) = ours.types[-2], theirs.types[-2]
    assert (our_truth.type.fields[:2], our_style) == (their_truth.type.fields, their_style)
    assert ours.types[-1].fields[:2] == theirs.types[-1].fields
    truth = {"numbers": [1, 1, 1], "target": 3, "solvable": True}
    assert records[2]["reward_model"] == {"ground_truth": truth, "style": "rule"}


def test_verl_numbers_the_rows_of_each_split(many_targets):
    rules = {"ops": "+-*/", "whole": True, "subsets": True}
    parts = splits(many_targets, layout="verl", split=SPLIT)
    for name, part in zip(("train", "test"), parts, strict=True):
        expected = [{"index": index, "split": name} | rules for index in range(len(part))]
        assert [row["extra_info"] for row in part] == expected


def test_a_completion_works_step_by_step(classic):
    (row,) = rows(classic, layout="chat", view="solutions", where="hand = '3 3 8 8'")
    worked = "8 / 3 = 8/3\n3 - (8/3) = 1/3\n8 / (1/3) = 24\n<answer>8/(3-8/3)</answer>"
    assert row["completion"] == [{"role": "assistant", "content": worked}]
    assert (row["numbers"], row["target"], row["prompt"][0]["role"]) == ([3, 3, 8, 8], 24, "user")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow_after(1)
def test_every_completion_is_graded_correct(built, game):
    with make24.open(built(**game)) as database:
        records = rows(database, layout="chat", shuffle_cards=True)
        verl = rows(database, layout="verl")
    assert any("No solution" in row["completion"][0]["content"] for row in records)
    for row in records:
        options = {name: row[name] for name in ("target", "ops", "whole", "subsets")}
        assert make24.check(row["numbers"], row["completion"], **options).correct, row

    columns = {name: [row[name] for row in records] for name in records[0]}
    completions = columns.pop("completion")
    assert set(rewards.reward(completions, **columns)) == {1.0}
    for row, (message,) in zip(verl, completions, strict=True):
        truth, extra = row["reward_model"]["ground_truth"], row["extra_info"]
        assert rewards.compute_score(row["data_source"], message["content"], truth, extra) == 1.0


def test_prompts_state_the_rules_in_force(classic, many_targets, built):
    def prompt(database, **options):
        return rows(database, layout="verl", **options)[0]["prompt"][0]["content"]

    usual = prompt(classic, where="solvable")
    for words in ("24 from the numbers 1, 1, 1, 8", "+ - * /", "exactly once", "<answer>"):
        assert words in usual
    assert "no solution" not in usual
    for words in ("at most once", "whole number, 0 or more", "no solution"):
        assert words in prompt(many_targets)
    with make24.open(built(**GAMES[2])) as powers:
        assert "use - / ^ and" in prompt(powers)


def test_a_template_is_filled_in_and_nothing_else(classic):
    template = "It's {numbers} → {target}: \\boxed{} {0} {target.real} {{target}} %s. {rules}"
    (row,) = rows(classic, layout="chat", where="hand_id = 0", prompt=template)
    assert row["prompt"][0]["content"].startswith(
        "It's 1, 1, 1, 1 → 24: \\boxed{} {0} {target.real} {24} %s. You may use"
    )


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("out.csv", {"sample": 0}, "--sample takes a number of rows, from 1"),
        ("out.csv", {"sample": 1821}, "more than the 1,820 rows"),
        ("out.csv", {"sample": 917, "balance": "solvable"}, "only 458 unsolvable.*--sample 916"),
        ("out.csv", {"balance": "solvable", "where": "solvable"}, "no unsolvable rows"),
        ("out.csv", {"balance": "level", "view": "solutions"}, "column called difficulty"),
        ("out.csv", {"shuffle_cards": True, "columns": "solution"}, "cards or hand"),
        ("out.csv", {"target": 24}, "use --where"),
        ("out.csv", {"split": SPLIT}, "put {split} in the path"),
        ("{split}.csv", {}, "give the splits"),
        ("{split}/../out.csv", {"split": SPLIT}, "All splits would go to"),
        ("{split}.csv", {"split": "train=90,test=10"}, "add up to 100"),
        ("{split}.csv", {"split": "train,test"}, "no share above 0"),
        ("{split}.csv", {"split": "a=1.5,b=-0.5"}, "no share above 0"),
        ("{split}.csv", {"split": "a=0.5,A=0.5"}, "same name twice"),
        ("{split}.csv", {"split": "../a=1"}, "only letters"),
        ("{split}.csv", {"split": SPLIT, "sql": "select 1"}, "column called cards or hand"),
        ("out.csv", {"layout": "verl"}, "nested columns"),
        ("out.json", {"layout": "verl", "view": "hands"}, "column called target"),
        ("out.json", {"layout": "chat", "columns": "hand"}, "no --columns"),
        ("out.json", {"prompt": "{numbers}"}, "needs --layout"),
        ("out.json", {"layout": "chat", "prompt": "{nums}"}, "must hold {numbers}"),
    ],
)
def test_what_cannot_be_done_is_refused(classic, file, options, message):
    with pytest.raises(InputError, match=message):
        classic.export(file, **options)
    assert not any(Path().iterdir())


def test_levels_need_a_database_with_difficulty(many_targets):
    with pytest.raises(InputError, match="only four-card databases"):
        many_targets.export("out.csv", balance="level")


def test_a_wrong_solution_never_becomes_a_completion(classic):
    query = "select [1, 2] as cards, 24 as target, '1+2' as solution"
    with pytest.raises(QueryError, match="does not make 24 from 1 2"):
        classic.export("out.json", sql=query, layout="chat")


def test_every_splits_path_is_checked_before_any_is_written(classic):
    Path("test.csv").write_text("old")
    with pytest.raises(InputError, match=r"test\.csv is there already"):
        classic.export("{split}.csv", split=SPLIT)
    assert list(Path().iterdir()) == [Path("test.csv")]
