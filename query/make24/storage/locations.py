"""Where databases are kept."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from make24.files.paths import PathText, absolute
from make24_engine.errors import DatabaseError, InputError
from make24_engine.format.manifest import holds_database
from make24_engine.spec import PRESETS

DEFAULT_DATABASE = "classic"


def data_folder() -> Path:
    if chosen := os.environ.get("MAKE24_DATA"):
        return absolute(chosen)
    if any(_databases_in(Path("data"))):
        return absolute("data")
    import platformdirs

    return platformdirs.user_data_path("make24", appauthor=False)


@cache
def shipped_classic() -> Path:
    """Inside the package once installed; in a checkout, at the top."""
    package = Path(__file__).parents[1]
    installed = package / "data" / DEFAULT_DATABASE
    return installed if installed.exists() else package.parents[1] / "data" / DEFAULT_DATABASE


def database_folders() -> Iterator[Path]:
    """Each database that has a name, in the order in which `solve` tries them."""
    home = data_folder()
    classic = home / DEFAULT_DATABASE
    yield classic if holds_database(classic) else shipped_classic()
    yield from sorted(folder for folder in _databases_in(home) if folder != classic)


def locate(database: PathText) -> Path:
    """The folder that `--db` means: a name in the data folder first, and else a path."""
    path, home = Path(database), data_folder()
    is_name = isinstance(database, str) and database == path.name and database not in ("", "..")
    for folder in (home / path, absolute(path)) if is_name else (absolute(path),):
        if holds_database(folder):
            return folder
    if is_name and database == DEFAULT_DATABASE:
        return shipped_classic()
    if is_name and database in PRESETS:
        raise DatabaseError(f"{database} is not built yet. Build it: make24 build {database}")
    if os.path.exists(absolute(path)):  # noqa: PTH110 (Path.exists raises on a long name.)
        return absolute(path)  # Reading its manifest will say what is wrong.
    where = f"named {database} in {home}" if is_name else f"at {absolute(path)}"
    raise DatabaseError(f"There is no database {where}. `make24 list` shows those there are.")


def require_outside_databases(path: Path) -> None:
    """A user's file is never written inside a database, even by way of a link."""
    folder = Path(os.path.realpath(path.parent))
    if database := next(filter(holds_database, (folder, *folder.parents)), None):
        raise InputError(f"{path} is inside the database {database}. Write it elsewhere.")


def _databases_in(home: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield from filter(holds_database, home.iterdir())
