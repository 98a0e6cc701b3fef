"""Files that are easy to misread without a word. Each gives the clean result, or says why not."""

import datetime
import json
import os
import signal
from pathlib import Path

import openpyxl
import pytest

import make24
from commands import error_of, run, run_json
from make24.files.columns import Wanted
from make24.files.puzzles import PuzzleFile
from processes import started, wait_until


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="file", encoding="utf-8"):
    with open(name, "w", encoding=encoding, newline="") as file:  # noqa: PTH123
        file.write(content if isinstance(content, str) else json.dumps(content))
    return name


def workbook(*sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for place, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{place}")
        sheet.sheet_state = "hidden" if place in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save("book.xlsx")
    return "book.xlsx"


def puzzles(file, **options):
    return [(row.cards, row.target) for row in make24.solve_file(file, **options).rows]


def attached(file):
    with make24.open("classic") as db:
        return db.sql("from mine", attach={"mine": file}).fetchall()


@pytest.mark.parametrize("encoding", ["gbk", "gb18030", "cp1252", "utf-8"])
@pytest.mark.parametrize("answer", ["1×2×3×4", "(1+2+3) × 4", "4*3*2÷1", "4×3×2÷1"])
@pytest.mark.parametrize("count", [1, 30])
def test_code_pages(encoding, answer, count):
    file = saved("cards,answer\n" + f"1 2 3 4,{answer}\n" * count, encoding=encoding)
    assert make24.check_file(file).reasons["correct"] == count
    assert make24.check_file(file, encoding=encoding).notes == ()


@pytest.mark.parametrize("encoding", ["gbk", "big5", "cp932"])
@pytest.mark.parametrize("answer", ["√4*6", "4乘6", "“4*6”", "4*6…", "（1＋3）×6", "4×6÷1"])
def test_a_sign_may_be_too_little_to_go_by_but_the_guess_is_named(encoding, answer):
    file = saved(f"cards,answer\n4 6,{answer}\n", encoding=encoding)
    assert "give --encoding" in make24.check_file(file).notes[0]
    rows = PuzzleFile(file, Wanted(answers=True, encoding=encoding))
    assert [row.answers for row in rows] == [(answer,)]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Hélène Lefèvre", "François Petit", "Léa Martin"]),
        ("cp1250", ["Jiří Dvořák", "Tomáš Černý", "Eliška Nováková"]),
        ("cp1250", ["Szőke Gergő", "Kovács Réka", "Tóth Ernő"]),
        ("big5", ["陳怡君", "林志明", "黃雅婷"]),
        ("cp932", ["田中さくら", "佐藤太郎", "鈴木花子"]),
    ],
)
def test_a_class_list_with_signs_in_its_answers(encoding, names):
    rows = "".join(f"{name},1 4 6,4×6÷1\n" for name in names)
    graded = make24.check_file(
        saved(f"pupil,cards,answer\n{rows}", encoding=encoding), keep="pupil"
    )
    assert graded.kept == tuple((name,) for name in names)
    assert graded.reasons["correct"] == len(names)


@pytest.mark.parametrize(("encoding", "fault"), [("x", "is unknown"), ("utf-16", "BOM")])
def test_an_encoding_that_cannot_be_used_is_refused(encoding, fault):
    with pytest.raises(make24.InputError, match=fault):
        puzzles(saved("3 8\n"), encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text", ["3, 8\r\n", "（3，8）\n\n\n", "cards\n3 8\n", "题目,目标\n3 8,24\n"]
)
def test_utf16_needs_no_mark(text, encoding):
    assert puzzles(saved(text, encoding=encoding)) == [((3, 8), 24)]


@pytest.mark.parametrize(
    ("name", "encoding", "called"),
    [
        ("Michał", "cp1250", "Windows-1250"),
        ("Søren Åberg", "cp1252", "Windows-1252"),
        ("Hélène Lefèvre", "cp1252", "Windows-1252"),
        ("张伟", "gbk", "GB18030"),
        ("王小明", "gbk", "GB18030"),
        ("陳怡君", "big5", "Big5"),
        ("田中さくら", "cp932", "CP932"),
        ("Michał", "utf-16-le", "utf-16-le"),
    ],
)
def test_a_guessed_encoding_is_named(name, encoding, called):
    file = saved(f"pupil,cards,answer\n{name},4 6,4*6\n", encoding=encoding)
    graded = make24.check_file(file, keep="pupil")
    assert graded.kept == ((name,),)
    assert called in graded.notes[0]
    with pytest.warns(UserWarning, match=called):
        assert attached(file)[0][0] == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_no_guess(encoding):
    file = saved("pupil,cards,answer\nMichał,4 6,4×6\n", encoding=encoding)
    assert make24.check_file(file).notes == ()


