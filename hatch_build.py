"""Compiles the kernels when the package is built. If that fails, the package is pure Python."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_LINKER = "ziglang==0.16.0; platform_machine in 'x86_64 aarch64 arm64 AMD64'"


class KernelsHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if shutil.which("cc") else [_LINKER]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "build")
        paths = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        compiling = subprocess.run(
            [sys.executable, "-m", "make24_engine.toolchain.compiler"],
            env=os.environ | {"PYTHONPATH": paths, "PYTHONUTF8": "1"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        if compiling.returncode:
            self.app.display_warning(
                "The kernels could not be built: the Python solver will serve."
            )
        elif version != "editable":
            library = Path(compiling.stdout.splitlines()[-1])
            build_data["force_include"][str(library)] = f"make24_engine/kernels/{library.name}"
            # The library uses nothing of Python's, so one wheel serves every version.
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            if platform.endswith("universal2"):
                platform = platform.replace("universal2", os.uname().machine)
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
