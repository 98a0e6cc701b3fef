"""The numbers behind the report. SQL bins or caps each, so none grows with the database."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from make24.exporting.conditions import LEVEL_CONDITIONS
from make24.pages.puzzles import ShownPuzzle, stored_puzzles
from make24.storage.session import Session
from make24.storage.store import Store
from make24_engine.spec import Spec, deck_of

DIFFICULTY_BIN = 2.5

_MOST_TARGET_BINS = 1000
_MOST_CARD_BINS = 100
_MOST_COUNT_BINS = 60
_MOST_HANDS = 500
_MOST_ROWS = 20

_BY_TARGET = "SELECT target, avg(solvable::INT) AS share FROM puzzles GROUP BY target"

# A hand counts once for each pair of values: of equal cards, sorted, only the first are paired.
_BY_PAIR = """
WITH by_hand AS (
    SELECT hand_id, avg(solvable::INT) AS share FROM puzzles GROUP BY hand_id
), by_pair AS (
    SELECT cards[i] AS low, cards[j] AS high, sum(share) AS solved, count(*) AS hands
    FROM by_hand JOIN (SELECT hand_id, list_sort(cards) AS cards FROM hands) USING (hand_id),
        (VALUES {places}) AS places(i, j)
    WHERE (i = 1 OR cards[i - 1] < cards[i]) AND (j = i + 1 OR cards[j - 1] < cards[j])
    GROUP BY low, high
)
SELECT lows.bin, highs.bin, sum(solved) / sum(hands)
FROM by_pair
ASOF JOIN {bins} AS lows ON low >= lows.start
ASOF JOIN {bins} AS highs ON high >= highs.start
GROUP BY ALL
ORDER BY ALL"""


class Bins(NamedTuple):
    """Ascending numbers, taken `width` at a time."""

    starts: Sequence[int]
    width: int

    @classmethod
    def of(cls, numbers: Sequence[int], *, most: int) -> "Bins":
        """
        >>> Bins.of([1, 2, 3, 25, 50], most=3)
        Bins(starts=[1, 3, 50], width=2)
        """
        width = math.ceil(len(numbers) / most)
        return cls(numbers[::width], width)

    @property
    def sql(self) -> str:
        rows = ", ".join(f"({index}, {start}::BIGINT)" for index, start in enumerate(self.starts))
        return f"(FROM (VALUES {rows}) AS bins(bin, start))"


class Series(NamedTuple):
    bins: Bins
    heights: list[float]


class PairShares(NamedTuple):
    bins: Bins
    shares: dict[tuple[int, int], float]
    """By the bins of the lower and the higher card. A pair that no hand holds is absent."""


class Difficulties(NamedTuple):
    puzzles: dict[int, int]
    """By bins of `DIFFICULTY_BIN` points, numbered from 0."""
    levels: dict[str, int]


class TargetShare(NamedTuple):
    target: int
    share: float


class Misses(NamedTuple):
    hand: str
    targets: int
    first: int


def target_shares(session: Session, spec: Spec) -> Series:
    bins = Bins.of(spec.target_values, most=_MOST_TARGET_BINS)
    return _series(session, bins, f"({_BY_TARGET})", "target", "avg(share)")


def best_and_worst_targets(session: Session) -> list[TargetShare]:
    _, rows = session.rows(
        f"WITH by_target AS ({_BY_TARGET}) "
        "FROM ((FROM by_target ORDER BY share DESC, target LIMIT 1) "
        "UNION ALL (FROM by_target ORDER BY share, target LIMIT 1)) ORDER BY share DESC"
    )
    return [TargetShare(*row) for row in rows]


def pair_shares(session: Session, spec: Spec) -> PairShares:
    """The solvable share of the puzzles whose hand holds both of two cards."""
    bins = Bins.of(deck_of(spec).values, most=_MOST_CARD_BINS)
    places = ", ".join(f"({i}, {j})" for j in range(1, spec.size + 1) for i in range(1, j))
    _, rows = session.rows(_BY_PAIR.format(places=places, bins=bins.sql))
    return PairShares(bins, {(low, high): share for low, high, share in rows})


def solution_spread(session: Session, most: int) -> Series:
    """How many puzzles have from 1 to `most` distinct solutions."""
    bins = Bins.of(range(1, most + 1), most=_MOST_COUNT_BINS)
    counts = "(SELECT n_solutions, count(*) AS puzzles FROM puzzles GROUP BY n_solutions)"
    return _series(session, bins, counts, "n_solutions", "sum(puzzles)")


def difficulties(session: Session) -> Difficulties:
    levels = (f"count(*) FILTER ({test}) AS {name}" for name, test in LEVEL_CONDITIONS.items())
    (row,) = session.records(
        f"SELECT histogram(floor(least(difficulty, 99.9) / {DIFFICULTY_BIN})::INT) AS puzzles, "
        f"{', '.join(levels)} FROM puzzles WHERE solvable"
    )
    return Difficulties(row.pop("puzzles"), row)


def hardest_puzzles(session: Session, store: Store) -> list[ShownPuzzle]:
    query = (
        "SELECT cards, target FROM puzzles WHERE solvable "
        f"ORDER BY difficulty DESC, hand_id, target LIMIT {_MOST_ROWS}"
    )
    return stored_puzzles(session, store, query)


def unsolvable_hands(session: Session) -> list[str]:
    """The first of them, in a game that has one target."""
    query = f"SELECT hand FROM puzzles WHERE NOT solvable ORDER BY hand_id LIMIT {_MOST_HANDS}"
    return [hand for (hand,) in session.rows(query)[1]]


def most_misses(session: Session) -> list[Misses]:
    """The hands that miss the most targets."""
    _, rows = session.rows(f"""
        WITH worst AS (
            SELECT hand_id, count(*) AS missed, min(target) AS lowest
            FROM puzzles WHERE NOT solvable
            GROUP BY hand_id ORDER BY missed DESC, hand_id LIMIT {_MOST_ROWS}
        )
        SELECT hand, missed, lowest FROM worst JOIN hands USING (hand_id)
        ORDER BY missed DESC, hand_id""")
    return [Misses(*row) for row in rows]


def _series(session: Session, bins: Bins, source: str, column: str, height: str) -> Series:
    _, rows = session.rows(
        f"SELECT bin, {height} FROM {source} ASOF JOIN {bins.sql} ON {column} >= start GROUP BY bin"
    )
    heights = dict(rows)
    return Series(bins, [heights.get(index, 0) for index in range(len(bins.starts))])
