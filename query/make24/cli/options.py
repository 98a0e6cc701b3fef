"""The options that commands share, so that each means the same everywhere."""

from typing import Annotated, Literal, TypeAlias

from typer import Option

from make24.locations import database_folders
from make24_engine.errors import InputError
from make24_engine.spec import PRESETS

Format: TypeAlias = Literal["table", "csv", "json", "jsonl", "markdown"]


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
Ops: TypeAlias = Annotated[
    str | None,
    Option(
        "--ops",
        metavar="OPS",
        help="The operators allowed: any of '+-*/^', or add,sub,mul,div,pow. Default: '+-*/'.",
    ),
]
Whole: TypeAlias = Annotated[
    bool | None, Option("--whole/--no-whole", help="Every step is a whole number, 0 or more.")
]
Subsets: TypeAlias = Annotated[
    bool | None, Option("--subsets/--no-subsets", help="Cards may go unused.")
]
Timeout: TypeAlias = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="When to give up a search as undecided.")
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
        help="Add another database as a schema, or a CSV, JSON or Parquet file as a view.",
    ),
]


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
