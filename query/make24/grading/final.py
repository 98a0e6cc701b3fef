"""Which of the things that a reply says is its final answer.

The last tag or box wins; else the last label; else the last attempt. Nothing is worked out in
choosing, so a list of guesses earns no more than one of them.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from make24.grading.latex import BOX, END_BOX
from make24.grading.notation import plain_notation
from make24.grading.parser import numbers_in
from make24.grading.playing import is_whole_list
from make24.grading.prose import CLAIM
from make24.grading.replies import last_turn, thought_and_said
from make24.grading.statements import Formula, statements
from make24.grading.verdict import Question
from make24_engine.game.rules import Rules

_TAG, _END_TAG = (re.compile(rf"<{slash} ?answer ?>", re.IGNORECASE) for slash in ("", "/"))
# In JSON or a tool call, the text under one of these keys counts as a tagged answer.
_KEYED = re.compile(
    r"""(["'])(?:final_?)?(?:answer|formula|expression|equation|solution)\\?\1\s*+:\s*+\\?\1"""
    r"""(?!-?[0-9.]+\\?\1)((?:(?!\\?\1).){1,10000}+)\\?\1""",
    re.IGNORECASE,
)
_END_OF_JSON_TEXT = re.compile(r'(?<=\S)\\?"[\s\]}"]*+(?:,|\Z|(?=[<`]))')
# A prompt's "If there is none, write <answer>No solution</answer>" is not an answer.
_INSTRUCTION = re.compile(
    r"\b(?:if|example|format)\b[^.\n<]{0,120}\b(?:write|answer|reply|respond|say|put|return"
    r"|output)\b"
    r"""[^.\n<]{0,60}(?:<answer> ?no solution\.? ?</answer>|["'“]no solution)""",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?<!verify the )(?<!check the )(?<!confirm the )(?<!explain the )"
    r"\banswer(?: is\b(?! [a-z]{2}(?!\w* solution|ne\b|possible|solvable)) ?:?| ?[:=]| - | ?(?=\n))"
    r"|\bsolution - |答案(?!不)[是为為]?:?|答:",
    re.IGNORECASE,
)
_MOST_LABELS, _MOST_STATEMENTS = 20, 300


class Attempt(NamedTuple):
    formula: Formula | None
    """None for "no solution"."""
    steps: tuple[Formula, ...] = ()
    """The equations before it, whose results it may use."""


NO_SOLUTION = Attempt(None)


def final_answer(reply: str, question: Question) -> Attempt | None:
    if len(reply) < 100 and _is_only_a_claim(reply, question.rules):
        return NO_SOLUTION
    return _final_answer(reply, question)


@lru_cache(maxsize=256)
def _is_only_a_claim(reply: str, rules: Rules) -> bool:
    """A reply with no number reads the same for every hand. Files repeat them, hence the cache."""
    has_number = any(map(str.isnumeric, reply)) or numbers_in(reply.replace(".", " "))
    return not has_number and _final_answer(reply, Question((), 0, rules)) == NO_SOLUTION


def _final_answer(reply: str, question: Question) -> Attempt | None:
    thought, said = thought_and_said(last_turn(reply))
    if (answer := _answer_in(said, question)) or not thought or _TAG.search(said):
        return answer
    # If nothing follows the reasoning, an expression in it counts, but "no solution" does not.
    answer = _answer_in(thought, question)
    return None if answer == NO_SOLUTION else answer


def equations(reply: str, question: Question) -> list[Formula]:
    """The formulas outside the reasoning that state a result."""
    text = plain_notation(thought_and_said(last_turn(reply))[1])
    formulas = (each for each in statements(text, question) if isinstance(each, Formula))
    return [
        step
        for each in formulas
        if each.calculates(question)
        for step in each.chain(question)
        if len(step.sides) > 1
    ]


def _answer_in(text: str, question: Question) -> Attempt | None:
    text = _INSTRUCTION.sub("", text) if "no solution" in text.lower() else text
    if '":' in text or "':" in text:
        text = _END_OF_JSON_TEXT.sub(";", _KEYED.sub(_tagged, text))
    *before, rest = _TAG.split(text)
    inside, *after = _END_TAG.split(rest, maxsplit=1) if before else (rest,)
    if after and "\\boxed" in after[0]:
        inside = after[0]
    answer = _marked(plain_notation(inside), question, is_marked=bool(before))
    if answer or after or not before:
        return answer
    # A tag that is never closed, and holds nothing, was only mentioned.
    if len(before) == 1:
        return _answer_in(before[0] + "\n", question)
    if _END_TAG.search(before[-1]):
        return _answer_in("<answer>".join(before[-2:]), question)
    return None


