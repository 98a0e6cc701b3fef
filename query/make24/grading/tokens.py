"""A reply as tokens, without its Markdown, and with what each phrase means."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from make24.grading.language import PHRASES, Meaning
from make24.grading.notation import plain_notation
from make24.grading.verdict import Question

Kind: TypeAlias = Literal[
    "number", "sign", "open", "close", "name", "ornament",
    "word", "pause", "stop", "line", "left",
    "tag", "end tag", "box", "end box", "label", "claim", "searching",
]  # fmt: skip
"""The first row is mathematics. A name is a word within it, and an ornament is a tick or an emoji.
A stop ends a clause, and a pause does not. The last row are marks, which help to find the answer.
"""


class Token(NamedTuple):
    kind: Kind
    text: str
    spaced: bool = False
    """A space comes before it."""
    meanings: frozenset[Meaning] = frozenset()

    def as_a(self, kind: Kind) -> "Token":
        return Token(kind, self.text, self.spaced, self.meanings)


Tokens: TypeAlias = Sequence[Token]

OPERATOR_SIGNS = frozenset("+-*/^")

_ENDS_OF_OPERANDS = frozenset("!atjqk")
_SPACES = " '\"`$"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ԯḀ-ỿ"
# The scripts that put no spaces between words are read a letter at a time.
_TOKEN = re.compile(
    rf"""[{_SPACES}]*+ (?:
        [0-9]++ (?:\.[0-9]++)? | [()+] | \*++ | (?<![\w.]) \.[0-9]++
      | [AJQKT] (?=x[AJQKT0-9(]) | x (?=[AJQKT](?![a-wyz]))  # AxK is a product.
      | [{_LETTERS}]++ (?:'[{_LETTERS}]++)? | \\[A-Za-z]++
      | </?(?:answer|box)> | [-=]> | // | !! | _++ | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_KINDS: dict[Kind, Sequence[str]] = {
    "open": ("(", "[", "{"),
    "close": (")", "]", "}"),
    "pause": ("，", "、", "=>"),
    "stop": (";", "?", ""),
    "line": ("\n",),
    "tag": ("<answer>",),
    "end tag": ("</answer>",),
    "box": ("<box>",),
    "end box": ("</box>",),
}
_KIND_OF = {text: kind for kind, texts in _KINDS.items() for text in texts}


def tokens_of(text: str, question: Question) -> list[Token]:
    """The last is always a stop. Through index -1, it comes before the first too."""
    tokens = list(map(_token, _TOKEN.findall(plain_notation(text, question).rstrip(_SPACES))))
    # Emphasis cannot open after a number or a bracket, and a phrase needs a word.
    return tokens if _is_arithmetic(tokens) else _with_phrases(_without_emphasis(tokens))


def _is_arithmetic(tokens: Tokens) -> bool:
    """Whether it has no word, and no sign but a single operator or = after an operand."""
    after_operand = False
    for kind, text, _, _ in tokens:
        if kind == "word" or (kind == "sign" and not (after_operand and text in "+-*/=")):
            return False
        after_operand = kind == "number" or kind == "close"
    return True


def text_in(tokens: Tokens) -> str:
    return "".join([f" {each.text}" if each.spaced else each.text for each in tokens]).lstrip()


def shape_of(tokens: Tokens) -> str:
    """Their text with no spaces, and # for each number."""
    return "".join(["#" if each.kind == "number" else each.text for each in tokens])


def parted(tokens: Tokens, kinds: Container[Kind]) -> Iterator[list[Token]]:
    """The tokens in parts, each of which but the last ends with one of these kinds."""
    part = []
    for token in tokens:
        part.append(token)
        if token.kind in kinds:
            yield part
            part = []
    if part:
        yield part


@lru_cache(maxsize=4096)
def _token(written: str) -> Token:
    text = written.lstrip(_SPACES)
    spaced = text != written
    if text in _KIND_OF:
        return Token(_KIND_OF[text], text, spaced)
    if "0" <= text[-1] <= "9" or text in ("J", "Q", "K", "T"):
        return Token("number", text, spaced)
    category = unicodedata.category(text[0])
    is_vowel_sign = category[0] == "M" and "COMBINING" not in unicodedata.name(text[0], "")
    if category[0] == "L" or is_vowel_sign:
        return Token("word", text, spaced)
    return Token("ornament" if category == "So" and text not in "°\ufffd" else "sign", text, spaced)


def _without_emphasis(tokens: list[Token]) -> list[Token]:
    """Drop the stars that pair up on a line and cannot be operators, and such underscores."""
    dropped = set()
    opened: dict[str, int] = {}
    for at, token in enumerate(tokens):
        if token.kind != "sign" or token.text[0] not in "*_":
            if token.kind == "line":
                opened.clear()
            continue
        before, after = tokens[at - 1], tokens[at + 1]
        follows = before.kind in ("number", "open", "close") or before.text == "A"
        follows |= not token.spaced and before.text in _ENDS_OF_OPERANDS
        leads = after.kind in ("number", "open") or after.text in ("A", *OPERATOR_SIGNS)
        if token.text[0] == "_":
            if token.spaced or after.spaced or not (leads and (follows or before.kind == "word")):
                dropped.add(at)
        elif token.text not in opened:
            is_apart = token.spaced or before.text not in OPERATOR_SIGNS
            if is_apart and not follows and (token.text != "*" or not after.spaced):
                opened[token.text] = at
        elif not leads or (after.spaced and not token.spaced):
            start = opened.pop(token.text)
            kinds = [each.kind for each in tokens[start:at]]
            # Emphasis does not end inside a bracket that it opened, as in *1+(7*).
            if kinds.count("open") <= kinds.count("close"):
                dropped |= {start, at}
    if not dropped:
        return tokens
    return [
        token._replace(spaced=True) if at - 1 in dropped else token
        for at, token in enumerate(tokens)
        if at not in dropped
    ]


@cache
def _phrases() -> dict[str, frozenset[Meaning]]:
    """The meanings of each phrase, by its words. What only begins a phrase has none."""
    phrases: dict[str, frozenset[Meaning]] = {}
    for meaning, patterns in PHRASES.items():
        for pattern in patterns.split(";"):
            choices = [part.split("|") for part in pattern.replace("}", "{").split("{")]
            for parts in product(*choices):
                key = ""
                for word in _TOKEN.findall(" ".join(parts).lower().strip())[:-1]:
                    key += f" {word.strip()}"
                    phrases.setdefault(key, frozenset())
                phrases[key] |= {meaning}
    return phrases


def _with_phrases(tokens: list[Token]) -> list[Token]:
    """Each phrase becomes one word, with its meanings."""
    phrases = _phrases()
    result = []
    end = 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        key, at = f" {token.text.lower()}", start + 1
        while key in phrases:
            if phrases[key]:
                token = Token("word", text_in(tokens[start:at]), token.spaced, phrases[key])
                end = at
            key, at = f"{key} {tokens[at].text.lower()}", at + 1
        result.append(token)
    return result
