"""Tells words from mathematics, and notes the words that matter."""

import re
import unicodedata
from functools import partial

from make24.grading.marks import (
    CLAIM,
    END_REASONING,
    LABEL,
    PASSING_CLAIM,
    PROSE,
    REASONING,
    WEAK_CLAIM,
)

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
            (?!\ sense)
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
    r"|people|often|(?:may|might) (?:seem|look))\b",
    re.IGNORECASE,
)
_HEDGED = re.compile(
    r"\b(?:maybe|perhaps|might (?:not|be|have)|I doubt|(?:not|don't) (?:think|sure)"
    r"|(?:this|that) way|so far|yet$)\b",
    re.IGNORECASE,
)
# Reasoning, whether it is closed or cut off, and the words with which a search goes on.
_SEARCHING = re.compile(
    rf"{REASONING}[^{END_REASONING}]*+|{END_REASONING}"
    r"|\b(?:wait|hmm+|(?:let me|let's|let us|now|next),? (?:try|consider|think))\b",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\banswer(?: is\b(?! [a-z]{2}) ?:?| ?[:=]| - | ?(?=\n))|\bsolution - |答案[是为]?:?",
    re.IGNORECASE,
)
# These look like a label or a product, and are neither.
_ASIDE = re.compile(
    r"\b(?:verif|check|confirm|explain)[a-z]*+ (?:the|this|our|my) (?:final )?answer"
    r"|\((?:used )?(?:once|twice)\)",
    re.IGNORECASE,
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
_SPELLED_DENIAL = re.compile(
    r"(?<=[0-9)]) (?:(?:is (?:wrong|incorrect)|does(?: not|n't) work)(?! ?[a-z])"
    r"|(?:is(?: not|n't)|does(?: not|n't) (?:equal|make|give))(?= -?[0-9]))"
)
# What follows a step's result without a break is the next step, or a remark.
_AFTER_RESULT = re.compile(
    r"(= ?-?[0-9]++(?:/[0-9]++)?+)"
    r"(?:[, ](?=\(?[0-9][0-9 ()]*+[-+*/][-+*/0-9 ()]*+=)| (?=\([-+*/0-9 ]*+(?:=|[a-z]{2})))"
)
_OPERATOR_LIST = re.compile(r"\(\+,? ?-,? ?\*,? ?(?:and |or )?/\)|\+,? ?-,? ?\*,? ?(?:and |or )?/")
_BRACKETED_RESULT = re.compile(r"\(=([^()\n]*+)\)")
_PUNCTUATION = re.compile(
    rf"[-=]>|[;?—]|#(?![0-9])|(?<![0-9])[,:]|[,:](?![0-9])|\.(?![0-9(\[{{])|(?<=[.{PROSE}])\."
    rf"|(?<={PROSE})!+|(?<={PROSE})-(?={PROSE})|- (?={PROSE})|(?<=[0-9])-(?={PROSE})"
)

_MATHEMATICS = frozenset(
    "sqrt root squared cubed factorial power mod modulo percent log ln exp abs floor ceil "  # noqa: SIM905
    "neg negative negated minus plus times twice double doubled half halved divided multiplied "
    "reciprocal round rounded raised sin cos tan".split()
)
_FUNCTIONS = _MATHEMATICS | frozenset(
    "square cube inverse logarithm sine cosine ceiling third quarter".split()  # noqa: SIM905
)
_NUMBERS = frozenset("zero one two three four five six seven eight nine ten pi".split())  # noqa: SIM905
_NUMBER_WORD = "|".join(sorted(_NUMBERS))
# Everyday words, which are mathematics only in these places.
_PHRASE = rf"""
    (?:(?:{"|".join(sorted(_FUNCTIONS))})\ of | square | cube | (?<=%\ )of) (?=\ [-0-9(\[])
  | (?:(?<=[0-9)\]]\ )|(?:{_NUMBER_WORD})\ )
    (?:(?:raised\ )?to\ the | raised\ to | choose | div | xor | over | x | remainder | take\ away
       | (?:more|less)\ than)
    (?:(?=\ [-0-9(\[])|\ (?:{_NUMBER_WORD}|second|third|power)\b)
  | (?<=[0-9)\]]\ )(?:all|then)\ (?:squared|cubed)
"""
_WORDS = re.compile(
    rf"(?=[^\W\d_])(?:(?P<phrase>(?ix:{_PHRASE}))|[A-Za-z]+(?:'[a-z]+)?|[^\W\dA-Za-z_]+)"
)
_OPERATORS = frozenset("+-*/^")
_GLUED = frozenset("0123456789\\")


def without_prose(text: str) -> str:
    """Plain notation, with a mark for each label, claim or word, and `;` for punctuation.

    >>> without_prose("So, 3 x 8 equals 24.").replace(PROSE, "~")
    '~; 3*8 = 24;'
    """
    text = _with_claim_marks(_OPERATOR_LIST.sub(" , ", text))
    text = _LABEL.sub(LABEL, _ASIDE.sub(PROSE, text))
    text = _SPELLED_OPERATOR.sub(lambda op: _SPELLED[op[1].lower()] if op[1] else " / ", text)
    text = _SPELLED_DENIAL.sub(" ≠", _BRACKETED_RESULT.sub(r"=\1", text))
    text = _AFTER_RESULT.sub(r"\1; ", _SPELLED_RESULT.sub(" = ", text))
    return _PUNCTUATION.sub(";", _WORDS.sub(_word_or_mark, text))


def _with_claim_marks(text: str) -> str:
    if _CLAIM.search(text):
        search_end = max((search.end() for search in _SEARCHING.finditer(text)), default=0)
        text = _CLAIM.sub(partial(_claim_mark, search_end=search_end), text)
    return text.replace(REASONING, "").replace(END_REASONING, "")


def _claim_mark(claim: re.Match[str], search_end: int) -> str:
    text, (start, end) = claim.string, claim.span()
    before = _CLAUSE_END.split(text[max(start - _SENTENCE, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + _SENTENCE], maxsplit=1)[0]
    if _UNSAID.search(before) or text.startswith("?", end + len(after)):
        return PROSE
    clause = before + claim[0] + after
    if start < search_end or _HEDGED.search(clause):
        return PASSING_CLAIM
    return WEAK_CLAIM if _QUALIFIED.search(clause) else CLAIM


def _word_or_mark(match: re.Match[str]) -> str:
    """A word stays if it may be a part of an expression: a card, a function or a variable."""
    word, text, (start, end) = match[0], match.string, match.span()
    if match["phrase"]:
        return word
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
