"""The target and the answer in a line of a list for one hand."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from make24.files.answers import is_arithmetic
from make24.files.cells import target_in
from make24.files.source import Tell, mostly
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand, hand_text, narrowed

_NUMBER = r"(-?\d{1,3}(?:,\d{3})+|-?\d+)"
_EQUALS = r"(?:=>|->|→|=)"
_WORD = r"(?:(?i:target|make|目标|目標)\s*)?"
_BULLET = re.compile(r"[-–*•]\s+|•")
# With no space after it, a point is a decimal one. Brackets may hold a card, as in (4) + 4.
_NUMBERING = re.compile(
    rf"(?!\(\d+\)\s*+(?:[+*/^!×÷]|-\s)){_WORD}\(?{_NUMBER}\s*(?:(?P<colon>:)|[)、]|\.(?=[\s(]|$))\s*"
)
_TARGET_FIRST = re.compile(rf"{_WORD}{_NUMBER}\s*(?:{_EQUALS}\s*(.*)|$|\s[-–\s]*+([^\W\d]\D*))")
_TARGET_LAST = re.compile(rf"{_EQUALS}\s*+{_NUMBER}(?:[\s.,!]\D*)?$")
_SEVERAL = re.compile(
    r"=.*[\d)!~][\s,;]++\d+\s*=|=\s*+\d++(?:\t|\s{3}).*=|=(?:\t|\s{3})\s*+\d++\s*="
)
# A row of a worksheet's key, where only a gap parts the target from the solution.
_KEY_ROW = re.compile(r"(-?\d+)\s++([^=]+?)\s*=\s*\1")
_LONGEST_LINE = 2000


class Line(NamedTuple):
    target: int | None
    answer: str


class LineReader:
    """Reads the lines of one list. Its `opening` lines show how they are bulleted or numbered."""

    def __init__(self, opening: Sequence[str], hand: Hand, tell: Tell) -> None:
        self._digits = _digits(hand_text(hand))
        self._tell = tell
        lines = [_bare(line) for line in opening if len(line) <= _LONGEST_LINE]
        bullets = [_BULLET.match(line) for line in lines if _digits(line)]
        self._has_bullets = any(bullets) and mostly(map(bool, bullets))
        if self._has_bullets and any(line.startswith(("- ", "– ")) for line in lines):
            tell("A dash and a space before a line are taken for a bullet, not a minus sign.")
        starts = [start for line in lines if (start := self._start(self._unbulleted(line)))]
        numbers = [_target(start[1]) for start in starts]
        stated = [stated_target(start.string[start.end() :]) for start in starts]
        differ = [own not in (None, n) for own, n in zip(stated, numbers, strict=True)]
        counts_up = numbers == list(range(1, len(numbers) + 1))
        # A colon usually follows a target, so with those, every line must name another.
        has_colons = any(start["colon"] for start in starts)
        is_numbered = all(differ) and counts_up if has_colons else mostly(differ)
        self._is_numbered = bool(starts) and is_numbered

    def read(self, line: str) -> Line:
        """
        >>> reader = LineReader([], (4, 4, 4, 4), lambda note: None)
        >>> reader.read("4.4/.4 = 11"), reader.read("1. 48 = 6!!")
        (Line(target=11, answer='4.4/.4'), Line(target=48, answer='6!!'))
        """
        if len(line) > _LONGEST_LINE:
            raise InputError(f"It has more than {_LONGEST_LINE:,} characters.")
        text = self._unbulleted(_bare(line))
        if _SEVERAL.search(text):
            raise InputError("It seems to hold several answers. Give each a line of its own.")
        if not (start := self._start(text)):
            return self._own(text)
        number, rest = _target(start[1]), text[start.end() :]
        is_equation = "=" in rest
        opens_with_target = rest.count("=") == 1 and _TARGET_FIRST.fullmatch(rest)
        is_label = self._is_numbered or opens_with_target
        if start["colon"] and not is_label:
            return Line(number, rest)
        if is_label or (is_equation and stated_target(rest) is not None):
            own = self._own(rest)
            if own.target != number:
                self._tell("It is taken for a numbered list: its first numbers are no targets.")
            return own
        self._tell("Where a line names no other target, the number before it is taken for that.")
        return Line(number, rest)

    def target_of(self, line: str) -> int | None:
        """The target that a line names, in any way. No note is told."""
        text = self._unbulleted(_bare(line[:_LONGEST_LINE]))
        start = self._start(text)
        own = stated_target(text[start.end() :] if start else text)
        return _target(start[1]) if start and own is None and not self._is_numbered else own

    def is_title(self, line: str) -> bool:
        """Whether it is words, or the hand, and no answer."""
        names_target = re.search("[=:.)>→]", line) and self.target_of(line) is not None
        if names_target or is_arithmetic(line):
            return False
        is_the_hand = _digits(line) == self._digits and not re.search("[-+*/!^]", line)
        return is_the_hand or re.search(r"[^\W\d_]{2}", line) is not None

    def _own(self, text: str) -> Line:
        # In 4 (4+4-4) = 4, the first number is a card.
        if (row := _KEY_ROW.fullmatch(text)) and _digits(row[2]) == self._digits:
            return Line(_target(row[1]), row[2])
        line = _split(text)
        if line.answer.isdecimal() and line.target not in (None, int(line.answer)):
            self._tell("Where both sides of = are plain numbers, the left is taken for the target.")
        return line

    def _unbulleted(self, text: str) -> str:
        bullet = _BULLET.match(text)
        return text[bullet.end() :] if bullet and self._has_bullets else text

    def _start(self, text: str) -> re.Match[str] | None:
        """The number before a line. There is none in `4:4+4-4 = 1` or `(4)(4)+4+4 = 24`."""
        start = _NUMBERING.match(text)
        expression, equals, _ = text.partition("=")
        may_be_card = start and equals and (start["colon"] or text.startswith("("))
        return None if may_be_card and _digits(expression) == self._digits else start


def stated_target(text: str) -> int | None:
    """The target that an answer names before or after an equals sign, if it does."""
    return _split(_bare(text[:_LONGEST_LINE])).target


def _split(text: str) -> Line:
    if first := _TARGET_FIRST.fullmatch(text):
        return Line(_target(first[1]), first[2] or first[3] or "")
    if last := _TARGET_LAST.search(text):
        before = text[: last.start()].rstrip()
        # The last of several steps needs its result.
        return Line(_target(last[1]), text if "=" in before else before)
    return Line(None, text)


def _target(number: str) -> int | None:
    """None for one too large to be a target."""
    try:
        return target_in(number)
    except InputError:
        return None


def _bare(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet saves round a line."""
    return narrowed(line).strip().strip(' \t,;"')


def _digits(text: str) -> list[str]:
    return sorted(filter(str.isdigit, text))
