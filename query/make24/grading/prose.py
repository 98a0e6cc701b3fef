"""Tells words from mathematics, and notes the words that matter."""

import re
import unicodedata
from string import ascii_letters

from make24.grading.verdict import Question

PROSE, CLAIM, LEFT = "\x08", "\x06", "\x07"
"""Marks. PROSE stands for a word, and CLAIM for the conclusion that there is no solution. LEFT
comes before the numbers that a step leaves."""

_CLAUSE = re.compile(r"[^.;!?\n\x03\x04]++\??")
_NONE = (
    r"(?:\bno|n'?t an?y?|not an?y?|n[o']?t (?:have|allow for|find|exist) an?y?) (?:[a-z]++ ){0,2}"
)
_CLAIM = re.compile(
    rf"""{_NONE}(?:solution|answer|way(?!!)|combination|expression|equation|sequence|operation)s?\b"""
    r"|solution (?:not found|is not possible|does(?: not|n't) exist)|no_solution|unsolvable"
    r"|insoluble"
    r"|none of the combinations|^\W*(?:answer\W*)?none\W*$|[无無]解|[没沒]有(?:解|答案|[办辦]法)"
    r"|不存在.{0,8}(?:解|算式)|[算凑湊]不出"
    # These can be said of anything, so the clause must end with them, or speak of the puzzle.
    r"|(?P<general>impossible|n[o']?t (?:possible|solvable|achievable|reachable)"
    r"|do(?:es)? ?n[o']t exist"
    r"|(?:can ?n?[o']?t|could ?n[o']t|unable to) (?:be )?(?:[a-z]++ to )?"
    r"(?:make|made|form|obtain|reach|get|solve|done|achieve|produce|create|result|find)[a-z]*+"
    r"|(?:[无無]法|不能|不可能)(?:得[到出]|算出|[凑湊][出成]|[组組]成)?|得不到|做不到)",
    re.IGNORECASE,
)
_OF_THE_PUZZLE = re.compile(
    r"[0-9]|\b(?:numbers|cards|digits|target|puzzle|hand|solution|expression|combination|equation"
    r"|operat\w+|solve|done)\b|[数數]字|目[标標]|牌",
    re.IGNORECASE,
)
# A condition, an instruction, a guess, a denial or a narrower claim is no conclusion.
_INCONCLUSIVE = re.compile(
    r"\b(?:if|whether|unless)\b(?:[^,]*+$|.*\b(?:answer|write|say|reply|respond|output|return)\b)"
    r"|\?$"
    r"|(?:\bnot|n't) (?:think|sure|true|say|mean|impossible|unsolvable)|\b(?:false|wrong"
    r"|untrue) (?:that|to)"
    r"|\b(?:maybe|perhaps|might (?:not|be|have|seem|look)|may (?:seem|look)|doubt|(?:this|that) way"
    r"|so far|yet$|other|else|more|further|simpler|easier|at first|initially|people|often|alone"
    r"|for me"
    r"|(?:only|just) (?:by |with )?(?:add|sub|mul|div)\w+(?: and \w+)?$)\b"
    r"|如果|是否|也许|也許|或许|(?<!不)可能|[并並不]非|不是|[吗嗎]|其他|别的|暂时"
    r"|只用[加减乘除]法$",
    re.IGNORECASE,
)
_IN_WHOLE_NUMBERS = re.compile(
    r"\b(?:without|whole|integers?)\b|不用分[数數]|整[数數]", re.IGNORECASE
)
_SEARCHING = re.compile(
    r"\b(?:wait|hmm+|(?:let me|let's|let us|now|next),? (?:try|consider|think))\b|再[试試]|等等"
    r"|[试試]{2}",
    re.IGNORECASE,
)
_LONGEST_CLAIM = 400
_LEFT = re.compile(r"\((?:left|remaining|剩[余餘下]?):? ?([-0-9/., ]*+)\)", re.IGNORECASE)
_MIXED_NUMBER = re.compile(
    r"(?<![0-9./])([1-9][0-9]{0,9})[ 又]([0-9]{1,9})/([1-9][0-9]{0,9})(?![0-9])"
)

