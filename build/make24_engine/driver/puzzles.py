"""Puzzles that share no tables: one alone, or a batch of them."""

import threading
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from make24_engine.answers import UNDECIDED, Answer, Listing, Puzzle
from make24_engine.driver.engine import QUICK_CARDS, Engine, NumberKind
from make24_engine.driver.method import kind_for
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock, Watch
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.game.rules import Rules
from make24_engine.kernels.every import solve_every
from make24_engine.kernels.one import solve_one


def one_solution(
    hand: Hand, target: int, rules: Rules, kind: NumberKind, clock: Clock
) -> str | None:
    engine = engine_for(rules, kind, len(hand), every=False)
    engine.space.load_hand(hand, [target])
    engine.run(solve_one, clock.check)
    return engine.space.answer_texts()[0]


def distinct_solutions(
    hand: Hand, target: int, rules: Rules, kind: NumberKind, clock: Clock
) -> Listing | None:
    """None if the kernels decline the puzzle."""
    engine = engine_for(rules, kind, len(hand), every=True)
    engine.space.load_hand(hand, [target])
    engine.run(solve_every, clock.check)
    if engine.work.declined:
        return None
    solutions = engine.space.solution_texts()
    score = engine.memory.view(engine.work.answers.difficulty, 1).cast("d")[0]
    return Listing(solutions, score if solutions and len(hand) == SCORED_SIZE else None)


def first_solutions(
    puzzles: Sequence[Puzzle], rules: Rules, kind: NumberKind, timeout: float | None, watch: Watch
) -> list[Answer]:
    """For hands of one size, whose targets are all negative or none of them."""
    cards = [card for hand, _ in puzzles for card in hand]
    nums = array("q", [card.numerator for card in cards])
    dens = array("q", [card.denominator for card in cards] if kind is NumberKind.WIDE else [])
    engine = engine_for(rules, kind, len(cards) // len(puzzles), every=False)
    engine.space.load(nums, array("q", [target for _, target in puzzles]), 1, dens=dens)
    undecided = engine.solve_rows(timeout, watch)
    answers: list[Answer] = [(text is not None, text) for text in engine.space.answer_texts()]
    for row in undecided:
        answers[row] = UNDECIDED
    return answers


def quick_verdicts(hands: Sequence[Hand], target: int, rules: Rules) -> list[bool] | None:
    """For a few small hands of one size, under + - * /, and else None.

    To choose a kind of number for each would take longer than to solve it, so all are wide.
    """
    sizes = set(map(len, hands))
    if len(sizes) != 1 or (size := sizes.pop()) > QUICK_CARDS or rules.wider_operators:
        return None
    cards = list(chain.from_iterable(hands))
    nums, dens = [card.numerator for card in cards], [card.denominator for card in cards]
    largest = max(max(nums), -min(nums)) + max(dens)
    if kind_for((largest,) * size, abs(target), rules, every=True) is None:
        return None
    engine = engine_for(rules, NumberKind.WIDE, size, every=False)
    engine.space.load(array("q", nums), array("q", [target]), 1, dens=array("q", dens))
    engine.run(solve_one)
    counts = engine.memory.view(engine.work.answers.counts, len(hands)).cast("i")
    return list(map(bool, counts))


def engine_for(rules: Rules, kind: NumberKind, size: int, *, every: bool) -> Engine:
    """Engines for small hands are kept, since to make one takes longer than a puzzle does."""
    if size > QUICK_CARDS:
        return Engine(rules, kind, size, every=every)
    engine = _kept_engine(rules, kind, size, every, threading.get_ident())
    engine.work.arithmetic.below_zero = False
    return engine


@lru_cache(maxsize=32)
def _kept_engine(rules: Rules, kind: NumberKind, size: int, every: bool, _thread: int) -> Engine:
    return Engine(rules, kind, size, every=every)
