"""Tells words from mathematics by their neighbours, and marks the words that matter."""

from itertools import pairwise, takewhile

from make24.grading.language import Meaning
from make24.grading.tokens import Kind, Token, Tokens, shape_of, text_in, with_phrases
from make24.grading.verdict import Question
from make24_engine.game.cards import MAX_CARDS
from make24_engine.game.rules import Rules

_OPERATORS = frozenset("+-*/^")
_SPELLED = _OPERATORS | {"="}
_JOINING = _SPELLED | {"joining"}
_PUNCTUATION = frozenset([*".,，:#!?-—", "!!", "->"])
_CLAUSE_ENDS: tuple[Kind, ...] = ("stop", "line", "box", "end box", "label")
_CLAIMING: frozenset[Meaning] = frozenset(["no solution", "impossible", "none", "no"])
_RETRACTING: frozenset[Meaning] = frozenset(["wrong", "is not", "searching"])
# How far a token's neighbours reach, and how far the words that complete a claim do.
_NEAR, _FAR = 6, 60
_LONGEST_LEFT = 5 * MAX_CARDS
_SPACE = Token("pause", " ")


def read(tokens: Tokens, question: Question) -> list[Token]:
    """The tokens, each of the kind that its place gives it."""
    words, rules = with_phrases(tokens), question.rules
    for at, token in enumerate(words):
        if token.kind == "word":
            words[at] = _word(words[at - 1], token, words[at + 1 : at + _NEAR])
    for at, token in enumerate(words):
        if token.text in _PUNCTUATION:
            words[at] = _punctuation(words[at - 1], token, words[at + 1 : at + _NEAR], rules)
        elif "answer" in token.meanings and _is_label(words[at - 1], token, words[at + 1]):
            words[at] = token.as_a("label")
    return _with_claims(_without_remark_brackets(words), question)


def _ends_operand(token: Token) -> bool:
    return token.kind in ("number", "close") or token.text in ("!", "!!")


def _starts_operand(ahead: Tokens) -> bool:
    first = ahead[1] if ahead[0].text == "-" and not ahead[1].spaced else ahead[0]
    return first.kind in ("number", "open") or first.text in ("A", "√", "sqrt")


def _starts_result(ahead: Tokens) -> bool:
    """Whether a number comes next, and is no part of a calculation."""
    shape = shape_of(ahead)
    if not (number := next(filter(shape.startswith, ("-#/#", "#/#", "-#", "#")), "")):
        return False
    after = ahead[len(number)]
    return after.text not in (*_OPERATORS, "(") and after.meanings.isdisjoint(_JOINING)


def _is_prose(token: Token) -> bool:
    return token.kind == "word" and token.spaced


def _word(before: Token, word: Token, ahead: Tokens) -> Token:
    """A word becomes mathematics if it may be a part of an expression."""
    _, text, spaced, meanings = word
    after = ahead[0]
    follows, leads = _ends_operand(before), _starts_operand(ahead)
    if "searching" in meanings:
        return word.as_a("searching")
    if text == "ー":
        return word if before.kind == "word" and not spaced else Token("sign", "—", spaced)
    if follows and leads and (signs := _SPELLED & meanings):
        return Token("sign", min(signs), spaced)
    if follows and "is" in meanings and _starts_result(ahead):
        return Token("sign", "=", spaced)
    withdraws = "wrong" in meanings and follows and not _is_prose(after)
    if withdraws or ("is not" in meanings and leads):
        return Token("sign", "≠", spaced)
    is_between = (follows or "number" in before.meanings) and (leads or "number" in after.meanings)
    is_function = "function" in meanings or ("function of" in meanings and leads)
    if is_function or (is_between and meanings & _JOINING):
        return word.as_a("name")
    if text.lower() == text.upper():
        return word  # Its script puts no spaces round numbers.
    is_operand = (len(text) == 1 and text != "I") or ("number" in meanings and text.islower())
    if is_operand and (before.text in _OPERATORS or after.text in _OPERATORS):
        return word.as_a("number" if text in "Aatjqk" else "name")
    if text == "A" and (after.kind != "word" or "*" in after.meanings):
        return word.as_a("number")
    is_suffix = not spaced and before.kind in ("number", "close")
    is_prefix = not after.spaced and (after.kind == "number" or after.text == "(")
    return word.as_a("name") if is_suffix or is_prefix else word


def _punctuation(before: Token, sign: Token, ahead: Tokens, rules: Rules) -> Token:
    """Some signs are mathematics in one place, and punctuation in another."""
    after = ahead[0]
    follows, leads = _ends_operand(before), _starts_operand(ahead)
    is_after_prose = before.kind in ("word", "label", "stop") and bool(before.text)
    is_refuted = "wrong" in after.meanings or (sign.text == "?" and after.text.lower() == "no")
    match sign.text:
        case "?" | "," | "，" if follows and is_refuted and not _is_prose(ahead[1]):
            return Token("sign", "≠")
        case "!" | "!!" if is_after_prose and not (sign.spaced and leads):
            return sign.as_a("stop")
        case "!" if after.text == "=" and not after.spaced:
            is_factorial = "fact" in rules.operators and not sign.spaced
            return sign if is_factorial else Token("sign", "≠", sign.spaced)
        case "!" | "!!" | "?":
            return sign
        case ".":
            is_point = not after.spaced and after.kind in ("number", "open")
            is_before_root = after.text in ("√", "sqrt") and not follows
            return (
                sign if (is_point or is_before_root) and not is_after_prose else sign.as_a("stop")
            )
        case "-":
            names_answer = before.meanings & {"answer", "solution"} and sign.spaced and after.spaced
            return sign.as_a("pause") if after.kind == "word" or names_answer else sign
        case "—" if leads and (follows or not (after.spaced or is_after_prose)):
            return Token("sign", "-", sign.spaced)
        case ":" if follows and leads and (sign.spaced or not after.spaced):
            return Token("sign", "/", sign.spaced)
        case "->" if follows and _starts_result(ahead):
            return Token("sign", "=", sign.spaced)
        case "," | "#" if after.kind == "number" and not after.spaced:
            is_inside = sign.text == "#" or (before.kind == "number" and not sign.spaced)
            return sign if is_inside else sign.as_a("pause")
    return sign.as_a("pause")


