"""Grades answers exactly.

The text passes through these modules in order: replies, notation, prose, statements, final, judge.
"""

from make24.grading.files import FileVerdict, RowVerdict, check_file
from make24.grading.judge import check
from make24.grading.verdict import Verdict

__all__ = ["FileVerdict", "RowVerdict", "Verdict", "check", "check_file"]
