"""A build's options become one value here."""

from typing import Unpack

from make24.files.paths import PathText, absolute
from make24.storage.locations import data_folder
from make24_engine.builder.run import BuildRequest
from make24_engine.progress import Progress
from make24_engine.spec import SpecFlags, make_spec


def build_request(
    preset: str | None,
    *,
    out: PathText | None = None,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    **flags: Unpack[SpecFlags],
) -> BuildRequest:
    spec = make_spec(preset, **flags)
    return BuildRequest(
        spec=spec,
        folder=data_folder() / spec.name if out is None else absolute(out),
        jobs=jobs,
        force=force,
        scheduler=scheduler,
        progress=Progress(progress),
    )
