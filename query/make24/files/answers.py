"""Which column holds the answers to grade, and the samples in one of its cells.

A file often has a reference answer beside the model's, and to grade that would give full marks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto

from make24.files.cells import answer_in, is_empty, unprinted, unwrapped
from make24.files.columns import ColumnPlaces, Wanted, find_columns, key_of, listed
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.rules import FIRST_RULES

# All are singular, and stand for their plurals too.
_REPLY = (
    *("resp", "completion", "response", "output", "choice", "generation", "generatedtext"),
    *("prediction", "reply", "modeloutput", "modelresponse", "回答"),
)
_DATASETS_TOO = ("completion", "output")
"""Datasets give these names to their own answers."""
_ANSWER = ("answer", "答案", "算式", "解答")
_SOLUTION = ("expression", "formula", "equation", "solution")
_ANY_ANSWER = (*_REPLY, *_ANSWER, *_SOLUTION)
# What was taken from a reply may be a bare number.
_EXTRACTED = (*_ANSWER, "pred", "predict", "generated")
# These may well hold arithmetic, but it is no attempt at the puzzle.
_PROSE = (
    *("prompt", "question", "instruction", "arg", "problem", "comment", "note"),
    *("reasoning", "thinking", "explanation", "working"),
)
_LABEL = ("id", "name", "pupil", "student", "model", "split", "group", "source", "level", "op")
_REFERENCE = re.compile(
    r"^doc\.|reward_model\.|extra_info\.|truth|gold|reference|expected|correct|(?<![a-z])(key|label)$"
)
# Between bare digits, - and / are as likely to be in a date or a model's name.
_ARITHMETIC = re.compile(
    r"[\d)] ?[+*×÷] ?(?!\d\d:\d)[\d(]|\d [-/x] \d|\) ?[-/x] ?[\d(]|\d ?[-/x] ?\("
    r"|<answer>|\\boxed|o solution|.role.: .assistant"
)
# This may be a date or a mark, but unlike gpt-4-0613 it may also be an answer.
_JOINED_NUMBERS = re.compile(r"(?<![A-Za-z\d.-])-?\d+[\Wx]+\d")
_NUMBER_OR_TRUTH = re.compile(
    r"-?[\d.,]+(e[-+]?\d+)?|\d\d\d\d-[-+\d.:TZ ]+|[\d:]+|true|false", re.IGNORECASE
)
_DEEPEST_SAMPLE = 10


class _Kind(Enum):
    REPLY = auto()
    """Named as a model's."""
    ANSWER = auto()
    """A pupil's or a model's, unless another column is."""
    REFERENCE = auto()
    ATTEMPT = auto()
    """Of no usual name, but it looks like answers."""
    TEXT = auto()
    """It could be anything, even a very bad model's replies."""


