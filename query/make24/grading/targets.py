"""How the targets of one hand stand, after a list of answers."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

from make24.options import Setup
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import Cards, Hand
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets


@dataclass(frozen=True, kw_only=True)
class TargetMarks:
    """The game's targets, by how they stand. Each list is ascending."""

    right: tuple[int, ...]
    """Those that have a correct answer, which may be a true "no solution"."""
    wrong: tuple[int, ...]
    """Those that have only wrong answers."""
    open: tuple[int, ...]
    """Those that have no graded answer, unless they are `impossible`."""
    impossible: tuple[int, ...]
    """Those that the hand cannot make, however they were answered."""
    undecided: tuple[int, ...]
    """Those that may be impossible too, but time or memory ran out."""
    outside: tuple[int, ...]
    """Those that were answered, but are not the game's. They are in no other list."""

    def by_name(self) -> dict[str, tuple[int, ...]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


class OneHand(NamedTuple):
    """The hand that all the answers in a file are for."""

    hand: Hand
    targets: tuple[int, ...] | None
    """The game's. None if it has just one or none, so that the file's own stand for them."""
    setup: Setup

    @classmethod
    def of(cls, cards: Cards | None, targets: Numbers | None, setup: Setup) -> Self | None:
        """None if no cards were given."""
        if cards is None:
            if targets is not None:
                raise InputError("--targets goes with a list for one hand. Give its cards too.")
            return None
        (hand, *others), setup = setup.as_typed(cards)
        if others:
            raise InputError("A list is for one hand. Give each joker or ace its value.")
        if targets is not None:
            return cls(hand, parse_targets(targets), setup)
        has_range = setup.spec and len(setup.spec.target_values) > 1 and not setup.target_is_given
        return cls(
            hand, tuple(setup.spec.target_values) if setup.spec and has_range else None, setup
        )


def solvable_targets(
    hand: Hand, targets: Collection[int], rules: Rules, timeout: float | None, progress: Progress
) -> dict[int, bool | None]:
    """None for those that are undecided."""
    from make24_engine.solve import reach

    solvable: dict[int, bool | None] = dict.fromkeys(targets)
    if targets:
        # The only fault that a search finds with its input is that memory cannot hold the work.
        with suppress(InputError, TimeLimitError):
            for target, is_made, _ in reach(hand, sorted(targets), rules, Clock(timeout), progress):
                solvable[target] = is_made
    return solvable


def target_marks(answered: Mapping[int, bool], solvable: Mapping[int, bool | None]) -> TargetMarks:
    """`answered` says whether a target is right, and `solvable` has each of the game's.

    >>> marks = target_marks({1: True, 2: False, 9: True}, {1: True, 2: True, 3: None, 4: False})
    >>> marks.open, marks.impossible, marks.undecided, marks.outside
    ((3,), (4,), (3,), (9,))
    """
    targets = sorted(solvable)
    impossible = tuple(target for target in targets if solvable[target] is False)
    return TargetMarks(
        right=tuple(target for target in targets if answered.get(target)),
        wrong=tuple(target for target in targets if answered.get(target) is False),
        open=tuple(sorted(solvable.keys() - answered.keys() - set(impossible))),
        impossible=impossible,
        undecided=tuple(target for target in targets if solvable[target] is None),
        outside=tuple(sorted(answered.keys() - solvable.keys())),
    )
