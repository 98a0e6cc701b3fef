"""Prints what `check` says of a file: its verdicts or its totals, and a summary."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from make24.cli import options
from make24.cli.output import PrintedRow, print_rows, reported
from make24.grading.files import FileGrader, Marks, RowVerdict
from make24.grading.targets import TargetMarks
from make24.grading.verdict import Verdict
from make24_engine.ranges import numbers_text

UNTRUSTED = ("answer", "message", "step", "problem")
_COLUMNS = ("row", "cards", "target", "correct", "reason", "answer", "message")
_STANDING = ("status", "solvable")
_TOTALS = ("answers", "correct", "accuracy")
_TARGET_LINES = {
    "right": "Right",
    "wrong": "Wrong",
    "open": "Still open",
    "impossible": "Cannot be made",
    "undecided": "Not known to be possible, as the search gave up",
    "outside": "Not among the game's targets",
}


def steps_of(verdict: Verdict | None) -> list[dict[str, object]]:
    return [] if verdict is None else [step._asdict() for step in verdict.steps or ()]


def print_graded_rows(grader: FileGrader, format: options.Format, *, steps: bool) -> None:
    graded = reported(grader.batches(), grader.file.notes)
    # A person reads how the targets stand in the summary, and a program in the rows.
    has_standing = grader.one_hand is not None and format != "table"
    taken = (*_COLUMNS, "steps", *_STANDING) if has_standing else (*_COLUMNS, "steps")
    kept = _distinct(grader.tabulation.keep, taken)
    rows: Iterable[PrintedRow]
    if steps:
        columns = (*_COLUMNS, "steps", *kept)
        rows = ((*_cells(row), steps_of(row.verdict), *cells) for row, cells in graded)
    else:
        columns = (*_COLUMNS, *kept)
        rows = ((*_cells(row), *cells) for row, cells in graded)
    if has_standing:
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        columns = (*columns, *_STANDING)
        rows = (list(map(each.get, columns)) for each in _with_standing(records, grader))
    print_rows(columns, rows, format, untrusted=(*UNTRUSTED, *kept))


def _with_standing(
    records: list[dict[str, Any]], grader: FileGrader
) -> Iterator[Mapping[str, object]]:
    """With how each one's target stands, and then a record for each target that the file lacks."""
    marks = grader.targets()
    assert marks and grader.one_hand
    # A target may be in two lists. Its answer says more than that it is impossible.
    names = ("impossible", "open", "wrong", "right", "outside")
    status = {target: name for name in names for target in marks.by_name()[name]}
    lacking = sorted(grader.solvable.keys() - {each["target"] for each in records})
    for each in [*records, *({"cards": grader.one_hand.hand, "target": n} for n in lacking)]:
        target = each["target"]
        yield each | {"status": status.get(target), "solvable": grader.solvable.get(target)}


def print_totals(grader: FileGrader, format: options.Format) -> None:
    for _ in reported(grader.batches(), grader.file.notes):
        pass  # The grader keeps the totals.
    added = ["unanswered"] if grader.file.is_collected else []
    if grader.one_hand:
        # The others are in the summary, where a person needs them only once.
        added += ["right", "wrong", "open"] if format == "table" else _TARGET_LINES
    rows = []
    for marks in grader.groups():
        shares = [marks.accuracy, *marks.pass_at.values()]
        if format in ("table", "markdown"):
            shares = [round(share, 4) for share in shares]
        more = _added_cells(marks, format)
        rows.append((*marks.key, marks.answers, marks.correct, *shares, *map(more.get, added)))
    keys = _distinct(grader.tabulation.by, (*_TOTALS, *added))
    columns = (*keys, *_TOTALS, *(f"pass@{k}" for k in grader.tabulation.pass_at), *added)
    print_rows(columns, rows, format, untrusted=keys)


def _added_cells(marks: Marks, format: options.Format) -> dict[str, object]:
    """A person reads targets as ranges, and a program as lists."""
    cells: dict[str, object] = {"unanswered": marks.unanswered}
    for name, targets in marks.targets.by_name().items() if marks.targets else ():
        cells[name] = numbers_text(targets) if format in ("table", "markdown") else targets
    return cells


def _distinct(names: Iterable[str], taken: tuple[str, ...]) -> list[str]:
    """A column of the file must not hide one of ours."""
    return [f"file_{name}" if name in taken else name for name in names]


def _cells(row: RowVerdict) -> PrintedRow:
    puzzle = row.number, row.cards, row.target
    if (verdict := row.verdict) is None:
        return *puzzle, None, None, None, row.problem or "Undecided. Try a longer --timeout."
    return *puzzle, verdict.correct, verdict.reason, verdict.answer, verdict.message


def summary(graded: FileGrader) -> str:
    wrong = {str(reason): count for reason, count in graded.reasons.items()}
    total = sum(wrong.values())
    correct = wrong.pop("correct")
    wrong["no_answer"] -= graded.unanswered
    share = f" ({correct / total:.1%})" if total else ""
    lines = [f"Graded the column {name!r}." for name in graded.file.answer_columns]
    if graded.file.is_collected and len(lines) > 1:
        lines = []  # A note has named a form's puzzles.
    lines.append(f"{correct:,} of {total:,} correct{share}")
    others = {
        "unanswered": graded.unanswered,
        "undecided": graded.undecided,
        "bad rows": graded.invalid,
    }
    lines += [f"  {name}: {count:,}" for name, count in (wrong | others).items() if count]
    if marks := graded.targets():
        lines += _target_lines(marks)
    return "\n".join(lines)


def _target_lines(marks: TargetMarks) -> Iterator[str]:
    for name, targets in marks.by_name().items():
        if targets:
            yield f"{_TARGET_LINES[name]} ({len(targets):,}): {numbers_text(targets)}"
        elif name not in ("undecided", "outside"):
            yield f"{_TARGET_LINES[name]}: none"
