"""The common questions, as SQL over the views."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from textwrap import dedent, indent

from make24.storage.session import Session
from make24_engine.errors import InputError, QueryError
from make24_engine.game.cards import Cards, parse_hand, parse_integer
from make24_engine.spec import Spec, target_index


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """The puzzles of one target, of the hands that hold one card, or of one pattern."""

    key: int | str
    hands: int
    puzzles: int
    solvable: int
    solvable_share: float
    deal_share: float
    solutions: int | None
    one_solution: int | None
    needs_fraction: int | None


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Counts among some unsolvable puzzles or some solutions: all of them, or a random sample."""

    examined: int
    total: int
    """How many there are. If more than were `examined`, the counts are those of the sample."""
    counts: Mapping[str, int]
    undecided: Mapping[str, int]
    """For each question on which time or memory ran out, how often. Those are in no count."""

    @property
    def is_sample(self) -> bool:
        return self.examined < self.total


@dataclass(frozen=True, kw_only=True)
class Stats:
    """A database in numbers. Those that take `--solutions all` are None without it."""

    hands: int
    puzzles: int
    solvable: int
    solvable_share: float
    """Of the puzzles, from 0 to 1."""
    deal_share: float
    """Likewise, with each hand counted as often as it is dealt."""
    solutions: int | None
    one_solution: int | None
    """The puzzles that have just one distinct solution."""
    needs_fraction: int | None
    """The puzzles whose every solution has a fractional step. None with verdicts alone."""
    solution_counts: Mapping[int, int] | None
    """How many puzzles have each number of distinct solutions."""
    breakdown: tuple[Breakdown, ...] = ()
    """With `by`, the same numbers for each target, card or pattern."""
    rescues: Tally | None = None
    """The unsolvable puzzles that each single loosening rescues, and those that `nothing` does."""
    misses: Tally | None = None
    """The unsolvable puzzles, by the distance from their target to their `closest`."""
    shapes: Tally | None = None
    """The stored solutions that have each of the 50 commonest shapes, if any are stored."""


_TOTALS = """\
count(*) AS puzzles,
count(*) FILTER (solvable) AS solvable,
avg(solvable::INT) AS solvable_share,
sum(deals * solvable::INT) / sum(deals) AS deal_share,
sum(n_solutions) AS solutions,
sum((n_solutions = 1)::INT) AS one_solution,
{fractions} AS needs_fraction"""

# Adding up each hand first keeps a hand's cards out of the pass over all the puzzles.
_ADDED_UP_HANDS = """\
WITH totals AS (
    SELECT hand_id,
        count(*) AS puzzles,
        count(*) FILTER (solvable) AS solvable,
        sum(n_solutions) AS solutions,
        sum((n_solutions = 1)::INT) AS one_solution,
        {fractions} AS needs_fraction
    FROM puzzles{where}
    GROUP BY hand_id
), by_hand AS (
    FROM totals JOIN hands USING (hand_id)
)"""
# With one puzzle a hand there is nothing to add up, and so nothing to keep in memory.
_SINGLE_HANDS = """\
WITH by_hand AS (
    SELECT cards, deals,
        1 AS puzzles,
        solvable::INT AS solvable,
        n_solutions AS solutions,
        (n_solutions = 1)::INT AS one_solution,
        {fractions} AS needs_fraction
    FROM puzzles{where}
)"""
_BY_KEY = """\
{by_hand}, keyed AS (
{keyed}
    FROM by_hand
)
SELECT {key},
    count(*) AS hands,
    sum(puzzles) AS puzzles,
    sum(solvable) AS solvable,
    sum(solvable) / sum(puzzles) AS solvable_share,
    sum(deals::HUGEINT * solvable) / sum(deals::HUGEINT * puzzles) AS deal_share,
    sum(solutions) AS solutions,
    sum(one_solution) AS one_solution,
    sum(needs_fraction) AS needs_fraction
FROM keyed
GROUP BY {group}
ORDER BY {group}"""

_CARDS = "    SELECT *, unnest(list_distinct(cards)) AS card"
_REPEATS = """\
    SELECT *, list_reverse_sort([
        copies FOR copies IN [
            len(list_filter(cards, lambda other: other = card)) FOR card IN list_distinct(cards)
        ] IF copies > 1
    ]) AS repeats"""

_NUMBER_WORDS = dict(
    enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
)


def stats(session: Session, spec: Spec, *, by: str | None, target: int | None) -> Stats:
    breakdown = []
    if by:
        for group in session.records(stats_sql(spec, by=by, target=target)):
            key = group.pop(by)
            breakdown.append(Breakdown(key=key, **group))
    (totals,) = session.records(stats_sql(spec, target=target))
    totals.setdefault("solution_counts", None)
    return Stats(**totals, breakdown=tuple(breakdown))


