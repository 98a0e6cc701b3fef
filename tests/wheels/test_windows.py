"""What is different on Windows: its code pages, its paths, and files that are open."""

import csv
import io
import json
from contextlib import contextmanager

import pytest

pytestmark = pytest.mark.foreign


@contextmanager
def held_open(windows, name):
    """As Excel holds a file, or any other program that reads it."""
    holding = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with windows.start([*windows.python, "-c", holding, name]) as process:
        assert process.stdout.readline()
        yield


def test_what_programs_read_is_utf_8_with_its_line_ends_unchanged(windows):
    encoding = windows.call([*windows.python, "-c", "import sys; print(sys.stdout.encoding)"])
    assert encoding.stdout.strip() == b"cp1252"
    query = "select '二十四 ×' || chr(13) || chr(10) || '÷' || chr(10) as text"
    printed = windows.run("sql", query, "--format", "csv").stdout.decode()
    assert list(csv.reader(io.StringIO(printed, newline=""))) == [["text"], ["二十四 ×\r\n÷\n"]]


@pytest.mark.parametrize("code_page", ["cp437", "cp936"])
def test_what_people_read_fits_the_code_page(windows, code_page):
    assert b"####" in windows.run("stats", PYTHONIOENCODING=code_page).stdout
    checked = windows.run("check", "3 8", "--answer", "3 × 8", PYTHONIOENCODING=code_page)
    assert checked.stdout.startswith(b"Correct")


def test_piped_input_is_utf_8(windows):
    piped = "hand,answer\r\n3 8,3 × 8\r\n".encode()
    graded = windows.run("check", "--file", "-", "--format", "json", given=piped)
    assert json.loads(graded.stdout)[0]["correct"]


def test_paths_with_a_drive_and_backslashes(windows):
    folder = "Z:" + str(windows.folder / "new" / "小 db").replace("/", "\\")
    windows.run("build", "--size", 3, "--out", folder)
    windows.run(
        "export", rf"{folder}\..\{{split}}.parquet", "--db", folder, "--split", "a=0.5,b=0.5"
    )
    query = "select (select count(*) from a) + (select count(*) from other.hands) as total"
    attached = ["--attach", rf"a={folder}\..\a.parquet", "--attach", f"other={folder}"]
    (row,) = json.loads(windows.run("sql", query, *attached, "--format", "json").stdout)
    assert 455 < row["total"] < 2 * 455


def test_a_file_that_is_open_is_named_and_no_split_is_replaced(windows):
    export = ["export", "set-{split}.csv", "--split", "a=0.5,b=0.5", "--force"]
    windows.run(*export, "--sample", 10)
    before = {path: path.read_bytes() for path in windows.folder.glob("*set-*")}
    with held_open(windows, "set-b.csv"):
        message = windows.run(*export, "--sample", 20, status=2).stderr
    assert b"set-b.csv" in message
    assert b"another program" in message
    assert {path: path.read_bytes() for path in windows.folder.glob("*set-*")} == before


@pytest.mark.parametrize("held", ["manifest.json", "puzzles/*"])
@pytest.mark.parametrize("size", [2, 3])
def test_a_database_that_is_open_stays_whole_and_is_replaced_later(windows, held, size):
    folder = windows.folder / "held"
    windows.run("build", "--size", 2, "--out", "held", "--force")
    again = ["build", "--size", size, "--out", "held", "--force"]
    (path,) = folder.glob(held)
    with held_open(windows, path.relative_to(windows.folder)):
        assert b"another program" in windows.run(*again, status=2).stderr
        windows.run("stats", "--db", "held")
    windows.run(*again)
    windows.run("verify", "--db", "held")
    assert len(list(folder.glob("puzzles/*"))) == 1
    assert not (folder / ".building").exists()


def test_a_database_that_this_program_has_open_is_replaced(windows):
    program = """
import make24
old = make24.build(size=2, out="own", force=True)
old.sql("select * from puzzles"), old.solve("3 8")
print(make24.build(size=3, out="own", force=True).stats().hands)
"""
    (windows.folder / "own.py").write_text(program)
    assert windows.call([*windows.python, "own.py"]).stdout.strip() == b"455"
