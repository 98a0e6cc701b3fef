"""The work behind the functions in SQL. DuckDB calls each with a batch of rows, as Arrow text."""

import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.grading.judge import Grading, on_reply
from make24.options import Setup
from make24_engine import solve
from make24_engine.columns import (
    NumPyArray,
    PuzzleColumns,
    column,
    flags_of,
    in_row_order,
    numbers_of,
)
from make24_engine.errors import Make24Error
from make24_engine.game.cards import (
    MAX_NUMBER,
    Hand,
    Number,
    float_option,
    parse_cards,
    parse_hand,
    parse_integer,
)
from make24_engine.game.clock import DEFAULT_TIMEOUT, Watch, seconds_allowed
from make24_engine.game.operators import magnitude
from make24_engine.game.shapes import shape


class Call(NamedTuple):
    """What some rows have in common."""

    setup: Setup
    timeout: float
    strict: bool
    watch: Watch


class _Failure(NamedTuple):
    batch: list[pa.Array]
    error: Make24Error


class Calls:
    """The functions of one connection. DuckDB calls them from several threads.

    It works a call on constants out while it plans, and if that fails, tries again, twice. So a
    failure, and Ctrl-C, are remembered for the rest of the query, which has a number for that.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._latest_query: int | None = None
        self._stopped_query: int | None = None
        self._failures: dict[str, _Failure] = {}
        """The last of each function."""

    def function(self, name: str) -> Callable[[pa.ChunkedArray], pa.Array]:
        """It takes structs of the query's number, the named arguments as lines, and the others."""

        def call(structs: pa.ChunkedArray) -> pa.Array:
            batch = structs.combine_chunks().flatten()
            if (failure := self._failures.get(name)) and failure.batch == batch:
                raise failure.error
            try:
                return self._results(name, *batch)
            except KeyboardInterrupt:
                self.stop()
                raise
            except Make24Error as error:
                self._failures[name] = _Failure(batch, _in_sql(name, error))
                raise self._failures[name].error from None

        return call

    def stop(self) -> None:
        """End the calls of the query that is running, in every thread."""
        self._stopped_query = self._latest_query

    def cause_of(self, wrapped: Exception) -> Make24Error | None:
        """The error of a function that another error tells of, if it does."""
        errors = [failure.error for failure in self._failures.values()]
        return next((error for error in errors if str(error) in str(wrapped)), None)

    def _results(
        self, name: str, queries: pa.Array, options: pa.Array, *arguments: pa.Array
    ) -> pa.Array:
        query = self._latest_query = queries[0].as_py()

        def watch() -> None:
            if self._stopped_query == query:
                raise CancelledError("The query was interrupted.")

        watch()
        work, kind = _WORK[name]
        texts, text_of_row = _distinct(options)
        if len(texts) == 1 and not any(each.null_count for each in (options, *arguments)):
            return work(Call(*_read_options(self._setup, texts[0]), watch), *arguments)
        is_given = np.all([flags_of(each.is_valid()) for each in (options, *arguments)], axis=0)
        parts = []
        for index, text in enumerate(texts):
            if len(rows := np.flatnonzero(is_given & (text_of_row == index))):
                cells = [each.take(column(rows)) for each in arguments]
                parts.append((rows, work(Call(*_read_options(self._setup, text), watch), *cells)))
        return in_row_order(parts, len(queries), kind)


@lru_cache(maxsize=256)
def _read_options(setup: Setup, lines: str) -> tuple[Setup, float, bool]:
    """The setup under the named arguments' rules, the timeout, and whether grading is strict."""
    given = dict(line.split("=", 1) for line in lines.split("\n")[:-1])
    rules = setup.rules.changed(
        ops=given.get("ops"),
        whole=given.get("whole") == "true",
        subsets=given.get("subsets") == "true",
        ordered=given.get("ordered") == "true",
    )
    timeout = seconds_allowed(float_option(given.get("timeout", DEFAULT_TIMEOUT), "timeout"))
    return replace(setup, rules=rules), timeout, given.get("strict") == "true"


def _in_sql(name: str, error: Make24Error) -> Make24Error:
    """The same error, with the function's name, and its named arguments in place of flags."""
    message = str(error).replace("--timeout", "timeout").replace("--ops", "ops")
    return type(error)(f"{name}: {message}")


def _solve(call: Call, cards: pa.Array, targets: pa.Array) -> pa.Array:
    rules = call.setup.rules
    return solve.solution_column(
        _puzzles(cards, targets, call.setup), rules, call.timeout, call.watch
    )


def _closest(call: Call, cards: pa.Array, targets: pa.Array) -> pa.Array:
    rules = call.setup.rules
    return solve.closest_column(
        _puzzles(cards, targets, call.setup), rules, call.timeout, call.watch
    )


def _shape(call: Call, expressions: pa.Array) -> pa.Array:
    return pa.array(map(shape, expressions.to_pylist()), pa.string())


def _grade(call: Call, answers: pa.Array, cards: pa.Array, targets: pa.Array) -> pa.Array:
    grading = Grading(
        allow_negation=False,
        strict=call.strict,
        steps=False,
        timeout=call.timeout,
        watch=call.watch,
    )

    @lru_cache
    def puzzle(cards: str, target: str) -> tuple[dict[Hand, str | None], Setup]:
        setup = replace(call.setup, target=parse_integer(target), target_is_given=True)
        return setup.as_typed(cards)

    grades = []
    for answer, *row in zip(*(each.to_pylist() for each in (answers, cards, targets)), strict=True):
        call.watch()
        verdict = on_reply(answer, *puzzle(*row), grading)
        grades.append((verdict.correct, verdict.reason, _double(verdict.value)))
    return pa.array(grades, _GRADE)


_GRADE = pa.struct({"correct": pa.bool_(), "reason": pa.string(), "value": pa.float64()})
_WORK: dict[str, tuple[Callable[..., pa.Array], pa.DataType]] = {
    "solve": (_solve, pa.string()),
    "closest": (_closest, pa.int64()),
    "shape": (_shape, pa.string()),
    "grade": (_grade, _GRADE),
}


def _double(value: Number | None) -> float | None:
    if value is None:
        return None
    if magnitude(value) > sys.float_info.max:
        return float("inf") if value > 0 else float("-inf")
    return float(value)


def _puzzles(cards: pa.Array, targets: pa.Array, setup: Setup) -> PuzzleColumns:
    """Each different text is read once."""
    hand_texts, hand_of_row = _distinct(cards)
    assert setup.spec, "A connection's functions are defined for a game."
    hands = [_hand(text, setup.rules.ordered) for text in hand_texts]
    return PuzzleColumns(hands, hand_of_row, _targets(targets), setup.spec)


def _targets(texts: pa.Array) -> NumPyArray:
    """Arrow reads them, if all are digits alone, and too few of those to pass the limit."""
    longest = numbers_of(pc.binary_length(texts), np.int32).max()
    if longest < len(str(MAX_NUMBER)) and pc.ascii_is_decimal(texts).false_count == 0:
        return numbers_of(texts.cast(pa.int64()), np.int64)
    different, target_of_row = _distinct(texts)
    return np.array([parse_integer(text) for text in different], np.int64)[target_of_row]


@lru_cache(maxsize=2**15)
def _hand(text: str, ordered: bool) -> Hand:
    return parse_cards(text) if ordered else parse_hand(text)


def _distinct(texts: pa.Array) -> tuple[list[str], NumPyArray]:
    """The different texts, and for each row that is not NULL, the index of its own."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary.to_pylist(), numbers_of(encoded.indices, np.int32)
