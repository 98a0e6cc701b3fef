"""The solved puzzles that a page shows."""

from contextlib import closing
from typing import NamedTuple

from make24.storage.lookup import Lookup
from make24.storage.session import Session
from make24.storage.store import Store
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.difficulty import LEVEL_BOUNDS, SCORED_SIZE, level

_MEDIUM, _HARD = LEVEL_BOUNDS
LEVEL_CONDITIONS = {
    "easy": f"difficulty < {_MEDIUM}",
    "medium": f"difficulty >= {_MEDIUM} AND difficulty < {_HARD}",
    "hard": f"difficulty >= {_HARD}",
}


class Puzzle(NamedTuple):
    cards: Hand
    target: int
    solution: str
    n_solutions: int | None
    difficulty: float | None

    @property
    def level(self) -> str | None:
        return None if self.difficulty is None else level(self.difficulty)


def solved_puzzles(session: Session, store: Store, query: str) -> list[Puzzle]:
    """Those whose `cards` and `target` a query gives. `Lookup` works each solution out again."""
    puzzles = []
    with closing(Lookup(store)) as lookup:
        for row in session.records(query):
            cards, target = tuple(row["cards"]), row["target"]
            stored = lookup.puzzle(cards, target)
            if stored is None or stored.solution is None:
                raise store.damaged(f"the row for {hand_text(cards)} is garbled")
            puzzles.append(
                Puzzle(cards, target, stored.solution, stored.n_solutions, stored.difficulty)
            )
    return puzzles


def lacks_difficulty(store: Store, what: str) -> str | None:
    """Why `what` cannot be had from this database, unless it scores its puzzles."""
    if store.spec.size != SCORED_SIZE:
        return (
            f"{what} needs hands of {SCORED_SIZE} cards, and {store.name} deals {store.spec.size}."
        )
    if store.spec.solutions != "all":
        return f"{what} needs a database built with --solutions all, which {store.name} is not."
    return None
