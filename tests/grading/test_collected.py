"""Answers as a teacher collects them: a list for one hand, and a form's export."""

import csv
import datetime
import io
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import make24
from commands import error_of, run, run_json
from make24.files.collected import AnswerFile
from make24.files.columns import Wanted

FOURS = {"cards": "4 4 4 4", "rules": "fours", "targets": "1..20"}
CHECK_FOURS = "check", "4 4 4 4", "--rules", "fours", "--file"
LIST = "Ann's list\n1 = 44/44\n4/4+4/4 = 2\n3: 4+4+4+4\n4 =\n39 = impossible\n256 = 4*4*4*4\n"
FORM = [
    ["Timestamp", "Email Address", "Score", "Name", "3 3 8 8", "1 5 5 5"],
    ["2027/01/08 09:14:00", "ann@example.org", "2 / 2", "Ann", "8/(3-8/3)", "5*(5-1/5)"],
    ["2027/01/08 09:15:00", "bo@example.org", "0 / 2", "Bo", "", "5*5-1"],
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content):
    text = content if isinstance(content, str) else json.dumps(content)
    Path("file").write_text(text, encoding="utf-8")
    return "file"


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return saved(text.getvalue())


def as_workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def as_parquet(rows):
    pd.DataFrame(rows[1:], columns=rows[0]).to_parquet("parquet")
    return "parquet"


def as_records(rows):
    return saved([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])


FORMATS = [as_csv, lambda rows: as_csv(rows, ";"), as_workbook, as_parquet, as_records]


def grades(graded):
    return [row.problem or (row.target, row.verdict.reason) for row in graded.rows]


def noted(graded, words):
    return any(words in note for note in graded.notes)


def test_a_list_says_how_the_targets_stand():
    said = run(*CHECK_FOURS, saved(LIST), "--targets", "1..6,39..40,51").stderr
    assert said.endswith(
        "4 of 6 correct (66.7%)\n  wrong_value: 1\n  unanswered: 1\n"
        "Right (3): 1..2,39\nWrong (1): 3\nStill open (4): 4..6,40\n"
        "Cannot be made (2): 39,51\nNot among the game's targets (1): 256\n"
    )


def test_the_targets_are_the_games_and_agree_with_reach():
    marks = make24.check_file(saved(LIST), cards="4 4 4 4", rules="fours").targets
    rows = make24.reach("4 4 4 4", targets="0..100", rules="fours").rows
    assert marks.impossible == tuple(row.target for row in rows if not row.solvable)
    assert {*marks.right, *marks.wrong, *marks.open, *marks.impossible} == set(range(101))


@pytest.mark.parametrize("format", ["json", "jsonl", "csv"])
def test_programs_get_the_same_facts(format):
    printed = run(*CHECK_FOURS, "-", "--targets", "1..5,39,51", "--format", format, input=LIST)
    read = {"json": pd.read_json, "jsonl": lambda text: pd.read_json(text, lines=True)}
    rows = read.get(format, pd.read_csv)(io.StringIO(printed.stdout))
    assert dict(zip(rows.target, rows.status, strict=True)) == {
        **{1: "right", 2: "right", 3: "wrong", 4: "open", 39: "right", 256: "outside"},
        **{5: "open", 51: "impossible"},
    }
    assert list(rows.target[rows.solvable == 0]) == [39, 51]
    assert list(rows.target[rows.row.isna()]) == [5, 51]


def test_an_undecided_target_is_not_called_impossible():
    hard, target = "101 203 307 409 503 601 701 809 907", 10**17 + 3
    file = saved(f"{target} = impossible\n")
    done = run("check", hard, "--file", file, "--timeout", 0.01, status=3)
    assert (
        f"Cannot be made: none\nNot known to be possible, as the search gave up (1): {target}"
        in (done.stderr)
    )


def test_negation_counts_in_what_can_be_made():
    options = {"cards": "2 3", "targets": [-5]}
    assert make24.check_file(saved("1 = 3-2"), **options).targets.impossible == (-5,)
    assert make24.check_file("file", allow_negation=True, **options).targets.open == (-5,)


