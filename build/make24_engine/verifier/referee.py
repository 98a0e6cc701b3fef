"""The Python solver's word on stored puzzles. It alone calls a row wrong, and it says why."""

from collections.abc import Iterator
from typing import NamedTuple

from make24_engine.answers import puzzle_cells, solution_cells
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.clock import Clock
from make24_engine.game.expression import Expression, as_played, parse
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.verifier.claims import Claims


class Problem(NamedTuple):
    dataset: str
    text: str
    """It names the puzzle."""


class Referee:
    """Each check takes the row of a puzzle. It is quickest with a hand's puzzles together."""

    def __init__(self, claims: Claims, *, clock: Clock | None = None, table_size: int = 3) -> None:
        self._claims, self._clock, self._table_size = claims, clock or Clock(), table_size
        self._hand: Hand = ()

    def solution_problems(self, row: int, most: int | None = None) -> Iterator[Problem]:
        """Work out its solution, and its list: all of that, or the `most` spread over it.

        Where verdicts alone are stored, search for a solution.
        """
        if self._claims.is_bare:
            if self._claims.solvable[row] and not self._found(row):
                yield self._problem("puzzles", row, "is called solvable, but has no solution")
            return
        cells, rows = self._claims.cells(row), self._claims.list_rows(row)
        if (text := cells["solution"]) is None:
            if cells["solvable"]:
                yield self._problem("puzzles", row, "is called solvable, but lacks its solution")
            return
        if not (solution := self._played(row, text)):
            yield self._problem("puzzles", row, f"{text} is not a solution")
        elif solution.uses_fraction != cells["needs_fraction"]:
            yield self._problem("puzzles", row, f"needs_fraction does not fit {text}")
        if rows and text != self._claims.solution_cells(rows[0])["expression"]:
            yield self._problem("puzzles", row, "its solution is not the one of rank 1")
        step = 1 + len(rows) // most if most else 1
        for stored in map(self._claims.solution_cells, rows[::step]):
            if not (solution := self._played(row, stored["expression"])):
                yield self._problem("solutions", row, f"{stored['expression']} is not a solution")
            elif any(stored[name] != cell for name, cell in solution_cells(solution).items()):
                yield self._problem(
                    "solutions", row, f"the columns of {solution} do not describe it"
                )

    def verdict_problems(self, row: int) -> Iterator[Problem]:
        """Search again, if it is said to have no solution, or none without a fraction."""
        solvable = self._claims.solvable[row]
        if solvable and not self._claims.needs_fraction[row]:
            return
        found = self._found(row)
        if found and not solvable:
            yield self._problem("puzzles", row, f"is called unsolvable, but {found} solves it")
        elif found and not found.uses_fraction:
            yield self._problem("puzzles", row, f"is said to need a fraction, but {found} has none")

    def list_problems(self, row: int, *, to_the_letter: bool) -> Iterator[Problem]:
        """List its solutions again. Another make24 may have chosen other spellings for them."""
        if not (rows := self._claims.list_rows(row)):
            return
        hand, target = self._take_up(row)
        solutions = self._solver.distinct(hand, target)
        texts = self._claims.solutions["expression"][rows.start : rows.stop].to_pylist()
        if len(texts) != len(solutions) or (to_the_letter and texts != list(map(str, solutions))):
            problem = f"the list is not that of its {len(solutions)} distinct solutions"
            yield self._problem("solutions", row, problem)
        elif to_the_letter:
            difficulty = puzzle_cells(hand, solutions)["difficulty"]
            if self._claims.cells(row)["difficulty"] != difficulty:
                yield self._problem("puzzles", row, "its difficulty is wrong")

    def _found(self, row: int) -> Expression | None:
        hand, target = self._take_up(row)
        return self._search.solution(hand, target)

    def _take_up(self, row: int) -> tuple[Hand, int]:
        """The solvers remember sub-hands, so each hand gets new ones, to bound their memory."""
        hand, target = self._claims.puzzle(row)
        if hand != self._hand:
            rules, clock, self._hand = self._claims.rules, self._clock, hand
            self._search = Search(rules, clock=clock, table_size=self._table_size)
            self._solver = Solver(rules, clock=clock, table_size=min(self._table_size, 5))
        return hand, target

    def _played(self, row: int, text: str) -> Expression | None:
        self._clock.check()
        hand, target = self._claims.puzzle(row)
        try:
            solution = parse(text)
        except (InputError, RecursionError):
            return None
        return as_played(solution, hand, self._claims.rules) if solution.value == target else None

    def _problem(self, dataset: str, row: int, text: str) -> Problem:
        hand, target = self._claims.puzzle(row)
        return Problem(dataset, f"{hand_text(hand)} to {target}: {text}")