def _tagged(keyed: re.Match[str]) -> str:
    text = keyed[2]
    with suppress(ValueError):
        # JSON would read the start of LaTeX's \boxed, \frac or \times as an escape.
        if not re.search(r"(?<!\\)\\[bft][a-z]", text):
            text = json.loads(f'"{text}"')
    return f"<answer>{text}</answer>"


def _marked(text: str, question: Question, *, is_marked: bool) -> Attempt | None:
    if BOX in text:
        said = list(statements(text, question, marked=True))
        end = max((at for at, each in enumerate(said) if each == END_BOX), default=len(said))
        start = max((at for at in range(end) if said[at] in (BOX, END_BOX)), default=0)
        if said and said[start] == BOX:
            return _last_attempt(said[start + 1 : end], question)
        # A box that is only a part of a formula marks the whole of it.
        return _last_attempt(said[:end], question)
    labelled = _LABEL.split(text)[1:][-_MOST_LABELS:]
    target = None
    for part in reversed(labelled):
        answer = _labelled(list(statements(part, question, marked=True)), question)
        formula = answer and answer.formula
        if (
            formula
            and formula.text == str(question.target)
            and question.target not in question.hand
        ):
            target = answer  # "8/(3-8/3), so the answer is 24" gives no second answer.
        elif answer and (not formula or formula.is_offered(question)):
            return answer
    said = list(statements(_LABEL.sub("; ", text), question, marked=is_marked))
    return _last_attempt(said, question) or target


def _labelled(said: Sequence[Formula | str], question: Question) -> Attempt | None:
    """A label marks what comes first after it. That may be a whole list of steps."""
    for at, each in enumerate(said):
        if not isinstance(each, Formula):
            if each == CLAIM:
                return NO_SOLUTION
        elif each.calculates(question):
            whole = each.is_offered(question) and question.is_played_by(each.expression(question))
            if whole and len(each.chain(question)) == 1:
                return Attempt(each)
            return _last_attempt(said, question)
        elif at == 0 and not each.in_sentence:
            return Attempt(each)
    return None


def _last_attempt(said: Sequence[Formula | str], question: Question) -> Attempt | None:
    first = said[0] if said else ""
    answer = Attempt(first) if isinstance(first, Formula) and not first.in_sentence else None
    steps: list[Formula] = []
    # The last expression that was offered with all its cards, and the equations since.
    whole, working = "", list[Formula]()
    candidates = [
        each
        for each in said
        if each == CLAIM or (isinstance(each, Formula) and each.calculates(question))
    ]
    for each in candidates[-_MOST_STATEMENTS:]:
        if not isinstance(each, Formula):
            answer = NO_SOLUTION
            whole = ""
            continue
        *earlier, last = each.chain(question)
        steps += earlier
        if whole and not earlier and not _is_rival(last, whole, working, question):
            working.append(last)
        elif answer != NO_SOLUTION or last.is_offered(question):
            answer = Attempt(last, tuple(steps))
            working = []
            expression = last.expression(question)
            if not earlier and last.is_offered(question) and question.is_played_by(expression):
                whole = expression
            else:
                whole = ""
        if len(last.sides) > 1:
            steps.append(last)
    return answer


def _is_rival(formula: Formula, whole: str, working: list[Formula], question: Question) -> bool:
    """True for another attempt, and false for working that explains the expression before it."""
    expression, offered = formula.expression(question), formula.is_offered(question)
    if question.is_played_by(expression) and (offered or not question.rules.subsets):
        return True
    if "." in expression or any("." in step.text for step in working):
        return False
    numbers = numbers_in(expression)
    only_cards = not working and {*numbers} <= {*question.hand}
    if offered and (only_cards or len(numbers) >= len(numbers_in(whole))):
        return True
    return (
        bool(working)
        and (offered or not question.rules.subsets)
        and is_whole_list([*working, formula], question)
    )
