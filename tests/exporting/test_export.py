"""Exporting views and queries: formats, destinations, damage and interruption."""

import csv
import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import make24
from commands import MAKE24, error_of, run
from make24 import DatabaseError, InputError, QueryError
from make24.files.cells import as_text, defused
from make24_engine.builder.plan import Plan

READERS = {
    "parquet": pd.read_parquet,
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "json": pd.read_json,
    "jsonl": lambda path: pd.read_json(path, lines=True),
}
AWKWARD = ["a,b", 'say "x"', "two\nlines", "tab\tbed", "12/4", "=1+2", "007", "三 ♠", "x" * 300]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def classic():
    with make24.open("classic") as database:
        yield database


@pytest.fixture
def copied(classic, tmp_path_factory):
    return shutil.copytree(classic.path, tmp_path_factory.mktemp("copy") / "game")


def names_here():
    return [path.name for path in Path().iterdir()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def selecting(texts):
    quoted = ", ".join("'" + text.replace("'", "''") + "'" for text in texts)
    return f"select unnest([{quoted}]) as text"


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.slow_after(2)
def test_each_format_loads_in_duckdb_and_pandas(classic, here, ending):
    done = classic.export(f"out.{ending}")
    assert (done.files, done.rows) == ({here / f"out.{ending}": 1820}, 1820)
    columns = "hand_id, hand, cards::bigint[], solvable, solution, needs_fraction, difficulty"
    expected = classic.sql(f"select {columns} from puzzles order by hand_id").fetchall()
    assert duckdb.sql(f"select {columns} from 'out.{ending}'").fetchall() == expected
    frame = READERS[ending](f"out.{ending}")
    assert list(frame.columns) == classic.sql("from puzzles").columns
    assert (len(frame), frame.solvable.sum()) == (1820, 1362)
    assert names_here() == [f"out.{ending}"]


@pytest.mark.parametrize("ending", READERS)
def test_no_rows_is_a_valid_file(classic, ending):
    assert classic.export(f"out.{ending}", where="false").rows == 0
    assert READERS[ending](f"out.{ending}").empty


def test_the_command_writes_a_cut_of_a_view(here):
    cut = ["--where", "hand = '1 2 3 4' -- a comment", "--columns", "Rank, hand"]
    done = run("export", "new/few.CSV", "--view", "solutions", *cut)
    assert done.stderr.endswith(f"Wrote 3 rows to {here / 'new/few.CSV'}\n")
    assert (here / "new/few.CSV").read_text() == "rank,hand\n1,1 2 3 4\n2,1 2 3 4\n3,1 2 3 4\n"
    assert "--force" in error_of("export", "new/few.CSV")


def test_a_query_can_read_an_attached_file(classic, here):
    (here / "mine.csv").write_text("cards\n8 3 8 3\n")
    query = "select solution from puzzles where hand in (select to_hand(cards) from mine);"
    classic.export("out.json", sql=query, attach={"mine": "mine.csv"})
    assert json.loads((here / "out.json").read_text()) == [{"solution": "8/(3-8/3)"}]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"view": "solutions", "where": "peak > (select avg(peak) from solutions)"},
        {"sample": 50, "balance": "solvable", "shuffle_cards": True, "layout": "verl"},
    ],
)
@pytest.mark.slow_after(1)
def test_shards_do_not_show_in_the_file(built, here, monkeypatch, options):
    flags = {"size": 3, "range": "1..6", "targets": "1..12"}
    with make24.open(built(**flags)) as whole:
        whole.export("whole.parquet", **options)
    monkeypatch.setattr(Plan, "hands_per_shard", 20)
    with make24.build(out="sharded", jobs=1, progress=False, **flags) as sharded:
        sharded.export("sharded.parquet", **options)
    assert len(list(here.glob("sharded/puzzles/*"))) == 3
    assert (here / "sharded.parquet").read_bytes() == (here / "whole.parquet").read_bytes()


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_many_batches_make_one_file(classic, ending):
    classic.export(f"out.{ending}", sql="select range as n from range(300000)")
    assert READERS[ending](f"out.{ending}").n.tolist() == list(range(300_000))


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_awkward_text_survives(classic, here, ending, delimiter):
    query = f"""select text as "a,""b", {{'k': text}} as nested from ({selecting(AWKWARD)})"""
    classic.export(f"out.{ending}", sql=query)
    with (here / f"out.{ending}").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    assert header == ['a,"b', "nested"]
    assert [(text, json.loads(nested)["k"]) for text, nested in rows] == [(t, t) for t in AWKWARD]