def _without_remark_brackets(tokens: list[Token]) -> list[Token]:
    """Brackets that open with a word or an equals sign are no part of a formula."""
    result: list[Token] = []
    opened: list[tuple[int, Token]] = []
    for token, after in pairwise([*tokens, tokens[-1]]):
        if token.kind == "open":
            opened.append((len(result), after))
            token = token.as_a("pause") if after.kind == "word" else token
        result.append(token)
        if token.kind != "close" or not opened:
            continue
        start, first = opened.pop()
        if first.text == "=":
            result[start] = first
            result.pop()
        elif first.kind == "word":
            result[-1] = token.as_a("pause")
            listed = result[start + 2 : start + _LONGEST_LEFT] if "left" in first.meanings else []
            if listed and not shape_of(listed).strip("#-/:,，、)"):
                spaced = [_SPACE if each.text in ":,，、)" else each for each in listed]
                result[start:] = [Token("left", text_in(spaced))]
    return result


def _is_label(before: Token, word: Token, after: Token) -> bool:
    """The word "answer" is a label unless its sentence goes on in other words."""
    if word.kind != "word" or "no" in before.meanings or after.text == "≠":
        return False
    if "answer is" in word.meanings:
        return after.kind != "word" or not after.meanings.isdisjoint(_CLAIMING)
    return after.text in (":", "=", "\n") or (after.text == "-" and after.spaced)


def _with_claims(tokens: list[Token], question: Question) -> list[Token]:
    """A clause that concludes that there is no solution gets a mark."""
    result: list[Token] = []
    ends = [at for at, each in enumerate(tokens, 1) if each.kind in _CLAUSE_ENDS]
    is_retracted = False
    for clause in (tokens[start:end] for start, end in pairwise([0, *ends])):
        for token in clause:
            if token.text == "=" or token.meanings & _RETRACTING:
                is_retracted = token.text != "="
        if (at := _claim_in(clause, question)) is not None:
            is_clear = is_retracted or _is_plain(clause, question)
            clause[at] = clause[at].as_a("claim" if is_clear else "loose claim")
        result += clause
    return result


def _is_plain(clause: Tokens, question: Question) -> bool:
    """Whether it names the target, other than as a result, or has no word that is unknown."""
    names_target = any(
        token.text == str(question.target) and before.text != "="
        for before, token in pairwise([_SPACE, *clause])
    )
    return names_target or all(each.meanings for each in clause if each.kind == "word")


def _claim_in(clause: Tokens, question: Question) -> int | None:
    """Where the clause claims that there is no solution, if it does."""
    said = {meaning for each in clause for meaning in each.meanings}
    last_part = takewhile(lambda each: each.text != ",", reversed(clause))
    if (
        said.isdisjoint(_CLAIMING)
        or clause[-1].text == "?"
        or "doubt" in said
        or ("whole" in said and not question.rules.whole)
        or any("doubt at the end" in each.meanings for each in clause[-2:])
        or any("if" in each.meanings for each in last_part)
        or {"if", "write"} <= said
    ):
        return None
    places = [at for at, token in enumerate(clause) if token.meanings & _CLAIMING]
    return next((at for at in places if _is_claim(clause, at, said, question)), None)


def _is_claim(clause: Tokens, at: int, said: set[Meaning], question: Question) -> bool:
    """Most phrases need the words after them to make a claim."""
    meanings = clause[at].meanings
    ahead = clause[at + 1 : min(at + _FAR, len(clause) - 1)]
    rest = list(takewhile(lambda each: each.text not in ",，", ahead))
    behind = reversed(clause[max(at - _FAR, 0) : at])
    if any("if" in each.meanings for each in takewhile(lambda t: t.text not in ",，", behind)):
        return False
    if "no solution" in meanings:
        return True
    if "impossible" in meanings:
        # "I cannot solve it" is a refusal, where "you cannot solve it" speaks of the puzzle.
        ends = not rest or ("me" not in said and all("it" in each.meanings for each in rest))
        return ends or any(each.kind == "number" or "puzzle" in each.meanings for each in rest)
    if "none" in meanings:
        return len(clause) < _NEAR and sum(each.kind != "pause" for each in clause) == 2
    for end, noun in enumerate(takewhile(lambda each: each.kind == "word", rest[:3]), 1):
        if "solution" in noun.meanings:
            return True
        if "way" in noun.meanings:
            # "No operation is repeated" and "with no operations" speak of an answer.
            aims = ("reaching" in t.meanings or t.text == str(question.target) for t in rest[end:])
            return any(aims) if rest[end:] else "using" not in clause[at - 1].meanings
    return False
