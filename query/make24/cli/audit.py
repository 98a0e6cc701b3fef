from typing import Annotated, Any

from typer import Argument, Option

from make24.cli import options
from make24.cli.exits import Status, file_status
from make24.cli.output import (
    batched,
    print_object,
    print_rows,
    report_undecided,
    reported,
    say_notes,
)
from make24.options import file_setup_of
from make24.solving.auditing import Auditor
from make24.solving.sources import chosen_store
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.progress import Progress

_LISTED = ("row", "kind", "cards", "target", "same_as", "problem")


@options.spliced(options.FILE_FLAGS, after="timeout")
@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    file: Annotated[str, Argument(metavar="FILE", help=f"The dataset: {options.FILE_FORMATS}")],
    against: Annotated[
        str | None,
        Option("--against", metavar="OTHER", help="Count the rows whose puzzle is in this file."),
    ] = None,
    listed: Annotated[bool, Option("--list", help="List the rows, in place of counts.")] = False,
    target: options.Target = None,
    rules: options.Preset = None,
    faces: options.Faces = None,
    db: options.OptionalDb = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Find a dataset's bad, unsolvable, repeated and leaked rows.

    Two rows are the same puzzle if they have the same target and the same cards, in any order
    unless the rules are --ordered. Exits 1 if it finds a fault.

    Example: make24 audit puzzles.csv --against answers.jsonl
    """
    file_setup = file_setup_of(rules, flags | {"faces": faces}, db=chosen_store(db), target=target)
    auditor = Auditor(file, against, file_setup, timeout, Progress(True))
    counts = auditor.counts
    if listed:
        print_rows(_LISTED, auditor.findings(), format, untrusted=["problem"])
        say_notes(auditor.notes)
    else:
        for _ in reported(batched(auditor.findings()), auditor.notes):
            pass  # The auditor keeps the counts.
        print_object(counts, format)
    report_undecided(counts["undecided"], timeout)
    if any(counts[fault] for fault in ("invalid", "unsolvable", "duplicates", "leaked")):
        return Status.NO
    return file_status(auditor.invalid_against, counts["undecided"])
