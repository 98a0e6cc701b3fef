"""Spares a lookup the loading of Typer's validator, which takes longer than the lookup itself."""

import re
from functools import partial
from typing import Any, get_args

from typer.core import TyperCommand, TyperGroup

from make24.cli.options import Format

_NUMBERS = {"target": int, "size": int, "jobs": int, "timeout": float}
_TEXTS = {"cards", "rules", "ops", "db", "preset", "range", "deck", "targets", "out"}


class QuickGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _quickened(super().get_params(ctx))


class QuickCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _quickened(super().get_params(ctx))


def _quickened(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        parameter.process_value = partial(_value, parameter)
    return parameters


def _value(parameter: Any, context: Any, value: Any) -> Any:
    """Plainly valid values pass as they are. All others go to Typer, which words the errors."""
    name = parameter.name
    if value is None or value is False or name in _TEXTS:
        return value
    if parameter.callback is None:
        if isinstance(value, bool | float) or (name == "format" and value in get_args(Format)):
            return value
        if name in _NUMBERS and re.fullmatch(r"-?[0-9]{1,19}", value):
            return _NUMBERS[name](value)
    return type(parameter).process_value(parameter, context, value)
