"""Unicode, LaTeX, HTML and Markdown as plain notation.

Whatever may be mathematics is kept, for an answer must never pass by losing a part of itself.
Every pattern here and in `prose` takes time linear in the text.
"""

import re
import unicodedata
from functools import lru_cache

from make24.grading.latex import ORNAMENT, without_latex

CUT = "\x0f"
"""Stands where a part of something far too long for an answer was left out."""

_SPELLINGS = {
    "*": "×✕✖⨉⨯∗·⋅∙•・",
    " / ": "÷➗",
    "/": "∕⁄",
    "-": "−–‐‑‒﹣➖",
    "+": "➕﹢",
    "=": "≈",
    "!": "❗❕‼",
    "[": "【〔",
    "]": "】〕",
    "'": "’",
    " ": "“”‘«»「」♠♥♦♣♤♡♢♧",
    ", ": "，、",
    ": ": "：",
    "; ": "。…∴¿¡",
    "->": "→⇒⟹⟶➡",
    "\n": "\r\v\f\x85\u2028\u2029",
    "x": "х",
    "°": "°",
    "": "\ufe0e\ufe0f",
}
_CHARACTERS = {char: plain for plain, chars in _SPELLINGS.items() for char in chars}
_UNUSUAL = re.compile(r"[^\n -~]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁻]+")
_QUOTES = re.compile(r"""```[a-z]*+(?=\n)|[`$"]|(?<![A-Za-z])'|'(?![a-z])|(?<![^\n])>""")
_HTML = re.compile(r"<(/?) ?([A-Za-z_]{1,20}) ?/?>|<\|[^<>\n]{1,40}\|>")
_TAGS = {"sup": ("^(", ")"), "sub": ("_(", ")"), "no_solution": ("; no solution; ", "")}
_STARS = re.compile(r"\*+|\n")
_UNDERSCORES = re.compile(r"(?<![\w)\]}])__?(?=[\w(\[])|(?<=[\w)\].])__?(?![\w(\[{])")
_OPENING_STARS = re.compile(r"(?<![-+/^(\d)\]}）AJQKT])(?<![(\d)\]}）AJQKT] )\*++[^\s)}]")
_CLOSING_STARS = re.compile(r"(?<=\S)\*++(?![-+/^\d(\[{（AJQKT])")
_HEADING = re.compile(
    r"^ ?(?:[-*_=]{3,} ?$|#+ |(?:[0-9]{1,2}[.)]|[a-z]\)) (?![-+*/^=)x]))"
    r"|\b(?:step|solution|option|attempt|method) ?[0-9]{1,2}(?::|[.)] | - )",
    re.MULTILINE | re.IGNORECASE,
)
_BULLET = re.compile(r"^ ?[-*+] (?=[^\n=a-z]*+[=a-z])", re.MULTILINE)
_FIRST_BULLET = re.compile(r"(?:(?<=:\n)|(?<=: \n)|(?<=:\n\n)) ?[-*] |\A ?\* ")
_SPACES = re.compile("  +")
_UNBROKEN = re.compile(r"[-+*/^()\[\]{}0-9]+")
# About four times the length of an expression for the largest hand.
_LONGEST_UNBROKEN = 10_000
_LONGEST_READ = 100_000
_TO_LAST_DIGIT = re.compile(r".*\d", re.DOTALL)


def plain_notation(text: str) -> str:
    r"""
    >>> plain_notation("**８ ÷ (3 − 8/3)**"), plain_notation("(4×6)²")
    (' 8 / (3 - 8/3) ', '(4*6)^(2)')
    """
    # Only the last answer counts, so of a huge text only the parts that can hold it are read: round
    # its last digit, and at its end. A formula that is cut holds a mark, and fails.
    text = text.strip()
    if len(text) <= _LONGEST_READ:
        return _plain(text)
    figures = _TO_LAST_DIGIT.match(text)
    split = figures.end() if figures else 0
    start, stop = max(split - _LONGEST_READ, 0), split + _LONGEST_READ // 2
    resume = len(text) - _LONGEST_READ // 2
    parts = [text[start:]] if resume <= stop else [text[start:stop], text[resume:]]
    if start > 0:
        parts.insert(0, "")  # The text's start is cut too, so a mark goes before the first part.
    # The signs join the mark to what is left of a formula, over any line breaks.
    return f"+{CUT}+".join(map(_plain, parts))


def _plain(text: str) -> str:
    text = _without_emphasis(_COLOUR.sub("", text).replace("\r\n", "\n"))
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda raised: f"^({_compatible(raised[0])})", text)
    text = _UNUSUAL.sub(lambda char: _plain_character(char[0]), text)
    if len(text) > _LONGEST_UNBROKEN:
        text = _UNBROKEN.sub(_cut_short, text)
    if "\\" in text:
        text = without_latex(text)
    text = _HTML.sub(_plain_tag, _QUOTES.sub(" ", text))
    text = _SPACES.sub(" ", _UNDERSCORES.sub(" ", text))
    return _SPACES.sub(" ", _without_lists(text))


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=4096)
def _plain_character(char: str) -> str:
    """NFKC alone would not do: it turns ² into a digit, and ½ into two."""
    if char in _CHARACTERS:
        return _CHARACTERS[char]
    category = unicodedata.category(char)
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if "！" <= char <= "～" or category in ("Lu", "Ll"):
        return _compatible(char)
    if "①" <= char <= "⑳":
        return "; "
    return {"Cf": "", "Cc": " ", "Zs": " ", "So": ORNAMENT, "Cs": "\ufffd"}.get(category, char)


def _cut_short(run: re.Match[str]) -> str:
    """Keep only the ends of an overlong run. They are enough to show its other faults."""
    text, kept = run[0], _LONGEST_UNBROKEN // 4
    return text if len(text) <= _LONGEST_UNBROKEN else text[:kept] + CUT + text[-kept:]


def _plain_tag(tag: re.Match[str]) -> str:
    slash, name = tag.groups("")
    opening, closing = _TAGS.get(name.lower(), ("\n", "\n"))
    return closing if slash else opening


def _without_emphasis(text: str) -> str:
    """Blank out stars that pair up on a line and cannot be operators."""
    if "*" not in text:
        return text
    chars = list(text)
    opened: dict[str, int] = {}
    for run in _STARS.finditer(text):
        stars, start = run[0], run.start()
        if stars == "\n":
            opened.clear()
        elif stars in opened and _CLOSING_STARS.match(text, start):
            first = opened.pop(stars)
            # Emphasis does not end inside a bracket that it opened: the star of (7*) is a slip.
            if text.count("(", first, start) <= text.count(")", first, start):
                for at in (first, start):
                    chars[at : at + len(stars)] = " " * len(stars)
        elif _OPENING_STARS.match(text, start):
            opened.setdefault(stars, start)
    return "".join(chars)


def _without_lists(text: str) -> str:
    """A dash that opens a line is a minus, unless it is plainly one of a list's bullets."""
    unlisted, bullets = _BULLET.subn("; ", text)
    return _HEADING.sub("; ", unlisted if bullets > 1 else _FIRST_BULLET.sub("; ", text))
