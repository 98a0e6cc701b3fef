"""Cards, hands, targets and the numbers in options, and how people type them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import prod
from typing import SupportsFloat, SupportsIndex, TypeAlias

from make24_engine.errors import InputError

Number: TypeAlias = int | Fraction
"""A whole number is always an `int`."""

Hand: TypeAlias = tuple[Number, ...]
"""Cards: ascending, or as they were dealt where the rules are `ordered`."""

Cards: TypeAlias = str | Iterable[SupportsIndex | Fraction | float | str]
"""A hand as a user gives it."""

MAX_NUMBER = 10**18
MAX_CARDS = 100
LISTABLE_CARDS = 6
"""Up to here, listing all that a hand makes takes about a second."""
LETTERS = {"A": 1, "T": 10, "J": 11, "Q": 12, "K": 13}

FACES: dict[str, dict[str, tuple[int, ...]]] = {
    "ten": dict.fromkeys("JQK", (10,)),
    "blackjack": {**dict.fromkeys("JQK", (10,)), "A": (1, 11)},
}
"""What `--faces` makes of the letters."""
JOKER = tuple(range(1, 14))
SEPARATORS = ",;、[](){}【】'\"♠♥♦♣♤♡♢♧\ufe0e\ufe0f"
"""What may stand between cards, beside white space."""

_MOST_READINGS = len(JOKER) ** 4
_LONGEST_HAND = 50 * MAX_CARDS
_SEVERAL_HANDS = re.compile(
    r"\w[\s,]+-?\w+\s*[\])}][\s,;]*[\[({]|[\])}][\s,;]*[\[({]\s*-?\w+[\s,]+-?\w"
)
NARROW = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)} | {ord("−"): ord("-")}
_SEPARATORS = re.compile(rf"[\s{re.escape(SEPARATORS)}]+")
_CARD = re.compile(
    r"(?:-?([0-9]+)(?:\.0+)?|([ATJQK]))[SHDC]?|(-?[0-9]{1,19}(?:\.|/(?=0*[1-9]))[0-9]{1,19})",
    re.IGNORECASE | re.ASCII,
)
_INTEGER = re.compile(r"([+-]?[0-9]+)(?:\.0+)?")


def parse_hand(cards: Cards) -> Hand:
    """The hand that a user means.

    >>> parse_hand("8, 3, 8, 3"), parse_hand("a K♠ 10h"), parse_hand([5, "Q"])
    ((3, 3, 8, 8), (1, 10, 13), (5, 12))
    """
    return tuple(sorted(parse_cards(cards)))


def parse_cards(cards: Cards, faces: str | None = None) -> Hand:
    """The cards that a user means, in the order given. Each must have just one value."""
    if faces is None:
        return tuple(
            card if type(card) is int and abs(card) <= MAX_NUMBER else parse_card(card)
            for card in _dealt(cards)
        )
    hand, *others = readings(cards, faces)
    if others:
        raise _has_many_values()
    return hand


def readings(cards: Cards, faces: str | None = None) -> dict[Hand, str | None]:
    """Each way to give the cards values, with what it takes the jokers and the face cards for.

    >>> readings("A K 3", "blackjack")
    {(1, 10, 3): 'A = 1, K = 10', (11, 10, 3): 'A = 11, K = 10'}
    """
    require_faces(faces)
    wild, dealt = {"joker": JOKER, **FACES.get(faces or "", {})}, _dealt(cards)
    if not any(isinstance(card, str) and _name(card) in wild for card in dealt):
        return {parse_cards(dealt): None}  # type: ignore[arg-type]
    names = [_name(card) if isinstance(card, str) else "" for card in dealt]
    values = [
        wild.get(name) or (parse_card(card),) for name, card in zip(names, dealt, strict=True)
    ]
    if prod(map(len, values)) > _MOST_READINGS:
        raise InputError("Those cards can be read in too many ways. Use at most four jokers.")
    return {
        hand: ", ".join(
            f"{name} = {card}" for name, card in zip(names, hand, strict=True) if name in wild
        )
        or None
        for hand in product(*values)
    }


def require_faces(faces: str | None) -> None:
    if faces is not None and faces not in FACES:
        raise InputError(f"--faces takes {' or '.join(FACES)}, not {faces!r}.")


def _name(card: str) -> str:
    if card.isdigit():
        return ""
    word = _SEPARATORS.sub("", narrowed(card)).upper()
    return "joker" if word == "JOKER" else word[0] if re.fullmatch("[AJQK][SHDC]?", word) else ""


def _dealt(cards: Cards) -> list[object]:
    if isinstance(cards, int):
        cards = str(cards)
    if isinstance(cards, str):
        cards = _words(cards)
    if not isinstance(cards, list) and (
        isinstance(cards, bytes | Mapping) or not isinstance(cards, Iterable)
    ):
        raise InputError(f"{shown(cards)} is not a hand: give text or a list, like [3, 3, 8, 8].")
    dealt: list[object] = list(islice(cards, MAX_CARDS + 1))
    if len(dealt) > MAX_CARDS:
        raise InputError(f"Too many cards: a hand holds at most {MAX_CARDS}.")
    if not dealt:
        raise InputError("No cards given. A hand looks like this: 3 3 8 8")
    return dealt


def parse_card(card: object) -> Number:
    """One card: a number or a letter, with or without a suit.

    >>> parse_card("-3"), parse_card("8/3"), parse_card(0.5), parse_card("4/2")
    (-3, Fraction(8, 3), Fraction(1, 2), 2)
    """
    if type(card) is str and card.isascii() and card.isdigit() and len(card) < 3:
        return int(card)
    if isinstance(card, float) and not card.is_integer():
        card = repr(float(card))
    if isinstance(card, str):
        match = _CARD.fullmatch(_SEPARATORS.sub(" ", narrowed(card)).strip())
        if not match:
            raise _has_many_values() if _name(card) == "joker" else _not_a_card(card)
        if match[2]:
            return LETTERS[match[2].upper()]
        if match[1] and len(match[1]) > 2 and match[1].startswith("0"):
            raise InputError(f"{shown(card)} is not a card. Write 1000 with no comma or space.")
        card = Fraction(match[3]) if match[3] else match[0].rstrip("SHDCshdc")
    if isinstance(card, Fraction):
        top, bottom = (parse_integer(part, "card") for part in card.as_integer_ratio())
        return top if bottom == 1 else card
    return parse_integer(card, "card")


def parse_integer(value: object, role: str = "target") -> int:
    """An integer of at most 10^18 either way, from text or any kind of number.

    >>> parse_integer("−２４"), parse_integer(8.0)
    (-24, 8)
    """
    number = None
    if isinstance(value, str):
        if match := _INTEGER.fullmatch(narrowed(value).strip()):
            number = int(match[1]) if len(match[1]) < 40 else MAX_NUMBER + 1
    elif isinstance(value, float):
        # From 2^53 up, a float no longer says which integer was meant.
        number = int(value) if value.is_integer() and abs(value) < 2**53 else None
    elif type(value) is int:
        number = value
    elif isinstance(value, SupportsIndex) and not isinstance(value, bool):
        with suppress(TypeError):  # An array has the method, whatever it holds.
            number = value.__index__()
    if number is None:
        raise InputError(f"{shown(value)} is not a {role}: it must be an integer.")
    if abs(number) > MAX_NUMBER:
        raise InputError(f"That {role} is too large: the limit is 10^18.")
    return number


def integer_option(value: object, flag: str) -> int:
    """The whole number that an option was given, as text or as any kind of number.

    >>> integer_option("1_000", "--count"), integer_option(5.0, "--count")
    (1000, 5)
    """
    if isinstance(value, str | int) and not isinstance(value, bool):
        # A seed may be larger than any card.
        with suppress(ValueError):
            return int(value)
    try:
        return parse_integer(value)
    except InputError:
        raise InputError(f"{flag} takes a whole number, not {shown(value)}.") from None


def float_option(value: object, flag: str) -> float:
    """Likewise, where it need not be whole.

    >>> float_option("0.5", "--timeout"), float_option(Fraction(1, 4), "--unsolvable")
    (0.5, 0.25)
    """
    if type(value) is float:  # Each lookup comes this way, and the test below is slow.
        return value
    if isinstance(value, str | SupportsFloat) and not isinstance(value, bool):
        with suppress(OverflowError, TypeError, ValueError):
            return float(value)
    raise InputError(f"{flag} takes a number, not {shown(value)}.")


def switch_option(value: object, name: str) -> bool:
    """Python takes any text for true, even "no", so text must say yes or be empty.

    >>> switch_option("yes", "whole"), switch_option(0, "whole")
    (True, False)
    """
    if isinstance(value, str) and value.lower() not in ("", "1", "on", "t", "true", "y", "yes"):
        raise InputError(f"{name} takes True or False, not {shown(value)}.")
    return bool(value)


def narrowed(text: str) -> str:
    """Full-width characters and the minus sign, as ASCII. Not NFKC, which would read 2² as 22."""
    return text if text.isascii() else text.translate(NARROW)


def hand_text(cards: Iterable[Number]) -> str:
    return " ".join(map(str, cards))


def picks(hand: Hand, size: int) -> Iterator[tuple[Hand, Hand]]:
    """Each different way to take `size` cards, with the cards that it leaves.

    >>> list(picks((3, 3, 8), 1))
    [((3,), (3, 8)), ((8,), (3, 3))]
    """
    if size == 0:
        yield (), hand
        return
    for i in range(len(hand) - size + 1):
        if hand[i] not in hand[:i]:
            for taken, left in picks(hand[i + 1 :], size - 1):
                yield (hand[i], *taken), hand[:i] + left


def _words(text: str) -> list[str]:
    text = narrowed(text.strip()[: _LONGEST_HAND + 1])
    if len(text) > _LONGEST_HAND:
        raise InputError(f"Too many cards, or one too large: a hand holds at most {MAX_CARDS}.")
    if _SEVERAL_HANDS.search(text):
        raise InputError(f"{shown(text)} is several hands. Give each by itself.")
    if len(text) > 2 and text.isascii() and text.isdigit():
        digits = text if len(text) <= 20 else text[:20] + "..."
        raise InputError(
            f"{digits} is ambiguous. For {len(text)} cards, type {' '.join(digits)}; "
            f"for the one card {digits}, type [{digits}]."
        )
    return [word for word in _SEPARATORS.split(text) if word]


def _has_many_values() -> InputError:
    return InputError(
        "A joker, or an ace under --faces blackjack, has more than one value. "
        "Give its value, or take this hand by itself to solve, reach or check."
    )


def _not_a_card(card: object) -> InputError:
    return InputError(
        f"{shown(card)} is not a card. Cards are numbers, like 3, -3, 8/3 or 0.5, or "
        "A, T, J, Q, K and joker, with spaces or commas between them."
    )


def shown(value: object) -> str:
    text = repr(value[:50] if isinstance(value, str) else value)
    return text if len(text) <= 40 else text[:37] + "..."
