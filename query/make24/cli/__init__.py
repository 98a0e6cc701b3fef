"""The command line. Each command parses its options, calls the API and prints."""

import errno
import gc
import io
import os
import re
import sys
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from make24.cli.exits import Signals, Status
from make24.cli.parsing import GROUPS, Command, Group
from make24_engine import __version__
from make24_engine.errors import Make24Error, TimeLimitError

COMMANDS = tuple(name for names in GROUPS.values() for name in names)


def make_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=Group, rich_markup_mode=None, context_settings={"help_option_names": ["--help", "-h"]}
    )
    app.callback()(_top)
    for name in names:
        app.command(name, cls=Command)(import_module(f"make24.cli.{name}").command)
    return app


def main() -> NoReturn:
    """Typer's own handler exits 1, which here means "no", on a crash or a closed pipe."""
    # A stream that the shell has closed is None, and what is printed to it goes nowhere.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under PYTHONUNBUFFERED, each row would be a call to the system.
        sys.stdout.reconfigure(write_through=False)
    # make24 does no linear algebra, and the threads that NumPy starts for it would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.showwarning = lambda message, *_, **__: _warn_once(str(message))
    # Ours say that an answer may be wrong, so PYTHONWARNINGS may neither hide nor raise them.
    warnings.simplefilter("always", UserWarning)
    signals = Signals()
    try:
        try:
            status = _run(sys.argv[1:])
            sys.stdout.flush()
        finally:
            signals.command_is_running = False
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    except Exception as error:
        # An error that follows a signal is what some library has made of the interrupt.
        status = signals.status or _reported(error)
    _leave(signals.status or status)


def _reported(error: Exception) -> int:
    """Say what went wrong, and give the exit status."""
    if is_closed_pipe(error):
        return Status.CLOSED_PIPE
    if os.environ.get("MAKE24_DEBUG"):
        raise error
    print(f"Error: {_explained(error)}", file=sys.stderr)
    return Status.UNDECIDED if isinstance(error, TimeLimitError) else Status.ERROR


def is_closed_pipe(error: BaseException | None) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    if isinstance(error, BrokenPipeError):
        return True
    if os.name == "nt" and isinstance(error, OSError):
        return error.errno == errno.EINVAL and not error.filename
    return False


@cache
def _warn_once(message: str) -> None:
    from tqdm import tqdm

    # This takes any progress bar out of the way.
    tqdm.write(" ".join(["Warning:", *message.splitlines()]), file=sys.stderr)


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
        from make24_engine.slowness import no_kernels_notice

        print(f"make24 {__version__}")
        if notice := no_kernels_notice():
            print(notice)
        raise typer.Exit


def _run(arguments: list[str]) -> int:
    # Only the command that is called is loaded, so that a lookup starts quickly.
    named = [arguments[0]] if arguments and arguments[0] in COMMANDS else []
    # Modules last until the process ends, so the garbage collector need never go through them.
    gc.disable()
    app = make_app(named or COMMANDS)
    gc.freeze()
    gc.enable()
    try:
        status = app(arguments or ["--help"], prog_name="make24", standalone_mode=False)
        return status or Status.DONE
    except SystemExit as exit:
        if is_closed_pipe(exit.__context__):
            return Status.CLOSED_PIPE
        raise
    except typer.TyperException as error:
        command = " ".join(["make24", *named])
        message = _command_meant(arguments) or error.format_message()
        print(f"Error: {message}\nSee `{command} --help`.", file=sys.stderr)
        return Status.ERROR


def _command_meant(arguments: list[str]) -> str | None:
    """Advice for the commonest slips: cards with no command, and several targets for `solve`."""
    line = " ".join(arguments)
    if re.match(r"-?[0-9]|[ATJQKatjqk]\b|joker|\[", line):
        return f"To solve a hand, run: make24 solve {line}"
    if many := re.match(r"solve (.*?) *(?:-t|--targets?)[ =]?(\S*(?:\.\.|,)\S*)", line):
        return (
            f"solve takes one target. For several, run: make24 reach {many[1]} --targets {many[2]}"
        )
    return None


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
    if status > 128 and threading.active_count() > 1:
        # All is tidied up by now, and a query that is still running is not worth waiting for.
        os._exit(status)
    sys.exit(status)
