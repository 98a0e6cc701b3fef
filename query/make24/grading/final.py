"""Which of the things that a reply says is its final answer.

The last tag or box wins; else the last label; else the last attempt. Nothing is worked out in
choosing, so a list of guesses earns no more than one of them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import TypeAlias

from make24.grading import prose, replies
from make24.grading.language import any_of
from make24.grading.notation import plain_notation
from make24.grading.playing import is_whole_list
from make24.grading.statements import (
    Formula,
    Statement,
    figures,
    is_target,
    plays,
    sides_of,
    statements,
)
from make24.grading.tokens import CLAIMS, Kind, tokens_of, trimmed
from make24.grading.verdict import Question
from make24.grading.working import is_notation

Said: TypeAlias = Sequence[Statement]
Attempt: TypeAlias = tuple[Formula, ...]
"""An answer, after the equations whose results it may use."""

NO_SOLUTION: Attempt = ()

_TAG, _END_TAG = (re.compile(f"<{slash} ?answer ?>", re.IGNORECASE) for slash in ("", "/"))
# A prompt's "If there is none, write <answer>No solution</answer>" is no answer.
_INSTRUCTION = re.compile(
    rf"\b{any_of('if', 'example')}\b[^.\n<]{{0,120}}\b{any_of('write')}\b[^.\n<]{{0,60}}"
    r"""(?:<answer> ?no solution\.? ?</answer>|["'“]no solution)""",
    re.IGNORECASE,
)
_LONGEST_STRICT, _MOST_ATTEMPTS = 10_000, 300


def answer_in(reply: str, question: Question, *, strict: bool) -> Attempt | None:
    """A strict answer is what the last tag or box holds, if that is an answer and nothing more."""
    if strict:
        texts = replies.marked_texts(replies.without_reasoning(reply))
        return _first((_alone(text, question) for text in texts), question)
    if reply.lower() in ("no solution", "no solution."):
        return NO_SOLUTION  # Prompts ask for just this, so files are full of it.
    turn = replies.with_json_tagged(replies.last_turn(reply))
    said = replies.without_reasoning(turn)
    if (answer := _answer_in_prose(said, question)) is not None or _TAG.search(said):
        return answer
    # If nothing follows the reasoning, an expression in it counts, but "no solution" does not.
    return _answer_in_prose(replies.finished_reasoning(turn), question) or None


def _first(candidates: Iterable[Attempt | None], question: Question) -> Attempt | None:
    """One that is only the target gives way to an expression, but not to "no solution"."""
    only_target = None
    for answer in candidates:
        if not _is_only_target(answer, question):
            return only_target if only_target and not answer else answer
        only_target = answer
    return only_target


def _alone(text: str, question: Question) -> Attempt | None:
    """An expression with or without the target for its result, or "no solution"."""
    if len(text) > _LONGEST_STRICT:
        return None
    text = plain_notation(" ".join(text.split()).removesuffix("."), question)
    text = text.replace(": ", ":")  # With no prose, a colon can only divide.
    before, _, result = text.partition("=")
    has_result = result.strip() == str(question.target)
    tokens = tokens_of(before if has_result else text)
    if not is_notation(expression := tuple(tokens[:-1])):
        tokens = prose.read(tokens, question)
        while tokens and tokens[-1].kind in ("stop", "pause", "line") and tokens[-1].text != "?":
            tokens.pop()
        words = trimmed(tokens)
        if len(words) == 1 and words[0].meanings & {"no solution", "in a tag"}:
            return None if has_result else NO_SOLUTION
        sides = sorted(sides_of(tokens, "="), key=lambda side: is_target(side, question))
        has_target = len(sides) == 2 and is_target(sides[1], question)
        expression = sides[0] if has_target else words
        # A point or a tilde that is out of place stays in, so that the verdict can name it.
        if not is_notation([t for t in expression if t.kind != "sign" or t.text not in ".~"]):
            return None
    return (Formula((expression,), expression),) if expression else None


def _answer_in_prose(text: str, question: Question) -> Attempt | None:
    untagged, *tagged = _TAG.split(_INSTRUCTION.sub("", text))
    for part in reversed(tagged):
        inside, *after = _END_TAG.split(part, maxsplit=1)
        said, later = statements(inside, question), statements("".join(after), question)
        # A tag that is never closed, and holds nothing, was only mentioned.
        answer = _first(_candidates(said, later, question, is_tagged=True), question)
        if answer is not None or after:
            return answer
    said = statements(untagged, question)
    return _first(_candidates(said, [], question, is_tagged=False), question)


def _candidates(
    said: Said, later: Said, question: Question, *, is_tagged: bool
) -> Iterator[Attempt | None]:
    """The boxes from the last, then the labels, and then the last attempt."""
    for box in chain(_boxes(later), _boxes(said)):
        yield _last_attempt(box, question)
    for part in reversed(_split(said, "label")[1:]):
        answer = _labelled(part, question)
        if answer == NO_SOLUTION or (answer and answer[-1].is_offered(question)):
            yield answer
    if not is_tagged:
        # An unmarked claim is no conclusion if the search goes on after it.
        searched = len(said) - len(_split(said, "searching")[-1])
        said = [each for at, each in enumerate(said) if at >= searched or each not in CLAIMS]
    yield _last_attempt(said, question)


def _boxes(said: Said) -> Iterator[Said]:
    """Last first. One that is only a part of a formula has no start, and takes in earlier steps."""
    for part in reversed(_split(said, "box")):
        ends = [at for at, each in enumerate(part) if each == "end box"]
        if ends:
            yield part[: ends[-1]]


def _split(said: Said, mark: Kind) -> list[Said]:
    places = [at for at, each in enumerate(said) if each == mark]
    return [said[start + 1 : end] for start, end in pairwise([-1, *places, len(said)])]


def _is_only_target(attempt: Attempt | None, question: Question) -> bool:
    """ "8/(3-8/3), so the answer is 24" gives no second answer, unless 24 alone is a play."""
    if not attempt or len(attempt[-1].sides) > 1:
        return False
    return is_target(number := attempt[-1].expression, question) and not plays(number, question)


def _attempts(said: Said, question: Question) -> Said:
    """Its calculations and claims. With none, a number that stands first and alone."""
    bare = [each for each in said[:1] if isinstance(each, Formula) and not each.in_sentence]
    return [
        each
        for each in said
        if each in CLAIMS or (isinstance(each, Formula) and each.calculates(question))
    ] or bare


def _labelled(said: Said, question: Question) -> Attempt | None:
    """A label marks what comes first after it. If that is a step, it marks the whole list."""
    first = (_attempts(said[:1], question) or _attempts(said, question))[:1]
    match first:
        case [Formula() as step] if step.calculates(question) and not _is_whole(step, question):
            return _last_attempt(said, question)
    return _last_attempt(first, question)


def _is_whole(formula: Formula, question: Question) -> bool:
    return formula.is_offered(question) and plays(formula.expression, question)


def _last_attempt(said: Said, question: Question) -> Attempt | None:
    answer: Attempt | None = None
    steps: list[Formula] = []
    # The equations since the answer, if they only explain it.
    working: list[Formula] = []
    for each in _attempts(said, question)[-_MOST_ATTEMPTS:]:
        if not isinstance(each, Formula):
            if each == "claim" or not _says_it_solves(answer, question):
                answer = NO_SOLUTION
            continue
        if answer and _explains(each, answer[-1], working, question):
            working.append(each)
        elif answer != NO_SOLUTION or each.is_offered(question):
            answer, working = (*steps, each), []
        if len(each.sides) > 1:
            steps.append(each)
    return answer


def _says_it_solves(attempt: Attempt | None, question: Question) -> bool:
    """Whether it uses the cards, and gives the target for its result."""
    if not attempt or len(attempt[-1].sides) == 1 or not attempt[-1].is_offered(question):
        return False
    return plays(attempt[-1].expression, question) or is_whole_list(attempt, question)


def _explains(formula: Formula, whole: Formula, working: list[Formula], question: Question) -> bool:
    """True for more working after a whole expression, and false for another attempt."""
    offered = formula.is_offered(question)
    may_be_whole = offered or not question.rules.subsets
    if not _is_whole(whole, question) or (may_be_whole and plays(formula.expression, question)):
        return False
    sides = [formula.expression, *(side for step in working for side in step.sides)]
    if any("." in token.text for side in sides for token in side):
        return True
    numbers = figures(formula.expression)
    only_cards = not working and {*numbers} <= {*map(str, question.hand)}
    if offered and (only_cards or len(numbers) >= len(figures(whole.expression))):
        return False
    return not (working and may_be_whole and is_whole_list([*working, formula], question))
