"""Building a database, and finding out first what that would take."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, Unpack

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


@dataclass(frozen=True, kw_only=True)
class BuildRequest:
    """What to build, where and how."""

    spec: Spec
    folder: Path
    jobs: int | None
    force: bool
    scheduler: str | None
    progress: Progress

    @classmethod
    def of(
        cls,
        preset: str | None,
        *,
        out: PathText | None = None,
        jobs: int | None = None,
        force: bool = False,
        scheduler: str | None = None,
        progress: bool = True,
        **flags: Unpack[SpecFlags],
    ) -> Self:
        spec = make_spec(preset, **flags)
        return cls(
            spec=spec,
            folder=data_folder() / spec.name if out is None else absolute(out),
            jobs=jobs,
            force=force,
            scheduler=scheduler,
            progress=Progress(progress),
        )


def write_database(request: BuildRequest) -> bool:
    """Build a database, or finish one, without opening it. False if it was finished already."""
    return run.build(
        request.spec,
        request.folder,
        jobs=request.jobs,
        force=request.force,
        scheduler=request.scheduler,
        progress=request.progress,
    )


def estimate_database(request: BuildRequest) -> Estimate:
    """What `write_database` would take. Nothing is written."""
    plan = make_plan(request.spec)
    is_local = request.scheduler is None
    planned = estimate(plan, job_count(request.jobs), request.folder, local=is_local)
    try:
        OutputFolder(request.folder, request.spec).reusable_manifest(force=request.force)
    except BuildError as error:
        return replace(planned, refusal=str(error))
    return planned
