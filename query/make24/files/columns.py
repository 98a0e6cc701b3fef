"""Which columns hold the cards and the target, and which the user has named."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

from make24.files.cells import Spread, hand_in, is_empty, is_integer
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.rules import FIRST_RULES, RULE_NAMES

FileEntry: TypeAlias = tuple[int, tuple[str, ...], Sequence[Any]]
"""A row's number, names and cells. A broken row has an InputError for its only cell."""
Samples: TypeAlias = Sequence[Sequence[object]]

# Each in order of preference.
_ENGLISH_CARDS = ("cards", "hand", "nums", "numbers", "puzzles", "puzzle", "hands", "input")
_CARDS = (*_ENGLISH_CARDS, "数字", "數字", "手牌", "牌", "题目", "題目", "問題")
_TARGET = ("target", "targets", "targetnumber", "targetvalue", "goal", "目标", "目標", "目标数")
_ONE_CARD = re.compile(r"(card(?=$)|(?:cards?|number|num|c|n)(?=[0-9]))[0-9]{0,3}")
_NAMES_SHOWN = 12


class UnclearColumnError(InputError):
    def __init__(self, fault: str, advice: str = "", *, missing: str = "") -> None:
        super().__init__(f"{fault} {advice}".rstrip())
        self.fault = fault
        """The message without its advice, which is to give a flag."""
        self.missing = missing
        """The option, such as `cards_column`, whose column is not there."""


class Wanted(NamedTuple):
    """What to read from a file, and how. A column is given by its name or its number from 1."""

    cards_column: str | None = None
    target_column: str | None = None
    answer_column: str | None = None
    optional: Collection[str] = ()
    """Those of the three above whose columns the file need not have."""
    answers: bool = False
    keep: Sequence[str] = ()
    carried: bool = False
    """Whether to read the rules that an export's rows carry."""
    encoding: str | None = None
    faces: str | None = None
    digits: int = 0
    """How many digits run together are a hand, in a game that has such hands."""
    hand: Hand = ()
    """The cards that all its answers are for, if the user gave them."""
    totals: bool = False
    """Whether the answers are totalled by the columns of `keep`."""


