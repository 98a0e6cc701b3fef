"""The functions are wherever users write SQL, are in nobody's way, and heed Ctrl-C."""

import csv
import re
import signal
import subprocess
import sys
from textwrap import dedent

import psutil
import pytest

import brute_force
import make24
from commands import MAKE24, run_json
from processes import started, wait_until

NEEDS_FRACTION = "solvable and solve(cards, target, whole := true) is null"
# This takes many minutes, so a query that ends has been stopped.
ENDLESS = "'3 5 7 17 23 41 59 83 97 101 103', 98765432123457, timeout := 86400"


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_sql_on_an_attached_file(tmp_path):
    (tmp_path / "mine.csv").write_text("dealt,reply\nK Q A A,(13-1)*1+12\n1 1 1 1,1+1+1+1\n")
    query = (
        "select solve(dealt, 24) is not null as a, Closest (dealt, 24) as b, "
        '"shape"(reply) as c, grade/**/(reply, dealt, 24).correct as d from mine'
    )
    assert run_json("sql", query, "--attach", f"mine={tmp_path / 'mine.csv'}") == [
        {"a": True, "b": 24, "c": "(n-n)*n+n", "d": True},
        {"a": False, "b": 4, "c": "n+n+n+n", "d": False},
    ]


@pytest.mark.parametrize(
    "options", [{"where": NEEDS_FRACTION}, {"sql": f"from puzzles where {NEEDS_FRACTION}"}]
)
def test_export(tmp_path, options):
    with make24.open("classic") as db:
        db.export(tmp_path / "out.csv", **options)
    assert [row["needs_fraction"] for row in rows_of(tmp_path / "out.csv")] == ["true"] * 16


def test_generate_under_its_own_rules(tmp_path):
    where = "solve(cards, target + 1) is null"
    make24.generate(tmp_path / "out.csv", count=20, size=3, ops="+*", where=where, progress=False)
    hands = [row["cards"].strip("[]").replace(",", " ") for row in rows_of(tmp_path / "out.csv")]
    assert len(hands) == 20
    hands = [tuple(map(int, hand.split())) for hand in hands]
    assert not any(25 in brute_force.made(hand, make24.Rules(ops="+*")) for hand in hands)


def test_a_page(tmp_path):
    with make24.open("classic") as db:
        db.page(
            tmp_path / "a.html",
            where=f"{NEEDS_FRACTION} and cards[:2] = [3, 3] and cards[3] > 6",
            progress=False,
        )
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.findall(r'"([0-9 ]+)=24":', text) == ["3 3 7 7", "3 3 8 8"]


@pytest.mark.parametrize("game", [{"db": "classic"}, {"range": "3..8"}])
def test_a_worksheet(tmp_path, game):
    where = "shape(solution) = 'n/(n-n/n)' and cards[1] = 3"
    sheet = make24.worksheet(tmp_path / "a.html", count=1, where=where, **game)
    assert "8 ÷ (3 − 8 ÷ 3)" in sheet.path.read_text(encoding="utf-8")


def test_a_users_table_and_columns_may_have_their_names(tmp_path):
    (tmp_path / "a.csv").write_text("solve,shape,grade\n4 6,24,B\n")
    query = "select solve, grade, shape(solve(solve, shape)) as closest, closest || '!' from solve"
    with make24.open("classic") as db:
        attach = {"solve": tmp_path / "a.csv", "shape": "classic"}
        assert db.sql(query, attach=attach).fetchall() == [("4 6", "B", "n*n", "n*n!")]
        assert db.sql("with shape(a) as (select 1) from shape").fetchall() == [(1,)]


def test_a_users_macros_and_functions_may_have_their_names():
    with make24.open("classic") as db, db.connect() as connection:
        connection.execute("create table solve as select 1 as shape")
        connection.execute("create macro solve(a) as a + 1; create temp macro grade(a) as a + 2")
        connection.create_function("shape", lambda a: a + 3, ["BIGINT"], "BIGINT")
        query = "select solve(shape), grade(shape), shape(shape), closest('4 6', 23) from solve"
        assert connection.sql(query).fetchall() == [(2, 3, 4, 24)]
        ours = "select make24_functions.solve([4, 6], 24)"
        assert connection.cursor().sql(ours).fetchall() == [("6*4",)]


def test_a_connection_outlives_its_database():
    with make24.open("classic") as db:
        connection = db.connect()
    assert connection.sql("select solve([4, 6], 24)").fetchall() == [("6*4",)]


@pytest.mark.parametrize(
    "arguments", [["stats", "--no-why"], ["sql", "select 1 as solve, 'shape' from hands"]]
)
def test_a_query_that_calls_none_loads_nothing_for_them(arguments):
    command = [sys.executable, "-X", "importtime", *MAKE24[1:], *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "duckdb" in loaded
    assert not loaded & {"numpy", "pyarrow", "make24_engine.solve", "make24.grading"}


def test_pythons_handler_of_ctrl_c_is_put_back():
    script = (
        "import make24, signal\nwith make24.open('classic') as db, db.connect() as connection:\n"
        "    db.sql('select solve([4, 6], 24)').fetchall()\n"
        "del connection\nprint(signal.getsignal(signal.SIGINT) is signal.default_int_handler)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


def interrupt_once_busy(process):
    cpu_times = psutil.Process(process.pid).cpu_times
    wait_until(lambda: process.poll() is not None or sum(cpu_times()[:2]) > 2.5)
    process.send_signal(signal.SIGINT)


@pytest.mark.posix
@pytest.mark.slow
class TestCtrlC:
    @pytest.mark.parametrize("call", ["solve(", "closest(", "grade('No solution', "])
    def test_a_command(self, call):
        with started("sql", f"select {call}{ENDLESS})") as process:
            interrupt_once_busy(process)
            assert process.communicate(timeout=20) == ("", "")
            assert process.returncode == 130

    @pytest.mark.parametrize("runner", ["db", "db.connect()"])
    def test_numpy_is_not_left_half_loaded(self, runner):
        script = f"""
            import make24, signal, sys
            pending = ["numpy.matrixlib"]
            def interrupt(event, arguments):
                if event == "import" and arguments[0] in pending:
                    pending.clear()
                    signal.raise_signal(signal.SIGINT)
            db = make24.open("classic")
            sys.addaudithook(interrupt)
            try:
                {runner}.sql("select solve([4, 6], 24)").fetchall()
            except KeyboardInterrupt:
                print({runner}.sql("select solve([4, 6], 24)").fetchall())
        """
        printed = subprocess.check_output([sys.executable, "-c", dedent(script)], text=True)
        assert printed == "[('6*4',)]\n"

    @pytest.mark.parametrize("runner", ["db", "db.connect()"])
    @pytest.mark.parametrize(
        "query",
        [
            f"select solve({ENDLESS})",
            f"select try(solve({ENDLESS}))",
            # DuckDB may give such rows to a thread that no signal reaches.
            f"select solve({ENDLESS}, subsets := hand_id < 0) from puzzles",
        ],
    )
    def test_python_goes_on_afterwards(self, runner, query):
        script = (
            f"import make24\ndb = make24.open('classic')\nrunner = {runner}\n"
            f"try:\n    runner.sql({query!r}).fetchall()\n"
            "except BaseException:\n    print(runner.sql('select solve([4, 6], 24)').fetchall())"
        )
        with started(script, program=[sys.executable, "-c"]) as process:
            interrupt_once_busy(process)
            assert process.communicate(timeout=20) == ("[('6*4',)]\n", "")
