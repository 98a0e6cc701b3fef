"""Fixtures that every test file shares. No test sees the user's own databases."""

import os
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

import make24


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every process that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # On Windows, a command would write to a test's pipe in the system's code page.
    os.environ["PYTHONIOENCODING"] = "utf-8"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if sys.platform == "win32" and item.get_closest_marker("posix"):
            item.add_marker(pytest.mark.skip("takes what Windows lacks, such as signals or bash"))
        if marker := item.get_closest_marker("slow_after"):
            seen[item.function] += 1
            if seen[item.function] > marker.args[0]:
                item.add_marker("slow")


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("MAKE24_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def reference():
    """The folder of outside data to compare with."""
    if not (folder := os.environ.get("MAKE24_REFERENCE")):
        pytest.skip("MAKE24_REFERENCE does not name a folder of reference files")
    return Path(folder)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a database once for each set of options, and gives its path. Leave it unchanged."""
    paths = {}

    def build(preset=None, **flags):
        key = preset, repr(sorted(flags.items()))
        if key not in paths:
            out = tmp_path_factory.mktemp("built") / (preset or "game")
            with make24.build(preset, out=out, progress=False, **flags) as database:
                paths[key] = database.path
        return paths[key]

    return build
