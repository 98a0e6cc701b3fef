"""What `make wheels` has put in dist/. The wheels for macOS get no other test here."""

import json
import subprocess
import sys
import tarfile
import zipfile

import lief
import pytest
from machines import ROOT, wheel
from packaging import tags
from packaging.utils import parse_wheel_filename

X86, ARM = lief.Header.ARCHITECTURES.X86_64, lief.Header.ARCHITECTURES.ARM64
LINUX = (lief.ELF.Binary, {"libm.so.6", "libc.so.6"})
MACOS = (lief.MachO.Binary, {"/usr/lib/libSystem.B.dylib"})
WHEELS = {
    "manylinux_2_17_x86_64": (X86, *LINUX),
    "manylinux_2_17_aarch64": (ARM, *LINUX),
    "win_amd64": (X86, lief.PE.Binary, {"ucrtbase.dll"}),
    "macosx_11_0_arm64": (ARM, *MACOS),
    "macosx_11_0_x86_64": (X86, *MACOS),
}


def library_of(tag, folder):
    with zipfile.ZipFile(wheel(tag)) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".native"))
        return lief.parse(archive.extract(name, folder))


def exports(library):
    return {function.name.removeprefix("_") for function in library.exported_functions}


def test_there_are_five_wheels_and_an_sdist():
    (sdist,) = ROOT.glob("dist/*.tar.gz")
    assert set(ROOT.glob("dist/make24-*")) == {sdist, *map(wheel, WHEELS)}
    with tarfile.open(sdist) as archive:
        assert not [name for name in archive.getnames() if name.endswith(".native")]


@pytest.mark.parametrize("tag", WHEELS)
def test_a_library_is_for_its_platform_and_has_every_kernel(tag, tmp_path):
    library = library_of(tag, tmp_path)
    architecture, kind, may_need = WHEELS[tag]
    assert isinstance(library, kind)
    assert library.abstract.header.architecture == architecture
    # On macOS a library lists itself too.
    needs = {name for name in library.abstract.libraries if not name.endswith(".native")}
    assert needs == may_need
    wanted = exports(library_of("manylinux_2_17_x86_64", tmp_path / "linux"))
    assert {"solve_one_wide", "solve_every_narrow_vector", "has_vectors"} < wanted
    if architecture == ARM:
        wanted = {name for name in wanted if "vector" not in name}
    assert exports(library) >= wanted


@pytest.mark.parametrize("architecture", ["arm64", "x86_64"])
def test_macos_would_take_the_wheel_and_its_library(architecture, tmp_path):
    tag = f"macosx_11_0_{architecture}"
    (declared,) = parse_wheel_filename(wheel(tag).name)[3]
    for system in ((11, 0), (12, 7), (15, 3), (26, 1)):
        platforms = list(tags.mac_platforms(system, architecture))
        assert declared in tags.compatible_tags((3, 11), platforms=platforms)
    library = library_of(tag, tmp_path)
    assert list(library.build_version.minos) == [11, 0, 0]
    # Apple's processors run no code that is not signed.
    assert library.has_code_signature or architecture == "x86_64"


@pytest.mark.parametrize("tag", ["manylinux_2_17_x86_64", "manylinux_2_17_aarch64"])
def test_auditwheel_agrees_with_the_tag(tag):
    command = [sys.executable, "-m", "auditwheel", "show", "--json", wheel(tag)]
    shown = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    _, _, oldest_glibc, architecture = shown["overall_tag"].split("_", 3)
    assert int(oldest_glibc) <= 17
    assert tag.endswith(architecture)
    assert not shown["external_libs"]
    assert not shown["unsupported_isa"]
