from typing import Annotated, Any, TypeAlias

from typer import Argument, Option

import make24
from make24.cli import options
from make24.cli.output import say
from make24.storage.locations import DEFAULT_DATABASE
from make24_engine.sizes import counted

DatasetFile: TypeAlias = Annotated[
    str, Argument(metavar="FILE", help="Ends in .parquet, .csv, .tsv, .json or .jsonl.")
]


def _option(kind: Any, metavar: str | None, help: str, *names: str) -> Any:
    return Annotated[kind | None, Option(*names, metavar=metavar, help=help)]


DATASET_FLAGS = {
    "where": options.Where,
    "columns": _option(str, "A,B,...", "Only these columns, in order."),
    "seed": _option(int, "N", "The same seed makes the same files. Default: 0."),
    "shuffle_cards": _option(
        bool, None, "Put each row's cards in a random order.", "--shuffle-cards"
    ),
    "exclude": _option(list[str], "FILE", "Drop this file's puzzles. Can be repeated."),
    **options.FILE_FLAGS,
    "target": _option(
        int, "N", "The target of --exclude rows that give none. Default: any.", "--target", "-t"
    ),
    "split": _option(str, "NAME=SHARE,...", "Like train=0.9,test=0.1, with {split} in FILE."),
    "split_by": _option(str, "hand|target", "What no two splits may share. Default: hand."),
    "layout": _option(str, "plain|verl|chat", "The rows' own columns, verl's, or worked chats."),
    "prompt": _option(
        str, "TEMPLATE", "Your own, with {numbers}, {target} and {rules} to fill in."
    ),
    "data_source": _option(str, "NAME", "For verl's column of that name. Default: make24."),
    "excel": _option(bool, None, "Write CSV whose text a spreadsheet opens as text.", "--excel"),
    "force": _option(bool, None, "Replace what is there already.", "--force"),
}
_SOURCE_FLAGS = {
    "view": _option(str, "hands|puzzles|solutions", "The view to write. Default: puzzles."),
    "sql": _option(str, "QUERY", "Write this query's rows, not a view."),
    "sample": _option(int, "N", "Just N rows, drawn at random."),
    "balance": _option(str, "level|solvable", "Equally many rows of each level, or of each kind."),
}


@options.spliced(_SOURCE_FLAGS | DATASET_FLAGS, after="attach")
def command(
    file: DatasetFile,
    db: options.Db = DEFAULT_DATABASE,
    attach: options.Attach = None,
    **flags: Any,
) -> None:
    """Write a database's rows to a file, or make a dataset of them.

    Example: make24 export "{split}.jsonl" --layout chat --split train=0.9,test=0.1
    """
    with make24.open(db) as database:
        done = database.export(file, attach=options.attachments(attach), **given(flags))
    report(done, excluding=bool(flags["exclude"]))


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def report(done: "make24.Export", *, excluding: bool) -> None:
    if excluding:
        say(f"Excluded {counted(done.excluded, 'row')}.")
    for path, rows in done.files.items():
        say(f"Wrote {counted(rows, 'row')} to {path}")
