"""Makes the library of kernels: `python -m make24_engine.toolchain.compiler`.

Numba turns each kernel into LLVM code with a C entry point. llvmlite joins those, drops all that
they do not reach, and makes machine code, which needs nothing but the C library at run time.
"""

import dis
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from make24_engine import native
from make24_engine.library import library_path

_X86 = platform.machine().lower() in ("x86_64", "amd64")

# Numba leaves the address of a recursive function for its loader to fill in.
_RECURSION = re.compile(r'^(@"?\.numba\.unresolved\$(\w+)"?) = external .*$', re.MULTILINE)

# Whether the processor has all of x86-64-v3, and the system saves its registers.
_HAS_VECTORS = """
define i32 @has_vectors() {
  %one = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 1, i32 0)
  %first = extractvalue {i32, i32, i32, i32} %one, 2
  %first.held = and i32 %first, u0x38D81201
  %has.avx = icmp eq i32 %first.held, u0x38D81201
  br i1 %has.avx, label %more, label %no
more:
  %seven = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 7, i32 0)
  %second = extractvalue {i32, i32, i32, i32} %seven, 1
  %second.held = and i32 %second, u0x128
  %has.avx2 = icmp eq i32 %second.held, u0x128
  %state = call i32 asm sideeffect "xgetbv", "={ax},{cx},~{dx}"(i32 0)
  %state.held = and i32 %state, 6
  %saved = icmp eq i32 %state.held, 6
  %both = and i1 %has.avx2, %saved
  %answer = zext i1 %both to i32
  ret i32 %answer
no:
  ret i32 0
}
"""


def compile_library() -> Path:
    """The library for today's source, compiled unless it is there. Stale ones are deleted."""
    path = library_path()
    if not path.exists():
        with (
            tempfile.TemporaryDirectory(dir=path.parent, prefix=".kernels-") as folder,
            ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool,
        ):
            made = pool.map(_objects, (False, True), [Path(folder)] * 2)
            linked = Path(folder, path.name)
            _link([each for objects in made for each in objects], linked)
            linked.replace(path)
    for stale in {*path.parent.glob("kernels-*.native")} - {path}:
        stale.unlink()
    return path


def _objects(wide: bool, folder: Path) -> list[Path]:
    """Machine code for one kind of number, for each kind of processor."""
    # Numba's own optimising would be repeated for every caller, and would be for this processor.
    os.environ.update(NUMBA_OPT="0", NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    entries = _entry_points(wide)
    numbers = "wide" if wide else "narrow"
    processors = {numbers: "x86-64", f"{numbers}_vector": "x86-64-v3"} if _X86 else {numbers: ""}
    for variant, processor in processors.items():
        (folder / f"{variant}.o").write_bytes(_machine_code(entries, variant, processor))
    return [folder / f"{variant}.o" for variant in processors]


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
        # The second method has one kind of number. It goes with the job that ends sooner.
        import_module("make24_engine.verifier.second.checks")
    return {kernel.__name__: entry_point(kernel) for kernel in kernels}


def _machine_code(entries: dict[str, Any], variant: str, processor: str) -> bytes:
    from llvmlite import binding as llvm

    llvm.initialize_native_asmparser()
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu=processor, opt=3, reloc="pic", codemodel="small"
    )
    module = llvm.parse_assembly(_HAS_VECTORS if _X86 and variant == "narrow" else "")
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    exported = {"has_vectors"}
    for name, entry in entries.items():
        module.link_in(
            llvm.parse_assembly(
                _RECURSION.sub(r"\1 = internal constant ptr @\2", entry.inspect_llvm())
            )
        )
        module.get_function(entry.native_name).name = f"{name}_{variant}"
        exported.add(f"{name}_{variant}")
    for each in (*module.functions, *module.global_variables):
        if each.name in exported:
            each.storage_class = "dllexport" if os.name == "nt" else "default"
        elif not each.is_declaration and not each.name.startswith("llvm."):
            each.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def _link(objects: list[Path], library: Path) -> None:
    """With the system's linker if there is one, and else with Zig's."""
    if shutil.which("cc"):
        linker, libraries = ["cc"], ["-lm"]
    else:
        tool = "ld.lld" if sys.platform == "linux" else "cc"
        linker, libraries = [sys.executable, "-m", "ziglang", tool], []
    subprocess.run([*linker, "-shared", "-o", library, *objects, *libraries], check=True)
    # This fails if the code needs anything that only Numba has.
    probe = f"import ctypes; ctypes.CDLL({str(library)!r})"
    subprocess.run([sys.executable, "-c", probe], check=True)


if __name__ == "__main__":
    print(compile_library())
