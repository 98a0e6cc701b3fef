"""What an export is asked for, checked as far as it can be before any row is read."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, Unpack

from make24.files.paths import PathText, absolute
from make24.files.writing import require_free
from make24.options import names_in, require_choice
from make24.storage.locations import require_outside_databases
from make24.storage.session import Attachments
from make24.storage.views import VIEWS
from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_NUMBER, integer_option
from make24_engine.game.rules import Rules

ENDINGS = (".parquet", ".csv", ".tsv", ".json", ".jsonl")
MAX_SPLITS = 20
SPLIT = "{split}"


class DatasetOptions(TypedDict, total=False):
    """The options of both `export` and `generate`. docs/datasets.md explains them."""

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


_DEFAULTS = {"seed": 0, "split_by": "hand", "layout": "plain", "progress": True}


class Request:
    """A file to write, with an attribute for each of `ExportOptions`: None if it has no default."""

    def __getattr__(self, name: str) -> Any:
        if name not in ExportOptions.__annotations__:
            raise AttributeError(name)
        return self._options.get(name)

    def __init__(self, file: PathText, **options: Unpack[ExportOptions]) -> None:
        if unknown := options.keys() - ExportOptions.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        self.file = file
        self._options: dict[str, Any] = _DEFAULTS | options
        require_choice("--view", self.view, VIEWS)
        require_choice("--balance", self.balance, ("level", "solvable"))
        require_choice("--layout", self.layout, ("plain", "verl", "chat"))
        require_choice("--split-by", self.split_by, ("hand", "target"))
        self._options["seed"] = integer_option(self.seed, "--seed")
        if self.sample is not None:
            self._options["sample"] = integer_option(self.sample, "--sample")
        for problem, applies in self._problems().items():
            if applies:
                raise InputError(problem)

    @property
    def ending(self) -> str:
        return Path(self.file).suffix.lower()

    @property
    def sampled(self) -> bool:
        return self.sample is not None or self.balance is not None

    @property
    def seeded(self) -> bool:
        return bool(self.sampled or self.shuffle_cards or self.split is not None)

    @cached_property
    def column_names(self) -> list[str]:
        return list(filter(None, names_in(self.columns)))

    @cached_property
    def excluded_files(self) -> list[PathText]:
        if isinstance(self.exclude, str) or not isinstance(self.exclude, Iterable | None):
            return [self.exclude]
        return list(self.exclude or ())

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
            require_free(path, force=bool(self.force))
        return paths

    def require_fit(self, rules: Rules) -> None:
        if rules.ordered and self.shuffle_cards:
            raise InputError(
                "Under --ordered, other orders are other puzzles. Leave out --shuffle-cards."
            )

    def record(self) -> dict[str, Any]:
        """The options that decide the rows. It names no folder, so it is the same anywhere."""
        options = {
            "view": None if self.sql else self.view or "puzzles",
            "where": self.where,
            "sql": self.sql,
            "columns": self.column_names,
            "sample": self.sample,
            "balance": self.balance,
            "shuffle_cards": self.shuffle_cards,
            "exclude": [Path(file).name for file in self.excluded_files],
            "split": self.split and ",".join(f"{n}={s}" for n, s in self.shares.items()),
            "split_by": self.split_by != "hand" and self.split_by,
            "layout": self.layout,
            "data_source": self.data_source,
            "prompt": self.prompt,
        }
        return {"seed": self.seed} | {name: value for name, value in options.items() if value}

    def _problems(self) -> dict[str, bool]:
        plain = self.layout == "plain"
        return {
            f"Cannot tell the format of {self.file}. End its name in {', '.join(ENDINGS)}. "
            "For a spreadsheet, use .csv and --excel.": self.ending not in ENDINGS,
            "--sql is a whole query, so it takes no --view or --where. Put those in the query.": (
                self.sql is not None and (self.view, self.where) != (None, None)
            ),
            "--where is empty. Give a condition, like: --where solvable": (
                self.where is not None and not self.where.strip()
            ),
            "--columns is empty. Name some, like: --columns hand,solution": (
                self.columns is not None and not self.column_names
            ),
            "--sample takes a number of rows, from 1 to 10^18.": (
                self.sample is not None and not 1 <= self.sample <= MAX_NUMBER
            ),
            f"--split writes several files, so put {SPLIT} in the path: {SPLIT}{self.ending}": (
                self.split is not None and SPLIT not in str(self.file)
            ),
            f"The path holds {SPLIT}, so give the splits: --split train=0.9,test=0.1": (
                self.split is None and SPLIT in str(self.file)
            ),
            "--cards-column, --target-column and --target say how to read an --exclude file, "
            "and there is none. To choose targets, use --where, or to generate, --targets.": (
                not self.excluded_files
                and (self.cards_column, self.target_column, self.target) != (None, None, None)
            ),
            f"--layout {self.layout} has its own columns, so it takes no --columns.": (
                not plain and self.columns is not None
            ),
            f"--layout {self.layout} has nested columns. Write it as .parquet, .jsonl or .json.": (
                not plain and self.ending in (".csv", ".tsv")
            ),
            "--split-by says how to --split, so give that too.": (
                self.split_by != "hand" and self.split is None
            ),
            "--data-source needs --layout verl.": (
                self.data_source is not None and self.layout != "verl"
            ),
            "--prompt needs --layout verl or --layout chat.": plain and self.prompt is not None,
            "--prompt must hold {numbers}, and may hold {target} and {rules}.": (
                self.prompt is not None and "{numbers}" not in self.prompt
            ),
            "--excel writes CSV. End the file's name in .csv.": (
                self.excel and self.ending != ".csv"
            ),
        }


def parse_split(split: str | Mapping[str, float]) -> dict[str, Fraction]:
    """Each name's exact share.

    >>> parse_split("train=0.9, test=1/10")
    {'train': Fraction(9, 10), 'test': Fraction(1, 10)}
    """
    if isinstance(split, Mapping):
        pairs = [(str(name), str(share)) for name, share in split.items()]
    else:
        pairs = [pair.partition("=")[::2] for pair in str(split).split(",")]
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
