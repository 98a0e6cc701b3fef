"""The puzzles that pages show, and reading them from a database."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from make24.exporting.conditions import blamed_on_where, where_clause
from make24.solving.sources import unstored_solutions
from make24.storage.lookup import Lookup
from make24.storage.session import Session, guarded
from make24.storage.store import Store
from make24.storage.views import VIEWS
from make24_engine.errors import QueryError
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.difficulty import SCORED_SIZE, level
from make24_engine.game.expression import Expression
from make24_engine.game.working import arranged, moves_in


class ShownPuzzle(NamedTuple):
    cards: Hand
    target: int
    solution: Expression | None
    """In the order in which a person would work it out."""
    n_solutions: int | None = None
    difficulty: float | None = None
    undecided: bool = False
    """Whether the search gave up. If so, the lack of a solution proves nothing."""

    @property
    def level(self) -> str | None:
        return None if self.difficulty is None else level(self.difficulty)

    @property
    def steps(self) -> list[Expression]:
        """With the value of each numeral that has a point. A join needs no explaining."""
        moves = moves_in(self.solution) if self.solution else ()
        return [move for move in moves if move.op != "join"]


def stored_puzzles(session: Session, store: Store, query: str) -> list[ShownPuzzle]:
    """Those whose `cards` and `target` a query gives. `Lookup` works each solution out again."""
    chosen = [(tuple(row["cards"]), row["target"]) for row in session.records(query)]
    unstored = unstored_solutions(store, chosen)
    puzzles = []
    with closing(Lookup(store)) as lookup:
        for cards, target in chosen:
            stored = lookup.puzzle(cards, target)
            if stored is None or not stored.solvable:
                raise store.damaged(f"the row for {hand_text(cards)} is garbled")
            solution = arranged(stored.solution or unstored[cards, target], cards, store.spec.rules)
            puzzles.append(
                ShownPuzzle(cards, target, solution, stored.n_solutions, stored.difficulty)
            )
    return puzzles


@contextmanager
def puzzles_where(where: str | None) -> Iterator[str]:
    """SQL for a table of puzzles. Within this, a query that fails is blamed on `--where`."""
    query = f"FROM puzzles {where_clause(where)}"
    with blamed_on_where(where, VIEWS["puzzles"]):
        # In a query of its own, a condition cannot spill into ours.
        yield "puzzles" if where is None else f"({guarded(query)})"


def require_scored_size(sizes: Iterable[int], what: str) -> None:
    if others := {*sizes} - {SCORED_SIZE}:
        raise QueryError(f"{what} needs hands of {SCORED_SIZE} cards, not {min(others)}.")


def require_scores(store: Store, what: str) -> None:
    require_scored_size([store.spec.size], what)
    if store.spec.solutions != "all":
        raise QueryError(store.lacks_solutions(what))


def require_columns(store: Store, where: str | None) -> None:
    """For when too little matches: raise if the condition names a column that is all NULL."""
    named = (where or "").lower()
    if lack := store.lacks_column_in(named):
        raise QueryError(lack)
    if "n_solutions" in named and store.spec.solutions != "all":
        raise QueryError(store.lacks_solutions("The column n_solutions"))
    if "difficulty" in named:
        require_scores(store, "The column difficulty")
