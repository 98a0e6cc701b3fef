"""The part of a text or a chat that is the reply."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

# How chat templates open the model's turn, with their special tokens kept or dropped.
_TURN = re.compile(
    r"<\|im_start\|>assistant|<\|start_header_id\|>assistant|<start_of_turn>model|\[/INST\]"
    r"|<[|｜][Aa]ssistant[|｜]>|\n(?:assistant|model)\n|assistant\n\n|Assistant:|ASSISTANT:"
)
_THINKING = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def last_turn(text: str) -> str:
    """
    >>> last_turn("User: Reply like <answer>1+2</answer>. Assistant: Hmm")
    ' Hmm'
    """
    return _TURN.split(text)[-1]


def thought_and_said(text: str) -> tuple[str, str]:
    """The finished reasoning, and what is outside all reasoning. A template may have opened it.

    >>> thought_and_said("a</think>b<think>c</think>d<think>e")
    ('a\\nc', 'b\\nd')
    """
    first, *rest = _THINKING.split(text)
    if not rest:
        return "", text
    thought: list[str] = []
    said = [first]
    inside = False
    for closes, part in zip(rest[::2], rest[1::2], strict=True):
        if closes and inside:
            thought.append(said.pop())
        elif closes:
            # The opening tag was in the prompt, so all so far was reasoning.
            thought += said
            said = []
        elif inside:
            part = f"{said.pop()}\n{part}"[-10_000:]
        said.append(part)
        inside = not closes
    if inside:
        said.pop()  # Reasoning that never ends counts as neither.
    return "\n".join(thought), "\n".join(said)


def text_of(answer: object) -> str:
    """Text as it is, or the assistant's last message of a chat."""
    if type(answer) is str:
        return answer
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
