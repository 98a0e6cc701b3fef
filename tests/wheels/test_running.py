"""Each wheel that can be run here gives the answers of Linux on x86-64."""

import csv
import json

import machines
import pytest

# Between them: both kinds of number, both depths, shared tables, several shards, every function
# that the kernels take from the C library, and cards too large for a double.
GAMES = {
    "five": "--size 5 --range 1..13",
    "classic": "--size 4 --range 1..13",
    "targets": "--range 1..30 --targets 10..100 --solutions one",
    "countdown": "--size 5 --range 1..6,25,100 --targets 100..300 --subsets --whole",
    "powers": "--range=-2..4 --targets=-3..12 --ops +-*/^,fact,sqrt --solutions one",
    "ordered": "--range 0..6 --targets 10 --ordered --ops +-*/,neg,join",
    "large": "--range 1..3,999999937,1000000007 --targets 0..3,1000000000",
}
SOLVABLE = {"five": 6104, "classic": 1362}


def built(machine, game):
    if not (machine.folder / game).exists():
        machine.run("build", *GAMES[game].split(), "--jobs", 2, "--out", game)
    return machine.folder / game


def json_of(machine, *arguments, **options):
    return json.loads(machine.run(*arguments, "--format", "json", **options).stdout)


def test_the_kernels_load(machine):
    assert len(machine.run("--version").stdout.splitlines()) == 1


@pytest.mark.parametrize("game", GAMES)
def test_a_build_has_the_rows_of_linux(emulated, linux, game):
    there = built(emulated, game)
    for view in sorted(path.name for path in built(linux, game).iterdir() if path.is_dir()):
        query = f"""select
            (select count(*) from {view}) as here,
            (select count(*) from there.{view}) as there,
            (select count(*) from (from {view} intersect from there.{view})) as shared"""
        (counts,) = json_of(linux, "sql", query, "--db", game, "--attach", f"there={there}")
        assert counts["here"] == counts["there"] == counts["shared"] > 0, view
    assert not (there / ".building").exists()


def test_two_workers_have_work(linux):
    assert len(list(built(linux, "targets").glob("puzzles/*"))) > 2


@pytest.mark.parametrize("game", SOLVABLE)
def test_sql(machine, game):
    built(machine, game)
    query = "select count(*) as solvable from puzzles where solvable"
    assert json_of(machine, "sql", query, "--db", game) == [{"solvable": SOLVABLE[game]}]


def test_the_engine_in_sql(machine):
    query = """select count(solve(cards, 24, ops := '+-*/^')) as rescued, max(closest(cards, 24))
        filter (hand = '1 1 1 1') as nearest from puzzles where not solvable"""
    assert json_of(machine, "sql", query) == [{"rescued": 54, "nearest": 4}]


def test_solve(machine):
    looked_up = json_of(machine, "solve", "3 3 8 8")
    assert (looked_up["solution"], looked_up["source"]) == ("8/(3-8/3)", "classic")
    hard = ["100 75 50 25 9 8 7 3", "--target", 72361, "--rules", "countdown", "--timeout", 300]
    assert json_of(machine, "solve", *hard, status=1)["solvable"] is False
    # OEIS A060315.
    assert (
        json_of(machine, "reach", *range(1, 9), "--subsets", "--least-missing")["least_missing"]
        == 7187
    )


def test_export_and_check_a_file(machine, linux):
    for each in (linux, machine):
        built(each, "classic")
        chosen = ["--db", "classic", "--where", "solvable", "--sample", 200, "--seed", 1]
        columns = ["--columns", "hand,target,solution"]
        each.run("export", "答案 1.csv", *chosen, *columns, "--force")
    exported = machine.folder / "答案 1.csv"
    assert exported.read_bytes() == (linux.folder / exported.name).read_bytes()

    rows = list(csv.reader(exported.read_text(encoding="utf-8").splitlines()))
    rows[0][2], rows[1][2] = "answer", "1+1"
    (machine.folder / "replies.csv").write_text("\r\n".join(map(",".join, rows)))
    graded = json_of(machine, "check", "--file", "replies.csv")
    assert [row["correct"] for row in graded] == [False] + [True] * 199


def test_verify(machine):
    folder = built(machine, "classic")
    machine.run("verify", "--db", "classic", "--full", "--jobs", 2)
    (part, *_) = folder.glob("puzzles/*")
    whole = part.read_bytes()
    part.write_bytes(whole[:100] + bytes(8) + whole[108:])
    assert part.name.encode() in machine.run("verify", "--db", "classic", status=1).stdout
    machine.run("verify", "--db", "classic", "--repair")
    assert part.read_bytes() == whole


@pytest.mark.parametrize(
    "lacking", [None, "avx", "avx2", "fma", "bmi2", "movbe", "f16c", "abm", "xsave"]
)
def test_linux_takes_the_vector_code_only_with_all_that_it_needs(linux, lacking, tmp_path):
    (library,) = linux.python[0].parents[1].rglob("kernels-*.native")
    machine = machines.processor(linux, f"Haswell,-{lacking}" if lacking else "Haswell", tmp_path)
    asking = f"import ctypes; print(ctypes.CDLL({str(library)!r}).has_vectors())"
    assert int(machine.call([*machine.python, "-c", asking]).stdout) == (0 if lacking else 1)


@pytest.mark.parametrize("command", ["--version", "stats", "solve 3 3 8 8", "export out.csv"])
def test_a_duckdb_that_would_crash_on_an_old_processor_is_not_loaded(linux, command, tmp_path):
    old = machines.processor(linux, "Nehalem", tmp_path)
    assert b'pip install "duckdb<2"' in old.run(*command.split(), status=2).stderr
