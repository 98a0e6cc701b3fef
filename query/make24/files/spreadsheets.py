"""Keeps text as text when a spreadsheet opens a CSV file."""

import re

MAX_ROWS = 2**20
EXACT_DIGITS = 15
"""A spreadsheet rounds a number that has more."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Excel's limits are 8,192 characters a formula and 255 a string, where an emoji counts as two.
_LONGEST_FORMULA = 4000
_PIECES = re.compile(r"[^\r\n]{1,120}|[\r\n]")


def defused(text: str) -> str:
    """Text that a spreadsheet cannot take for a formula.

    >>> defused("=1+2"), defused("1+2")
    ("'=1+2", '1+2')
    """
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def as_text(text: str) -> str:
    """A cell that shows just this text: never a date, a number or the result of a formula.

    >>> print(as_text("12/4"), as_text("two\\nlines"))
    ="12/4" ="two"&CHAR(10)&"lines"
    """
    pieces = (
        f"CHAR({ord(piece)})" if piece in "\r\n" else '"' + piece.replace('"', '""') + '"'
        for piece in _PIECES.findall(text)
    )
    formula = "=" + ("&".join(pieces) or '""')
    return formula if len(formula) <= _LONGEST_FORMULA else defused(text)
