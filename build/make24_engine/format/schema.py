"""The datasets of a database, and the columns that their files hold."""

from make24_engine.game.rules import FIRST_RULES
from make24_engine.spec import Spec, deck_of

FORMAT_VERSION = 2
"""Rises when files change so that an older make24 could not read them."""
RESULTS_VERSIONS = {"all": 1, "one": 2}
"""By depth. Each rises when the solvers give other rows for some spec."""

# The types are Arrow's names. A hand's cards are stored once, as its text.
COLUMNS = {
    "hands": {"hand_id": "int64", "hand": "string", "deals": "int64"},
    "puzzles": {
        "hand_id": "int64",
        "target": "int64",
        "solvable": "bool",
        "solution": "string",
        "n_solutions": "int32",
        "needs_fraction": "bool",
        "difficulty": "double",
    },
    "solutions": {
        "hand_id": "int64",
        "target": "int64",
        "rank": "int32",
        "expression": "string",
        "uses_fraction": "bool",
        "n_add": "int32",
        "n_sub": "int32",
        "n_mul": "int32",
        "n_div": "int32",
        "peak": "double",
    },
}
NULLABLE = {"solution", "needs_fraction", "difficulty"}
_NEED_ALL_SOLUTIONS = {"n_solutions", "difficulty"}


def format_of(spec: Spec) -> int:
    """The oldest format that can hold a spec, so that older releases open all that they can."""
    rules = spec.rules
    first = (
        tuple(rules.flags()) == FIRST_RULES
        and {*rules.operators} <= {*"+-*/^"}
        and deck_of(spec).values[0] >= 0
        and (spec.solutions == "one" or not rules.signed)
    )
    return 1 if first else FORMAT_VERSION


def stored_columns(depth: str) -> dict[str, dict[str, str]]:
    """The datasets and columns that a database of this depth has on disk."""
    if depth == "all":
        return COLUMNS
    puzzles = COLUMNS["puzzles"].items()
    return {
        "hands": COLUMNS["hands"],
        "puzzles": {name: kind for name, kind in puzzles if name not in _NEED_ALL_SOLUTIONS},
    }
