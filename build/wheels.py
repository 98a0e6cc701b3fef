"""Puts in dist/ the sdist, and a wheel with kernels for each platform. `make wheels` runs it."""

import argparse
import tomllib
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from make24_engine.toolchain.compiler import compile_libraries
from make24_engine.toolchain.platforms import PLATFORMS, Platform, this_platform

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--this-platform", action="store_true", help="make just that wheel")
    platforms = list(PLATFORMS)
    if parser.parse_args().this_platform:
        platforms = [platform for platform in PLATFORMS if platform == this_platform()]
    if not platforms:
        parser.error("make24 has no kernels for this platform")
    for old in DIST.glob("make24-*"):
        old.unlink()
    # Together, they share the half of the work that is the same for every platform.
    compile_libraries(platforms)
    for builder in (SdistBuilder(str(ROOT)), *map(_wheel_builder, platforms)):
        print(*builder.build(directory=str(DIST), versions=["standard"]))


def _wheel_builder(platform: Platform) -> WheelBuilder:
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    hooks = config["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]
    hooks["custom"]["platform"] = platform.tag
    return WheelBuilder(str(ROOT), config=config)


if __name__ == "__main__":
    main()
