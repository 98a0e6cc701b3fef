"""What an export is asked for, checked as far as it can be before any row is read."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self, TypedDict, Unpack

from make24.exporting.conditions import LEVEL_CONDITIONS, require_condition
from make24.files.paths import PathText, absolute
from make24.files.writing import require_free
from make24.options import FileSetup, bounded_option, file_setup_of, names_in, require_choice
from make24.storage.locations import require_outside_databases
from make24.storage.session import Attachments
from make24.storage.views import VIEWS
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, integer_option
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress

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


def require_known(options: Mapping[str, object], keywords: type) -> None:
    """Python lets `**options` take any keyword. This takes those of a TypedDict."""
    if unknown := options.keys() - keywords.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")


@dataclass(frozen=True, kw_only=True)
class Request:
    """A file to write, and how. `Request.of` makes one from a call's options."""

    file: str
    # Which rows.
    view: str
    where: str | None
    sql: str | None
    attach: Attachments
    excluded_files: tuple[PathText, ...]
    reading: FileSetup
    """How to read the excluded files. Its encoding is that of the attached files too."""
    # What is left to chance.
    seed: int
    sample: int | None
    balance: str | None
    split: Mapping[str, Fraction] | None
    split_by: str
    shuffle_cards: bool
    # What is written.
    columns: tuple[str, ...]
    """Empty for all of them."""
    layout: str
    prompt: str | None
    data_source: str | None
    excel: bool
    force: bool
    progress: Progress

    @classmethod
    def of(cls, file: PathText, **options: Unpack[ExportOptions]) -> Self:
        require_known(options, ExportOptions)
        view, where, sql = options.get("view"), options.get("where"), options.get("sql")
        if sql is not None and (view is not None or where is not None):
            raise InputError(
                "--sql is a whole query, so it takes no --view or --where. Put those in the query."
            )
        return cls(
            file=os.fspath(file),
            view=DEFAULT_VIEW if view is None else view,
            where=where,
            sql=sql,
            attach=dict(options.get("attach") or {}),
            excluded_files=_files(options.get("exclude")),
            reading=_reading(options),
            seed=integer_option(options.get("seed", 0), "--seed"),
            sample=_sample(options.get("sample")),
            balance=options.get("balance"),
            split=_shares(options.get("split")),
            split_by=options.get("split_by", "hand"),
            shuffle_cards=bool(options.get("shuffle_cards")),
            columns=_columns(options.get("columns")),
            layout=options.get("layout", "plain"),
            prompt=options.get("prompt"),
            data_source=options.get("data_source"),
            excel=bool(options.get("excel")),
            force=bool(options.get("force")),
            progress=Progress(bool(options.get("progress", True))),
        )

    def __post_init__(self) -> None:
        require_choice("--view", self.view, VIEWS)
        require_choice("--balance", self.balance, BALANCES)
        require_choice("--layout", self.layout, ("plain", "verl", "chat"))
        require_choice("--split-by", self.split_by, ("hand", "target"))
        require_condition(self.where)
        self._check_format()
        self._check_reading()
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

    @property
    def shares(self) -> Mapping[str, Fraction]:
        """Each split's share of the hands. With no --split, all are for training."""
        return self.split or {"train": Fraction(1)}

    @property
    def target(self) -> int | None:
        """That of the excluded rows that give none. None stands for every target."""
        setup = self.reading.setup
        return setup.target if setup.target_is_given else None

    def destinations(self) -> list[Path]:
        """A path for each split, once all are known to be free."""
        paths = [absolute(self.file.replace(SPLIT, name)) for name in self.shares]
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
            "seed": self.seed,
            "view": None if self.sql else self.view,
            "where": self.where,
            "sql": self.sql,
            "attach": list(self.attach) or None,
            "columns": list(self.columns) or None,
            "sample": self.sample,
            "balance": self.balance,
            "shuffle_cards": self.shuffle_cards or None,
            "exclude": [Path(file).name for file in self.excluded_files] or None,
            "cards_column": self.reading.cards_column,
            "target_column": self.reading.target_column,
            "encoding": self.reading.encoding,
            "target": self.target,
            "split": shares if self.split else None,
            "split_by": None if self.split_by == "hand" else self.split_by,
            "layout": self.layout,
            "data_source": self.data_source,
            "prompt": self.prompt,
        }
        return {name: value for name, value in options.items() if value is not None}

    def _check_format(self) -> None:
        if self.ending not in ENDINGS:
            raise InputError(
                f"Cannot tell the format of {self.file}. End its name in {', '.join(ENDINGS)}. "
                "For a spreadsheet, use .csv and --excel."
            )
        if self.excel and self.ending != ".csv":
            raise InputError("--excel writes CSV. End the file's name in .csv.")

    def _check_reading(self) -> None:
        reading = (self.reading.cards_column, self.reading.target_column, self.target)
        if not self.excluded_files and any(option is not None for option in reading):
            raise InputError(
                "--cards-column, --target-column and --target say how to read an --exclude file, "
                "and there is none. To choose targets, use --where, or to generate, --targets."
            )

    def _check_splits(self) -> None:
        if self.split is not None and SPLIT not in self.file:
            raise InputError(
                f"--split writes several files, so put {SPLIT} in the path: {SPLIT}{self.ending}"
            )
        if self.split is None and SPLIT in self.file:
            raise InputError(
                f"The path holds {SPLIT}, so give the splits: --split train=0.9,test=0.1"
            )
        if self.split is None and self.split_by != "hand":
            raise InputError("--split-by says how to --split, so give that too.")

    def _check_layout(self) -> None:
        if self.layout != "plain" and self.columns:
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


def _files(files: PathText | Iterable[PathText] | None) -> tuple[PathText, ...]:
    if files is None:
        return ()
    if isinstance(files, str) or not isinstance(files, Iterable):
        return (files,)
    return tuple(files)


def _reading(options: DatasetOptions) -> FileSetup:
    target = options.get("target")
    if target is not None:
        target = bounded_option(target, "--target")
    flags = {name: options.get(name) for name in ("cards_column", "target_column", "encoding")}
    return file_setup_of(None, flags, target=target)


def _sample(sample: int | None) -> int | None:
    if sample is None:
        return None
    rows = integer_option(sample, "--sample")
    if not 1 <= rows <= MAX_NUMBER:
        raise InputError("--sample takes a number of rows, from 1 to 10^18.")
    return rows


def _columns(columns: str | Iterable[str] | None) -> tuple[str, ...]:
    names = tuple(name for name in names_in(columns) if name)
    if columns is not None and not names:
        raise InputError("--columns is empty. Name some, like: --columns hand,solution")
    return names


def _shares(split: str | Mapping[str, float] | None) -> dict[str, Fraction] | None:
    """Each name's exact share.

    >>> _shares("train=0.9, test=1/10")
    {'train': Fraction(9, 10), 'test': Fraction(1, 10)}
    """
    if split is None:
        return None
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
