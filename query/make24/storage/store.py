"""A database's folder and manifest, checked."""

import os
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from make24_engine.errors import DatabaseError, DatabaseWarning, InputError
from make24_engine.format.manifest import MANIFEST, Part, read_manifest
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.expression import parse, solves
from make24_engine.spec import MAX_SIZE


class Store:
    """DuckDB reads damage unawares, so opening checks sizes, and a reader checks hashes first."""

    def __init__(self, folder: Path, *, warn: bool = True) -> None:
        """Only `kept_store` turns `warn` off."""
        self.folder = folder
        self.name = folder.name
        self.manifest = read_manifest(folder)
        self.spec = self.manifest.spec
        self.has_verdicts_alone = self.spec.solutions == "none"
        self._hashed: dict[Part, tuple[int, int] | None] = {}
        """The files that were found whole, each with its stamp at that time."""
        self._check_sizes()
        if warn and self.manifest.may_be_wrong:
            warn_of_wrong_rows(folder)

    def files(self, dataset: str) -> list[Path]:
        """One for each shard, in order."""
        return [self.folder / part.path for part in self.manifest.parts_of(dataset)]

    def check_datasets(self, datasets: Iterable[str]) -> None:
        for dataset in datasets:
            self.check_hashes(self.manifest.parts_of(dataset))

    def check_hashes(self, parts: Iterable[Part]) -> None:
        """A file is hashed once, unless it has been written to since."""
        for part in parts:
            stamp = _stamp(self.folder, part.path)
            if stamp is None or self._hashed.get(part) != stamp:
                self._check(part, deep=True)
                self._hashed[part] = stamp

    def check_again(self) -> None:
        """For when reading has failed: a disk can spoil a file and leave its stamp as it was."""
        self._check_sizes()
        for part in list(self._hashed):
            self._check(part, deep=True)

    def lacks_solutions(self, what: str, depth: str = "all") -> str:
        """What to say of something that needs a deeper database than this."""
        need = f"{what} needs a database built with --solutions {depth}, and {self.name} stores"
        if not self.has_verdicts_alone:
            return f"{need} one solution a puzzle (in puzzles.solution)."
        if self.spec.size > MAX_SIZE:
            return (
                f"{need} verdicts alone, as any must with over {MAX_SIZE} cards a hand. "
                "In SQL, solve(cards, target) finds a solution."
            )
        return (
            f"{need} verdicts alone. Build one: make24 build {replace(self.spec, solutions=depth)}"
        )

    def lacks_column_in(self, sql: str) -> str | None:
        """What to say if SQL names a column that is NULL only because verdicts alone are stored."""
        named = re.search(r"(?<!\bas )\b(solution|needs_fraction)\b", sql.lower())
        if named and self.has_verdicts_alone:
            return self.lacks_solutions(f"The column {named[0]} is NULL here. It", "one")
        return None

    def is_replaced(self) -> bool:
        with suppress(DatabaseError):
            return read_manifest(self.folder) != self.manifest
        return False

    def damaged(self, problem: str, *, full: bool = False) -> DatabaseError:
        if self.is_replaced():
            return DatabaseError(
                f"{self.name} has been rebuilt since it was opened. Open it again."
            )
        return DatabaseError(f"{self.name} is damaged: {problem}. {_mend(self.folder, full=full)}")

    def check_row(
        self, hand: Hand, *, solvable: bool, solution: str | None, stored_hand: str | None
    ) -> None:
        """A row of `puzzles` must have a solution if and only if it is solvable, where any is kept.

        "Unsolvable" cannot be worked out again, so it must at least be said of the right hand.
        `stored_hand`, from `hands`, is needed only for that.
        """
        agrees = self.has_verdicts_alone or solvable == (solution is not None)
        if not agrees or (not solvable and stored_hand != hand_text(hand)):
            raise self.damaged(f"the row for {hand_text(hand)} is garbled")

    def check_closest(self, hand: Hand, target: int, closest: int | None) -> None:
        """For a puzzle that is stored as unsolvable, and the nearest that a search has made.

        A database that is known to have wrong rows has had its warning, and is still read whole.
        """
        if closest == target and not self.manifest.may_be_wrong:
            raise self.wrong_verdict(hand, target, solvable=False)

    def wrong_verdict(self, hand: Hand, target: int, *, solvable: bool) -> DatabaseError:
        """For a stored verdict that a search has refuted. A mere sample might pass it over."""
        said = (
            "solvable, but it has no solution" if solvable else "unsolvable, but it has a solution"
        )
        return self.damaged(f"it calls {hand_text(hand)} to {target} {said}", full=True)

    def checked(self, solution: str, hand: Hand, target: int) -> str:
        """A stored solution, once it has been worked out again."""
        with suppress(InputError):
            if solves(parse(solution), hand, target, self.spec.rules):
                return solution
        raise self.damaged(f"a stored solution of {hand_text(hand)} is wrong")

    def _check_sizes(self) -> None:
        for part in self.manifest.parts:
            self._check(part, deep=False)

    def _check(self, part: Part, *, deep: bool) -> None:
        if fault := part.fault(self.folder, deep=deep):
            raise self.damaged(f"{part.path} {fault}")


def kept_store(folder: Path) -> Store:
    """The same `Store` until the database is rebuilt, so that no file is hashed twice.

    It gives no warning if its rows may be wrong.
    """
    stamp = _stamp(folder, MANIFEST)
    return Store(folder, warn=False) if stamp is None else _store_at(folder, stamp)


@lru_cache(maxsize=32)
def _store_at(folder: Path, _manifest_stamp: tuple[int, int]) -> Store:
    return Store(folder, warn=False)


def doubt_about(folder: Path) -> str:
    """What to say of a database whose manifest shows that it may be wrong."""
    return (
        f"{folder.name} may hold wrong rows: the make24 that built it had a fault with negative "
        f"cards. {_mend(folder)}"
    )


def warn_of_wrong_rows(folder: Path) -> None:
    # Python shows a warning once for each place, so from here it shows once for each database.
    warnings.warn(doubt_about(folder), DatabaseWarning, stacklevel=1)


def _stamp(folder: Path, file: str) -> tuple[int, int] | None:
    """What changes when a file is replaced or written to."""
    try:
        status = os.stat(f"{folder}/{file}")  # noqa: PTH116 (A path takes longer to make.)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _mend(folder: Path, *, full: bool = False) -> str:
    flags = "--full --repair" if full else "--repair"
    return f'Run: make24 verify {flags} --db "{folder}"'
