"""Sizes on disk and in memory, for people."""

import math


def bytes_text(count: float) -> str:
    """
    >>> bytes_text(950), bytes_text(61_500_000)
    ('950 B', '61.5 MB')
    """
    units = ("B", "kB", "MB", "GB", "TB", "PB")
    power = min(int(math.log10(max(count * 1.0005, 1))) // 3, len(units) - 1)
    return f"{count / 1000**power:.3g} {units[power]}"
