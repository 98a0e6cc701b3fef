"""The one way to write for the user: whole files or none, and nothing left behind."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from make24_engine.disk import is_held_open, sync_file, sync_folder
from make24_engine.errors import InputError


def require_free(path: Path, *, force: bool) -> None:
    """An existing file is written over only with `force`."""
    with _explaining(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is there already, and is not a file. Choose another name.")
        if os.path.lexists(path) and not force:
            raise InputError(f"{path} is there already. Add --force to replace it.")
        if is_held_open(path):
            raise InputError(f"{path} is open in another program. Close it there, and try again.")


@contextmanager
def whole_files(paths: Sequence[Path], *, force: bool) -> Iterator[list[BinaryIO]]:
    """Open files, which all take these paths if the block ends well, and else vanish.

    The block may close them. Missing folders are made, and go again if nothing is written.
    """
    for path in paths:
        require_free(path, force=force)
    _remove_leftovers(*{path.parent for path in paths}, Path(tempfile.gettempdir()))
    drafts = [path.with_name(f".{path.name[:40]}.{_own_name()}") for path in paths]
    with _explaining(paths[0]), ExitStack() as undo:
        files: list[BinaryIO] = []
        for draft in drafts:
            for folder in reversed(draft.parents):
                if not folder.exists():
                    undo.callback(_remove_if_empty, folder)
                    folder.mkdir(exist_ok=True)
            undo.callback(draft.unlink, missing_ok=True)
            files.append(undo.enter_context(draft.open("wb")))
        yield files
        # Syncing is slow, so all of it comes first: Ctrl-C must not leave old and new files mixed.
        for file, draft in zip(files, drafts, strict=True):
            file.close()
            sync_file(draft)
        # The block may have taken hours, and a file may have appeared since.
        for path in paths:
            require_free(path, force=force)
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)
        for folder in {path.parent for path in paths}:
            sync_folder(folder)


def write_text(path: Path, text: str, *, force: bool) -> None:
    """One whole file, as UTF-8."""
    with whole_files([path], force=force) as [file]:
        # An argument can hold bytes that the terminal could not decode.
        file.write(text.encode(errors="replace"))


def scratch_path() -> Path:
    """An unused name in the system's temporary folder. It is cleared up if this process dies."""
    return Path(tempfile.gettempdir(), _own_name())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that lasts as long as the block."""
    folder = scratch_path()
    _remove_leftovers(folder.parent)
    try:
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_leftovers(*folders: Path) -> None:
    """Remove the drafts and scratch folders of processes that were killed on this machine."""
    name = re.compile(rf"(?:\..*\.)?make24-{_machine()}-([0-9]{{1,9}})-[0-9a-f]{{8}}\.tmp", re.S)
    for folder in folders:
        with suppress(OSError):
            for path in list(folder.glob("*make24-*.tmp")):
                if (match := name.fullmatch(path.name)) and not _is_running(int(match[1])):
                    shutil.rmtree(path, ignore_errors=True)
                    with suppress(OSError):
                        path.unlink()


def _own_name() -> str:
    return f"make24-{_machine()}-{os.getpid()}-{os.urandom(4).hex()}.tmp"


def _machine() -> str:
    """A process id means something only on its own host, and in its own container."""
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    with suppress(OSError):
        host += str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(os.fsencode(host)):08x}"


def _is_running(process_id: int) -> bool:
    import psutil

    return psutil.pid_exists(process_id)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Write it elsewhere.") from None