def wanted_columns(
    names: Sequence[str], wanted: Wanted, samples: Sequence[Sequence[object]]
) -> ColumnPlaces:
    """`find_columns`, with the answers if they are wanted and just one column could be meant.

    >>> columns = wanted_columns(["doc.nums", "doc.completion", "resps"], Wanted(answers=True), [])
    >>> columns.answer, columns.passed_over
    (2, ('doc.completion',))
    """
    columns = find_columns(names, wanted, samples)
    if not wanted.answers or columns.answer is not None:
        return columns
    keys = [name.rpartition(".")[2] for name in names]
    is_export = {"prompt", *FIRST_RULES} <= set(keys)
    places: dict[_Kind | None, list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        cells = [row[at] for row in samples if not is_empty(row[at])]
        # The completions in a chat export are its own solutions, unless a model wrote over them.
        kind = _Kind.ATTEMPT if is_export and keys[at] == "completion" else _kind(name, cells)
        if name and at not in (*columns.cards, columns.target):
            places[kind].append(at)
    replies, answers, references, attempts, texts = (places[kind] for kind in _Kind)
    is_plainly_a_reply = bool(replies) and names[replies[0]] not in _DATASETS_TOO
    if replies:
        choices = replies if is_plainly_a_reply else replies + attempts
    elif answers:
        choices = answers + attempts
    else:
        choices = references + attempts + texts if references or attempts else []
    if len(choices) != 1:
        return columns._replace(passed_over=tuple(names[at] for at in sorted(choices)))
    others = answers + references + attempts + ([] if is_plainly_a_reply else texts)
    passed_over = (names[at] for at in others if at not in choices)
    return columns._replace(answer=choices[0], passed_over=tuple(passed_over))


def _kind(name: str, cells: Sequence[object]) -> _Kind | None:
    path = re.sub(r"(\.(message|content|text))+$", "", name.lower())
    key = _singular(path.rpartition(".")[2])
    words = list(map(_singular, re.findall(r"[^\W\d_]+", path.rpartition(".")[2]))) or [""]
    if words[-1] in _PROSE:
        return None
    is_reference = key in _SOLUTION or _REFERENCE.search(path)
    if key in _ANY_ANSWER:
        if is_reference:
            return _Kind.REFERENCE
        return _Kind.REPLY if key in _REPLY else _Kind.ANSWER
    is_numeric = bool(cells) and all(_NUMBER_OR_TRUTH.fullmatch(str(cell)) for cell in cells)
    is_label = words[-1] in _LABEL and not any(_JOINED_NUMBERS.search(str(cell)) for cell in cells)
    is_text = not (is_numeric or is_label)
    is_named_so = words[-1] in _EXTRACTED or (
        is_text and any(word in _ANY_ANSWER for word in words)
    )
    if is_named_so or any(_ARITHMETIC.search(str(cell)) for cell in cells):
        return _Kind.REFERENCE if is_reference else _Kind.ATTEMPT
    return _Kind.TEXT if is_text and not is_reference else None


def _singular(name: str) -> str:
    return key_of(name).removesuffix("s")


def answers_in(cell: object, cards: Hand, *, is_from_grid: bool = False) -> tuple[object, ...]:
    """Each is text, or chat messages.

    >>> answers_in([["4*6"], {"text": "6*4"}], (4, 6)), answers_in("['4*6', '6*4']", (4, 6))
    (('4*6', '6*4'), ('4*6', '6*4'))
    """
    if is_from_grid and type(cell) is str:
        cell = unwrapped(cell)
    # A grid can only print its lists. Elsewhere, a printed list of objects is a reply in JSON.
    items = unprinted(cell)
    if isinstance(items, list) and (is_from_grid or all(isinstance(item, str) for item in items)):
        cell = items
    if isinstance(cell, list | dict):
        return tuple(_samples(cell, 0)) or ("",)
    return (answer_in(cell, cards),)


def _samples(value: object, depth: int) -> Iterator[object]:
    if depth > _DEEPEST_SAMPLE:
        raise InputError("Its answers are nested too deeply.")
    if isinstance(value, str) or _has(value, "role"):
        yield value
    elif isinstance(value, Mapping):
        yield from _samples(_text_field(value), depth + 1)
    elif not isinstance(value, list):
        yield answer_in(value, ())
    elif any(_has(item, "role") for item in value):
        yield value
    elif value and all(_has(item, "from") and _has(item, "value") for item in value):
        # ShareGPT's names for the parts of a chat.
        roles = {"gpt": "assistant"}
        yield [
            {"role": roles.get(str(turn["from"]), turn["from"]), "content": turn["value"]}
            for turn in value
        ]
    elif any(_has(item, "type") and item["type"] in ("text", "thinking") for item in value):
        yield {"content": value}  # The parts of one message.
    else:
        for item in value:
            yield from _samples(item, depth + 1)


def _has(value: object, field: str) -> bool:
    return isinstance(value, Mapping) and field in value


def _text_field(sample: Mapping[str, object]) -> object:
    fields = {_singular(str(name)): value for name, value in sample.items()}
    for name in ("message", "text", "content", *_ANY_ANSWER):
        if name in fields:
            return fields[name]
    attempts = [value for value in sample.values() if _ARITHMETIC.search(str(value))]
    if len(sample) > 1 and len(attempts) != 1:
        raise InputError(f"It is not clear which of {listed(list(fields))} holds its answer.")
    return next(iter(attempts or sample.values()), None)