def test_json_is_exact_and_has_no_nan(classic, here):
    classic.export("out.jsonl", sql="select 'nan'::double as x, sum(deals) as n from hands")
    assert (here / "out.jsonl").read_text() == '{"x":null,"n":270725}\n'


def test_parquet_records_the_spec_and_seed(classic):
    classic.export("out.parquet", where="solvable", sample=5, seed=7)
    record = json.loads(pq.read_metadata("out.parquet").metadata[b"make24"])
    assert make24.Spec(**record["spec"]) == classic.spec
    assert (record["seed"], record["sample"], record["where"]) == (7, 5, "solvable")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"target": 10},
        {"target": 0},
        {"cards_column": "deal", "target_column": "aim", "encoding": "gbk"},
    ],
)
def test_parquet_records_how_the_excluded_files_were_read(classic, here, options):
    (here / "theirs.csv").write_text("cards,deal,aim\n1 2 3 4,3 3 8 8,24\n")
    classic.export("out.parquet", exclude=here / "theirs.csv", **options)
    record = json.loads(pq.read_metadata("out.parquet").metadata[b"make24"])
    names = ("target", "cards_column", "target_column", "encoding", "attach")
    assert {name: record[name] for name in names if name in record} == options


def test_parquet_records_the_attached_names_and_no_folder(classic, here):
    (here / "hands.csv").write_text("cards\n8 3 8 3\n")
    classic.export("out.parquet", sql="from mine", attach={"mine": here / "hands.csv"})
    record = json.loads(pq.read_metadata("out.parquet").metadata[b"make24"])
    assert record["attach"] == ["mine"]


def test_a_mistyped_option_is_named(classic):
    with pytest.raises(TypeError, match=r"^got an unexpected keyword argument 'smaple'"):
        classic.export("out.csv", smaple=5)


def test_excel_gets_text_as_text_and_numbers_as_numbers(classic, here):
    query = """select '12/4' as "=1", -3 as small, 1234567890123456 as large, null as none"""
    classic.export("out.csv", sql=query, excel=True)
    assert (here / "out.csv").read_bytes().decode() == (
        '\ufeff"=""=1""",small,large,none\r\n"=""12/4""",-3,"=""1234567890123456""",\r\n'
    )


def test_text_too_long_for_a_formula_is_defused():
    assert as_text("=" * 9000) == defused("=" * 9000)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_excel_csv_as_the_text_it_is(classic, here):
    classic.export("out.csv", sql=selecting(AWKWARD), excel=True)
    office = ["soffice", f"-env:UserInstallation={(here / 'profile').as_uri()}", "--headless"]
    convert = ["--infilter=CSV:44,34,76", "--convert-to", "xlsx", "out.csv"]
    subprocess.run(office + convert, check=True, timeout=300)
    assert pd.read_excel("out.xlsx", engine="calamine", dtype=object).text.tolist() == AWKWARD


@pytest.mark.slow
def test_excel_refuses_more_rows_than_a_sheet_holds(classic):
    with pytest.raises(InputError, match="1,048,575 rows"):
        classic.export("out.csv", sql="from range(1048576)", excel=True)
    assert names_here() == []


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("out.xlsx", {}, "use .csv and --excel"),
        ("out.csv", {"view": "cards"}, "hands, puzzles, solutions"),
        ("out.csv", {"sql": "from hands", "where": "true"}, "no --view or --where"),
        ("out.csv", {"where": " "}, "--where is empty"),
        ("out.csv", {"columns": "hand,cost"}, "cost.*hand_id, hand, cards"),
        ("out.csv", {"columns": ["hand", "HAND"]}, "twice"),
        ("out.csv", {"columns": ","}, "--columns is empty"),
        ("out.json", {"excel": True}, "--excel writes CSV"),
        ("out.parquet", {"sql": "select interval 1 day"}, "Cast it"),
    ],
)
def test_nonsense_is_refused(classic, file, options, message):
    with pytest.raises(InputError, match=message):
        classic.export(file, **options)
    assert names_here() == []


