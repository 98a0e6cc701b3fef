"""What an export is asked for, checked as far as it can be before any row is read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from make24.exporting.conditions import LEVEL_CONDITIONS, require_condition
from make24.files.paths import PathText, absolute
from make24.files.writing import require_free
from make24.options import bounded_option, names_in, require_choice
from make24.storage.locations import require_outside_databases
from make24.storage.session import Attachments
from make24.storage.views import VIEWS
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, integer_option
from make24_engine.game.rules import Rules

ENDINGS = (".parquet", ".csv", ".tsv", ".json", ".jsonl")
DEFAULT_VIEW = "puzzles"
MAX_SPLITS = 20
SPLIT = "{split}"
BALANCES = {
    "level": LEVEL_CONDITIONS,
    "solvable": {"solvable": "solvable", "unsolvable": "NOT solvable"},
}
"""The groups of which each `balance` takes equally many rows: their names and their conditions."""


class DatasetOptions(TypedDict, total=False):
    """The keywords of both `export` and `generate`. docs/datasets.md explains them."""

    where: str | None
    columns: str | Iterable[str] | None
    seed: int
    shuffle_cards: bool
    exclude: PathText | Iterable[PathText] | None
    cards_column: str | None
    target_column: str | None
    encoding: str | None
    target: int | None
    split: str | Mapping[str, float] | None
    split_by: str
    layout: str
    prompt: str | None
    data_source: str | None
    excel: bool
    force: bool
    progress: bool


class ExportOptions(DatasetOptions, total=False):
    view: str | None
    sql: str | None
    attach: Attachments | None
    sample: int | None
    balance: str | None


@dataclass(frozen=True)
class Request:
    """A file to write, and how. mypy holds these fields to the keywords of `ExportOptions`."""

    file: PathText
    _: KW_ONLY
    # Which rows.
    view: str | None = None
    where: str | None = None
    sql: str | None = None
    attach: Attachments | None = None
    # Which to leave out, and how to read the files that list them.
    exclude: PathText | Iterable[PathText] | None = None
    cards_column: str | None = None
    target_column: str | None = None
    encoding: str | None = None
    target: int | None = None
    # What is left to chance.
    seed: int = 0
    sample: int | None = None
    balance: str | None = None
    split: str | Mapping[str, float] | None = None
    split_by: str = "hand"
    shuffle_cards: bool = False
    # What is written.
    columns: str | Iterable[str] | None = None
    layout: str = "plain"
    prompt: str | None = None
    data_source: str | None = None
    excel: bool = False
    force: bool = False
    progress: bool = True

    def __post_init__(self) -> None:
        # A number may come as text, or as a float.
        object.__setattr__(self, "seed", integer_option(self.seed, "--seed"))
        if self.sample is not None:
            object.__setattr__(self, "sample", integer_option(self.sample, "--sample"))
        if self.target is not None:
            object.__setattr__(self, "target", bounded_option(self.target, "--target"))
        require_choice("--view", self.view, VIEWS)
        require_choice("--balance", self.balance, BALANCES)
        require_choice("--layout", self.layout, ("plain", "verl", "chat"))
        require_choice("--split-by", self.split_by, ("hand", "target"))
        self._check_format()
        self._check_rows()
        self._check_splits()
        self._check_layout()

    @property
    def ending(self) -> str:
        return Path(self.file).suffix.lower()

    @property
    def sampled(self) -> bool:
        return self.sample is not None or self.balance is not None

    @property
    def seeded(self) -> bool:
        return self.sampled or self.shuffle_cards or self.split is not None

    @cached_property
    def column_names(self) -> list[str]:
        return [name for name in names_in(self.columns) if name]

    @cached_property
    def excluded_files(self) -> list[PathText]:
        if self.exclude is None:
            return []
        if isinstance(self.exclude, str) or not isinstance(self.exclude, Iterable):
            return [self.exclude]
        return list(self.exclude)

    @cached_property
    def shares(self) -> dict[str, Fraction]:
        """Each split's share of the hands. With no --split, all are for training."""
        return {"train": Fraction(1)} if self.split is None else parse_split(self.split)

    def destinations(self) -> list[Path]:
        """A path for each split, once all are known to be free."""
        paths = [absolute(str(self.file).replace(SPLIT, name)) for name in self.shares]
        if len(set(paths)) < len(paths):
            raise InputError(f"All splits would go to {paths[0]}. Put {SPLIT} in the file's name.")
        for path in paths:
            require_outside_databases(path)
            require_free(path, force=self.force)
        return paths

    def require_fit(self, rules: Rules) -> None:
        if rules.ordered and self.shuffle_cards:
            raise InputError(
                "Under --ordered, other orders are other puzzles. Leave out --shuffle-cards."
            )

    def record(self) -> dict[str, object]:
        """The options that decide the rows. It names no folder, so it is the same anywhere."""
        shares = ",".join(f"{name}={share}" for name, share in self.shares.items())
        options = {
            "view": None if self.sql else self.view or DEFAULT_VIEW,
            "where": self.where,
            "sql": self.sql,
            "columns": self.column_names,
            "sample": self.sample,
            "balance": self.balance,
            "shuffle_cards": self.shuffle_cards,
            "exclude": [Path(file).name for file in self.excluded_files],
            "split": shares if self.split else None,
            "split_by": None if self.split_by == "hand" else self.split_by,
            "layout": self.layout,
            "data_source": self.data_source,
            "prompt": self.prompt,
        }
        return {"seed": self.seed} | {name: value for name, value in options.items() if value}

    def _check_format(self) -> None:
        if self.ending not in ENDINGS:
            raise InputError(
                f"Cannot tell the format of {self.file}. End its name in {', '.join(ENDINGS)}. "
                "For a spreadsheet, use .csv and --excel."
            )
        if self.excel and self.ending != ".csv":
            raise InputError("--excel writes CSV. End the file's name in .csv.")

    def _check_rows(self) -> None:
        if self.sql is not None and (self.view is not None or self.where is not None):
            raise InputError(
                "--sql is a whole query, so it takes no --view or --where. Put those in the query."
            )
        require_condition(self.where)
        if self.sample is not None and not 1 <= self.sample <= MAX_NUMBER:
            raise InputError("--sample takes a number of rows, from 1 to 10^18.")
        reading = (self.cards_column, self.target_column, self.target)
        if not self.excluded_files and any(option is not None for option in reading):
            raise InputError(
                "--cards-column, --target-column and --target say how to read an --exclude file, "
                "and there is none. To choose targets, use --where, or to generate, --targets."
            )

    def _check_splits(self) -> None:
        if self.split is not None and SPLIT not in str(self.file):
            raise InputError(
                f"--split writes several files, so put {SPLIT} in the path: {SPLIT}{self.ending}"
            )
        if self.split is None and SPLIT in str(self.file):
            raise InputError(
                f"The path holds {SPLIT}, so give the splits: --split train=0.9,test=0.1"
            )
        if self.split is None and self.split_by != "hand":
            raise InputError("--split-by says how to --split, so give that too.")

    def _check_layout(self) -> None:
        if self.columns is not None and not self.column_names:
            raise InputError("--columns is empty. Name some, like: --columns hand,solution")
        if self.layout != "plain" and self.columns is not None:
            raise InputError(
                f"--layout {self.layout} has its own columns, so it takes no --columns."
            )
        if self.layout != "plain" and self.ending in (".csv", ".tsv"):
            raise InputError(
                f"--layout {self.layout} has nested columns. Write it as .parquet, .jsonl or .json."
            )
        if self.data_source is not None and self.layout != "verl":
            raise InputError("--data-source needs --layout verl.")
        if self.prompt is not None and self.layout == "plain":
            raise InputError("--prompt needs --layout verl or --layout chat.")
        if self.prompt is not None and "{numbers}" not in self.prompt:
            raise InputError("--prompt must hold {numbers}, and may hold {target} and {rules}.")


