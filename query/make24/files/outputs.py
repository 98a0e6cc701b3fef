"""Where make24 may write a file for the user."""

import os
from pathlib import Path

from make24_engine.errors import InputError
from make24_engine.format.manifest import holds_database


def require_free(path: Path, *, force: bool) -> None:
    """Never inside a database, and over an existing file only with `force`."""
    real = Path(os.path.realpath(path.parent), path.name)
    if database := next(filter(holds_database, real.parents), None):
        raise InputError(f"{path} is inside the database {database}. Write it elsewhere.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is there already, and is not a file. Choose another name.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} is there already. Add --force to replace it.")
