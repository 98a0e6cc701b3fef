"""What the commands that read a user's file of puzzles share."""

from collections.abc import Iterable
from typing import Annotated, Protocol, TypeAlias

from typer import Option

from make24.cli.output import say

FORMATS = "CSV, TSV, JSON, JSON Lines, Parquet, xlsx or plain lines. - is standard input."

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


def report_bad_rows(rows: Iterable[Numbered]) -> int:
    """Name each bad row on standard error, and return how many there are."""
    reports = [f"Row {row.number}: {row.problem}" for row in rows if row.problem]
    if reports:
        say("\n".join(reports))
    return len(reports)


def report_undecided(count: int, timeout: float) -> None:
    if count:
        say(f"Time ran out on {count:,} of the rows, after {timeout:g} s. Try a longer --timeout.")