@pytest.mark.parametrize(
    ("line", "target", "answer"),
    [
        *[("5 = .4*2", 5, ".4*2"), ("4.4/.4 = 11", 11, "4.4/.4"), ("48 = 6!!", 48, "6!!")],
        *[("1. 5 = .4~*9", 5, ".4~*9"), (".4~ + 4. = 7.", 7, ".4~ + 4."), ("4! = 24", 24, "4!")],
        *[("1) 4+4 = 8", 8, "4+4"), ("8. 4+4", 8, "4+4"), ("1: 8 = 4+4", 8, "4+4")],
        *[("5: - 4+4", 5, "- 4+4"), ("5: 4+4 = 8", 5, "4+4 = 8"), ("-4 = 4-4-4", -4, "4-4-4")],
        *[("4:4+4-4 = 1", 1, "4:4+4-4"), ("(4)(4)+4+4 = 24", 24, "(4)(4)+4+4")],
        *[("(4) + 4 = 8", 8, "(4) + 4"), ("- 4+4 = 0", 0, "- 4+4"), ("20 = 20", 20, "20")],
        *[("38 =", 38, ""), ("= 38", 38, ""), ("38: ___", 38, ""), ("38", 38, "")],
        *[("39 - impossible", 39, "impossible"), ("impossible = 39", 39, "impossible")],
        *[("8 -> 4+4", 8, "4+4"), ("８＝４＋４", 8, "4+4"), ("1,000 = 4", 1000, "4")],
        *[("4+4 = 8 ✓", 8, "4+4"), ('"8 = 4+4, easy",,', 8, "4+4, easy")],
        ("4+4=8, 8+4=12", 12, "4+4=8, 8+4=12"),
    ],
)
def test_a_line_is_split_and_its_answer_unharmed(line, target, answer):
    file = saved(f"16 = 4+4+4+4\n0 = 44-44\n{line}\n")
    *_, row = AnswerFile(file, Wanted(answers=True, hand=(4, 4, 4, 4)), None)
    assert (row.target, row.answers) == (target, (answer,))


@pytest.mark.parametrize(
    "content",
    [
        "Four fours, by Ann\nName: Ann\n4 4 4 4\n\n16 = 4+4+4+4\n1 = 44/44",
        "1. 16 = 4+4+4+4\n2. 44/44 = 1",
        "1: 4+4+4+4 = 16\n2: 44/44 = 1",
        "- 4+4+4+4 = 16\n- 44/44 = 1",
        "16) 4+4+4+4\n1) 44/44",
        "Week 3\n\nTarget,Answer\n16,4+4+4+4\n1,44/44",
        "Zahl;Rechnung\n16;4+4+4+4\n1;44/44",
        "expression,answer\n4+4+4+4,16\n44/44,1",
        "4+4+4+4\t16\n44/44\t1",
        "1,16,4+4+4+4\n2,1,44/44",
        "1,16 = 4+4+4+4\n2,1 = 44/44",
        "16,=,4+4+4+4\n1,=,44/44",
        "| target | answer |\n|--|--|\n| 16 | 4+4+4+4 |\n| 1 | 44/44 |",
        'Name,Answers\nAnn,"16 = 4+4+4+4\n1 = 44/44"',
        "Name,Make 16,Points - Make 16,1\nAnn,4+4+4+4,1,44/44",
        ["16 = 4+4+4+4", "1 = 44/44"],
        {"16": "4+4+4+4", "1": "44/44"},
    ],
    ids=str,
)
def test_the_layouts_of_a_list(content):
    assert grades(make24.check_file(saved(content), **FOURS)) == [(16, "correct"), (1, "correct")]


@pytest.mark.parametrize("save", FORMATS)
def test_a_class_list_has_each_pupils_targets(save):
    rows = [["Name", "Target", "Answer"], ["Ann", 1, "44/44"], ["Ann", 2, ""], ["Bo", 1, "4+4"]]
    ann, bo = make24.check_file(save(rows), by="name", **FOURS).groups
    assert (ann.key, ann.answers, ann.correct, ann.unanswered) == (("Ann",), 2, 1, 1)
    assert (ann.targets.right, ann.targets.open[:2]) == ((1,), (2, 3))
    assert (bo.targets.right, bo.targets.wrong) == ((), (1,))


