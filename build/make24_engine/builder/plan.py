"""How a spec is to be solved. The spec alone decides, so a build is the same on any machine."""

import math
from functools import lru_cache
from typing import NamedTuple

from make24_engine.format.manifest import shard_count
from make24_engine.solve import Method, method_for
from make24_engine.spec import Spec, python_seconds

_SHARD_PUZZLES = 2**20
_SHARD_SECONDS = 1.0
_MOST_SHARDS = 100_000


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
        if spec.solutions == "all":
            seconds = 2e-6 * 10.0**extra_cards * targets
        else:
            seconds = 1e-6 * 3.0**extra_cards * math.sqrt(targets)  # Targets share a sweep.
        if self.method.wide and not spec.ordered:
            seconds *= 4
        return seconds * 2.0 ** len(spec.rules.wider_operators)

    @property
    def hands_per_shard(self) -> int:
        spec = self.spec
        hands = min(
            _SHARD_PUZZLES / len(spec.target_values), _SHARD_SECONDS / self.seconds_per_hand
        )
        return min(max(int(hands), math.ceil(spec.hands / _MOST_SHARDS)), spec.hands)

    @property
    def shards(self) -> int:
        return shard_count(self.spec, self.hands_per_shard)


@lru_cache(maxsize=8)
def make_plan(spec: Spec) -> Plan:
    return Plan(spec, method_for(spec))
