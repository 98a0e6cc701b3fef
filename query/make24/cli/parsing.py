"""Where make24 departs from Typer's ways: quick start-up, negative cards, grouped help."""

import re
from functools import partial
from typing import Any, get_args

from typer.core import TyperCommand, TyperGroup

from make24.cli.options import Format

GROUPS = {
    "To play": ("solve", "reach", "page"),
    "To teach": ("worksheet", "check", "report"),
    "To study a game": ("build", "sql", "stats", "unsolvable", "list", "verify"),
    "To make and test datasets": ("generate", "export", "audit"),
}
"""Each command is the function `command` in the module of its name."""

_NUMBERS = {"target": int, "size": int, "jobs": int, "timeout": float}
_TEXTS = {"cards", "rules", "ops", "db", "preset", "range", "deck", "targets", "out", "faces"}
_QUICK = ("solve", "reach", "build")


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _quickened(super().get_params(ctx))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:<10}", self.commands[name].get_short_help_str(64)) for name in names]
                )


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        parameters = super().get_params(ctx)
        return _quickened(parameters) if self.name in _QUICK else parameters

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A negative card would pass for an option, so it gets a true minus sign."""
        valued = {
            name for each in self.params if not getattr(each, "is_flag", True) for name in each.opts
        }
        for at, word in enumerate(
            args if any(each.name == "cards" for each in self.params) else ()
        ):
            if re.match(r"-[0-9]", word) and not (at and args[at - 1] in valued):
                args[at] = f"−{word[1:]}"
        return super().parse_args(ctx, args)


def _quickened(parameters: list[Any]) -> list[Any]:
    """Typer's validator takes longer to load than a lookup takes, so plain values go round it."""
    for parameter in parameters:
        parameter.process_value = partial(_value, parameter)
    return parameters


def _value(parameter: Any, context: Any, value: Any) -> Any:
    name = parameter.name
    if value is None or value is False or name in _TEXTS:
        return value
    if parameter.callback is None:
        if isinstance(value, bool | float) or (name == "format" and value in get_args(Format)):
            return value
        if name in _NUMBERS and re.fullmatch(r"-?[0-9]{1,19}", value):
            return _NUMBERS[name](value)
        if name == "solutions" and value in ("all", "one"):
            return value
    return type(parameter).process_value(parameter, context, value)
