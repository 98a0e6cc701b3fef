"""Building a database, and finding out first what that would take."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack, overload

from make24.storage.locations import PathText, absolute, data_folder
from make24_engine.builder import run
from make24_engine.builder.estimate import Estimate, estimate
from make24_engine.builder.plan import make_plan
from make24_engine.builder.site import Site
from make24_engine.errors import BuildError
from make24_engine.progress import Progress
from make24_engine.spec import Spec, SpecFlags, make_spec
from make24_engine.workers import job_count

if TYPE_CHECKING:
    from make24.database import Database


class BuildOptions(SpecFlags, total=False):
    out: PathText | None
    jobs: int | None
    force: bool
    scheduler: str | None
    progress: bool


class Built(NamedTuple):
    spec: Spec
    folder: Path
    changed: bool
    """False if the database was finished already."""


@overload
def build(
    preset: str | None = None, *, dry_run: Literal[False] = False, **options: Unpack[BuildOptions]
) -> "Database": ...
@overload
def build(
    preset: str | None = None, *, dry_run: Literal[True], **options: Unpack[BuildOptions]
) -> Estimate: ...
def build(
    preset: str | None = None, *, dry_run: bool = False, **options: Unpack[BuildOptions]
) -> "Database | Estimate":
    """Build a database, or finish one, and open it. One that is finished already is just opened.

    `size`, `range` or `deck`, `targets`, `ops`, `whole`, `subsets` and `solutions` override the
    preset. `out`, `jobs`, `force`, `scheduler` and `progress` say where and how to build it.
    With `dry_run`, nothing is written, and the result says what the build would take.

    >>> build("countdown", dry_run=True).puzzles
    11918700
    """
    if dry_run:
        return _estimate(preset, **options)
    folder = write_database(preset, **options).folder
    from make24.database import open

    return open(folder)


def write_database(
    preset: str | None,
    *,
    out: PathText | None = None,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    **flags: Unpack[SpecFlags],
) -> Built:
    """`build`, without opening the result."""
    spec, shown = make_spec(preset, **flags), Progress(progress)
    folder = _folder(spec, out)
    changed = run.build(spec, folder, jobs=jobs, force=force, scheduler=scheduler, progress=shown)
    return Built(spec, folder, changed)


def _estimate(
    preset: str | None,
    *,
    out: PathText | None = None,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    **flags: Unpack[SpecFlags],
) -> Estimate:
    spec = make_spec(preset, **flags)
    folder = _folder(spec, out)
    planned = estimate(make_plan(spec), job_count(jobs), folder, local=scheduler is None)
    try:
        Site(folder, spec).standing(force=force)
    except BuildError as error:
        return replace(planned, refusal=str(error))
    return planned


def _folder(spec: Spec, out: PathText | None) -> Path:
    return data_folder() / spec.name if out is None else absolute(out)