class ColumnPlaces(NamedTuple):
    """Places in a row, from 0."""

    cards: tuple[int, ...]
    target: int | None = None
    answer: int | None = None
    rules: Mapping[str, int] = {}
    kept: tuple[int, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Other columns that could have been meant as the answers: all of them, if none was chosen."""

    def is_read(self, place: int) -> bool:
        return place in (*self.cards, self.target, self.answer, *self.rules.values(), *self.kept)

    def puzzle(self, cells: Sequence[object]) -> tuple[object, object]:
        """The cells of the hand and of the target."""
        cards = self.cards
        hand = cells[cards[0]] if len(cards) == 1 else Spread([cells[place] for place in cards])
        return hand, None if self.target is None else cells[self.target]


def find_columns(names: Sequence[str], wanted: Wanted, samples: Samples) -> ColumnPlaces:
    """A nested column's name is its path, with dots. `samples` are rows, to settle doubts.

    >>> find_columns(["id", "Card 1", "Card 2", "truth.target"], Wanted(), [])[:3]
    ((1, 2), 3, None)
    """
    text = wanted.cards_column or ""
    parts = [text] if text in names else text.split(",")
    cards = tuple(place_of(names, part, "cards") for part in parts) if text else ()
    target = place_of(names, wanted.target_column, "target") if wanted.target_column else None
    answer = place_of(names, wanted.answer_column, "answer") if wanted.answer_column else None
    free = ["" if at in (*cards, target, answer) else name for at, name in enumerate(names)]
    sample = samples[0] if samples else ()
    if not (cards or wanted.hand):
        cards = _usual_cards(free, sample)
    if target is None:
        # Outside `doc`, lm-evaluation-harness means by `target` the reference answer.
        scope = (
            "doc." if "resps" in free and any(names[at].startswith("doc.") for at in cards) else ""
        )
        target = _usual_target([n if n.startswith(scope) else "" for n in free], samples, wanted)
    kept = tuple(place_of(names, name) for name in wanted.keep)
    return ColumnPlaces(cards, target, answer, _rule_places(free) if wanted.carried else {}, kept)


def names_cards(names: Sequence[str], wanted: Wanted) -> bool:
    """Whether these names include that of the cards."""
    if (name := wanted.cards_column) and not re.fullmatch(r"[0-9, ]+", name):
        return any(key_of(each) in (key_of(name), key_of(name.split(",")[0])) for each in names)
    return any(_card_candidates(names))


def names_target(names: Sequence[str]) -> bool:
    return any(_matches(names, key) for key in _TARGET)


def place_of(names: Sequence[str], name: str, role: str = "") -> int:
    """The column that a flag means, by its name or by its number from 1."""
    exact = [at for at, other in enumerate(names) if other == name]
    if places := exact or _matches(names, key_of(name)):
        return places[0]
    if re.fullmatch(r" *[0-9]{1,6} *", name) and 1 <= int(name) <= len(names):
        return int(name) - 1
    flag = f"--{role}-column" if role else "The column"
    fault = f"{flag} {name!r} is not one of its columns: {listed(names)}."
    raise UnclearColumnError(fault, missing=f"{role}_column")


def unknown_column(names: Sequence[str], role: str) -> InputError:
    return UnclearColumnError(
        f"It is not clear which column holds the {role}.",
        f"Give --{role}-column, with one of: {listed(names)}.",
    )


def _usual_target(names: Sequence[str], samples: Samples, wanted: Wanted) -> int | None:
    for key in _TARGET:
        if places := _matches(names, key):
            if len(places) > 1 and key_of(names[places[0]]) == key_of(names[places[1]]):
                raise unknown_column([str(at + 1) for at in places], "target")
            return places[0]
    for place in _matches(names, "output"):
        cells = [row[place] for row in samples if not is_empty(row[place])]
        # Among answers, a number may be a model's poor reply.
        if cells and all(map(is_integer, cells if wanted.answers else cells[:1])):
            return place
    return None


def _rule_places(names: Sequence[str]) -> dict[str, int]:
    """A lone column called `whole` could mean anything, so all of an export's must be there."""
    found = {rule: places[0] for rule in RULE_NAMES if (places := _matches(names, rule))}
    return found if found.keys() >= {*FIRST_RULES} else {}


def _usual_cards(names: Sequence[str], sample: Sequence[object]) -> tuple[int, ...]:
    """The first candidate that holds a hand, so long as no other holds a different one."""
    candidates = list(_card_candidates(names))
    if not candidates:
        raise unknown_column(names, "cards")
    hands: dict[Hand, tuple[int, ...]] = {}
    for places in candidates:
        hand = hand_in(ColumnPlaces(places).puzzle(sample)[0]) if sample else ()
        if len(hand) > 1:
            hands.setdefault(tuple(sorted(hand)), places)
    if len(hands) > 1:
        rivals = [",".join(names[at] for at in places) for places in hands.values()]
        raise unknown_column(rivals, "cards")
    return next(iter(hands.values()), candidates[0])


def _card_candidates(names: Sequence[str]) -> Iterator[tuple[int, ...]]:
    keys = list(map(key_of, names))
    for key in _CARDS:
        yield from ((place,) for place in _matches(names, key))
    numbered: dict[str, list[int]] = {}
    for place, key in sorted(enumerate(keys), key=lambda item: (len(item[1]), item[1])):
        if match := _ONE_CARD.fullmatch(key):
            numbered.setdefault(match[1], []).append(place)
    lettered = [keys.index(letter) for letter in takewhile(keys.__contains__, ascii_lowercase)]
    yield from (tuple(places) for places in [*numbered.values(), lettered] if len(places) > 1)


def _matches(names: Sequence[str], key: str) -> list[int]:
    """Columns of this name, or else nested ones whose path ends in it."""
    whole = [at for at, name in enumerate(names) if key and key_of(name) == key]
    return whole or [
        at for at, name in enumerate(names) if key and key_of(name.rpartition(".")[2]) == key
    ]


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def listed(names: Sequence[str]) -> str:
    shown = [repr(name[:40]) for name in names if name]
    more = ", ..." if len(shown) > _NAMES_SHOWN else ""
    return ", ".join(shown[:_NAMES_SHOWN]) + more or "(none)"
