"""Solves puzzles that belong to no spec, such as the rows of a user's file."""

from collections.abc import Sequence
from typing import TypeAlias

from make24_engine.errors import TimeLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.progress import Progress

Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if time ran out, and a solution."""


def first_solutions(
    puzzles: Sequence[tuple[Hand, int]], rules: Rules, *, timeout: float | None, progress: Progress
) -> list[Answer]:
    """An answer for each hand and target, in order. The `timeout` is for each puzzle."""
    return [_searched(hand, target, rules, timeout) for hand, target in puzzles]


def _searched(hand: Hand, target: int, rules: Rules, timeout: float | None) -> Answer:
    try:
        found = Search(rules, clock=Clock(timeout)).solution(hand, target)
    except TimeLimitError:
        return None, None
    return (True, str(found)) if found else (False, None)
