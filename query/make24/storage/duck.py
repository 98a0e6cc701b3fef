"""DuckDB, for every other module to import. On some processors, to load it would be a crash."""

import sys

from make24_engine.errors import Make24Error
from make24_engine.library import lacks_vectors


def _require_a_duckdb_that_runs_here() -> None:
    """From version 2, DuckDB's wheels for Linux on x86-64 hold AVX2 code and no other."""
    if sys.platform != "linux" or not lacks_vectors():
        return
    from importlib.metadata import version

    if int(version("duckdb").partition(".")[0]) >= 2:
        raise Make24Error(
            f"DuckDB {version('duckdb')} needs a processor with AVX2, which this one lacks. "
            'make24 works as well with an older DuckDB: pip install "duckdb<2"'
        )


_require_a_duckdb_that_runs_here()

import duckdb as duckdb  # noqa: E402
from duckdb.func import FunctionNullHandling as FunctionNullHandling  # noqa: E402
from duckdb.func import PythonUDFType as PythonUDFType  # noqa: E402
