"""What a database holds: which hands, which targets, which rules, how many solutions."""

import math
import zlib
from bisect import bisect_left
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from typing import Any, Unpack

from make24_engine.errors import InputError
from make24_engine.game.cards import integer_option
from make24_engine.game.deck import Deck, OrderedDeck
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import FOUR_OPS, RULE_NAMES, RuleFlags, Rules
from make24_engine.ranges import Numbers, numbers_text, parse_deck, parse_range, parse_targets

MAX_SIZE, MAX_DRAWN_SIZE = 8, 10
"""The most cards in a build that stores solutions; and in any other game."""
MAX_HANDS = 10**11
MAX_PUZZLES = 10**12
DEFAULT_TARGET = 24

_DEFAULTS: dict[str, Any] = {"size": 4, "range": "1..13", "targets": DEFAULT_TARGET}
_PYTHON_SECONDS = 2e-7

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {"size": 4, "deck": "1..13x4", "targets": "24"},
    "digits": {"size": 4, "range": "0..9", "targets": "24"},
    "make10": {"size": 4, "range": "0..9", "targets": "10"},
    "krypto": {"size": 5, "range": "1..25", "targets": "1..25", "whole": True, "solutions": "one"},
    "countdown": {
        "size": 6,
        "deck": "1..10x2,25,50,75,100",
        "targets": "100..999",
        "whole": True,
        "subsets": True,
        "solutions": "one",
    },
    "train": {"size": 4, "range": "0..9", "targets": "10", "ordered": True},
    "fours": {
        "size": 4,
        "range": "4",
        "targets": "0..100",
        "ops": "+-*/^,fact,sqrt,join",
        "solutions": "one",
    },
    "year": {
        "size": 4,
        "range": "0..9",
        "targets": "1..100",
        "ops": "+-*/^,fact,dfact,sqrt,neg,join,dot",
        "solutions": "one",
    },
}


