"""How a spec is to be solved. The spec alone decides, so a build is the same on any machine."""

import math
from functools import lru_cache
from typing import NamedTuple

from make24_engine.format.manifest import shard_count
from make24_engine.solve import Method, method_for
from make24_engine.spec import Spec, python_seconds

_SHARD_PUZZLES, _SHARD_VERDICTS = 2**20, 2**22
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.05, 1.0
_FEWEST_SHARDS, _MOST_SHARDS = 16, 100_000
"""Shards differ in their work, so it takes several for each core to keep all busy to the end."""
_VERDICT_SECONDS = 2e-7


class Plan(NamedTuple):
    spec: Spec
    method: Method | None
    """None where the Python solver does the work."""

    @property
    def shares_tables(self) -> bool:
        return self.method is not None and self.method.shared

    @property
    def table_bytes(self) -> float:
        return self.method.table_bytes if self.method else 0

    @property
    def filling_seconds(self) -> float:
        return self.method.filling_seconds if self.method else 0

    @property
    def seconds_per_hand(self) -> float:
        """A rule of thumb, good to a factor of ten: that is enough to cut the work into shards."""
        spec, targets, extra_cards = self.spec, len(self.spec.target_values), self.spec.size - 4
        if self.method is None:
            return python_seconds(spec) * targets
        if spec.solutions == "none" and self.method.joins:
            return _VERDICT_SECONDS * targets
        if spec.solutions == "all":
            growth = 2.5 * min(len(spec.rules.operators), 4)
            seconds = 2e-6 * growth**extra_cards * targets
        else:
            seconds = 1e-6 * 3.0**extra_cards * math.sqrt(targets)  # Targets share a sweep.
        if self.method.wide and not spec.ordered:
            seconds *= 4
        return seconds * 2.0 ** len(spec.rules.wider_operators)

    @property
    def most_seconds_per_hand(self) -> float:
        """Where most puzzles are unsolvable, each takes a whole search."""
        spec, method = self.spec, self.method
        if method is None or method.joins or spec.solutions == "all":
            return self.seconds_per_hand
        extra_cards = max(spec.size - 4, 0)
        return self.seconds_per_hand * 3.0**extra_cards * math.sqrt(len(spec.target_values))

    @property
    def hands_per_shard(self) -> int:
        spec = self.spec
        hands = max(spec.hands / _FEWEST_SHARDS, _SHORTEST_SECONDS / self.most_seconds_per_hand)
        puzzles = _SHARD_VERDICTS if spec.solutions == "none" else _SHARD_PUZZLES
        hands = min(
            puzzles / len(spec.target_values), _LONGEST_SECONDS / self.seconds_per_hand, hands
        )
        return min(math.ceil(max(hands, spec.hands / _MOST_SHARDS)), spec.hands)

    @property
    def shards(self) -> int:
        return shard_count(self.spec, self.hands_per_shard)


@lru_cache(maxsize=8)
def make_plan(spec: Spec) -> Plan:
    return Plan(spec, method_for(spec))
