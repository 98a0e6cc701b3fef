"""A reply as tokens, with what each phrase means."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, product
from typing import Literal, NamedTuple, TypeAlias

from make24.grading.language import PHRASES, Meaning

Kind: TypeAlias = Literal[
    "number", "sign", "open", "close", "name", "ornament",
    "word", "pause", "stop", "line", "left",
    "box", "end box", "label", "claim", "loose claim", "searching",
]  # fmt: skip
"""The first row is mathematics. A name is a word within it, and an ornament is a tick or an emoji.
A stop ends a clause, and a pause does not. The last row are marks, which help to find the answer.
A loose claim of "no solution" is among other words, so it may be just a remark on an answer.
"""
CLAIMS: tuple[Kind, ...] = ("claim", "loose claim")


class Token(NamedTuple):
    kind: Kind
    text: str
    spaced: bool = False
    """A space comes before it."""
    meanings: frozenset[Meaning] = frozenset()

    def as_a(self, kind: Kind) -> "Token":
        return Token(kind, self.text, self.spaced, self.meanings)


Tokens: TypeAlias = Sequence[Token]

_BESIDE = frozenset(["ornament", "line", "box", "end box"])
_SPACES = " '\"`$"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ԯḀ-ỿ"
# The scripts that put no spaces between words are read a letter at a time.
_TOKEN = re.compile(
    rf"""[{_SPACES}]*+ (?:
        [0-9]++ (?:\.(?:[0-9]~?)++)? | [()+] | \*++
      | (?: (?<![\w.]) | (?<=[0-9)!~ ][xX]) | (?<=sqrt) ) \.(?:[0-9]~?)++
      | [AJQKT] (?=x[AJQKT0-9(]) | x (?=[AJQKT](?![a-wyz]))  # AxK is a product.
      | [{_LETTERS}]++ (?:'[{_LETTERS}]++)? | \\[A-Za-z]++
      | </?box> | [-=]> | // | !! | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_KINDS: dict[Kind, Sequence[str]] = {
    "open": ("(", "[", "{"),
    "close": (")", "]", "}"),
    "pause": ("，", "、", "=>"),
    "stop": (";", "?", ""),
    "line": ("\n",),
    "box": ("<box>",),
    "end box": ("</box>",),
}
_KIND_OF = {text: kind for kind, texts in _KINDS.items() for text in texts}


def tokens_of(text: str) -> list[Token]:
    """The last is always a stop. Through index -1, it comes before the first too."""
    if "\n" in text:  # Blank lines do not count, and a line break is a space too.
        text = "\n ".join(filter(None, [line.strip(_SPACES) for line in text.split("\n")]))
    return list(map(_token, _TOKEN.findall(text.rstrip(_SPACES))))


def with_phrases(tokens: Tokens) -> list[Token]:
    """Each phrase becomes one word, with its meanings."""
    phrases = _phrases()
    result = []
    end = 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        key, at = token.text.lower(), start + 1
        while key in phrases:
            if phrases[key]:
                token = Token("word", text_in(tokens[start:at]), token.spaced, phrases[key])
                end = at
            key, at = f"{key} {tokens[at].text.lower()}", at + 1
        result.append(token)
    return result


def text_in(tokens: Tokens) -> str:
    return "".join([f" {each.text}" if each.spaced else each.text for each in tokens]).lstrip()


def shape_of(tokens: Tokens) -> str:
    """Their text with no spaces, and # for each number in figures."""
    return "".join(["#" if _ends_in_digit(each.text) else each.text for each in tokens])


def trimmed(side: Tokens) -> tuple[Token, ...]:
    """An ornament, or the edge of a box, may stand beside an expression but not inside it."""
    inner = [at for at, each in enumerate(side) if each.kind not in _BESIDE]
    return tuple(side[inner[0] : inner[-1] + 1]) if inner else ()


def _ends_in_digit(text: str) -> bool:
    return "0" <= text.removesuffix("~")[-1:] <= "9"


@lru_cache(maxsize=4096)
def _token(written: str) -> Token:
    text = written.lstrip(_SPACES)
    spaced = text != written
    if text in _KIND_OF:
        return Token(_KIND_OF[text], text, spaced)
    if _ends_in_digit(text) or text in ("J", "Q", "K", "T"):
        return Token("number", text, spaced)
    category = unicodedata.category(text[0])
    is_vowel_sign = category[0] == "M" and "COMBINING" not in unicodedata.name(text[0], "")
    if category[0] == "L" or is_vowel_sign:
        return Token("word", text, spaced)
    return Token("ornament" if category == "So" and text not in "°\ufffd" else "sign", text, spaced)


@cache
def _phrases() -> dict[str, frozenset[Meaning]]:
    """The meanings of each phrase, by its words. What only begins a phrase has none."""
    phrases: dict[str, frozenset[Meaning]] = {}
    for meaning, patterns in PHRASES.items():
        for pattern in patterns.split(";"):
            choices = [part.split("|") for part in pattern.replace("}", "{").split("{")]
            for parts in product(*choices):
                words = map(str.strip, _TOKEN.findall(" ".join(parts).lower().strip())[:-1])
                for key in accumulate(words, "{} {}".format):
                    phrases.setdefault(key, frozenset())
                phrases[key] |= {meaning}
    return phrases
