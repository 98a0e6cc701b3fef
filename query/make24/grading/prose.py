"""Tells words from mathematics, and notes the words that matter."""

import re
import unicodedata

from make24.grading.marks import CLAIM, LABEL, PROSE, WEAK_CLAIM

_CLAIM = re.compile(
    r"""\b(?:
        no\ (?:[a-z]++\ ){0,2}(?:solution|answer|way(?!!)|combination|expression|equation)s?
      | no\ (?:possible|valid)\ (?:sequence|operation)s?
      | (?:do|does)(?:\ not|n't)\ (?:exist|(?:have|allow\ for)\ an?y?\ (?:[a-z]++\ )?
            (?:solution|combination))
      | (?:isn't|aren't|not)\ any\ (?:possible\ )?(?:solution|way)s?
      | solution\ (?:not\ found|is\ not\ possible)
      | unsolvable | insoluble | impossible | no_solution
      | (?:not|isn't)\ (?:possible|solvable|achievable|reachable)
      | (?:can\ ?not|can't|could\ not|couldn't|unable\ to)\ (?:be\ )?(?:[a-z]++\ to\ )?
            (?:make|made|form|obtain|reach|get|solve|done|achieve|produce|create|result|find)[a-z]*+
      | none(?:\ of\ the\ combinations|(?!\ ?[a-z]))
    )\b | 无解 | 無解""",
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE = 80
_CLAUSE_END = re.compile(r"[.;!?\n\x01-\x04]")
# A condition, a prompt's instruction or a double negative claims nothing.
_UNSAID = re.compile(
    r"\b(?:if|whether|unless)\b(?:[^,]*$|.*\b(?:answer|write|say|reply|respond|output|return)\b)"
    r"|(?:\bnot|n't) $",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(
    r"\b(?:without|other|else|more|further|simpler|easier|whole|integers?|at first|initially"
    r"|(?:may|might) (?:seem|look))\b",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\banswer(?: is\b(?! [a-z]{2}) ?:?| ?[:=]| - | ?(?=\n))|\bsolution - |答案[是为]?:?",
    re.IGNORECASE,
)
_CHECKING = re.compile(
    r"\b(?:verif|check|confirm|explain)[a-z]*+ (?:the|this|our|my) (?:final )?answer", re.IGNORECASE
)

_SPELLED = {"x": "*", "times": "*", "multiplied by": "*", "乘以": "*", "乘": "*"}
_SPELLED |= {"divided by": " / ", "over": " / ", "除以": " / "}
_SPELLED |= {"plus": "+", "加": "+", "minus": "-", "减": "-", "—": "-"}
_SPELLED |= {"to the power of": "^", "to the power": "^"}
_SPELLED_OPERATOR = re.compile(
    rf"(?<=[0-9)\]}}AJQKT])(?: ?((?ai:{'|'.join(_SPELLED)})) ?| ?:| : )"
    r"(?=-?[0-9(\[{]|[AJQKT](?![a-wyz]))"
)
_SPELLED_RESULT = re.compile(
    r"(?<=[0-9)]) ?(?:equals|is|gives|makes|->) ?(?=-?[0-9]++(?:/[0-9]++)?+(?! ?[-+*/^(]))"
)
# What follows a step's result without a break is the next step, or a remark.
_AFTER_RESULT = re.compile(
    r"(= ?-?[0-9]++(?:/[0-9]++)?+)"
    r"(?:[, ](?=\(?[0-9][0-9 ()]*+[-+*/][-+*/0-9 ()]*+=)| (?=\([-+*/0-9 ]*+(?:=|[a-z]{2})))"
)
_OPERATOR_LIST = re.compile(r"\(\+,? ?-,? ?\*,? ?(?:and |or )?/\)|\+,? ?-,? ?\*,? ?(?:and |or )?/")
_BRACKETED_RESULT = re.compile(r"\(=([^()\n]*+)\)")
_WORDS = re.compile(r"[A-Za-z]+(?:'[a-z]+)?|[^\W\dA-Za-z_]+")
_PUNCTUATION = re.compile(
    rf"[-=]>|[;?—]|#(?![0-9])|(?<![0-9])[,:]|[,:](?![0-9])|\.(?![0-9(\[{{])|(?<=[.{PROSE}])\."
    rf"|(?<={PROSE})!+|(?<={PROSE})-(?={PROSE})|- (?={PROSE})|(?<=[0-9])-(?={PROSE})"
)

_MATHEMATICS = frozenset(
    "sqrt root squared cubed factorial power mod modulo percent log ln exp abs floor ceil "  # noqa: SIM905
    "neg negative negated minus plus times twice double doubled half halved divided multiplied "
    "reciprocal round raised sin cos tan".split()
)
_NUMBERS = frozenset("zero one two three four five six seven eight nine ten pi".split())  # noqa: SIM905
_FUNCTION_OF = re.compile(r"\b(root|square|cube|factorial|half|negative|reciprocal) of\b")
_OPERATORS = frozenset("+-*/^")
_GLUED = frozenset("0123456789\\")


def without_prose(text: str) -> str:
    """Plain notation, with a mark for each label, claim or word, and `;` for punctuation.

    >>> without_prose("So, 3 x 8 equals 24.").replace(PROSE, "~")
    '~; 3*8 = 24;'
    """
    text = _CLAIM.sub(_claim_mark, _OPERATOR_LIST.sub(" , ", text))
    text = _LABEL.sub(LABEL, _CHECKING.sub(PROSE, text))
    text = _SPELLED_OPERATOR.sub(lambda op: _SPELLED[op[1].lower()] if op[1] else " / ", text)
    text = _AFTER_RESULT.sub(
        r"\1; ", _SPELLED_RESULT.sub(" = ", _BRACKETED_RESULT.sub(r"=\1", text))
    )
    return _PUNCTUATION.sub(";", _WORDS.sub(_word_or_mark, _FUNCTION_OF.sub(r"\1\\of", text)))


def _claim_mark(claim: re.Match[str]) -> str:
    text, (start, end) = claim.string, claim.span()
    before = _CLAUSE_END.split(text[max(start - _SENTENCE, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + _SENTENCE], maxsplit=1)[0]
    if _UNSAID.search(before) or text.startswith("?", end + len(after)):
        return PROSE
    return WEAK_CLAIM if _QUALIFIED.search(before + claim[0] + after) else CLAIM


def _word_or_mark(match: re.Match[str]) -> str:
    """A word stays if it may be a part of an expression: a card, a function or a variable."""
    word, text, (start, end) = match[0], match.string, match.span()
    if not word.isascii() and word.isalpha() and unicodedata.category(word[0]) == "Lo":
        return PROSE  # These scripts put no spaces round numbers.
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    glued = before[-1:] in _GLUED or after[:1] in _GLUED or before[-1:] == ")" or after[:1] == "("
    if glued or word.lower() in _MATHEMATICS or not word.replace("'", "").isalpha():
        return word
    if word != "I" and (len(word) == 1 or word in _NUMBERS):
        beside = {before.strip()[-1:], after.strip()[:1]}
        if beside & _OPERATORS or word in "JQKT" or (word == "A" and not after.strip().isalpha()):
            return word
    return PROSE
