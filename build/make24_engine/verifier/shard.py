"""One shard of a database, as a worker is told of it, and what can be wrong with it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from make24_engine.format.manifest import Part
from make24_engine.spec import Spec


@dataclass(frozen=True)
class Fault:
    """Something wrong with a database."""

    file: str
    """Its path within the database."""
    problem: str
    shard: int | None = None
    """The shard that the file belongs to, if any."""


class Shard(NamedTuple):
    folder: Path
    spec: Spec
    hand_ids: range
    parts: dict[str, Part]
    """By dataset."""
    is_current: bool
    """Whether it has the results version that this make24 would give it."""

    @property
    def number(self) -> int:
        return self.parts["hands"].shard

    def fault(self, dataset: str, problem: str) -> Fault:
        return Fault(self.parts[dataset].path, problem, self.number)
