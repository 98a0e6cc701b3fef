from typing import Annotated, Literal

from typer import Argument, Option

import make24
from make24.cli import file_options, options
from make24.cli.output import say
from make24.storage.locations import DEFAULT_DATABASE


def command(
    file: Annotated[
        str, Argument(metavar="FILE", help="Ends in .parquet, .csv, .tsv, .json or .jsonl.")
    ],
    db: options.Db = DEFAULT_DATABASE,
    view: Annotated[
        Literal["hands", "puzzles", "solutions"] | None,
        Option("--view", help="The view to write. Default: puzzles."),
    ] = None,
    where: options.Where = None,
    sql: Annotated[
        str | None, Option("--sql", metavar="QUERY", help="Write this query's rows, not a view.")
    ] = None,
    attach: options.Attach = None,
    columns: Annotated[
        str | None, Option("--columns", metavar="A,B,...", help="Only these columns, in order.")
    ] = None,
    sample: Annotated[
        int | None, Option("--sample", metavar="N", help="Just N rows, drawn at random.")
    ] = None,
    seed: options.Seed = 0,
    balance: Annotated[
        Literal["level", "solvable"] | None,
        Option(
            "--balance",
            help="Equally many easy, medium and hard rows, or solvable and unsolvable ones.",
        ),
    ] = None,
    shuffle_cards: Annotated[
        bool, Option("--shuffle-cards", help="Put each row's cards in a random order.")
    ] = False,
    exclude: Annotated[
        list[str] | None,
        Option(
            "--exclude",
            metavar="FILE",
            help="Drop this file's puzzles, in any card order. Can be repeated.",
        ),
    ] = None,
    cards_column: file_options.CardsColumn = None,
    target_column: file_options.TargetColumn = None,
    target: Annotated[
        int | None,
        Option(
            "--target",
            "-t",
            metavar="N",
            help="The target of --exclude rows that give none. Default: every target.",
        ),
    ] = None,
    split: Annotated[
        str | None,
        Option(
            "--split",
            metavar="NAME=SHARE,...",
            help="Like train=0.9,test=0.1, with {split} in FILE. No hand lands in two splits.",
        ),
    ] = None,
    layout: Annotated[
        Literal["plain", "verl", "chat"],
        Option("--layout", help="The view's columns, verl's, or prompts with worked completions."),
    ] = "plain",
    prompt: Annotated[
        str | None,
        Option(
            "--prompt",
            metavar="TEMPLATE",
            help="Your own prompt, with {numbers}, {target} and {rules} to fill in.",
        ),
    ] = None,
    excel: Annotated[
        bool, Option("--excel", help="Write CSV whose text a spreadsheet opens as text.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Write rows to a file, or make a training dataset.

    Example: make24 export "{split}.jsonl" --layout chat --split train=0.9,test=0.1
    """
    with make24.open(db) as database:
        done = database.export(
            file,
            view=view,
            where=where,
            sql=sql,
            attach=options.attachments(attach),
            columns=columns,
            sample=sample,
            seed=seed,
            balance=balance,
            shuffle_cards=shuffle_cards,
            exclude=exclude,
            cards_column=cards_column,
            target_column=target_column,
            target=target,
            split=split,
            layout=layout,
            prompt=prompt,
            excel=excel,
            force=force,
        )
    if exclude:
        say(f"Excluded {_rows_text(done.excluded)}.")
    for path, rows in done.files.items():
        say(f"Wrote {_rows_text(rows)} to {path}")


def _rows_text(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"
