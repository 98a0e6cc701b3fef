"""Other datasets' puzzles, which an export must leave out."""

from collections.abc import Iterator

import pyarrow as pa

from make24.exporting.request import Request
from make24.exporting.source import Source
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleFile
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, hand_text, parse_integer
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress

_ANY_TARGET = MAX_NUMBER + 1
"""For a row that gives no target. To guess one could let its puzzle leak."""
_BAD_ROWS_SHOWN = 20
_SCHEMA = pa.schema({"hand": pa.string(), "target": pa.int64()})


def exclusion_test(source: Source, request: Request) -> str:
    """SQL for whether a row is left out. Where either side has no target, the hand decides."""
    if not request.excluded_files:
        return "false"
    hand, session = source.hand("--exclude"), source.session
    session.connection.execute("CREATE TABLE __others (hand VARCHAR, target BIGINT)")
    for file in request.excluded_files:
        for puzzles in _puzzles(file, request, source.spec.rules):
            session.connection.from_arrow(puzzles).insert_into("__others")
    if "target" not in source.types:
        return f"{hand} IN (SELECT hand FROM __others)"
    return (
        f"{hand} IN (SELECT hand FROM __others WHERE target = {_ANY_TARGET}) OR "
        f"({hand} || ' ' || {source.target('--exclude')}) IN "
        "(SELECT hand || ' ' || target FROM __others)"
    )


def _puzzles(file: PathText, request: Request, rules: Rules) -> Iterator[pa.Table]:
    found = PuzzleFile(
        file,
        cards_column=request.cards_column,
        target_column=request.target_column,
        encoding=request.encoding,
        target=_ANY_TARGET if request.target is None else parse_integer(request.target),
        assumed=False,
    )
    bad: list[str] = []
    for rows in found.batches():
        bad += [f"Row {row.number}: {row.problem}" for row in rows if row.problem]
        hands = [hand_text(rules.hand(row.cards or ())) for row in rows]
        yield pa.table([hands, [row.target for row in rows]], schema=_SCHEMA)
    for note in found.notes:
        Progress(request.progress).say(note.replace(str(_ANY_TARGET), "any number"))
    if bad:
        more = [f"There are {len(bad):,} in all, which `make24 audit` lists."] * (
            len(bad) > _BAD_ROWS_SHOWN
        )
        fault = (
            f"{found.name} has rows that cannot be read, so their puzzles could leak. "
            "Correct or remove them, and export again."
        )
        raise InputError("\n".join([fault, *bad[:_BAD_ROWS_SHOWN], *more]))
    if not found.count:
        raise InputError(f"{found.name} holds no puzzles to exclude. Is it the right file?")
