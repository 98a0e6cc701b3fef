from dataclasses import fields
from typing import Annotated

from typer import Argument

import make24
from make24.cli import options
from make24.cli.output import print_object, print_rows, say
from make24.storage.locations import DatabaseInfo
from make24.storage.views import VIEWS
from make24_engine.sizes import bytes_text


def command(
    name: Annotated[
        str | None,
        Argument(
            metavar="[NAME]", autocompletion=options.database_names, help="A name, or a path."
        ),
    ] = None,
    format: options.OutputFormat = "table",
) -> None:
    """List the databases, or show one's spec, rows and columns.

    Example: make24 list classic
    """
    if name is not None:
        with make24.open(name) as database:
            _print_one(database.info, format)
        return
    infos = make24.databases()
    if format == "table":
        rows = [
            (info.name, info.status, _count(info.puzzles), _size(info), info.spec) for info in infos
        ]
        print_rows(["name", "status", "puzzles", "size", "spec"], rows, format)
    else:
        columns = [field.name for field in fields(DatabaseInfo)]
        print_rows(columns, [list(vars(info).values()) for info in infos], format)
    for problem in filter(None, (info.problem for info in infos)):
        say(problem)


def _print_one(info: DatabaseInfo, format: options.Format) -> None:
    views = {view: columns for view, columns in VIEWS.items() if getattr(info, view) is not None}
    if format != "table":
        print_object(vars(info) | {"columns": views}, format)
        return
    print_object(
        {"name": info.name, "path": info.path, "spec": info.spec, "size": _size(info)}, format
    )
    for view, columns in views.items():
        print(f"\n{view}: {_count(getattr(info, view))} rows")
        print_object({f"  {name}": kind for name, kind in columns.items()}, format)


def _count(rows: int | None) -> str | None:
    return None if rows is None else f"{rows:,}"


def _size(info: DatabaseInfo) -> str | None:
    return None if info.bytes is None else bytes_text(info.bytes)
