from typing import Annotated, Any

from typer import Option

from make24.cli import options
from make24.cli.exits import Status, file_status
from make24.cli.marks import UNTRUSTED, print_graded_rows, print_totals, steps_of, summary
from make24.cli.output import (
    print_object,
    print_rows,
    report_left_out,
    say,
    say_notes,
)
from make24.files.source import STANDARD_INPUT, piped_text
from make24.grading.files import FileGrader, Tabulation
from make24.grading.judge import Grading, on_reply
from make24.grading.replies import text_of
from make24.grading.targets import OneHand
from make24.grading.verdict import StepVerdict, Verdict
from make24.options import file_setup_of
from make24_engine.errors import InputError
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.progress import Progress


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
    targets: Annotated[
        str | None,
        Option(metavar="LIST", help="The targets of a list for one hand. Default: the game's."),
    ] = None,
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

    With cards, --file is a list of answers for that hand, in lines like "5 = 7-2+0*2". Without
    them, it has a puzzle on each row, or is a form's export with a puzzle heading each column.

    One answer exits 0 if it is correct and 1 if it is not. A file exits 0 whatever its grades, or
    2 if it has bad rows. Either exits 3 if time ran out on a "no solution" or on a target.

    Example: make24 check 3 3 8 8 --answer "8/(3-8/3)"
    """
    file_setup = file_setup_of(rules, flags | {"faces": faces}, db=db, target=target)
    grading = Grading(allow_negation=allow_negation, strict=strict, steps=steps, timeout=timeout)
    if file is not None:
        if answer is not None:
            raise InputError("--file brings its own answers. Give it or --answer, not both.")
        if (by or pass_at) and (keep or steps):
            raise InputError(
                "--by and --pass-at print totals, so they cannot go with --keep or --steps."
            )
        tabulation = Tabulation.of(answer_column, keep, by, pass_at)
        one_hand = OneHand.of(" ".join(cards) if cards else None, targets, file_setup.setup)
        grader = FileGrader(file, file_setup, one_hand, grading, tabulation, Progress(True))
        if tabulation.has_totals:
            print_totals(grader, format)
        else:
            print_graded_rows(grader, format, steps=steps)
        say(summary(grader))
        is_undecided = grader.undecided or None in grader.solvable.values()
        return file_status(grader.invalid, is_undecided)
    options.refuse_without_file(
        {
            "cards_column": file_setup.cards_column,
            "target_column": file_setup.target_column,
            "answer_column": answer_column,
            "targets": targets,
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
        print_rows(StepVerdict._fields, verdict.steps, format, untrusted=UNTRUSTED)
        if format != "table":
            report_left_out("the verdict", format)
    elif format != "table":
        names = ("correct", "reason", "message", "answer")
        fields = {name: getattr(verdict, name) for name in names}
        if verdict.steps is not None:
            fields["steps"] = steps_of(verdict)
        fields["value"] = verdict.value
        print_object(fields, format, untrusted=UNTRUSTED)
