"""Calls the kernel for puzzles that belong to no spec."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules
from make24_engine.kernels.backward import new_search
from make24_engine.kernels.filling import new_filling
from make24_engine.kernels.forms import new_arithmetic
from make24_engine.kernels.forward import new_sweep
from make24_engine.kernels.jit import NotCompiledError, OutOfRoomError, cached_only
from make24_engine.kernels.loose import new_own_sub_hands, new_own_tables, solve_loose
from make24_engine.kernels.nodes import new_outline
from make24_engine.kernels.one import OneWork
from make24_engine.kernels.output import new_puzzle_columns
from make24_engine.progress import Progress

_LONGEST = 64  # Cards that multiply to under 2^52 have 24 digits at most, and 21 signs between.


class LooseKernel:
    """Solves hands of one size, at most `batch` at a time so that Ctrl-C is heard."""

    def __init__(self, rules: Rules, size: int) -> None:
        self.batch = min(10 ** (8 - size), 10_000)
        self._rules, self._tables, self._filling = rules, new_own_tables(), new_filling()
        sweep = new_sweep(np.zeros(1, np.int64), active=False)
        self._work = OneWork(new_own_sub_hands(size), sweep, new_search(2**15), new_outline())
        self._out = new_puzzle_columns(self.batch, _LONGEST)

    def solutions(self, puzzles: Sequence[tuple[Hand, int]]) -> list[str | None]:
        cards = chain.from_iterable(hand for hand, _ in puzzles)
        hands = np.fromiter(cards, np.int64).reshape(len(puzzles), -1)
        targets = np.array([target for _, target in puzzles], np.int64)
        steps = new_arithmetic(self._rules, every=False, negative_targets=bool(targets.min() < 0))
        while True:
            try:
                solve_loose(
                    self._tables, steps, hands, targets, self._filling, self._work, self._out
                )
                break
            except OutOfRoomError:
                self._work = self._work._replace(
                    search=new_search(4 * len(self._work.search.goals))
                )
        offsets = self._out.offsets[: len(puzzles) + 1].tolist()
        text = self._out.text[: offsets[-1]].tobytes().decode()
        return [text[start:end] or None for start, end in pairwise(offsets)]


def load_loose_kernel(progress: Progress) -> None:
    kernel = LooseKernel(Rules(), 1)
    try:
        with cached_only():
            kernel.solutions([((1,), 1)])
    except NotCompiledError:
        progress.say("Compiling the solver for large files. This happens only once.")
        kernel.solutions([((1,), 1)])
