from typing import Annotated, Any

from typer import Option

import make24
from make24.cli import export, options

_GAME_FLAGS = options.SPEC_FLAGS | {
    "size": Annotated[str | None, Option(metavar="LIST", help="Cards in a hand, like 4 or 3..6.")],
    "solutions": Annotated[
        str | None,
        Option(
            metavar="one|all|none",
            help="With all, count each puzzle's solutions. With none, give none.",
        ),
    ],
}


@options.spliced(_GAME_FLAGS | export.DATASET_FLAGS, after="rules")
def command(
    file: export.DatasetFile,
    preset: options.PresetArgument = None,
    count: Annotated[int, Option(metavar="N", help="How many puzzles, in all.")] = 1000,
    unsolvable: Annotated[
        float, Option(metavar="SHARE", help="The share of them that have no solution.")
    ] = 0,
    rules: options.Preset = None,
    **flags: Any,
) -> None:
    """Draw a dataset at random, with no build.

    The game is given as to build. Within a size, each puzzle is as likely as any other, and none
    comes twice.

    Example: make24 generate drawn.jsonl --size 3..4 --range 1..100 --targets 10..100 --count 500
    """
    done = make24.generate(
        file, preset=preset, rules=rules, count=count, unsolvable=unsolvable, **export.given(flags)
    )
    export.report(done, excluding=bool(flags["exclude"]))
