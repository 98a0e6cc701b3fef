"""The manual's examples are run, and all that they print is compared with what it shows.

- A `console` block shows each command with what a terminal would show, but for progress bars.
  `...` stands for a part of one line, such as a folder or a time.
- Each command must exit 0. In a block that opens with `console exit=1`, the last must exit 1.
- A block that opens with `csv file=NAME`, or the like, is saved for the commands after it.
- A `pycon` block is a doctest.
"""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import command_reference
import make24
from make24.cli import COMMANDS
from markup import Page

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])

BLOCK = re.compile(r"(?ms)^```(\w*)([^\n]*)\n(.*?)^```")
# A command goes on in lines that begin with "> ", as at a shell's prompt.
EXAMPLE = re.compile(r"(?m)^\$ (.*(?:\n> .*)*)\n((?:(?!\$ ).*\n)*)")
# A bar is redrawn after a carriage return, and holds the time so far, as in [00:03.
PROGRESS_BAR = re.compile(r"\r[^\r\n]*\[\d\d:\d\d[^\r\n]*\n?|\r *\r")


class Block(NamedTuple):
    language: str
    options: dict[str, str]
    text: str


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # Results and messages then come in the order that they have on a terminal.
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(markdown):
    return [
        Block(language, dict(option.split("=") for option in options.split()), text)
        for language, options, text in BLOCK.findall(markdown)
    ]


def shell(command):
    """A command's exit status, and what it prints on both streams."""
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    printed = done.stdout.decode().replace("\r\n", "\n")
    return done.returncode, PROGRESS_BAR.sub("", printed)


def check_outputs_are_shown(markdown):
    for block in blocks(markdown):
        if block.language == "console":
            assert block.text.startswith("$ "), f"No command begins this block: {block.text}"
            for command, shown in EXAMPLE.findall(block.text):
                assert re.search(r"\w", shown), f"No output is shown for: {command}"
        else:
            assert not re.search(r"(?m)^\$ ", block.text), f"Not a console block: {block.text}"


def pattern_of(shown):
    return ".+".join(map(re.escape, shown.split("...")))


def check_commands(block):
    examples = EXAMPLE.findall(block.text)
    statuses = [0] * len(examples)
    statuses[-1] = int(block.options.get("exit", 0))
    for (command, shown), expected_status in zip(examples, statuses, strict=True):
        status, printed = shell(command.replace("\n> ", "\n"))
        assert re.fullmatch(pattern_of(shown), printed), (
            f"{command}\nprints\n{printed}and not\n{shown}"
        )
        assert status == expected_status, f"{command}\nexits {status}"


def check_examples(markdown):
    names = {}
    for block in blocks(markdown):
        if "file" in block.options:
            Path(block.options["file"]).write_text(block.text, encoding="utf-8")
        elif block.language == "console":
            check_commands(block)
        elif block.language == "pycon":
            example = doctest.DocTestParser().get_doctest(block.text, names, "pycon", None, 0)
            result = doctest.DocTestRunner().run(example, clear_globs=False)
            assert not result.failed, f"Python prints something else for: {block.text}"
            names = example.globs


def pages_with_examples():
    for page in PAGES:
        if any(block.language in ("console", "pycon") for block in blocks(text_of(page))):
            yield pytest.param(page, id=page.name, marks=[] if page == README else pytest.mark.slow)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_is_shown_with_its_output(page):
    check_outputs_are_shown(text_of(page))


