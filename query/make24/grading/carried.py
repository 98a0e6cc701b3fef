"""The rules that a row of an export carries with it."""

from collections.abc import Mapping
from functools import lru_cache

from make24.files.cells import is_empty, unwrapped
from make24.files.columns import RULE_COLUMNS
from make24_engine.errors import InputError
from make24_engine.game.rules import Rules

_TRUTHS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


def carried_rules(record: Mapping[str, object]) -> Rules:
    """A rule that the row does not give is the default.

    >>> carried_rules({"ops": "+*", "whole": "TRUE", "subsets": None})
    Rules(ops='+*', whole=True, subsets=False, ordered=False)
    """
    cells = map(record.get, RULE_COLUMNS)
    return _rules(*(None if is_empty(cell) else unwrapped(str(cell).strip()) for cell in cells))


@lru_cache(maxsize=256)
def _rules(ops: str | None, whole: str | None, subsets: str | None) -> Rules:
    return Rules().changed(
        ops=ops, whole=_truth("whole", whole), subsets=_truth("subsets", subsets)
    )


def _truth(name: str, text: str | None) -> bool | None:
    if text is not None and text.lower() not in _TRUTHS:
        raise InputError(f"The column {name} must hold true or false, not {text[:40]!r}.")
    return None if text is None else _TRUTHS[text.lower()]
