"""Numerals: the numbers that cards are written as, side by side or with a decimal point."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from make24_engine.game.cards import Number

POINT, RECURS = ".", "~"


def joined(cards: Sequence[str]) -> list[str]:
    """
    >>> joined(["10", "9"]), joined(["0", "7"]), joined(["7"])
    (['109'], [], [])
    """
    return ["".join(cards)] if len(cards) > 1 and cards[0] != "0" else []


def pointed(cards: Sequence[str]) -> list[str]:
    """The point goes before a card, never inside one. A 0 may lead only next to it.

    >>> pointed(["4", "13"]), pointed(["0", "2", "7"])
    (['.413', '4.13'], ['.027', '0.27'])
    """
    places = range(min(len(cards), 2) if cards[0] == "0" else len(cards))
    return ["".join([*cards[:place], POINT, *cards[place:]]) for place in places]


def recurring(cards: Sequence[str]) -> list[str]:
    return [text + RECURS for text in pointed(cards)]


def value_of(numeral: str) -> Number:
    """
    >>> value_of("44"), value_of("4.4"), value_of(".4~"), value_of(".16~")
    (Fraction(44, 1), Fraction(22, 5), Fraction(4, 9), Fraction(1, 6))
    """
    whole, _, decimals = numeral.removesuffix(RECURS).partition(POINT)
    repeats = Fraction(int(decimals[-1]), 9) if numeral.endswith(RECURS) else Fraction(0)
    return (int(whole + decimals) + repeats) / Fraction(10) ** len(decimals)


def operator_of(numeral: str) -> str:
    if POINT not in numeral:
        return "join"
    return "recur" if numeral.endswith(RECURS) else "dot"


def digits_of(numeral: str) -> str:
    return numeral.replace(POINT, "").removesuffix(RECURS)


def digits_for(value: Number, length: int, most_decimals: int) -> Iterator[str]:
    """The digits that a numeral of that value and length could have. It offers too many.

    >>> list(digits_for(Fraction(1, 5), 2, 2))
    ['02', '01', '20', '19']
    """
    found: list[int] = []
    for decimals in range(most_decimals + 1):
        shifted = value * 10**decimals
        if (9 * shifted).denominator == 1:
            # A recurring 9 adds 1 to the last place.
            found += [int(shifted), int(shifted) - 1]
    return (str(each).zfill(length) for each in dict.fromkeys(found) if 0 <= each < 10**length)
