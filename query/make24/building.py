"""A build's options become one value here."""

import re
from pathlib import Path, PurePath
from typing import Unpack

from make24.files.paths import PathText, absolute
from make24.storage.locations import data_folders
from make24_engine.builder.run import BuildRequest
from make24_engine.errors import InputError
from make24_engine.format.manifest import holds_database
from make24_engine.progress import Progress
from make24_engine.spec import PRESETS, Spec, SpecFlags, make_spec, preset_spec

_LONGEST_NAME = 72
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)


def build_request(
    preset: str | None,
    *,
    name: str | None = None,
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
        folder=_folder(spec, name, out),
        jobs=jobs,
        force=force,
        scheduler=scheduler,
        progress=Progress(progress),
    )


def _folder(spec: Spec, name: str | None, out: PathText | None) -> Path:
    if name is None:
        return data_folders()[0] / spec.name if out is None else absolute(out)
    if out is not None:
        raise InputError("Give --name (in the data folder) or --out (any folder), not both.")
    _require_portable(name)
    if name.lower() in PRESETS and (name not in PRESETS or spec != preset_spec(name)):
        raise InputError(
            f"--name {name} is kept for the preset {name.lower()}, so that it always means that "
            "game. Pick another name."
        )
    # The data folder that is the same wherever make24 is run comes last.
    *nearer, home = data_folders()
    for folder in nearer:
        if holds_database(folder / name):
            raise InputError(f"--name {name} is taken by {folder / name}. Pick another name.")
    return home / name


def _require_portable(name: str) -> None:
    """A name is one folder on any system, and passes for no flag, path or file."""
    if not re.fullmatch(r"\w([\w.-]*\w)?", name) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"--name takes 1 to {_LONGEST_NAME} letters, digits and _, with - and . between them, "
            f"not {name[:100]!r}. For a path, use --out."
        )
    if PurePath(name).suffix[1:].isalpha():
        raise InputError(f"--name {name} would pass for a file. Leave out its ending.")
    if _WINDOWS_DEVICE.fullmatch(name):
        raise InputError(f"--name {name} is a device on Windows. Pick another name.")