@pytest.mark.slow
@pytest.mark.parametrize("command", [["check", "4 6", "--answer", "-"], ["sql", "-"]])
def test_a_guess_is_named_for_standard_input_too(command):
    with Path(saved("select 'Voilà, très bien: 4*6'", encoding="cp1252")).open("rb") as text:
        assert "Windows-1252" in run(*command, stdin=text).stderr


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("above", [0, 1, 300])
def test_a_damaged_byte_costs_only_its_row_and_is_named(mark, above):
    start = f"{mark}cards,answer\n" + "4 6,4×6\n" * above
    Path("file").write_bytes(start.encode() + b"4 6,4\xd76\n" + "4 6,4×6\n".encode())
    graded = make24.check_file("file")
    assert [row.verdict.correct for row in graded.rows] == [True] * above + [False, True]
    assert f"Line {above + 2} " in graded.notes[0]


@pytest.mark.parametrize(
    "reply", ["\x1b[1m4*6\x1b[0m", "4*6\0", "<meta charset=gbk>4×6", "二十四" * 30_000], ids=len
)
def test_nothing_in_a_reply_puts_utf8_in_doubt(reply):
    file = PuzzleFile(saved(f"cards,answer\n4 6,{reply}\n"), Wanted(answers=True))
    assert [row.answers for row in file] == [(reply,)]
    assert file.notes == []


def test_the_encoding_is_found_far_down_a_file():
    file = saved("cards,answer\n" + f"3 8,{'.' * 10**5}\n" * 30 + "4 6,4×6\n", encoding="cp1252")
    assert make24.check_file(file).rows[-1].verdict.correct


@pytest.mark.parametrize("between", [" ", ",", ", ", "\t"])
@pytest.mark.parametrize(
    "labels",
    [
        *(
            (mark.format(1), mark.format(2))
            for mark in ("{}) ", "{})", "({}) ", "[{}] ", "{}. ", "{}.\t", "{})\t", "{}: ", "{} - ")
        ),
        *((mark.format(7), mark.format(7)) for mark in ("{}) ", "{}. ", "（{}）", "#{} ", "Q{}: ")),
        *[("a) ", "b) "), ("A. ", "B. "), ("i) ", "ii) "), ("①", "②"), ("- ", "- "), ("• ", "• ")],
        *[("Puzzle 1: ", "Puzzle 2: "), ("1、", "2、"), ("１）", "２）"), ("1.) ", "2.) ")],
    ],
    ids=str,
)
def test_the_numbers_of_a_list_are_no_cards(labels, between):
    hands = [(3, 3, 8, 8), (1, 5, 5, 5)]
    lines = [
        label + between.join(map(str, hand)) for label, hand in zip(labels, hands, strict=True)
    ]
    assert [row.cards for row in PuzzleFile(saved("\n".join(lines)), Wanted())] == hands


@pytest.mark.parametrize(
    "content",
    ["cards,target\n4) 3 8,11\n", "cards\n1: 3 8 = 11\n", [{"hand": "4) 3 8", "target": 11}]],
    ids=str,
)
def test_a_numbered_hand_in_a_cell(content):
    assert puzzles(saved(content)) == [((3, 8), 11)]


@pytest.mark.parametrize(
    "labels", [("1.1 ", "1.2 "), ("1.1,", "1.2,"), ("Exercice 1 : ", "ข้อ 2. "), ("問1. ", "問2) ")]
)
def test_labels_of_sections_and_of_other_languages(labels):
    file = saved(f"{labels[0]}3,3,8,8\n{labels[1]}1,5,5,5\n")
    assert puzzles(file) == [((3, 3, 8, 8), 24), ((1, 5, 5, 5), 24)]


def test_a_decimal_that_numbers_no_section_is_a_card():
    assert len(puzzles(saved("1.5 3 8 8\n2.5 5 5 5\n"))[0][0]) == 4


@pytest.mark.parametrize("text", [",0,1,2,3\n0,3,3,8,8\n", "0,1,2,3\n3,3,8,8\n"])
def test_the_numbers_that_pandas_gives_its_columns_get_a_note(text):
    assert "header=False" in " ".join(make24.solve_file(saved(text)).notes)


def test_a_lone_byte_that_fits_no_encoding_costs_only_its_row():
    Path("file").write_bytes(b"cards,answer\n4 6,4*6\n4 6,4\xff6\n")
    graded = make24.check_file("file")
    assert [row.verdict.correct for row in graded.rows] == [True, False]
    assert "--encoding" in graded.notes[0]


