"""Where the tests find the checkout's own files."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
OLD_DATABASES = ROOT / "tests" / "old_databases"
