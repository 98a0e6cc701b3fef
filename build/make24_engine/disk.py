"""Writing that a power cut cannot leave half done."""

import os
from contextlib import suppress
from pathlib import Path

_SHARING_VIOLATION = 32


def temporary_beside(path: Path) -> Path:
    """A name that no other process, on this machine or another, will pick."""
    return path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")


def write_atomically(path: Path, text: str, *, staging: Path | None = None) -> None:
    temporary = temporary_beside((staging or path.parent) / path.name)
    try:
        temporary.write_text(text, encoding="utf-8", newline="\n")
        put_in_place(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def put_in_place(temporary: Path, path: Path) -> None:
    """Rename a finished file, once its bytes are on the disk."""
    sync_file(temporary)
    temporary.replace(path)


def is_held_open(path: Path) -> bool:
    """Windows lets no file be replaced or removed while a program has it open."""
    if os.name != "nt":
        return False
    try:
        path.replace(path)
    except OSError as error:
        return getattr(error, "winerror", None) == _SHARING_VIOLATION
    return False


def sync_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder last. Windows cannot open a folder, and has no need to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
