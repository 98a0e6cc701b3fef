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
from make24_engine.kernels.jit import FIRST_ROOM, NotCompiledError, OutOfRoomError, cached_only
from make24_engine.kernels.loose import new_own_sub_hands, new_own_tables, solve_loose
from make24_engine.kernels.nodes import new_outline
from make24_engine.kernels.one import OneWork
from make24_engine.kernels.output import new_puzzle_columns
from make24_engine.progress import Progress

_LONGEST = 64  # Cards that multiply to under 2^52 have 24 digits at most, and 21 signs between.


def batch_size(cards: int) -> int:
    """So many hands take well under a second, so that Ctrl-C is heard."""
    return int(min(10 ** (8 - cards), 10_000))


def kernel_solutions(puzzles: Sequence[tuple[Hand, int]], rules: Rules) -> list[str | None]:
    """A solution or None for each puzzle. Their hands are of one size."""
    cards = chain.from_iterable(hand for hand, _ in puzzles)
    hands = np.fromiter(cards, np.int64).reshape(len(puzzles), -1)
    targets = np.array([target for _, target in puzzles], np.int64)
    arithmetic = new_arithmetic(rules, every=False, negative_targets=bool(targets.min() < 0))
    sub_hands, sweep = new_own_sub_hands(hands.shape[1]), new_sweep(targets[:1], active=False)
    out, room = new_puzzle_columns(len(puzzles), _LONGEST), FIRST_ROOM
    while True:
        work = OneWork(sub_hands, sweep, new_search(room), new_outline())
        try:
            solve_loose(new_own_tables(), arithmetic, hands, targets, new_filling(), work, out)
            break
        except OutOfRoomError:
            room *= 4
    text = out.text[: out.offsets[-1]].tobytes().decode()
    return [text[start:end] or None for start, end in pairwise(out.offsets.tolist())]


def load_loose_kernel(progress: Progress) -> None:
    try:
        with cached_only():
            kernel_solutions([((1,), 1)], Rules())
    except NotCompiledError:
        progress.say("Compiling the solver for large files. This happens only once.")
        kernel_solutions([((1,), 1)], Rules())