def stats_sql(spec: Spec, *, by: str | None = None, target: int | None = None) -> str:
    """The query for the totals or, with `by`, for the breakdown."""
    where = "" if target is None else f" WHERE target = {_known_target(spec, target)}"
    # Where it is not stored, a count of 0 would be false.
    is_stored = spec.solutions != "none"
    fractions = "count(*) FILTER (needs_fraction)" if is_stored else "NULL::BIGINT"
    totals = indent(_TOTALS.format(fractions=fractions), "    ")
    if by is None:
        if spec.solutions == "all":
            totals += ",\n    histogram(n_solutions) AS solution_counts"
        return f"SELECT (SELECT count(*) FROM hands) AS hands,\n{totals}\nFROM puzzles{where}"
    if by == "target":
        return (
            f"SELECT target,\n    count(*) AS hands,\n{totals}\nFROM puzzles{where}\n"
            "GROUP BY target\nORDER BY target"
        )
    if len(spec.target_values) > 1:
        by_hand = _ADDED_UP_HANDS.format(where=where, fractions=fractions)
    else:
        fraction = "(needs_fraction IS TRUE)::INT" if is_stored else "NULL::INT"
        by_hand = _SINGLE_HANDS.format(where=where, fractions=fraction)
    if by == "card":
        return _BY_KEY.format(by_hand=by_hand, keyed=_CARDS, key="card", group="card")
    if by == "pattern":
        cases = "".join(
            f"\n        WHEN {list(repeats)} THEN '{_pattern_name(repeats)}'"
            for repeats in sorted(_repeat_patterns(spec.size, spec.size))
        )
        key = f"CASE repeats{cases}\n    END AS pattern"
        return _BY_KEY.format(by_hand=by_hand, keyed=_REPEATS, key=key, group="repeats")
    raise InputError(f"--by takes target, card or pattern, not {by!r}.")


def unsolvable_sql(
    spec: Spec, *, target: int | None = None, containing: Cards | int | None = None
) -> str:
    """With several targets, `nearest` is the closest that the hand makes; in a tie, the lower.

    It is for a session that `scans`, in which the rows of one target need no sorting.
    """
    holds = []
    if containing is not None:
        cards = containing if isinstance(containing, Iterable) else [containing]
        try:
            wanted = Counter(parse_hand(cards))
        except InputError as error:
            raise InputError(f"--containing: {error}") from None
        holds = [
            f"len(list_filter(cards, lambda card: card = {card})) >= {count}"
            for card, count in wanted.items()
        ]
    chosen = ["NOT solvable"]
    if target is not None:
        chosen.append(f"target = {_known_target(spec, target)}")
    if len(spec.target_values) == 1:
        return f"SELECT hand, target, deals FROM puzzles WHERE {' AND '.join(chosen + holds)}"
    return dedent(f"""\
        WITH neighbours AS (
            SELECT hand_id, target, solvable,
                max(target) FILTER (solvable) OVER (
                    PARTITION BY hand_id ORDER BY target ROWS UNBOUNDED PRECEDING
                ) AS below,
                min(target) FILTER (solvable) OVER (
                    PARTITION BY hand_id ORDER BY target
                    ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
                ) AS above
            FROM puzzles
            WHERE hand_id IN (SELECT hand_id FROM puzzles WHERE {" AND ".join(chosen + holds)})
        )
        SELECT hand, target, deals,
            if(above - target < target - below, above, coalesce(below, above)) AS nearest
        FROM neighbours JOIN hands USING (hand_id)
        WHERE {" AND ".join(chosen)}
        ORDER BY hand_id, target""")


def _known_target(spec: Spec, target: int) -> int:
    number = parse_integer(target)
    if target_index(spec, number) is None:
        raise QueryError(
            f"This database does not have the target {number}: its targets are "
            f"{spec.targets[:60]}. Build one that does: "
            f"make24 build {replace(spec, targets=str(number))}"
        )
    return number


def _repeat_patterns(cards: int, most: int) -> Iterator[tuple[int, ...]]:
    """Each way for a hand to repeat cards, as the sizes of its groups, largest first."""
    yield ()
    for size in range(2, min(cards, most) + 1):
        yield from ((size, *rest) for rest in _repeat_patterns(cards - size, size))


def _pattern_name(repeats: tuple[int, ...]) -> str:
    """
    >>> [_pattern_name(repeats) for repeats in [(), (2, 2), (3, 2), (3, 3)]]
    ['all different', 'two pairs', 'three of a kind and a pair', 'three of a kind twice']
    """
    names = []
    for size, times in Counter(repeats).items():
        if size == 2:
            names.append("a pair" if times == 1 else f"{_NUMBER_WORDS[times]} pairs")
        elif times == 1:
            names.append(f"{_NUMBER_WORDS[size]} of a kind")
        else:
            often = "twice" if times == 2 else f"{_NUMBER_WORDS[times]} times"
            names.append(f"{_NUMBER_WORDS[size]} of a kind {often}")
    return " and ".join(names) or "all different"
