"""Writes docs/commands.md from the commands' own help: `make docs`."""

from pathlib import Path

from typer.testing import CliRunner

from make24.cli import COMMANDS, make_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

This page is made from `--help` by `make docs`.

Results go to standard output, and progress and messages to standard error. All formats but `table`
are UTF-8. For shell completion, run `make24 --install-completion` once.

| Exit status | Meaning |
|---|---|
| 0 | Done, even if no rows matched |
| 1 | The answer is no: unsolvable, a wrong answer, or faults found by `audit` or `verify` |
| 2 | An error, or bad rows in a file. `MAKE24_DEBUG=1` shows the traceback |
| 3 | Undecided: `--timeout` ran out, or the memory for one search did |
| 130 | Interrupted; 143 after SIGTERM and 129 after SIGHUP, which tidy up likewise |
| 141 | The pipe was closed |
"""


def help_text(*command):
    arguments = [*command, "--help"]
    return CliRunner().invoke(make_app(), arguments, prog_name="make24", terminal_width=100).output


def page_text():
    sections = [("make24", help_text()), *((name, help_text(name)) for name in COMMANDS)]
    return INTRODUCTION + "".join(f"\n## {name}\n\n```text\n{text}```\n" for name, text in sections)


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