_SPELLED = {"x": "*", "times": "*", "multiplied by": "*", "乘以": "*", "乘上": "*", "乘": "*"}
_SPELLED |= {"divided by": " / ", "over": " / ", "除以": " / "}
_SPELLED |= {
    "plus": "+",
    "加上": "+",
    "加": "+",
    "minus": "-",
    "减去": "-",
    "减": "-",
    "減": "-",
    "—": "-",
}
_SPELLED |= {"to the power of": "^", "to the power": "^"}
_SPELLED_OPERATOR = re.compile(
    rf"(?<=[0-9)\]}}AJQKT])(?: ?((?ai:{'|'.join(_SPELLED)})) ?| ?:| : )"
    r"(?=-?[0-9(\[{]|[AJQKT](?![a-wyz]))"
)
_SPELLED_RESULT = re.compile(
    r"(?<=[0-9)]) ?(?:(?:equals|is|gives|makes|->|得到?"
    r"|是) ?(?=-?[0-9]++(?:/[0-9]++)?+(?! ?[-+*/^(]))|等[于於])"
)
_SPELLED_DENIAL = re.compile(
    r"(?<=[0-9)]) (?:(?:is (?:wrong|incorrect)|does(?: not|n't) work)(?! ?[a-z])"
    r"|(?:is(?: not|n't)|does(?: not|n't) (?:equal|make|give))(?= -?[0-9]))"
    r"|(?<=[0-9)]) ?(?:\? ?(?i:no|nope|wrong)\b(?! [a-z])|[?,]? ?(?:不[对對行]|是?[错錯]的?)"
    r"|不等[于於]|不是)"
    r"|(?:(?<=[a-z] )is not|isn't|不是) ?(?=[0-9(])"
)
# What follows a step's result without a break is the next step, or a remark.
_AFTER_RESULT = re.compile(
    r"(= ?-?[0-9]++(?:[./][0-9]++)?+)"
    r"(?:[, ](?=\(?[0-9][0-9 ()]*+[-+*/][-+*/0-9 ()]*+=)| (?=\([-+*/0-9 ]*+(?:=|[a-z]{2})))"
)
_OPERATOR_LIST = re.compile(
    r"\((?:used )?(?:once|twice)\)|\(\+,? ?-,? ?\*,? ?(?:and |or )?/\)|\+,? ?-,? ?\*,? ?(?:and "
    r"|or )?/"
)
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
_CHINESE_MATHEMATICS = re.compile(
    r"^的?(?:平方|立方|[阶階]乘|次方|倍|一半|倒[数數]|相反[数數]|除|[取求]余)|(?:根[号號]|[负負]|除"
    r"|倍的?)$"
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


def without_prose(text: str, question: Question, *, marked: bool) -> str:
    """Plain notation, with a mark for each word or conclusion, and `;` for punctuation.

    Unless the text is `marked` as the answer, nothing is a conclusion if the search goes on after
    it.
    """
    if _CLAIM.search(text) or "none" in text.lower():
        searched = (
            0 if marked else max((each.end() for each in _SEARCHING.finditer(text)), default=0)
        )
        text = _CLAUSE.sub(lambda clause: _with_claim(clause, searched, question), text)
    text = _LEFT.sub(
        lambda left: f"{LEFT}{left[1].replace(',', ' ')};", _OPERATOR_LIST.sub(" , ", text)
    )
    text = _SPELLED_OPERATOR.sub(lambda op: _SPELLED[op[1].lower()] if op[1] else " / ", text)
    text = _SPELLED_DENIAL.sub(" ≠ ", _BRACKETED_RESULT.sub(r"=\1", text))
    text = _without_mixed_numbers(_SPELLED_RESULT.sub(" = ", text))
    return _PUNCTUATION.sub(";", _WORDS.sub(_word_or_mark, _AFTER_RESULT.sub(r"\1; ", text)))


def _with_claim(clause: re.Match[str], searched: int, question: Question) -> str:
    text, tail = clause[0], clause[0][-_LONGEST_CLAIM:].rstrip()
    if not (claim := _CLAIM.search(tail)) or _INCONCLUSIVE.search(tail):
        return text
    start = len(text.rstrip()) - len(tail) + claim.start()
    rest = tail[claim.end() :].partition(",")[0].strip(" 的了")
    # "I cannot solve it" is a refusal, where "you cannot solve it" speaks of the puzzle.
    first_person = re.search(r"\bI\b", tail)
    endings = ("",) if first_person else ("", "it", "this")
    vague = claim["general"] and rest not in endings and not _OF_THE_PUZZLE.search(rest)
    narrower = _IN_WHOLE_NUMBERS.search(tail) and not question.rules.whole and "repeat" not in tail
    if vague or narrower or clause.start() + start < searched:
        return text
    # The mark takes the place of whole words.
    before, after = text[:start], text[start + len(claim[0]) :]
    return f"{before.rstrip(ascii_letters)} {CLAIM} {after.lstrip(ascii_letters)}"


def _without_mixed_numbers(text: str) -> str:
    """A result such as 4 4/5 is written as a fraction, there and wherever it is used."""
    results = {
        number[0]
        for number in _MIXED_NUMBER.finditer(text)
        if text[max(number.start() - 2, 0) : number.start()].rstrip().endswith("=")
        and not re.match(r" ?[-+*/=]", text[number.end() : number.end() + 2])
    }

    def fraction(number: re.Match[str]) -> str:
        whole, top, bottom = map(int, number.groups())
        return (
            f"({whole * bottom + top}/{bottom})"
            if number[0] in results and top < bottom
            else number[0]
        )

    return _MIXED_NUMBER.sub(fraction, text) if results else text


def _word_or_mark(match: re.Match[str]) -> str:
    """A word stays if it may be a part of an expression: a card, a function or a variable."""
    word, text, (start, end) = match[0], match.string, match.span()
    if match["phrase"]:
        return word
    if not word.isascii() and word.isalpha() and unicodedata.category(word[0]) == "Lo":
        # These scripts put no spaces round numbers.
        return word if _CHINESE_MATHEMATICS.search(word) else PROSE
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    glued = before[-1:] in _GLUED or after[:1] in _GLUED or before[-1:] == ")" or after[:1] == "("
    if glued or word.lower() in _MATHEMATICS or not word.replace("'", "").isalpha():
        return word
    if word != "I" and (len(word) == 1 or word in _NUMBERS):
        beside = {before.strip()[-1:], after.strip()[:1]}
        if beside & _OPERATORS or word in "JQKT" or (word == "A" and not after.strip().isalpha()):
            return word
    return PROSE
