"""What kernels are written with: structures that Python and machine code share, and decorators.

At run time the decorated functions are never called. The compiler sets `compile_with` and `WIDE`
before it imports the kernels, and so compiles the same source for two kinds of number.
"""

import ctypes
import math
import sys
from collections.abc import Callable
from ctypes import Structure as Structure
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    TypeAlias,
    TypeVar,
    cast,
    get_args,
    get_origin,
)

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

Byte: TypeAlias = Annotated[int, ctypes.c_uint8]
Short: TypeAlias = Annotated[int, ctypes.c_int16]
Index: TypeAlias = Annotated[int, ctypes.c_int32]
Shared: TypeAlias = Annotated[int, ctypes.c_int64, "volatile"]
"""Read or written by another thread while a kernel runs."""

NONE = -1

WIDE = False
"""Whether numbers are 64-bit integers and all rules apply, or doubles, for unsigned hands."""

compile_with: Callable[[Any, str], Any] | None = None

_C_TYPES = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
SCATTER = 0x9E3779B97F4A7C15


class HaltError(Exception):
    """A kernel cannot go on: an array is full, it was told to stop, or it declines the puzzle."""


class Array(Structure, Generic[Item]):
    """Room for items, of which the first `used` count. A kernel's indexes are not checked."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("used", ctypes.c_int64),
        ("room", ctypes.c_int64),
    )

    if TYPE_CHECKING:
        item_size: int
        data: int | None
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
    if get_origin(hint) is Array:
        return _array_of(*get_args(hint))
    return _C_TYPES.get(hint, hint)


@cache
def _array_of(item: Any) -> type[Array[Any]]:
    """ctypes would forget the items' type, and Python needs it to make room."""
    return type("Array", (Array,), {"item_size": ctypes.sizeof(c_type(item))})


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
    """A function that the toolchain gives in machine terms. Its Python says what it means."""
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


def prefetch(array: Array[Any], index: int) -> None:
    """Have the processor start to fetch an item from memory, and go on. Any index is harmless."""
