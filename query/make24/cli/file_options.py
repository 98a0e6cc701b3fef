"""What the commands that read a user's file of puzzles share."""

import gc
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar

from typer import Option

from make24.cli.output import say
from make24_engine.errors import InputError

FORMATS = "CSV, TSV, JSON, JSON Lines, Parquet, xlsx, Markdown or plain lines. - is standard input."

File: TypeAlias = Annotated[
    str | None, Option("--file", metavar="FILE", help=f"Take the puzzles from {FORMATS}")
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
"""The API's `FileFlags`, for `options.spliced`."""


class Numbered(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def problem(self) -> str | None: ...


Row = TypeVar("Row", bound=Numbered)


def refuse_without_file(given: dict[str, Any], **others: object) -> None:
    """Take out the options that say how to read a file, none of which may have been given."""
    values = {name: given.pop(name) for name in FILE_FLAGS} | others
    if flags := [f"--{name.replace('_', '-')}" for name, value in values.items() if value]:
        raise InputError(f"{' and '.join(flags)} must go with --file. Name the file.")


def reported(batches: Iterable[Iterable[Row]], notes: list[str]) -> Iterator[Row]:
    """The rows. Bad ones are named on standard error as they come, and so are the notes."""
    gc.disable()  # Rows hold no cycles, and looking for some takes as long as making them.
    for batch in chain(batches, [[]]):
        rows = list(batch)
        if lines := [*notes, *(f"Row {row.number}: {row.problem}" for row in rows if row.problem)]:
            say("\n".join(lines))
        notes.clear()
        yield from rows


def report_undecided(count: int, timeout: float) -> None:
    if count:
        say(f"Time ran out on {count:,} of the rows, after {timeout:g} s. Try a longer --timeout.")
