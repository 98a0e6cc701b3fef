"""Runs the second method over stored rows, and gives back the few that it cannot vouch for."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from make24_engine.kernels.native import Array, compiled, library, new_array
from make24_engine.verifier.claims import Claims, Numbers, flags, numbers
from make24_engine.verifier.second.checks import (
    SUSPECT,
    UNTRIED,
    Check,
    Texts,
    check_solutions,
    check_verdicts,
)
from make24_engine.verifier.second.steps import SYMBOLS
from make24_engine.verifier.second.values import SubHand, Value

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


def screen_solutions(claims: Claims, rows: Numbers, steps: int = UNLIMITED) -> Screened:
    """Work out the solutions of some of `claims.solvable_rows()`, in the order given."""
    return _screened(check_solutions, claims, rows, steps)


def screen_verdicts(claims: Claims, rows: Numbers, steps: int = UNLIMITED) -> Screened:
    """Prove what is said of some of `claims.denied_rows()`, in the order given."""
    return _screened(check_verdicts, claims, rows, steps)


def _screened(
    kernel: Callable[[Check], None], claims: Claims, rows: Numbers, steps: int
) -> Screened:
    if library() is None or not {*claims.rules.operators} <= {*SYMBOLS}:
        return Screened([], rows.tolist(), steps)
    return _Screen(claims, rows, steps).run(kernel)


class _Screen:
    def __init__(self, claims: Claims, chosen: Numbers, steps: int) -> None:
        self._claims, self._chosen = claims, chosen
        self._marks = np.zeros(len(claims.solvable), np.uint8)
        self._lent: list[Any] = []
        """What the machine code reads, kept alive."""
        self._check = Check(chosen=self._lend(chosen, np.int64), marks=self._lend(self._marks))
        self._check.reading.counts = self._lend(np.zeros(len(SYMBOLS), np.int64))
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
        suspect, untried = (self._chosen[marks == mark].tolist() for mark in (SUSPECT, UNTRIED))
        return Screened(suspect, untried, check.game.steps_left)

    def _set_game(self, steps: int) -> None:
        game, rules, cards = self._check.game, self._claims.rules, self._claims.cards
        game.operators = sum(1 << SYMBOLS.index(op) for op in rules.operators)
        game.whole, game.subsets, game.ordered = rules.whole, rules.subsets, rules.ordered
        game.size, game.cards, game.steps_left = cards.shape[1], self._lend(cards, np.int64), steps

    def _set_puzzles(self) -> None:
        puzzles, claims = self._check.puzzles, self._claims
        puzzles.targets = self._lend(claims.targets, np.int64)
        puzzles.solvable = self._lend(claims.solvable)
        puzzles.needs_fraction = self._lend(claims.needs_fraction)
        puzzles.solution = self._texts(claims.puzzles["solution"])

    def _set_solutions(self) -> None:
        solutions, columns = self._check.solutions, self._claims.solutions
        solutions.starts = self._lend(self._claims.list_starts)
        solutions.expression = self._texts(columns["expression"])
        solutions.uses_fraction = self._lend(flags(columns["uses_fraction"]))
        solutions.peak = self._lend(numbers(columns["peak"], np.float64))
        for name in ("n_add", "n_sub", "n_mul", "n_div"):
            setattr(solutions, name, self._lend(numbers(columns[name], np.int32)))

    def _make_room(self, values: int) -> None:
        sub_hands = new_array(SubHand, 2**self._check.game.size)
        self._room = sub_hands, new_array(Value, values), new_array(ctypes.c_int32, 2 * values)
        lists = self._check.lists
        lists.sub_hands, lists.values, lists.slots = self._room

    def _texts(self, column: pa.Array) -> Texts:
        _, offsets, letters = column.buffers()
        return Texts(
            letters=self._lend(np.frombuffer(letters or b"", np.uint8)),
            offsets=self._lend(np.frombuffer(offsets or b"", np.int32)[column.offset :]),
        )

    def _lend(self, items: Numbers, kind: type | None = None) -> Array[Any]:
        items = np.ascontiguousarray(items, kind)
        self._lent.append(items)
        return Array(items.ctypes.data, items.size, items.size)
