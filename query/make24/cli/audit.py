from typing import Annotated, Any

from typer import Argument, Option

import make24
from make24.cli import file_options, options
from make24.cli.output import print_object, print_rows, say
from make24.cli.status import Status
from make24_engine.game.clock import DEFAULT_TIMEOUT

_COUNTS = ("rows", "invalid", "unsolvable", "duplicates", "leaked", "undecided")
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
    db: options.OptionalDb = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Find a dataset's bad, unsolvable, repeated and leaked rows.

    Two rows are the same puzzle if they have the same target and the same cards, in any order.
    Exits 1 if it finds a fault.

    Example: make24 audit puzzles.csv --against answers.jsonl
    """
    found = make24.audit(
        file,
        against=against,
        target=target,
        rules=rules,
        **flags,
        db=db,
        timeout=timeout,
    )
    for note in found.notes:
        say(note)
    if listed:
        print_rows(_LISTED, found.findings, format, untrusted=["problem"])
    else:
        file_options.report_bad_rows(found.findings)
        print_object({name: getattr(found, name) for name in _COUNTS}, format)
    file_options.report_undecided(found.undecided, timeout)
    if len(found.findings) > found.undecided:
        return Status.NO
    if found.invalid_against:
        return Status.ERROR
    return Status.UNDECIDED if found.undecided else Status.DONE
