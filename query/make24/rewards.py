"""Reward functions for verl and TRL: 1.0 for a correct answer, and else 0.0.

No answer makes them raise. A row with no puzzle in it does, as that is a mistake in the set-up.
Each takes `strict`, `allow_negation`, and `format_score` for a legal expression that misses.
"""

import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any

# These are absolute because verl may load this file by its path.
from make24.files.cells import carried_rules, usual_cards
from make24.files.columns import UnclearColumnError
from make24.files.records import puzzle_of
from make24.grading import judge
from make24.grading.final import NO_SOLUTION, answer_in
from make24.grading.playing import value_of
from make24.grading.replies import text_of
from make24.grading.verdict import Question, Rejection
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import Hand, float_option
from make24_engine.game.rules import RULE_NAMES, Rules
from make24_engine.spec import DEFAULT_TARGET

__all__ = ["compute_score", "compute_score_and_acc", "reward", "strict_reward"]

# Only "no solution" takes a search. Eight cards need a small part of this.
_TIMEOUT = 5.0
_NOT_PUZZLES = ("prompt", "prompts", "completion", "completion_ids")
_SETTINGS = ("strict", "format_score", "allow_negation")
_KEYWORDS = ("target", *RULE_NAMES, *_SETTINGS)
_ONE_NUMBER = re.compile(r"\s*-?[0-9]+(,[0-9]{3})*([./][0-9]+)?\s*")
_DEFAULT_RULES = Rules()


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    **settings: Any,
) -> float:
    """For verl. `ground_truth` has `numbers` and `target`, and `extra_info` may have the rules.

    >>> compute_score("make24", "<answer>6*4</answer>", {"numbers": [4, 6], "target": 24})
    1.0
    """
    _warn_of_misspellings(settings)
    return _verl_scores(solution_str, ground_truth, extra_info, settings)["score"]


def compute_score_and_acc(
    data_source: object,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    **settings: Any,
) -> dict[str, float]:
    """`compute_score`, with the accuracy apart. verl would take a lone score for the accuracy.

    >>> compute_score_and_acc("make24", "6+4", {"numbers": [4, 6], "target": 24}, format_score=0.1)
    {'score': 0.1, 'acc': 0.0}
    """
    _warn_of_misspellings(settings)
    return _verl_scores(solution_str, ground_truth, extra_info, settings)


def _verl_scores(
    reply: str, truth: Any, extra_info: Mapping[str, Any] | None, settings: Mapping[str, Any]
) -> dict[str, float]:
    if isinstance(truth, str) and truth.lstrip().startswith("{"):
        with suppress(ValueError):
            truth = json.loads(truth)
    is_record = isinstance(truth, Mapping)
    record = truth if is_record else {"numbers": truth}
    cards, target = _puzzle(record)
    # One number alone is the answer to some other task, and no hand.
    is_one_number = not is_record and (len(cards) < 2 or _ONE_NUMBER.fullmatch(str(truth)))
    if not cards or is_one_number:
        raise _no_puzzle(record, f"The ground truth {str(truth)[:40]!r} is no puzzle.")
    row = {**(extra_info or {}), **record, **settings}
    return _scores(reply, cards, target, row, _stated_verdict(record, settings))


def reward(completions: Sequence[Any], **columns: Any) -> list[float | None]:
    """For TRL. A completion is text or a list of messages, and the columns hold the puzzles.

    A row whose numbers are None is of another task, and gets None.

    >>> reward(["6*4", "No solution", "72"], numbers=[[4, 6], [4, 6], None], target=[24, 24, None])
    [1.0, 0.0, None]
    """
    # Trainers pass other things too, such as their state.
    cells = {
        name: list(column)
        for name, column in columns.items()
        if name not in _NOT_PUZZLES and _is_column(column)
    }
    for name, column in cells.items():
        if name in _KEYWORDS and len(column) != len(completions):
            raise InputError(f"The column {name} must have a value for each completion.")
    cells = {name: column for name, column in cells.items() if len(column) == len(completions)}
    shared = {
        name: value for name, value in columns.items() if isinstance(value, str | int | float)
    }
    _warn_of_misspellings(shared)
    scores: list[float | None] = []
    for row, completion in enumerate(completions):
        record = shared | {name: column[row] for name, column in cells.items()}
        cards, target = _puzzle(record)
        solvable = _stated_verdict(record, shared)
        if isinstance(extra := record.get("extra_info"), Mapping):
            record = {**extra, **record}
        score = _scores(completion, cards, target, record, solvable)["score"] if cards else None
        scores.append(score)
    return scores


