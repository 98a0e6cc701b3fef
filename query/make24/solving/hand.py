"""One puzzle: from a database if one holds it, and else live."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from make24.files.paths import PathText
from make24.options import require_rules_of, rules_and_target
from make24.storage.locations import database_folders, locate
from make24.storage.lookup import Lookup
from make24.storage.store import Store, doubt_about
from make24_engine.errors import DatabaseError, InputError, MemoryLimitError, TimeLimitError
from make24_engine.format.manifest import MANIFEST
from make24_engine.game.cards import Cards, Hand, hand_text, narrowed, parse_integer, readings
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.difficulty import level
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.spec import Spec, deck_of, preset_spec

if TYPE_CHECKING:
    from make24.solving.moves import Move

LIVE = "live"

# Up to here, listing every solution takes no noticeable time, and gives the very simplest.
_ALWAYS_LISTED_CARDS = 5


@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer to a puzzle."""

    cards: Hand
    """Ascending, unless the rules are `ordered`."""
    target: int
    solvable: bool | None
    """None if the search ran out of time."""
    solution: str | None = None
    source: str = LIVE
    """The name of the database that answered, or `live`."""
    solutions: tuple[str, ...] | None = None
    """With `all` or `forms`, simplest first. None if not asked for, or if time ran out."""
    n_solutions: int | None = None
    """How many distinct solutions there are, where that is known."""
    difficulty: float | None = None
    """From 0 to 100, for a solvable puzzle of four cards whose solutions were all found."""
    closest: int | None = None
    """With `closest`, the nearest integer that can be made: the target itself, if that can."""
    closest_solution: str | None = None
    timed_out: bool = False
    """Whether some of what was asked for is missing for want of time."""
    notes: tuple[str, ...] = ()
    """What was assumed, and the broken databases that were passed over."""
    reading: str | None = None
    """What `cards` takes the jokers and face cards for, like `joker = 5`."""
    moves: "tuple[Move, ...] | None" = None
    """With `moves`, each different legal next step. None if there was no time to list them."""
    rules: Rules = field(default=Rules(), repr=False, compare=False)

    @property
    def level(self) -> str | None:
        """`easy`, `medium` or `hard`, where there is a difficulty."""
        return None if self.difficulty is None else level(self.difficulty)

    @property
    def steps(self) -> tuple[str, ...]:
        """The solution, or else the closest one, as a person would work it out."""
        text = self.solution or self.closest_solution
        return self.steps_of(text) if text else ()

    @property
    def hint(self) -> str | None:
        """A legal step to start with."""
        from make24_engine.game.working import arranged, first_step

        text = self.solution or self.closest_solution
        step = first_step(arranged(text, self.cards, self.rules), self.rules) if text else None
        return step.worked_steps()[-1] if step else None

    def steps_of(self, solution: str) -> tuple[str, ...]:
        """The steps of any one of `solutions`."""
        from make24_engine.game.working import arranged

        return tuple(arranged(solution, self.cards, self.rules).worked_steps())


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What is wanted beside one solution."""

    all: bool
    forms: bool
    closest: bool
    moves: bool
    clock: Clock


def solve(
    cards: Cards,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    all: bool = False,
    forms: bool = False,
    closest: bool = False,
    moves: bool = False,
    faces: str | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    **flags: Unpack[RuleFlags],
) -> Result:
    """Solve a hand. `rules` names a preset, and the rule flags override it.

    It asks the first database that has these rules and holds the puzzle (`classic`, then the rest
    by name), or only `db` if that is given. Failing that, it searches for up to `timeout` seconds.

    >>> solve("A 2 3 4", all=True).solutions
    ('4*3*2*1', '(3+2+1)*4', '(4+2)*(3+1)')
    >>> solve([1, 1, 1, 1], closest=True).closest
    4
    """
    chosen = None if db is None else _lookup(locate(db))
    base = chosen.store.spec if chosen and rules is None else rules
    game = rules_and_target(base, **flags)[0]
    if chosen:
        require_rules_of(chosen.store, game)
    asked = Asked(all=all, forms=forms, closest=closest, moves=moves, clock=Clock(timeout))
    spec = preset_spec(base) if isinstance(base, str) else base if isinstance(base, Spec) else None
    return answer(cards, target, faces, game, spec, chosen, asked)


def answer(
    cards: Cards,
    target: int | None,
    faces: str | None,
    rules: Rules,
    spec: Spec | None,
    only: Lookup | None,
    asked: Asked,
) -> Result:
    """From the only database, or any, or else live. The first solvable reading wins."""
    cards, target = _as_typed(cards, target, spec)
    goal, results, notes = rules_and_target(spec, target=target)[1], [], list[str]()
    for hand, reading in {
        rules.hand(hand): text for hand, text in readings(cards, faces).items()
    }.items():
        puzzle = Result(cards=hand, target=goal, solvable=None, reading=reading, rules=rules)
        ask = partial(_stored, puzzle, asked, notes)
        stored = ask(only) if only else _from_any(ask, notes)
        results.append(stored or _live(puzzle, asked))
        if results[-1].solvable is not False:
            break
    result = results[-1] if results[-1].solvable is not False else results[0]
    if asked.closest and result.solvable is not None:
        result = _closest([result] if result.solvable else results, asked.clock)
    if asked.moves:
        from make24.solving.moves import moves_of

        try:
            found = moves_of(result.cards, goal, rules, asked.clock, solvable=result.solvable)
            late = result.timed_out or any(move.solvable is None for move in found)
            result = replace(result, moves=found, timed_out=late)
        except MemoryLimitError as error:
            result = replace(result, timed_out=True, notes=(*result.notes, str(error)))
        except TimeLimitError:
            result = replace(result, timed_out=True)
    notes += _assumptions(result, spec, only, guessed=target is None) if spec else ()
    return replace(result, notes=(*result.notes, *dict.fromkeys(notes))) if notes else result


def _as_typed(cards: Cards, target: int | None, spec: Spec | None) -> tuple[Cards, int | None]:
    """Take `3 3 8 8 = 24`, and `1158` in a game of four digits."""
    if not isinstance(cards, str):
        return cards, target
    cards, *written = re.split(r"=>|->|→|=", narrowed(cards), maxsplit=1)
    if written:
        if target is not None and parse_integer(target) != parse_integer(written[0]):
            raise InputError(
                f"The target is both {written[0].strip()} and {target}. Give just one."
            )
        target = parse_integer(written[0])
    if (
        spec
        and re.fullmatch(f"[0-9]{{{spec.size}}}", cards.strip())
        and deck_of(spec).values[-1] < 10
    ):
        cards = list(cards.strip())
    return cards, target


def _assumptions(
    result: Result, spec: Spec, only: Lookup | None, *, guessed: bool
) -> Iterator[str]:
    if guessed and (len(result.cards) > spec.size or result.target not in spec.target_values):
        yield (
            f"All {len(result.cards)} numbers are taken for cards, and the target for "
            f"{result.target}. For another target, give --target."
        )
    if only and (strays := [card for card in result.cards if card not in deck_of(spec).values]):
        cards = hand_text(dict.fromkeys(strays))
        yield f"{only.store.name} has no card {cards}, so this was solved live."


def _from_any(ask: Callable[[Lookup], Result | None], notes: list[str]) -> Result | None:
    for folder in database_folders():
        try:
            if result := ask(_lookup(folder)):
                return result
        except DatabaseError as error:
            notes.append(f"Passed over a database: {error}")
    return None


def _lookup(folder: Path) -> Lookup:
    """Kept open between calls, until the database is rebuilt or the process forks."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return Lookup(Store(folder, warn=False))
    return _kept_lookup(folder, status.st_ino, status.st_mtime_ns, os.getpid())


