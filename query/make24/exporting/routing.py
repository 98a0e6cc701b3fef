"""Where each row goes: to which split, or to none, as another dataset has its puzzle."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from make24.exporting import chance
from make24.exporting.request import Request
from make24.exporting.source import Source
from make24.files.paths import PathText
from make24_engine.errors import InputError
from make24_engine.game.cards import hand_text
from make24_engine.game.rules import Rules

_BAD_ROWS_SHOWN = 20
_SCHEMA = pa.schema({"hand": pa.string(), "target": pa.int64()})


class Routing(NamedTuple):
    """SQL about a source's row."""

    split: str = "0"
    """The place of its split among the request's."""
    split_columns: tuple[str, ...] = ()
    """The columns that decide `split`."""
    excluded: str = "false"
    """Whether it is left out."""


def routing_of(source: Source, request: Request) -> Routing:
    if request.split is None:
        return Routing(excluded=_excluded(source, request))
    if request.split_by == "target":
        column = "target"
        key = source.target("--split-by target")
    else:
        column = source.hand_column("--split")
        key = _sorted_hand(source)
    return Routing(_split(key, source, request), (column,), _excluded(source, request))


def _sorted_hand(source: Source) -> str:
    """Even where order makes another puzzle, all orders of the same cards share a split."""
    hand = source.hand("--split")
    if source.spec.ordered:
        return f"array_to_string(list_sort(string_split({hand}, ' ')::BIGINT[]), ' ')"
    return hand


def _split(key: str, source: Source, request: Request) -> str:
    """Each split takes a span of the draws, in order of name, however --split lists them."""
    if len(request.shares) == 1:
        return "0"
    names = sorted(request.shares)
    shares = [request.shares[name] for name in names]
    if request.split_by == "target":
        ends = _ends_among(source.spec.target_values, shares, request.seed)
    else:
        ends = [chance.bound(end) for end in accumulate(shares[:-1])]
    *places, last = [list(request.shares).index(name) for name in names]
    draw = chance.draw("split", request.seed, key)
    cases = (f"WHEN {draw} < '{end}' THEN {place}" for place, end in zip(places, ends, strict=True))
    return f"CASE {' '.join(cases)} ELSE {last} END"


def _ends_among(targets: Sequence[int], shares: list[Fraction], seed: int) -> list[str]:
    """The draws that part the splits. Targets are too few to leave their shares to chance."""
    if len(targets) < len(shares):
        raise InputError(
            f"--split-by target needs a target for each split, and there are {len(targets)}."
        )
    counts = [max(round(share * len(targets)), 1) for share in shares]
    # The largest split makes up for the rounding.
    while excess := sum(counts) - len(targets):
        counts[counts.index(max(counts))] -= 1 if excess > 0 else -1
    draws = sorted(chance.drawn("split", seed, target) for target in targets)
    return [draws[end] for end in accumulate(counts[:-1])]


def _excluded(source: Source, request: Request) -> str:
    """Where either side has no target, the hand decides."""
    if not request.excluded_files:
        return "false"
    hand = source.hand("--exclude")
    connection = source.session.connection
    connection.execute("CREATE TABLE __others (hand VARCHAR, target BIGINT)")
    for file in request.excluded_files:
        for puzzles in _puzzles(file, request, source.spec.rules):
            connection.from_arrow(puzzles).insert_into("__others")
    if "target" not in source.types:
        return f"{hand} IN (SELECT hand FROM __others)"
    return (
        f"{hand} IN (SELECT hand FROM __others WHERE target IS NULL) OR "
        f"({hand} || ' ' || {source.target('--exclude')}) IN "
        "(SELECT hand || ' ' || target FROM __others WHERE target IS NOT NULL)"
    )


def _puzzles(file: PathText, request: Request, rules: Rules) -> Iterator[pa.Table]:
    found = request.reading.open(file)
    # With no --target, a row that gives none stays without. To guess one could let a puzzle leak.
    found.target = request.target
    bad: list[str] = []
    for rows in found.batches():
        bad += [f"Row {row.number}: {row.problem}" for row in rows if row.problem]
        hands = [hand_text(rules.hand(row.cards or ())) for row in rows]
        yield pa.table([hands, [row.target for row in rows]], schema=_SCHEMA)
    for note in found.notes:
        request.progress.say(note)
    if bad:
        lines = [
            f"{found.name} has rows that cannot be read, so their puzzles could leak. "
            "Correct or remove them, and export again.",
            *bad[:_BAD_ROWS_SHOWN],
        ]
        if len(bad) > _BAD_ROWS_SHOWN:
            lines.append(f"There are {len(bad):,} in all, which `make24 audit` lists.")
        raise InputError("\n".join(lines))
    if not found.count:
        raise InputError(f"{found.name} holds no puzzles to exclude. Is it the right file?")
