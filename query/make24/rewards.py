"""Reward functions for verl and TRL: 1.0 for a correct answer, and else 0.0.

No answer makes them raise. A row with no puzzle in it does, as that is a mistake in the set-up.
"""

import json
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

from make24.files.columns import RULE_COLUMNS
from make24.files.records import puzzle_of
from make24.grading.carried import carried_rules
from make24.grading.judge import grade
from make24.grading.verdict import Puzzle

# These are absolute because verl loads this file by its path.
from make24.options import rules_and_target
from make24_engine.errors import InputError, TimeLimitError

__all__ = ["compute_score", "reward"]

# Only "no solution" takes a search. Six cards need a small part of this.
_TIMEOUT = 5.0
_NOT_PUZZLES = ("prompt", "prompts", "completion", "completion_ids")


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
) -> float:
    """For verl. `ground_truth` has `numbers` and `target`, and `extra_info` may have the rules.

    >>> compute_score("make24", "<answer>6*4</answer>", {"numbers": [4, 6], "target": 24})
    1.0
    """
    if isinstance(ground_truth, str) and ground_truth.lstrip().startswith("{"):
        with suppress(ValueError):
            ground_truth = json.loads(ground_truth)
    record = ground_truth if isinstance(ground_truth, Mapping) else {"numbers": ground_truth}
    return _score(solution_str, record, extra_info)


def reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """For TRL. A completion is text or a list of messages, and the columns hold the puzzles.

    >>> reward(["6*4", "No solution"], numbers=[[4, 6], [4, 6]], target=[24, 24])
    [1.0, 0.0]
    """
    # Trainers pass other things too, such as their state.
    cells = {
        name: list(column)
        for name, column in columns.items()
        if name not in _NOT_PUZZLES and _is_column(column)
    }
    for name, column in cells.items():
        if name in ("target", *RULE_COLUMNS) and len(column) != len(completions):
            raise InputError(f"The column {name} must have a value for each completion.")
    cells = {name: column for name, column in cells.items() if len(column) == len(completions)}
    shared = {name: value for name, value in columns.items() if isinstance(value, str | int)}
    scores = []
    for row, completion in enumerate(completions):
        record = shared | {name: column[row] for name, column in cells.items()}
        scores.append(_score(completion, record, record.get("extra_info")))
    return scores


def _is_column(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping) or not getattr(value, "ndim", 1):
        return False
    return isinstance(value, Sized) and hasattr(value, "__getitem__")


def _score(answer: object, record: Mapping[str, object], extra_info: object) -> float:
    try:
        cards, target = puzzle_of(record)
    except InputError as error:
        fault = str(error).partition(" Give --")[0]
        raise InputError(
            f"Cannot find the puzzle among {', '.join(map(str, record)) or 'no columns'}. {fault} "
            "A reward needs `numbers` (or `cards`) and `target`, as `make24 export` writes them."
        ) from None
    carried = carried_rules({**extra_info, **record} if isinstance(extra_info, Mapping) else record)
    rules, goal = rules_and_target(carried, target=target)
    puzzle = Puzzle(tuple(sorted(cards)), goal, rules, allow_negation=False)
    try:
        return float(grade(answer, puzzle, _TIMEOUT).correct)
    except TimeLimitError:
        return 0.0
