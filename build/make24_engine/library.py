"""Finding the compiled kernels, and giving them memory."""

import ctypes
import mmap
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from make24_engine.native import Array

LIBRARY_NAMES = "kernels-*.native"

_PACKAGE = Path(__file__).parent
_ELF_HEADER = struct.Struct("<40xQ10xHH")
"""Where the table of sections is, which ends the file; the size of an entry; and how many."""
_MAPPED_FROM = 2**16
_HUGE_PAGES_FROM = 2**24
_HUGE_PAGE = 2**21


def sources() -> Iterator[Path]:
    """Every file that the machine code depends on."""
    yield _PACKAGE / "native.py"
    for folder in ("kernels", "verifier/second", "toolchain"):
        yield from sorted((_PACKAGE / folder).glob("*.py"))
    for name in ("difficulty", "expression", "operators"):
        yield _PACKAGE / "game" / f"{name}.py"


def library_path() -> Path:
    """Named for the source that it was compiled from, so that a stale library is never found."""
    digest = zlib.crc32(b"".join(path.read_bytes() for path in sources()))
    return _PACKAGE / "kernels" / f"kernels-{digest:08x}.native"


def library() -> ctypes.CDLL | None:
    """The compiled kernels, if this install has them."""
    loaded = _loaded()
    return loaded if isinstance(loaded, ctypes.CDLL) else None


def why_no_kernels() -> str | None:
    """The cause and the fix, if `library` is None."""
    if library() is not None:
        return None
    path = library_path()
    if path.exists():
        return (
            f"Their library will not load ({_loaded()}). It may be damaged, or made for another "
            "kind of machine. Install make24 again on this one."
        )
    if any(path.parent.glob(LIBRARY_NAMES)):
        return "Their source has changed since they were compiled. Run `pip install -e .` again."
    return (
        "This install has none. Install make24's wheel for this machine, as an Intel Mac must, or "
        "install it from source with `pip install -v`, which shows why they do not compile."
    )


def lacks_vectors() -> bool:
    """Whether the processor is known to be an x86-64 without AVX2 and what came with it."""
    code = library()
    return code is not None and hasattr(code, "has_vectors") and not code.has_vectors()


@cache
def _loaded() -> ctypes.CDLL | OSError:
    try:
        path = library_path()
        _require_whole(path)
        return ctypes.CDLL(str(path))
    except OSError as error:
        return error


def _require_whole(path: Path) -> None:
    """Linux would load a library that is cut short, and crash on the part that is missing."""
    with path.open("rb") as file:
        header = file.read(_ELF_HEADER.size)
    if header.startswith(b"\x7fELF") and len(header) == _ELF_HEADER.size:
        last_table, entry_size, entries = _ELF_HEADER.unpack(header)
        if path.stat().st_size < last_table + entry_size * entries:
            raise OSError(f"{path} is cut short")


@cache
def compiled(kernel: Callable[..., None], *, wide: bool) -> Callable[[Any], int]:
    """A kernel's machine code. It lets other threads run, and returns whether it halted."""
    code: Any = library()
    name = f"{kernel.__name__}_{'wide' if wide else 'narrow'}"
    if hasattr(code, "has_vectors") and code.has_vectors():
        name += "_vector"
    function: Callable[[Any], int] = getattr(code, name)
    return function


class Memory:
    """What the arrays of some structures point at. Keep it for as long as those are used."""

    def __init__(self) -> None:
        self._buffers: dict[int, Any] = {}
        """By the address of the array."""

    def lend(self, array: Array[Any], buffer: Any) -> None:
        """Make a buffer's items, not copied, the whole of an array.

        The buffer must be writable, or else a NumPy array that no kernel writes to.
        """
        view = memoryview(buffer)
        assert view.c_contiguous
        size = view.nbytes
        if hasattr(buffer, "ctypes"):
            array.data = buffer.ctypes.data
        else:
            array.data = ctypes.addressof(ctypes.c_char.from_buffer(buffer)) if size else None
        array.used = array.room = size // array.item_size
        self._buffers[ctypes.addressof(array)] = buffer

    def renew(self, array: Array[Any], room: int, *, keeping: int = 0) -> None:
        """Give an array new room, all zeros but for the first items that it is `keeping`."""
        buffer = _zeros(max(room, 1) * array.item_size)
        if keeping:
            kept = self.view(array, min(keeping, array.room))
            memoryview(buffer)[: len(kept)] = kept
        self.lend(array, buffer)
        array.used, array.room = 0, room

    def share(self, array: Array[Any], other: Array[Any]) -> None:
        """Make another array the same as this one."""
        other.data, other.used, other.room = array.data, array.used, array.room
        self._buffers[ctypes.addressof(other)] = self._buffers[ctypes.addressof(array)]

    def view(self, array: Array[Any], count: int) -> memoryview:
        """The bytes of an array's first items. The next kernel may overwrite them."""
        buffer = self._buffers[ctypes.addressof(array)]
        return memoryview(buffer).cast("B")[: count * array.item_size]

    def release(self, array: Array[Any], start: int, end: int) -> None:
        """Give back the memory of some items, which are not read again."""
        buffer = self._buffers[ctypes.addressof(array)]
        first_page = -(-start * array.item_size // _HUGE_PAGE)
        pages = end * array.item_size // _HUGE_PAGE - first_page
        if sys.platform != "win32" and pages > 0 and isinstance(buffer, mmap.mmap):
            buffer.madvise(mmap.MADV_DONTNEED, first_page * _HUGE_PAGE, pages * _HUGE_PAGE)


def _zeros(size: int) -> bytearray | mmap.mmap:
    """A large buffer takes memory only as far as it is used."""
    if size < _MAPPED_FROM:
        return bytearray(size)
    # Windows sets room aside for all of a buffer, and would do so again for a private copy.
    access = mmap.ACCESS_WRITE if sys.platform == "win32" else mmap.ACCESS_COPY
    try:
        buffer = mmap.mmap(-1, size, access=access)
    except OSError:
        raise MemoryError from None
    if size >= _HUGE_PAGES_FROM and sys.platform == "linux":
        with suppress(OSError):
            buffer.madvise(mmap.MADV_HUGEPAGE)
    return buffer
