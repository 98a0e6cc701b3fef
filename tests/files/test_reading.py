"""The reader of other people's files."""

import datetime
import gzip
import json
import random
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from make24 import InputError
from make24.files import source
from make24.files.cells import as_text, defused
from make24.files.columns import Wanted
from make24.files.puzzles import PuzzleFile
from make24.files.records import puzzle_of

TWO = [((8, 3, 8, 3), 24), ((1, 2, 13), 10)]
TWO_FOR_24 = [(cards, 24) for cards, _ in TWO]
CSV = "cards,target\n8 3 8 3,24\n1 2 K,10\n"


def read_puzzles(path, target=24, **options):
    file = PuzzleFile(path, Wanted(**options), target)
    file.rows = list(file)
    return file


@pytest.fixture
def read(tmp_path):
    """The file has no ending, as its content must show its format."""

    def read(content, **options):
        path = tmp_path / "puzzles"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_puzzles(path, **options)

    return read


def puzzles(file):
    return [row.problem or (row.cards, row.target) for row in file.rows]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " | "),
        f"```csv\n{CSV}```\n",
        f"Puzzles\nExported,2024\n\n{CSV}\n,\n",
        "sep=;\n ID ; Hand ; TARGET \n1;8,3,8,3;24,0\n;;\n2;1,2,13;10,00\n",
        'target,nums\n24.0,"[8.0, 3.0, 8.0, 3.0]"\n1.0e+01,[ 1  2 13]\n',
        "numbers,target\n[8, 3, 8, 3],24\n[1, 2, 13],10\n",
        'cards,target\n"=""8 3 8 3""",24\n\'1 2 13,\'10\n',
        'input,output,note\n"8,3,8,3" ,24\n"1,2,13",10,"two\nlines",,\n',
        "Card 2,Card 1,Card 3,Card 4,Target\n3,8.0,8,3,24\n2,A,K,,10\n",
        "a,b,c,d,goal\n8,3,8,3,24\n1,2,13,NaN,10\n",
        "cards,hand,target\n4,8 3 8 3,24\n3,1 2 13,10\n",
        "8 3 8 3 = 24\n# a comment\n1,2,13 -> 10",
        '{"nums": [8, 3, 8, 3], "target": 24}\n\n{"Target": "10", "Hand": "1 2 13"}\n',
        '[{"input": "8,3,8,3", "output": "24"},\n{"input": "1,2,13", "output": "10"}]',
        '{"data": [{"cards": [8, 3, 8, 3]}, {"cards": [1, 2, 13], "target": 10}]}',
        '{"cards": [[8, 3, 8, 3], [1, 2, 13]], "target": [24, 10]}',
        '{\n "cards": [8, 3, 8, 3]\n}\n{\n "cards": [1, 2, 13],\n "target": 10\n}\n',
    ],
)
def test_text_is_read_as_people_save_it(read, text):
    assert puzzles(read(text)) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "8 3 8 3\n\n1, 2, K\n",
        "8;3;8;3\n1;2;13;\n",
        ",8,3,8,3\n,1,2,13\n",
        "８，３，８，３\n1、2、13",
        "[8, 3, 8, 3]\n[1, 2, 13]\n",
        '["8 3 8 3", [1, 2, "K"]]',
        "Puzzles\n8,3,8,3\n1 2 13\n",
    ],
)
def test_hands_alone_take_the_given_target(read, text):
    assert puzzles(read(text, target=7)) == [(cards, 7) for cards, _ in TWO]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(read, encoding):
    file = read("cards;answer\n3 8;3×8\n".encode(encoding), answers=True)
    assert file.rows == [(2, (3, 8), 24, None, ("3×8",), (), None)]


def test_gzip(read):
    assert puzzles(read(gzip.compress(CSV.encode()))) == TWO


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_json_from_pandas(read, orient):
    frame = pd.DataFrame([(list(cards), target) for cards, target in TWO], columns=["nums", "goal"])
    assert puzzles(read(frame.to_json(orient=orient))) == TWO


@pytest.mark.parametrize(
    "columns",
    [
        {"nums": [[8, 3, 8, 3], [1, 2, 13]], "target": [24, 10]},
        {"c1": [8, 1], "c2": [3, 2], "c3": [8, 13], "c4": [3.0, None], "Target": [24.0, 10.0]},
        {"reward_model": [{"ground_truth": {"numbers": c, "target": t}} for c, t in TWO]},
    ],
)
def test_parquet(tmp_path, columns):
    pq.write_table(pa.table(columns), tmp_path / "p", row_group_size=1)
    file = read_puzzles(tmp_path / "p")
    assert puzzles(file) == TWO
    assert [row.number for row in file.rows] == [1, 2]


def test_a_workbook_is_read_from_the_sheet_that_has_puzzles(tmp_path):
    rows = [[], [None, "Week 3"], [None, "Hand", "Target"], [None, "8 3 8 3", 24], []]
    rows += [[None, datetime.date(2008, 3, 8), 24], [None, 3388, 24], [None, "1 2 13", 10.0]]
    file = read_puzzles(workbook(tmp_path / "w.xlsx", About=[["Read me"]], Games=rows))
    first, date, joined, last = puzzles(file)
    assert [first, last] == TWO
    assert "2008-03-08 is a date" in date
    assert "3388 is ambiguous" in joined
    assert [row.number for row in file.rows] == [4, 6, 7, 8]
    assert "only 'Games' is read" in file.notes[0]


