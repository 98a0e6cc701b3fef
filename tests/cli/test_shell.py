"""`make24 sql` with no query, on a real pseudo-terminal."""

import os
import re
import signal
import time
from contextlib import ExitStack

import pexpect
import psutil
import pytest

from commands import MAKE24, error_of, run
from processes import wait_until

pytestmark = pytest.mark.posix

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")
# prompt_toolkit turns bracketed paste on when it starts to read, and off when it has an entry.
READING, READ = "\x1b[?2004h", "\x1b[?2004l"
UP, CTRL_C, CTRL_D, CTRL_R = "\x1b[A", "\x03", "\x04", "\x12"


class Terminal:
    def __init__(self, process):
        self.process = process
        self.greeting = self.printed()

    def printed(self):
        """All up to the next prompt."""
        self.process.expect_exact(READING)
        return ESCAPES.sub("", self.process.before).strip("\n")

    def begin(self, keys):
        self.process.send(keys)
        self.process.expect_exact(READ)

    def answer(self, keys):
        self.begin(keys)
        return self.printed()

    def complete(self, keys, shown):
        self.process.send(f"{keys}\t")
        self.process.expect_exact(shown)

    def wait_for_work(self):
        process = psutil.Process(self.process.pid)
        before = process.cpu_times().user
        wait_until(lambda: process.cpu_times().user > before + 0.3)

    def status(self):
        self.process.expect(pexpect.EOF)
        assert "Traceback" not in self.process.before
        self.process.close()
        return self.process.exitstatus


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def shell(home):
    def start(*arguments):
        places = {"HOME": str(home), "XDG_STATE_HOME": str(home)}
        terminal = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        process = pexpect.spawn(
            MAKE24[0],
            [*MAKE24[1:], "sql", *map(str, arguments)],
            env=os.environ | places | terminal,
            encoding="utf-8",
            dimensions=(40, 120),
            timeout=60,
        )
        return Terminal(stack.enter_context(process))

    with ExitStack() as stack:
        yield start


def test_queries_errors_and_leaving(shell):
    terminal = shell()
    assert "hands, puzzles, solutions" in terminal.greeting
    several_lines = "select count(*) as stuck\rfrom puzzles -- a comment;\rwhere not solvable;\r"
    assert terminal.answer(several_lines) == "stuck\n  458\n1 row"
    assert "Columns of hands" in terminal.answer("select nothing from hands;\r")
    assert "Only one query that reads" in terminal.answer("drop view hands;\r")
    assert terminal.answer("select 'é;\r' as a; select 2 as b;\r") == "a\né;\\n\n1 row\nb\n2\n1 row"
    assert "cannot be shown" in terminal.answer("select interval 100000000 year;\r")
    assert terminal.answer("\r") == ""
    terminal.begin(".quit\r")
    assert terminal.status() == 0


@pytest.mark.slow
def test_a_long_result_shows_its_first_rows_and_its_count(shell):
    terminal = shell()
    for count in (41, 10_039, 10_040, 50_000_000):
        _, *rows, note = terminal.answer(f"from range({count});\r").splitlines()
        assert list(map(int, rows)) == list(range(40))
        assert note.startswith(f"The first 40 of {count:,} rows.")
    assert terminal.answer("from range(40);\r").endswith("39\n40 rows")
    assert terminal.answer(".maxrows 2000\r") == ""
    assert terminal.answer("select hand from hands;\r").endswith("13 13 13 13\n1,820 rows")


@pytest.mark.slow
def test_dot_commands(shell, tmp_path):
    (tmp_path / "mine.csv").write_text("player,dealt\nAda,3 8\n")
    terminal = shell("--attach", f"mine={tmp_path / 'mine.csv'}", "--attach", "other=classic")
    assert ".schema [VIEW]" in terminal.answer(".help\r")
    views = terminal.answer(".tables\r").split()[1:]
    assert views[:5] == ["hands", "mine", "puzzles", "solutions", "other.hands"]
    schema = terminal.answer(".schema\r")
    assert re.search(r"(?m)^difficulty +DOUBLE$", schema)
    assert re.findall(r"(?m)^(\S+) +type$", schema) == views
    assert terminal.answer(".schema MINE;\r") == "mine    type\nplayer  VARCHAR\ndealt   VARCHAR"
    assert "no view 'nothing'" in terminal.answer(".schema nothing\r")
    assert "'.open x' is no command" in terminal.answer(".open x\r")
    for rows in ("0", "many"):
        assert terminal.answer(f".maxrows {rows}\r").startswith("Error: .maxrows")
    terminal.begin(CTRL_D)
    assert terminal.status() == 0


