"""What kernels are written with: structures that Python and machine code share, and decorators.

At run time the decorated functions are never called. `compiler` sets `compile_with` and `WIDE`
before it imports the kernels, and so compiles the same source for two kinds of number.
"""

import ctypes
import math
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
SCATTER = 0x9E3779B97F4A7C15

_TWINS = ("difficulty", "expression", "operators")
_MAPPED_FROM = 2**16
_HUGE_PAGES_FROM = 2**24


class HaltError(Exception):
    """A kernel cannot go on: an array is full, it was told to stop, or it declines the puzzle."""


class Array(Structure, Generic[Item]):
    """Room for items, of which the first `used` count. A kernel's indexes are not checked."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("used", ctypes.c_int64),
        ("room", ctypes.c_int64),
    )

    @staticmethod
    def on(buffer: Any, item_size: int) -> "Array[Any]":
        """The items of a writable buffer, which is not copied."""
        size = memoryview(buffer).nbytes
        address = ctypes.addressof(ctypes.c_char.from_buffer(buffer)) if size else None
        items: Array[Any] = Array(address, size // item_size, size // item_size)
        items.buffer = buffer
        return items

    if TYPE_CHECKING:
        used: int
        room: int
        buffer: Any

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
    try:
        small = size < _MAPPED_FROM
        memory = bytearray(size) if small else mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None
    if isinstance(memory, mmap.mmap) and size >= _HUGE_PAGES_FROM and sys.platform == "linux":
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    items = Array.on(memory, 1)
    items.used, items.room = 0, room
    return items


@cache
def item_of(kind: Any, path: str) -> Any:
    """The type of the items of an array, such as `item_of(Work, "nodes.steps")`."""
    for name in path.split("."):
        kind = kind.__annotations__[name]
    return get_args(kind)[0]


@cache
def size_of(kind: Any, path: str) -> int:
    return ctypes.sizeof(c_type(item_of(kind, path)))


def bytes_of(array: Array[Any], size: int) -> memoryview:
    """The first bytes of an array, not copied."""
    return memoryview(array.buffer).cast("B")[:size]


def _decorator(role: str) -> Callable[[Function], Function]:
    return lambda function: compile_with(function, role) if compile_with else function


inline = _decorator("inline")
"""A piece of a kernel, copied into its callers."""
routine = _decorator("routine")
"""A piece of a kernel that is recursive, or too large or too rarely run to be worth copying."""
wide_routine = _decorator("wide_routine")
"""A routine that is called only `if WIDE`."""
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
def floor(number: float) -> float:
    return float(math.floor(number))


@primitive
def small_int(number: float) -> int:
    """For a number below 2^31, which vector instructions can convert."""
    return int(number)


@primitive
def scatter(key: int) -> int:
    """40 well-mixed bits: multiplying by 2^64 over the golden ratio mixes the upper ones."""
    return key * SCATTER % 2**64 >> 24


@primitive
def reserve(array: Array[Any], count: int) -> int:
    """Take room for so many items, and return where it begins. Halts if the array is full."""
    array.used += count
    if array.used > array.room:
        raise HaltError
    return array.used - count


@primitive
def add_shared(array: Array[int], index: int, amount: int) -> int:
    """Add to an item that other threads add to as well, and return what it was."""
    array[index] += amount
    return array[index] - amount


def sources() -> Iterator[Path]:
    """Every file that the machine code depends on."""
    here = Path(__file__).parent
    yield from sorted(here.glob("*.py"))
    yield from sorted(here.parent.glob("verifier/second/*.py"))
    yield from (here.parent / "game" / f"{name}.py" for name in _TWINS)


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


@cache
def compiled(kernel: Callable[..., None], *, wide: bool) -> Callable[[Any], int]:
    """A kernel's machine code. It lets other threads run, and returns whether it halted."""
    code: Any = library()
    vector = hasattr(code, "has_vectors") and code.has_vectors()
    return getattr(code, f"{kernel.__name__}_{'wide' if wide else 'plain'}{'_vector' * vector}")  # type: ignore[no-any-return]
