"""A reply as tokens, without its Markdown, and with what each phrase means."""

import re
import unicodedata
from collections import defaultdict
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

_PAUSE = Token("pause", ";")
_ENDS_OF_NUMBERING = frozenset(".)]:-")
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
    return _with_phrases(_without_emphasis(tokens))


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
        if token.kind == "line":
            opened.clear()
        if token.kind != "sign" or token.text[0] not in "*_":
            continue
        before, after = tokens[at - 1], tokens[at + 1]
        follows = before.kind in ("number", "open", "close") or before.text == "A"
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


class _Phrases(NamedTuple):
    """A tree of phrases: what the words so far mean, and the words that may come next."""

    meanings: set[Meaning]
    following: "defaultdict[str, _Phrases]"


@cache
def _phrases() -> _Phrases:
    def empty() -> _Phrases:
        return _Phrases(set(), defaultdict(empty))

    root = empty()
    for meaning, patterns in PHRASES.items():
        for pattern in patterns.split(";"):
            choices = [part.split("|") for part in pattern.replace("}", "{").split("{")]
            for parts in product(*choices):
                node = root
                for word in filter(None, map(str.strip, _TOKEN.findall(" ".join(parts).lower()))):
                    node = node.following[word]
                node.meanings.add(meaning)
    return root


def _with_phrases(tokens: list[Token]) -> list[Token]:
    """Each phrase becomes one word, with its meanings."""
    if "word" not in [each.kind for each in tokens]:
        return tokens
    first_words = _phrases().following
    result = []
    end = 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        node, at = first_words.get(token.text.lower()), start + 1
        while node:
            if node.meanings:
                text = text_in(tokens[start:at])
                token, end = Token("word", text, token.spaced, frozenset(node.meanings)), at
            node, at = node.following.get(tokens[at].text.lower()), at + 1
        result.append(token)
    return result


def without_lists(tokens: Tokens) -> list[Token]:
    """A pause stands for each bullet and rule, and for the number of each item."""
    result = []
    for section in parted(tokens, ("tag", "end tag")):
        lines = list(parted(section, ("line",)))
        has_bullets = sum(map(_is_item, lines)) > 1
        previous = ""
        for first, *rest in lines:
            # A dash that opens a line is a minus, unless it is plainly a bullet.
            opens_list = (previous, first.text) in (("", "*"), (":", "*"), (":", "-"))
            is_bullet = (opens_list and rest[0].spaced) or (
                has_bullets and _is_item([first, *rest])
            )
            if first.text[:1] in "-*=" and _is_rule(shape_of([first, *rest[:-1]])):
                result += [_PAUSE, *rest[-1:]]
            else:
                result += [_PAUSE if is_bullet or first.text == ">" else first, *rest]
            previous = [first, *rest][-2].text if rest else previous
    return _without_numbering(result)


def _is_rule(shape: str) -> bool:
    return len(shape) > 2 and not shape.strip("-*=")


def _is_item(line: Tokens) -> bool:
    has_bullet = line[0].text in ("-", "*", "+") and line[1].spaced
    return has_bullet and any(each.kind == "word" or each.text == "=" for each in line)


def _without_numbering(tokens: list[Token]) -> list[Token]:
    count = 0
    for at, number in enumerate(tokens):
        is_ordinal = number.text.isdigit() or "a" <= number.text <= "h"
        if is_ordinal and len(number.text) < 3 and tokens[at + 1].text in _ENDS_OF_NUMBERING:
            start = _start_of_numbering(tokens, at, count + 1)
            if start is not None:
                tokens[start : at + 2] = [_PAUSE] * (at + 2 - start)
                count = int(number.text) if number.kind == "number" else count
    return tokens


def _start_of_numbering(tokens: Tokens, at: int, due: int) -> int | None:
    """Where "Step 2:", "2." or "(2)" starts, if this number is a part of one."""
    number, end, after = tokens[at : at + 3]
    if "heading" in tokens[at - 1].meanings and number.kind == "number":
        is_heading = end.text == ":" or (after.spaced and end.spaced == (end.text == "-"))
        return at - 1 if is_heading else None
    if end.text in ":-" or after.kind in ("line", "close") or after.text in (*"+-*/^=x", ""):
        return None
    is_bracketed = tokens[at - 1].kind == "open"
    start = at - 1 if is_bracketed else at
    before = tokens[start - 1]
    opens_line = before.kind in ("line", "stop", "pause", "tag") or before.text == "#"
    opens_clause = opens_line or (before.text in ".,:" and tokens[start].spaced)
    # Within a line, a number may be an operand, and so may one in brackets. It must be the one due.
    follows_item = due > 1 and end.kind == "close" and before.kind in ("number", "word")
    is_due = number.text == str(due) and (follows_item or (opens_clause and end.kind == "close"))
    if not is_bracketed:
        is_numeral = number.kind == "number" or (end.text == ")" and len(number.text) == 1)
        return start if (opens_line or is_due) and is_numeral and after.spaced else None
    is_step = after.kind != "open" and any(each.text == "=" for each in tokens[at : at + 12])
    is_apart = after.spaced or after.kind == "word" or is_step
    is_first = number.text == "1" and opens_clause and end.kind == "close"
    return start if (is_due or is_first) and is_apart else None
