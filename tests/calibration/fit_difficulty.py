"""Fit the difficulty formula to people's results, and measure it on hands that it has not seen.

    python tests/calibration/fit_difficulty.py 24.csv

The file is 24.csv from princeton-nlp/tree-of-thought-llm. Only its odd ranks are fitted; any even
ranks are one more test. Copy the printed weights and bounds to `make24_engine.game.difficulty`.
"""

import argparse
import csv
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore[import-untyped]
from scipy.stats import norm, rankdata, spearmanr  # type: ignore[import-untyped]

from make24_engine.game.cards import Hand, parse_hand
from make24_engine.game.difficulty import PuzzleTerms, StepTerms, puzzle_terms, solution_terms
from make24_engine.game.rules import Rules
from make24_engine.game.solver import Solver

Floats: TypeAlias = NDArray[np.float64]

SEED = 2024
FOLDS = 10
N_STEP_WEIGHTS = len(StepTerms._fields)
N_WEIGHTS = N_STEP_WEIGHTS + len(PuzzleTerms._fields)
EFFORT = PuzzleTerms._fields.index("effort")

_SOLVER = Solver(Rules())


class Result(NamedTuple):
    """How people did on one hand."""

    rank: int
    hand: Hand
    failure_rate: float
    seconds: float


class Agreement(NamedTuple):
    """Spearman correlations of the score with people's results."""

    failure_rate: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.failure_rate:.3f} with failure rate, {self.seconds:.3f} with time (AMT)"


class Formula:
    """The formula for many classic hands at once, with its weights left open."""

    def __init__(self, hands: Sequence[Hand]) -> None:
        counts = [len(solution_rows(hand)) for hand in hands]
        self._starts = np.cumsum(counts) - counts
        self._solutions = np.array([row for hand in hands for row in solution_rows(hand)])
        self._puzzles = np.array([puzzle_terms(hand, 0) for hand in hands], dtype=float)

    def points(self, weights: Floats) -> Floats:
        """Each hand's weighted sum, before it is squashed into a score."""
        costs = self._solutions @ weights[:N_STEP_WEIGHTS]
        self._puzzles[:, EFFORT] = -np.logaddexp.reduceat(-costs, self._starts)
        return np.asarray(self._puzzles @ weights[N_STEP_WEIGHTS:])

    def scores(self, weights: Floats) -> Floats:
        return np.asarray(100 / (1 + np.exp(-self.points(weights)))).round(1)


@cache
def solution_rows(hand: Hand) -> list[Floats]:
    """For each distinct solution, its terms summed over its steps."""
    return [np.sum(solution_terms(each), axis=0) for each in _SOLVER.distinct(hand, 24)]


def read_results(path: Path) -> list[Result]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return sorted(
            Result(
                rank=int(row["Rank"]),
                hand=parse_hand(row["Puzzles"]),
                failure_rate=1 - float(row["Solved rate"].rstrip("%")) / 100,
                seconds=float(row["AMT (s)"]),
            )
            for row in csv.DictReader(file)
        )


def fit(results: Sequence[Result]) -> Floats:
    """The weights, by least squares on the mean normal score of failure rate and time."""
    ranks = rankdata([(each.failure_rate, each.seconds) for each in results], axis=0)
    goal = norm.ppf(ranks / (len(results) + 1)).mean(axis=1)
    formula = Formula([each.hand for each in results])
    best = least_squares(lambda weights: formula.points(weights) - goal, np.full(N_WEIGHTS, 0.5))
    weights: Floats = np.round(best.x, 2)
    return weights


def predict(weights: Floats, results: Sequence[Result]) -> Floats:
    return Formula([each.hand for each in results]).scores(weights)


def agreement(scores: Floats, results: Sequence[Result]) -> Agreement:
    return Agreement(
        failure_rate=spearmanr(scores, [each.failure_rate for each in results]).statistic,
        seconds=spearmanr(scores, [each.seconds for each in results]).statistic,
    )


def shuffled(results: Sequence[Result]) -> list[Result]:
    return [results[i] for i in np.random.default_rng(SEED).permutation(len(results))]


def cross_validated(results: Sequence[Result]) -> Agreement:
    """Each hand is scored by weights fitted on the other folds."""
    results = shuffled(results)
    scores = np.empty(len(results))
    for fold in range(FOLDS):
        others = [each for i, each in enumerate(results) if i % FOLDS != fold]
        scores[fold::FOLDS] = predict(fit(others), results[fold::FOLDS])
    return agreement(scores, results)


def held_out(results: Sequence[Result]) -> Agreement:
    """On the quarter of the hands that had no part in choosing the terms, fitted on the rest."""
    results, quarter = shuffled(results), len(results) // 4
    unseen, seen = results[:quarter], results[quarter:]
    return agreement(predict(fit(seen), unseen), unseen)


def level_bounds(weights: Floats) -> tuple[float, float]:
    """The scores that come nearest to cutting the classic game into thirds. Many hands tie."""
    hands = [hand for hand in combinations_with_replacement(range(1, 14), 4) if solution_rows(hand)]
    scores, below = np.unique(np.sort(Formula(hands).scores(weights)), return_index=True)
    medium, hard = (scores[np.abs(below - len(hands) * k / 3).argmin()] for k in (1, 2))
    return float(medium), float(hard)


def named(weights: Floats) -> tuple[StepTerms, PuzzleTerms]:
    values = weights.tolist()
    return StepTerms(*values[:N_STEP_WEIGHTS]), PuzzleTerms(*values[N_STEP_WEIGHTS:])


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit and measure the difficulty formula.")
    parser.add_argument("csv", type=Path, help="24.csv from princeton-nlp/tree-of-thought-llm")
    path = parser.parse_args().csv
    try:
        results = read_results(path)
    except (OSError, KeyError, ValueError) as error:
        parser.error(f"cannot read {path} as 24.csv: {error!r}")
    odd = [each for each in results if each.rank % 2 == 1]
    even = [each for each in results if each.rank % 2 == 0]

    weights = fit(odd)
    step_weights, puzzle_weights = named(weights)
    print(f"STEP_WEIGHTS = {step_weights}")
    print(f"PUZZLE_WEIGHTS = {puzzle_weights}")
    print(f"LEVEL_BOUNDS = {level_bounds(weights)}")
    print(f"{FOLDS}-fold cross-validation, {len(odd)} hands: {cross_validated(odd)}")
    print(f"Held-out quarter, {len(odd) // 4} hands: {held_out(odd)}")
    if even:
        print(f"Even ranks, {len(even)} hands: {agreement(predict(weights, even), even)}")


if __name__ == "__main__":
    main()
