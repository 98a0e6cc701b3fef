"""One puzzle: from a database if one holds it, and else live."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Unpack

from make24.arguments import checked
from make24.files.paths import PathText
from make24.options import Setup, setup_of
from make24.solving.sources import LIVE, HeldPuzzles, Sources, chosen_store, solved_again
from make24.storage.lookup import Lookup, kept_lookup
from make24.storage.store import Store
from make24_engine.errors import MemoryLimitError, TimeLimitError
from make24_engine.game.cards import Cards, Hand, hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.difficulty import level
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.spec import deck_of

# The solvers and the working are loaded only when they are needed, so that a lookup starts quickly.
if TYPE_CHECKING:
    from make24.solving.moves import Move
    from make24.solving.why import Rescue, Swap

# Up to here, listing every solution takes no noticeable time, and gives the very simplest.
_ALWAYS_LISTED_CARDS = 5


@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer to a puzzle."""

    cards: Hand
    """Ascending, unless the rules are `ordered`."""
    target: int
    solvable: bool | None
    """None if the search ran out of time or memory."""
    solution: str | None = None
    """None too if a database has only the verdict, and time ran out on finding a solution."""
    source: str = LIVE
    """The name of the database that answered, or `live`."""
    solutions: tuple[str, ...] | None = None
    """With `all` or `forms`, simplest first. None if not asked for, or if time ran out."""
    n_solutions: int | None = None
    """How many distinct solutions there are, where that is known."""
    difficulty: float | None = None
    """From 0 to 100, for a solvable puzzle of four cards whose solutions were all found."""
    closest: int | None = None
    """With `closest` or `why`, the nearest integer that can be made: the target, if that can."""
    closest_solution: str | None = None
    timed_out: bool = False
    """Whether some of what was asked for is missing, for want of time or memory."""
    ran_out_of: Literal["time", "memory"] | None = None
    """Which of the two it was. More time is no help against a want of memory."""
    notes: tuple[str, ...] = ()
    """What was assumed, and the broken databases that were passed over."""
    reading: str | None = None
    """What `cards` takes the jokers and face cards for, like `joker = 5`."""
    moves: "tuple[Move, ...] | None" = None
    """With `moves`, each different legal next step. None if there was no time to list them."""
    rules: Rules = field(default=Rules(), repr=False, compare=False)
    rescued_by: tuple[str, ...] | None = None
    """With `why`, each single loosening of the rules that makes an unsolvable puzzle solvable."""
    swaps: "tuple[Swap, ...] | None" = None
    """Likewise, each card with a replacement. Neither is empty unless that is proved."""
    undecided: tuple[str, ...] | None = None
    """What `why` could not settle: `closest`, a loosening, or some of the `swaps`."""
    rescues: "tuple[Rescue, ...] | None" = field(default=None, repr=False)
    """Each of `rescued_by` and `swaps`, with a solution."""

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
        """A legal move to start with: a step, or a join of cards."""
        from make24_engine.game.working import arranged, first_move, move_text

        text = self.solution or self.closest_solution
        move = first_move(arranged(text, self.cards, self.rules), self.rules) if text else None
        return move_text(move) if move else None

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
    why: bool
    clock: Clock


