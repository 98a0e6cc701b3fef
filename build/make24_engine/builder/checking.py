"""A build checks a sample of each shard's rows before it writes them, by the second method."""

from collections.abc import Iterator
from contextlib import suppress
from time import process_time

import numpy as np

from make24_engine.columns import NumPyArray
from make24_engine.errors import SelfCheckError, TimeLimitError
from make24_engine.game.clock import Clock
from make24_engine.verifier.claims import Claims
from make24_engine.verifier.referee import Problem, Referee
from make24_engine.verifier.screen import screen_solutions, screen_verdicts

_SHARE_OF_TIME = 0.015
_SECONDS_A_BUILD, _SECONDS_A_BARE_BUILD = 0.04, 0.015
"""On top of that share, so that a small build is checked closely too. Less for verdicts alone,
where even a large build is soon over."""
_WORTH_STARTING_SECONDS = 0.01
_STEPS_A_SECOND = 40_000_000
_SECOND_CHANCE = 3
_MOST_SAMPLED = 2**12
_GOLDEN_RATIO = 0.6180339887


class SelfCheck:
    """For one shard. Solving earns it time, which it spends now and then, and on the last batch."""

    def __init__(self, hands: int, hands_in_build: int) -> None:
        self._hands_left, self._hands_in_build = hands, hands_in_build
        self._earned, self._since = 0.0, process_time()

    def check(self, claims: Claims) -> None:
        """Raise if a sampled row of the next batch is wrong."""
        self._hands_left -= len(claims.cards)
        self._earned += _SHARE_OF_TIME * (process_time() - self._since)
        extra = _SECONDS_A_BARE_BUILD if claims.is_bare else _SECONDS_A_BUILD
        self._earned += extra * len(claims.cards) / self._hands_in_build
        if self._earned >= _WORTH_STARTING_SECONDS or self._hands_left == 0:
            if problem := next(_problems(claims, self._earned), None):
                raise SelfCheckError(
                    f"The build checked its rows, and found a wrong one. {problem.text}. This is "
                    "a fault in make24: please report it. Any database that was there is as it was."
                )
            self._earned = 0.0
        self._since = process_time()


def _problems(claims: Claims, seconds: float) -> Iterator[Problem]:
    """A "no" takes far longer to prove than a solution to work out, so it gets most of the time.

    A "yes" with no solution takes a search too, so it gets half.
    """
    steps = int(seconds * _STEPS_A_SECOND)
    for_yes = steps // 2 if claims.is_bare else steps // 4
    solutions = screen_solutions(claims, _spread(claims.solvable_rows()), for_yes)
    for_no = steps - for_yes + max(solutions.steps_left, 0)
    verdicts = screen_verdicts(claims, _spread(claims.denied_rows()), for_no)
    if solutions.sought:
        # A false "yes" takes the longest search, so the one that was cut short is the likeliest.
        finished = screen_solutions(claims, np.array(solutions.sought), _SECOND_CHANCE * steps)
        solutions.suspect.extend(finished.suspect)
    referee = Referee(claims)
    for row in verdicts.suspect:
        yield from referee.verdict_problems(row)
    for row in solutions.suspect:
        yield from referee.solution_problems(row)
    with suppress(TimeLimitError):
        referee = Referee(claims, clock=Clock(seconds / 4))
        for row in solutions.untried:
            yield from referee.solution_problems(row)
    with suppress(TimeLimitError):
        referee = Referee(claims, clock=Clock(seconds * 3 / 4))
        for row in verdicts.untried:
            yield from referee.verdict_problems(row)


def _spread(rows: NumPyArray) -> NumPyArray:
    """Some of the rows, in an order whose every beginning is spread evenly over them all."""
    places = np.arange(1, min(len(rows), _MOST_SAMPLED) + 1) * _GOLDEN_RATIO % 1
    if len(rows) <= _MOST_SAMPLED:
        return rows[np.argsort(np.argsort(places))]
    return rows[(places * len(rows)).astype(np.int64)]
