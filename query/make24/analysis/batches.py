"""The work of the functions in SQL, on a batch of rows. Every argument comes as Arrow text."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from make24.grading.judge import Grading, on_reply
from make24.grading.replies import text_of
from make24.options import Setup, setup_of
from make24_engine import solve
from make24_engine.columns import (
    NumPyArray,
    PuzzleColumns,
    column,
    flags_of,
    in_row_order,
    numbers_of,
)
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import (
    MAX_NUMBER,
    Hand,
    Number,
    float_option,
    parse_cards,
    parse_hand,
    parse_integer,
    shown,
)
from make24_engine.game.clock import DEFAULT_TIMEOUT, Watch, seconds_allowed
from make24_engine.game.operators import magnitude
from make24_engine.game.rules import Rules
from make24_engine.game.shapes import shape
from make24_engine.spec import Spec

_ROUNDED = re.compile(r"[0-9]+\.[0-9]{13,}")
_GRADE = pa.struct({"correct": pa.bool_(), "reason": pa.string(), "value": pa.float64()})


class NamedArguments(NamedTuple):
    """With the game whose rules they override."""

    game: Spec
    rules: Rules
    timeout: float
    strict: bool


def results(
    name: str, game: Spec, watch: Watch, options: pa.Array, *arguments: pa.Array
) -> pa.Array:
    """A function's value for each row. `options` has a line for each named argument."""
    work, kind = _WORK[name]
    texts, text_of_row = _distinct(options)
    if len(texts) == 1 and not any(each.null_count for each in (options, *arguments)):
        return work(_named(game, texts[0]), watch, *arguments)
    is_given = np.all([flags_of(each.is_valid()) for each in (options, *arguments)], axis=0)
    parts = []
    for index, text in enumerate(texts):
        if len(rows := np.flatnonzero(is_given & (text_of_row == index))):
            cells = [each.take(column(rows)) for each in arguments]
            parts.append((rows, work(_named(game, text), watch, *cells)))
    return in_row_order(parts, len(options), kind)


@lru_cache(maxsize=256)
def _named(game: Spec, lines: str) -> NamedArguments:
    given = dict(line.split("=", 1) for line in lines.split("\n")[:-1])
    rules = game.rules.changed(
        ops=given.get("ops"),
        whole=given.get("whole") == "true",
        subsets=given.get("subsets") == "true",
        ordered=given.get("ordered") == "true",
    )
    timeout = seconds_allowed(float_option(given.get("timeout", DEFAULT_TIMEOUT), "timeout"))
    return NamedArguments(game, rules, timeout, strict=given.get("strict") == "true")


def _solve(named: NamedArguments, watch: Watch, cards: pa.Array, targets: pa.Array) -> pa.Array:
    return solve.solution_column(_puzzles(named, cards, targets), named.rules, named.timeout, watch)


def _closest(named: NamedArguments, watch: Watch, cards: pa.Array, targets: pa.Array) -> pa.Array:
    return solve.closest_column(_puzzles(named, cards, targets), named.rules, named.timeout, watch)


def _shape(_named: NamedArguments, _watch: Watch, expressions: pa.Array) -> pa.Array:
    return pa.array(map(shape, expressions.to_pylist()), pa.string())


def _grade(named: NamedArguments, watch: Watch, *columns: pa.Array) -> pa.Array:
    """The answers are JSON, since they may be chats."""
    setup = replace(setup_of(named.game, {}), rules=named.rules, target_is_given=True)
    grading = Grading(
        allow_negation=False, strict=named.strict, steps=False, timeout=named.timeout, watch=watch
    )

    @cache
    def puzzle(cards: str, target: str) -> tuple[dict[Hand, str | None], Setup]:
        at_target = replace(setup, target=_target(target))
        _require_exact(cards)
        with _reading(cards):
            return at_target.as_typed(cards)

    grades = []
    for answer, cards, target in zip(*(each.to_pylist() for each in columns), strict=True):
        watch()
        try:
            verdict = on_reply(text_of(json.loads(answer)), *puzzle(cards, target), grading)
        except TimeLimitError as error:
            raise error.about(f"{cards} = {target}") from None
        grades.append((verdict.correct, verdict.reason, _double(verdict.value)))
    return pa.array(grades, _GRADE)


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
        return math.inf if value > 0 else -math.inf
    return float(value)


def _puzzles(named: NamedArguments, cards: pa.Array, targets: pa.Array) -> PuzzleColumns:
    texts, hand_of_row = _distinct(cards)
    ordered = named.rules.ordered
    hands = [_hand(text, ordered) for text in texts]
    return PuzzleColumns(hands, hand_of_row, _targets(targets), named.game)


@lru_cache(maxsize=2**15)
def _hand(text: str, ordered: bool) -> Hand:
    _require_exact(text)
    with _reading(text):
        return parse_cards(text) if ordered else parse_hand(text)


def _require_exact(cards: str) -> None:
    """In the list [8/3, 9], DuckDB has divided, and what is left is not eight thirds."""
    if rounded := _ROUNDED.search(cards):
        raise InputError(
            f"The card {rounded[0][:30]} has been rounded. Give fractions as text, like '8/3 9'."
        )


def _targets(texts: pa.Array) -> NumPyArray:
    """Arrow reads them, if all are digits alone, and too few of those to pass the limit."""
    longest = numbers_of(pc.binary_length(texts), np.int32).max()
    if longest < len(str(MAX_NUMBER)) and pc.ascii_is_decimal(texts).false_count == 0:
        return numbers_of(texts.cast(pa.int64()), np.int64)
    different, target_of_row = _distinct(texts)
    return np.array([_target(text) for text in different], np.int64)[target_of_row]


def _target(text: str) -> int:
    with _reading(text):
        return parse_integer(text)


@contextmanager
def _reading(text: str) -> Iterator[None]:
    """Among a million rows, only its value can lead the user to a bad one."""
    try:
        yield
    except InputError as error:
        if shown(text) in str(error):
            raise
        raise InputError(f"Cannot read {shown(text)}. {error}") from None


def _distinct(texts: pa.Array) -> tuple[list[str], NumPyArray]:
    """The different texts, and for each row that is not NULL, the index of its own."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary.to_pylist(), numbers_of(encoded.indices, np.int32)
