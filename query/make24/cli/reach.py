import gc
from typing import Annotated, Any

from typer import Option

from make24.cli import options
from make24.cli.output import print_object, print_rows, say
from make24.cli.status import Status
from make24.solving.reaching import ReachRow, reach
from make24_engine.game.clock import DEFAULT_TIMEOUT


@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: options.Cards = None,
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
    asked: dict[str, Any] = {"targets": targets, "least_missing": least_missing, "timeout": timeout}
    found = reach(" ".join(cards or ()), rules=rules, faces=faces, **asked, **flags)
    if least_missing:
        print_object({"cards": found.cards, "least_missing": found.least_missing}, format)
    elif found.rows or not found.timed_out:
        width = 3 + any(row.reading for row in found.rows)
        print_rows(ReachRow._fields[:width], (row[:width] for row in found.rows), format)
    if found.timed_out:
        say(f"Undecided: time ran out after {timeout:g} s, or memory did. Try a longer --timeout.")
    return Status.UNDECIDED if found.timed_out else Status.DONE
