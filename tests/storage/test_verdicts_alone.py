"""A database built with `--solutions none` serves every command, and never passes on a lie."""

import csv
import json
import math
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import make24
from commands import error_of, run, run_json
from make24_engine.format.manifest import read_manifest
from make24_engine.spec import deck_of, make_spec
from spoiling import plant, rows_in

BUILD_ONE = "make24 build --size 4 --deck 1..13x4 --targets 24 --ops '+-*/' --solutions one"
GAME = {"range": "1..8"}
SOLVABLE, UNSOLVABLE = (3, 3, 8, 8), (1, 1, 1, 1)


@pytest.fixture
def bare(built):
    return built("classic", solutions="none")


@pytest.fixture
def lying(built, tmp_path):
    """Its verdicts on `SOLVABLE` and `UNSOLVABLE` are flipped, under correct hashes."""
    folder = shutil.copytree(built(**GAME, solutions="none"), tmp_path / "lying")
    for hand, solvable in ((SOLVABLE, False), (UNSOLVABLE, True)):
        plant(folder, "puzzles", deck_of(make_spec(**GAME)).hand_id(hand), solvable=solvable)
    return folder


def test_it_stores_verdicts_in_a_format_of_its_own(bare, built):
    manifest = read_manifest(bare)
    assert (manifest.format_version, manifest.results_version) == (3, 1)
    assert rows_in(bare)["puzzles"].column_names == ["hand_id", "target", "solvable"]
    assert read_manifest(built("train", size=2)).format_version == 2
    assert make_spec(solutions="none").name == "4cards-1..13-to24-none"


def test_only_this_depth_takes_nine_and_ten_cards(built):
    for depth in ("all", "one"):
        with pytest.raises(make24.InputError, match="up to 10 with --solutions none"):
            make24.build(size=9, solutions=depth)
    with pytest.raises(make24.InputError, match="--size 11 is out of range"):
        make24.build(size=11, solutions="none")
    with pytest.raises(make24.InputError, match="too many deals"):
        make24.build(size=10, deck="1..2x200", solutions="none")
    # Of all decks, this has the most cards whose deals fit in 64 bits.
    with make24.open(built(size=10, deck="1x180,2x181", solutions="none")) as db:
        assert db.sql("select sum(deals) from hands").fetchall() == [(math.comb(361, 10),)]
        assert db.verify(full=True, progress=False).ok


def test_the_patterns_of_ten_cards_have_names(built):
    with make24.open(built(size=10, range="1..4", solutions="none")) as db:
        hands = {group.key: group.hands for group in db.stats(by="pattern").breakdown}
        assert (hands["ten of a kind"], hands["three of a kind three times"]) == (4, 4)
        assert sum(hands.values()) == 286
        with pytest.raises(make24.QueryError, match=r"solve\(cards, target\) finds"):
            db.sql("from solutions")


def test_the_views_keep_their_columns(bare):
    with make24.open(bare) as db, make24.open("classic") as full:
        assert db.sql("from puzzles").columns == full.sql("from puzzles").columns
        assert db.sql("from puzzles").types == full.sql("from puzzles").types
        query = "select * exclude (hand_id, cards) from puzzles where hand = '3 3 8 8'"
        assert db.sql(query).fetchall() == [("3 3 8 8", 36, 24, True, None, None, None, None)]
        query = (
            "select count(solve(cards, target)), count(*) filter (closest(cards, target) = 24), "
            "count(*) filter (grade(solve(cards, target), cards, target).correct) from puzzles"
        )
        assert db.sql(query).fetchall() == [(1362, 1362, 1362)]
        with pytest.raises(make24.QueryError, match=r"verdicts alone.*--solutions all$"):
            db.sql("from solutions")


@pytest.mark.parametrize("targets", ["24", "23..25"])
@pytest.mark.slow_after(1)
def test_stats_and_unsolvable_are_those_of_a_full_database(built, targets):
    unknown = dict.fromkeys(("solutions", "one_solution", "needs_fraction"))
    bare, full = (built("classic", targets=targets, solutions=each) for each in ("none", "all"))
    with make24.open(bare) as db, make24.open(full) as whole:
        assert db.stats(why=False) == replace(
            whole.stats(why=False), solution_counts=None, **unknown
        )
        assert db.stats(target=24, why=False).deal_share == pytest.approx(217_817 / 270_725)
        for by in ("target", "card", "pattern"):
            expected = [replace(group, **unknown) for group in whole.stats(by=by).breakdown]
            assert list(db.stats(by=by).breakdown) == expected
            assert len(db.sql(db.stats_sql(by=by))) == len(expected)
        query = (
            "select hand, deals from puzzles where target = 24 and not solvable order by hand_id"
        )
        listed = db.unsolvable(target=24).select("hand, deals").fetchall()
        assert (len(listed), listed) == (458, whole.sql(query).fetchall())


