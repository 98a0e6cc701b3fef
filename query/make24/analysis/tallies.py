"""The statistics that take the engine: rescues, the distances of misses, and shapes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from make24.analysis.statistics import Stats, Tally
from make24.solving.why import CLOSEST, Inquiry, Why, loosenings
from make24.storage.session import Session
from make24_engine.game.clock import Clock
from make24_engine.game.shapes import shape
from make24_engine.progress import Progress
from make24_engine.solve import Puzzle, has_kernels
from make24_engine.spec import Spec, deck_of

NOTHING = "nothing"
"""Stands among the loosenings, for the puzzles that none of them rescues."""
NO_NUMBER = "no whole number"
"""Stands among the distances, for the hands that make none."""

_EXACT_DISTANCES = 10
_MOST_SHAPES = 50
_PUZZLES_AT_ONCE = 100


class Limits(NamedTuple):
    """How much is looked at, however large the database is."""

    puzzles: int
    solutions: int
    seconds: float
    """For all the searches. The sample is so small that only a freak reaches this."""

    @classmethod
    def of(cls, spec: Spec, *, effort: int = 1) -> "Limits":
        """An effort of 1 is about a second's work."""
        puzzles = 500 if spec.size <= 4 else 100
        if spec.rules.wider_operators:
            puzzles //= 5
        if not has_kernels():
            puzzles //= 20
        return cls(effort * puzzles, effort * 5000, effort * 5)


class Survey(NamedTuple):
    """The puzzles to count: those of one target or of all, and a sample of them or every one."""

    session: Session
    spec: Spec
    target: int | None
    limits: Limits | None
    timeout: float | None
    """For each search, where there are no limits."""
    progress: Progress


def with_tallies(stats: Stats, survey: Survey) -> Stats:
    rescues, misses = _rescues_and_misses(survey, stats.puzzles - stats.solvable)
    solutions = stats.solvable if stats.solutions is None else stats.solutions
    shapes = None if survey.spec.solutions == "none" else _shapes(survey, solutions)
    return replace(stats, rescues=rescues, misses=misses, shapes=shapes)


def _rescues_and_misses(survey: Survey, total: int) -> tuple[Tally, Tally]:
    rescued = Counter({each.word: 0 for each in loosenings(survey.spec.rules)})
    undecided: Counter[str] = Counter()
    distances: Counter[int] = Counter()
    examined = beyond_rescue = numberless = 0
    with survey.progress.if_long(None if survey.limits else total, "puzzles") as show:
        for (hand, target), why in _explained(survey):
            survey.session.stores["main"].check_closest(hand, target, why.closest)
            examined += 1
            undecided.update(why.undecided)
            if why.rescued_by is None:
                undecided[NOTHING] += 1
            elif why.rescued_by:
                rescued.update(why.rescued_by)
            else:
                beyond_rescue += 1
            if why.closest is not None:
                distances[_bin_of(abs(why.closest - target))] += 1
            elif CLOSEST not in why.undecided:
                numberless += 1
            if survey.limits is None:
                show(examined)
    misses = {_bin_name(highest): count for highest, count in sorted(distances.items())}
    if numberless:
        misses[NO_NUMBER] = numberless
    unmeasured = {CLOSEST: undecided.pop(CLOSEST)} if CLOSEST in undecided else {}
    rescues = dict(rescued.most_common()) | {NOTHING: beyond_rescue}
    return (
        Tally(examined=examined, total=total, counts=rescues, undecided=dict(undecided)),
        Tally(examined=examined, total=total, counts=misses, undecided=unmeasured),
    )


def _explained(survey: Survey) -> Iterator[tuple[Puzzle, Why]]:
    """A sample comes in a random order, so it is still one if time cuts it short."""
    spec, limits = survey.spec, survey.limits
    query = f"SELECT hand_id, target FROM puzzles WHERE NOT solvable AND {_chosen(survey)}"
    if limits:
        query += _sampled("hand_id, target", limits.puzzles)
    _, rows = survey.session.rows(query)
    deck, clock = deck_of(spec), Clock(limits.seconds if limits else None)
    while not clock.has_run_out and (batch := list(islice(rows, _PUZZLES_AT_ONCE))):
        puzzles = [(deck.hand(hand_id), target) for hand_id, target in batch]
        inquiry = Inquiry(puzzles, spec.rules, stock={})
        if limits:
            inquiry.search_all(clock)
        else:
            inquiry.search_each(survey.timeout, spec)
        yield from ((puzzle, inquiry.why([puzzle])) for puzzle in puzzles)


def _bin_of(distance: int) -> int:
    """The highest distance in its bin.

    >>> [_bin_name(_bin_of(distance)) for distance in (1, 10, 11, 100, 101)]
    ['1', '10', '11..100', '11..100', '101..1000']
    """
    return distance if distance <= _EXACT_DISTANCES else int(10 ** len(str(distance - 1)))


def _bin_name(highest: int) -> str:
    return str(highest) if highest <= _EXACT_DISTANCES else f"{highest // 10 + 1}..{highest}"


def _shapes(survey: Survey, total: int) -> Tally:
    if survey.spec.solutions == "all":
        query, key = "SELECT expression FROM solutions WHERE", "hand_id, target, rank"
    else:
        query, key = "SELECT solution FROM puzzles WHERE solvable AND", "hand_id, target"
    query += f" {_chosen(survey)}"
    if survey.limits:
        query += _sampled(key, survey.limits.solutions)
    shapes = Counter(shape(text) for (text,) in survey.session.rows(query)[1])
    commonest = sorted(shapes.items(), key=lambda item: (-item[1], item[0]))[:_MOST_SHAPES]
    return Tally(examined=shapes.total(), total=total, counts=dict(commonest), undecided={})


def _chosen(survey: Survey) -> str:
    return "true" if survey.target is None else f"target = {survey.target:d}"


def _sampled(key: str, count: int) -> str:
    """The same rows each time. The outer hash mixes what the inner one has only combined."""
    return f" ORDER BY hash(hash({key})) LIMIT {count}"
