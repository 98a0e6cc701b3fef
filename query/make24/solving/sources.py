"""Which database answers a puzzle."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from make24.files.paths import PathText
from make24.options import Setup
from make24.storage.locations import database_folders, locate
from make24.storage.store import Store, doubt_about, kept_store
from make24_engine.errors import DatabaseError, TimeLimitError
from make24_engine.game.cards import hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.spec import deck_of, target_index

# The solvers are loaded only when they are needed, so that a lookup starts quickly.
if TYPE_CHECKING:
    from make24_engine.progress import Progress
    from make24_engine.solve import Puzzle

LIVE = "live"
"""The source of an answer that no database gave."""

HeldPuzzles: TypeAlias = "dict[Puzzle, int]"
"""Puzzles that a database holds, each with its `hand_id` there."""

StoredAnswer = TypeVar("StoredAnswer")


def chosen_store(db: PathText | None) -> Store | None:
    """The database of `--db`, for `Sources`. It gives no warning, as no doubted row is used."""
    return None if db is None else kept_store(locate(db))


class Sources:
    """The first database that has the rules and holds the puzzle answers, or only the chosen one.

    One whose rows may be wrong is passed over, with a note. So is a broken one, unless it was
    chosen: then it is an error.
    """

    def __init__(self, setup: Setup, notes: list[str]) -> None:
        self._setup = setup
        self._notes = notes
        self._passed_over: set[Path] = set()

    def answers(
        self,
        puzzles: "list[Puzzle]",
        read: "Callable[[Store, HeldPuzzles], dict[Puzzle, StoredAnswer]]",
    ) -> "dict[Puzzle, StoredAnswer]":
        """What `read` finds for each puzzle. One that it leaves out goes to the next database."""
        if store := self._setup.store:
            held = self._trusted(puzzles, store)
            return read(store, held) if held else {}
        found: dict[Puzzle, StoredAnswer] = {}
        for folder in database_folders():
            if folder in self._passed_over:
                continue
            try:
                store = kept_store(folder)
                if held := self._trusted(puzzles, store):
                    found |= read(store, held)
            except DatabaseError as error:
                self._pass_over(folder, str(error))
            puzzles = [puzzle for puzzle in puzzles if puzzle not in found]
            if not puzzles:
                break
        return found

    def _trusted(self, puzzles: "list[Puzzle]", store: Store) -> HeldPuzzles:
        """Those of the puzzles that this database may answer."""
        if store.spec.rules != self._setup.rules:
            return {}
        spec, deck = store.spec, deck_of(store.spec)
        asked = [puzzle for puzzle in puzzles if target_index(spec, puzzle[1]) is not None]
        hand_ids = {hand: deck.hand_id(hand) for hand in {hand for hand, _ in asked}}
        held = {puzzle: number for puzzle in asked if (number := hand_ids[puzzle[0]]) is not None}
        if held and store.manifest.may_be_wrong:
            self._pass_over(store.folder, doubt_about(store.folder))
            return {}
        return held

    def _pass_over(self, folder: Path, reason: str) -> None:
        if folder not in self._passed_over:
            self._passed_over.add(folder)
            self._notes.append(f"Passed over a database: {reason}")


def solved_again(
    store: Store,
    solvable: "Iterable[Puzzle]",
    *,
    timeout: float | None = None,
    clock: Clock | None = None,
    progress: "Progress | None" = None,
) -> "dict[Puzzle, str]":
    """Solutions found live, if a database has none, or old ones that may have needless operators.

    `timeout` is for each puzzle, and `clock` for all. One that there is no time for is left out.
    """
    if not (store.has_verdicts_alone or store.manifest.may_have_needless_operators):
        return {}
    from make24_engine.progress import Progress
    from make24_engine.solve import first_solutions

    puzzles = list(solvable)
    answers = first_solutions(
        puzzles,
        store.spec.rules,
        timeout=timeout,
        clock=clock,
        progress=progress or Progress(False),
    )
    found = {}
    for puzzle, (is_solvable, solution) in zip(puzzles, answers, strict=True):
        if is_solvable is False:
            raise store.wrong_verdict(*puzzle, solvable=True)
        if solution is not None:
            found[puzzle] = solution
    return found


def unstored_solutions(store: Store, solvable: "Iterable[Puzzle]") -> "dict[Puzzle, str]":
    """A solution for every one of the puzzles if verdicts alone are stored, and else for none."""
    if not store.has_verdicts_alone:
        return {}
    puzzles = list(solvable)
    found = solved_again(store, puzzles, timeout=DEFAULT_TIMEOUT)
    for hand, target in puzzles:
        if (hand, target) not in found:
            raise TimeLimitError(
                f"No solution of {hand_text(hand)} to {target} was found in {DEFAULT_TIMEOUT:g} s, "
                f"and {store.name} stores none. Leave it out with --where."
            )
    return found
