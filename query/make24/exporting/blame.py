"""An error in a user's SQL names the flag that gave it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from make24_engine.errors import QueryError


@contextmanager
def blamed_on_sql() -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise QueryError(f"--sql cannot be used: {error}") from None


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
