"""Runs make24 as a user does: as a process."""

import json
import subprocess
import sys

MAKE24 = [sys.executable, "-m", "make24"]


def run(*arguments, status=0, **options):
    """The finished process, which must end with `status` and show no traceback."""
    command = [*MAKE24, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert "make24 has a fault" not in done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def error_of(*arguments, **options):
    """The message of a command that must fail."""
    return run(*arguments, status=2, **options).stderr
