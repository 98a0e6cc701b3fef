"""Sheets of puzzles to print, with one answer key."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from make24.arguments import checked
from make24.exporting.conditions import LEVEL_CONDITIONS, require_condition
from make24.files.paths import PathText
from make24.options import FileFlags, PuzzleFlags, bounded_option, file_setup_of, parted, setup_of
from make24.pages import choosing
from make24.pages.hand_sheet import HandGame, answers_to, write_hand_sheet
from make24.pages.layout import SheetHeading, SheetLayout, in_boxes
from make24.pages.puzzles import ShownPuzzle
from make24.pages.rendering import HtmlFile
from make24.pages.wording import Words, number_text, rules_in_words
from make24.storage.locations import DEFAULT_DATABASE
from make24_engine.errors import InputError
from make24_engine.game.cards import Cards, integer_option
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import Rules
from make24_engine.ranges import Numbers
from make24_engine.sizes import counted
from make24_engine.spec import MAX_DRAWN_SIZE, Spec, game_spec

DEFAULT_COUNT = 10
MAX_COUNT = 500
MAX_SHEETS = 100

_DEALING = ("size", "range", "deck", "targets")


class WorksheetFlags(PuzzleFlags, total=False):
    """How to read a file, the rules, and the flags of a build that say which puzzles there are."""

    size: int | None
    range: Numbers | None
    deck: Numbers | None
    targets: Numbers | None


@dataclass(frozen=True, kw_only=True)
class Worksheet:
    """A file of sheets that has been written."""

    path: Path
    sheets: int
    puzzles: int
    """On all the sheets together."""
    notes: tuple[str, ...]
    """About a file of puzzles: what was assumed, what was left out, and what is unsolvable.
    About one hand: why some targets are undecided."""
    impossible: tuple[int, ...] = ()
    """The targets that `hand` cannot make."""
    undecided: tuple[int, ...] = ()
    """The targets for which the search of `hand` ran out of time or memory."""


class Sheet(NamedTuple):
    heading: SheetHeading
    puzzles: list[ShownPuzzle]
    layout: SheetLayout


@checked
def worksheet(
    out: PathText,
    *,
    db: PathText | None = None,
    rules: str | Rules | None = None,
    target: int | None = None,
    file: PathText | None = None,
    hand: Cards | None = None,
    count: int | None = None,
    sheets: int | None = None,
    level: str | Iterable[str] | None = None,
    where: str | None = None,
    seed: int | None = None,
    title: str | None = None,
    lang: str = "en",
    timeout: float | None = DEFAULT_TIMEOUT,
    force: bool = False,
    **flags: Unpack[WorksheetFlags],
) -> Worksheet:
    """Write to `out` an HTML file of `sheets` sheets, with `count` puzzles on each and none twice.

    The puzzles come from `db`, from `file`, or from the game that `rules` and the flags describe,
    which needs no database. With none of those, they are the classic game's. `rules` is the name
    of a preset, or a `Rules`. By default there is one sheet, and `seed` is 0.

    With `hand`, there is one sheet for those cards, with a line for each of `targets`, or else of
    the game's.
    """
    say = Words(lang)
    clock = Clock(timeout)
    html = HtmlFile.of(out, force=force)
    given = {name: value for name, value in flags.items() if value is not None}
    if target is not None:
        target = bounded_option(target, "--target")
    if hand is not None:
        drawing = {"count": count, "sheets": sheets, "level": level, "where": where, "seed": seed}
        _refuse(drawing | {"file": file}, ["file", *drawing], "with --hand")
        game = _hand_game(hand, rules, db, target, given)
        answers = answers_to(game, timeout)
        return Worksheet(
            path=write_hand_sheet(html, game, answers, say, title),
            sheets=1,
            puzzles=len(game.targets),
            notes=answers.notes,
            impossible=answers.impossible,
            undecided=answers.undecided,
        )
    sheets = 1 if sheets is None else _within(sheets, "--sheets", MAX_SHEETS)
    if count is not None:
        count = _within(count, "--count", MAX_COUNT)
    require_condition(where)
    most_on_a_sheet = count or (DEFAULT_COUNT if file is None else MAX_COUNT)
    choice = choosing.Choice(
        total=sheets * most_on_a_sheet,
        levels=_levels(level),
        where=where,
        seed=0 if seed is None else bounded_option(seed, "--seed"),
    )
    notes: list[str] = []
    if file is None:
        file_flags, rule_flags = parted(given)
        _refuse(given, file_flags, "without --file")
        if db is None and (rules or given or target is not None):
            spec = _game(rules, target, given)
            played = spec.rules
            puzzles = choosing.from_game(spec, choice, clock)
        else:
            _refuse(given, _DEALING, "with --db")
            store = setup_of(rules or None, rule_flags, db=db or DEFAULT_DATABASE).store
            assert store
            played = store.spec.rules
            puzzles = choosing.from_database(store, choice, target=target)
        parts = [_easiest_first(part) for part in _shared_out(puzzles, sheets)]
    else:
        _refuse(given | {"db": db, "where": where}, (*_DEALING, "db", "where"), "with --file")
        file_setup = file_setup_of(rules, given, target=target)
        played = file_setup.setup.rules
        read = file_setup.open(file)
        puzzles, notes = choosing.from_file(read, played, choice, clock)
        needed = sheets * (count or 1)
        if len(puzzles) < needed:
            raise InputError(
                f"Too few puzzles: {read.name} gives {counted(len(puzzles), 'different puzzle')}, "
                f"and this needs {needed:,}."
            )
        parts = _shared_out(puzzles, sheets)
    if title is None:
        title = say.title([puzzle.target for puzzle in puzzles])
    labels = [say("sheet", number=each + 1) for each in range(sheets)] if sheets > 1 else [""]
    path = html.write(
        "worksheet.html",
        lang=lang,
        say=say,
        title=title,
        sheets=[
            _sheet(part, played, say, title, label)
            for part, label in zip(parts, labels, strict=True)
        ],
        seed=choice.seed if file is None else None,
    )
    return Worksheet(path=path, sheets=sheets, puzzles=len(puzzles), notes=tuple(notes))


def _game(rules: str | Rules | None, target: int | None, flags: dict[str, Any]) -> Spec:
    if target is not None:
        _refuse(flags, ["targets"], "with --target")
        flags = flags | {"targets": target}
    if "size" in flags:
        flags = flags | {"size": _within(flags["size"], "--size", MAX_DRAWN_SIZE)}
    if isinstance(rules, Rules):
        return game_spec(None, **(asdict(rules) | flags))
    return game_spec(rules, **flags)


def _hand_game(
    hand: Cards,
    rules: str | Rules | None,
    db: PathText | None,
    target: int | None,
    flags: dict[str, Any],
) -> HandGame:
    of_files = [name for name in FileFlags.__annotations__ if name != "faces"]
    _refuse(flags, ["size", "range", "deck", *of_files], "with --hand")
    file_flags, rule_flags = parted({name: flags[name] for name in flags if name != "targets"})
    setup = setup_of(rules or None, rule_flags, db=db, target=target, faces=file_flags.get("faces"))
    return HandGame.of(hand, flags.get("targets"), setup)


def _shared_out(puzzles: list[ShownPuzzle], sheets: int) -> list[list[ShownPuzzle]]:
    """In order, and as evenly as they go."""
    ends = [math.ceil(len(puzzles) * sheet / sheets) for sheet in range(sheets + 1)]
    return [puzzles[start:end] for start, end in pairwise(ends)]


def _easiest_first(puzzles: list[ShownPuzzle]) -> list[ShownPuzzle]:
    return sorted(puzzles, key=lambda puzzle: puzzle.difficulty or 0)


def _sheet(puzzles: list[ShownPuzzle], rules: Rules, say: Words, title: str, label: str) -> Sheet:
    target = puzzles[0].target
    if all(puzzle.target == target for puzzle in puzzles):
        task = say("task", target=number_text(target))
    else:
        task = say("task_with_targets")
    sentences = rules_in_words(rules, say, [step for puzzle in puzzles for step in puzzle.steps])
    if not all(puzzle.solution for puzzle in puzzles):
        sentences.append(say("some_unsolvable"))
    heading = SheetHeading(title, label, task, sentences)
    return Sheet(heading, puzzles, in_boxes(puzzles, heading))


def _within(value: int, flag: str, most: int) -> int:
    number = integer_option(value, flag)
    if not 1 <= number <= most:
        raise InputError(f"{flag} {number} is out of range: it takes 1 to {most}.")
    return number


def _levels(level: str | Iterable[str] | None) -> tuple[str, ...]:
    """
    >>> _levels("Hard, easy"), _levels(["medium"]), _levels(None)
    (('easy', 'hard'), ('medium',), ())
    """
    texts = [level] if isinstance(level, str) else level or ()
    names = {name.strip().lower() for text in texts for name in text.split(",")}
    if unknown := names - LEVEL_CONDITIONS.keys():
        raise InputError(f"--level takes easy, medium or hard, not {min(unknown)!r}.")
    return tuple(name for name in LEVEL_CONDITIONS if name in names)


def _refuse(given: dict[str, Any], names: Iterable[str], when: str) -> None:
    for name in names:
        if given.get(name) is not None:
            raise InputError(f"--{name.replace('_', '-')} cannot be used {when}. Leave it out.")