@lru_cache(maxsize=32)
def _kept_lookup(folder: Path, *_version: int) -> Lookup:
    return Lookup(Store(folder, warn=False))


def _stored(puzzle: Result, asked: Asked, notes: list[str], lookup: Lookup) -> Result | None:
    hand, target, spec = puzzle.cards, puzzle.target, lookup.store.spec
    if asked.forms or spec.rules != puzzle.rules or (asked.all and spec.solutions != "all"):
        return None
    if lookup.store.manifest.may_be_wrong and lookup.holds(hand, target):
        notes.append(f"Passed over a database: {doubt_about(lookup.store.folder)}")
        return None
    if (stored := lookup.puzzle(hand, target)) is None:
        return None
    listed = lookup.solutions(hand, target, stored.n_solutions or 0) if asked.all else None
    return replace(
        puzzle,
        solvable=stored.solution is not None,
        source=lookup.store.name,
        solutions=None if listed is None else tuple(listed),
        **stored._asdict(),
    )


def _live(result: Result, asked: Asked) -> Result:
    from make24_engine import solve

    puzzle = result.cards, result.target, result.rules, asked.clock
    listing = asked.all or asked.forms
    small = len(result.cards) <= _ALWAYS_LISTED_CARDS and not result.rules.signed
    try:
        if not small:
            found = solve.one_solution(*puzzle)
            result = replace(result, solvable=bool(found), solution=found)
        if small or listing:
            distinct, score = (
                ([], None) if result.solvable is False else solve.distinct_solutions(*puzzle)
            )
            shown = solve.all_forms(*puzzle) if asked.forms and distinct else distinct
            result = replace(
                result,
                solvable=bool(distinct),
                solution=next(iter(distinct), None),
                solutions=tuple(shown) if listing else None,
                n_solutions=len(distinct),
                difficulty=score,
            )
    except MemoryLimitError as error:
        return replace(result, timed_out=True, notes=(str(error),))
    except TimeLimitError:
        return replace(result, timed_out=True)
    return result


def _closest(results: Iterable[Result], clock: Clock) -> Result:
    """The reading that comes nearest, with what it makes."""
    from make24_engine.solve import closest

    near = []
    for result in results:
        try:
            found = (
                (result.target, result.solution)
                if result.solvable
                else closest(result.cards, result.target, result.rules, clock)
            )
        except TimeLimitError:
            return replace(result, timed_out=True)
        near.append(
            replace(result, closest=found[0], closest_solution=found[1]) if found else result
        )
    return min(
        near, key=lambda r: (r.closest is None, abs((r.closest or 0) - r.target), r.closest or 0)
    )
