"""Where make24 departs from Typer's ways: reading values, negative cards, grouped help."""

import inspect
import re
from functools import partial
from typing import Any, Literal, get_args, get_origin

from typer import TyperException
from typer.core import TyperCommand, TyperGroup

from make24.options import require_choice
from make24_engine.errors import InputError
from make24_engine.game.cards import float_option, integer_option
from make24_engine.spec import PRESETS

GROUPS = {
    "To play": ("solve", "reach", "page"),
    "To teach": ("worksheet", "check", "report"),
    "To study a game": ("build", "sql", "stats", "unsolvable", "list", "verify"),
    "To make and test datasets": ("generate", "export", "audit"),
}
"""Each command is the function `command` in the module of its name."""


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _read_by_us(super().get_params(ctx), {})

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:<10}", self.commands[name].get_short_help_str(64)) for name in names]
                )


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        assert self.callback
        declared = inspect.signature(self.callback).parameters
        kinds = {name: _kind(each.annotation) for name, each in declared.items()}
        return _read_by_us(super().get_params(ctx), kinds)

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


def _kind(annotation: Any) -> Any:
    """The type of a parameter's value, where it is given.

    >>> from typing import Annotated
    >>> _kind(Annotated[int | None, "An option"])
    <class 'int'>
    """
    kind = get_args(annotation)[0]
    return get_args(kind)[0] if type(None) in get_args(kind) else kind


def _read_by_us(parameters: list[Any], kinds: dict[str, Any]) -> list[Any]:
    """Typer's validator has its own wording, and takes longer to load than a lookup takes."""
    for parameter in parameters:
        parameter.process_value = partial(_value, parameter, kinds.get(parameter.name))
    return parameters


def _value(parameter: Any, kind: Any, context: Any, value: Any) -> Any:
    if (value is None and not parameter.required) or value is False:
        return value
    if value is None or kind is None:
        # Typer reports a missing argument, and acts on its own flags, like --help.
        return type(parameter).process_value(parameter, context, value)
    flag = parameter.opts[0]
    try:
        if kind is int:
            return integer_option(value, flag)
        if kind is float:
            return float_option(value, flag)
        if get_origin(kind) is Literal:
            require_choice(flag, value, get_args(kind))
        if flag == "--rules":
            require_choice(flag, value.lower(), PRESETS)
    except InputError as error:
        raise TyperException(str(error)) from None
    return value
