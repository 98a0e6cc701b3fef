"""Every option that takes a number, a list or a choice is named when its value makes no sense."""

import inspect
import re
import sys
import typing
from fractions import Fraction

import numpy as np
import pytest
import typer

import make24
from commands import error_of, run
from make24.cli import COMMANDS, make_app
from make24.rewards import reward
from make24_engine.ranges import Numbers

LIBRARY_WORDS = re.compile(r"Value error|Invalid value|Input should|valid (int|num|float)|Option '")

# What else each command or function needs, to get as far as the option.
ARGUMENTS = {
    "solve": "3 8",
    "reach": "3 8",
    "page": "out.html",
    "worksheet": "out.html",
    "check": "--file in.csv",
    "report": "out.html",
    "build": "--dry-run",
    "sql": "from(hands)",
    "generate": "out.csv",
    "export": "out.csv",
    "audit": "in.csv",
}
FREE_TEXT = {
    *("answer", "answer_column", "cards_column", "target_column", "columns", "keep", "title"),
    *("against", "attach", "db", "exclude", "file", "name", "out", "scheduler", "encoding"),
    *("data_source", "prompt", "sql", "where", "check by"),
}
FIRST_ARGUMENTS = {
    "solve": ["3 8"],
    "reach": ["3 8"],
    "check": ["3 8", "no solution"],
    "check_file": ["in.csv"],
    "solve_file": ["in.csv"],
    "audit": ["in.csv"],
    "generate": ["out.csv"],
    "export": ["out.csv"],
    "worksheet": ["out.html"],
    "page": ["out.html"],
    "report": ["out.html"],
    "sql": ["from hands"],
}
SMALL = {
    "build": {"size": 2, "dry_run": True},
    "generate": {"size": 3, "count": 2, "exclude": "in.csv", "force": True},
    "export": {"exclude": "in.csv", "force": True},
    "worksheet": {"count": 1, "force": True},
    "verify": {"jobs": 1},
}
GOOD = {"target": 24, "targets": 24, "size": 3, "range": 24, "deck": 24, "unsolvable": 0}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("cards,answer\n3 8,3*8\n")


def flags_with_values():
    for name, command in typer.main.get_command(make_app()).commands.items():
        for option in command.params:
            is_text = FREE_TEXT & {option.name, f"{name} {option.name}"}
            if not getattr(option, "is_flag", True) and not is_text:
                yield name, option.opts[0]


@pytest.mark.parametrize(("command", "flag"), list(flags_with_values()))
def test_rubbish_is_blamed_on_its_flag(command, flag):
    file = "{split}.csv" if flag == "--split" else ARGUMENTS.get(command, "")
    for rubbish in ("zz", "1.5..q"):
        with pytest.raises((make24.InputError, typer.TyperException)) as raised:
            make_app([command])([command, *file.split(), flag, rubbish], standalone_mode=False)
        message = str(raised.value)
        assert re.search(r"--[a-z-]+|$", message)[0] == flag, message
        assert not LIBRARY_WORDS.search(message)
        assert "target" in flag or "not a target" not in message


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate g.csv --size x", "--size cannot read 'x'. Write it like 4 or 3..6."),
        ("check --file in.csv --pass-at one", "--pass-at cannot read 'one'. Write it like 1,8."),
        ("build --solutions x", "--solutions is one of all, one, none, not 'x'."),
        (f"solve 3 8 -t {10**19}", "--target is out of range: it takes -10^18 to 10^18."),
        (f"stats --target {10**19}", "--target is out of range: it takes -10^18 to 10^18."),
        ("solve 3 8 --timeout soon", "--timeout takes a number, not 'soon'."),
        ("solve 3 8 --timeout", "--timeout needs a value."),
        ("solve 3 8 --all=yes", "--all takes no value."),
    ],
)
@pytest.mark.slow_after(1)
def test_the_wording(line, message):
    assert error_of(*line.split()).splitlines()[0] == f"Error: {message}"


def test_numbers_are_taken_as_people_type_them(tmp_path):
    run("worksheet", "a.html", "--count", "5.0", "--seed", "1_000", "--timeout", "1e1")
    run("worksheet", "b.html", "--count", "5", "--seed", "1000")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    solved = run("solve", "3", "7", "--target", "２１", "--timeout", "inf")
    assert solved.stdout.startswith("7*3 = 21\n")


def takes_numbers(hint):
    return bool({int, float} & {hint, *typing.get_args(hint)})


def takes_text(hint):
    return str in {hint, *typing.get_args(hint)} and not takes_numbers(hint)


def is_switch(hint):
    return bool in {hint, *typing.get_args(hint)}


def arguments_where(is_wanted):
    functions = [(None, name, getattr(make24, name)) for name in make24.__all__]
    methods = [("Database", name, method) for name, method in vars(make24.Database).items()]
    for owner, name, function in functions + methods:
        if inspect.isfunction(function) and not name.startswith("_"):
            hints = {}
            for each in inspect.signature(function).parameters.values():
                if each.kind == each.VAR_KEYWORD:
                    hints |= typing.get_args(each.annotation)[0].__annotations__
                else:
                    hints[each.name] = each.annotation
            for argument, hint in hints.items():
                if is_wanted(hint):
                    yield owner, name, argument


