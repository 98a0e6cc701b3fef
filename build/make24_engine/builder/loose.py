"""Solves puzzles that belong to no spec, such as the rows of a user's file."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

from make24_engine.builder.plan import fits_doubles
from make24_engine.errors import TimeLimitError
from make24_engine.game.arithmetic import is_plain
from make24_engine.game.cards import Hand
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.progress import Progress
from make24_engine.spec import MAX_SIZE

Puzzle: TypeAlias = tuple[Hand, int]
Answer: TypeAlias = tuple[bool | None, str | None]
"""Whether a puzzle is solvable, or None if time ran out, and a solution."""

# By the number of cards. Larger hands have more solutions, so the search ends no later.
_PYTHON_SECONDS = (0, 2e-5, 3e-5, 1e-4, 1e-3, 5e-3, 1e-2, 1e-2, 1e-2)
_WORTH_COMPILING_SECONDS = 5
_MOST_THREADS = 8


def first_solutions(
    puzzles: Sequence[Puzzle],
    rules: Rules,
    *,
    timeout: float | None,
    progress: Progress,
    compiled: bool | None = None,
) -> list[Answer]:
    """An answer for each puzzle, in order. The kernels take part if there is enough for them.

    The `timeout` is for each puzzle that they do not take.
    """
    by_size: dict[int, list[int]] = defaultdict(list)
    for row, (hand, target) in enumerate(() if rules.signed else puzzles):
        if len(hand) <= MAX_SIZE and fits_doubles(hand, target) and is_plain(hand, rules):
            by_size[len(hand)].append(row)
    if compiled is None:
        seconds = sum(_PYTHON_SECONDS[size] * len(rows) for size, rows in by_size.items())
        compiled = seconds > _WORTH_COMPILING_SECONDS
    answers: list[Answer | None] = [None] * len(puzzles)
    with progress.bar(len(puzzles), "puzzles", delay=1) as bar:
        for rows, texts in _compiled(puzzles, by_size, rules, progress) if compiled else ():
            for row, text in zip(rows, texts, strict=True):
                answers[row] = text is not None, text
            bar.update(len(rows))
        for row in [row for row, answer in enumerate(answers) if answer is None]:
            answers[row] = _searched(*puzzles[row], rules, timeout)
            bar.update()
    return list(filter(None, answers))


def _compiled(
    puzzles: Sequence[Puzzle], by_size: dict[int, list[int]], rules: Rules, progress: Progress
) -> Iterator[tuple[list[int], list[str | None]]]:
    from make24_engine.builder.loose_kernel import batch_size, kernel_solutions, load_loose_kernel

    load_loose_kernel(progress)
    batches = [
        rows[start : start + batch_size(size)]
        for size, rows in by_size.items()
        for start in range(0, len(rows), batch_size(size))
    ]
    # The kernel lets go of the interpreter's lock, so threads are enough to use every core.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        texts = pool.map(lambda rows: kernel_solutions([puzzles[i] for i in rows], rules), batches)
        yield from zip(batches, texts, strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _searched(hand: Hand, target: int, rules: Rules, timeout: float | None) -> Answer:
    try:
        found = Search(rules, clock=Clock(timeout)).solution(hand, target)
    except TimeLimitError:
        return None, None
    return (True, str(found)) if found else (False, None)
