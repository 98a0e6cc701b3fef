"""Numba turns the kernels into LLVM code, which is the same for every platform."""

import dis
import os
import re
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from make24_engine import native

# Numba leaves the address of a recursive function for its loader to fill in.
_RECURSION = re.compile(r'^(@"?\.numba\.unresolved\$(\w+)"?) = external .*$', re.MULTILINE)


class Translation(NamedTuple):
    """The kernels for one kind of number."""

    bitcode: bytes
    entry_points: list[str]
    """As `library.compiled` names them."""


def translate(wide: bool) -> Translation:
    """This changes what the kernels' modules hold, so it needs a process of its own."""
    # Numba's own optimising would be repeated for every caller, and would be for this processor.
    os.environ.update(NUMBA_OPT="0", NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    from llvmlite import binding as llvm

    module, names = llvm.parse_assembly(""), []
    for kernel, entry in _entry_points(wide).items():
        code = _RECURSION.sub(r"\1 = internal constant ptr @\2", entry.inspect_llvm())
        module.link_in(llvm.parse_assembly(code))
        names.append(f"{kernel}_{'wide' if wide else 'narrow'}")
        module.get_function(entry.native_name).name = names[-1]
    # What is internal can be dropped if no kernel reaches it, as none reaches Numba's runtime.
    for each in (*module.functions, *module.global_variables):
        if not (each.name in names or each.is_declaration or each.name.startswith("llvm.")):
            each.linkage = "internal"
    return Translation(module.as_bitcode(), names)


def _entry_points(wide: bool) -> dict[str, Any]:
    """For each kernel, a C function that runs it, and returns whether it halted."""
    import numba
    from numba.extending import is_jitted

    from make24_engine.toolchain.lowering import add_primitive, signature_of

    kernels = []

    def compile_with(function: Any, role: str) -> Any:
        if role == "wide_routine" and not wide:
            return function
        # Under NumPy's error model a division needs no test for zero, so loops can be vectorised.
        options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        compiled = numba.njit(**options, forceinline=role == "inline")(function)
        if role == "kernel":
            kernels.append(compiled)
        return compiled

    @cache
    def compile_as_annotated(compiled: Any) -> None:
        function = compiled.py_func
        for name in (
            op.argval for op in dis.get_instructions(function) if op.opname == "LOAD_GLOBAL"
        ):
            if name != function.__name__ and is_jitted(callee := function.__globals__.get(name)):
                compile_as_annotated(callee)
        compiled.compile(signature_of(function))
        compiled.disable_compile()

    def entry_point(kernel: Any) -> Any:
        def halted(work: Any) -> int:
            try:
                kernel(work)
            except Exception:
                return 1
            return 0

        compile_as_annotated(kernel)
        return numba.cfunc(numba.int32(*kernel.signatures[0]))(halted)

    for function in native.PRIMITIVES:
        add_primitive(function)
    native.WIDE, native.compile_with = wide, compile_with
    for name in ("dealing", "every", "one"):
        import_module(f"make24_engine.kernels.{name}")
    if not wide:
        # These have one kind of number, so they go with the job that ends sooner.
        import_module("make24_engine.kernels.joining")
        import_module("make24_engine.verifier.second.checks")
    return {kernel.__name__: entry_point(kernel) for kernel in kernels}
