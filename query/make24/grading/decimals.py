"""How people type decimal numerals. This is only for rules that allow them."""

import re

from make24.grading.language import any_of

_BARRED = re.compile(r"\\\\?(?:overline|bar|dot) *+(\{[\d. ]{1,40}\}|\d)")
_MARKED = re.compile(r"(?<=\d)[\u0304\u0305\u0307˙]")
_FOLLOWED = re.compile(
    rf"([.．]\d{{1,40}}+)(?: ?{any_of('recurring')}|r(?![a-wyz])|\.\.\.?|…)", re.IGNORECASE
)
_PRIMED = re.compile(r"([.．]\d{1,40}+)['’]")
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]")
_AFTER_WORD = re.compile(r"(?<=[^\W\d_])\.(?=[0-9])")
_AFTER_OPERATOR = re.compile(r"(?<=[-+*/^(]) *+(?:\. |,)(?=[0-9])")


def with_tildes(text: str) -> str:
    r"""Each digit that recurs gets a tilde.

    >>> with_tildes(r".4r + .\overline{12} + .4... + .4'")
    '.4~ + .1~2~ + .4~ + .4~'
    """
    text = _FOLLOWED.sub(r"\1~", _MARKED.sub("~", _BARRED.sub(_unbarred, text)))
    return text if _OPENING_QUOTE.search(text) else _PRIMED.sub(r"\1~", text)


def with_points_attached(text: str) -> str:
    """A point that opens a number would pass for a full stop, after a word or before a space.

    >>> with_points_attached("4x.4 + 7/. 2 + 7/,2")
    '4x .4 + 7/.2 + 7/.2'
    """
    return _AFTER_OPERATOR.sub(".", _AFTER_WORD.sub(" .", text))


def _unbarred(barred: re.Match[str]) -> str:
    return "".join(f"{each}~" if each.isdigit() else each.strip("{ }") for each in barred[1])
