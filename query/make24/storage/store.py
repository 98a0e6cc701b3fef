"""A database's folder and manifest, checked."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from make24_engine.errors import DatabaseError, DatabaseWarning, InputError
from make24_engine.format.manifest import Part, read_manifest
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.expression import parse, solves


class Store:
    """Opening checks that each file is there at its size, as DuckDB reads damage unawares."""

    def __init__(self, folder: Path, *, warn: bool = True) -> None:
        """Only a caller that will not use rows that may be wrong turns `warn` off."""
        self.folder, self.name = folder, folder.name
        self.manifest = read_manifest(folder)
        self.spec = self.manifest.spec
        self.check_parts(self.manifest.parts, deep=False)
        if warn and self.manifest.may_be_wrong:
            warn_of_wrong_rows(folder)

    def files(self, dataset: str) -> list[Path]:
        """One for each shard, in order."""
        return [self.folder / part.path for part in self.manifest.parts_of(dataset)]

    def check_hashes(self, datasets: Iterable[str]) -> None:
        self.check_parts(
            (part for name in datasets for part in self.manifest.parts_of(name)), deep=True
        )

    def lacks_solutions(self, what: str) -> str:
        return (
            f"{what} needs a database built with --solutions all, and {self.name} stores one "
            "solution a puzzle (in puzzles.solution)."
        )

    def is_replaced(self) -> bool:
        with suppress(DatabaseError):
            return read_manifest(self.folder) != self.manifest
        return False

    def damaged(self, problem: str) -> DatabaseError:
        if self.is_replaced():
            return DatabaseError(
                f"{self.name} has been rebuilt since it was opened. Open it again."
            )
        return DatabaseError(f"{self.name} is damaged: {problem}. {_mend(self.folder)}")

    def checked(self, solution: str, hand: Hand, target: int) -> str:
        """A stored solution, once it has been worked out again."""
        with suppress(InputError):
            if solves(parse(solution), hand, target, self.spec.rules):
                return solution
        raise self.damaged(f"a stored solution of {hand_text(hand)} is wrong")

    def check_parts(self, parts: Iterable[Part], *, deep: bool) -> None:
        for part in parts:
            if fault := part.fault(self.folder, deep=deep):
                raise self.damaged(f"{part.path} {fault}")


def doubt_about(folder: Path) -> str:
    """What to say of a database whose manifest shows that it may be wrong."""
    return (
        f"{folder.name} may hold wrong rows: the make24 that built it had a fault with negative "
        f"cards. {_mend(folder)}"
    )


def warn_of_wrong_rows(folder: Path) -> None:
    # Python shows a warning once for each place, so from here it shows once for each database.
    warnings.warn(doubt_about(folder), DatabaseWarning, stacklevel=1)


def _mend(folder: Path) -> str:
    return f'Run: make24 verify --repair --db "{folder}"'
