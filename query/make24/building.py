"""Building a database, and finding out first what that would take."""

from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from make24.locations import PathText, absolute, data_folder
from make24_engine.builder import estimate as estimates
from make24_engine.builder import run
from make24_engine.builder.plan import make_plan
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers
from make24_engine.spec import Spec, make_spec
from make24_engine.workers import job_count

if TYPE_CHECKING:
    from make24.database import Database


class SpecFlags(TypedDict, total=False):
    """The options that say what to build. Each overrides the preset's, unless it is None."""

    size: int | None
    range: Numbers | None
    deck: Numbers | None
    targets: Numbers | None
    ops: str | None
    whole: bool | None
    subsets: bool | None
    solutions: str | None


def build(
    preset: str | None = None,
    *,
    out: PathText | None = None,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    **flags: Unpack[SpecFlags],
) -> "Database":
    """Build a database, or finish one, and open it. One that is finished already is just opened.

    The `flags` are `size`, `range` or `deck`, `targets`, `ops`, `whole`, `subsets` and `solutions`.
    """
    from make24.database import open

    spec = make_spec(preset, **flags)
    folder = build_folder(spec, out)
    run.build(
        spec, folder, jobs=jobs, force=force, scheduler=scheduler, progress=Progress(progress)
    )
    return open(folder)


def estimate(
    preset: str | None = None, *, jobs: int | None = None, **flags: Unpack[SpecFlags]
) -> estimates.Estimate:
    """What `build` would take with these options, as `build --dry-run` prints it.

    >>> estimate("countdown").puzzles
    11918700
    """
    return estimates.estimate(make_plan(make_spec(preset, **flags)), job_count(jobs))


def build_folder(spec: Spec, out: PathText | None) -> Path:
    return data_folder() / spec.name if out is None else absolute(out)
