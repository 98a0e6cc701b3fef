"""`sql` and `list`."""

import json
import shutil

import duckdb
import pytest

import make24
from commands import error_of, run, run_json
from make24_engine.format.manifest import sha256

SMALL = {"size": 3, "range": "1..6", "targets": "-3..30"}


def contents(folder):
    return {path: sha256(path) for path in folder.rglob("*") if path.is_file()}


def test_views_have_their_columns_and_types():
    hand = "hand_id BIGINT, hand VARCHAR, cards BIGINT[]"
    expected = {
        "hands": f"{hand}, deals BIGINT",
        "puzzles": f"{hand}, deals BIGINT, target BIGINT, solvable BOOLEAN, solution VARCHAR, "
        "n_solutions BIGINT, needs_fraction BOOLEAN, difficulty DOUBLE",
        "solutions": f"{hand}, target BIGINT, rank BIGINT, expression VARCHAR, "
        "uses_fraction BOOLEAN, n_add BIGINT, n_sub BIGINT, n_mul BIGINT, n_div BIGINT, "
        "peak DOUBLE",
    }
    with make24.open() as db, db.connect() as connection:
        for view, columns in expected.items():
            described = connection.sql(f"describe {view}").fetchall()
            assert ", ".join(f"{name} {kind}" for name, kind, *_ in described) == columns
        row = db.sql("from solutions where hand = to_hand('8,3,8,3')").fetchall()
    assert row == [(864, "3 3 8 8", [3, 3, 8, 8], 24, 1, "8/(3-8/3)", True, 0, 1, 0, 2, 24.0)]


def test_to_hand():
    cells = "to_hand([10, 9.0]), to_hand('k, 10h a'), to_hand('８、３'), to_hand(null)"
    assert list(run_json("sql", f"select {cells}")[0].values()) == ["9 10", "1 10 13", "3 8", None]
    assert "BANANA is not a card" in error_of("sql", "select to_hand('3 banana')")


@pytest.mark.parametrize(
    "typed", ["1,000 2", "2 007", "-012 3", "000.0 1", "010h 3", "１，０００ 2"]
)
def test_to_hand_refuses_the_zeros_that_solve_does(typed):
    with pytest.raises(make24.InputError, match="no comma"):
        make24.solve(typed)
    with make24.open() as db, pytest.raises(duckdb.Error, match="no comma"):
        db.sql(f"select to_hand('{typed}')").fetchall()


@pytest.mark.parametrize(
    ("typed", "hand"),
    [("03 08 00 0", "0 0 3 8"), ("1000 -05 0.00", "-5 0 1000"), ("3388", "3388"), ("", "")],
)
def test_to_hand_takes_other_zeros_and_lone_numbers(typed, hand):
    with make24.open() as db:
        assert db.sql(f"select to_hand('{typed}')").fetchall() == [(hand,)]


@pytest.mark.slow
def test_depth_one_never_gives_a_short_count(built):
    path = built(**SMALL, solutions="one")
    for query in (
        "select count(*) from solutions",
        "from hands join main.solutions using (hand_id)",
    ):
        assert "--solutions all" in error_of("sql", query, "--db", path)
    with make24.open(path) as db:
        assert db.sql("select count(n_solutions), count(difficulty) from puzzles").fetchall() == [
            (0, 0)
        ]
        for condition in ("true", "target = 24", "uses_fraction", "hand = '1 2 3'", "peak is null"):
            with pytest.raises(duckdb.Error, match="--solutions all"):
                db.connect().sql(f"select count(*) from solutions where {condition}").fetchall()
    done = run("stats", "--db", path, "--format", "json")
    assert json.loads(done.stdout)["solutions"] is None
    assert "--solutions all" in done.stderr


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select 1; select 2", "Only one query"),
        ("pivot puzzles on solvable", "must list its values with IN"),
        ("select \udcff", "is not text"),
    ],
)
def test_what_is_not_one_query_is_refused_in_our_words(query, message):
    with make24.open() as db, pytest.raises(make24.QueryError, match=message):
        db.sql(query)


def test_a_mistake_gets_the_columns():
    message = error_of("sql", "select answer from puzzles")
    assert 'column "answer" not found' in message
    assert "Columns of puzzles: hand_id, hand, cards, deals, target" in message
    assert "query(" not in message
    assert "syntax error" in error_of("sql", "selec 1")
    assert "empty" in error_of("sql", " ")


