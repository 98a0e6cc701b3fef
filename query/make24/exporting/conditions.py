"""Conditions on rows, in SQL: those of the levels, and the one that a user gives as `--where`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from make24.storage.duck import duckdb
from make24_engine.errors import InputError, QueryError
from make24_engine.game.difficulty import LEVEL_BOUNDS, SCORED_SIZE
from make24_engine.spec import Spec

_MEDIUM, _HARD = LEVEL_BOUNDS
LEVEL_CONDITIONS = {
    "easy": f"difficulty < {_MEDIUM}",
    "medium": f"difficulty >= {_MEDIUM} AND difficulty < {_HARD}",
    "hard": f"difficulty >= {_HARD}",
}


def has_levels(spec: Spec) -> bool:
    """Whether a database of this spec stores a difficulty for each solvable puzzle."""
    return spec.size == SCORED_SIZE and spec.solutions == "all"


def where_clause(where: str | None) -> str:
    r"""SQL that keeps the rows that meet a user's condition, and can do nothing more.

    >>> where_clause("solvable; -- a remark"), where_clause(None)
    ('WHERE (solvable\n)', '')
    """
    if where is None:
        return ""
    # In brackets, a LIMIT or a UNION is a syntax error. The line break ends any comment.
    return f"WHERE ({_condition(where)}\n)"


def require_condition(where: str | None) -> None:
    """Refuse what can be no condition, before any slow work is done."""
    if where is not None:
        _condition(where)


def _condition(where: str) -> str:
    """The text without any semicolon at its end, once it is known to stay inside its brackets."""
    try:
        text = where.encode() if where else b""
    except UnicodeEncodeError:
        raise QueryError("--where cannot be used: It is not text.") from None
    # DuckDB gives the places of tokens in bytes.
    tokens = duckdb.tokenize(text.decode())
    starts = [start for start, kind in tokens if kind != duckdb.token_type.comment]
    while starts and text.startswith(b";", starts[-1]):
        text = text[: starts.pop()]
    if not starts:
        raise InputError("--where is empty. Give a condition, like: --where solvable")
    depth = 0
    for start in starts:
        if text.startswith(b"(", start):
            depth += 1
        elif text.startswith(b")", start):
            depth -= 1
        if depth < 0:
            raise QueryError("--where cannot be used: It closes a bracket that it has not opened.")
    return text.decode()


@contextmanager
def blamed_on_where(where: str | None, columns: Iterable[str]) -> Iterator[None]:
    """For queries in which nothing is the user's but `where`, a condition on these columns."""
    try:
        yield
    except QueryError as error:
        if where is None:
            raise
        # Its other lines quote the query round the condition, which the user never wrote.
        cause = str(error).splitlines()[0]
        raise QueryError(
            f"--where cannot be used: {cause}\n"
            f"It takes a condition on the columns {', '.join(columns)}."
        ) from None
