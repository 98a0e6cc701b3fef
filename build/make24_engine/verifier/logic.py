"""Checks what a shard says of its puzzles. The shard's shape must be known to be right."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from make24_engine.errors import InputError
from make24_engine.format.rows import puzzle_cells, solution_cells
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.expression import Expression, as_played, parse
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.spec import deck_of
from make24_engine.verifier.shape import read
from make24_engine.verifier.shard import Fault, Shard

Row = dict[str, Any]

# With this many targets to decide, listing all that a hand makes is quicker than searching.
_MANY_TARGETS, _LISTABLE_CARDS = 40, 6
_SAMPLED_SOLUTIONS = 1000


def logic_faults(shard: Shard, rows: Sequence[int]) -> list[Fault]:
    """The first fault in each file, among these rows of the shard's puzzles."""
    first: dict[str, Fault] = {}
    for fault in _faults(shard, rows):
        first.setdefault(fault.file, fault)
    return list(first.values())


def _faults(shard: Shard, rows: Sequence[int]) -> Iterator[Fault]:
    deck, hands = deck_of(shard.spec), read(shard, "hands")
    for hand_id, group in groupby(_puzzles(shard, rows), lambda puzzle: puzzle["hand_id"]):
        hand, puzzles = deck.hand(hand_id), list(group)
        (stored,) = hands.slice(hand_id - shard.hand_ids.start, 1).to_pylist()
        if (stored["hand"], stored["deals"]) != (hand_text(hand), deck.deals(hand)):
            yield shard.fault("hands", f"has the wrong cards or deals for {hand_text(hand)}")
        unsure = sum("solutions" in each or each["needs_fraction"] is not False for each in puzzles)
        listed = unsure >= _MANY_TARGETS and len(hand) <= _LISTABLE_CARDS
        checker = _HandChecker(shard, hand, table_size=len(hand) if listed else 3)
        for puzzle in puzzles:
            for dataset, problem in checker.problems(puzzle):
                yield shard.fault(dataset, f"{hand_text(hand)} to {puzzle['target']}: {problem}")


def _puzzles(shard: Shard, rows: Sequence[int]) -> list[Row]:
    """The puzzles' rows, each with its `solutions` where those are stored."""
    table = read(shard, "puzzles")
    puzzles: list[Row] = table.take(np.asarray(rows)).to_pylist()
    if "solutions" in shard.parts:
        solutions, ends = read(shard, "solutions"), np.cumsum(table["n_solutions"].to_numpy())
        for row, puzzle in zip(rows, puzzles, strict=True):
            count = puzzle["n_solutions"]
            step = 1 + count // _SAMPLED_SOLUTIONS if _sampled(shard) else 1
            puzzle["solutions"] = solutions.slice(ends[row] - count, count)[::step].to_pylist()
    return puzzles


def _sampled(shard: Shard) -> bool:
    return not shard.full and shard.spec.size > _LISTABLE_CARDS


class _HandChecker:
    def __init__(self, shard: Shard, hand: Hand, table_size: int) -> None:
        self._hand, self._rules = hand, shard.spec.rules
        self._search = Search(self._rules, table_size=table_size)
        relist = "solutions" in shard.parts and not _sampled(shard)
        self._solver = Solver(self._rules, table_size=min(table_size, 5)) if relist else None

    def problems(self, puzzle: Row) -> Iterator[tuple[str, str]]:
        """Each problem, with the dataset that has it."""
        target, text = puzzle["target"], puzzle["solution"]
        if text is None:
            if found := self._search.solution(self._hand, target):
                yield "puzzles", f"is called unsolvable, but {found} solves it"
        elif not (solution := self._valid(text, target)):
            yield "puzzles", f"{text} is not a solution"
        elif solution.uses_fraction != puzzle["needs_fraction"]:
            yield "puzzles", f"needs_fraction does not fit {text}"
        elif solution.uses_fraction:
            found = self._search.solution(self._hand, target)
            if found and not found.uses_fraction:
                yield "puzzles", f"is said to need a fraction, but {found} has none"
        if puzzle.get("solutions"):
            yield from self._list_problems(puzzle)

    def _list_problems(self, puzzle: Row) -> Iterator[tuple[str, str]]:
        for row in puzzle["solutions"]:
            solution = self._valid(row["expression"], puzzle["target"])
            if not solution:
                yield "solutions", f"{row['expression']} is not a solution"
                return
            if any(row[name] != cell for name, cell in solution_cells(solution).items()):
                yield "solutions", f"the columns of {solution} do not describe it"
        texts = [row["expression"] for row in puzzle["solutions"]]
        if puzzle["solution"] != texts[0]:
            yield "puzzles", "its solution is not the one of rank 1"
        if self._solver:
            solutions = self._solver.distinct(self._hand, puzzle["target"])
            if texts != list(map(str, solutions)):
                yield (
                    "solutions",
                    f"the list is not that of its {len(solutions)} distinct solutions",
                )
            elif puzzle["difficulty"] != puzzle_cells(self._hand, solutions)["difficulty"]:
                yield "puzzles", "its difficulty is wrong"

    def _valid(self, text: str, target: int) -> Expression | None:
        try:
            solution = parse(text)
        except InputError:
            return None
        return as_played(solution, self._hand, self._rules) if solution.value == target else None
