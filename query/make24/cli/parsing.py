"""Where make24 departs from Typer's ways: reading values, negative cards, grouped help."""

import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from typer import TyperException
from typer.core import TyperCommand, TyperGroup, TyperOption

from make24.options import bounded_option, require_choice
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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _misuse_explained(self.get_params(ctx)):
            return super().parse_args(ctx, args)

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
        if any(parameter.name == "cards" for parameter in self.params):
            args = _with_minus_signs(args, _takes_value(self.params))
        with _misuse_explained(self.get_params(ctx)):
            return super().parse_args(ctx, args)


def _takes_value(parameters: list[Any]) -> dict[str, bool]:
    """For each spelling of each option, whether a value must follow it."""
    return {
        name: not parameter.is_flag
        for parameter in parameters
        if isinstance(parameter, TyperOption)
        for name in (*parameter.opts, *parameter.secondary_opts)
    }


def _with_minus_signs(words: list[str], takes_value: dict[str, bool]) -> list[str]:
    """A negative card would pass for an option, so it gets a true minus sign.

    >>> _with_minus_signs(["-3", "8", "-t", "-24"], {"-t": True})
    ['−3', '8', '-t', '-24']
    """
    return [
        f"−{word[1:]}" if re.match(r"-[0-9]", word) and not takes_value.get(before) else word
        for before, word in pairwise(["", *words])
    ]


@contextmanager
def _misuse_explained(parameters: list[Any]) -> Iterator[None]:
    """If the parser faults an option that it knows, a value is either missing or unwanted."""
    try:
        yield
    except TyperException as error:
        name = getattr(error, "option_name", "")
        takes_value = _takes_value(parameters)
        if name not in takes_value:
            raise
        fault = "needs a value" if takes_value[name] else "takes no value"
        raise TyperException(f"{name} {fault}.") from None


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
        if flag == "--target":
            return bounded_option(value, flag)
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
