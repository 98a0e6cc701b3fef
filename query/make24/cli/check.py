from collections import deque
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from typer import Option

from make24.cli import file_options, options
from make24.cli.output import Row, print_object, print_rows, say
from make24.cli.status import Status
from make24.files.source import STANDARD_INPUT, read_text
from make24.grading.files import FileGrader, RowVerdict
from make24.grading.judge import check
from make24.grading.verdict import StepVerdict, Verdict
from make24_engine.errors import InputError
from make24_engine.game.cards import readings
from make24_engine.game.clock import DEFAULT_TIMEOUT

_COLUMNS = ("row", "cards", "target", "correct", "reason", "answer", "message")
_UNTRUSTED = ("answer", "message", "step", "problem")


@options.spliced(file_options.FILE_FLAGS, after="file")
@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: options.Cards = None,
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
    file: file_options.File = None,
    answer_column: file_options.AnswerColumn = None,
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
    game: dict[str, Any] = {"target": target, "rules": rules, "db": db, "faces": faces, **flags}
    game |= {"allow_negation": allow_negation, "strict": strict, "steps": steps, "timeout": timeout}
    if file is not None:
        if cards or answer is not None:
            raise InputError("--file brings its own cards and answers. Give it, or them, not both.")
        if (by or pass_at) and (keep or steps):
            raise InputError(
                "--by and --pass-at print totals, so they cannot go with --keep or --steps."
            )
        grader = FileGrader(
            file, answer_column=answer_column, keep=keep, by=by, pass_at=pass_at, **game
        )
        return _print_file(grader, format, steps=steps)
    encoding, game["encoding"] = game["encoding"], None
    file_options.refuse_without_file(
        game, answer_column=answer_column, keep=keep, by=by, pass_at=pass_at
    )
    if answer is None:
        raise InputError('Give --answer or --file, like: make24 check 3 3 8 8 --answer "8/(3-8/3)"')
    hand = " ".join(cards or ())
    readings(hand, faces)  # Bad cards are reported before standard input is waited for.
    verdict = check(
        hand, read_text(answer, encoding) if answer == STANDARD_INPUT else answer, **game
    )
    _print_verdict(verdict, format)
    return Status.DONE if verdict else Status.NO


def _print_verdict(verdict: Verdict, format: options.Format) -> None:
    if format == "table":
        grade = "Correct" if verdict else f"Wrong ({verdict.reason})"
        print(f"{grade}: {verdict.answer}" if verdict.answer else grade)
        print(verdict.message + "\n" * bool(verdict.steps))
    if verdict.steps and format not in ("json", "jsonl"):
        print_rows(StepVerdict._fields, verdict.steps, format, untrusted=_UNTRUSTED)
    elif format != "table":
        fields = {
            name: getattr(verdict, name) for name in ("correct", "reason", "message", "answer")
        }
        print_object(
            fields | ({} if verdict.steps is None else {"steps": _steps(verdict)}),
            format,
            untrusted=_UNTRUSTED,
        )


def _steps(verdict: Verdict | None) -> list[dict[str, object]]:
    return [] if verdict is None else [step._asdict() for step in verdict.steps or ()]


def _print_file(grader: FileGrader, format: options.Format, *, steps: bool) -> int:
    kept = deque[tuple[object, ...]]()

    def verdicts() -> Iterator[Iterable[RowVerdict]]:
        for batch in grader.batches():
            kept.extend(cells for _, cells in batch)
            yield (row for row, _ in batch)

    graded = ((row, kept.popleft()) for row in file_options.reported(verdicts(), grader.file.notes))
    if grader.by or grader.ks:
        deque(graded, 0)
        names = (
            *_distinct(grader.by, ("answers", "correct", "accuracy")),
            "answers",
            "correct",
            "accuracy",
            *(f"pass@{k}" for k in grader.ks),
        )
        digits = 4 if format in ("table", "markdown") else None
        totals = [
            (
                *marks.key,
                marks.answers,
                marks.correct,
                *(
                    round(share, digits) if digits else share
                    for share in (marks.accuracy, *marks.pass_at.values())
                ),
            )
            for marks in grader.groups()
        ]
        print_rows(names, totals, format, untrusted=names[: len(grader.by)])
    else:
        own = _distinct(grader.keep, (*_COLUMNS, "steps"))
        rows = ((*_cells(row), *[_steps(row.verdict)] * steps, *cells) for row, cells in graded)
        print_rows(
            (*_COLUMNS, *["steps"] * steps, *own), rows, format, untrusted=(*_UNTRUSTED, *own)
        )
    say(_summary(grader))
    return Status.ERROR if grader.invalid else Status.UNDECIDED if grader.undecided else Status.DONE


def _distinct(names: Iterable[str], taken: tuple[str, ...]) -> list[str]:
    """A column of the file must not hide one of ours."""
    return [f"file_{name}" if name in taken else name for name in names]


def _cells(row: RowVerdict) -> Row:
    puzzle = row.number, row.cards, row.target
    if (verdict := row.verdict) is None:
        return *puzzle, None, None, None, row.problem or "Undecided. Try a longer --timeout."
    return *puzzle, verdict.correct, verdict.reason, verdict.answer, verdict.message


def _summary(graded: FileGrader) -> str:
    wrong = {str(reason): count for reason, count in graded.reasons.items()}
    total, correct = sum(wrong.values()), wrong.pop("correct")
    lines = [f"{correct:,} of {total:,} correct" + (f" ({correct / total:.1%})" if total else "")]
    others = wrong | {"undecided": graded.undecided, "bad rows": graded.invalid}
    return "\n".join(lines + [f"  {name}: {count:,}" for name, count in others.items() if count])
