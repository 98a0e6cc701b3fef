"""make24 as it is installed: from a wheel, an sdist or git, and used far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from jupyter_client import KernelManager

import make24
from commands import run
from places import ROOT


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """`build` makes the sdist, and then the wheel from that."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return folder


def installed(source, folder, *flags):
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin" / "python", "-m", "pip", "install", "--quiet", *flags, source)
    return folder / "bin"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_works_from_another_folder(kind, dist, tmp_path):
    if kind == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    files = {"wheel": "*.whl", "sdist": "*.tar.gz"}
    source = next(dist.glob(files[kind])) if kind in files else f"git+{ROOT.as_uri()}"
    programs = installed(source, tmp_path / "二十四 点")
    (package,) = programs.parent.glob("lib/*/site-packages/make24")
    assert (package / "py.typed").exists()
    assert "-none-any" not in next(dist.glob("*.whl")).name

    home = {"cwd": tmp_path, "env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}}
    assert call(programs / "make24", "--version", **home) == f"make24 {make24.__version__}\n"
    answer = call(
        programs / "python", "-m", "make24", "solve", "3 3 8 8", "--format", "json", **home
    )
    assert '"source": "classic"' in answer
    assert str(package) in call(programs / "make24", "list", "classic", **home)
    if kind != "wheel":
        return
    call(programs / "python", "-c", "import numba", status=1)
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


@pytest.fixture
def edited_copy(tmp_path):
    """The source, with a kernel that has been changed since it was compiled, and is broken."""
    for name in ("build", "query", "data"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "copy")
    kernel = tmp_path / "copy/build/make24_engine/kernels/dealing.py"
    kernel.write_text(kernel.read_text().replace('ord(" ")', "open"))
    return tmp_path / "copy"


@pytest.mark.slow
def test_a_stale_library_is_never_used_and_python_serves(edited_copy):
    paths = os.pathsep.join(str(edited_copy / name) for name in ("build", "query"))
    there = {"env": os.environ | {"PYTHONPATH": paths}, "cwd": edited_copy}
    assert list(edited_copy.rglob("*.native"))
    assert "Python solver" in run("--version", **there).stdout
    assert "= 100" in run("solve", "1 2 3 4 5", "-t", 100, **there).stdout
    assert "29" in run("reach", "1 2 3 4", "--subsets", "--least-missing", **there).stdout
    run("generate", "drawn.csv", "--count", 20, **there)
    run("build", "train", "--size", 3, "--out", "db", **there)
    run("verify", "--db", "db", "--full", **there)


@pytest.mark.slow
def test_where_kernels_cannot_be_built_the_package_still_is(edited_copy):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-x", cwd=edited_copy)
    (wheel,) = edited_copy.glob("dist/*-py3-none-any.whl")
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
