"""Refuses an argument of the wrong type where it comes in, and names it.

An argument's name means the same in every function of the API. Cards and numbers are not listed
here, as the functions that read them refuse what they cannot read.
"""

import inspect
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeVar

from make24_engine.errors import InputError
from make24_engine.game.cards import switch_option
from make24_engine.game.rules import Rules
from make24_engine.spec import Spec

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class _Expected(NamedTuple):
    description: str
    fits: Callable[[object], bool]


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_game(value: object) -> bool:
    return isinstance(value, str | Rules | Spec)


def _is_nothing(value: object) -> bool:
    """Whether it is a way to leave an option out."""
    return value is None or (isinstance(value, int | str | list | tuple | dict) and not value)


def _is_named_paths(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        _is_text(name) and _is_path(path) for name, path in value.items()
    )


def _one_or_several(fits: Callable[[object], bool]) -> Callable[[object], bool]:
    def all_fit(value: object) -> bool:
        if isinstance(value, Collection):
            return all(map(fits, value))
        # To look into an iterator would use it up.
        return fits(value) or isinstance(value, Iterable)

    return all_fit


_NAMES = {
    _Expected("text", _is_text): (
        "answer_column balance cards_column encoding faces lang layout name preset prompt "
        "query scheduler solutions split_by sql target_column view where"
    ),
    _Expected("text, or a list of texts", _one_or_several(_is_text)): "by columns keep level",
    _Expected("a path", _is_path): "file out",
    _Expected("a name or a path", _is_path): "against db",
    _Expected("a path, or a list of paths", _one_or_several(_is_path)): "exclude",
    _Expected("a dict of names and paths", _is_named_paths): "attach",
    _Expected("the name of a preset, or Rules", _is_game): "rules",
}
_EXPECTED = {name: expected for expected, names in _NAMES.items() for name in names.split()}
_SWITCHES = {
    *("all", "allow_negation", "closest", "dry_run", "excel", "force", "forms", "full"),
    *("least_missing", "moves", "ordered", "progress", "repair", "shuffle_cards", "steps"),
    *("strict", "subsets", "whole", "why"),
}


def checked(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For each function of the API.

    >>> checked(lambda where=None: where)(where=1)
    Traceback (most recent call last):
    make24_engine.errors.InputError: where takes text, not 1.
    """
    parameters = inspect.signature(function).parameters
    needed = {name for name, each in parameters.items() if each.default is not None}

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        for name, value in (*zip(parameters, args, strict=False), *kwargs.items()):
            if name in _SWITCHES:
                switch_option(value, name)
            expected = _EXPECTED.get(name)
            if expected is None or expected.fits(value):
                continue
            if name in needed or not _is_nothing(value):
                raise InputError(f"{name} takes {expected.description}, not {reprlib.repr(value)}.")
            kwargs.pop(name, None)
        return function(*args, **kwargs)

    return call