@checked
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
    why: bool = False,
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
    >>> solve([1, 1, 1, 1], why=True).rescued_by
    ('fact',)
    """
    setup = setup_of(rules, flags, db=chosen_store(db), target=target, faces=faces)
    asked = Asked(all=all, forms=forms, closest=closest, moves=moves, why=why, clock=Clock(timeout))
    return answer(cards, setup, asked)


def answer(cards: Cards, setup: Setup, asked: Asked, lookup: Lookup | None = None) -> Result:
    """The first solvable reading wins. `lookup` is for a caller that has its database open."""
    hands, setup = setup.as_typed(cards)
    notes: list[str] = []
    sources = Sources(setup, notes)
    unsolvable: list[Result] = []
    for hand, reading in hands.items():
        puzzle = Result(
            cards=hand, target=setup.target, solvable=None, reading=reading, rules=setup.rules
        )
        result = _looked_up(puzzle, asked, sources, lookup) or _live(puzzle, asked)
        if result.solvable is not False:
            break
        unsolvable.append(result)
    else:
        if asked.why:
            result = _with_why(unsolvable, setup, asked.clock)
        else:
            result = _closest(unsolvable, asked.clock) if asked.closest else unsolvable[0]
    if (asked.closest or asked.why) and result.solvable:
        result = replace(result, closest=result.target, closest_solution=result.solution)
    if asked.moves:
        result = _with_moves(result, asked.clock)
    notes += _assumptions(result, setup)
    return replace(result, notes=(*result.notes, *notes)) if notes else result


def _assumptions(result: Result, setup: Setup) -> Iterator[str]:
    if (spec := setup.spec) is None:
        return
    if not setup.target_is_given and (
        len(result.cards) > spec.size or result.target not in spec.target_values
    ):
        yield (
            f"All {len(result.cards)} numbers are taken for cards, and the target for "
            f"{result.target}. For another target, give --target."
        )
    if setup.store:
        strays = [card for card in result.cards if card not in deck_of(spec).values]
        if strays:
            cards = hand_text(dict.fromkeys(strays))
            yield f"{setup.store.name} has no card {cards}, so this was solved live."


def _looked_up(
    puzzle: Result, asked: Asked, sources: Sources, open_lookup: Lookup | None
) -> Result | None:
    if asked.forms:
        return None  # No database stores them.
    key = puzzle.cards, puzzle.target

    def read(store: Store, _: HeldPuzzles) -> dict[tuple[Hand, int], Result]:
        if asked.all and store.spec.solutions == "one":
            return {}
        lookup = open_lookup or kept_lookup(store)
        stored = lookup.puzzle(*key)
        assert stored, "Sources asks only for what the database holds."
        if store.has_verdicts_alone:
            return {key: _with_verdict(puzzle, asked, store, solvable=stored.solvable)}
        listed = tuple(lookup.solutions(*key, stored.n_solutions or 0)) if asked.all else None
        result = replace(
            puzzle,
            solvable=stored.solvable,
            solution=stored.solution,
            source=store.name,
            solutions=listed,
            n_solutions=stored.n_solutions,
            difficulty=stored.difficulty,
        )
        if result.solvable and (renewed := solved_again(store, [key], clock=asked.clock)):
            result = replace(result, solution=renewed[key])
        return {key: result}

    return sources.answers([key], read).get(key)


def _with_verdict(puzzle: Result, asked: Asked, store: Store, *, solvable: bool) -> Result:
    """All but the verdict is found live. A "no" is searched only if more is asked of it."""
    is_searched = solvable or asked.closest or asked.why or asked.moves
    if not is_searched:
        solutions = () if asked.all else None
        return replace(
            puzzle, solvable=False, source=store.name, solutions=solutions, n_solutions=0
        )
    found = _live(puzzle, asked)
    if found.solvable not in (solvable, None):
        raise store.wrong_verdict(puzzle.cards, puzzle.target, solvable=solvable)
    return replace(found, solvable=solvable, source=store.name)


def _live(result: Result, asked: Asked) -> Result:
    from make24_engine import solve

    puzzle = result.cards, result.target, result.rules, asked.clock
    listing = asked.all or asked.forms
    if len(result.cards) > _ALWAYS_LISTED_CARDS or result.rules.signed:
        # One solution comes first, so that there is an answer even if time runs out on the list.
        try:
            found = solve.one_solution(*puzzle)
        except TimeLimitError as error:
            return _timed_out(result, error)
        result = replace(result, solvable=bool(found), solution=found)
        if not listing:
            return result
        if not found:
            return replace(result, solutions=(), n_solutions=0)
    try:
        distinct, difficulty = solve.distinct_solutions(*puzzle)
        shown = solve.all_forms(*puzzle) if asked.forms and distinct else distinct
    except TimeLimitError as error:
        return _timed_out(result, error)
    return replace(
        result,
        solvable=bool(distinct),
        solution=distinct[0] if distinct else None,
        solutions=tuple(shown) if listing else None,
        n_solutions=len(distinct),
        difficulty=difficulty,
    )


def _closest(unsolvable: Iterable[Result], clock: Clock) -> Result:
    """The reading that comes nearest, with what it makes. In a tie, the lower number wins."""
    from make24_engine.solve import closest

    def distance(result: Result) -> tuple[float, int]:
        if result.closest is None:
            return math.inf, 0
        return abs(result.closest - result.target), result.closest

    results = []
    for result in unsolvable:
        try:
            found = closest(result.cards, result.target, result.rules, clock)
        except TimeLimitError as error:
            return _timed_out(result, error)
        if found:
            result = replace(result, closest=found[0], closest_solution=found[1])
        results.append(result)
    return min(results, key=distance)


def _with_why(unsolvable: Iterable[Result], setup: Setup, clock: Clock) -> Result:
    """The reading that comes nearest, with all that rescues any reading."""
    from make24.solving.why import Inquiry, stock_of

    results = {(result.cards, result.target): result for result in unsolvable}
    puzzles = list(results)
    inquiry = Inquiry(puzzles, setup.rules, stock_of(setup.spec, setup.faces))
    lacking = inquiry.search_all(clock)
    why = inquiry.why(puzzles)
    result = replace(
        results[inquiry.nearest_reading(puzzles)],
        rescued_by=why.rescued_by,
        swaps=why.swaps,
        **why._asdict(),
    )
    if len(puzzles) > 1 and why.rescues:
        note = "A rescue may start from another reading of the cards than the one shown."
        result = replace(result, notes=(*result.notes, note))
    return _short_of(result, lacking) if lacking and why.undecided else result


def _with_moves(result: Result, clock: Clock) -> Result:
    from make24.solving.moves import moves_of

    try:
        moves = moves_of(result.cards, result.target, result.rules, clock, solvable=result.solvable)
    except TimeLimitError as error:
        return _timed_out(result, error)
    result = replace(result, moves=moves)
    if any(move.solvable is None for move in moves):
        return _short_of(result, "time" if clock.has_run_out else "memory")
    return result


def _timed_out(result: Result, error: TimeLimitError) -> Result:
    """A want of memory gets a note, which says what the limit was."""
    if isinstance(error, MemoryLimitError):
        return _short_of(replace(result, notes=(*result.notes, str(error))), "memory")
    return _short_of(result, "time")


def _short_of(result: Result, lacking: Literal["time", "memory"]) -> Result:
    """If both run out, the first to do so is the reason."""
    return replace(result, timed_out=True, ran_out_of=result.ran_out_of or lacking)
