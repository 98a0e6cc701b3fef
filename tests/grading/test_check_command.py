"""`make24 check`, for one answer and for a file."""

import csv
import io
import json

import pytest

from commands import error_of, run, run_json
from make24 import check_file

ANSWERS = """cards,target,answer
3 3 8 8,24,8/(3-8/3)
1 1 1 1,24,No solution
1 2 3 4,10,"1+2 = 3
3+3 = 6
6+4 = 10"
4 6,24,-4*-6
4 6,24,
"""
HARD = "101 203 307 409 503 601 701 809 907"


@pytest.fixture
def answers(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text(ANSWERS)
    return path


def test_one_answer():
    done = run("check", 3, 3, 8, 8, "--answer", "Answer: 8/(3-8/3) = 24")
    assert done.stdout == "Correct: 8/(3-8/3)\nIt makes 24.\n"
    assert run_json("check", 4, 6, "--answer", "4+6", status=1) == {
        "correct": False,
        "reason": "wrong_value",
        "message": "It makes 10, not 24.",
        "answer": "4+6",
        "value": 10,
    }
    assert run_json("check", 4, 6, "--answer", "4/6", status=1)["value"] == "2/3"


def test_flags_and_standard_input():
    flags = "--rules", "make10", "--subsets", "--allow-negation"
    assert run_json("check", "2 5 9", "--answer", "-", *flags, input="-2 × -5\n")["correct"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["4", "6"], "Give --answer or --file"),
        (["--answer", "4*6"], "No cards given"),
        (["--answer", "4*6", "--file", "a.csv"], "not both"),
        (["4", "6", "--file", "-", "--cards-column", "a"], "not both"),
        (["4", "6", "--answer", "4*6", "--answer-column", "a"], "go with --file"),
        (["--file", "missing.csv"], "no such file"),
    ],
)
def test_mistakes(arguments, words):
    assert words in error_of("check", *arguments)


def test_a_file_gets_a_verdict_a_row_and_a_summary(answers):
    done = run("check", "--file", answers, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["reason"] for row in rows] == [*["correct"] * 3, "illegal_operator", "no_answer"]
    assert rows[3]["answer"] == "'-4*-6"
    assert done.stderr == (
        "Graded the column 'answer'.\n"
        "3 of 5 correct (60.0%)\n  illegal_operator: 1\n  no_answer: 1\n"
    )


def test_bad_and_undecided_rows_are_not_graded():
    lines = [{"cards": HARD, "target": 10**17 + 3, "completion": "No solution"}]
    lines.append({"cards": [4, 6], "completion": [{"role": "assistant", "content": "4*6"}]})
    command = "check", "--file", "-", "--timeout", 0.01
    rows = run_json(*command, input="\n".join(map(json.dumps, lines)), status=3)
    assert [row["correct"] for row in rows] == [None, True]
    lines.append({"cards": "4 six", "completion": "4*6"})
    done = run(*command, input="\n".join(map(json.dumps, lines)), status=2)
    assert "Row 3: 'six' is not a card" in done.stderr
    assert done.stderr.endswith("1 of 1 correct (100.0%)\n  undecided: 1\n  bad rows: 1\n")


def test_check_file(answers):
    graded = check_file(answers, allow_negation=True)
    assert [row.verdict.correct for row in graded.rows] == [True, True, True, True, False]
    assert (graded.reasons["correct"], graded.invalid, graded.undecided) == (4, 0, 0)


def test_rows_bring_their_own_rules_unless_flags_override_them(tmp_path):
    path = tmp_path / "rules.csv"
    path.write_text(
        "cards,answer,ops,whole,subsets\n"
        "4 6 9,4*6,+-*/,false,true\n4 6 9,4*6,+-,false,true\n4 6 9,4*6,+-*/,maybe,true\n"
    )

    def reasons(**flags):
        return [row.problem or row.verdict.reason for row in check_file(path, **flags).rows]

    problem = "The column whole must hold true or false, not 'maybe'."
    assert reasons() == ["correct", "illegal_operator", problem]
    assert reasons(ops="*") == ["correct", "correct", problem]
    assert reasons(rules="classic") == ["wrong_cards"] * 3


def test_rows_from_standard_input_bring_their_rules_too():
    row = {"cards": [4, 6, 9], "answer": "4*6", "ops": "*", "whole": False, "subsets": True}
    assert run_json("check", "--file", "-", input=json.dumps(row))[0]["correct"]


def test_a_completion_is_graded_rather_than_the_key_beside_it(tmp_path):
    path = tmp_path / "run.csv"
    path.write_text("cards,answer,completion\n4 6,4*6,4+6\n")
    assert check_file(path).rows[0].verdict.reason == "wrong_value"


def test_an_answer_from_standard_input_loses_no_line():
    verdict = run_json("check", 4, 6, "--answer", "-", input="4*6\n// 2\n", status=1)
    assert verdict["reason"] == "illegal_operator"


def test_a_table_of_steps_says_that_it_leaves_out_the_verdict():
    done = run("check", "3 8", "--answer", "3*8=24", "--steps", "--format", "csv")
    assert done.stdout.startswith("step,valid,")
    assert "leaves out the verdict. For both, use --format json." in done.stderr


def test_an_unknown_encoding_of_a_piped_answer_is_named():
    message = error_of("check", "3 8", "--answer", "-", "--encoding", "bogus", input="3*8")
    assert "--encoding bogus is unknown" in message
