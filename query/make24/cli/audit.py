from collections import deque
from itertools import islice
from typing import Annotated, Any

from typer import Argument, Option

from make24.cli import file_options, options
from make24.cli.output import print_object, print_rows, say
from make24.cli.status import Status
from make24.solving.auditing import Auditor
from make24_engine.game.clock import DEFAULT_TIMEOUT

_LISTED = ("row", "kind", "cards", "target", "same_as", "problem")


@options.spliced(file_options.FILE_FLAGS, after="timeout")
@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    file: Annotated[str, Argument(metavar="FILE", help=f"The dataset: {file_options.FORMATS}")],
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
    auditor = Auditor(
        file, against, target=target, rules=rules, db=db, timeout=timeout, faces=faces, **flags
    )
    findings, counts = auditor.findings(), auditor.counts
    if listed:
        print_rows(_LISTED, findings, format, untrusted=["problem"])
    else:
        deque(
            file_options.reported(iter(lambda: list(islice(findings, 10_000)), []), auditor.notes),
            0,
        )
        print_object(counts, format)
    for note in auditor.notes:
        say(note)
    file_options.report_undecided(counts["undecided"], timeout)
    if counts.total() > counts["rows"] + counts["undecided"]:
        return Status.NO
    if auditor.invalid_against:
        return Status.ERROR
    return Status.UNDECIDED if counts["undecided"] else Status.DONE
