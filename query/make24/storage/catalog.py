"""What databases there are."""

from dataclasses import dataclass
from pathlib import Path

from make24.storage.locations import database_folders
from make24.storage.store import Store
from make24_engine.errors import DatabaseError
from make24_engine.format.manifest import unfinished_spec
from make24_engine.spec import Spec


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
    """None also where one solution a puzzle is stored."""
    bytes: int | None = None
    format_version: int | None = None
    results_version: int | None = None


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
