"""The part of a text or a chat that is the reply, and the parts of that which are marked."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

GAP = "⋯"
"""Stands for what is left out of a huge reply."""

# How chat templates open the model's turn, with their special tokens kept or dropped.
_TURN = re.compile(
    r"<\|im_start\|>assistant|<\|start_header_id\|>assistant|<start_of_turn>model|\[/INST\]"
    r"|<[|｜][Aa]ssistant[|｜]>|\n(?:assistant|model)\n|assistant\n\n|Assistant:|ASSISTANT:"
)
_END_OF_THINKING = re.compile("</think(?:ing)?>", re.IGNORECASE)
_THINKING = re.compile(
    r"<think(?:ing)?>(?:[^<]++|<(?!/think(?:ing)?>))*+(?:</think(?:ing)?>)?", re.IGNORECASE
)
_LONGEST_WHOLE, _READ_BEFORE, _READ_AFTER = 200_000, 50_000, 10_000
_BRACE = re.compile(r"\\boxed\{|[{}]")
# A text under a key that names the answer; or the end of any other text, and of what holds it.
_JSON = re.compile(
    r"""(["'])(?:final_?)?(?:answer|formula|expression|equation|solution)\\?\1\s*+:\s*+\\?\1"""
    r"""(?!-?[0-9.]+\\?\1)((?:(?!\\?\1).){1,10000}+)\\?\1"""
    r'|(?<=\S)\\?"[\s\]}"]{0,200}+(?:,|\Z|(?=[<`]))',
    re.IGNORECASE,
)


def last_turn(text: str) -> str:
    """
    >>> last_turn("User: Reply like <answer>1+2</answer>. Assistant: Hmm")
    ' Hmm'
    """
    return _TURN.split(text)[-1]


def without_reasoning(text: str) -> str:
    """Reasoning may never end, and a template may have opened it before the text began.

    >>> without_reasoning("a</think>b<think>c</think>d<think>e").split()
    ['b', 'd']
    """
    return _END_OF_THINKING.split(_THINKING.sub("\n", text))[-1]


def finished_reasoning(text: str) -> str:
    """All that comes before the last end of reasoning."""
    return "\n".join(_END_OF_THINKING.split(text)[:-1])


def abridged(text: str) -> str:
    """Of a huge text, only what is near its last box, last digit and end."""
    text = text.strip()
    if len(text) <= _LONGEST_WHOLE:
        return text
    last_digit = max(map(text.rfind, "0123456789０１２３４５６７８９"))
    parts, read = [], 0
    for place in sorted([text.rfind("\\boxed"), last_digit, len(text)]):
        start = max(place - _READ_BEFORE, read)
        if start > read:
            # The signs join the gap to what is left of a formula, so that it fails.
            parts.append(f"+{GAP}+")
        read = place + _READ_AFTER
        parts.append(text[start:read])
    return "".join(parts)


def with_json_tagged(text: str) -> str:
    """In JSON or a tool call, the text under a key such as "answer" counts as tagged."""
    return _JSON.sub(_tagged, text) if '":' in text or "':" in text else text


def _tagged(found: re.Match[str]) -> str:
    if (text := found[2]) is None:
        return ";"
    with suppress(ValueError):
        # JSON would read the start of LaTeX's \boxed, \frac or \times as an escape.
        if not any(start in text.replace("\\\\", "") for start in (r"\b", r"\f", r"\ti", r"\te")):
            text = json.loads(f'"{text}"')
    return f"<answer>{text}</answer>"


def marked_texts(text: str) -> Iterator[str]:
    r"""What the last complete tag and the boxes after it hold, last first.

    >>> list(marked_texts(r"<answer>1</answer> <answer>2</answer> \boxed{{3}} \boxed{4"))
    ['{3}', '2']
    """
    start = text.rfind("<answer>", 0, max(text.rfind("</answer>"), 0))
    end = text.find("</answer>", start) if start >= 0 else 0
    if (first := text.find("\\boxed{", end)) >= 0:
        opened: list[re.Match[str]] = []
        boxes: list[slice] = []
        for brace in _BRACE.finditer(text, first):
            if brace[0] != "}":
                opened.append(brace)
            elif opened and (opening := opened.pop())[0] != "{":
                while boxes and boxes[-1].start > opening.start():
                    boxes.pop()  # A box within this one is a part of it.
                boxes.append(slice(opening.end(), brace.start()))
        yield from (text[box] for box in reversed(boxes))
    if start >= 0:
        yield text[start + len("<answer>") : end]


def text_of(answer: object) -> str:
    """Text as it is, or the assistant's last message of a chat."""
    if type(answer) is str:
        return answer
    for message in reversed(_items(answer)):
        if not isinstance(message, Mapping):
            return _content(message)
        if _content(message.get("role", "assistant")) in ("assistant", "model"):
            return _content(message.get("content", message.get("parts")))
    return ""


def _content(content: object) -> str:
    """A message's content is text, or a list of parts of which some are text that is said."""
    texts = []
    for part in _items(content):
        if isinstance(part, Mapping):
            is_thought = part.get("thought") is True or str(part.get("type")) == "reasoning_text"
            part = None if is_thought else part.get("text")
        if isinstance(part, str) or (isinstance(part, int | float) and -1e100 < part < 1e100):
            texts.append(str(part))
        elif isinstance(part, bytes):
            texts.append(part.decode(errors="replace"))
    return "\n".join(filter(None, texts))


def _items(value: Any) -> list[object]:
    """One thing alone is a list of one, as is a NumPy array of no dimensions."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_one = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)
