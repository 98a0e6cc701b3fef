"""Paths as users give them."""

import os
from pathlib import Path
from typing import TypeAlias

PathText: TypeAlias = str | os.PathLike[str]


def absolute(path: PathText) -> Path:
    """With `~` expanded. Links stay as they are."""
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111
