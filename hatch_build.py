"""Puts the compiled kernels in the package, when it is built.

An install from source goes on without them if they cannot be compiled, as the Python solver can
serve. A wheel that is made for a named platform never does: see `build/wheels.py`.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Not by way of PYTHONPATH, from which pip drops any folder that an editable install has added.
sys.path.insert(0, str(Path(__file__).parent / "build"))

from make24_engine.library import LIBRARY_NAMES, library_path
from make24_engine.toolchain.compiler import cached_library, compile_libraries
from make24_engine.toolchain.platforms import PLATFORMS, this_platform


class KernelsHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        platform = this_platform()
        if platform is None or cached_library(platform).exists():
            return []
        return list(self.metadata.config["dependency-groups"]["compilers"])

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        named = {each.tag: each for each in PLATFORMS}.get(self.config.get("platform", ""))
        platform = named or this_platform()
        if platform is None:
            self.app.display_warning("make24 has no kernels for this platform.")
            return
        try:
            compile_libraries([platform])
        except Exception as error:
            if named:
                raise
            self.app.display_warning(f"The kernels could not be compiled: {error}")
            return
        library = cached_library(platform)
        if version == "editable":
            _put_in_source(library)
        else:
            build_data["force_include"][str(library)] = f"make24_engine/kernels/{library.name}"
            # The library uses nothing of Python's, so one wheel serves every version.
            build_data.update(pure_python=False, tag=f"py3-none-{platform.tag}")


def _put_in_source(library: Path) -> None:
    place = library_path()
    for old in place.parent.glob(LIBRARY_NAMES):
        # Windows keeps a library that a program has loaded.
        with suppress(PermissionError):
            old.unlink()
    if not place.exists():
        shutil.copy(library, place)
