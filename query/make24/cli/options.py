"""The options that commands share, so that each means the same everywhere."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from typer import Argument, Option

from make24.storage.locations import database_folders
from make24_engine.errors import InputError
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import ops_text
from make24_engine.spec import PRESETS

Format: TypeAlias = Literal["table", "csv", "json", "jsonl", "markdown"]
CommandFunction = TypeVar("CommandFunction", bound=Callable[..., Any])


def database_names() -> list[str]:
    return [folder.name for folder in database_folders()]


def preset_names() -> list[str]:
    return list(PRESETS)


_DB = Option(
    "--db", metavar="NAME|PATH", autocompletion=database_names, help="The database to read."
)
Db: TypeAlias = Annotated[str, _DB]
OptionalDb: TypeAlias = Annotated[str | None, _DB]
OutputFormat: TypeAlias = Annotated[Format, Option("--format", help="How to print the results.")]
Target: TypeAlias = Annotated[
    int | None,
    Option(
        "--target",
        "-t",
        metavar="N",
        help="The number to make. Default: that of a game that has just one, else 24.",
    ),
]
OnlyTarget: TypeAlias = Annotated[
    int | None, Option("--target", "-t", metavar="N", help="Only the puzzles with this target.")
]
Preset: TypeAlias = Annotated[
    str | None,
    Option(
        "--rules",
        metavar="PRESET",
        autocompletion=preset_names,
        help=f"Take the rules of a preset: {', '.join(PRESETS)}.",
    ),
]
CardsArgument: TypeAlias = Annotated[
    list[str] | None, Argument(metavar="CARDS", help="Like 3 3 8 8, A J Q K, or -3 8/3 0.5 joker.")
]
Faces: TypeAlias = Annotated[
    str | None,
    Option(
        metavar="ten|blackjack", help="Count J, Q and K as 10; in blackjack, an ace is 1 or 11."
    ),
]
PresetArgument: TypeAlias = Annotated[
    str | None,
    Argument(metavar="[PRESET]", autocompletion=preset_names, help=", ".join(PRESETS) + "."),
]
Timeout: TypeAlias = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="When to give up a search as undecided.")
]
WhyFlag: TypeAlias = Annotated[
    bool,
    Option(
        "--why", help="Give the nearest number made, and each rule or swap that would rescue it."
    ),
]
WhyCounts: TypeAlias = Annotated[
    bool | None,
    Option(
        "--why/--no-why",
        help="Count every rescue, miss and shape, or none. Default: a sample, if there are many.",
    ),
]
Jobs: TypeAlias = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Worker processes. Default: one a core.")
]
Seed: TypeAlias = Annotated[
    int, Option("--seed", metavar="N", help="The same seed makes the same random choices.")
]
Where: TypeAlias = Annotated[
    str | None, Option("--where", metavar="SQL", help="Only the rows that meet this condition.")
]
Force: TypeAlias = Annotated[bool, Option("--force", help="Replace what is there already.")]
Attach: TypeAlias = Annotated[
    list[str] | None,
    Option(
        "--attach",
        metavar="NAME=PATH",
        help="Add another database as a schema, or a file of your own as a view.",
    ),
]

_OPS_HELP = f"The operators allowed: any of '{ops_text(OPERATORS)}'. Default: '+-*/'."

RULE_FLAGS = {
    "ops": Annotated[str | None, Option("--ops", metavar="OPS", help=_OPS_HELP)],
    "whole": Annotated[
        bool | None, Option("--whole/--no-whole", help="Every step is a whole number, 0 or more.")
    ],
    "subsets": Annotated[
        bool | None, Option("--subsets/--no-subsets", help="Cards may go unused.")
    ],
    "ordered": Annotated[
        bool | None, Option("--ordered/--no-ordered", help="The cards stay in the order given.")
    ],
}
SPEC_FLAGS = {
    "size": Annotated[
        int | None,
        Option(metavar="N", help="Cards in a hand, 1 to 8; with --solutions none, to 10."),
    ],
    "range": Annotated[
        str | None, Option(metavar="LIST", help="Cards that repeat freely, like 1..13.")
    ],
    "deck": Annotated[
        str | None, Option(metavar="LIST", help="Cards with their copies, like 1..10x2,25,50.")
    ],
    "targets": Annotated[
        str | None, Option(metavar="LIST", help="The numbers to make, like 24 or 1..100.")
    ],
    **RULE_FLAGS,
    "solutions": Annotated[
        Literal["all", "one", "none"] | None,
        Option(help="Store all distinct solutions of a puzzle, one, or just its verdict."),
    ],
}

FILE_FORMATS = (
    "CSV, TSV, JSON, JSON Lines, Parquet, xlsx, Markdown or plain lines. - is standard input."
)

PuzzlesFile: TypeAlias = Annotated[
    str | None, Option("--file", metavar="FILE", help=f"Take the puzzles from {FILE_FORMATS}")
]
CardsColumn: TypeAlias = Annotated[
    str | None,
    Option(
        "--cards-column",
        metavar="NAME",
        help="The file's column of hands, or a comma list of columns that hold a card each.",
    ),
]
TargetColumn: TypeAlias = Annotated[
    str | None, Option("--target-column", metavar="NAME", help="The file's column of targets.")
]
AnswerColumn: TypeAlias = Annotated[
    str | None, Option("--answer-column", metavar="NAME", help="The file's column of answers.")
]
Encoding: TypeAlias = Annotated[
    str | None,
    Option("--encoding", metavar="NAME", help="The file's encoding, like gbk. Default: detected."),
]
FILE_FLAGS = {"cards_column": CardsColumn, "target_column": TargetColumn, "encoding": Encoding}


def spliced(
    flags: Mapping[str, Any], *, after: str
) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command a group of options. They reach it in `**flags`, as None where not given."""

    def splice(command: CommandFunction) -> CommandFunction:
        own = inspect.signature(command).parameters
        named = [each for each in own.values() if each.kind != each.VAR_KEYWORD]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        at = list(own).index(after) + 1
        named[at:at] = [
            inspect.Parameter(name, kind, default=None, annotation=annotation)
            for name, annotation in flags.items()
        ]
        vars(command)["__signature__"] = inspect.Signature(named)
        return command

    return splice


def refuse_without_file(options: Mapping[str, object]) -> None:
    """These say how to read a file, so none of them may have been given."""
    if flags := [f"--{name.replace('_', '-')}" for name, value in options.items() if value]:
        raise InputError(f"{' and '.join(flags)} must go with --file. Name the file.")


def attachments(pairs: list[str] | None) -> dict[str, str]:
    attached = {}
    for pair in pairs or ():
        name, _, path = pair.partition("=")
        if not name or not path:
            raise InputError(f"--attach takes NAME=PATH, like mine=hands.csv, not {pair!r}.")
        if name in attached:
            raise InputError(f"--attach has the name {name!r} twice.")
        attached[name] = path
    return attached