def strict_reward(completions: Sequence[Any], **columns: Any) -> list[float | None]:
    """`reward`, reading nothing but the last `<answer>` or `\\\\boxed{}`. Train with this one.

    >>> strict_reward(["<answer>6*4</answer>", "6*4"], numbers=[[4, 6], [4, 6]], target=[24, 24])
    [1.0, 0.0]
    """
    return reward(completions, **columns | {"strict": True})


def _warn_of_misspellings(keywords: Iterable[str]) -> None:
    """Trainers pass keywords of their own, so an unknown one is no error."""
    for keyword in keywords:
        if keyword not in _KEYWORDS:
            _warn_once(keyword)


@cache
def _warn_once(keyword: str) -> None:
    first_word = keyword.lower().partition("_")[0]
    started_alike = [name for name in _SETTINGS if name.partition("_")[0] == first_word]
    for meant in get_close_matches(keyword.lower(), _KEYWORDS, n=1, cutoff=0.8) or started_alike:
        message = f"make24's rewards ignore the keyword {keyword}. Did you mean {meant}?"
        warnings.warn(message, stacklevel=4)


def _is_column(value: Any) -> bool:
    is_numpy_scalar = getattr(value, "ndim", None) == 0
    if isinstance(value, str | bytes | Mapping) or is_numpy_scalar:
        return False
    return isinstance(value, Sized) and hasattr(value, "__getitem__")


def _puzzle(record: Mapping[str, Any]) -> tuple[Hand, int]:
    """No cards if their cell is empty."""
    numbers = record.get("numbers", record.get("nums"))
    target = record.get("target")
    cards = usual_cards(numbers.tolist() if hasattr(numbers, "tolist") else numbers)
    # The usual row needs no search for its columns.
    if cards and type(target) is int and "cards" not in record:
        return cards, target
    try:
        cards, target = puzzle_of(record)
    except InputError as error:
        if "reward_model" in record and record["reward_model"] is None:
            return (), 0  # A row of another task, in verl's layout.
        fault = error.fault if isinstance(error, UnclearColumnError) else str(error)
        raise _no_puzzle(record, fault) from None
    return cards, DEFAULT_TARGET if target is None else target


def _no_puzzle(record: Mapping[str, object], fault: str) -> InputError:
    return InputError(
        f"Cannot find the puzzle among {', '.join(map(str, record)) or 'no columns'}. {fault} "
        "A reward needs `numbers` (or `cards`) and `target`, as `make24 export` writes them."
    )


def _stated_verdict(record: Mapping[str, Any], settings: Mapping[str, Any]) -> bool | None:
    """Whether the row says that it is solvable. That holds only under the row's own rules."""
    solvable = record.get("solvable")
    if "reward_model" in record and isinstance(model := record["reward_model"], Mapping):
        truth = model.get("ground_truth")
        solvable = truth.get("solvable") if isinstance(truth, Mapping) else None
    if solvable is None or not settings.keys().isdisjoint(RULE_NAMES):
        return None
    return {"True": True, "False": False}.get(str(solvable))  # It may be one of NumPy's.


def _scores(
    reply: object, cards: Hand, target: int, row: Mapping[str, Any], solvable: bool | None
) -> dict[str, float]:
    carried = _DEFAULT_RULES if row.keys().isdisjoint(RULE_NAMES) else carried_rules(row)
    rules = judge.with_negation(carried, bool(row.get("allow_negation")))
    question = Question(rules.hand(cards), target, rules)
    final = answer_in(text_of(reply), question, strict=bool(row.get("strict")))
    if final == NO_SOLUTION:
        try:
            if solvable is None or rules != carried:
                solvable = judge.is_solvable(question, _TIMEOUT)
        except TimeLimitError:
            return {"score": 0.0, "acc": 0.0}
        return {"score": float(not solvable), "acc": float(not solvable)}
    try:
        value = value_of(final, question)[0] if final else None
    except Rejection:
        value = None
    if value is None or value == target:
        return {"score": float(value == target), "acc": float(value == target)}
    return {"score": float_option(row.get("format_score") or 0.0, "format_score"), "acc": 0.0}
