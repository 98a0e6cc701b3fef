"""The datasets of a database, and the columns that their files hold."""

from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import FIRST_RULES, FOUR_OPS
from make24_engine.spec import Spec, deck_of

FORMAT_VERSION = 3
"""Rises when files change so that an older make24 could not read them."""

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
_PUZZLE_COLUMNS = {
    "one": ("hand_id", "target", "solvable", "solution", "needs_fraction"),
    "none": ("hand_id", "target", "solvable"),
}
_FORMAT_2_OPERATORS = {*"+-*/^", "fact", "sqrt", "neg", "join"}


def format_of(spec: Spec) -> int:
    """The oldest format that can hold a spec, so that older releases open all that they can."""
    rules = spec.rules
    if spec.solutions == "none" or not {*rules.operators} <= _FORMAT_2_OPERATORS:
        return 3
    first = (
        tuple(rules.flags()) == FIRST_RULES
        and {*rules.operators} <= {*"+-*/^"}
        and deck_of(spec).values[0] >= 0
        and (spec.solutions == "one" or not rules.signed)
    )
    return 1 if first else 2


def results_version(spec: Spec) -> int:
    """Rises for just those specs to which the solvers come to give other rows.

    At depth `one`, 2 may store another solution than 1 did, and 3 has no needless operator beyond
    the four. At depth `all`, 2 ranks a join as such an operator, ranks a root or a factorial
    after the others, and has the right rows for decks with negative cards.
    """
    if spec.solutions == "none":
        return 1
    operators = set(spec.rules.operators)
    if spec.solutions == "one":
        return 2 if operators <= set(FOUR_OPS) else 3
    costs = {OPERATORS[op].cost for op in spec.rules.wider_operators}
    return 2 if "join" in operators or len(costs) > 1 or was_built_wrong(spec) else 1


def was_built_wrong(spec: Spec) -> bool:
    """Whether results version 1 of this spec can hold wrong rows.

    Its shared tables went astray where some hands of a deck took negative steps and others did
    not. Hands of two cards share only the tables of single cards, which were always right.
    """
    cards, rules = deck_of(spec).values, spec.rules
    return (
        spec.solutions == "all"
        and spec.size >= 3
        and cards[0] < 0 <= cards[-1]
        and not (rules.whole or rules.signed)
    )


def stored_columns(depth: str) -> dict[str, dict[str, str]]:
    """The datasets and columns that a database of this depth has on disk."""
    if depth == "all":
        return COLUMNS
    puzzles = {name: COLUMNS["puzzles"][name] for name in _PUZZLE_COLUMNS[depth]}
    return {"hands": COLUMNS["hands"], "puzzles": puzzles}