@pytest.mark.slow
def test_completion(shell, tmp_path):
    (tmp_path / "mine.csv").write_text("full name,cards\nAda,3 8\n")
    terminal = shell("--attach", f"mine={tmp_path / 'mine.csv'}", "--attach", "other=classic")
    terminal.complete("select p.n_sol", "utions")
    terminal.complete(", mine.ful", 'name"')
    terminal.complete(" from mine, other.puz", "zles")
    terminal.complete(" p where hand = to_ha", "nd")
    assert terminal.answer("('8 3 8 3');\r").split()[3:5] == ["1", "Ada"]
    terminal.complete("select count(*) from solutions where uses_fr", "action")
    assert "1 row" in terminal.answer(";\r")
    terminal.complete("select clos", "closest")  # In a menu, after the keyword "close".
    assert terminal.answer("st([1, 1, 1, 1], 24) as n;\r") == "n\n4\n1 row"
    assert "'Z' is not a card" in terminal.answer("select solve('Z', 24);\r")
    terminal.complete(".sch", "ema")
    terminal.complete(" puz", "zles")
    assert terminal.answer("\r").startswith("puzzles")


@pytest.mark.slow
def test_the_history_is_kept_for_the_next_time(shell):
    first = shell()
    first.answer("select 6 * 4\ras made;\r")
    first.answer("select 1 as other;\r")
    first.begin(".exit\r")
    assert first.status() == 0
    second = shell()
    second.process.expect_exact("classic>")
    time.sleep(0.5)  # The file is read in the background, and nothing shows when that is done.
    assert second.answer(f"{UP}{UP}\r") == "other\n    1\n1 row"
    time.sleep(0.5)
    assert second.answer(f"{CTRL_R}made\r\r") == "made\n  24\n1 row"


@pytest.mark.slow
def test_a_history_that_cannot_be_written_is_done_without(shell, home):
    home.write_text("a file, where a folder should be")
    terminal = shell()
    assert "The history will not be kept" in terminal.greeting
    assert terminal.answer("select 24 as n;\r") == " n\n24\n1 row"


@pytest.mark.slow
@pytest.mark.parametrize(
    "endless",
    [
        "select sum(hash(range)) from range(1000000000000000)",
        "select solve([1000003 + 7919 * i * i for i in range(12)], 999999999999999989)",
        # DuckDB heeds no interrupt within one expression.
        "select levenshtein(repeat('ab', 200000), repeat('ba', 200000))",
    ],
)
def test_ctrl_c_returns_to_the_prompt(shell, endless):
    terminal = shell()
    assert terminal.answer(f"select 'dropped\r{CTRL_C}") == ""
    for _ in range(2):
        terminal.begin(f"{endless};\r")
        terminal.wait_for_work()
        terminal.process.sendintr()
        assert terminal.printed().endswith("Interrupted.")
        assert terminal.answer("select count(*) as n from hands;\r") == "   n\n1820\n1 row"
    terminal.begin(".quit\r")
    assert terminal.status() == 0


@pytest.mark.slow
@pytest.mark.parametrize("is_busy", [False, True])
def test_sigterm_ends_it(shell, is_busy):
    terminal = shell()
    if is_busy:
        terminal.begin("select sum(hash(range)) from range(1000000000000000);\r")
        terminal.wait_for_work()
    else:
        terminal.complete("from puzz", "les")  # By then the prompt has loaded its history.
    terminal.process.kill(signal.SIGTERM)
    assert terminal.status() == 128 + signal.SIGTERM


def test_piped_input_opens_no_shell():
    assert "Missing argument 'QUERY'" in error_of("sql", input="select 24 as n")
    assert run("sql", "-", input="select 24 as n").stdout == " n\n24\n"
