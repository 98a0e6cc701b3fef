"""The command line. Each command parses its options, calls the API and prints."""

import gc
import io
import os
import re
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from make24.cli.quick import QuickCommand, QuickGroup
from make24.cli.status import Status
from make24_engine import __version__
from make24_engine.errors import Make24Error, TimeLimitError

# Each is the function `command` in the module of its name.
COMMANDS = (
    "solve",
    "build",
    "sql",
    "stats",
    "unsolvable",
    "export",
    "check",
    "audit",
    "worksheet",
    "report",
    "list",
    "verify",
)


def make_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=QuickGroup,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_top)
    for name in names:
        kind = QuickCommand if name in ("solve", "build") else None
        app.command(name, cls=kind)(import_module(f"make24.cli.{name}").command)
    return app


def main() -> NoReturn:
    """Typer's own handler exits 1, which here means "no", on a crash or a closed pipe."""
    # A stream that the shell has closed is None, and what is printed to it goes nowhere.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under PYTHONUNBUFFERED, each row would be a call to the system.
        sys.stdout.reconfigure(write_through=False)
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    except BrokenPipeError:
        status = Status.CLOSED_PIPE
    except Exception as error:
        if os.environ.get("MAKE24_DEBUG"):
            raise
        print(f"Error: {_explained(error)}", file=sys.stderr)
        status = Status.UNDECIDED if isinstance(error, TimeLimitError) else Status.ERROR
    _leave(status)


def _top(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            is_eager=True,
            callback=lambda asked: _version(asked),
            help="Show the version.",
        ),
    ] = False,
) -> None:
    """The 24 game and its relatives, solved exactly.

    Example: make24 solve 3 3 8 8
    """


def _version(asked: bool) -> None:
    if asked:
        print(f"make24 {__version__}")
        raise typer.Exit


def _run(arguments: list[str]) -> int:
    # Only the command that is called is loaded, so that a lookup starts quickly.
    named = [name for name in arguments[:1] if name in COMMANDS]
    # What loading makes lasts to the end, so the collector is spared going through it.
    gc.disable()
    app = make_app(named or COMMANDS)
    gc.freeze()
    gc.enable()
    try:
        return (
            app(arguments or ["--help"], prog_name="make24", standalone_mode=False) or Status.DONE
        )
    except SystemExit as exit:
        if isinstance(exit.__context__, BrokenPipeError):
            return Status.CLOSED_PIPE
        raise
    except typer.TyperException as error:
        command = " ".join(["make24", *named])
        message = error.format_message()
        if re.match(r"No such option: -[0-9]", message):
            message = "A negative number is not a card. For a negative target, use --target -24."
        print(f"Error: {message}\nSee `{command} --help`.", file=sys.stderr)
        return Status.ERROR


def _explained(error: Exception) -> str:
    if isinstance(error, Make24Error):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}: {error.filename or 'writing the output'}"
    if isinstance(error, MemoryError):
        return "Out of memory. Ask for less at a time."
    return (
        f"make24 has a fault ({type(error).__name__}: {error}). "
        "Set MAKE24_DEBUG=1 and run it again to see where."
    )


def _leave(status: int) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try once more at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if status == Status.INTERRUPTED and threading.active_count() > 1:
        # All is tidied up by now, and a query that is still running is not worth waiting for.
        os._exit(status)
    sys.exit(status)
