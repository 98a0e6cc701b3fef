"""Options become values here, once. The API makes a `Setup`, and all below it takes that."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypedDict, cast

from make24.files.paths import PathText
from make24.storage.locations import locate
from make24.storage.store import Store, kept_store, warn_of_wrong_rows
from make24_engine.errors import InputError
from make24_engine.game.cards import (
    MAX_NUMBER,
    Cards,
    Hand,
    integer_option,
    narrowed,
    parse_integer,
    readings,
    require_faces,
)
from make24_engine.game.clock import seconds_allowed
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.spec import Spec, deck_of, default_target, preset_spec

# The readers of files are loaded only when there is a file, so that a lookup starts quickly.
if TYPE_CHECKING:
    from make24.files.columns import Wanted
    from make24.files.puzzles import PuzzleFile

_DEFAULT_RULES = Rules()


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The game that a call means by its preset, database, rule flags, target and faces."""

    rules: Rules
    target: int
    target_is_given: bool
    faces: str | None
    spec: Spec | None
    """The preset's, or else the database's."""
    store: Store | None
    """The database that was chosen. No other may answer."""
    rules_are_named: bool
    """Whether there was a preset, a database or a `Rules`, and not just flags."""
    flagged_rules: tuple[str, ...]
    """The names of the rules that flags have set."""

    def as_typed(self, cards: Cards) -> tuple[dict[Hand, str | None], "Setup"]:
        """Each hand that the cards can be, with what it takes the jokers and face cards for.

        With them comes the setup to go on with, as the text may end in a target.

        >>> hands, setup = setup_of("make10", {}).as_typed("1158 = 15")
        >>> hands, setup.target
        ({(1, 1, 5, 8): None}, 15)
        """
        setup = self
        if isinstance(cards, str):
            text, *target = re.split(r"=>|->|→|=", narrowed(cards), maxsplit=1)
            if target:
                setup = self._with_target(parse_integer(target[0]))
            is_digits = re.fullmatch("[0-9]+", text.strip()) and len(text.strip()) == self.digits
            cards = list(text.strip()) if is_digits else text
        found = readings(cards, self.faces)
        return {self.rules.hand(hand): reading for hand, reading in found.items()}, setup

    def _with_target(self, target: int) -> "Setup":
        if self.target_is_given and target != self.target:
            raise InputError(f"The target is both {target} and {self.target}. Give just one.")
        return replace(self, target=target, target_is_given=True)

    @property
    def digits(self) -> int:
        """4 in a game whose hands are four digits, and so may be typed as `1158`. Else 0."""
        if self.spec is None or deck_of(self.spec).values[-1] >= 10:
            return 0
        return self.spec.size

    def with_flags(self, rules: Rules) -> Rules:
        """Other rules, such as a row of a file carries, with the same flags in force."""
        return replace(rules, **{name: getattr(self.rules, name) for name in self.flagged_rules})


def setup_of(
    preset: str | Rules | Spec | None,
    flags: RuleFlags,
    *,
    db: PathText | Store | None = None,
    target: int | None = None,
    faces: str | None = None,
) -> Setup:
    """The flags override the preset, and the rules that result must be those of `db`, if given.

    A database that is opened here gives a warning if its rows may be wrong. A `Store` is open
    already, and gives no more.

    >>> setup = setup_of("make10", {"whole": True})
    >>> setup.rules, setup.target
    (Rules(ops='+-*/', whole=True, subsets=False, ordered=False), 10)
    """
    require_faces(faces)
    if db is None or isinstance(db, Store):
        store = db
    else:
        store = kept_store(locate(db))
        if store.manifest.may_be_wrong:
            warn_of_wrong_rows(store.folder)
    spec, base_rules = _base(preset, store)
    rules = base_rules.changed(**flags)
    if store and rules != store.spec.rules:
        raise InputError(
            f"{store.name} has the rules {store.spec.rules}, not {rules}. "
            "Leave out --db, or the rule flags."
        )
    return Setup(
        rules=rules,
        target=default_target(spec) if target is None else parse_integer(target),
        target_is_given=target is not None,
        faces=faces,
        spec=spec,
        store=store,
        rules_are_named=preset is not None or store is not None,
        flagged_rules=tuple(name for name, value in flags.items() if value is not None),
    )


