from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, astuple, fields
from typing import Annotated, Literal

from typer import Option

import make24
from make24.analysis.statistics import Breakdown, Stats
from make24.cli import options
from make24.cli.output import bar, print_object, print_rows, say
from make24.storage.locations import DEFAULT_DATABASE

_MOST_BARS = 20


def command(
    db: options.Db = DEFAULT_DATABASE,
    by: Annotated[
        Literal["target", "card", "pattern"] | None, Option(help="Break the numbers down.")
    ] = None,
    target: options.OnlyTarget = None,
    show_sql: Annotated[
        bool, Option("--show-sql", help="Print the query, and do not run it.")
    ] = False,
    format: options.OutputFormat = "table",
) -> None:
    """Show how much of a game is solvable, and in how many ways.

    Example: make24 stats --by card
    """
    with make24.open(db) as database:
        if show_sql:
            print(database.stats_sql(by=by, target=target))
            return
        stats = database.stats(by=by, target=target)
    if by:
        _print_breakdown(stats, by, format)
    elif format == "table":
        _print_summary(stats)
    else:
        totals = asdict(stats)
        del totals["breakdown"]
        print_object(totals, format)
    if stats.solutions is None:
        say("Counts of solutions need a database built with --solutions all.")


def _print_summary(stats: Stats) -> None:
    lines = {
        "hands": f"{stats.hands:,}",
        "puzzles": f"{stats.puzzles:,}",
        "solvable": f"{stats.solvable:,} ({stats.solvable_share:.2%} of puzzles, "
        f"{stats.deal_share:.2%} of deals)",
        "unsolvable": f"{stats.puzzles - stats.solvable:,}",
        "need a fraction": f"{stats.needs_fraction:,}",
    }
    if stats.solution_counts is None:
        print_object(lines, "table")
        return
    lines |= {"solutions": f"{stats.solutions:,}", "have just one": f"{stats.one_solution:,}"}
    print_object(lines, "table")
    print()
    spread = _binned(stats.solution_counts)
    rows = [(label, f"{n:,}", bar(n / max(spread.values()))) for label, n in spread.items()]
    print_rows(["solutions", "puzzles", ""], rows, "table")


def _binned(counts: Mapping[int, int]) -> Counter[str]:
    """Each count by itself if there are few, and else in bins that double."""
    bins: Counter[str] = Counter()
    for count, puzzles in sorted(counts.items()):
        if len(counts) <= _MOST_BARS or count < 2:
            bins[str(count)] += puzzles
        else:
            low = 2 ** (count.bit_length() - 1)
            bins[f"{low}..{2 * low - 1}"] += puzzles
    return bins


def _print_breakdown(stats: Stats, by: str, format: options.Format) -> None:
    if format != "table":
        columns = [by, *(field.name for field in fields(Breakdown)[1:])]
        print_rows(columns, map(astuple, stats.breakdown), format)
        return
    rows = (
        (
            group.key,
            f"{group.puzzles:,}",
            f"{group.solvable:,}",
            f"{group.solvable_share:.2%}",
            f"{group.deal_share:.2%}",
            bar(group.solvable_share),
        )
        for group in stats.breakdown
    )
    print_rows([by, "puzzles", "solvable", "share", "of deals", ""], rows, format)