def test_an_opendocument_workbook(tmp_path):
    def sheet(name, *texts):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in texts)
        return f'<table:table table:name="{name}">{rows}</table:table>'

    sheets = sheet("About", "Read me") + sheet("Games", "8 3 8 3", "1 2 13")
    with zipfile.ZipFile(tmp_path / "w", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet>{sheets}</office:spreadsheet>")
    file = read_puzzles(tmp_path / "w")
    assert puzzles(file) == TWO_FOR_24
    assert "only 'Games' is read" in file.notes[0]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("3 x 8,24", "'x' is not a card"),
        ("3 8,2.5", "'2.5' is not a target"),
        ("3 8,1.25E+03", "is not a target"),
        (",24", "no cards"),
        ("3,3,8,8,24", "5 cells for 2 columns"),
        ('"3 3 8 8,24', "not closed"),
        ("3/8/2008,24", "is a date"),
        ("8-Mar,24", "is a date"),
        ("1 " * 101 + ",24", "Too many cards"),
        pytest.param("3 8," + "9" * 10_001, "too long a number", id="long target"),
        pytest.param("3" + " " * 10_000 + "8,24", "too long a number", id="long hand"),
    ],
)
def test_a_bad_row_spoils_no_other(read, row, problem):
    file = read(f'cards,target\n8 3 8 3,24\n{row}\n"1 2 13",10\n')
    first, bad, last = puzzles(file)
    assert [first, last] == TWO
    assert problem in bad
    assert [row.number for row in file.rows] == [2, 3, 4]


