"""manifest.json: the one file that says a database is complete, and what it is made of."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from make24_engine.errors import DatabaseError, InputError
from make24_engine.format.schema import (
    FORMAT_VERSION,
    results_version,
    stored_columns,
    was_built_wrong,
)
from make24_engine.spec import Spec, make_spec, spec_flags

MANIFEST = "manifest.json"
WORK_FOLDER = ".building"
"""Where a build keeps all that is not yet part of the database."""
PLAN = "plan.json"
"""In the work folder: what the unfinished build was asked for."""

PART_PATH = re.compile(r"(hands|puzzles|solutions)/[0-9]{6,}-[0-9a-f]{8}\.parquet")


class Part(NamedTuple):
    """One Parquet file: the rows that one shard gives one dataset."""

    path: str
    shard: int
    rows: int
    size: int
    sha256: str

    @property
    def dataset(self) -> str:
        return self.path.partition("/")[0]

    def fault(self, folder: Path, *, deep: bool) -> str | None:
        """What is wrong with the file's size and, if `deep`, with its bytes."""
        path = folder / self.path
        try:
            if (size := path.stat().st_size) != self.size:
                return f"has {size:,} bytes where the manifest says {self.size:,}"
            if deep and sha256(path) != self.sha256:
                return "does not have the SHA-256 that the manifest gives"
        except FileNotFoundError:
            return "is missing"
        except OSError as error:
            return f"cannot be read ({error.strerror})"
        return None


class Manifest(NamedTuple):
    results_version: int
    spec: Spec
    hands_per_shard: int
    parts: tuple[Part, ...]
    format_version: int

    @property
    def rows(self) -> dict[str, int]:
        return {
            dataset: sum(part.rows for part in self.parts_of(dataset))
            for dataset in stored_columns(self.spec.solutions)
        }

    @property
    def may_be_wrong(self) -> bool:
        """Whether it was built with a fault that can store wrong rows under the right hashes."""
        return self.results_version == 1 and was_built_wrong(self.spec)

    @property
    def may_have_needless_operators(self) -> bool:
        """Whether it was built before the four operators were preferred to the wider ones."""
        has_choice = self.spec.solutions == "one" and bool(self.spec.rules.wider_operators)
        return has_choice and self.results_version < results_version(self.spec)

    def parts_of(self, dataset: str) -> list[Part]:
        """A dataset's files, one for each shard in order."""
        return [part for part in self.parts if part.dataset == dataset]

    def text(self) -> str:
        document = {
            "format_version": self.format_version,
            "results_version": self.results_version,
            "spec": spec_flags(self.spec),
            "spec_crc32": _checksum(spec_flags(self.spec)),
            "rows": self.rows,
            "hands_per_shard": self.hands_per_shard,
            "files": [part._asdict() for part in self.parts],
        }
        return json.dumps(document, indent=1) + "\n"


def shard_count(spec: Spec, hands_per_shard: int) -> int:
    return -(-spec.hands // hands_per_shard)


def shard_hands(spec: Spec, hands_per_shard: int, shard: int) -> range:
    """The `hand_id`s of a shard."""
    return range(shard * hands_per_shard, min((shard + 1) * hands_per_shard, spec.hands))


def part_path(dataset: str, shard: int, digest: str) -> str:
    """The hash in the name lets a new database move in beside an old one that is still in use."""
    return f"{dataset}/{shard:06d}-{digest[:8]}.parquet"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def holds_database(folder: Path) -> bool:
    """Whether a folder is one of ours, even if it is unfinished or damaged."""
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a long name.)
        return False
    with suppress(OSError, ValueError):
        if (folder / WORK_FOLDER / PLAN).is_file():
            return True
        with (folder / MANIFEST).open("rb") as file:
            if b'"results_version"' in (head := file.read(4096)) and b'"spec"' in head:
                return True
    with suppress(OSError, ValueError):
        return any(PART_PATH.fullmatch(f"hands/{path.name}") for path in folder.glob("hands/*"))
    return False


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        document = json.loads(path.read_bytes())
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise DatabaseError(
                f"{folder} has format {version}, from a newer make24; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade make24."
            )
        return _checked(document)
    except (FileNotFoundError, NotADirectoryError):
        raise DatabaseError(_why_no_manifest(folder)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DatabaseError(
            f"{path} is broken ({cause}). Build the database again with --force."
        ) from None
    except OSError as error:
        raise DatabaseError(f"{path} cannot be read ({error.strerror}).") from None


def unfinished_spec(folder: Path) -> Spec | None:
    """What the unfinished build in a folder was asked for, if there is one."""
    try:
        return make_spec(**json.loads((folder / WORK_FOLDER / PLAN).read_bytes())["spec"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _checked(document: dict[str, Any]) -> Manifest:
    flags = document["spec"]
    manifest = Manifest(
        document["results_version"],
        make_spec(**flags),
        document["hands_per_shard"],
        tuple(Part(**part) for part in document["files"]),
        document["format_version"],
    )
    spec, per_shard = manifest.spec, manifest.hands_per_shard
    numbers = (manifest.format_version, manifest.results_version, per_shard)
    if spec_flags(spec) != flags or not all(type(n) is int and n > 0 for n in numbers):
        raise InputError("its spec or a version is not valid")
    # Under another spec, sound files would give wrong answers. Older manifests have no checksum.
    if "spec_crc32" in document and document["spec_crc32"] != _checksum(flags):
        raise InputError("its spec does not have its checksum")
    if not all(PART_PATH.fullmatch(part.path) and part.size >= 0 for part in manifest.parts):
        raise InputError("it lists a file that is not one of make24's")
    rows, shards = manifest.rows, shard_count(spec, per_shard)
    if rows != document["rows"] or (rows["hands"], rows["puzzles"]) != (spec.hands, spec.puzzles):
        raise InputError("its row counts do not fit its spec")
    if len(manifest.parts) != shards * len(rows) or any(
        [part.shard for part in manifest.parts_of(dataset)] != list(range(shards))
        for dataset in rows
    ):
        raise InputError("it does not list each shard once")
    if manifest.parts_of("hands")[0].rows != min(per_shard, spec.hands):
        raise InputError("its shards do not fit its row counts")
    return manifest


def _checksum(flags: Mapping[str, object]) -> int:
    return zlib.crc32(json.dumps(flags, sort_keys=True, separators=(",", ":")).encode())


def _why_no_manifest(folder: Path) -> str:
    if spec := unfinished_spec(folder):
        return (
            f"{folder} is unfinished. To resume it, run the same build again: "
            f'make24 build {spec} --out "{folder}"'
        )
    if holds_database(folder):
        return f"{folder} has lost its {MANIFEST}. Build the database again with --force."
    return f"{folder} is not a make24 database: it has no {MANIFEST}."
