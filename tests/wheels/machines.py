"""Installs a wheel from dist/ on this machine, or on an emulated one, outside the checkout.

Debian has the emulators. The Pythons for Arm and Windows are conda-forge's, by way of micromamba.
"""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

SOURCES = {
    "qemu-x86_64": "apt-get install qemu-user",
    "qemu-aarch64": "apt-get install qemu-user",
    "wine": "apt-get install --no-install-recommends wine wine64",
    "micromamba": "see mamba.readthedocs.io; it is one file",
}


@dataclass
class Machine:
    python: list
    make24: list
    folder: Path
    """Where its commands run."""
    environment: dict = field(default_factory=dict)

    def start(self, command, **more_environment):
        data = {"MAKE24_DATA": "data", "PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}
        environment = os.environ | data | self.environment | more_environment
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, env=environment, **pipes)

    def call(self, command, *, status=0, given=b"", **more_environment):
        """The finished process, with its output as bytes."""
        with self.start(command, **more_environment) as process:
            try:
                output, errors = process.communicate(given, timeout=600)
            finally:
                process.kill()
        assert process.returncode == status, output + errors
        assert b"Traceback" not in errors, errors
        return subprocess.CompletedProcess(command, status, output, errors)

    def run(self, *arguments, **options):
        return self.call([*self.make24, *arguments], **options)


def wheel(tag):
    (path,) = ROOT.glob(f"dist/*-{tag}.whl")
    return path


def linux(home):
    _call(sys.executable, "-m", "venv", home / "venv")
    programs = home / "venv/bin"
    _call(programs / "pip", "install", "--only-binary=:all:", wheel("manylinux*x86_64"))
    return Machine([programs / "python"], [programs / "make24"], _work_folder(home))


def processor(native, name, home):
    """The install of `linux`, on one of the x86-64 processors that qemu has a name for."""
    _require("qemu-x86_64")
    venv = native.python[0].parents[1]
    (home / "bin").mkdir()
    (home / "lib").symlink_to(venv / "lib")
    shutil.copy(venv / "pyvenv.cfg", home)
    python = _emulated(["qemu-x86_64", "-cpu", name], native.python[0], home / "bin/python")
    return Machine([python], [python, "-m", "make24"], _work_folder(home))


def with_duckdb_1(machine, home):
    """What make24 tells the owner of an old processor to install."""
    install = ["pip", "install", "--quiet", "--target", home, "--python", machine.python[0]]
    _call(sys.executable, "-m", "uv", *install, "duckdb<2")
    return replace(machine, environment={"PYTHONPATH": str(home)})


def arm(home):
    _require("qemu-aarch64", "micromamba")
    # The oldest glibc that make24's libraries run on.
    prefix = _conda(home, "linux-aarch64", "python=3.13", "sysroot_linux-aarch64=2.28")
    emulator = ["qemu-aarch64", "-L", prefix / "aarch64-conda-linux-gnu/sysroot"]
    python = _emulated(emulator, prefix / "bin/python", prefix / "bin/emulated-python")
    machine = Machine([python], [python, prefix / "bin/make24"], _work_folder(home))
    _libraries("aarch64-manylinux_2_28", "3.13", prefix / "lib/python3.13/site-packages")
    machine.call([python, "-m", "pip", "install", "--no-index", wheel("manylinux*aarch64")])
    return machine


@contextmanager
def windows(home):
    _require("wine", "micromamba")
    prefix = _conda(home, "win-64", "python=3.12")
    _make_up_for_wine(prefix)
    programs = home / "venv/Scripts"
    environment = {
        "WINEPREFIX": str(home / "wine"),
        "WINEDEBUG": "-all",
        # Microsoft's C library, which conda has, and no offer to download .NET or a browser.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
        "LC_ALL": "C.UTF-8",
    }
    commands = [["wine", programs / name] for name in ("python.exe", "make24.exe")]
    machine = Machine(*commands, _work_folder(home), environment)
    # Wine's own processes start first, so that they hold no command's pipes open.
    (home / "wine").mkdir()
    _call("wineserver", "--persistent", stdout=subprocess.DEVNULL, **environment)
    try:
        _call("wine", "wineboot", "--init", **environment)
        # Wine 8 says that it is Windows 7, and Python's pipes then hang.
        _call("wine", "winecfg", "/v", "win10", **environment)
        machine.call(["wine", prefix / "python.exe", "-m", "venv", "--without-pip", "../venv"])
        _libraries("x86_64-pc-windows-msvc", "3.12", home / "venv/Lib/site-packages")
        shutil.copy(wheel("win_amd64"), home)
        name = wheel("win_amd64").name
        machine.call([*machine.python, "-m", "pip", "install", "--no-index", f"../{name}"])
        yield machine
    finally:
        _call("wineserver", "--kill", **environment)


def _make_up_for_wine(prefix):
    """Two things that Wine 8 lacks, and Windows has."""
    # Asking Wine's WMI for the system's name crashes. Python does without.
    (prefix / "DLLs/_wmi.pyd").unlink()
    # Libraries that are written in Rust take their random numbers from here.
    forward = "-export:ProcessPrng=advapi32.SystemFunction036"
    (prefix / "empty.def").write_text("EXPORTS")
    options = ["-dll", "-noentry", "-machine:x64", f"-def:{prefix}/empty.def", forward]
    library = f"-out:{prefix}/bcryptprimitives.dll"
    _call(sys.executable, "-m", "ziglang", "lld-link", *options, library)


def _emulated(emulator, python, script):
    """A script that Python takes for itself, so that its workers are emulated too."""
    command = shlex.join(map(str, [*emulator, "-0", script, python]))
    script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    script.chmod(0o755)
    return script


def _conda(home, platform, *packages):
    prefix = home / "python"
    options = ["--yes", "--quiet", "--prefix", prefix, "--platform", platform]
    channel = ["--override-channels", "--channel", "conda-forge"]
    systems = {"CONDA_OVERRIDE_GLIBC": "2.28", "CONDA_OVERRIDE_WIN": "10"}
    _call("micromamba", "create", "--always-copy", *options, *channel, *packages, **systems)
    # On a disk that tells lib from Lib, Wine would find the wrong one.
    if platform == "win-64":
        shutil.rmtree(prefix / "lib", ignore_errors=True)
    return prefix


def _libraries(platform, version, folder):
    """uv fetches make24's libraries for another platform, sooner than an emulated pip would."""
    target = ["--python-platform", platform, "--python-version", version, "--target", folder]
    wanted = ["--only-binary=:all:", "pip", "--requirements", ROOT / "pyproject.toml"]
    _call(sys.executable, "-m", "uv", "pip", "install", "--quiet", *target, *wanted)


def _work_folder(home):
    folder = home / "二十四 点 [é]"
    folder.mkdir()
    return folder


def _require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.fail(f"This needs {program}: {SOURCES[program]}", pytrace=False)


def _call(*command, stdout=None, **environment):
    arguments = list(map(str, command))
    subprocess.run(arguments, env=os.environ | environment, stdout=stdout, check=True)
