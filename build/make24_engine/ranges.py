"""Lists of numbers as the command line writes them: `1..10x2,25,50`."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TypeAlias

from make24_engine.errors import InputError
from make24_engine.game.cards import narrowed, parse_card, parse_integer

Numbers: TypeAlias = str | int | Iterable[int]
"""As a user gives them: `"1..13"`, `24`, `range(1, 14)` `[25, 50]` or, for a deck, `{25: 2}`."""

MAX_VALUES = 100_000
MAX_TARGETS = 1_000_000

_EXAMPLES = {"--size": "4 or 3..6", "--pass-at": "1,8"}
_ITEM = re.compile(r"([^.x*×]+)(?:\.\.([^.x*×]+))?(?:[x*×]([0-9]+))?", re.IGNORECASE)


def parse_targets(targets: Numbers, flag: str = "--targets") -> tuple[int, ...]:
    """Ascending, without repeats. Any other `flag` that lists integers is read alike.

    >>> parse_targets("24, -1..1, 0")
    (-1, 0, 1, 24)
    """
    return tuple(sorted(_counts(targets, flag, MAX_TARGETS)))


def parse_range(values: Numbers) -> tuple[int, ...]:
    return tuple(sorted(_counts(values, "--range", MAX_VALUES)))


def parse_deck(cards: Numbers) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The values, and the copies of each.

    >>> parse_deck("1..3x2,3,25")
    ((1, 2, 3, 25), (2, 2, 3, 1))
    """
    values, copies = zip(*sorted(_counts(cards, "--deck", MAX_VALUES).items()), strict=True)
    return values, copies


def numbers_text(values: Sequence[int], copies: Sequence[int] | None = None) -> str:
    """The shortest way to write ascending numbers.

    >>> numbers_text([1, 2, 3, 25], [2, 2, 2, 1])
    '1..3x2,25'
    """
    items = []
    places = range(len(values))
    for (_, count), run in groupby(places, lambda i: (values[i] - i, copies[i] if copies else 1)):
        first, *rest = run
        span = f"{values[first]}..{values[rest[-1]]}" if rest else str(values[first])
        items.append(span if count == 1 else f"{span}x{count}")
    return ",".join(items)


def _counts(numbers: Numbers, flag: str, limit: int) -> Counter[int]:
    counts: Counter[int] = Counter()
    listed = 0
    for item in _items(numbers):
        first, last, copies = _span(item, flag)
        listed += last - first + 1
        if listed > limit:
            raise InputError(f"{flag} is too wide: it may list at most {limit:,} numbers.")
        counts.update(dict.fromkeys(range(first, last + 1), copies))
    if not counts:
        raise InputError(f"{flag} is empty. Give numbers or ranges, like {_example(flag)}.")
    return counts


def _items(numbers: Numbers) -> Iterable[object]:
    if isinstance(numbers, str):
        text = re.sub(r"\s*(\.\.|[xX*×])\s*", r"\1", narrowed(numbers))
        return re.findall(r"[^\s,、]+", text)
    if isinstance(numbers, Mapping):
        return [f"{value}x{copies}" for value, copies in numbers.items()]
    if isinstance(numbers, range) and numbers.step == 1 and numbers:
        return [f"{numbers.start}..{numbers[-1]}"]
    return numbers if isinstance(numbers, Iterable) and type(numbers) is not bytes else [numbers]


def _span(item: object, flag: str) -> tuple[int, int, int]:
    """The first and last number of an item, and its copies."""
    if not isinstance(item, str):
        number = _number(item, flag)
        return number, number, 1
    match = _ITEM.fullmatch(item)
    if not match or re.fullmatch(r"[0-9]+-[0-9]+", match[1]):
        raise _unreadable(item, flag)
    first, last = _number(match[1], flag), _number(match[2] or match[1], flag)
    copies = parse_integer(match[3] or 1, f"count in {flag}")
    if first > last:
        raise InputError(f"{flag} {item} runs backward. Did you mean {last}..{first}?")
    if match[3] and flag != "--deck":
        raise InputError(f"{flag} {item} gives copies, which only --deck takes.")
    if copies == 0:
        raise InputError(f"{flag} {item} gives no copies. Leave those cards out.")
    return first, last, copies


def _number(item: object, flag: str) -> int:
    try:
        return _whole_card(item) if flag in ("--range", "--deck") else parse_integer(item)
    except InputError as error:
        if flag in _EXAMPLES:
            raise _unreadable(item, flag) from None
        raise InputError(f"{flag}: {error}") from None


def _whole_card(card: object) -> int:
    if not isinstance(value := parse_card(card), int):
        raise InputError(f"A database holds whole cards only, and {card} is not one.")
    return value


def _unreadable(item: object, flag: str) -> InputError:
    return InputError(f"{flag} cannot read {str(item)[:40]!r}. Write it like {_example(flag)}.")


def _example(flag: str) -> str:
    return _EXAMPLES.get(flag, "1..13 or 25,50")
