"""Links machine code into a library, with the tools of the `ziglang` package.

Nothing of the system's is used, neither a compiler nor its libraries, so any machine can link for
any platform. A link fails if the code needs more than the few functions that are named here.
"""

import os
import subprocess
import sys
from pathlib import Path

from make24_engine.toolchain.platforms import Platform

_MATHEMATICS = ("exp", "floor", "log", "log10")
_MEMORY = ("memcpy", "memmove", "memset")

# Whether the processor has all of x86-64-v3, and the system saves its registers.
_HAS_VECTORS = """
define dllexport i32 @has_vectors() {
  ; SSE3 to SSE4.2, FMA, MOVBE, POPCNT, AVX, F16C, and that XGETBV may be asked
  %one = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 1, i32 0)
  %first = extractvalue {i32, i32, i32, i32} %one, 2
  %first.held = and i32 %first, u0x38D81201
  %has.avx = icmp eq i32 %first.held, u0x38D81201
  br i1 %has.avx, label %more, label %no
more:
  ; AVX2, BMI1 and BMI2
  %seven = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 7, i32 0)
  %second = extractvalue {i32, i32, i32, i32} %seven, 1
  %second.held = and i32 %second, u0x128
  %has.avx2 = icmp eq i32 %second.held, u0x128
  ; LZCNT, which an older processor would take for another instruction
  %extended = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax}"(i32 u0x80000001)
  %third = extractvalue {i32, i32, i32, i32} %extended, 2
  %third.held = and i32 %third, u0x20
  %has.lzcnt = icmp ne i32 %third.held, 0
  %state = call i32 asm sideeffect "xgetbv", "={ax},{cx},~{dx}"(i32 0)
  %state.held = and i32 %state, 6
  %saved = icmp eq i32 %state.held, 6
  %has.both = and i1 %has.avx2, %has.lzcnt
  %all = and i1 %has.both, %saved
  %answer = zext i1 %all to i32
  ret i32 %answer
no:
  ret i32 0
}
"""

# On Windows, code that uses floating point refers to this. A C compiler's runtime would define it.
_USES_FLOATS = "@_fltused = constant i32 0"


def link(objects: list[bytes], platform: Platform, folder: Path, name: str) -> None:
    """Make a library of that name in a scratch folder, where other files are left too."""
    files = []
    for number, code in enumerate(objects):
        files.append(f"kernels{number}.o")
        (folder / files[-1]).write_bytes(code)
    if platform.architecture == "x86_64":
        files.append(_object(_HAS_VECTORS, platform, folder, "has_vectors"))
    linkers = {"linux": _link_for_linux, "windows": _link_for_windows, "macos": _link_for_macos}
    linkers[platform.system](files, platform, folder, name)


def _link_for_linux(files: list[str], platform: Platform, folder: Path, name: str) -> None:
    """Empty functions stand in for glibc's, which ties the library to no version of glibc."""
    stand_ins = {"libm.so.6": _MATHEMATICS, "libc.so.6": _MEMORY}
    for stand_in, functions in stand_ins.items():
        code = "\n".join(f"define void @{function}() {{ ret void }}" for function in functions)
        empty = _object(code, platform, folder, stand_in)
        _zig(folder, "ld.lld", "-shared", "-soname", stand_in, "-o", stand_in, empty)
    _zig(folder, "ld.lld", "-shared", "--no-undefined", "-o", name, *files, *stand_ins)


def _link_for_windows(files: list[str], platform: Platform, folder: Path, name: str) -> None:
    definition = ["LIBRARY ucrtbase.dll", "EXPORTS", *_MATHEMATICS, *_MEMORY]
    (folder / "ucrt.def").write_text("\n".join(definition))
    _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", "ucrt.def", "-l", "ucrt.lib")
    floats = _object(_USES_FLOATS, platform, folder, "floats")
    options = ["-dll", "-noentry", "-nodefaultlib", "-brepro", f"-out:{name}"]
    _zig(folder, "lld-link", *options, *files, floats, "ucrt.lib")


def _link_for_macos(files: list[str], platform: Platform, folder: Path, name: str) -> None:
    """Zig carries a list of what macOS's C library holds, and signs what it links for Arm."""
    target = f"{platform.architecture}-macos.11.0"
    options = ["-dynamic", "-lc", "-fno-compiler-rt", "-fstrip", f"-femit-bin={name}"]
    _zig(folder, "build-lib", "-target", target, *options, *files)


def _object(code: str, platform: Platform, folder: Path, stem: str) -> str:
    """llvmlite could not compile this: it reads assembly only for the processor that it runs on."""
    (folder / f"{stem}.ll").write_text(f'target triple = "{platform.triple}"\n{code}')
    options = [f"--target={platform.triple}", "-w", "-o", f"{stem}.o"]
    _zig(folder, "clang", *options, "-c", f"{stem}.ll")
    return f"{stem}.o"


def _zig(folder: Path, *arguments: str) -> None:
    # Zig would otherwise keep files in the user's home folder.
    caches = {"ZIG_GLOBAL_CACHE_DIR": str(folder), "ZIG_LOCAL_CACHE_DIR": str(folder)}
    command = [sys.executable, "-m", "ziglang", *arguments]
    subprocess.run(command, cwd=folder, env=os.environ | caches, check=True)
