"""The 24 game and its relatives, solved exactly.

>>> import make24
>>> make24.solve([3, 3, 8, 8], target=24).solution
'8/(3-8/3)'

What this module exports is public, and so is `make24.rewards`. All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from make24_engine import __version__ as __version__

if TYPE_CHECKING:
    from make24.analysis.statistics import Breakdown as Breakdown
    from make24.analysis.statistics import Stats as Stats
    from make24.analysis.statistics import Tally as Tally
    from make24.database import Database as Database
    from make24.database import build as build
    from make24.database import open as open
    from make24.exporting.generating import generate as generate
    from make24.exporting.run import Export as Export
    from make24.grading.files import FileVerdict as FileVerdict
    from make24.grading.files import Marks as Marks
    from make24.grading.files import RowVerdict as RowVerdict
    from make24.grading.files import check_file as check_file
    from make24.grading.judge import check as check
    from make24.grading.targets import TargetMarks as TargetMarks
    from make24.grading.verdict import StepVerdict as StepVerdict
    from make24.grading.verdict import Verdict as Verdict
    from make24.pages.worksheet import Worksheet as Worksheet
    from make24.pages.worksheet import worksheet as worksheet
    from make24.solving.auditing import Audit as Audit
    from make24.solving.auditing import Finding as Finding
    from make24.solving.auditing import audit as audit
    from make24.solving.bulk import ExplainedRow as ExplainedRow
    from make24.solving.bulk import FileResult as FileResult
    from make24.solving.bulk import RowResult as RowResult
    from make24.solving.bulk import solve_file as solve_file
    from make24.solving.hand import Result as Result
    from make24.solving.hand import solve as solve
    from make24.solving.moves import Move as Move
    from make24.solving.reaching import Reach as Reach
    from make24.solving.reaching import ReachRow as ReachRow
    from make24.solving.reaching import reach as reach
    from make24.solving.why import Rescue as Rescue
    from make24.storage.locations import DatabaseInfo as DatabaseInfo
    from make24.storage.locations import databases as databases
    from make24.verifying import Verification as Verification
    from make24.verifying import verify as verify
    from make24_engine.builder.estimate import Estimate as Estimate
    from make24_engine.errors import BuildError as BuildError
    from make24_engine.errors import DatabaseError as DatabaseError
    from make24_engine.errors import DatabaseWarning as DatabaseWarning
    from make24_engine.errors import InputError as InputError
    from make24_engine.errors import Make24Error as Make24Error
    from make24_engine.errors import MissingExtraError as MissingExtraError
    from make24_engine.errors import QueryError as QueryError
    from make24_engine.errors import TimeLimitError as TimeLimitError
    from make24_engine.game.rules import Rules as Rules
    from make24_engine.spec import Spec as Spec
    from make24_engine.verifier.shard import Fault as Fault

# A module is loaded when one of its names is first used, so each job pays only for itself.
_MODULES = {
    "make24.solving.auditing": "Audit Finding audit",
    "make24.solving.bulk": "ExplainedRow FileResult RowResult solve_file",
    "make24.exporting.generating": "generate",
    "make24.exporting.run": "Export",
    "make24.grading.files": "FileVerdict Marks RowVerdict check_file",
    "make24.grading.judge": "check",
    "make24.grading.targets": "TargetMarks",
    "make24.grading.verdict": "StepVerdict Verdict",
    "make24.pages.worksheet": "Worksheet worksheet",
    "make24.storage.locations": "DatabaseInfo databases",
    "make24.database": "Database build open",
    "make24.solving.hand": "Result solve",
    "make24.solving.moves": "Move",
    "make24.solving.reaching": "Reach ReachRow reach",
    "make24.solving.why": "Rescue",
    "make24.analysis.statistics": "Breakdown Stats Tally",
    "make24.verifying": "Verification verify",
    "make24_engine.builder.estimate": "Estimate",
    "make24_engine.errors": "BuildError DatabaseError DatabaseWarning InputError Make24Error "
    "MissingExtraError QueryError TimeLimitError",
    "make24_engine.game.rules": "Rules",
    "make24_engine.spec": "Spec",
    "make24_engine.verifier.shard": "Fault",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'make24' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
