"""The manual's examples are run, and their output compared."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import command_reference
from make24.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def blocks(page):
    return re.findall(r"(?ms)^```(console|pycon)\n(.*?)^```", page.read_text(encoding="utf-8"))


def shell(command):
    done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] * (page.name != "README.md"))
        for page in filter(blocks, PAGES)
    ],
    ids=lambda page: page.name,
)
def test_examples(page):
    names, runner = {}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for kind, text in blocks(page):
        if kind == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
            continue
        # A command goes on in lines that begin with "> ", as at a shell's prompt.
        for command, shown in re.findall(r"(?m)^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", text):
            done = shell(command.replace("\n> ", "\n"))
            # An example that ends in an error or a "no" says so, with `||`.
            assert done.returncode == 0, command + done.stderr
            matches = doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS)
            assert matches or not shown, command + done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_each_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page for page in PAGES if page.name != "README.md" and page.name not in readme] == []


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.page_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_that_runs(command):
    Path("puzzles.csv").write_text("cards,target\n3 3 8 8,24\n")
    Path("answers.jsonl").write_text('{"cards": [3, 8], "target": 24, "answer": "3*8"}\n')
    example = re.search(r"(?s)Example: (.*?)\n\n", command_reference.help_text(command))[1]
    assert example.startswith(f"make24 {command} ")
    done = shell(" ".join(example.split()))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("wor", "worksheet"),
        ("build count", "countdown"),
        ("stats --db cl", "classic"),
        ("solve --clo", "--closest"),
    ],
)
def test_shell_completion(typed, offered):
    words = f"COMP_WORDS='make24 {typed}' COMP_CWORD={len(typed.split())}"
    assert shell(f"{words} _MAKE24_COMPLETE=complete_bash make24").stdout.split() == [offered]