@pytest.mark.parametrize("mark", [" ", "."])
def test_numbers_that_may_be_cards_or_a_list_get_a_note(mark):
    solved = make24.solve_file(saved(f"1{mark}3 3 8 8\n2{mark}1 5 5 5\n"))
    assert "count up" in solved.notes[0]


@pytest.mark.parametrize("line", ["Target 10: 1 1 5 8", "Make 10: 1 1 5 8", "1) 3 8   2) 4 6"])
def test_what_is_more_than_a_label_and_a_hand_is_a_bad_row(line):
    rows = PuzzleFile(saved(f"4 6\n{line}\n"), Wanted())
    assert [row.problem is None for row in rows] == [True, False]


def test_a_label_that_may_be_a_comment_gets_a_note():
    assert "after #" in make24.solve_file(saved("#3 3 8 8\n1 5 5 5\n")).notes[0]


def test_cards_are_not_taken_for_numbering():
    file = saved("(3) (8)\n1、2、3\n-3 8\n1.5 2\n[5] = 5\n(4, 6) -> 10\nK 3: 39\n")
    hands = [(3, 8), (1, 2, 3), (-3, 8), (1.5, 2), (5,), (4, 6), (13, 3)]
    assert [row.cards for row in PuzzleFile(file, Wanted())] == hands
    assert make24.solve_file(saved("1 2 3 4\n2 3 4 5\n")).notes == ()


@pytest.mark.parametrize(
    "content",
    [
        "1158\n0019\n",
        "1158 = 10\n００１９\n",
        "1158,10\n0019,10\n",
        'cards,target\n1158.0,10\n"=""0019""",10\n',
        '{"cards": 1158}\n{"cards": "0019"}\n',
        ["1158", "0019"],
        [1158, "0019"],
        {"cards": ["1158", "0019"]},
        {"1158": "8/(1-1/5)", "0019": "9+1+0+0"},
    ],
    ids=str,
)
def test_digits_run_together_as_on_the_command_line(content):
    assert puzzles(saved(content), rules="make10") == [((1, 1, 5, 8), 10), ((0, 0, 1, 9), 10)]


def test_digits_may_still_be_parted():
    assert puzzles(saved("1,1,5,8 = 7\n"), rules="make10") == [((1, 1, 5, 8), 7)]


def test_digits_run_together_only_where_the_game_says_how():
    assert "ambiguous" in make24.solve_file(saved("1158\n")).rows[0].problem
    whole, cut = make24.solve_file(workbook([["cards"], [1158], [19]]), rules="make10").rows
    assert whole.cards == (1, 1, 5, 8)
    assert "0019" in cut.problem


@pytest.mark.parametrize("last", ["# Done", "// done", "```", "[4, 6], so\nthere", "|a|\n|-|"])
def test_a_quoted_cell_is_read_as_it_stands(last):
    reply = f"4*6\n{last}"
    file = PuzzleFile(saved(f'cards,answer\n4 6,"{reply}"\n# The end\n'), Wanted(answers=True))
    assert [row.answers for row in file] == [(reply,)]


@pytest.mark.parametrize(
    ("content", "values", "cell"),
    [
        ('n,x\n"1,300",a\n900,a\n', [1300, 900], "1,300"),
        ("n;x\n1 300;a\n900;a\n", [1300, 900], "1 300"),
        ("n,x\n1300,a\n900,a\n-,a\n", [1300, 900, None], "-"),
        ('n,x\n"1,300.5",a\nN/A,a\n', [1300.5, None], "N/A"),
        ("n;x\n1,300;a\n900;a\n", ["1,300", "900"], "1,300"),
        ("n;x\n1,5;a\n2,5;a\n", ["1,5", "2,5"], "1,5"),
        ("n,x\n1300,a\n900,a\nabsent,a\n", ["1300", "900", "absent"], "absent"),
        ("n,x\n$1300,a\n$900,a\n", ["$1300", "$900"], "$1300"),
        ([{"n": 1300}, {"n": 900}, {"n": "-"}], ["1300", "900", "-"], "-"),
    ],
    ids=str,
)
def test_attached_numbers_are_never_text_in_silence(content, values, cell):
    with pytest.warns(UserWarning) as said:
        assert [row[0] for row in attached(saved(content))] == values
    assert any("'n'" in str(each.message) and repr(cell) in str(each.message) for each in said)


