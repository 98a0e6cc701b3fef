"""Keeps text as text when a spreadsheet opens a CSV file."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def defused(text: str) -> str:
    """Text that a spreadsheet cannot take for a formula.

    >>> defused("=1+2"), defused("1+2")
    ("'=1+2", '1+2')
    """
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
