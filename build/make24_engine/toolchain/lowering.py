"""Teaches Numba the structures and primitives of `native`. Used only while compiling."""

import ctypes
import operator
from functools import wraps
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

from make24_engine.native import SCATTER, Array, c_type, prefetch

_BYTE, _INDEX, _WORD, _DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_ADDRESS = _BYTE.as_pointer()


class Reference(types.Type):  # type: ignore[misc]
    """The address of a structure, or of an `Array[item]`."""

    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(name=str(hint).replace("make24_engine.", ""))

    @property
    def fields(self) -> dict[str, Any]:
        return {"used": int, "room": int} if self.item else dict(self.hint.__annotations__)

    @property
    def item(self) -> Any:
        return get_args(self.hint)[0] if get_origin(self.hint) is Array else None


extending.register_model(Reference)(extending.models.OpaqueModel)


def numba_type(hint: Any) -> Any:
    """Whole numbers of every width are read as 64 bits, so a kernel has just one integer type."""
    if hint is None:
        return types.none
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types(list(map(numba_type, get_args(hint))))
    if issubclass(kind := c_type(hint), ctypes.Structure):
        return Reference(hint)
    return {ctypes.c_double: types.float64, ctypes.c_bool: types.boolean}.get(kind, types.int64)


def signature_of(function: Any) -> Any:
    *arguments, result = map(numba_type, function.__annotations__.values())
    return result(*arguments)


class _Place:
    """A field or an item in memory. LLVM is told that places of different `name` never overlap."""

    def __init__(self, builder: Any, base: Any, offset: Any, hint: Any, name: str) -> None:
        self.builder, self.hint, self.kind = builder, hint, c_type(hint)
        self.address = builder.gep(base, [offset], inbounds=True)
        self.tag = _alias_tag(builder.module, name)
        self.volatile = "volatile" in getattr(hint, "__metadata__", ())

    def load(self) -> Any:
        if issubclass(self.kind, ctypes.Structure):
            return self.address
        builder, pointer = self.builder, self._pointer()
        value = (
            builder.load_atomic(pointer, "monotonic", 8) if self.volatile else builder.load(pointer)
        )
        value.set_metadata("tbaa", self.tag)
        if self.kind is ctypes.c_bool:
            return builder.icmp_unsigned("!=", value, _BYTE(0))
        if self.kind in (ctypes.c_double, ctypes.c_void_p):
            return value
        return (builder.zext if self.kind is ctypes.c_uint8 else builder.sext)(value, _WORD)

    def store(self, context: Any, value: Any, given: Any) -> None:
        builder, pointer = self.builder, self._pointer()
        value = context.cast(builder, value, given, numba_type(self.hint))
        if self.kind is not ctypes.c_double:
            fit = builder.zext if self.kind is ctypes.c_bool else builder.trunc
            value = fit(value, self._stored())
        if self.volatile:
            builder.store_atomic(value, pointer, "monotonic", 8)
        else:
            builder.store(value, pointer).set_metadata("tbaa", self.tag)

    def _stored(self) -> Any:
        special = {ctypes.c_double: _DOUBLE, ctypes.c_void_p: _ADDRESS}
        return special.get(self.kind, ir.IntType(8 * ctypes.sizeof(self.kind)))

    def _pointer(self) -> Any:
        return self.builder.bitcast(self.address, self._stored().as_pointer())


def _alias_tag(module: Any, name: str) -> Any:
    kind = module.add_metadata([name, module.add_metadata(["make24"]), _WORD(0)])
    return module.add_metadata([kind, kind, _WORD(0)])


def _field(builder: Any, owner: Reference, address: Any, name: str) -> _Place:
    hint = owner.fields.get(name, ctypes.c_void_p)
    offset = getattr(c_type(owner.hint), name).offset
    return _Place(builder, address, _WORD(offset), hint, f"{owner}.{name}")


def _item(builder: Any, array: Reference, address: Any, index: Any) -> _Place:
    data = _field(builder, array, address, "data").load()
    offset = builder.mul(index, _WORD(ctypes.sizeof(c_type(array.item))), flags=["nsw"])
    return _Place(builder, data, offset, array.item, str(array))


@extending.infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, owner: Reference, name: str) -> Any:
        return numba_type(owner.fields[name]) if name in owner.fields else None


def _get_field(context: Any, builder: Any, owner: Reference, address: Any, name: str) -> Any:
    return _field(builder, owner, address, name).load()