def test_a_mistake_in_sql_lists_the_columns(classic):
    with pytest.raises(QueryError, match="Columns of puzzles: hand_id, hand"):
        classic.export("out.csv", sql="select solveable from puzzles")


WRITERS = {
    "export": lambda db, **where: db.export("out.csv", **where),
    "a sample": lambda db, **where: db.export("out.csv", sample=5, **where),
    "a layout": lambda db, **where: db.export("out.json", layout="verl", **where),
    "generate": lambda db, **where: make24.generate("out.csv", count=5, **where),
    "page": lambda db, **where: db.page("out.html", **where),
    "worksheet": lambda db, **where: db.worksheet("out.html", **where),
    "a game's worksheet": lambda db, **where: make24.worksheet("out.html", size=2, **where),
}


@pytest.mark.parametrize("where", ["target >", "colour = 3", "hand = 3", "true; select 1"])
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.slow_after(11)
def test_a_bad_condition_is_blamed_on_where(classic, writer, where):
    with pytest.raises(QueryError) as raised:
        WRITERS[writer](classic, where=where)
    cause, advice = str(raised.value).splitlines()
    assert cause.startswith("--where cannot be used: ")
    assert advice.startswith("It takes a condition on the columns ")
    assert "hand" in advice and "__" not in advice
    assert names_here() == []


@pytest.mark.parametrize(
    "where",
    [
        "true limit 30",
        "false union all from puzzles limit 30",
        "false) union all from puzzles where (true",
        "false) or (true",
    ],
)
@pytest.mark.parametrize("writer", ["export", "generate", "page", "worksheet"])
def test_more_than_a_condition_is_refused(classic, writer, where):
    with pytest.raises(QueryError, match=r"^--where cannot be used: "):
        WRITERS[writer](classic, where=where)


@pytest.mark.parametrize("where", ["", " ", "; -- a remark"])
@pytest.mark.parametrize("writer", WRITERS)
def test_an_empty_condition_is_refused(classic, writer, where):
    with pytest.raises(InputError, match=r"^--where is empty"):
        WRITERS[writer](classic, where=where)


@pytest.mark.parametrize(
    "where",
    [
        "needs_fraction;",
        "puzzles.needs_fraction and hand != '三);' ; -- a remark :)",
        "(needs_fraction /* ) */)",
    ],
)
@pytest.mark.parametrize("writer", ["export", "generate", "page", "worksheet"])
@pytest.mark.slow_after(3)
def test_a_condition_may_have_remarks_and_a_semicolon(classic, here, writer, where):
    WRITERS[writer](classic, where="needs_fraction")
    (file,) = here.iterdir()
    expected = file.read_text(encoding="utf-8")
    WRITERS[writer](classic, where=where, force=True)
    # A page keeps its player's progress under a key that is made from the condition's text.
    key = re.compile("make24-[0-9a-f]{8}")
    assert key.sub("", file.read_text(encoding="utf-8")) == key.sub("", expected)


@pytest.mark.parametrize("options", [{}, {"sample": 5}])
@pytest.mark.parametrize(
    "query",
    [
        "",
        "selec 1",
        "from nowhere",
        "select hand::int from hands",
        "select if(range < 900000, range, error('late')) from range(1000000)",
    ],
)
def test_a_bad_query_is_blamed_on_sql(classic, query, options):
    with pytest.raises(QueryError, match=r"^--sql cannot be used: "):
        classic.export("out.csv", sql=query, **options)