def parse_split(split: str | Mapping[str, float]) -> dict[str, Fraction]:
    """Each name's exact share.

    >>> parse_split("train=0.9, test=1/10")
    {'train': Fraction(9, 10), 'test': Fraction(1, 10)}
    """
    if isinstance(split, Mapping):
        pairs = [(str(name), str(share)) for name, share in split.items()]
    else:
        parts = [pair.partition("=") for pair in str(split).split(",")]
        pairs = [(name, share) for name, _, share in parts]
    shares = {name.strip(): _share(name, text.strip()) for name, text in pairs}
    if not all(re.fullmatch(r"\w[\w-]*", name) for name in shares):
        raise InputError("--split names go in a path, so use only letters, digits, _ and -.")
    if len({name.lower() for name in shares}) < len(pairs):
        raise InputError("--split has the same name twice. Give each split its own.")
    if len(shares) > MAX_SPLITS:
        raise InputError(f"--split takes at most {MAX_SPLITS} splits.")
    if (total := sum(shares.values())) != 1:
        raise InputError(f"The shares in --split add up to {float(total):g}. Make that 1.")
    return shares


def _share(name: str, text: str) -> Fraction:
    is_number = re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,30}(e-[0-9]{1,2})?|[0-9]+/[1-9][0-9]*", text)
    # The nearest simple fraction, so that three floats of 1/3 add up to 1.
    if is_number and (share := Fraction(text).limit_denominator(10**9)):
        return share
    raise InputError(
        f"--split gives {name!r} no share above 0. Write it like this: train=0.9,test=0.1"
    )
