"""The folder that a build writes to: who may write there, what is finished, and the final swap.

A build works in a hidden folder. Its files then move in beside any old ones, under other names,
and replacing the manifest is the single step that turns the old database into the new.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from make24_engine.disk import is_held_open, sync_folder, write_atomically
from make24_engine.errors import BuildError, DatabaseError, SelfCheckError
from make24_engine.format.manifest import (
    MANIFEST,
    PART_PATH,
    PLAN,
    WORK_FOLDER,
    Manifest,
    Part,
    holds_database,
    read_manifest,
    unfinished_spec,
)
from make24_engine.format.schema import COLUMNS, format_of, results_version, stored_columns
from make24_engine.spec import Spec, spec_flags

_LOCK = "lock"
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


class OutputFolder:
    def __init__(self, folder: Path, spec: Spec) -> None:
        self.path, self.work = folder, folder / WORK_FOLDER
        self._spec = spec

    def reusable_manifest(self, *, force: bool) -> Manifest | None:
        """The current database of this spec, if it is there. Raises if the build may not go on."""
        self._require_ours()
        if force:
            return None
        if not (self.path / MANIFEST).exists() and (self.work / PLAN).exists():
            return None
        if not holds_database(self.path):
            return None
        try:
            manifest = read_manifest(self.path)
        except DatabaseError as error:
            raise BuildError(str(error)) from None
        if manifest.spec != self._spec:
            raise self._taken(f"another database ({manifest.spec})")
        if manifest.results_version > results_version(self._spec):
            raise self._taken("results from a newer make24")
        return manifest if manifest.results_version == results_version(self._spec) else None

    def require_no_other_build(self) -> None:
        """Any work here, a repair too, would clear away that build's finished shards."""
        if (other := unfinished_spec(self.path)) and other != self._spec:
            raise BuildError(
                f"{self.path} holds an unfinished build of another spec ({other}). "
                "Finish that, or drop it with `make24 build --force`."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system frees the lock if this process dies."""
        import filelock

        created = [path for path in (self.path, *self.path.parents) if not path.exists()]
        self.work.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.work / _LOCK, blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise BuildError(
                f"{self.path} is busy: another build is writing there. Wait, or change --out."
            ) from None
        try:
            yield
        finally:
            if not (self.work / PLAN).exists():
                with suppress(OSError):
                    (self.work / _LOCK).unlink()
            lock.release()
            for path in (self.work, *created):
                with suppress(OSError):
                    path.rmdir()

    def identity(self, hands_per_shard: int) -> str:
        """What must be equal for shards to belong together."""
        versions = {
            "format_version": format_of(self._spec),
            "results_version": results_version(self._spec),
        }
        shards = {"spec": spec_flags(self._spec), "hands_per_shard": hands_per_shard}
        return json.dumps(versions | shards)

    def finished_shards(self, identity: str) -> dict[int, list[Part]]:
        """The shards that an earlier run left complete, each checked against its hash."""
        shards = {}
        for path in self.work.glob("receipts/*.json"):
            with suppress(ValueError, LookupError, TypeError):
                receipt = json.loads(path.read_bytes())
                parts = [Part(*part) for part in receipt["parts"]]
                if receipt["identity"] == identity and all(map(self._is_whole, parts)):
                    shards[parts[0].shard] = parts
        return shards

    @contextmanager
    def scratch(self, identity: str, kept: Iterable[Part]) -> Iterator[Path]:
        """Clear the work folder of all but the `kept` files, and lend a folder for this run."""
        keep = {self.work / _LOCK, self.work / PLAN}
        for part in kept:
            keep |= {self.work / part.path, self.work / "receipts" / f"{part.shard}.json"}
        for path in sorted(self.work.rglob("*"), reverse=True):
            if path not in keep:
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
        write_atomically(self.work / PLAN, identity)
        scratch = self.work / f"run-{os.urandom(6).hex()}"
        for name in (*stored_columns(self._spec.solutions), "receipts", scratch.name):
            (self.work / name).mkdir(exist_ok=True)
        try:
            yield scratch
        except Exception as error:
            if isinstance(error, SelfCheckError) or not any(self.work.glob("receipts/*.json")):
                self._clear_work()
            raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def publish(self, manifest: Manifest) -> None:
        for path in (self.path / MANIFEST, *self._parts_on_disk()):
            if is_held_open(path):
                raise BuildError(
                    f"{path} is open in another program. Close it there, then run the same "
                    "command again: a build resumes from its finished shards."
                )
        for dataset in manifest.rows:
            (self.path / dataset).mkdir(exist_ok=True)
            for part in manifest.parts_of(dataset):
                if (self.work / part.path).exists():
                    (self.work / part.path).replace(self.path / part.path)
            sync_folder(self.path / dataset)
        write_atomically(self.path / MANIFEST, manifest.text(), staging=self.work)
        sync_folder(self.path)
        self.tidy(manifest)

    def tidy(self, manifest: Manifest) -> None:
        """Remove the files of a database that has been replaced. Users' own files stay."""
        for path in self._parts_on_disk() - {self.path / part.path for part in manifest.parts}:
            path.unlink()
        for dataset in COLUMNS:
            with suppress(OSError):
                (self.path / dataset).rmdir()
        self._clear_work()

    def _parts_on_disk(self) -> set[Path]:
        return {
            path
            for dataset in COLUMNS
            for path in self.path.glob(f"{dataset}/*")
            if PART_PATH.fullmatch(f"{dataset}/{path.name}")
        }

    def _clear_work(self) -> None:
        # The plan goes last: while it is there, the next build knows to finish tidying.
        for path in sorted(self.work.iterdir(), key=lambda path: path.name == PLAN):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name != _LOCK:
                path.unlink(missing_ok=True)

    def _is_whole(self, part: Part) -> bool:
        """A run that was stopped in the final swap has moved some files already."""
        place = self.work if (self.work / part.path).exists() else self.path
        return part.fault(place, deep=True) is None

    def _require_ours(self) -> None:
        for path in (self.path, *self.path.parents):
            if path.is_file():
                raise BuildError(f"{path} is a file. Give --out a new or empty folder.")
            if path.name in COLUMNS and holds_database(path.parent):
                raise BuildError(f"{path} is part of a database. Give --out another folder.")
        if not self.path.exists() or holds_database(self.path):
            return
        names = {path.name for path in self.path.iterdir()} - _LEFT_BY_SYSTEMS
        begun = all(
            path.name == _LOCK or path.name.startswith(f".{PLAN}.") for path in self.work.glob("*")
        )
        if names - {WORK_FOLDER} or not begun:
            raise BuildError(
                f"{self.path} holds files that are not a make24 database, and even --force "
                "leaves those alone. Give --out a new or empty folder."
            )

    def _taken(self, by: str) -> BuildError:
        return BuildError(
            f"{self.path} holds {by}. Use --force to replace it, or another --name or --out."
        )
