"""Checks what a shard says of its puzzles. The shard's shape must be known to be right."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from make24_engine.game.cards import LISTABLE_CARDS
from make24_engine.verifier.claims import Claims
from make24_engine.verifier.referee import Problem, Referee
from make24_engine.verifier.screen import screen_solutions, screen_verdicts
from make24_engine.verifier.shape import cards_of, read
from make24_engine.verifier.shard import Fault, Shard

# With this many targets to decide, listing all that a hand makes is quicker than searching.
_MANY_TARGETS = 40
_SAMPLED_SOLUTIONS = 1000


def proof_faults(shard: Shard, rows: Sequence[int]) -> list[Fault]:
    """Work out each solution, or find one, and prove each "no", in a run of rows."""
    claims = _claims(shard)
    solvable, denied = (
        each[(each >= rows[0]) & (each <= rows[-1])]
        for each in (claims.solvable_rows(), claims.denied_rows())
    )
    solutions = screen_solutions(claims, solvable)
    verdicts = screen_verdicts(claims, denied)
    referee = Referee(claims, table_size=_table_size(claims, solutions.untried + verdicts.untried))

    def problems() -> Iterator[Problem]:
        for row in solutions.suspect + solutions.untried:
            yield from referee.solution_problems(row)
        for row in verdicts.suspect + verdicts.untried:
            yield from referee.verdict_problems(row)

    return _faults(shard, problems())


def sample_faults(shard: Shard, rows: Sequence[int]) -> list[Fault]:
    """Solve some puzzles again in Python. The long lists of a large hand are only spot-checked."""
    claims, listable = _claims(shard), shard.spec.size <= LISTABLE_CARDS
    referee = Referee(claims, table_size=_table_size(claims, rows))

    def problems() -> Iterator[Problem]:
        for row in rows:
            yield from referee.solution_problems(row, None if listable else _SAMPLED_SOLUTIONS)
            yield from referee.verdict_problems(row)
            if listable:
                yield from referee.list_problems(row, to_the_letter=shard.is_current)

    return _faults(shard, problems())


def _claims(shard: Shard) -> Claims:
    def columns(dataset: str) -> dict[str, pa.Array]:
        table = read(shard, dataset)
        return {name: table[name].combine_chunks() for name in table.column_names}

    spec = shard.spec
    return Claims(
        spec.rules,
        cards_of(read(shard, "hands"), spec.size),
        np.array(spec.target_values, np.int64),
        columns("puzzles"),
        columns("solutions") if "solutions" in shard.parts else {},
    )


def _table_size(claims: Claims, rows: Sequence[int]) -> int:
    size, chosen = claims.cards.shape[1], np.array(rows, np.int64)
    all_are_searched = claims.is_bare or claims.solutions
    searched = chosen if all_are_searched else np.intersect1d(chosen, claims.denied_rows())
    many = len(searched) > _MANY_TARGETS * len(np.unique(searched // len(claims.targets)))
    return size if many and size <= LISTABLE_CARDS else 3


def _faults(shard: Shard, problems: Iterable[Problem]) -> list[Fault]:
    """The first of each file."""
    first: dict[str, Fault] = {}
    for dataset, text in problems:
        first.setdefault(dataset, shard.fault(dataset, text))
    return list(first.values())