def test_a_huge_target_is_blamed_on_its_flag(classic):
    with pytest.raises(InputError, match=r"^--target is out of range"):
        classic.export("out.csv", exclude="theirs.csv", target=10**30)


def test_one_solution_a_puzzle_is_never_a_short_list(built):
    with (
        make24.open(built(size=2, solutions="one")) as database,
        pytest.raises(QueryError, match=r"^The solutions view.*--solutions all"),
    ):
        database.export("out.csv", view="solutions", where="rank = 1")


def test_no_slip_changes_the_database_or_loads_anything(copied):
    before, file = contents(copied), next(copied.glob("hands/*"))
    slips = [
        {"sql": f"copy (select 1) to '{file}'"},
        {"sql": f"with x as (copy (select 1) to '{file}') select 1"},
        {"sql": f"select 1; copy (select 1) to '{file}'"},
        {"where": f"true); copy (select 1) to '{file}'; select (1"},
        {"sql": "drop view puzzles"},
        {"sql": "from read_xlsx('book.xlsx')"},
    ]
    with make24.open(copied) as database:
        for slip in slips:
            with pytest.raises(QueryError):
                database.export("out.csv", **slip)
    assert (contents(copied), names_here()) == (before, [])


@pytest.mark.posix
def test_nothing_is_written_inside_a_database(classic, copied, here):
    before = contents(copied)
    (here / "link").symlink_to(copied / "hands")
    for path in (copied / "manifest.json", copied / "new/out.csv", here / "link/out.parquet"):
        with pytest.raises(InputError, match="inside the database"):
            classic.export(path, force=True)
    assert contents(copied) == before


def test_a_file_is_replaced_only_by_force_and_only_when_complete(classic, here):
    old = here / "out.csv"
    old.write_text("old")
    with pytest.raises(InputError, match="--force"):
        classic.export(old)
    failing = "select if(range < 900000, range, error('late')) from range(1000000)"
    for path in (old, "new/folder/out.parquet"):
        with pytest.raises(QueryError, match="late"):
            classic.export(path, sql=failing, force=True)
    assert (names_here(), old.read_text()) == (["out.csv"], "old")
    classic.export(old, view="hands", force=True)
    assert old.read_text().startswith("hand_id,hand,cards,deals\n")


def test_a_path_that_cannot_be_a_file_is_explained(classic, here):
    (here / "folder.csv").mkdir()
    (here / "file").touch()
    with pytest.raises(InputError, match="is not a file"):
        classic.export("folder.csv", force=True)
    with pytest.raises(InputError, match="Cannot write"):
        classic.export("file/out.csv")


@pytest.mark.posix
@pytest.mark.parametrize("file", ["out.csv", "out.parquet"])
@pytest.mark.slow_after(1)
def test_a_full_disk_leaves_nothing(file):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    assert "Cannot write" in error_of("export", file, preexec_fn=limit)
    assert names_here() == []


def test_what_is_read_must_have_its_hash(classic, copied):
    file = next(copied.glob("solutions/*"))
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    with make24.open(copied) as database:
        for options in (
            {"view": "solutions"},
            {"sql": "from Solutions"},
            {"where": "hand_id in (select hand_id from solutions)"},
        ):
            with pytest.raises(DatabaseError, match=f"{file.name} does not have the SHA-256"):
                database.export("out.csv", **options)
        assert database.export("whole.csv", where="n_solutions = 11").rows == 1
    with pytest.raises(DatabaseError, match="SHA-256"):
        classic.export("out.csv", sql="from other.solutions", attach={"other": copied})
    assert names_here() == ["whole.csv"]


@pytest.mark.posix
@pytest.mark.parametrize("selection", ["range", "max(md5(range::text))"])
@pytest.mark.slow_after(1)
def test_ctrl_c_stops_an_endless_export_and_leaves_nothing(selection):
    query = f"select {selection} from range(1000000000000000)"
    command = [*MAKE24, "export", "out.csv", "--sql", query]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not names_here() and process.poll() is None:
                time.sleep(0.02)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, names_here()) == (130, [])
    assert "Traceback" not in messages
