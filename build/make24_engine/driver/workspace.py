"""One thread's `Work`: its puzzles, its answers, and the arrays that it shares with no other."""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules
from make24_engine.kernels.backward import KNOWNS_AT_ONCE
from make24_engine.kernels.exact import SYMBOLS
from make24_engine.kernels.forward import LANDINGS
from make24_engine.kernels.sifting import LEAVES, ROWS_AT_ONCE
from make24_engine.kernels.work import EPOCH_STEP, MOST_CARDS, Answers, Solutions, Work
from make24_engine.library import Memory
from make24_engine.native import NONE, Array

WIDEST_SWEEP = 2**24
"""Targets that lie farther apart than this are searched for one by one."""
MOST_ITEMS = 2**31 - 1
"""Kernels count an array's items in 32 bits."""

_GROWTH = 4
_MOST_FAILURES = 2**20
_SOLUTIONS_AT_ONCE = 2**17


class Workspace:
    def __init__(self, memory: Memory, rules: Rules, size: int, *, every: bool) -> None:
        self._memory, self.work = memory, Work()
        work, arithmetic = self.work, self.work.arithmetic
        arithmetic.rule_ops = sum(1 << SYMBOLS.index(op) for op in rules.operators)
        arithmetic.whole, arithmetic.subsets = rules.whole, rules.subsets
        arithmetic.ordered, arithmetic.signed = rules.ordered, rules.signed
        arithmetic.every = every
        work.puzzles.size, work.tables.places = size, 2 ** min(size, MOST_CARDS)
        # New arrays hold zeros, which must not pass for entries that are up to date.
        work.tables.stamp = work.cores.epoch = 1
        self._make_fixed_room(size)
        self._make_first_room()
        if every:
            self._make_room_for_solutions()
            self._make_room_for_cores(2**14)

    def load(
        self,
        cards: Any,
        targets: Any,
        per_row: int,
        *,
        dens: Any = b"",
        indexes: Any = b"",
        solvable: Any = b"",
    ) -> None:
        """Set the puzzles, from buffers of int64. A row's targets ascend; one row may serve all.

        If only later rows have negative targets, set `below_zero` first.
        """
        work, puzzles, memory = self.work, self.work.puzzles, self._memory
        memory.lend(puzzles.nums, cards)
        memory.lend(puzzles.dens, dens)
        memory.lend(puzzles.indexes, indexes)
        memory.lend(puzzles.targets, targets)
        memory.lend(puzzles.solvable, solvable)
        puzzles.rows, puzzles.per_row = puzzles.nums.used // puzzles.size, per_row
        puzzles.stride = per_row if puzzles.targets.used > per_row else 0
        self.start_at(0)
        answers, count = work.answers, puzzles.rows * per_row
        if answers.counts.room <= count:
            memory.renew(answers.offsets, count + 1)
            memory.renew(answers.counts, count + 1)
            memory.renew(answers.needs_fraction, count + 1)
            memory.renew(answers.difficulty, count + 1)
        if per_row and not work.arithmetic.every:
            first_row = memory.view(puzzles.targets, per_row).cast("q")
            if first_row[0] < 0:
                work.arithmetic.below_zero = True
            self._prepare_sweep(first_row)

    def load_hand(self, hand: Hand, targets: Sequence[int] = ()) -> None:
        nums = array("q", [card.numerator for card in hand])
        dens = array("q", [card.denominator for card in hand])
        self.load(nums, array("q", targets), len(targets), dens=dens)

    def start_at(self, row: int) -> None:
        """Go on from a row, and give up the solutions of those before it."""
        work = self.work
        work.row, work.hand.first_card, work.sieve.end = row, NONE, 0
        work.solutions.complete, work.solutions.enough = 0, _SOLUTIONS_AT_ONCE

    def pass_over_row(self) -> None:
        """Leave the puzzles of the row in hand with no solution, and go on to the next."""
        work, per_row = self.work, self.work.puzzles.per_row
        start, end = work.row * per_row, (work.row + 1) * per_row
        offsets = self._memory.view(work.answers.offsets, end + 1).cast("i")
        counts = self._memory.view(work.answers.counts, end).cast("i")
        for puzzle in range(start, end):
            offsets[puzzle + 1], counts[puzzle] = offsets[puzzle], 0
        work.row, work.hand.first_card = work.row + 1, NONE

    def answer_texts(self) -> list[str | None]:
        """A solution, or None, for each puzzle."""
        count = self.work.puzzles.rows * self.work.puzzles.per_row
        return [text or None for text in self._texts(self.work.answers, count)]

    def solution_texts(self) -> list[str]:
        return self._texts(self.work.solutions, self.work.solutions.complete)

    def grow(self, most_bytes: float) -> bool:
        """Enlarge the arrays that a kernel has filled. False if that would take too much memory."""
        work = self.work
        finds: list[Array[Any]] = [work.finds]
        slots: list[Array[Any]] = [work.slots]
        # The first array of a group says when all of them are full.
        groups: list[list[Array[Any]]] = [
            [work.search.goals],
            finds,
            slots,
            [work.hand.numerals],
            [work.hand.splits],
            [work.answers.text],
            [work.ranking.entries, work.ranking.order],
            [work.ranking.text],
            [work.solutions.facts, work.solutions.offsets],
            [work.solutions.text],
        ]
        for group in filter(_is_full, groups):
            if not _may_grow(group, most_bytes):
                return False
            # A table that was cut short is filled afresh, so to copy its finds would waste memory.
            is_spent = group is finds or group is slots
            for items in group:
                kept = 0 if is_spent else items.room
                self._memory.renew(items, _GROWTH * items.room, keeping=kept)
            work.hand.everything = 0  # So the hand's splits are listed afresh.
        nodes = work.cores.nodes
        cores: list[Array[Any]] = [nodes.steps, nodes.nums, nodes.dens, work.cores.slots]
        if _is_full(cores):
            if not _may_grow(cores, most_bytes):
                return False
            self._make_room_for_cores(_GROWTH * nodes.steps.room)
            work.cores.epoch += EPOCH_STEP
        return True

    def _make_fixed_room(self, size: int) -> None:
        work, renew = self.work, self._memory.renew
        renew(work.hand.spans, work.tables.places)
        renew(work.hand.places, work.tables.places)
        renew(work.cores.choices, work.tables.places)
        renew(work.members, 2**10)
        renew(work.search.proposals, KNOWNS_AT_ONCE)
        renew(work.search.failures, min(4 ** (size - 1), _MOST_FAILURES))
        renew(work.sweep.landings, LANDINGS)
        renew(work.sieve.leaves, LEAVES * ROWS_AT_ONCE)
        renew(work.sieve.rows, ROWS_AT_ONCE)
        renew(work.sieve.splits, ROWS_AT_ONCE)

    def _make_first_room(self) -> None:
        work, renew = self.work, self._memory.renew
        renew(work.search.goals, 2**10)
        renew(work.finds, 2**11)
        renew(work.slots, 2**13)
        renew(work.hand.numerals, 2**6)
        renew(work.hand.splits, 2**10)
        renew(work.answers.text, 2**12)

    def _make_room_for_solutions(self) -> None:
        work, renew = self.work, self._memory.renew
        renew(work.ranking.entries, 2**10)
        renew(work.ranking.order, 2**10)
        renew(work.ranking.text, 2**14)
        renew(work.solutions.facts, 2**10)
        renew(work.solutions.offsets, 2**10 + 1)
        renew(work.solutions.text, 2**14)

    def _make_room_for_cores(self, count: int) -> None:
        cores, renew = self.work.cores, self._memory.renew
        renew(cores.nodes.steps, count)
        renew(cores.nodes.nums, count)
        renew(cores.nodes.dens, count)
        renew(cores.slots, 2 * count)
        renew(self.work.ranking.entry_of, count)

    def _prepare_sweep(self, targets: Sequence[int]) -> None:
        sweep, span = self.work.sweep, targets[-1] - targets[0] + 1
        if sweep.answers.room < len(targets):
            self._memory.renew(sweep.answers, len(targets))
        sweep.lowest, sweep.made.used = targets[0], 0
        if len(targets) > 1 and span <= WIDEST_SWEEP and self.work.puzzles.stride == 0:
            self._memory.lend(sweep.made, bytearray(b"\1") * (span + 1))
            self._memory.renew(sweep.indexes, span)

    def _texts(self, rows: Answers | Solutions, count: int) -> list[str]:
        ends = self._memory.view(rows.offsets, count + 1).cast("i").tolist()
        text = str(self._memory.view(rows.text, ends[-1]), "ascii")
        return [text[start:end] for start, end in pairwise(ends)]


def _is_full(group: list[Array[Any]]) -> bool:
    return group[0].used > group[0].room


def _may_grow(group: list[Array[Any]], most_bytes: float) -> bool:
    size = sum(items.room * items.item_size for items in group)
    return _GROWTH * size <= most_bytes and _GROWTH * group[0].room <= MOST_ITEMS