@pytest.mark.filterwarnings("error")
def test_attached_hands_and_words_stay_as_they_are():
    file = saved('cards,name\n"25,100",NA\n"1,300",Bo\n')
    assert attached(file) == [("25,100", "NA"), ("1,300", "Bo")]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [("题目,目标,答案", "gbk"), ("数字,目标,答案", "utf-8"), ("題目,目標,答案", "big5")],
)
def test_chinese_column_names(header, encoding):
    (row,) = make24.check_file(saved(f"{header}\n1 2 3 4,10,1+2+3+4\n", encoding=encoding)).rows
    assert (row.target, row.verdict.correct) == (10, True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("cards;target\n25 40 2;2.000\n", [((2, 25, 40), 2000)]),
        (
            "Title\n\n| cards | target |\n|---|:-:|\n| \\[3, 8] | 11 |\n| `4 6` | 10 |\n",
            [((3, 8), 11), ((4, 6), 10)],
        ),
        ({"input": "2 5 7 9", "output": "5*7-9-2"}, [((2, 5, 7, 9), 24)]),
        ({"input": "2,5", "output": "7"}, [((2, 5), 7)]),
        (
            {"2 5 7 9": ["5*7-9-2"], "4 4 4 4": ["4*4+4+4"]},
            [((2, 5, 7, 9), 24), ((4, 4, 4, 4), 24)],
        ),
        ({"target": 7, "solutions": {"2 5": ["2+5"]}}, [((2, 5), 7)]),
        ({"cards": [[2, 6, 6], 34]}, [((2, 6, 6), 34)]),
        ('cards\n"[[2, 6, 6], 34]"\n', [((2, 6, 6), 34)]),
        ([["2 6 6", 34], ["2、5", 7]], [((2, 6, 6), 34), ((2, 5), 7)]),
        ("25, 8, 3, 2 : 206\n", [((2, 3, 8, 25), 206)]),
        ([["2 5", "4 4"], ["2 3"]], [((2, 5), 24), ((4, 4), 24), ((2, 3), 24)]),
        ("cards\n-3 8/3 0.5\n", [((-3, 0.5, pytest.approx(8 / 3)), 24)]),
    ],
    ids=str,
)
def test_published_shapes(content, expected):
    assert puzzles(saved(content)) == expected


def test_our_own_markdown_and_a_cell_of_cards_and_target():
    table = run("solve", "--file", saved("3 3 8 8\n1 2 3 4 = 10\n"), "--format", "markdown").stdout
    assert make24.check_file(saved(table), answer_column="solution").reasons["correct"] == 2
    line = saved({"completion": "6*6-2", "truth": [[2, 6, 6], 34]})
    assert [row.verdict.correct for row in make24.check_file(line, cards_column="truth").rows] == [
        True
    ]


def test_several_hands_on_a_line_are_refused():
    assert "several hands" in error_of(
        "solve", "--file", saved("(2,5,7,9) (4,4,4,4)\n(1,1,1,2) (2,3,4,6)\n")
    )
    assert puzzles(saved('cards\n"(2 5) (4 4)"\n3 8\n')) == [(None, None), ((3, 8), 24)]


def test_an_assumed_target_is_said_and_a_flag_serves_either_file():
    own, other = saved("cards,target\n1 2 3 4,10\n"), saved("numbers,result\n1 2 3 4,10\n", "other")
    assert "'result'" in make24.audit(own, against=other).notes[0]
    assert make24.audit(own, against=other, target_column="result").leaked == 1
    assert make24.audit(other, against=own, target_column="result").leaked == 1
    assert "not one of its columns" in error_of(
        "audit", own, "--against", other, "--target-column", "x"
    )
    assert "no rows" in error_of("audit", own, "--against", saved("", "empty"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("hand,solution\n1 1 12,8/4/2\n", [("1 1 12", "8/4/2")]),
        ({"hand": "1 1 12", "solution": "8-4-2", "n": 1}, [("1 1 12", "8-4-2", 1)]),
        ("cards,target\n3 8,24\n1 2,3,checked\n", [("3 8", 24, None), ("1 2", 3, "checked")]),
        ("cards;target\n3,3,8,8;24\n", [("3,3,8,8", 24)]),
        ("Week 1\ncards,target\n3 8,24\n", [("3 8", 24)]),
        ("3 8\n4 6 = 10\n", [("3 8", None), ("4 6", 10)]),
        ("1: 3 8\n2: 4 6\n", [("3 8",), ("4 6",)]),
        ("cards,target\n", []),
        ("a,b,c,d\n1.5,TRUE,2024-02-29,007\n", [(1.5, True, datetime.date(2024, 2, 29), "007")]),
    ],
    ids=str,
)
def test_attach_reads_as_the_other_commands_do(content, expected):
    assert attached(saved(content)) == attached(saved(content, encoding="utf-16")) == expected


