"""The platforms that the kernels are made for. Any one of them can make the kernels for all."""

from typing import Literal, NamedTuple

from packaging.tags import platform_tags


class Platform(NamedTuple):
    tag: str
    """As in the name of a wheel."""
    system: Literal["linux", "windows", "macos"]
    triple: str
    """As LLVM knows it."""

    @property
    def architecture(self) -> str:
        return self.triple.partition("-")[0]


PLATFORMS = (
    Platform("manylinux_2_17_x86_64", "linux", "x86_64-unknown-linux-gnu"),
    Platform("manylinux_2_17_aarch64", "linux", "aarch64-unknown-linux-gnu"),
    Platform("win_amd64", "windows", "x86_64-pc-windows-msvc"),
    Platform("macosx_11_0_arm64", "macos", "aarch64-apple-macosx11.0"),
    Platform("macosx_11_0_x86_64", "macos", "x86_64-apple-macosx11.0"),
)


def this_platform() -> Platform | None:
    """The one whose wheel the running Python would take."""
    accepted = set(platform_tags())
    return next((platform for platform in PLATFORMS if platform.tag in accepted), None)
