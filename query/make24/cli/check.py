from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from make24.cli import file_options, options
from make24.cli.output import Row, print_object, print_rows, say
from make24.cli.status import Status
from make24.files.source import STANDARD_INPUT, read_bytes, text_of
from make24.grading import FileVerdict, RowVerdict, Verdict, check, check_file
from make24_engine.errors import InputError
from make24_engine.game.cards import parse_hand
from make24_engine.game.clock import DEFAULT_TIMEOUT

_COLUMNS = ("row", "cards", "target", "correct", "reason", "answer", "message")
_UNTRUSTED = ("answer", "message")


@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: Annotated[
        list[str] | None, Argument(metavar="CARDS", help="Like 3 3 8 8, or A J Q K.")
    ] = None,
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
    allow_negation: Annotated[
        bool, Option("--allow-negation", help="Accept unary minus, as in -3*-8.")
    ] = False,
    file: file_options.File = None,
    cards_column: file_options.CardsColumn = None,
    target_column: file_options.TargetColumn = None,
    answer_column: file_options.AnswerColumn = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Grade an answer, or a file of answers, exactly.

    One answer exits 0 if it is correct and 1 if it is not. A file exits 0 whatever its grades, or
    2 if it has bad rows. Either exits 3 if time ran out on a "no solution".

    Example: make24 check 3 3 8 8 --answer "8/(3-8/3)"
    """
    game: dict[str, Any] = {"target": target, "rules": rules, **flags}
    game |= {"allow_negation": allow_negation, "timeout": timeout}
    if file is not None:
        if cards or answer is not None:
            raise InputError("--file brings its own cards and answers. Give it, or them, not both.")
        graded = check_file(
            file,
            cards_column=cards_column,
            target_column=target_column,
            answer_column=answer_column,
            **game,
        )
        return _print_file(graded, format)
    if cards_column or target_column or answer_column:
        raise InputError("--cards-column, --target-column and --answer-column go with --file.")
    if answer is None:
        raise InputError('Give --answer or --file, like: make24 check 3 3 8 8 --answer "8/(3-8/3)"')
    hand = parse_hand(" ".join(cards or ()))
    if answer == STANDARD_INPUT:
        answer = text_of(read_bytes(answer))
    return _print_verdict(check(hand, answer, **game), format)


def _print_verdict(verdict: Verdict, format: options.Format) -> int:
    if format == "table":
        grade = "Correct" if verdict else f"Wrong ({verdict.reason})"
        print(f"{grade}: {verdict.answer}" if verdict.answer else grade)
        print(verdict.message)
    else:
        print_object(asdict(verdict), format, untrusted=_UNTRUSTED)
    return Status.DONE if verdict else Status.NO


def _print_file(graded: FileVerdict, format: options.Format) -> int:
    for note in graded.notes:
        say(note)
    print_rows(_COLUMNS, map(_cells, graded.rows), format, untrusted=_UNTRUSTED)
    file_options.report_bad_rows(graded.rows)
    say(_summary(graded))
    if graded.invalid:
        return Status.ERROR
    return Status.UNDECIDED if graded.undecided else Status.DONE


def _cells(row: RowVerdict) -> Row:
    puzzle = row.number, row.cards, row.target
    if (verdict := row.verdict) is None:
        return *puzzle, None, None, None, row.problem or "Undecided. Try a longer --timeout."
    return *puzzle, verdict.correct, verdict.reason, verdict.answer, verdict.message


def _summary(graded: FileVerdict) -> str:
    wrong = {str(reason): count for reason, count in graded.reasons.items()}
    total, correct = sum(wrong.values()), wrong.pop("correct")
    lines = [f"{correct:,} of {total:,} correct" + (f" ({correct / total:.1%})" if total else "")]
    others = wrong | {"undecided": graded.undecided, "bad rows": graded.invalid}
    return "\n".join(lines + [f"  {name}: {count:,}" for name, count in others.items() if count])
