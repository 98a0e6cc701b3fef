"""Starting builds, and waiting on what they do."""

import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from commands import MAKE24

# Sixteen shards, which take a few seconds in all.
LONG_BUILD = {"range": "1..44", "targets": "10..100", "solutions": "one"}
LONG_FLAGS = [f"--{flag}={value}" for flag, value in LONG_BUILD.items()]


@contextmanager
def started(*arguments, program=MAKE24, **options):
    """A process in a group of its own, as a shell starts one. It does not outlive the test."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    command = [*program, *map(str, arguments)]
    with subprocess.Popen(command, text=True, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=180):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def receipts(folder):
    return list(folder.glob(".building/receipts/*.json"))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def file_names(folder):
    """Names hold the files' hashes, so the same names mean the same rows."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))