def _base(preset: str | Rules | Spec | None, store: Store | None) -> tuple[Spec | None, Rules]:
    """The spec, if there is one, and the rules before any flag."""
    if isinstance(preset, Rules):
        return None, preset
    if preset is not None:
        spec = preset if isinstance(preset, Spec) else preset_spec(preset)
        return spec, spec.rules
    if store:
        return store.spec, store.spec.rules
    return None, _DEFAULT_RULES


class FileFlags(TypedDict, total=False):
    """The options that say how to read a file of puzzles."""

    cards_column: str | None
    """A name or a number from 1, or a comma list of columns that hold a card each."""
    target_column: str | None
    encoding: str | None
    faces: str | None


class PuzzleFlags(FileFlags, RuleFlags, total=False):
    """The options of a function that plays the puzzles in a file."""


def parted(flags: Mapping[str, object]) -> tuple[FileFlags, RuleFlags]:
    """
    >>> parted({"whole": True, "encoding": "gbk"})
    ({'encoding': 'gbk'}, {'whole': True})
    """
    reading = {name: flags[name] for name in flags if name in FileFlags.__annotations__}
    rest = {name: flags[name] for name in flags if name not in reading}
    return cast(FileFlags, reading), cast(RuleFlags, rest)


@dataclass(frozen=True, kw_only=True)
class FileSetup:
    """A `Setup`, and how to read a file of its puzzles."""

    setup: Setup
    cards_column: str | None
    target_column: str | None
    encoding: str | None

    def open(self, file: PathText, *, optional: Collection[str] = ()) -> "PuzzleFile":
        """See `Wanted`."""
        from make24.files.puzzles import PuzzleFile

        wanted = self.wanted()._replace(optional=optional)
        return PuzzleFile(file, wanted, self.setup.target, assumed=not self.setup.target_is_given)

    def wanted(self) -> "Wanted":
        """What any reader of the file is to be told."""
        from make24.files.columns import Wanted

        return Wanted(
            cards_column=self.cards_column,
            target_column=self.target_column,
            encoding=self.encoding,
            faces=self.setup.faces,
            digits=self.setup.digits,
        )


def file_setup_of(
    preset: str | Rules | None,
    flags: Mapping[str, object],
    *,
    db: PathText | Store | None = None,
    target: int | None = None,
) -> FileSetup:
    """`setup_of`, for a call whose flags are `PuzzleFlags`: they also say how to read a file."""
    file_flags, rule_flags = parted(flags)
    faces = file_flags.get("faces")
    return FileSetup(
        setup=setup_of(preset, rule_flags, db=db, target=target, faces=faces),
        cards_column=file_flags.get("cards_column"),
        target_column=file_flags.get("target_column"),
        encoding=file_flags.get("encoding"),
    )


def names_in(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """
    >>> names_in("pupil, class")
    ('pupil', 'class')
    """
    if isinstance(names, str):
        names = names.split(",")
    return tuple(name.strip() for name in names or ())


def bounded_option(value: object, flag: str) -> int:
    """A whole number that is no larger than a card may be."""
    number = integer_option(value, flag)
    if abs(number) > MAX_NUMBER:
        raise InputError(f"{flag} is out of range: it takes -10^18 to 10^18.")
    return number


def require_choice(flag: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{flag} is one of {', '.join(choices)}, not {value!r}.")


def require_timeout(timeout: float | None) -> None:
    """Refuse a bad timeout before any input is read, as standard input cannot be read again."""
    seconds_allowed(timeout)
