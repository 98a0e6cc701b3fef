from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, astuple, fields
from typing import Annotated, Literal

from typer import Option

import make24
from make24.analysis.statistics import Breakdown, Stats, Tally
from make24.cli import options
from make24.cli.exits import Status
from make24.cli.output import bar, print_object, print_rows, say
from make24.storage.locations import DEFAULT_DATABASE
from make24.storage.store import Store
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.sizes import counted

_MOST_BARS = 20
_MOST_SHAPES = 10


def command(
    db: options.Db = DEFAULT_DATABASE,
    by: Annotated[
        Literal["target", "card", "pattern"] | None, Option(help="Break the numbers down.")
    ] = None,
    target: options.OnlyTarget = None,
    why: options.WhyCounts = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    show_sql: Annotated[
        bool, Option("--show-sql", help="Print the query, and do not run it.")
    ] = False,
    format: options.OutputFormat = "table",
) -> int:
    """Show how much of a game is solvable, and in how many ways.

    It also counts what rescues the unsolvable puzzles, how far they miss, and the commonest shapes.
    With --why, it exits 3 if time ran out on any search.

    Example: make24 stats --by card
    """
    with make24.open(db) as database:
        if show_sql:
            print(database.stats_sql(by=by, target=target))
            return Status.DONE
        stats = database.stats(by=by, target=target, why=why, timeout=timeout)
    if by:
        _print_breakdown(stats, by, format)
    elif format == "table":
        _print_summary(stats)
        _print_tallies(stats)
    else:
        totals = asdict(stats)
        del totals["breakdown"]
        print_object(totals, format)
    if any(tally and tally.is_sample for tally in (stats.rescues, stats.shapes)):
        say("Some counts are those of a sample. To count all, which can take hours, add --why.")
    has_undecided = any(tally and tally.undecided for tally in (stats.rescues, stats.misses))
    if has_undecided:
        say("Time ran out on some searches. Try --why, with a longer --timeout.")
    if stats.needs_fraction is None:
        say(Store(database.path).lacks_solutions("A count of fractions or of shapes", "one"))
    if stats.solutions is None:
        say("Counts of solutions need a database built with --solutions all.")
    return Status.UNDECIDED if why and has_undecided else Status.DONE


def _print_summary(stats: Stats) -> None:
    lines = {
        "hands": f"{stats.hands:,}",
        "puzzles": f"{stats.puzzles:,}",
        "solvable": f"{stats.solvable:,} ({stats.solvable_share:.2%} of puzzles, "
        f"{stats.deal_share:.2%} of deals)",
        "unsolvable": f"{stats.puzzles - stats.solvable:,}",
    }
    if stats.needs_fraction is not None:
        lines["need a fraction"] = f"{stats.needs_fraction:,}"
    if stats.solution_counts is None:
        print_object(lines, "table")
        return
    lines |= {"solutions": f"{stats.solutions:,}", "have just one": f"{stats.one_solution:,}"}
    print_object(lines, "table")
    print()
    spread = _binned(stats.solution_counts)
    rows = [(label, f"{n:,}", bar(n / max(spread.values()))) for label, n in spread.items()]
    print_rows(["solutions", "puzzles", ""], rows, "table")


def _print_tallies(stats: Stats) -> None:
    if stats.rescues and stats.misses:
        _print_tally(stats.rescues, "rescued by", "unsolvable puzzle")
        _print_tally(stats.misses, "missed by", "unsolvable puzzle")
    if stats.shapes:
        _print_tally(stats.shapes, "shape", "stored solution", most=_MOST_SHAPES)


def _print_tally(tally: Tally, heading: str, noun: str, *, most: int | None = None) -> None:
    if not tally.total:
        return
    among = counted(tally.total, noun)
    if tally.is_sample:
        among = f"a random sample of {tally.examined:,} of the {among}"
    print(f"\nAmong {among}:")
    counts = list(tally.counts.items())[:most]
    largest = max([1, *tally.counts.values()])
    rows = [
        (name, f"{count:,}", f"{count / max(tally.examined, 1):.2%}", bar(count / largest))
        for name, count in counts
    ]
    print_rows([heading, "in sample" if tally.is_sample else "count", "share", ""], rows, "table")
    if tally.undecided:
        undecided = ", ".join(f"{name} {count:,}" for name, count in tally.undecided.items())
        print(f"Undecided, and so not counted: {undecided}")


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
