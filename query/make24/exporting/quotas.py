"""How many rows a sample takes from each split, and from each group that it balances."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle, islice
from typing import NamedTuple

from make24.exporting.request import Request
from make24_engine.errors import InputError

GROUPS = {
    None: ("all",),
    "level": ("easy", "medium", "hard"),
    "solvable": ("solvable", "unsolvable"),
}


class Stratum(NamedTuple):
    """The places of a split and of a group."""

    split: int
    group: int


def quotas(request: Request, counts: Counter[Stratum]) -> Counter[Stratum]:
    """Splits get their shares where they have the rows, and groups differ by one row at most."""
    groups, names = range(len(GROUPS[request.balance])), list(request.shares)
    rarest = [
        min((Stratum(split, group) for group in groups), key=counts.__getitem__)
        for split in range(len(names))
    ]
    room = [counts[stratum] * len(groups) for stratum in rarest]
    wanted = request.sample or sum(room)
    if request.balance is None and wanted > sum(room):
        raise InputError(
            f"--sample {wanted} is more than the {sum(room):,} rows that match. Ask for fewer."
        )
    if request.balance is not None and (wanted > sum(room) or not all(room)):
        raise _unbalanced(request, min(rarest, key=counts.__getitem__), counts, sum(room))
    turns = cycle(groups)
    taken: Counter[Stratum] = Counter()
    for split, size in enumerate(apportion(wanted, list(request.shares.values()), room)):
        each, left = divmod(size, len(groups))
        taken.update({Stratum(split, group): each for group in groups})
        taken.update(Stratum(split, group) for group in islice(turns, left))
    return taken


def apportion(total: int, shares: Sequence[Fraction], room: Sequence[int]) -> list[int]:
    """Whole numbers as near to the shares of a total as the room for each allows.

    >>> shares = [Fraction(9, 10), Fraction(1, 10)]
    >>> apportion(101, shares, [500, 500]), apportion(100, shares, [500, 4])
    ([91, 10], [96, 4])
    """
    places = range(len(shares))
    exact = [Fraction(0)] * len(shares)
    left, weight = Fraction(total), sum(shares)
    for place in sorted(places, key=lambda place: room[place] / shares[place]):
        exact[place] = min(left * shares[place] / weight, Fraction(room[place]))
        left, weight = left - exact[place], weight - shares[place]
    sizes = [int(size) for size in exact]
    for place in sorted(places, key=lambda at: sizes[at] - exact[at])[: total - sum(sizes)]:
        sizes[place] += 1
    return sizes


def _unbalanced(
    request: Request, rarest: Stratum, counts: Counter[Stratum], most: int
) -> InputError:
    rows = f"{GROUPS[request.balance][rarest.group]} rows"
    rows += f" in {list(request.shares)[rarest.split]}" if request.split else ""
    if not counts[rarest]:
        return InputError(
            f"--balance {request.balance} cannot be met: there are no {rows}. Let more rows "
            "match, or leave --balance out."
        )
    return InputError(
        f"--balance {request.balance} cannot be met: there are only {counts[rarest]:,} {rows}. "
        f"Ask for --sample {most} or fewer."
    )