class SpecFlags(RuleFlags, total=False):
    """The options that say what to build. Each overrides the preset's, unless it is None."""

    size: int | None
    range: Numbers | None
    deck: Numbers | None
    targets: Numbers | None
    solutions: str | None


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The flags of a build, each in one standard spelling, so that equal games compare equal.

    >>> print(make_spec("make10", size=5))
    --size 5 --range 0..9 --targets 10 --ops '+-*/' --solutions all
    """

    size: int
    range: str | None
    deck: str | None
    targets: str
    ops: str
    whole: bool
    subsets: bool
    solutions: str
    ordered: bool = False

    @cached_property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in RULE_NAMES})

    @cached_property
    def target_values(self) -> tuple[int, ...]:
        """The targets, ascending."""
        return parse_targets(self.targets)

    @property
    def hands(self) -> int:
        """How many hands there are."""
        return deck_of(self).count

    @property
    def puzzles(self) -> int:
        """How many puzzles there are."""
        return self.hands * len(self.target_values)

    @property
    def name(self) -> str:
        """The name of the database's folder, where no other is given."""
        for name in PRESETS:
            if self == preset_spec(name):
                return name
        words = [f"{self.size}cards", self.range or f"deck{self.deck}", f"to{self.targets}"]
        if self.ops != Rules().ops:
            words += [OPERATORS[op].spellings[0] for op in self.rules.operators]
        words += [name for name, value in self.rules.flags().items() if value is True]
        if self.solutions != "all":
            words.append(self.solutions)
        name = "-".join(words).replace(",", "_")
        return name if len(name) <= 72 else f"{name[:60]}-{zlib.crc32(name.encode()):08x}"

    def __str__(self) -> str:
        cards = f"--range {self.range}" if self.range else f"--deck {self.deck}"
        return (
            f"--size {self.size} {cards} --targets {self.targets} {self.rules} "
            f"--solutions {self.solutions}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers get the flags alone: a cached list of targets can be long.
        return _from_flags, (spec_flags(self),)


def python_seconds(spec: Spec) -> float:
    """About how long the Python solver takes over one puzzle."""
    return _PYTHON_SECONDS * math.pow(2 * len(spec.rules.operators), spec.size)


def make_spec(preset: str | None = None, **given: Unpack[SpecFlags]) -> Spec:
    """The spec that a preset and flags ask for, if it can be built. By default, `classic`."""
    spec = game_spec(preset, **given)
    _require_buildable(spec)
    return spec


def game_spec(preset: str | None = None, **given: Unpack[SpecFlags]) -> Spec:
    """Likewise, for a game of any size."""
    if unknown := given.keys() - SpecFlags.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    flags = {flag: value for flag, value in given.items() if value is not None}
    if "range" in flags and "deck" in flags:
        raise InputError(
            "Give --range (values repeat freely) or --deck (counted copies), not both."
        )
    if preset is None:
        base = _DEFAULTS if flags else PRESETS["classic"]
    elif (base := PRESETS.get(str(preset).lower(), {})) == {}:
        raise InputError(f"There is no preset {preset!r}. The presets: {', '.join(PRESETS)}.")
    if "range" in flags or "deck" in flags:
        base = {flag: value for flag, value in base.items() if flag not in ("range", "deck")}
    spec = _standard(base | flags)
    if (copies := deck_of(spec).copies) and sum(copies) < spec.size:
        raise InputError(
            f"The deck is too small: it has {sum(copies)} cards, and a hand takes "
            f"{spec.size}. Add copies, like 1..13x4, or lower --size."
        )
    return spec


@cache
def preset_spec(name: str) -> Spec:
    return make_spec(name)


def spec_flags(spec: Spec) -> dict[str, Any]:
    """The arguments of `make_spec` that give this spec."""
    recorded = spec.rules.flags()
    names = [f.name for f in fields(spec) if f.name in recorded or f.name not in RULE_NAMES]
    return {name: getattr(spec, name) for name in names}


def deck_of(spec: Spec) -> Deck:
    """The hands of a spec."""
    return _deck(spec.size, spec.range, spec.deck, spec.ordered)


def target_index(spec: Spec, target: int) -> int | None:
    """Where a target stands among the spec's, if it is one of them."""
    targets = spec.target_values
    index = bisect_left(targets, target)
    return index if index < len(targets) and targets[index] == target else None


def default_target(spec: Spec | None) -> int:
    """The target of a game that has just one, else 24."""
    return spec.target_values[0] if spec and len(spec.target_values) == 1 else DEFAULT_TARGET


@lru_cache(maxsize=16)
def _deck(size: int, values: str | None, cards: str | None, ordered: bool) -> Deck:
    kind = OrderedDeck if ordered else Deck
    return kind(size, parse_range(values), None) if values else kind(size, *parse_deck(cards or ""))


def _from_flags(flags: dict[str, Any]) -> Spec:
    return Spec(**flags)


def _standard(flags: dict[str, Any]) -> Spec:
    size = integer_option(flags["size"], "--size")
    if not 1 <= size <= MAX_DRAWN_SIZE:
        raise _bad_size(size)
    rules = Rules().changed(**{name: flags.get(name) for name in RULE_NAMES})
    # Under other operators the solutions are too many to list, unless that is asked for.
    lists_by_default = {*rules.operators} <= {*FOUR_OPS} and not Rules(ops=rules.ops).signed
    solutions = flags.get("solutions", "all" if lists_by_default else "one")
    if solutions not in ("all", "one", "none"):
        raise InputError(f"--solutions is all, one or none, not {solutions!r}.")
    return Spec(
        size=size,
        range=numbers_text(parse_range(flags["range"])) if "range" in flags else None,
        deck=numbers_text(*parse_deck(flags["deck"])) if "deck" in flags else None,
        targets=numbers_text(parse_targets(flags["targets"])),
        solutions=solutions,
        **rules.flags(),
    )


def _bad_size(size: int) -> InputError:
    return InputError(
        f"--size {size} is out of range: a build takes 1 to {MAX_SIZE} cards a hand, or up to "
        f"{MAX_DRAWN_SIZE} with --solutions none, as `generate` does. `make24 solve` answers "
        "larger hands one by one."
    )


def _require_buildable(spec: Spec) -> None:
    if spec.size > MAX_SIZE and spec.solutions != "none":
        raise _bad_size(spec.size)
    deck = deck_of(spec)
    draws = math.perm if spec.ordered else math.comb
    if deck.copies and draws(sum(deck.copies), spec.size) >= 2**63:
        raise InputError("The deck has too many deals to count in 64 bits. Use fewer cards.")
    # Hands with no repeated card are quick to count, and settle the absurd cases.
    at_least = math.comb(len(deck.values), spec.size)
    if at_least > MAX_HANDS or spec.hands > MAX_HANDS or spec.puzzles > MAX_PUZZLES:
        raise InputError(
            f"That game is too large: a build takes at most {MAX_HANDS:,} hands and "
            f"{MAX_PUZZLES:,} puzzles. Use a narrower range, a smaller --size or fewer targets."
        )
