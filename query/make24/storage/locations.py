"""Where databases are kept, and which there are."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from make24.files.paths import PathText, absolute
from make24.storage.store import Store
from make24_engine.errors import DatabaseError, InputError
from make24_engine.format.manifest import holds_database, unfinished_spec
from make24_engine.spec import PRESETS, Spec

DEFAULT_DATABASE = "classic"


@dataclass(frozen=True, kw_only=True)
class DatabaseInfo:
    """A database at a glance. The numbers are None unless it is `ready`."""

    name: str
    path: Path
    status: str
    """`ready`, `unfinished` or `broken`."""
    problem: str | None = None
    spec: Spec | None = None
    hands: int | None = None
    puzzles: int | None = None
    solutions: int | None = None
    """None also unless it was built with `--solutions all`."""
    bytes: int | None = None
    format_version: int | None = None
    results_version: int | None = None


def data_folders() -> list[Path]:
    """Where names are looked up, in order. Only the last is the same from every folder."""
    if chosen := os.environ.get("MAKE24_DATA"):
        return [absolute(chosen)]
    import platformdirs

    users = platformdirs.user_data_path("make24", appauthor=False)
    local = Path("data")
    has_local = any(holds_database(local / name) for name in _names_in(local))
    return [absolute(local), users] if has_local else [users]


@cache
def shipped_classic() -> Path:
    """Inside the package once installed; in a checkout, at the top."""
    package = Path(__file__).parents[1]
    installed = package / "data" / DEFAULT_DATABASE
    return installed if installed.exists() else package.parents[1] / "data" / DEFAULT_DATABASE


def database_folders() -> Iterator[Path]:
    """Each database that has a name, in the order in which `solve` tries them."""
    homes = data_folders()
    names = {name for home in homes for name in _names_in(home)}
    own_classic = _named(DEFAULT_DATABASE, homes) if names else None
    yield own_classic or shipped_classic()
    for name in sorted(names - {DEFAULT_DATABASE}):
        if folder := _named(name, homes):
            yield folder


def locate(database: PathText) -> Path:
    """The folder that `--db` means: a name in the data folder first, and else a path."""
    path = Path(database)
    homes = data_folders()
    is_name = isinstance(database, str) and database == path.name and database not in ("", "..")
    if is_name and (named := _named(path.name, homes)):
        return named
    if holds_database(absolute(path)):
        return absolute(path)
    if is_name and database == DEFAULT_DATABASE:
        return shipped_classic()
    if is_name and database in PRESETS:
        raise DatabaseError(f"{database} is not built yet. Build it: make24 build {database}")
    if os.path.exists(absolute(path)):  # noqa: PTH110 (Path.exists raises on a long name.)
        return absolute(path)  # Reading its manifest will say what is wrong.
    searched = " or ".join(map(str, homes))
    where = f"named {database} in {searched}" if is_name else f"at {absolute(path)}"
    raise DatabaseError(f"There is no database {where}. `make24 list` shows those there are.")


def require_outside_databases(path: Path) -> None:
    """A user's file is never written inside a database, even by way of a link."""
    folder = Path(os.path.realpath(path.parent))
    for outer in (folder, *folder.parents):
        if holds_database(outer):
            raise InputError(f"{path} is inside the database {outer}. Write it elsewhere.")


def databases() -> list[DatabaseInfo]:
    """The databases of the data folder, and `classic`, in the order in which `solve` tries them."""
    return list(map(_folder_info, database_folders()))


def store_info(store: Store) -> DatabaseInfo:
    manifest = store.manifest
    return DatabaseInfo(
        name=store.name,
        path=store.folder,
        status="ready",
        spec=store.spec,
        hands=manifest.rows["hands"],
        puzzles=manifest.rows["puzzles"],
        solutions=manifest.rows.get("solutions"),
        bytes=sum(part.size for part in manifest.parts),
        format_version=manifest.format_version,
        results_version=manifest.results_version,
    )


def _folder_info(folder: Path) -> DatabaseInfo:
    try:
        return store_info(Store(folder))
    except DatabaseError as error:
        spec = unfinished_spec(folder)
        status = "unfinished" if spec else "broken"
        return DatabaseInfo(
            name=folder.name, path=folder, status=status, problem=str(error), spec=spec
        )


def _named(name: str, homes: list[Path]) -> Path | None:
    return next(filter(holds_database, (home / name for home in homes)), None)


def _names_in(home: Path) -> list[str]:
    try:
        return os.listdir(home)  # noqa: PTH208 (Every `solve` comes here, and paths are slow.)
    except OSError:
        return []
