"""What kernels are written with: structures that Python and machine code share, and decorators.

At run time the decorated functions are never called. `compiler` sets `compile_with` and `WIDE`
before it imports the kernels, and so compiles the same source for two kinds of number.
"""

import ctypes
import mmap
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import Structure as Structure
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar, cast, get_args

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

Byte: TypeAlias = Annotated[int, ctypes.c_uint8]
Short: TypeAlias = Annotated[int, ctypes.c_int16]
Index: TypeAlias = Annotated[int, ctypes.c_int32]
Shared: TypeAlias = Annotated[int, ctypes.c_int64, "volatile"]
"""Read or written by another thread while a kernel runs."""

NONE = -1

WIDE = False
"""Whether numbers are 64-bit integers and all rules apply, or doubles and plain rules only."""

compile_with: Callable[[Any, str], Any] | None = None

_PLAIN_TYPES = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_MAPPED_FROM = 2**16
_HUGE_PAGES_FROM = 2**24


class HaltError(Exception):
    """A kernel cannot go on: an array is full, it was told to stop, or it declines the puzzle."""


class Array(Structure, Generic[Item]):
    """Room for items, of which the first `used` count. A kernel's indexes are not checked."""

    _fields_ = (
        ("data", ctypes.POINTER(ctypes.c_char)),
        ("used", ctypes.c_int64),
        ("room", ctypes.c_int64),
    )

    if TYPE_CHECKING:
        used: int
        room: int

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...


def struct(kind: type[Item]) -> type[Item]:
    """Lay a class's annotated fields out as C does. A kernel holds one by reference."""
    fields = kind.__annotations__.items()
    cast(Any, kind)._fields_ = [(name, c_type(hint)) for name, hint in fields]
    return kind


def c_type(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return get_args(hint)[1]
    return _PLAIN_TYPES.get(hint) or getattr(hint, "__origin__", hint)


def new_array(item: Any, room: int) -> Array[Any]:
    """Of zeros. A large one takes memory only as far as it is used."""
    size = max(room, 1) * ctypes.sizeof(c_type(item))
    if size < _MAPPED_FROM:
        return Array(ctypes.create_string_buffer(size), 0, room)
    try:
        memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None
    if size >= _HUGE_PAGES_FROM and sys.platform == "linux":
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return Array((ctypes.c_char * size).from_buffer(memory), 0, room)


def array_on(item: Any, buffer: Any) -> Array[Any]:
    """The items of a writable buffer, which is not copied."""
    size = memoryview(buffer).nbytes
    count = size // ctypes.sizeof(c_type(item))
    return Array((ctypes.c_char * size).from_buffer(buffer), count, count)


def bytes_of(array: Array[Any], size: int) -> memoryview:
    """The first bytes of an array, not copied. They last as long as the array does."""
    return memoryview(ctypes.cast(array.data, ctypes.POINTER(ctypes.c_char * size))[0]).cast("B")


def _decorator(role: str) -> Callable[[Function], Function]:
    return lambda function: compile_with(function, role) if compile_with else function


inline = _decorator("inline")
"""A piece of a kernel, copied into its callers."""
routine = _decorator("routine")
"""A piece of a kernel that is recursive, or too large or too rarely run to be worth copying."""
kernel = _decorator("kernel")
"""A function that Python calls, with one structure."""


PRIMITIVES: list[Callable[..., Any]] = []


def primitive(function: Function) -> Function:
    """A function that `lowering` gives in machine terms. Its Python says what it means."""
    PRIMITIVES.append(function)
    return function


@primitive
def bit_count(number: int) -> int:
    return number.bit_count()


@primitive
def lowest_bit(number: int) -> int:
    return (number & -number).bit_length() - 1


@primitive
def float_bits(number: float) -> int:
    return int.from_bytes(bytes(ctypes.c_double(number)), sys.byteorder, signed=True)


@primitive
def dot(a: int, b: int, c: int, d: int) -> int:
    """a·b + c·d, worked out in 128 bits and held to ±2^62."""
    return max(min(a * b + c * d, 2**62), -(2**62))


@primitive
def dot_divided(a: int, b: int, c: int, d: int, divisor: int) -> tuple[int, int]:
    """The quotient and remainder of |a·b + c·d|, with the quotient held to 2^62."""
    quotient, remainder = divmod(abs(a * b + c * d), divisor)
    return min(quotient, 2**62), remainder


@primitive
def copy_16(source: Array[Byte], start: int, target: Array[Byte], at: int) -> None:
    """Copy sixteen bytes at once."""
    bytes_of(target, at + 16)[at:] = bytes_of(source, start + 16)[start:]


def sources() -> Iterator[Path]:
    """Every file that the machine code depends on."""
    here = Path(__file__).parent
    yield from sorted(path for path in here.glob("*.py") if path.name != "engine.py")
    yield here.parent / "game" / "difficulty.py"


def library_path() -> Path:
    """Named for the source that it was compiled from, so that a stale library is never found."""
    digest = zlib.crc32(b"".join(path.read_bytes() for path in sources()))
    return Path(__file__).with_name(f"kernels-{digest:08x}.native")


@cache
def library() -> ctypes.CDLL | None:
    """The compiled kernels, if this install has them."""
    try:
        return ctypes.CDLL(str(library_path()))
    except OSError:
        return None
