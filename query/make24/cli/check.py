from collections.abc import Iterable
from typing import Annotated, Any

from typer import Option

from make24.cli import options
from make24.cli.exits import Status, file_status
from make24.cli.output import (
    PrintedRow,
    print_object,
    print_rows,
    report_left_out,
    reported,
    say,
    say_notes,
)
from make24.files.source import STANDARD_INPUT, piped_text
from make24.grading.files import FileGrader, RowVerdict, Tabulation
from make24.grading.judge import Grading, on_reply
from make24.grading.replies import text_of
from make24.grading.verdict import StepVerdict, Verdict
from make24.options import file_setup_of
from make24_engine.errors import InputError
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.progress import Progress

_COLUMNS = ("row", "cards", "target", "correct", "reason", "answer", "message")
_TOTALS = ("answers", "correct", "accuracy")
_UNTRUSTED = ("answer", "message", "step", "problem")


@options.spliced(options.FILE_FLAGS, after="file")
@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: options.CardsArgument = None,
    answer: Annotated[
        str | None,
        Option(
            "--answer",
            metavar="TEXT",
            help='An expression, a list of steps, "no solution", or a whole reply that ends in '
            "one. - is standard input.",
        ),
    ] = None,
    target: options.Target = None,
    rules: options.Preset = None,
    faces: options.Faces = None,
    db: options.OptionalDb = None,
    strict: Annotated[
        bool, Option("--strict", help="Read only the last <answer> or \\boxed{}, as in training.")
    ] = False,
    steps: Annotated[
        bool, Option("--steps", help="Label each step: is it valid, and can it still win?")
    ] = False,
    allow_negation: Annotated[
        bool, Option("--allow-negation", help="Accept unary minus, as in -3*-8.")
    ] = False,
    file: options.PuzzlesFile = None,
    answer_column: options.AnswerColumn = None,
    keep: Annotated[
        str | None, Option(metavar="A,B", help="Carry these columns of the file through.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="A,B", help="Print totals for each value of these columns.")
    ] = None,
    pass_at: Annotated[
        str | None, Option(metavar="LIST", help="Add pass@k to the totals, for k like 1,8.")
    ] = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Grade an answer, or a file of answers, exactly.

    One answer exits 0 if it is correct and 1 if it is not. A file exits 0 whatever its grades, or
    2 if it has bad rows. Either exits 3 if time ran out on a "no solution".

    Example: make24 check 3 3 8 8 --answer "8/(3-8/3)"
    """
    file_setup = file_setup_of(rules, flags | {"faces": faces}, db=db, target=target)
    grading = Grading(allow_negation=allow_negation, strict=strict, steps=steps, timeout=timeout)
    if file is not None:
        if cards or answer is not None:
            raise InputError("--file brings its own cards and answers. Give it, or them, not both.")
        if (by or pass_at) and (keep or steps):
            raise InputError(
                "--by and --pass-at print totals, so they cannot go with --keep or --steps."
            )
        tabulation = Tabulation.of(answer_column, keep, by, pass_at)
        grader = FileGrader(file, file_setup, grading, tabulation, Progress(True))
        if tabulation.has_totals:
            _print_totals(grader, format)
        else:
            _print_graded_rows(grader, format, steps=steps)
        say(_summary(grader))
        return file_status(grader.invalid, grader.undecided)
    options.refuse_without_file(
        {
            "cards_column": file_setup.cards_column,
            "target_column": file_setup.target_column,
            "answer_column": answer_column,
            "keep": keep,
            "by": by,
            "pass_at": pass_at,
        }
    )
    if answer is None:
        raise InputError('Give --answer or --file, like: make24 check 3 3 8 8 --answer "8/(3-8/3)"')
    # The cards come first, so that bad ones are reported before standard input is waited for.
    hands, setup = file_setup.setup.as_typed(" ".join(cards or ()))
    notes: list[str] = []
    reply = piped_text(file_setup.encoding, notes) if answer == STANDARD_INPUT else answer
    say_notes(notes)
    verdict = on_reply(text_of(reply), hands, setup, grading)
    _print_verdict(verdict, format)
    return Status.DONE if verdict else Status.NO


def _print_verdict(verdict: Verdict, format: options.Format) -> None:
    if format == "table":
        grade = "Correct" if verdict else f"Wrong ({verdict.reason})"
        print(f"{grade}: {verdict.answer}" if verdict.answer else grade)
        print(verdict.message)
        if verdict.steps:
            print()
    if verdict.steps and format not in ("json", "jsonl"):
        print_rows(StepVerdict._fields, verdict.steps, format, untrusted=_UNTRUSTED)
        if format != "table":
            report_left_out("the verdict", format)
    elif format != "table":
        names = ("correct", "reason", "message", "answer")
        fields = {name: getattr(verdict, name) for name in names}
        if verdict.steps is not None:
            fields["steps"] = _steps(verdict)
        fields["value"] = verdict.value
        print_object(fields, format, untrusted=_UNTRUSTED)


def _steps(verdict: Verdict | None) -> list[dict[str, object]]:
    return [] if verdict is None else [step._asdict() for step in verdict.steps or ()]


def _print_graded_rows(grader: FileGrader, format: options.Format, *, steps: bool) -> None:
    graded = reported(grader.batches(), grader.file.notes)
    kept = _distinct(grader.tabulation.keep, (*_COLUMNS, "steps"))
    if steps:
        columns = (*_COLUMNS, "steps", *kept)
        rows = ((*_cells(row), _steps(row.verdict), *cells) for row, cells in graded)
    else:
        columns = (*_COLUMNS, *kept)
        rows = ((*_cells(row), *cells) for row, cells in graded)
    print_rows(columns, rows, format, untrusted=(*_UNTRUSTED, *kept))


def _print_totals(grader: FileGrader, format: options.Format) -> None:
    for _ in reported(grader.batches(), grader.file.notes):
        pass  # The grader keeps the totals.
    rows = []
    for marks in grader.groups():
        shares = [marks.accuracy, *marks.pass_at.values()]
        if format in ("table", "markdown"):
            shares = [round(share, 4) for share in shares]
        rows.append((*marks.key, marks.answers, marks.correct, *shares))
    keys = _distinct(grader.tabulation.by, _TOTALS)
    columns = (*keys, *_TOTALS, *(f"pass@{k}" for k in grader.tabulation.pass_at))
    print_rows(columns, rows, format, untrusted=keys)


def _distinct(names: Iterable[str], taken: tuple[str, ...]) -> list[str]:
    """A column of the file must not hide one of ours."""
    return [f"file_{name}" if name in taken else name for name in names]


def _cells(row: RowVerdict) -> PrintedRow:
    puzzle = row.number, row.cards, row.target
    if (verdict := row.verdict) is None:
        return *puzzle, None, None, None, row.problem or "Undecided. Try a longer --timeout."
    return *puzzle, verdict.correct, verdict.reason, verdict.answer, verdict.message


def _summary(graded: FileGrader) -> str:
    wrong = {str(reason): count for reason, count in graded.reasons.items()}
    total = sum(wrong.values())
    correct = wrong.pop("correct")
    share = f" ({correct / total:.1%})" if total else ""
    lines = [f"Graded the column {name!r}." for name in graded.file.answer_columns]
    lines.append(f"{correct:,} of {total:,} correct{share}")
    others = wrong | {"undecided": graded.undecided, "bad rows": graded.invalid}
    return "\n".join(lines + [f"  {name}: {count:,}" for name, count in others.items() if count])