@pytest.mark.posix
@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_examples(page):
    check_examples(text_of(page))


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ make24 page 24.html\n",
        "console\n$ make24 page 24.html\n...\n",
        "console\n$ make24 page 24.html\n$ echo done\ndone\n",
        "console\nmake24 page 24.html\n",
        "text\n$ make24 solve 4 6\n6*4 = 24\n",
    ],
)
def test_a_command_that_would_not_be_compared_is_refused(block):
    with pytest.raises(AssertionError):
        check_outputs_are_shown(f"```{block}```")


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("console\n$ echo 24\n25\n", "prints"),
        ("console\n$ echo 24; echo more\n24\n", "prints"),
        ("console\n$ echo 24; echo warning >&2\n24\n", "prints"),
        ("console\n$ echo 24; echo more\n2...\n", "prints"),
        ("console\n$ echo 24; false\n24\n", "exits 1"),
        ("console exit=1\n$ echo 24\n24\n", "exits 0"),
        ("pycon\n>>> 4 * 6\n25\n", "prints"),
    ],
)
@pytest.mark.posix
def test_a_wrong_example_fails(block, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_examples(f"```{block}```")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", text_of(page)))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)", text_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_each_page():
    readme = text_of(README)
    assert [page for page in PAGES if page != README and page.name not in readme] == []


def test_the_command_reference_is_current():
    assert text_of(command_reference.PAGE) == command_reference.page_text()


def run_help_example(command):
    """What the example in a command's help prints."""
    example = re.search(r"(?s)Example: (.*?)\n\n", command_reference.help_text(command))[1]
    assert example.startswith(f"make24 {command} ")
    status, printed = shell(" ".join(example.split()))
    assert status == 0, printed
    return printed


# How many lines each example prints, and some of them, in order.
HELP_PRINTS = {
    "solve": (5, ["8/(3-8/3) = 24", "  8 / 3 = 8/3", "  3 - (8/3) = 1/3", "  8 / (1/3) = 24"]),
    "reach": (22, ["target  solvable  solution", "     0  true ...", "    20  true ..."]),
    "check": (2, ["Correct: 8/(3-8/3)", "It makes 24."]),
    "sql": (17, ["hand       solution", "3 3 8 8    8/(3-8/3)"]),
    "stats": (14, ["card  puzzles  solvable ...", "  13      455       293  64.40% ..."]),
    "unsolvable": (163, ["hand         target  deals", "13 13 13 13      24      1"]),
    "list": (36, ["name  classic", "hands: 1,820 rows", "solutions: 3,017 rows"]),
    "verify": (1, ["Whole and right: checked 3 files, and 1,820 of 1,820 puzzles."]),
    "audit": (6, ["rows        1", "invalid     0", "unsolvable  0", "leaked      0"]),
    "page": (1, ["Wrote ...24.html (... kB)"]),
    "worksheet": (1, ["Wrote ...term.html: 120 puzzles on 12 sheets."]),
    "report": (1, ["Wrote ...classic.html"]),
    "build": (2, ["Built 4,400 puzzles in ... s.", "...3cards-1..10-to1..20"]),
    "generate": (1, ["Wrote 500 rows to ...drawn.jsonl"]),
    "export": (2, ["Wrote 1,642 rows to ...train.jsonl", "Wrote 178 rows to ...test.jsonl"]),
}


def json_lines(name):
    return [json.loads(line) for line in text_of(Path(name)).splitlines()]


def check_page():
    source = text_of(Path("24.html"))
    assert "<title>Make 24</title>" in source
    assert source.rstrip().endswith("</html>")


def check_worksheet():
    page = Page(Path("term.html"))
    assert (page.texts("title"), len(page.find("sheet"))) == (["Make 10"], 12)


def check_report():
    assert "1,362" in Page(Path("classic.html")).text


def check_build():
    with make24.open("3cards-1..10-to1..20") as db:
        assert (db.info.puzzles, db.solve("2 5 7", target=17).source) == (4400, db.name)


def check_generate():
    rows = json_lines("drawn.jsonl")
    assert (len(rows), {len(row["cards"]) for row in rows}) == (500, {3, 4})
    assert all(make24.check(row["cards"], row["solution"], target=row["target"]) for row in rows)


def check_export():
    train, test = json_lines("train.jsonl"), json_lines("test.jsonl")
    assert (len(train), len(test)) == (1642, 178)
    assert all(row["prompt"] and row["completion"] for row in train + test)


HELP_WRITES = {
    "page": check_page,
    "worksheet": check_worksheet,
    "report": check_report,
    "build": check_build,
    "generate": check_generate,
    "export": check_export,
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow_after(2)
@pytest.mark.posix
def test_each_help_has_an_example_that_works(command):
    Path("puzzles.csv").write_text("cards,target\n3 3 8 8,24\n")
    Path("answers.jsonl").write_text('{"cards": [3, 8], "target": 24, "answer": "3*8"}\n')
    printed = run_help_example(command)
    count, some_lines = HELP_PRINTS[command]
    assert len(printed.splitlines()) == count, printed
    in_order = r"\n(?:.*\n)*".join(map(pattern_of, some_lines))
    assert re.search(f"(?m)^{in_order}$", printed), printed
    if command in HELP_WRITES:
        HELP_WRITES[command]()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("wor", "worksheet"),
        ("build count", "countdown"),
        ("stats --db cl", "classic"),
        ("solve --clo", "--closest"),
    ],
)
@pytest.mark.slow_after(1)
@pytest.mark.posix
def test_shell_completion(typed, offered):
    words = f"COMP_WORDS='make24 {typed}' COMP_CWORD={len(typed.split())}"
    _, printed = shell(f"{words} _MAKE24_COMPLETE=complete_bash make24")
    assert printed.split() == [offered]
