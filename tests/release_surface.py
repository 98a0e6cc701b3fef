"""All that a program can rely on: names, arguments, flags, JSON keys, columns and some results.

Run with a release's Python, it prints what `test_releases.py` holds later versions to:

    python tests/release_surface.py > tests/releases/VERSION.json
"""

import hashlib
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import typing
from pathlib import Path

import typer

import make24
import make24.rewards
from make24.cli import make_app

JSON_COMMANDS = [
    "solve 3 3 8 8 --all --steps --closest",
    "solve 3 3 8 8 --hint",
    "solve --file in.csv",
    "check 3 8 --answer 3*8",
    "check --file in.csv",
    "audit in.csv",
    "build --size 2 --dry-run",
    "build --size 2 --out two",
    "verify --db two",
    "list classic",
    "stats",
    "stats --by card",
    "unsolvable --containing K,K,K",
    "solve 3 8 joker --moves",
    "reach 3 8",
    "reach 3 joker --targets 1..3",
    "reach 3 8 --least-missing",
    "check 3 8 --answer 3*8=24 --steps",
    "check --file in.csv --steps --keep cards",
    "check --file in.csv --by cards --pass-at 1",
    "stats --by pattern",
    "stats --by target",
]
LISTS = [
    {"cards": "2 4 8 10", "forms": True},
    {"cards": "1 2 3 4 5", "all": True},
    {"cards": "1 1 4 5 1 4", "all": True},
    {"cards": "0 2 3 5 7", "target": -12, "all": True},
    {"cards": "2 3 4 6 9", "target": 1, "all": True},
    {"cards": "3 6 25 50 75", "target": 153, "rules": "countdown", "all": True},
    {"cards": "2 3 4 8 16", "target": 3, "ops": "/", "all": True},
    {"cards": "99999 100000 100001 200000", "target": 2, "all": True},
]
EXPORTS = {
    "plain.csv": {"sample": 50, "seed": 3},
    "balanced.jsonl": {"sample": 30, "balance": "level", "shuffle_cards": True},
    "chat-{split}.jsonl": {"split": "train=0.8,test=0.2", "layout": "chat", "where": "solvable"},
    "few-{split}.csv": {"split": "a=0.5,b=0.5", "sample": 40, "seed": 9, "view": "solutions"},
    "all.tsv": {"view": "solutions"},
    "excel.csv": {"excel": True},
    "verl.jsonl": {"layout": "verl", "sample": 20},
}
MANY_TARGETS = {"size": 3, "range": "1..9", "targets": "1..100", "solutions": "one"}
EXPORTS_OF_MANY_TARGETS = {
    "rare.csv": {"sample": 10, "seed": 5},
    "targets-{split}.csv": {"sample": 10, "split": "a=0.7,b=0.3", "split_by": "target"},
}
GENERATED = {
    "drawn.csv": {"count": 60, "size": "3..4", "range": "1..50", "targets": "10..99", "seed": 2},
    "drawn-{split}.jsonl": {"count": 40, "unsolvable": 0.25, "split": "a=0.5,b=0.5"},
    "train.jsonl": {"count": 20, "preset": "train", "layout": "verl"},
}


def surface(folder):
    """Facts, as lines of text. A later version may add some, and may lose none."""
    return sorted({*_names(), *_flags(), *_json_keys(folder), *_results(folder)})


def _names():
    for module in (make24, make24.rewards):
        for name in module.__all__:
            export = getattr(module, name)
            yield name
            if inspect.isfunction(export):
                yield from _arguments(name, export)
            elif not issubclass(export, Exception):
                for member in {*vars(export), *getattr(export, "__annotations__", ())}:
                    if not member.startswith("_"):
                        yield f"{name}.{member}"
                        if inspect.isfunction(method := getattr(export, member, None)):
                            yield from _arguments(f"{name}.{member}", method)
                for place, field in enumerate(getattr(export, "_fields", ())):
                    yield f"{name}[{place}] is {field} of {len(export._fields)}"


def _arguments(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind == parameter.VAR_KEYWORD:
            for options in typing.get_args(parameter.annotation):
                yield from (f"{name}({option}=)" for option in options.__annotations__)
        else:
            yield f"{name}({parameter.name}=)"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"{name}({parameter.name}) at {place}"


def _flags():
    for name, command in typer.main.get_command(make_app()).commands.items():
        for parameter in command.params:
            flags = (*parameter.opts, *parameter.secondary_opts)
            yield from (f"make24 {name} {flag}" for flag in flags if flag.startswith("-"))


def _json_keys(folder):
    (folder / "in.csv").write_text("cards,answer\n3 8,3*8\n")
    for command in JSON_COMMANDS:
        arguments = [sys.executable, "-m", "make24", *command.split(), "--format", "json"]
        printed = subprocess.run(arguments, cwd=folder, capture_output=True, check=True).stdout
        yield from (f"make24 {command}: {key}" for key in _keys(json.loads(printed)))


def _keys(value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from (f"{key}.{inner}" for inner in _keys(item))


def _results(folder):
    for options in LISTS:
        solutions = make24.solve(**options).solutions
        yield f"{options}: {len(solutions)} solutions, {_digest(solutions)}"
    with make24.open("classic") as db:
        for view in ("hands", "puzzles", "solutions"):
            rows = db.sql(f"from {view} order by all")
            yield from (f"{view}.{n} {t}" for n, t in zip(rows.columns, rows.types, strict=True))
            yield f"classic {view}: {_digest(rows.fetchall())}"
        yield from _written("export", db.export, EXPORTS, folder)
    with make24.build(out=folder / "many", progress=False, **MANY_TARGETS) as db:
        yield from _written("export", db.export, EXPORTS_OF_MANY_TARGETS, folder)
    yield from _written("generate", make24.generate, GENERATED, folder)


def _written(command, write, files, folder):
    for name, options in files.items():
        for path in write(folder / name, progress=False, **options).files:
            written = path.read_bytes()
            if "layout" in options:
                # A key may be added after the old ones, and this one was. All else is pinned.
                written = re.sub(rb', ?"solvable": ?(?:true|false)(?=\})', b"", written)
            yield f"{command} {path.name} {options}: {_digest(written)}"


def _digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MAKE24_DATA"] = scratch
        print(json.dumps(surface(Path(scratch)), indent=0))