def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    _field(builder, signature.args[0], values[0], name).store(context, values[1], signature.args[1])


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _item(builder, signature.args[0], *values).load()


def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> None:
    _item(builder, signature.args[0], *values[:2]).store(context, values[2], signature.args[2])


def _item_type(array: Any, index: Any) -> Any:
    if isinstance(array, Reference) and isinstance(index, types.Integer | types.Boolean):
        return numba_type(array.item)(array, types.int64)
    return None


def _item_setting_type(array: Any, index: Any, item: Any) -> Any:
    return types.none(array, types.int64, item) if _item_type(array, index) else None


extending.lower_getattr_generic(Reference)(_get_field)
extending.lower_setattr_generic(Reference)(_set_field)
extending.type_callable(operator.getitem)(lambda context: _item_type)
extending.type_callable(operator.setitem)(lambda context: _item_setting_type)
extending.lower_builtin(operator.getitem, Reference, types.int64)(_get_item)
extending.lower_builtin(operator.setitem, Reference, types.int64, types.Any)(_set_item)


@extending.type_callable(prefetch)  # type: ignore[untyped-decorator]
def _prefetch_type(context: Any) -> Any:
    return lambda array, index: types.none(array, types.int64)


@extending.lower_builtin(prefetch, Reference, types.int64)  # type: ignore[untyped-decorator]
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _item(builder, signature.args[0], *values).address
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    for_reading, into_all_caches, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    builder.call(function, [address, for_reading, into_all_caches, as_data])
    return context.get_dummy_value()


def _dot(builder: Any, width: int, a: Any, b: Any, c: Any, d: Any) -> Any:
    a, b, c, d = (builder.sext(each, ir.IntType(width)) for each in (a, b, c, d))
    return builder.add(builder.mul(a, b), builder.mul(c, d))


def _held(builder: Any, value: Any) -> Any:
    for sign, limit in ((">", value.type(2**62)), ("<", value.type(-(2**62)))):
        value = builder.select(builder.icmp_signed(sign, value, limit), limit, value)
    return builder.trunc(value, _WORD)


def _dot_divided(builder: Any, a: Any, b: Any, c: Any, d: Any, divisor: Any) -> Any:
    # LLVM divides 129 bits by itself, where for 128 it would call a C compiler's library.
    total = _dot(builder, 129, a, b, c, d)
    total = builder.select(
        builder.icmp_signed("<", total, total.type(0)), builder.neg(total), total
    )
    quotient = builder.sdiv(total, builder.sext(divisor, total.type))
    rest = builder.sub(
        builder.trunc(total, _WORD), builder.mul(builder.trunc(quotient, _WORD), divisor)
    )
    pair = builder.insert_value(ir.ArrayType(_WORD, 2)(None), _held(builder, quotient), 0)
    return builder.insert_value(pair, rest, 1)


def _add_shared(builder: Any, array: Any, index: Any, amount: Any) -> Any:
    address = _item(builder, numba_type(Array[int]), array, index).address
    return builder.atomic_rmw(
        "add", builder.bitcast(address, _WORD.as_pointer()), amount, "monotonic"
    )


def _floor(builder: Any, number: Any) -> Any:
    return builder.call(builder.module.declare_intrinsic("llvm.floor", [_DOUBLE]), [number])


_PRIMITIVES: dict[str, Any] = {
    "bit_count": lambda builder, number: builder.ctpop(number),
    "lowest_bit": lambda builder, number: builder.cttz(number, ir.IntType(1)(0)),
    "float_bits": lambda builder, number: builder.bitcast(number, _WORD),
    "dot": lambda builder, *factors: _held(builder, _dot(builder, 128, *factors)),
    "dot_divided": _dot_divided,
    "floor": _floor,
    "small_int": lambda builder, number: builder.sext(builder.fptosi(number, _INDEX), _WORD),
    "scatter": lambda builder, key: builder.lshr(builder.mul(key, _WORD(SCATTER)), _WORD(24)),
    "add_shared": _add_shared,
}


def add_primitive(function: Any) -> None:
    if function.__name__ not in _PRIMITIVES:
        # Its own Python serves, compiled for each kind of array.
        extending.register_jitable(forceinline=True)(function)
        return
    signature, lower = signature_of(function), _PRIMITIVES[function.__name__]
    extending.type_callable(function)(lambda context: wraps(function)(lambda *given: signature))
    extending.lower_builtin(function, *signature.args)(
        lambda context, builder, signature, values: lower(builder, *values)
    )
