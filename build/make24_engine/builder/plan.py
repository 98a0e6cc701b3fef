"""How a spec is to be solved. The spec alone decides, so a build is the same on any machine."""

import random
from functools import lru_cache
from typing import NamedTuple

from make24_engine.format.manifest import shard_count
from make24_engine.game.cards import Hand
from make24_engine.kernels.driver.sizing import Deal, Method
from make24_engine.solve import method_for
from make24_engine.spec import Spec, deck_of, python_seconds

_SAMPLE_HANDS = 6
_SHARD_PUZZLES = 2**20
_SHARD_SECONDS = 1.0
_MOST_SHARDS = 100_000


class Plan(NamedTuple):
    spec: Spec
    method: Method | None
    """None where the Python solver does the work."""

    @property
    def seconds_per_hand(self) -> float:
        """To within a factor of ten, which is enough to cut the work into shards."""
        if self.method:
            return self.method.seconds_per_hand
        return python_seconds(self.spec) * len(self.spec.target_values)

    @property
    def hands_per_shard(self) -> int:
        spec = self.spec
        hands = min(
            _SHARD_PUZZLES / len(spec.target_values), _SHARD_SECONDS / self.seconds_per_hand
        )
        return min(max(int(hands), -(-spec.hands // _MOST_SHARDS)), spec.hands)

    @property
    def shards(self) -> int:
        return shard_count(self.spec, self.hands_per_shard)

    @property
    def seconds(self) -> float:
        """About how long one core takes over all the shards."""
        return self.seconds_per_hand * self.spec.hands


@lru_cache(maxsize=8)
def make_plan(spec: Spec) -> Plan:
    deck = deck_of(spec)
    method = method_for(
        sample_hands(spec, _SAMPLE_HANDS),
        deck.extremes,
        spec.target_values,
        spec.rules,
        every=spec.solutions == "all",
        hands=spec.hands,
        deal=Deal(len(deck.values), deck.count_of_size),
    )
    return Plan(spec, method)


def sample_hands(spec: Spec, count: int) -> list[Hand]:
    chance = random.Random(0)
    return [deck_of(spec).hand(int(chance.random() * spec.hands)) for _ in range(count)]