def test_attached_columns_each_get_a_name_of_their_own():
    file = saved("cards,n,N,,n\n3 8,1,2,3,4,5\n")
    with make24.open("classic") as db:
        mine = db.sql("from mine", attach={"mine": file})
        assert mine.columns == ["cards", "n", "N_1", "column3", "n_1_1", "column5"]
        assert mine.fetchall() == [("3 8", 1, 2, 3, 4, 5)]


@pytest.mark.slow
def test_attach_says_how_it_read_a_point_that_may_mark_thousands():
    def said(target):
        file = saved(f"cards;target\n3 8;24\n25 40 2;{target}\n")
        return run("sql", "from t", "--attach", f"t={file}").stderr

    assert "decimal point" in said("2.000")
    assert said("2000") == said("2.5") == ""


def test_workbooks():
    header = ["cards", "target", "answer"]
    rows = [["1 2 3 4", "#REF!", "1"], ["1 2 3 4", 24, "=(1+2+3)*4"], ["3 8", 24, "=4*6"]]
    book = workbook([header, ["9 9", 18, "9+9"]], [header, *rows], hidden=[0])
    graded = make24.check_file(book).rows
    assert "#REF!" in graded[0].problem
    assert [row.verdict.reason for row in graded[1:]] == ["correct", "wrong_cards"]
    assert attached(workbook([header[:2], ["1 1 12", 24]])) == [("1 1 12", 24)]
    assert "is a date" in make24.check_file(saved("cards,answer\n4 12,4-Dec\n")).rows[0].problem


@pytest.mark.parametrize("answer", ["2024-03-08", "3/8/2008", "8-Mar", "3月8日", "8-4-2 0:00"])
def test_a_date_is_no_answer_unless_it_may_be_arithmetic(answer):
    file = saved(f"cards,answer\n3 8 2024,{answer}\n8 4 2,8/4/2\n2024 4 2,2024-4-2\n")
    date, *others = make24.check_file(file).rows
    assert "is a date" in date.problem
    assert [row.verdict.reason for row in others] == ["wrong_value"] * 2


def test_a_formula_that_builds_text_is_that_text():
    book = workbook([["cards", "answer"], ["4 6", '="4x6"'], ["4 6", '="4"&"*6"']])
    assert make24.check_file(book).reasons["correct"] == 2


def test_a_point_in_a_sheets_text_gets_a_note():
    book = workbook([["cards", "target"], ["25 40 2", "2.000"]])
    assert "2.000 is read as the number 2." in make24.solve_file(book).notes[0]


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))


@pytest.mark.posix
@pytest.mark.slow
def test_odd_files_take_little_memory():
    book = openpyxl.load_workbook(workbook([["cards"], ["3 8"]]))
    book.active["CA1048576"] = "x"
    book.save("book.xlsx")
    assert run_json("solve", "--file", "book.xlsx", preexec_fn=capped, status=2)[0]["solvable"]
    for content in ("1 " * 5_000_000, "1," * 5_000_000, " x\n" * 5_000_000):
        assert len(error_of("solve", "--file", saved(content), preexec_fn=capped)) < 1000
    assert (
        len(run_json("solve", "--file", saved(" \n" * 5_000_000 + "3 8"), preexec_fn=capped)) == 1
    )
    os.truncate("book.xlsx", 2000)
    assert "damaged" in error_of("solve", "--file", "book.xlsx")


@pytest.mark.posix
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.slow_after(1)
def test_an_export_that_is_ended_leaves_nothing(tmp_path, ending):
    with started("export", "out.csv", "--sql", "from range(10000000000)") as process:
        wait_until(lambda: list(tmp_path.iterdir()))
        process.send_signal(signal.Signals[ending])
        process.wait(60)
    if ending == "SIGKILL":
        run("export", "next.csv", "--sample", 1)
        (tmp_path / "next.csv").unlink()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_odd_names_and_consoles():
    run("build", "--size", 2, "--out", "a\\b[c]")
    assert run_json("stats", "--db", "a\\b[c]")["hands"] == 91
    assert run("sql", 'select 1 as "=1+1"', "--format", "csv").stdout.startswith("'=1+1")
    legacy = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    assert "二十四" in run("sql", "select '二十四' as name", "--format", "csv", **legacy).stdout
    assert "--count takes a whole number" in error_of("worksheet", "a.html", "--count", "x")