NUMERIC_ARGUMENTS = list(arguments_where(takes_numbers))
SWITCHES = list(arguments_where(is_switch))
# Whatever is given for these is taken as it prints.
PRINTED = ("answer", "data_source", "title")
TEXT_ARGUMENTS = [each for each in arguments_where(takes_text) if each[2] not in PRINTED]


def test_the_walk_finds_the_arguments():
    assert takes_numbers(Numbers | None)
    assert {(None, "build", "jobs"), ("Database", "export", "sample")} < {*NUMERIC_ARGUMENTS}
    assert {(None, "open", "db"), ("Database", "export", "view")} < {*TEXT_ARGUMENTS}
    assert {(None, "solve", "whole"), ("Database", "export", "force")} < {*SWITCHES}
    assert {command for command, _ in flags_with_values()} == {*COMMANDS} - {"page", "report"}


@pytest.mark.parametrize(("owner", "name", "argument"), NUMERIC_ARGUMENTS)
@pytest.mark.slow_after(2)
def test_a_wrong_type_gives_the_number_or_names_the_argument(
    built, tmp_path, owner, name, argument
):
    db = built(size=2)
    first = [db] if name == "verify" and not owner else FIRST_ARGUMENTS.get(name, [])
    needed = SMALL.get(name, {})
    if (name, argument) == ("check_file", "targets"):
        first, needed = [tmp_path / "list.txt"], {"cards": "4 6"}
        first[0].write_text("10 = 4+6")

    def call(value):
        options = needed | {argument: value}
        if argument in ("range", "deck"):
            options |= {"size": 1} | ({} if name == "build" else {"count": 1})
        if (owner, name, argument) == ("Database", "worksheet", "targets"):
            options |= {"hand": "3 8", "count": None}
        with make24.open(db) as database:
            function = getattr(database if owner else make24, name)
            function(*first, **options)

    good = GOOD.get(argument, 1)
    for number in (str(good), float(good), np.int64(good)):
        call(number)
    for rubbish in ("x", b"5", True, 1j, object(), [None], float("nan")):
        with pytest.raises(make24.InputError, match=argument.replace("_", "-")):
            call(rubbish)


def call_with(db, owner, name, argument, value):
    with make24.open(db) as database:
        function = getattr(database if owner else make24, name)
        names = inspect.signature(function).parameters
        first = dict(zip(names, FIRST_ARGUMENTS.get(name, []), strict=False))
        function(**first | {argument: value})


@pytest.mark.parametrize(("owner", "name", "argument"), TEXT_ARGUMENTS)
def test_what_is_not_text_is_an_input_error(built, owner, name, argument):
    for rubbish in (object(), [object()]):
        with pytest.raises(make24.InputError):
            call_with(built(size=2), owner, name, argument, rubbish)


@pytest.mark.parametrize(("owner", "name", "argument"), SWITCHES)
def test_text_that_says_no_does_not_turn_a_switch_on(built, owner, name, argument):
    for text in ("no", "False", "0"):
        with pytest.raises(make24.InputError, match=f"{argument} takes True or False, not '"):
            call_with(built(size=2), owner, name, argument, text)


def test_an_option_that_is_nothing_is_left_out():
    assert make24.solve("3 3 8 8", db=False).source == "classic"
    assert make24.generate("out.jsonl", count=2, size=3, layout=None, progress=False).rows == 2


def test_rules_read_their_switches_alike():
    assert str(make24.Rules(whole=1, ordered="yes")) == "--ops '+-*/' --whole --ordered"
    with pytest.raises(make24.InputError, match="whole takes True or False"):
        make24.Rules(whole="no")


@pytest.mark.parametrize("value", [True, 1, np.True_, "yes", "True"])
def test_whatever_says_yes_turns_a_switch_on(value):
    assert make24.solve("3 3 8 8", whole=value).solvable is False


def test_an_open_database_stands_for_its_path(built):
    with make24.open(built(size=2)) as database:
        assert make24.solve("3 8", db=database).source == database.name
        assert make24.verify(database, jobs=1, progress=False).ok
    with pytest.raises(make24.InputError, match="db takes a name or a path, not None"):
        make24.open(None)


def test_shares_of_any_kind():
    made = make24.generate("out.csv", count="4", size="3", unsolvable=Fraction(1, 2))
    assert made.rows == 4
    with pytest.raises(make24.InputError, match="--split"):
        make24.generate("{split}.csv", split=0.9)
    with pytest.raises(make24.InputError, match="format_score"):
        reward(["3+8"], numbers=[[3, 8]], format_score="x")


@pytest.mark.parametrize("setting", ["", "error", "ignore"])
def test_a_warning_is_one_plain_line(setting, monkeypatch):
    code = (
        "import warnings, make24, make24.cli\n"
        "class Ours(UserWarning): pass\n"
        "def databases():\n"
        "    warnings.warn('It may hold\\nwrong rows.', Ours)\n"
        "    warnings.warn('It may hold\\nwrong rows.', Ours)\n"
        "    return []\n"
        "make24.databases = databases\n"
        "make24.cli.main()"
    )
    monkeypatch.setenv("PYTHONWARNINGS", setting)
    monkeypatch.setattr("commands.MAKE24", [sys.executable, "-c", code])
    assert run("list").stderr == "Warning: It may hold wrong rows.\n"