def test_a_form_for_one_hand_is_headed_by_targets():
    book = as_workbook([["ID", "Name", 1, 2, 39], [1, "Ann", "44/44", "4+4", None]])
    (ann,) = run_json(*CHECK_FOURS, book, "--by", "Name", "--targets", "1..3,39")
    assert ann == {
        **{"Name": "Ann", "answers": 3, "correct": 1, "accuracy": 1 / 3, "unanswered": 1},
        **{"right": [1], "wrong": [2], "open": [3], "impossible": [39]},
        **{"undecided": [], "outside": []},
    }


def test_a_workbook_of_lines_or_of_formulas():
    for rows in [["Ann"], ["16 = 4+4+4+4"]], [[16, "=4+4+4+4"]]:
        assert grades(make24.check_file(as_workbook(rows), **FOURS)) == [(16, "correct")]


def test_a_target_given_twice_is_right_if_either_answer_is():
    graded = make24.check_file(saved("1 = 44/44\n1 = 4+4\n"), **FOURS)
    assert (graded.targets.right, graded.targets.wrong) == ((1,), ())
    assert noted(graded, "several answers for 1.")


@pytest.mark.parametrize(
    "line", ["hello", "4+4+4+4", "1 = 44/44   2 = 4/4+4/4", "9" * 3000], ids=len
)
def test_a_bad_line_costs_only_itself(line):
    graded = make24.check_file(saved(f"16 = 4+4+4+4\n{line}\n1 = 44/44"), **FOURS)
    assert (graded.invalid, graded.targets.right) == (1, (1, 16))


def test_answers_for_the_one_target_of_a_game():
    graded = make24.check_file(saved("4*6\n4+6 = 10\n6*4 = 24\n"), cards="4 6")
    assert grades(graded) == [(24, "correct"), (24, "wrong_value"), (24, "correct")]
    assert noted(graded, "for the target 24")
    assert grades(make24.check_file(saved("4+6 = 10"), cards="4 6")) == [(10, "correct")]
    assert grades(make24.check_file("file", cards="4 6", target=24)) == [(24, "wrong_value")]
    worked = as_csv([["Name", "Answer"], ["Ann", "10-4 = 6\n13-9 = 4\n6*4 = 24"]])
    assert grades(make24.check_file(worked, cards="4 9 10 13")) == [(24, "correct")]


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        ("cards,answer\n4 6,4*6", ["4 4 4 4"], "cards of its own"),
        ("Name,3 3 8 8\nAnn,4+4", ["4 4 4 4"], "has other cards"),
        ("1,4+4,11,4*4\n2,4+4,12,4*4", ["4 4 4 4"], "--answer-column, with one of: '2', '4'"),
        ("1 = 44/44", ["4 joker"], "joker"),
        ("1 = 44/44", [], "give the cards"),
        ("Name,1,2\nAnn,44/44,4+4", [], "give the cards"),
        ("cards,answer\n4 6,4*6", ["--targets", "1..9"], "Give its cards"),
        ("Ann,3 3 8 8,8/(3-8/3)\nBo,4 6,4*6", [], "--answer-column"),
    ],
)
def test_doubt_is_refused(content, arguments, words):
    assert words in error_of("check", *arguments, "--file", saved(content))


@pytest.mark.parametrize("save", FORMATS)
def test_a_form_gets_a_verdict_for_each_cell(save):
    graded = make24.check_file(save(FORM), keep="Name")
    assert [
        (*name, row.cards, row.verdict.reason)
        for name, row in zip(graded.kept, graded.rows, strict=True)
    ] == [
        ("Ann", (3, 3, 8, 8), "correct"),
        ("Ann", (1, 5, 5, 5), "correct"),
        ("Bo", (3, 3, 8, 8), "no_answer"),
        ("Bo", (1, 5, 5, 5), "wrong_cards"),
    ]
    assert noted(graded, "3 3 8 8 = 24; 1 5 5 5 = 24")
    assert noted(graded, "no puzzles: 'Timestamp', 'Email Address', 'Score', 'Name'")


