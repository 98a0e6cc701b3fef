"""One puzzle: from a database if one holds it, and else live."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Unpack

from make24.options import require_rules_of, rules_and_target
from make24.storage.locations import PathText, database_folders, locate
from make24.storage.lookup import Lookup
from make24.storage.store import Store
from make24_engine.errors import DatabaseError, TimeLimitError
from make24_engine.format.manifest import MANIFEST
from make24_engine.game.cards import Cards, Hand, parse_cards
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.difficulty import level
from make24_engine.game.expression import parse
from make24_engine.game.rules import RuleFlags, Rules

LIVE = "live"

# Up to here, listing every solution takes no noticeable time, and gives the very simplest.
_ALWAYS_LISTED_CARDS = 5


@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer to a puzzle."""

    cards: Hand
    """Ascending."""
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
    """About broken databases that were passed over."""

    @property
    def level(self) -> str | None:
        """`easy`, `medium` or `hard`, where there is a difficulty."""
        return None if self.difficulty is None else level(self.difficulty)

    @property
    def steps(self) -> tuple[str, ...]:
        """The solution, or else the closest one, as lines of arithmetic."""
        text = self.solution or self.closest_solution
        return tuple(parse(text, self.cards).worked_steps()) if text else ()

    @property
    def hint(self) -> str | None:
        """The first step."""
        return next(iter(self.steps), None)


class Question(NamedTuple):
    hand: Hand
    target: int
    rules: Rules
    all: bool
    forms: bool
    closest: bool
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
    timeout: float | None = DEFAULT_TIMEOUT,
    **flags: Unpack[RuleFlags],
) -> Result:
    """Solve a hand. `rules` names a preset, and `ops`, `whole` and `subsets` override it.

    It asks the first database that has these rules and holds the puzzle (`classic`, then the rest
    by name), or only `db` if that is given. Failing that, it searches for up to `timeout` seconds.

    >>> solve("A 2 3 4", all=True).solutions
    ('4*3*2*1', '(3+2+1)*4', '(4+2)*(3+1)')
    >>> solve([1, 1, 1, 1], closest=True).closest
    4
    """
    dealt = parse_cards(cards)
    chosen = None if db is None else _lookup(locate(db))
    base = chosen.store.spec if chosen and rules is None else rules
    game, goal = rules_and_target(base, target=target, **flags)
    question = Question(game.hand(dealt), goal, game, all, forms, closest, Clock(timeout))
    if chosen:
        require_rules_of(chosen.store, game)
        return answer(question, chosen)
    notes = []
    for folder in database_folders():
        try:
            if result := _stored(question, _lookup(folder)):
                break
        except DatabaseError as error:
            notes.append(f"Passed over a database: {error}")
    else:
        result = _live(question)
    return replace(_with_closest(question, result), notes=tuple(notes))


def answer(question: Question, lookup: Lookup) -> Result:
    """From one database, or else live."""
    return _with_closest(question, _stored(question, lookup) or _live(question))


def _lookup(folder: Path) -> Lookup:
    """Kept open between calls, until the database is rebuilt or the process forks."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return Lookup(Store(folder))
    return _kept_lookup(folder, status.st_ino, status.st_mtime_ns, os.getpid())


@lru_cache(maxsize=32)
def _kept_lookup(folder: Path, *_version: int) -> Lookup:
    return Lookup(Store(folder))


def _stored(question: Question, lookup: Lookup) -> Result | None:
    hand, target, spec = question.hand, question.target, lookup.store.spec
    if question.forms or spec.rules != question.rules or (question.all and spec.solutions != "all"):
        return None
    if (stored := lookup.puzzle(hand, target)) is None:
        return None
    listed = lookup.solutions(hand, target, stored.n_solutions or 0) if question.all else None
    return Result(
        cards=hand,
        target=target,
        solvable=stored.solution is not None,
        solution=stored.solution,
        source=lookup.store.name,
        solutions=None if listed is None else tuple(listed),
        n_solutions=stored.n_solutions,
        difficulty=stored.difficulty,
    )


def _live(question: Question) -> Result:
    from make24_engine import solve

    puzzle = question.hand, question.target, question.rules, question.clock
    listing = question.all or question.forms
    small = len(question.hand) <= _ALWAYS_LISTED_CARDS and not question.rules.signed
    result = Result(cards=question.hand, target=question.target, solvable=None)
    try:
        if not small:
            found = solve.one_solution(*puzzle)
            result = replace(result, solvable=bool(found), solution=found)
        if small or listing:
            distinct, score = (
                ([], None) if result.solvable is False else solve.distinct_solutions(*puzzle)
            )
            shown = solve.all_forms(*puzzle) if question.forms and distinct else distinct
            result = replace(
                result,
                solvable=bool(distinct),
                solution=next(iter(distinct), None),
                solutions=tuple(shown) if listing else None,
                n_solutions=len(distinct),
                difficulty=score,
            )
    except TimeLimitError:
        return replace(result, timed_out=True)
    return result


def _with_closest(question: Question, result: Result) -> Result:
    if not question.closest or result.solvable is None:
        return result
    if result.solvable:
        return replace(result, closest=result.target, closest_solution=result.solution)
    from make24_engine.solve import closest

    try:
        found = closest(question.hand, question.target, question.rules, question.clock)
    except TimeLimitError:
        return replace(result, timed_out=True)
    return replace(result, closest=found[0], closest_solution=found[1]) if found else result
