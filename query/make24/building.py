"""Building a database, and finding out first what that would take."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Unpack

from make24.files.paths import PathText, absolute
from make24.storage.locations import data_folder
from make24_engine.builder import run
from make24_engine.builder.estimate import Estimate, estimate
from make24_engine.builder.folder import OutputFolder
from make24_engine.builder.plan import make_plan
from make24_engine.errors import BuildError
from make24_engine.progress import Progress
from make24_engine.spec import Spec, SpecFlags, make_spec
from make24_engine.workers import job_count


class Built(NamedTuple):
    spec: Spec
    folder: Path
    changed: bool
    """False if the database was finished already."""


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
    """Build a database, or finish one, without opening it."""
    spec, shown = make_spec(preset, **flags), Progress(progress)
    folder = _folder(spec, out)
    changed = run.build(spec, folder, jobs=jobs, force=force, scheduler=scheduler, progress=shown)
    return Built(spec, folder, changed)


def estimate_database(
    preset: str | None,
    *,
    out: PathText | None = None,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    **flags: Unpack[SpecFlags],
) -> Estimate:
    """What `write_database` would take. Nothing is written."""
    spec = make_spec(preset, **flags)
    folder = _folder(spec, out)
    planned = estimate(make_plan(spec), job_count(jobs), folder, local=scheduler is None)
    try:
        OutputFolder(folder, spec).reusable_manifest(force=force)
    except BuildError as error:
        return replace(planned, refusal=str(error))
    return planned


def _folder(spec: Spec, out: PathText | None) -> Path:
    return data_folder() / spec.name if out is None else absolute(out)
