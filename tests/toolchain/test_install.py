"""make24 as it is installed from source, by each installer, and used far from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from jupyter_client import KernelManager

import make24
from commands import run
from make24_engine import library
from places import ROOT

PYTHON = [sys.executable, "-m"]
WITH_KERNELS = f"make24 {make24.__version__}\n"
"""All that `--version` says."""


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def no_compiler(tmp_path, monkeypatch):
    """As on a Mac with no developer tools, whose compilers are there only to fail."""
    failing = tmp_path / "failing"
    failing.mkdir()
    for name in ("cc", "gcc", "clang", "as", "ld", "xcrun"):
        (failing / name).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{failing}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def clone(tmp_path):
    """A copy of the source, in which nothing has been compiled."""
    folder = tmp_path / "a clone"
    for name in ("build", "query", "data/classic"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.native"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def the_sdist_by_pip(home):
    call(*PYTHON, "build", "--sdist", "--outdir", home.parent, ROOT, cwd=home.parent)
    call(*PYTHON, "venv", home)
    call(home / "bin/python", "-m", "pip", "install", *home.parent.glob("*.tar.gz"))


def a_git_url_by_uv(home):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    call(*PYTHON, "uv", "venv", "--python", sys.executable, home)
    # uv would otherwise keep the wheel that it builds, and the next run would compile nothing.
    source = ["--no-cache", f"git+{ROOT.as_uri()}"]
    call(*PYTHON, "uv", "pip", "install", "--python", home / "bin/python", *source)


def the_checkout_by_pipx(home):
    places = {f"PIPX_{name}": str(home / name.lower()) for name in ("HOME", "MAN_DIR")}
    places["PIPX_BIN_DIR"] = str(home / "bin")
    call(*PYTHON, "pipx", "install", ROOT, env=os.environ | places, cwd=home.parent)


@pytest.mark.slow
@pytest.mark.parametrize("install", [the_sdist_by_pip, a_git_url_by_uv, the_checkout_by_pipx])
def test_an_install_has_kernels_and_works_from_another_folder(install, no_compiler, tmp_path):
    install(tmp_path / "二十四点")
    programs = tmp_path / "二十四点/bin"
    (package,) = programs.parent.glob("**/lib/*/site-packages/make24")
    assert (package / "py.typed").exists()
    assert not list(package.parent.glob("numba*"))

    home = {"cwd": tmp_path}
    assert call(programs / "make24", "--version", **home) == WITH_KERNELS
    answer = call(programs / "make24", "solve", "3 3 8 8", "--format", "json", **home)
    assert '"source": "classic"' in answer
    assert str(package) in call(programs / "make24", "list", "classic", **home)
    hard = ["100 75 50 25 9 8 7 3", "-t", 72361, "--rules", "countdown", "--timeout", 10]
    assert "unsolvable" in call(programs / "make24", "solve", *hard, status=1, **home)
    call(programs / "make24", "build", "--size", 5, "--out", "五 张", **home)
    query = "select count(*) from solutions"
    assert "85027" in call(programs / "make24", "sql", query, "--db", "五 张", **home)
    call(programs / "make24", "worksheet", "sheet.html", **home)
    call(programs / "make24", "page", "24.html", **home)
    call(programs / "make24", "export", "sample.parquet", "--sample", 9, "--layout", "verl", **home)
    call(programs / "make24", "audit", "sample.parquet", status=1, **home)
    assert "[plot]" in call(programs / "make24", "report", "page.html", status=2, **home)
    cluster = ["build", "make10", "--scheduler", "tcp://127.0.0.1:1"]
    assert "[cluster]" in call(programs / "make24", *cluster, status=2, **home)


@pytest.mark.slow
def test_an_editable_install_does_not_hide_the_engine_from_the_build(tmp_path):
    call(*PYTHON, "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert (
        f"make24_engine/kernels/{library.library_path().name}" in zipfile.ZipFile(wheel).namelist()
    )


@pytest.mark.slow
def test_under_uv_an_edit_to_a_kernel_is_compiled(clone):
    shutil.copytree(ROOT / ".kernels", clone / ".kernels")
    uv_run = [*PYTHON, "uv", "run", "--quiet", "--python", sys.executable, "make24"]
    assert call(*uv_run, "--version", cwd=clone) == WITH_KERNELS
    with (clone / "build/make24_engine/kernels/dealing.py").open("a") as kernel:
        kernel.write("# An edit.\n")
    assert call(*uv_run, "--version", cwd=clone) == WITH_KERNELS
    (compiled,) = clone.glob("build/**/*.native")
    assert compiled.name != library.library_path().name


def test_uv_watches_every_source_of_the_kernels():
    keys = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"]["cache-keys"]
    watched = {path.relative_to(ROOT) for key in keys for path in ROOT.glob(key["file"])}
    installed_in = library.library_path().parents[2]
    assert {"build" / path.relative_to(installed_in) for path in library.sources()} <= watched


@pytest.mark.slow
def test_kernels_that_do_not_compile_stop_make_wheel_but_not_an_install(clone):
    kernel = clone / "build/make24_engine/kernels/dealing.py"
    kernel.write_text(kernel.read_text().replace('ord(" ")', "open"))
    call(sys.executable, "build/wheels.py", status=1, cwd=clone)
    assert not list(clone.glob("dist/*.whl"))
    assert "could not be compiled" in call(*PYTHON, "build", "--wheel", "-nx", cwd=clone)
    (wheel,) = clone.glob("dist/*-py3-none-any.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".native")]


def test_a_terminal_without_unicode():
    ascii_only = {"env": os.environ | {"PYTHONIOENCODING": "ascii"}}
    assert "####" in run("stats", **ascii_only).stdout
    assert "100%|#" in run("build", "--size", 2, **ascii_only).stderr
    assert "\\u4e8c" in run("solve", "二", status=2, **ascii_only).stderr
    assert run("check", "3 8", "--answer", "3 × 8", **ascii_only).stdout.isascii()


@pytest.mark.slow
def test_in_a_notebook(tmp_path):
    cell = """
import make24
db = make24.build(size=3, out="db")
db.export("all.csv")
rows = make24.solve_file("all.csv", db=db.path).rows
print(db.stats().hands, len(rows), db.solve("2 3 4").solution)
"""
    manager, messages = KernelManager(transport="ipc", ip=str(tmp_path / "k")), []
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        reply = client.execute_interactive(cell, timeout=300, output_hook=messages.append)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    printed = [
        each["content"]["text"] for each in messages if each["content"].get("name") == "stdout"
    ]
    assert "".join(printed) == "455 455 4*3*2\n"