def test_a_lookup_finds_its_solution_live(bare):
    with make24.open(bare) as db:
        found, missed = db.solve("3 3 8 8"), db.solve("1 1 1 1", all=True)
        assert (found.source, found.solvable, found.solution) == ("classic", True, "8/(3-8/3)")
        assert (missed.source, missed.solvable, missed.solutions) == ("classic", False, ())
        assert len(db.solve("2 4 8 10", all=True).solutions) == 11
        assert db.solve("1 1 1 1", closest=True).closest == 4
        assert db.solve("1 1 1 1", why=True).rescued_by == ("fact",)


@pytest.mark.slow
def test_the_verdict_stands_if_time_runs_out_on_the_solution(built, tmp_path):
    hand, target = "3 5 7 17 23 41 59 83", 11_214_830
    sound = built(size=8, deck=hand.replace(" ", ","), targets=target, solutions="none")
    # No search is surer to take long than one that finds nothing.
    folder = shutil.copytree(sound, tmp_path / "game")
    plant(folder, "puzzles", 0, solvable=True)
    printed = run("solve", hand, "--db", folder, "--timeout", 1e-6, status=3).stdout
    assert printed == f"{hand} has a solution, says game, but none was found in time.\n"


def test_files_are_solved_audited_and_graded(bare, tmp_path):
    file = tmp_path / "puzzles.csv"
    file.write_text("cards,answer\n8 3 8 3,8/(3-8/3)\n1 1 1 1,No solution\n")
    rows = make24.solve_file(file, db=bare, why=True, progress=False).rows
    assert [(row.solvable, row.solution, row.source, row.closest) for row in rows] == [
        (True, "8/(3-8/3)", "classic", 24),
        (False, None, "classic", 4),
    ]
    assert make24.audit(file, db=bare, progress=False).unsolvable == 1
    assert make24.check("1 1 1 1", "No solution", db=bare).correct