def test_a_forms_totals_show_what_is_unanswered():
    done = run(
        "check", "--file", as_csv([["Week 3"], [], *FORM]), "--by", "Name", "--format", "csv"
    )
    assert done.stdout == "Name,answers,correct,accuracy,unanswered\nAnn,2,2,1.0,0\nBo,2,0,0.0,1\n"
    assert done.stderr.endswith("2 of 4 correct (50.0%)\n  wrong_cards: 1\n  unanswered: 1\n")
    by_puzzle = make24.check_file("file", by="cards").groups
    assert [(*marks.key, marks.unanswered) for marks in by_puzzle] == [
        ("3 3 8 8", 1),
        ("1 5 5 5", 0),
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("heading", "target"),
    [
        *[("1. 3 3 8 8", 24), ("3, 3, 8, 8", 24), ("3,3,8,8", 24), ("Question 2 - 3 3 8 8", 24)],
        *[("3 3 8 8 = 36", 36), ("Make 36 from 3 3 8 8", 36), ("Make 36 [3 3 8 8]", 36)],
        *[("Use 3, 3, 8 and 8 to make 36.", 36), ("Make 3, 3, 8, 8 equal 36", 36)],
        *[
            ("1、3 3 8 8", 24),
            ("2、3，3，8，8", 24),
            ("4、用3、3、8、8算36", 36),
            ("1.3 3 8 8", 24),
        ],
        *[("3、3、8、8", 24), ("Faire 36 avec 3, 3, 8 et 8 = 36", 36)],
        *[("用3、3、8、8算36", 36), ("3 3 8 8 : 36", 36), ("Make 1,000 from 3 3 8 8", 1000)],
    ],
)
def test_the_headings_of_a_form(heading, target, delimiter):
    adjuncts = [each.format(heading) for each in ("Points - {}", "Punkte – {}", "{} [Score]")]
    rows = [["Class 7 A", heading, *adjuncts], ["Ann", "3+3", 1, 1, "1.00 / 1"]]
    (row,) = make24.check_file(as_csv(rows, delimiter)).rows
    assert (row.cards, row.target) == ((3, 3, 8, 8), target)


@pytest.mark.parametrize(
    "time", ["12/01/2027 09:00:00", "2027/01/12 9:00:00 AM GMT+1", "12.01.27 09:00"]
)
def test_a_timestamp_is_never_the_answer(time):
    rows = [["Timestamp", "Name", "Target", "Your expression"], [time, "Ann", 2, "4/4+4/4"]]
    assert make24.check_file(as_csv(rows), **FOURS).targets.right == (2,)


def test_a_forms_words_for_a_gap_are_unanswered():
    graded = make24.check_file(
        as_csv([["Name", "4 6", "3 8", "2 12"], ["Ann", "N/A", "(空)", "2*12"]])
    )
    assert (graded.unanswered, graded.reasons["correct"]) == (2, 1)


def test_a_few_wrong_results_do_not_turn_targets_into_numbering():
    lines = "1: 44/44\n2: 4/4+4/4\n3: 4+4-4/4 = 7\n4: 4+4+4-4 = 8\n"
    marks = make24.check_file(saved(lines), **FOURS).targets
    assert (marks.right, marks.wrong) == ((1, 2), (3, 4))


def test_rows_copied_from_a_key():
    lines = "1 44 ÷ 44 = 1\n3 (4 + 4 + 4) ÷ 4 = 3\n4 (4 - 4) + 4 = 4\n5．（4×4＋4）÷4\n"
    assert make24.check_file(saved(lines), **FOURS).targets.right == (1, 3, 4, 5)


def test_steps_that_open_with_a_number_keep_their_target():
    lines = "2: 4/4+4/4\n12: -4 = -4; -4+4 = 0; 4*4 = 16; 16+0 = 16\n"
    marks = make24.check_file(saved(lines), **FOURS).targets
    assert (marks.right, marks.wrong, marks.outside) == ((2,), (12,), ())


def test_a_blank_beside_an_answer_is_a_bad_row():
    assert make24.check_file(saved("1 = 44/44\n3 =     2 = 4/4+4/4\n"), **FOURS).invalid == 1


