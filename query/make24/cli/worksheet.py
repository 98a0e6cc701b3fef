from typing import Annotated, Any

from typer import Argument, Option

from make24.cli import options
from make24.cli.exits import Status
from make24.cli.output import say
from make24.pages.wording import LANGUAGES
from make24.pages.worksheet import DEFAULT_COUNT, MAX_COUNT, MAX_SHEETS, worksheet
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.sizes import counted
from make24_engine.spec import MAX_DRAWN_SIZE

_GAME_FLAGS = {name: flag for name, flag in options.SPEC_FLAGS.items() if name != "solutions"}
# A sheet needs no build, so its hands may be larger than a database's.
_GAME_FLAGS["size"] = Annotated[
    int | None, Option(metavar="N", help=f"Cards in a hand, 1 to {MAX_DRAWN_SIZE}.")
]
_COUNT_HELP = f"Puzzles on a sheet, up to {MAX_COUNT}. Default: {DEFAULT_COUNT}, or all of a file."
_SHEETS_HELP = f"How many sheets, up to {MAX_SHEETS}. No puzzle repeats. Default: 1."
_SEED_HELP = "The same seed makes the same random choices. Default: 0."
_HAND_HELP = 'One hand, like "2 0 2 7". The sheet has a line for each of --targets.'


@options.spliced(_GAME_FLAGS, after="target")
@options.spliced(options.FILE_FLAGS, after="file")
def command(
    out: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    count: Annotated[int | None, Option(metavar="N", help=_COUNT_HELP)] = None,
    sheets: Annotated[
        int | None,
        Option(metavar="N", help=_SHEETS_HELP),
    ] = None,
    level: Annotated[
        list[str] | None, Option(metavar="LIST", help="Any of easy, medium and hard.")
    ] = None,
    where: options.Where = None,
    seed: Annotated[int | None, Option(metavar="N", help=_SEED_HELP)] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading. Default: Make 24, or the like.")
    ] = None,
    lang: Annotated[str, Option(metavar="|".join(LANGUAGES), help="The sheet's language.")] = "en",
    db: options.OptionalDb = None,
    rules: options.Preset = None,
    target: options.Target = None,
    hand: Annotated[str | None, Option(metavar="CARDS", help=_HAND_HELP)] = None,
    file: Annotated[
        str | None, Option("--file", metavar="PATH", help="Your own puzzles, one a row.")
    ] = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    force: options.Force = False,
    **flags: Any,
) -> int:
    """Write sheets of puzzles to print, with an answer key.

    The puzzles are the classic game's, or those of --db, of --file, or of any game that the flags
    describe, with no build first. Open the file in a browser, and print it from there.

    With --hand, it is one sheet for those cards, as in four fours and the Year Game. The key marks
    the targets that cannot be made. Exits 3 if some are undecided.

    Example: make24 worksheet term.html --sheets 12 --range 1..10 --ops +- --whole --target 10
    """
    written = worksheet(
        out,
        count=count,
        sheets=sheets,
        level=level,
        where=where,
        seed=seed,
        title=title,
        lang=lang,
        db=db,
        rules=rules,
        target=target,
        hand=hand,
        file=file,
        timeout=timeout,
        force=force,
        **flags,
    )
    for note in written.notes:
        say(note)
    puzzles, pages = counted(written.puzzles, "puzzle"), counted(written.sheets, "sheet")
    say(f"Wrote {written.path}: {puzzles} on {pages}.")
    return Status.UNDECIDED if written.undecided else Status.DONE
