"""Which of the compiled kernels, if any, can solve a puzzle exactly."""

from functools import cache
from typing import NamedTuple

from make24_engine.game.arithmetic import is_plain, reach_of
from make24_engine.game.cards import Hand
from make24_engine.game.rules import Rules
from make24_engine.kernels.exact import EXACT_BELOW, LARGEST, LIMIT, SYMBOLS
from make24_engine.kernels.native import library
from make24_engine.kernels.work import MOST_CARDS


class Kind(NamedTuple):
    """Which of the two compiled kernels can solve some puzzles exactly."""

    wide: bool


def kind_for(hand: Hand, farthest_target: int, rules: Rules, *, every: bool = False) -> Kind | None:
    """None where only the Python solver can. `every` is for all solutions, or all values."""
    reach, largest = reach_of(hand, rules), _largest(rules)
    # A step of a solution is no larger than its own cards allow, nor than the rest and the target
    # do, unless it is multiplied by 0, and then the sum of its cards serves as well.
    spared = not every and largest == LARGEST and "+" in rules.operators and is_plain(hand, rules)
    fits = reach <= largest or (
        spared and reach * (farthest_target + 1) <= largest**2 and sum(hand) <= largest
    )
    if not fits or len(hand) > MOST_CARDS or farthest_target > largest:
        return None
    bound = 2 * max(reach, farthest_target) if rules.whole else reach * (farthest_target + 1)
    return Kind(wide=bound >= EXACT_BELOW or not is_plain(hand, rules))


@cache
def _largest(rules: Rules) -> int:
    """The largest reach of a hand that the kernels take under these rules: -1 if they take none."""
    if library() is None or not {*rules.operators} <= {*SYMBOLS}:
        return -1
    return LIMIT if rules.wider_operators else LARGEST
