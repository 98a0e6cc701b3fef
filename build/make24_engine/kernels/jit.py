"""How kernels are compiled, and where the machine code is kept."""

import os
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numpy.typing import NDArray

from make24_engine.errors import BuildError

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

NONE = -1
FIRST_ROOM = 2**15
"""The length that a growing array starts with."""

signed = cast(Callable[[Any], int], np.int64)
"""Widens a stored number, so that a function that takes it is compiled for one type only."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""An unsigned index skips the test for counting from the end, which hot loops feel."""

# Without Numba's runtime, passing an array costs no reference counting. Under NumPy's error
# model a division needs no test for zero, so loops that divide can use vector instructions.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class OutOfRoomError(Exception):
    """A kernel filled one of its arrays. The caller tries again with larger ones."""


class NotCompiledError(Exception):
    """A kernel is not in the cache."""


def inline(function: Function) -> Function:
    """A piece of a kernel, copied into its callers."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def routine(function: Function) -> Function:
    """A piece of a kernel that is too large or too rarely run to be worth copying."""
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True)(function))


def kernel(function: Function) -> Function:
    """A function that Python calls. It is compiled once, and loaded from the cache after that."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
    try:
        return cast(Function, numba.njit(**_OPTIONS, nogil=True, cache=True)(function))
    finally:
        numba.config.CACHE_DIR = usual


def counter() -> Array:
    """A number that kernels can change."""
    return np.zeros(1, np.int64)


@inline
def take(count: Array, capacity: int) -> int:
    """The next free place in an array."""
    if count[0] >= capacity:
        raise OutOfRoomError
    count[0] += 1
    return count[0] - 1


@contextmanager
def cached_only() -> Iterator[None]:
    """Raise NotCompiledError where a kernel would be compiled."""

    class Refusal(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            raise NotCompiledError

        def on_end(self, _: object) -> None:
            """Never reached: no compilation starts."""

    with event.install_listener("numba:compile", Refusal()):
        yield


@cache
def _cache_folder() -> Path:
    """A folder for this very source: Numba notices a change only in a kernel's own file."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "game" / "difficulty.py"]
    name = f"kernels-{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
    folder = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("make24")) / name
    existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    if existing.is_dir() and os.access(existing, os.W_OK):
        return folder
    return _private_temporary_folder() / name


def _private_temporary_folder() -> Path:
    """Cached code is run, so a folder that other users could fill is no place for it."""
    if not hasattr(os, "getuid"):
        return Path(tempfile.gettempdir(), "make24")  # On Windows, each user has their own.
    folder = Path(tempfile.gettempdir(), f"make24-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or stat.S_IMODE(status.st_mode) != 0o700:
        raise BuildError("There is nowhere to keep the compiled solver. Set NUMBA_CACHE_DIR.")
    return folder
