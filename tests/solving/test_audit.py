"""`audit`."""

import json

import pytest

import make24
from commands import error_of, run, run_json

CLEAN = {"invalid": 0, "unsolvable": 0, "duplicates": 0, "leaked": 0, "undecided": 0}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text(
        "cards,target\n3 3 8 8,24\n1 1 1 1,24\n8 3 8 3,24\nx,24\n3 3 8 8,22\n6 4,24\n"
    )
    (tmp_path / "test.txt").write_text("1 2 3 4\n8 8 3 3\n3 8 3 8\n")
    return tmp_path


def test_counts_are_one_object(files):
    assert run_json("audit", "train.csv", "--against", "test.txt", status=1) == {
        "rows": 6,
        "invalid": 1,
        "unsolvable": 1,
        "duplicates": 1,
        "leaked": 2,
        "undecided": 0,
    }


def test_rows_are_listed(files):
    rows = run_json("audit", "train.csv", "--against", "test.txt", "--list", status=1)
    assert [(row["row"], row["kind"], row["same_as"]) for row in rows] == [
        (2, "leaked", 2),
        (3, "unsolvable", None),
        (4, "duplicate", 2),
        (4, "leaked", 2),
        (5, "invalid", None),
    ]


def test_a_clean_file_passes_and_the_rules_count():
    assert run_json("audit", "-", input="3 3 8 8\n") == CLEAN | {"rows": 1}
    assert run_json("audit", "-", "--whole", input="3 3 8 8\n", status=1)["unsolvable"] == 1


def test_a_bad_row_of_the_other_file_is_no_clean_bill(files):
    done = run("audit", "-", "--against", "train.csv", input="1 2 3 4\n", status=2)
    assert "train.csv, row 5: 'x' is not a card" in done.stderr


def test_running_out_of_time_is_no_fault():
    line = "101 103 107 109 113 127 131 137 139 149 = 999999999999999989"
    counts = run_json("audit", "-", "--timeout", "0.2", input=line, status=3)
    assert counts == CLEAN | {"rows": 1, "undecided": 1}


def test_column_names_serve_the_other_file_if_it_has_them(files):
    (files / "odd.csv").write_text("id,deal\n1,8 3 3 8\n")
    for other in "odd.csv", "train.csv", "test.txt":
        assert make24.audit("odd.csv", against=other, cards_column="deal").leaked == 1


def test_standard_input_is_not_read_twice():
    assert "only one" in error_of("audit", "-", "--against", "-", input="3 8")


@pytest.mark.parametrize(
    ("layout", "ending", "excel"),
    [
        *(("plain", ending, False) for ending in ["parquet", "csv", "tsv", "json", "jsonl"]),
        *(
            (layout, ending, False)
            for layout in ["verl", "chat"]
            for ending in ["parquet", "jsonl"]
        ),
        ("plain", "csv", True),
    ],
)
@pytest.mark.slow_after(1)
def test_our_split_exports_pass_against_each_other(tmp_path, layout, ending, excel):
    with make24.open("classic") as db:
        db.export(
            tmp_path / f"{{split}}.{ending}",
            where="solvable",
            split="train=0.9,test=0.1",
            shuffle_cards=True,
            layout=layout,
            excel=excel,
        )
    train, test = tmp_path / f"train.{ending}", tmp_path / f"test.{ending}"
    audits = make24.audit(train, against=test), make24.audit(test, against=train)
    assert all(found.ok and not found.notes for found in audits)
    assert sum(found.rows for found in audits) == 1362
    assert make24.audit(test, against=test).leaked == audits[1].rows


def test_the_published_verl_files(reference):
    train, test = reference / "verl_train.parquet", reference / "verl_test.parquet"
    counts = json.loads(run("audit", train, "--format", "json", status=1).stdout)
    assert counts == CLEAN | {"rows": 8001, "duplicates": 8001 - 7984}
    found = make24.audit(test, against=train)
    assert (found.rows, found.leaked, found.duplicates, found.unsolvable) == (1024, 4, 0, 0)
