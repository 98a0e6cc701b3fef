"""Runs the second method over stored rows, and gives back the few that it cannot vouch for."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from make24_engine.columns import NumPyArray, flags_of, numbers_of
from make24_engine.library import Memory, compiled, library
from make24_engine.native import Array
from make24_engine.verifier.claims import Claims
from make24_engine.verifier.second.checks import (
    SOUGHT,
    SUSPECT,
    UNTRIED,
    Check,
    Texts,
    check_bare_claims,
    check_solutions,
    check_verdicts,
)
from make24_engine.verifier.second.steps import SYMBOLS

UNLIMITED = 2**62
_FIRST_VALUES, _MOST_VALUES = 2**16, 2**24
"""Room for the values of one hand. The most takes about 500 MB."""


class Screened(NamedTuple):
    """Puzzles by their rows."""

    suspect: list[int]
    untried: list[int]
    """These are beyond the second method, or else this install lacks it."""
    steps_left: int
    """Below 0 if the steps ran out before the end."""
    sought: list[int]
    """Those whose solution was being searched for when the steps ran out."""


def screen_solutions(claims: Claims, rows: NumPyArray, steps: int = UNLIMITED) -> Screened:
    """Work out the solutions of some of `claims.solvable_rows()`, in the order given.

    Where none is stored, one is searched for.
    """
    return _screened(check_bare_claims if claims.is_bare else check_solutions, claims, rows, steps)


def screen_verdicts(claims: Claims, rows: NumPyArray, steps: int = UNLIMITED) -> Screened:
    """Prove what is said of some of `claims.denied_rows()`, in the order given."""
    return _screened(check_verdicts, claims, rows, steps)


def _screened(
    kernel: Callable[[Check], None], claims: Claims, rows: NumPyArray, steps: int
) -> Screened:
    if library() is None or not {*claims.rules.operators} <= {*SYMBOLS}:
        return Screened([], rows.tolist(), steps, [])
    return _Screen(claims, rows, steps).run(kernel)


class _Screen:
    def __init__(self, claims: Claims, chosen: NumPyArray, steps: int) -> None:
        self._claims, self._chosen = claims, chosen
        self._marks = np.zeros(len(claims.solvable), np.uint8)
        self._memory, self._check = Memory(), Check()
        self._lend(self._check.chosen, chosen, np.int64)
        self._lend(self._check.marks, self._marks)
        self._lend(self._check.reading.counts, np.zeros(len(SYMBOLS), np.int64))
        self._set_game(steps)
        self._set_puzzles()
        if claims.solutions:
            self._set_solutions()
        self._make_room(_FIRST_VALUES)

    def run(self, kernel: Callable[[Check], None]) -> Screened:
        check = self._check
        while compiled(kernel, wide=False)(ctypes.byref(check)) and check.game.steps_left >= 0:
            # It halted for want of room for a hand's values.
            if check.lists.values.room < _MOST_VALUES:
                self._make_room(4 * check.lists.values.room)
            else:
                self._marks[self._chosen[check.done : check.end_of_hand]] = UNTRIED
                check.done = check.end_of_hand
                self._make_room(_FIRST_VALUES)
        marks = self._marks[self._chosen]
        suspect, untried, sought = (
            self._chosen[marks == mark].tolist() for mark in (SUSPECT, UNTRIED, SOUGHT)
        )
        return Screened(suspect, untried, check.game.steps_left, sought)

    def _set_game(self, steps: int) -> None:
        game, rules, cards = self._check.game, self._claims.rules, self._claims.cards
        game.operators = sum(1 << SYMBOLS.index(op) for op in rules.operators)
        self._check.operators = game.operators
        game.whole, game.subsets, game.ordered = rules.whole, rules.subsets, rules.ordered
        game.size, game.steps_left = cards.shape[1], steps
        self._lend(game.cards, cards, np.int64)

    def _set_puzzles(self) -> None:
        puzzles, claims = self._check.puzzles, self._claims
        self._lend(puzzles.targets, claims.targets, np.int64)
        self._lend(puzzles.solvable, claims.solvable)
        self._lend(puzzles.needs_fraction, claims.needs_fraction)
        if not claims.is_bare:
            self._lend_texts(puzzles.solution, claims.puzzles["solution"])

    def _set_solutions(self) -> None:
        solutions, columns = self._check.solutions, self._claims.solutions
        self._lend(solutions.starts, self._claims.list_starts)
        self._lend_texts(solutions.expression, columns["expression"])
        self._lend(solutions.uses_fraction, flags_of(columns["uses_fraction"]))
        self._lend(solutions.peak, numbers_of(columns["peak"], np.float64))
        self._lend(solutions.n_add, numbers_of(columns["n_add"], np.int32))
        self._lend(solutions.n_sub, numbers_of(columns["n_sub"], np.int32))
        self._lend(solutions.n_mul, numbers_of(columns["n_mul"], np.int32))
        self._lend(solutions.n_div, numbers_of(columns["n_div"], np.int32))

    def _make_room(self, values: int) -> None:
        lists = self._check.lists
        self._memory.renew(lists.sub_hands, 2**self._check.game.size)
        self._memory.renew(lists.values, values)
        self._memory.renew(lists.slots, 2 * values)

    def _lend_texts(self, texts: Texts, column: pa.Array) -> None:
        _, offsets, letters = column.buffers()
        self._lend(texts.letters, np.frombuffer(letters or b"", np.uint8))
        self._lend(texts.offsets, np.frombuffer(offsets or b"", np.int32)[column.offset :])

    def _lend(self, array: Array[Any], items: NumPyArray, kind: type | None = None) -> None:
        self._memory.lend(array, np.ascontiguousarray(items, kind))
