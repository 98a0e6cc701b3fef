from dataclasses import asdict
from typing import Annotated

from typer import Option

import make24
from make24.cli import options
from make24.cli.exits import Status
from make24.cli.output import print_object, say
from make24.storage.locations import DEFAULT_DATABASE


def command(
    db: options.Db = DEFAULT_DATABASE,
    full: Annotated[bool, Option("--full", help="Check every puzzle, not a sample.")] = False,
    repair: Annotated[bool, Option("--repair", help="Build damaged shards again.")] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.OutputFormat = "table",
) -> int:
    """Check that a database is whole and right.

    It checks every file's hash and counts, and solves a sample of the puzzles again. With --full it
    works out every solution, and proves every "unsolvable" by a second method. Exits 1 if it finds
    a fault.

    Example: make24 verify --db classic --full
    """
    found = make24.verify(db, full=full, repair=repair, seed=seed, jobs=jobs)
    if format != "table":
        print_object({"ok": found.ok} | asdict(found), format)
    else:
        for fault in found.repaired:
            print(f"Repaired {fault.file}: {fault.problem}")
        for fault in found.faults:
            print(f"{fault.file}: {fault.problem}")
        if found.ok:
            print(
                f"Whole and right: checked {found.files:,} files, and {found.checked:,} of "
                f"{found.puzzles:,} puzzles."
            )
    if not repair and any(fault.shard is not None for fault in found.faults):
        say("To build the damaged shards again, add --repair.")
    return Status.DONE if found.ok else Status.NO
