"""Sizes and counts, for people to read."""

import math


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "hand"), counted(1820, "hand")
    ('1 hand', '1,820 hands')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def bytes_text(count: float) -> str:
    """
    >>> bytes_text(950), bytes_text(61_500_000)
    ('950 B', '61.5 MB')
    """
    units = ("B", "kB", "MB", "GB", "TB", "PB")
    power = min(int(math.log10(max(count * 1.0005, 1))) // 3, len(units) - 1)
    return f"{count / 1000**power:.3g} {units[power]}"
