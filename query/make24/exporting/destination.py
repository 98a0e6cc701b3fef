"""Where an export goes. Its files appear only when all of them are complete."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from make24.exporting.request import SPLIT, Request
from make24.files.writing import require_free
from make24.storage.locations import absolute
from make24_engine.builder.disk import put_in_place, sync_folder, temporary_beside
from make24_engine.errors import InputError


def destinations(request: Request) -> list[Path]:
    """A path for each split, once all are known to be free."""
    paths = [absolute(str(request.file).replace(SPLIT, name)) for name in request.shares]
    if len(set(paths)) < len(paths):
        raise InputError(f"All splits would go to {paths[0]}. Put {SPLIT} in the file's name.")
    with _explaining(paths[0]):
        _require_free(paths, force=request.force)
    return paths


@contextmanager
def staged(paths: Sequence[Path], *, force: bool) -> Iterator[list[BinaryIO]]:
    """Files to write and close, which take these paths if all goes well, and else vanish."""
    temporaries = [temporary_beside(path) for path in paths]
    with _explaining(paths[0]), ExitStack() as undo:
        files: list[BinaryIO] = []
        for temporary in temporaries:
            for folder in reversed(temporary.parents):
                if not folder.exists():
                    undo.callback(_remove_if_empty, folder)
                    folder.mkdir(exist_ok=True)
            undo.callback(temporary.unlink, missing_ok=True)
            files.append(undo.enter_context(temporary.open("wb")))
        yield files
        # The export may have taken hours.
        _require_free(paths, force=force)
        # Syncing is slow, so all of it comes first: Ctrl-C must not leave old and new splits mixed.
        for temporary in temporaries:
            put_in_place(temporary, temporary)
        for temporary, path in zip(temporaries, paths, strict=True):
            temporary.replace(path)
        for path in paths:
            sync_folder(path.parent)


def _require_free(paths: Sequence[Path], *, force: bool) -> None:
    for path in paths:
        require_free(path, force=force)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Export to another place."
        ) from None