@pytest.mark.slow
def test_a_verdict_that_a_search_refutes_is_an_error(lying, tmp_path):
    yes, no = tmp_path / "yes.txt", tmp_path / "no.txt"
    yes.write_text("1 1 1 1\n")
    no.write_text("3 3 8 8\n")
    db = make24.open(lying)
    for use in (
        lambda: db.solve(UNSOLVABLE),
        lambda: db.solve(UNSOLVABLE, all=True),
        lambda: make24.solve_file(yes, db=lying),
        lambda: make24.audit(yes, db=lying),
        lambda: db.page(tmp_path / "page.html"),
        lambda: db.worksheet(tmp_path / "sheet.html", count=1, where="hand = '1 1 1 1'"),
        lambda: db.export(tmp_path / "chat.jsonl", layout="chat", where="solvable"),
    ):
        with pytest.raises(make24.DatabaseError, match=r"1 1 1 1 to 24 solvable.*--full --repair"):
            use()
    for use in (
        lambda: db.solve(SOLVABLE, closest=True),
        lambda: db.solve(SOLVABLE, why=True),
        lambda: db.solve(SOLVABLE, moves=True),
        lambda: make24.solve_file(no, db=lying, why=True),
        lambda: db.unsolvable(why=True),
        lambda: db.stats(why=True),
        lambda: db.export(tmp_path / "chat.jsonl", layout="chat", where="not solvable"),
    ):
        with pytest.raises(make24.DatabaseError, match="calls 3 3 8 8 to 24 unsolvable"):
            use()
    assert not list(tmp_path.glob("*.html")) + list(tmp_path.glob("*.jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "choice", [{}, {"sql": "select cards, target, solution from puzzles"}, {"shuffle_cards": True}]
)
def test_a_chat_never_takes_a_missing_solution_for_none(bare, tmp_path, choice):
    file = tmp_path / "chat.jsonl"
    make24.open(bare).export(file, layout="chat", progress=False, **choice)
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    answers = [row["completion"][0]["content"] for row in rows]
    assert (len(rows), sum("No solution" in answer for answer in answers)) == (1820, 458)
    assert [row["solvable"] for row in rows] == ["No solution" not in each for each in answers]
    assert all(make24.check(r["numbers"], a).correct for r, a in zip(rows, answers, strict=True))


def test_a_chat_never_denies_a_solution_to_a_row_that_is_solvable(tmp_path):
    """As in a plain export of verdicts alone, which is then attached to any database."""
    sql = "select [3, 3, 8, 8] as cards, 24 as target, true as solvable, null::text as solution"
    make24.open("classic").export(tmp_path / "chat.jsonl", layout="chat", sql=sql)
    row = json.loads((tmp_path / "chat.jsonl").read_text())
    assert make24.check(row["numbers"], row["completion"], strict=True).value == 24


def test_a_false_verdict_from_a_query_is_not_blamed_on_the_database(bare, tmp_path):
    sql = "select cards, 1000 as target, solvable, solution from puzzles where hand = '3 3 8 8'"
    with pytest.raises(make24.InputError, match="--sql calls 3 3 8 8 to 1000 solvable"):
        make24.open(bare).export(tmp_path / "chat.jsonl", layout="chat", sql=sql, progress=False)


def test_a_ground_truth_never_takes_a_missing_solution_for_unsolvable(bare, tmp_path):
    sql = "select cards, target, solution from puzzles where hand = '3 3 8 8'"
    make24.open(bare).export(tmp_path / "verl.parquet", layout="verl", sql=sql, progress=False)
    (row,) = pq.read_table(tmp_path / "verl.parquet").to_pylist()
    assert row["reward_model"]["ground_truth"]["solvable"] is None


@pytest.mark.slow
def test_the_other_layouts_and_options_of_an_export(bare, tmp_path):
    options = {"layout": "verl", "sample": 100, "balance": "solvable", "split": "a=0.5,b=0.5"}
    for name, folder in (("bare", bare), ("full", "classic")):
        make24.open(folder).export(tmp_path / f"{name}-{{split}}.parquet", **options)
    assert pq.read_table(tmp_path / "bare-a.parquet") == pq.read_table(tmp_path / "full-a.parquet")
    assert BUILD_ONE in run("export", tmp_path / "all.csv", "--db", bare).stderr
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    assert {(row["solvable"], row["solution"]) for row in rows} == {("true", ""), ("false", "")}
    done = run("export", tmp_path / "some.csv", "--db", bare, "--columns", "hand,solvable")
    assert "--solutions" not in done.stderr
    for option in (["--view", "solutions"], ["--balance", "level"]):
        assert "--solutions all" in error_of("export", tmp_path / "x.csv", "--db", bare, *option)


def test_generate_leaves_the_solutions_out(tmp_path):
    tables = {}
    for depth in ("none", "one"):
        file = tmp_path / f"{depth}.parquet"
        make24.generate(file, count=50, unsolvable=0.5, solutions=depth, progress=False)
        tables[depth] = pq.read_table(file)
    assert tables["none"] == tables["one"].drop_columns("solution")
    with pytest.raises(make24.InputError, match="Leave out --solutions none"):
        make24.generate(tmp_path / "chat.jsonl", layout="chat", solutions="none")


@pytest.mark.slow
def test_pages_show_what_they_would_with_one_solution(built, tmp_path):
    texts = {}
    for depth in ("none", "one"):
        with make24.open(built(range="3,8", solutions=depth)) as db:
            page = db.page(tmp_path / f"page-{depth}.html").read_text(encoding="utf-8")
            sheet = db.worksheet(tmp_path / f"sheet-{depth}.html", count=1, where="deals = 6")
            texts[depth] = sheet.read_text(encoding="utf-8")
            assert '"3 3 8 8=24":["8/(3-8/3)"' in page
    assert texts["none"] == texts["one"]


@pytest.mark.slow
def test_what_needs_solutions_names_the_build_that_has_them(bare, tmp_path):
    stats = run("stats", "--db", bare)
    assert "1,362 (74.84% of puzzles, 80.46% of deals)" in stats.stdout
    assert ("fraction" in stats.stdout, BUILD_ONE in stats.stderr) == (False, True)
    counted = run_json("stats", "--db", bare)
    assert (counted["needs_fraction"], counted["shapes"]) == (None, None)
    assert counted["rescues"]["counts"]["fact"] == 407
    assert BUILD_ONE in run("sql", "--db", bare, "from puzzles where needs_fraction").stderr
    for command in ("page", "worksheet"):
        where = ["--where", "needs_fraction"]
        assert BUILD_ONE in error_of(command, tmp_path / "x.html", "--db", bare, *where)
    level = ["--level", "easy"]
    assert "--solutions all" in error_of("worksheet", tmp_path / "x.html", "--db", bare, *level)
    report = make24.open(bare).report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("stores verdicts alone" in report, "Need a fraction" in report) == (True, False)
    assert "solutions:" not in run("list", bare).stdout
