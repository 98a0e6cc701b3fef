"""Which column holds the answers to grade, and the samples in one of its cells.

A file often has a reference answer beside the model's, and to grade that would give full marks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any

from make24.files.cells import answer_in, is_empty, unprinted, unwrapped
from make24.files.columns import ColumnPlaces, Samples, Wanted, find_columns, key_of, listed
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
_MODELS = ("gpt", "claude", "gemini", "llama", "qwen", "deepseek", "mistral")
# These may well hold arithmetic. That of a prompt is no attempt, and that of a remark seldom is.
_PROMPT = ("prompt", "question", "instruction", "arg", "problem")
_REMARK = ("comment", "note", "reasoning", "thinking", "explanation", "working")
_LABEL = ("id", "name", "pupil", "student", "model", "split", "group", "source", "level", "op")
_REFERENCE = re.compile(
    r"^doc\.|reward_model\.|extra_info\.|truth|gold|reference|expected|correct|(?<![a-z])(key|label)$"
    r"|标准|標準|参考|參考|正确|正確"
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
_PARTS = ("text", "thinking", "reasoning")
_SPEAKERS = ("gpt", "assistant", "model")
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


def wanted_columns(names: Sequence[str], wanted: Wanted, samples: Samples) -> ColumnPlaces:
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
    if replies and names[replies[0]] not in _DATASETS_TOO:
        # A training set has its own answer in `response`. An export has it in `completion`.
        doubts = [at for at in attempts if keys[at] != "completion" and "response" in names]
        rivals = [at for at in doubts if _is_another_reply(names[at], at, replies[0], samples)]
        choices, texts = replies + rivals, []
    elif replies or answers:
        choices = (replies or answers) + attempts
    else:
        choices = references + attempts + texts if references or attempts else []
    if len(choices) != 1:
        return columns._replace(passed_over=tuple(names[at] for at in sorted(choices)))
    passed_over = (names[at] for at in answers + references + attempts + texts if at not in choices)
    return columns._replace(answer=choices[0], passed_over=tuple(passed_over))


def _is_another_reply(name: str, at: int, reply: int, samples: Samples) -> bool:
    """Whether a column holds whole replies that are no extracts of those in `reply`."""
    *owner, noun = _words(name)
    pairs = [(str(row[at]), str(row[reply])) for row in samples if not is_empty(row[at])]
    others = [cell for cell, text in pairs if cell not in text and text not in cell]
    is_a_models = noun in _REPLY and any(word in (*_MODELS, "model", "llm") for word in owner)
    return any(is_a_models or "<answer>" in cell for cell in others)


def passed_over_note(name: str, others: Sequence[str]) -> str:
    return f"Its column {name!r} is graded. For {listed(others)}, give --answer-column."


def rank_of(name: str) -> int:
    """By its name alone: 2 for a model's replies, 0 for a reference, and 1 for any other."""
    if _kind(name, ()) is _Kind.REFERENCE:
        return 0
    return 2 if any(_singular(key) in _REPLY for key in name.split(".")) else 1


def has_answers(names: Sequence[str]) -> bool:
    """Whether one is named as a pupil's or a model's."""
    return any(_kind(name, ()) in (_Kind.REPLY, _Kind.ANSWER, _Kind.ATTEMPT) for name in names)


def is_arithmetic(text: str) -> bool:
    """Whether it is plainly an attempt at a puzzle."""
    return _ARITHMETIC.search(text) is not None


def _kind(name: str, cells: Sequence[object]) -> _Kind | None:
    path = re.sub(r"(\.(message|content|text))+$", "", name.lower())
    key, words = _singular(path.rpartition(".")[2]), _words(path)
    if words[-1] in _PROMPT:
        return None
    if words[-1] in _REMARK:
        return _Kind.TEXT
    is_reference = key in _SOLUTION or _REFERENCE.search(path)
    if key in _ANY_ANSWER:
        if is_reference:
            return _Kind.REFERENCE
        return _Kind.REPLY if key in _REPLY else _Kind.ANSWER
    is_numeric = bool(cells) and all(_NUMBER_OR_TRUTH.fullmatch(str(cell)) for cell in cells)
    is_label = words[-1] in _LABEL and not any(_JOINED_NUMBERS.search(str(cell)) for cell in cells)
    is_text = not (is_numeric or is_label)
    is_named_so = words[-1] in (*_EXTRACTED, *_MODELS) or (
        is_text and any(word in (*_ANY_ANSWER, *_MODELS) for word in words)
    )
    if is_named_so or any(is_arithmetic(str(cell)) for cell in cells):
        return _Kind.REFERENCE if is_reference else _Kind.ATTEMPT
    return _Kind.TEXT if is_text and not is_reference else None


def _words(path: str) -> list[str]:
    """Those of its last key. A dot before a digit is in a version, and Chinese has no spaces."""
    key = re.split(r"\.(?!\d)", path)[-1].replace("答案", " 答案")
    return [_singular(word) for word in re.findall(r"[^\W\d_]+", key)] or [""]


def _singular(name: str) -> str:
    return key_of(name).removesuffix("s")


def answers_in(
    cell: object, cards: Hand, *, column: str = "", is_from_grid: bool = False
) -> tuple[object, ...]:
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
    if not isinstance(cell, list | dict):
        return (answer_in(cell, cards),)
    # Under a name such as `completions`, an assistant's messages alone are no chat.
    if column[:-1] in _REPLY and all(_field(each, "role") == "assistant" for each in cell):
        cell = [[message] for message in cell]
    return tuple(_samples(cell, 0)) or ("",)


def _samples(value: Any, depth: int) -> Iterator[object]:
    if depth > _DEEPEST_SAMPLE:
        raise InputError("Its answers are nested too deeply.")
    if isinstance(value, str) or _field(value, "role"):
        yield value
    elif isinstance(value, Mapping):
        yield from _samples(_text_field(value), depth + 1)
    elif not isinstance(value, list):
        yield answer_in(value, ())
    elif any(_field(item, "role") for item in value):
        yield value
    elif value and all(_field(item, "from") and "value" in item for item in value):
        # This is a chat in ShareGPT's layout, of which only the model's turns matter.
        yield [{"content": turn["value"]} for turn in value if turn["from"] in _SPEAKERS]
    elif any(_field(item, "type") in _PARTS for item in value):
        yield {"content": value}  # The parts of one message.
    else:
        for item in value:
            yield from _samples(item, depth + 1)


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else None


def _text_field(value: Mapping[object, object]) -> object:
    sample = {str(name): field for name, field in value.items()}
    fields = {_singular(name): field for name, field in sample.items()}
    for name in ("message", "text", "content", *_REPLY):
        if name in fields:
            return fields[name]
    others = [name for name in sample if not _REFERENCE.search(name)]
    named = [name for name in others if _words(name)[-1] in (*_SOLUTION, *_EXTRACTED)]
    choices = named or [name for name in others if is_arithmetic(str(sample[name]))]
    if len(sample) > 1 and len(choices) != 1:
        raise InputError(f"It is not clear which of {listed(list(sample))} holds its answer.")
    return next((sample[name] for name in choices or sample), None)
