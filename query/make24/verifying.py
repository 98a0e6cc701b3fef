"""Whether a database is whole and right, and mending it if not."""

import random
from dataclasses import dataclass, replace
from functools import partial

from make24.arguments import checked
from make24.files.paths import PathText
from make24.storage.locations import DEFAULT_DATABASE, locate
from make24.storage.store import warn_of_wrong_rows
from make24_engine.builder.run import BuildRequest, write_database
from make24_engine.errors import DatabaseError
from make24_engine.format.manifest import MANIFEST, read_manifest
from make24_engine.format.schema import results_version
from make24_engine.game.cards import integer_option
from make24_engine.progress import Progress
from make24_engine.verifier.run import VerifyRequest, find_faults
from make24_engine.verifier.shard import Fault

# Such a database never passes, even if no wrong row is found. The fault can drop a solution from a
# list, and the longest lists are only sampled.
_BUILT_WRONG = Fault(MANIFEST, "is from a make24 that could store wrong rows for this game")


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What `verify` found."""

    faults: tuple[Fault, ...]
    """What is wrong now: the first fault of each file."""
    repaired: tuple[Fault, ...]
    """What was wrong before the repair."""
    files: int
    """All of these had their bytes and counts checked."""
    puzzles: int
    checked: int
    """How many of the puzzles were worked out again."""

    @property
    def ok(self) -> bool:
        return not self.faults


@checked
def verify(
    db: PathText = DEFAULT_DATABASE,
    *,
    full: bool = False,
    repair: bool = False,
    seed: int | None = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> Verification:
    """Check every file, and a seeded sample of the puzzles, or all of them if `full`.

    With `repair`, the shards that have faults are built again: all of them, if the results are an
    older make24's. Unlike `open`, this takes a database that has lost files. With a `seed` of None,
    each call draws another sample.
    """
    folder = locate(db)
    shown = Progress(progress)
    seed = random.getrandbits(64) if seed is None else integer_option(seed, "--seed")
    manifest = read_manifest(folder)
    check = partial(
        find_faults, VerifyRequest(folder=folder, full=full, seed=seed, jobs=jobs, progress=shown)
    )
    rebuild = BuildRequest(spec=manifest.spec, folder=folder, jobs=jobs, progress=shown)
    repaired: list[Fault] = []
    if repair and manifest.may_be_wrong:
        write_database(rebuild)
        manifest = read_manifest(folder)
        repaired.append(_BUILT_WRONG)
    faults, checked = check(manifest)
    if manifest.may_be_wrong:
        warn_of_wrong_rows(folder)
        faults.append(_BUILT_WRONG)
    if repair and (damaged := {fault.shard for fault in faults if fault.shard is not None}):
        if manifest.results_version > results_version(manifest.spec):
            raise DatabaseError(
                f"{folder} is damaged, and holds the results of a newer make24, which a repair "
                f"would mix with its own. Run: make24 build {manifest.spec} "
                f'--out "{folder}" --force'
            )
        write_database(replace(rebuild, damaged=frozenset(damaged)))
        manifest = read_manifest(folder)
        before = faults
        faults, checked = check(manifest)
        repaired += [fault for fault in before if fault not in faults]
    return Verification(
        faults=tuple(faults),
        repaired=tuple(repaired),
        files=len(manifest.parts),
        puzzles=manifest.spec.puzzles,
        checked=checked,
    )
