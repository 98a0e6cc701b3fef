"""Takes the numbers of an expression from the table: as cards, as results or as numerals."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from make24.grading.verdict import Rejection, shortened
from make24.grading.working import Pointed, Postfix, exact
from make24.solving.moves import Position
from make24_engine.game.cards import Hand, Number
from make24_engine.game.numerals import POINT, RECURS, digits_of, operator_of
from make24_engine.game.rules import Rules

Places: TypeAlias = tuple[int, ...]

MOST_READINGS = 3000
ONLY_DEALT = "Only cards as they were dealt may be joined or take a point, and never results."


def dealt(hand: Hand) -> Position:
    return tuple((card, True) for card in hand)


def as_one_number(number: Number, used: Places, table: Position, rules: Rules) -> Iterator[Places]:
    """Each way to add to `used` the place of a card or a result."""
    return ((*used, at) for at in _next_places(used, table, rules) if table[at][0] == number)


def as_numeral(text: str, used: Places, table: Position, rules: Rules) -> Iterator[Places]:
    """Each way to add to `used` the places of dealt cards that spell a numeral."""
    if operator_of(text) not in rules.operators:
        return
    fewest = len(used) + (1 if POINT in text else 2)
    stack, seen = [(text.removesuffix(RECURS), used)], set[frozenset[int]]()
    while stack and len(seen) < MOST_READINGS:
        missing, places = stack.pop()
        if frozenset(places) in seen:
            continue
        seen.add(frozenset(places))
        if not missing and len(places) >= fewest:
            yield places
        if places != used and "join" not in rules.operators:
            continue
        missing = missing.removeprefix(POINT)
        for at in reversed(_next_places(places, table, rules)):
            card, is_dealt = table[at]
            if is_dealt and missing.startswith(str(card)):
                stack.append((missing.removeprefix(str(card)), (*places, at)))


def _may_be_one_number(item: Number | Pointed) -> bool:
    """A fraction may be written as a decimal, but 4.0 is not the card 4."""
    return not isinstance(item, Pointed) or item.value.denominator > 1


def left_by(postfix: Postfix, hand: Hand, results: Sequence[Number], rules: Rules) -> list[Number]:
    """What an expression leaves on the table. A number that is not there is rejected."""
    cards, others = list(hand), list(results)
    for item in [item for item in postfix if not isinstance(item, str)]:
        if type(item) is int and item in cards:
            cards.remove(item)
        elif _may_be_one_number(item) and (number := exact(item)) in cards + others:
            (cards if number in cards else others).remove(number)
        elif places := _spelling(str(item), cards, rules):
            cards = [card for at, card in enumerate(cards) if at not in places]
        else:
            raise _missing(item, hand, results, rules)
    return cards + others


def _missing(
    item: Number | Pointed, hand: Hand, results: Sequence[Number], rules: Rules
) -> Rejection:
    """Which rule a number breaks."""
    text, shown, table = str(item), shortened(item), [*hand, *results]
    if _may_be_one_number(item) and exact(item) in table:
        return Rejection("wrong_cards", f"{shown} is used too often.")
    if POINT in text and "dot" not in rules.operators:
        return Rejection("illegal_operator", f"{shown} is a decimal, not a card.")
    if RECURS in text and "recur" not in rules.operators:
        return Rejection("illegal_operator", f"{shown} is not allowed: no digit may recur.")
    if _spelling(text, hand, rules):
        return Rejection("wrong_cards", f"{shown} uses a card too often.")
    if _spelling(text, table, rules):
        return Rejection("wrong_cards", f"{shown} is not allowed. {ONLY_DEALT}")
    if POINT not in text:
        return Rejection("wrong_cards", f"{shown} is not one of the cards.")
    joining = rules.changed(ops=f"{rules.ops},join")
    if _spelling(text, hand, joining):
        return Rejection("illegal_operator", f"{shown} is not allowed: cards may not be joined.")
    if text.startswith("0") and _spelling(text[1:], hand, rules):
        return Rejection("wrong_cards", f"{shown} uses a 0 that is no card. Write {shown[1:]}.")
    if _spelling(POINT + digits_of(text), hand, joining):
        return Rejection("illegal_operator", f"{shown} has its point inside a card.")
    return Rejection("wrong_cards", f"{shown} is not made of the cards.")


def _spelling(text: str, cards: Sequence[Number], rules: Rules) -> Places | None:
    return next(as_numeral(text, (), dealt(tuple(cards)), rules.changed(ordered=False)), None)


def _next_places(used: Places, table: Position, rules: Rules) -> Sequence[int]:
    """Where a step's next number can come from. Of those that are alike, the first serves."""
    if not rules.ordered:
        free = [place for place in range(len(table)) if place not in used]
    elif not used:
        return range(len(table))
    else:
        later = range(used[-1] + 1, len(table))
        free = list(later if rules.subsets else later[:1])
    firsts = {table[place]: place for place in reversed(free)}
    # Results go first, since a card that is kept can still be in a numeral.
    return sorted(firsts.values(), key=lambda place: (table[place][1], place))