@pytest.mark.parametrize(
    "line", ['{"cards": [1,', '{"id": 7}', "null", '{"cards": [true, 2]}', '{"cards": [1, null]}']
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_line_of_json_spoils_no_other(read, line, place):
    lines = [json.dumps({"cards": cards, "target": target}) for cards, target in TWO]
    lines.insert(place, line)
    file = read("\n".join(lines))
    assert [row.number for row in file.rows if row.problem] == [place + 1]
    assert [(row.cards, row.target) for row in file.rows if not row.problem] == TWO


@pytest.mark.parametrize("line", ["hello", "n/a,3,8,8", "3,,8,8", "3 3 8 8\t24", "3 3 8 8,24"])
def test_a_doubtful_plain_line_is_a_bad_row(read, line):
    bad, *good = read(f"{line}\n8,3,8,3\n1,2,13\n").rows
    assert bad.problem
    assert [(row.cards, row.target) for row in good] == TWO_FOR_24


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("8 3 8 3,24\n1 2 13,10\n", TWO, "the target from column 2"),
        ("[8, 3, 8, 3],24\n[1, 2, 13],10\n", TWO, "the target from column 2"),
        ("8 3 8 3\t1\t8/(3-8/3)\n1 2 13\t0\t\n", TWO_FOR_24, "and no target"),
        ("8,3,8,3,24\n", [((8, 3, 8, 3, 24), 24)], "each number in a row is taken for a card"),
        ("cards,target\n8 3 8 3,\n1 2 13,10\n", TWO, "No target in 1 of its rows"),
        ("", [], "no rows"),
    ],
)
def test_each_guess_comes_with_a_note(read, text, expected, note):
    file = read(text)
    assert puzzles(file) == expected
    assert note in file.notes[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Deal,Sum\n8 3 8 3,24\n1 2 13,10", {"cards_column": "deal", "target_column": "Sum"}),
        ("Deal,Sum\n8 3 8 3,24\n1 2 13,10", {"cards_column": "1", "target_column": "2"}),
        ("w,x,y,z,target\n8,3,8,3,24\n1,2,13,,10", {"cards_column": "w,x,y,z"}),
        ("24,8,3,8,3\n10,1,2,13", {"target_column": "1"}),
        ('{"q": {"x": "8 3 8 3"}}\n{"q": {"x": "1 2 13"}, "target": 10}', {"cards_column": "q.x"}),
    ],
)
def test_flags_name_the_columns(read, text, options):
    assert puzzles(read(text, **options)) == TWO


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("deal,sum\n3 8,24\n", {}, "--cards-column, with one of: 'deal', 'sum'"),
        ('{"deal": "3 8"}\n{"deal": "4 6"}', {}, "--cards-column, with one of: 'deal'"),
        ("cards,numbers\n3 8,4 6\n", {}, "--cards-column, with one of: 'cards', 'numbers'"),
        ("cards,target,Target\n3 8,24,11\n", {}, "--target-column"),
        (CSV, {"cards_column": "deal"}, "'deal' is not one of its columns"),
        (CSV, {"answers": True}, "--answer-column"),
        ("cards\n3 8\n", {"answers": True}, "--answer-column"),
        ('["3 8", "4 6"]', {"answers": True}, "--answer-column"),
        ('{"cards": [3, 8]}', {"answers": True}, "--answer-column"),
        ('[\n{"cards": [3, 8]},\n{"cards": [4', {}, "broken at line 3"),
        (b"PAR1 and no more", {}, "damaged Parquet"),
        (b"PK\x03\x04 and no more", {}, "no workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not text"),
    ],
)
def test_what_cannot_be_told_is_refused(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_missing_file_and_a_folder(tmp_path):
    for path in tmp_path / "missing.csv", tmp_path:
        with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
            read_puzzles(path)


def test_the_limit_on_a_json_document_holds_when_it_is_packed_too(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        read(gzip.compress(json.dumps([[3, 8]] * 200, indent=1).encode()))
    assert len(read(gzip.compress(b"3 8\n" * 2000)).rows) == 2000


def test_the_limit_on_a_workbook(tmp_path, monkeypatch):
    book = workbook(tmp_path / "w.xlsx", Games=[["3 8"]])
    for limit in 100, book.stat().st_size:  # As it is saved, and unpacked.
        monkeypatch.setattr(source, "MAX_BYTES", limit)
        with pytest.raises(InputError, match="too large"):
            read_puzzles(book)


def test_parquet_is_read_alike_below_its_opening_rows(tmp_path):
    columns = {"cards": [[n, 8] for n in range(120)], "answer": ["3*8"] * 120}
    pq.write_table(pa.table(columns | {"solution": ["8*3"] * 120}), tmp_path / "p")
    file = read_puzzles(tmp_path / "p", answers=True)
    assert [(row.cards, row.answers) for row in file.rows] == [
        ((n, 8), ("3*8",)) for n in range(120)
    ]
    assert "'solution'" in file.notes[0]


def test_a_record_far_down_may_have_other_keys(read):
    file = read('{"nums": [3, 8]}\n' * 10_000 + '{"hand": "4 6", "goal": 10}\n{"id": 1}\n')
    other, bad = puzzles(file)[-2:]
    assert other == ((4, 6), 10)
    assert "holds the cards" in bad


def test_a_row_of_too_many_cells_spoils_no_other(read):
    first, bad, last = puzzles(read(f"8 3 8 3\n{'1,' * 20_000}\n1 2 13\n"))
    assert [first, last] == TWO_FOR_24
    assert "more than 16,384 cells" in bad


def test_answers_are_kept_as_given(read):
    chat = [{"role": "assistant", "content": "3*8"}]
    records = [{"cards": [3, 8], "completion": answer} for answer in (" 3*8\n", chat, None)]
    assert [row.answers[0] for row in read(json.dumps(records), answers=True).rows] == [
        " 3*8\n",
        chat,
        "",
    ]


@pytest.mark.parametrize("protect", [as_text, defused])
def test_answers_come_back_from_a_spreadsheet_as_they_were(read, protect):
    answers = ["12/4", "=3*8", 'say "24"\r\nand stop', "'tis", "-" + "long " * 50_000]
    frame = pd.DataFrame({"cards": "3 8", "answer": map(protect, answers)})
    assert [row.answers[0] for row in read(frame.to_csv(), answers=True).rows] == answers


def test_no_line_is_dropped_in_silence(read):
    chance = random.Random(6)
    pieces = ["3", "8", "K", " ", ",", ";", "[", "]", "x", "=", "-", ".", "\t"]
    for header in ["", "cards\n", "cards,target\n", "c1;c2;target\n"] * 25:
        lines = ["3 8"] + ["4" + "".join(chance.choices(pieces, k=6)) for _ in range(3)]
        lines += ["3 8"] * 5
        numbers = [row.number for row in read(header + "\n".join(lines)).rows]
        assert numbers == [bool(header) + n for n in range(1, 10)], lines


def test_one_record():
    assert puzzle_of({"Hand": "8 3 8 3", "prompt": "..."}) == ((8, 3, 8, 3), None)
    assert puzzle_of({"nums": pd.Series([3, 8]).to_numpy(), "target": 24.0}) == ((3, 8), 24)
    with pytest.raises(InputError, match="which column holds the cards"):
        puzzle_of({"prompt": "..."})


def test_reading_text_loads_nothing_heavy():
    code = "import sys, make24.files.puzzles as p; list(p.PuzzleFile('-', p.Wanted()))"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], input=CSV, text=True).split()
    assert not {"chardet", "duckdb", "numba", "numpy", "pyarrow", "python_calamine"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "count", "all_for_24"),
    [
        ("solutions_24.tsv", 1525, True),
        ("five_card_counts.tsv", 1547, True),
        ("human_times.csv", 681, True),
        ("model_answers.jsonl", 3540, True),
        ("model_completions.jsonl", 192, False),
        ("d1_test.jsonl", 256, False),
        ("verl_train.parquet", 8001, False),
        ("verl_test.parquet", 1024, False),
    ],
)
def test_reference_files_need_no_flag(reference, name, count, all_for_24):
    rows = read_puzzles(reference / name, answers=name.startswith("model")).rows
    assert len(rows) == count
    assert all(row.problem is None and 3 <= len(row.cards) <= 5 for row in rows)
    assert all(row.target == 24 for row in rows) == all_for_24
