"""The part of a text or a chat that can hold the final answer."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

# How chat templates open the model's turn, with their special tokens kept or dropped.
_TURN = re.compile(
    r"<\|im_start\|>assistant|<\|start_header_id\|>assistant|<start_of_turn>model|\[/INST\]"
    r"|<[|｜][Aa]ssistant[|｜]>|\n(?:assistant|model)\n|assistant\n\n|Assistant:|ASSISTANT:"
)
_TAG = re.compile(r"< ?answer ?>", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"\b(?:if|example|format)\b[^.\n]*\b(?:write|answer|reply|respond|say|put|return|output)\b"
    r"[^.\n]*\Z",
    re.IGNORECASE,
)
_SENTENCE = 120


def reply_in(answer: object) -> str:
    """The text from the last `<answer>` tag, or else from the start, of the last reply.

    >>> reply_in([{"role": "user", "content": "1+2?"}, {"role": "assistant", "content": "3"}])
    '3'
    >>> reply_in("User: Reply like <answer>1+2</answer>. Assistant: Hmm")
    ' Hmm'
    """
    text = _TURN.split(_text(answer))[-1]
    start = max((tag.start() for tag in _TAG.finditer(text)), default=0)
    if _INSTRUCTION.search(text[max(start - _SENTENCE, 0) : start]):
        # A prompt's "If there is none, write <answer>No solution</answer>" is nobody's answer.
        rest = text[start:].partition("</answer>")
        if "no solution" in rest[0].lower():
            return rest[2]
    return text[start:]


def _text(answer: object) -> str:
    for message in reversed(_items(answer)):
        if not isinstance(message, Mapping):
            return _content(message)
        if _content(message.get("role", "assistant")) in ("assistant", "model"):
            return _content(message.get("content"))
    return ""


def _content(content: object) -> str:
    """A message's content is text, or a list of parts of which some are text."""
    parts = (part.get("text") if isinstance(part, Mapping) else part for part in _items(content))
    return "\n".join(filter(None, map(_part, parts)))


def _part(part: object) -> str:
    if isinstance(part, bytes):
        return part.decode(errors="replace")
    is_number = isinstance(part, int | float) and -1e100 < part < 1e100
    return str(part) if is_number or isinstance(part, str) else ""


def _items(value: Any) -> list[object]:
    """One thing alone is a list of one, as is a NumPy array of no dimensions."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_one = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)