def test_a_form_whose_answers_are_for_another_target_gets_a_note():
    graded = make24.check_file(as_csv([["Name", "2 0 2 7"], ["Ann", "48 = 70-22"]]), rules="year")
    assert any("another number than 24" in note for note in graded.notes)


def test_a_result_may_end_in_an_exclamation_mark():
    assert make24.check_file(saved("4/4+4/4 = 2!\n"), **FOURS).targets.right == (2,)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("cards,answer\n4 6,Hmm; I see\n4 6,So; 4*6", {}),
        ('cards,answer\n4 6,"I have\n4 6, 3 8, and more"\n4 6,4*6', {}),
        ("Name,4 6\nAnn; 4 6 3,Hmm\nBo; Jo,4*6", {}),
        ("Name,Target,Answer\nAnn;,1,6/4\nBo,24,4*6", {"cards": "4 6"}),
    ],
)
def test_an_answer_is_not_taken_for_a_forms_header(content, options):
    graded = make24.check_file(saved(content), **options)
    assert [row.verdict.correct for row in graded.rows] == [False, True]


def test_headings_follow_the_game():
    form = as_workbook([["Name", 1158, "Make 9 from 0019"], ["Ann", "8/(1-1/5)", "9*1+0+0"]])
    assert grades(make24.check_file(form, rules="make10")) == [(10, "correct"), (9, "correct")]
    form = saved("Name,4 6 = 2,4 6 = 22\nAnn,6-4,6-4")
    assert grades(make24.check_file(form)) == [(2, "correct"), (22, "wrong_value")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Name,4 6,4 6\nAnn,4*6,4+6", "'4 6', '4 6' are one puzzle"),
        ("Name,4 6,4 62\nAnn,4*6,4+6", "'4 6', '4 62' are one puzzle"),
        ("Name,4 6,Bonus\nAnn,4*6,4+6", "'Bonus', seems to hold answers"),
        ("Name,3 3 8 8 (36)\nAnn,4*6", "is read as 3 3 8 8 = 24"),
        ("Name,Puzzle 1 3 3 8 8\nAnn,4*6", "is read as 1 3 3 8 8 = 24"),
        ("Name,4 6\nAnn,24", "is just 24"),
        ("Name,4 6\nAnn,4*6\nAnn ,4+6", "Rows 2 and 3 both have 'Ann'"),
        ("Name,4 6,3 8\n", "no rows"),
    ],
)
def test_what_is_assumed_of_a_form_is_said(content, words):
    assert noted(make24.check_file(saved(content), by="Name"), words)


def test_namesakes_can_be_parted_and_a_class_is_no_namesake():
    file = saved("Class,Name,4 6\n7A,Ann,4*6\n7A,Ann,4+6")
    assert [marks.correct for marks in make24.check_file(file, by="Name,row").groups] == [1, 0]
    assert not noted(make24.check_file(file, by="Class"), "both have")


def test_a_spoiled_cell_costs_only_itself():
    row = ["Ann", "=4*6", datetime.date(2027, 3, 8), "#DIV/0!", "2*12"]
    key = [["cards", "solution"], ["4 6", "4*6"]]
    book = as_workbook(key, [["Name", "4 6", "3 8", "1 24", "2 12"], row])
    formula, date, error, plain = grades(make24.check_file(book))
    assert formula == plain == (24, "correct")
    assert date.startswith("Under '3 8': 2027-03-08 is a date")
    assert "#DIV/0!" in error


def test_a_broken_row_of_a_form_costs_only_itself():
    file = saved('Name,4 6\nAnn,4*6,4+6\nBo,"4*6\nCy,4*6\n')
    assert run_json("check", "--file", file, "--by", "Name", status=2)[0]["Name"] == "Cy"


def test_a_pupils_text_stays_text():
    file = as_csv([["Name", "4 6"], ["=1+1", "-4*-6"]])
    printed = run("check", "4 6", "--file", file, "--keep", "Name", "--format", "csv").stdout
    assert "'=1+1" in printed
    assert "'-4*-6" in printed
