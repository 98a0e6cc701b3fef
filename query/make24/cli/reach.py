import gc
from typing import Annotated, Any

from typer import Option

from make24.cli import options
from make24.cli.exits import Status
from make24.cli.output import print_object, print_rows, report_shortage
from make24.solving.reaching import reach
from make24_engine.game.clock import DEFAULT_TIMEOUT


@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: options.CardsArgument = None,
    targets: Annotated[
        str | None,
        Option("--targets", "-t", metavar="LIST", help="The numbers to try, like 1..100."),
    ] = None,
    least_missing: Annotated[
        bool, Option("--least-missing", help="Give the least positive number that it cannot make.")
    ] = False,
    rules: options.Preset = None,
    faces: options.Faces = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """List what a hand can make.

    With no --targets, it lists each positive whole number that the hand makes. Exits 3 if time ran
    out, and else 0.

    Example: make24 reach 4 4 4 4 --targets 0..20 --rules fours
    """
    gc.disable()  # There may be millions of rows, and none is garbage.
    found = reach(
        " ".join(cards or ()),
        targets=targets,
        least_missing=least_missing,
        rules=rules,
        faces=faces,
        timeout=timeout,
        **flags,
    )
    if least_missing:
        print_object({"cards": found.cards, "least_missing": found.least_missing}, format)
    elif found.rows or not found.timed_out:
        columns = ["target", "solvable", "solution"]
        if any(row.reading for row in found.rows):
            columns.append("reading")
        print_rows(columns, (row[: len(columns)] for row in found.rows), format)
    report_shortage(found.ran_out_of, timeout)
    return Status.UNDECIDED if found.timed_out else Status.DONE