@pytest.mark.parametrize(
    "slip",
    [
        "copy (select 1) to '{file}'",
        "with x as (copy (select 1) to '{file}') select 1",
        "explain analyze copy (select 1) to '{file}'",
        "select 1; copy (select 1) to '{file}'",
        "select 1'); copy (select 1) to '{file}'; --",
        "export database '{folder}'",
        "attach '{folder}/new.db'",
        "drop view puzzles",
        "install httpfs",
        "from read_xlsx('{folder}/hands.xlsx')",
        "from 'http://127.0.0.1:1/hands.csv'",
    ],
)
def test_no_slip_changes_a_database(built, tmp_path, slip):
    folder = shutil.copytree(built(**SMALL), tmp_path / "db")
    before = contents(tmp_path)
    with make24.open(folder) as db:
        with pytest.raises(make24.QueryError):
            db.sql(slip.format(file=next(folder.glob("hands/*")), folder=folder)).fetchall()
        assert db.sql("select count(*) from puzzles").fetchall() == [(56 * 34,)]
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_attach_and_standard_input(built, tmp_path):
    mine = tmp_path / "it's [mine].csv"
    mine.write_text("cards,note\n8 3 8 3,=1+1\n")
    query = """select note, a.solution, b.solution as ten from "my file" m
        join puzzles a on a.hand = to_hand(m.cards) join other.puzzles b using (hand);"""
    attach = ["--attach", f"my file={mine}", "--attach", f"other={built('make10')}"]
    rows = run_json("sql", "-", *attach, input="\ufeff" + query)
    assert rows == [{"note": "=1+1", "solution": "8/(3-8/3)", "ten": "8+8-3-3"}]
    assert "\n'=1+1," in run("sql", query, *attach, "--format", "csv").stdout
    assert "--attach NAME=PATH" in error_of("sql", f"from '{tmp_path}/other.csv'")
    assert "NAME=PATH" in error_of("sql", "select 1", "--attach", "mine")
    assert "taken" in error_of("sql", "select 1", "--attach", f"puzzles={mine}")
    assert "no file" in error_of("sql", "select 1", "--attach", "mine=absent.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_piped_query_is_decoded_as_a_file_is(tmp_path, encoding):
    path = tmp_path / "query.sql"
    path.write_text("select '二十四' as name", encoding=encoding)
    with path.open("rb") as query:
        assert run_json("sql", "-", stdin=query) == [{"name": "二十四"}]


@pytest.mark.parametrize("saved_as", ["cp1251", "utf-8", "utf-16"])
@pytest.mark.slow_after(1)
def test_the_encoding_serves_a_piped_query_that_is_not_unicode(tmp_path, saved_as):
    mine, path = tmp_path / "mine.csv", tmp_path / "query.sql"
    mine.write_text("name,cards\nИван,3 8\nПётр,4 6\n", encoding="cp1251")
    path.write_text("select cards from mine where name = 'Иван'", encoding=saved_as)
    with path.open("rb") as query:
        rows = run_json("sql", "-", "--attach", f"mine={mine}", "--encoding", "cp1251", stdin=query)
    assert rows == [{"cards": "3 8"}]


@pytest.mark.slow
def test_an_unknown_encoding_is_named(tmp_path):
    path = tmp_path / "latin.txt"
    path.write_text("select 'é'", encoding="latin-1")
    with path.open("rb") as query:
        assert "bogus is unknown" in error_of("sql", "-", "--encoding", "bogus", stdin=query)
    attach = ["--attach", f"mine={path}"]
    assert "bogus is unknown" in error_of("sql", "from mine", *attach, "--encoding", "bogus")


@pytest.mark.parametrize(
    "name", ["it's 二十四 [1]", "a=b", pytest.param("star*?", marks=pytest.mark.posix)]
)
def test_a_database_can_be_moved_anywhere(built, tmp_path, name):
    shutil.copytree(built("make10"), tmp_path / "star-s")
    with make24.open(shutil.copytree(built("make10"), tmp_path / name)) as db:
        assert (db.stats().solvable, db.solve("1 2 3 4").source) == (552, name)


def test_list_and_the_data_folder(built, data_folder, tmp_path, monkeypatch):
    shutil.copytree(built("make10"), data_folder / "make10")
    (data_folder / "notes.txt").write_text("mine")
    before = contents(data_folder)
    assert [(row["name"], row["puzzles"]) for row in run_json("list")] == [
        ("classic", 1820),
        ("make10", 715),
    ]
    assert run_json("list", "make10")["columns"]["puzzles"]["difficulty"] == "DOUBLE"
    assert "solutions: 3,017 rows" in run("list", "classic").stdout
    assert "no database named nothing" in error_of("list", "nothing")
    assert contents(data_folder) == before
    monkeypatch.delenv("MAKE24_DATA")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(built("make10"), tmp_path / "data" / "local")
    assert [info.name for info in make24.databases()] == ["classic", "local"]


def test_a_closed_database_says_so():
    with make24.open() as db:
        assert len(db.sql("from hands").df()) == len(db.sql("from hands").pl()) == 1820
    with pytest.raises(make24.DatabaseError, match="closed"):
        db.stats()
