"""Which of the things that a reply says is its final answer.

The last tag or box wins; else the last label; else the last attempt. Nothing is worked out in
choosing, so a list of guesses earns no more than one of them.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from make24.grading import prose
from make24.grading.playing import is_whole_list
from make24.grading.replies import last_turn, marked_texts, thought_and_said, with_json_tagged
from make24.grading.statements import (
    Formula,
    Side,
    Statement,
    figures,
    is_target,
    plays,
    statements,
    trimmed,
)
from make24.grading.tokens import Kind, Tokens, tokens_of
from make24.grading.verdict import Question
from make24.grading.working import is_notation
from make24_engine.game.rules import Rules

Said: TypeAlias = Sequence[Statement]

_LONGEST_STRICT = 10_000
_AFTER_AN_ANSWER = ("stop", "pause", "line", "end box")
_MOST_LABELS, _MOST_STATEMENTS = 20, 300


class Attempt(NamedTuple):
    formula: Formula | None
    """None for "no solution"."""
    steps: tuple[Formula, ...] = ()
    """The equations before it, whose results it may use."""


NO_SOLUTION = Attempt(None)


def strict_answer(reply: str, question: Question) -> Attempt | None:
    """What the last tag or box holds, if that is an answer and nothing more."""
    only_target = None
    for text, is_box in marked_texts(thought_and_said(reply)[1]):
        answer = _alone(text, question) if len(text) <= _LONGEST_STRICT else None
        if not (is_box and answer and _is_only_target(answer.formula, question)):
            return answer
        only_target = answer
    return only_target


def _alone(text: str, question: Question) -> Attempt | None:
    """An expression with or without the target for its result, or a claim with no other word."""
    tokens = tokens_of(" ".join(text.split()).removesuffix("."), question)
    expression = _bare_expression(tokens[:-1], question)
    if not expression:
        tokens = prose.read(tokens, question.rules)
        while tokens and tokens[-1].kind in _AFTER_AN_ANSWER and tokens[-1].text != "?":
            tokens.pop()
        if [each.kind for each in trimmed(tokens)] == ["claim"]:
            return NO_SOLUTION
        expression = _bare_expression(tokens, question)
    return Attempt(Formula((expression,), expression)) if expression else None


def _bare_expression(tokens: Tokens, question: Question) -> Side:
    """It is empty if there is more to the tokens than an expression and the target."""
    if "=" in (texts := [each.text for each in tokens]):
        at = texts.index("=")
        first, second = tokens[:at], tokens[at + 1 :]
        if is_target(trimmed(second[:-1] if texts[-1] == "!" else second), question):
            tokens = first
        elif is_target(trimmed(first), question):
            tokens = second
    expression = trimmed(tokens)
    return expression if is_notation(expression) else ()


def final_answer(reply: str, question: Question) -> Attempt | None:
    if len(reply) < 100 and _is_only_a_claim(reply, question.rules):
        return NO_SOLUTION
    return _final_answer(reply, question)


@lru_cache(maxsize=256)
def _is_only_a_claim(reply: str, rules: Rules) -> bool:
    """A reply with no number reads the same for every hand. Files repeat them, hence the cache."""
    any_hand = Question((), 0, rules)
    if any(map(str.isnumeric, reply)) or Formula in map(type, statements(reply, any_hand)):
        return False
    return _final_answer(reply, any_hand) == NO_SOLUTION


def _final_answer(reply: str, question: Question) -> Attempt | None:
    thought, said = map(with_json_tagged, thought_and_said(last_turn(reply)))
    stated = statements(said, question)
    if (answer := _answer_in(stated, question)) or not thought or "tag" in stated:
        return answer
    # If nothing follows the reasoning, an expression in it counts, but "no solution" does not.
    answer = _answer_in(statements(thought, question), question)
    return None if answer == NO_SOLUTION else answer


def equations(reply: str, question: Question) -> list[Formula]:
    """The formulas outside the reasoning that state a result."""
    said = statements(thought_and_said(last_turn(reply))[1], question)
    return [
        step
        for each in said
        if isinstance(each, Formula) and each.calculates(question)
        for step in each.chain(question)
        if len(step.sides) > 1
    ]


def _split(said: Said, mark: Kind) -> list[list[Statement]]:
    parts: list[list[Statement]] = [[]]
    for each in said:
        if each == mark:
            parts.append([])
        else:
            parts[-1].append(each)
    return parts


def _is_only_target(formula: Statement | None, question: Question) -> bool:
    """ "8/(3-8/3), so the answer is 24" gives no second answer, unless 24 alone is a play."""
    return (
        isinstance(formula, Formula)
        and len(formula.sides) == 1
        and is_target(formula.expression, question)
        and not plays(formula.expression, question)
    )


def _answer_in(said: Said, question: Question) -> Attempt | None:
    untagged, *tagged = _split(said, "tag")
    for part in reversed(tagged):
        inside, *after = _split(part, "end tag")
        later = [each for rest in after for each in rest]
        if "end box" in _without_boxed_targets(later, question)[0]:
            inside = later
        answer = _marked(inside, question, is_tagged=True)
        # A tag that is never closed, and holds nothing, was only mentioned.
        if answer or after:
            return answer
    return _marked(untagged, question, is_tagged=False)


def _without_boxed_targets(said: Said, question: Question) -> tuple[Said, Attempt | None]:
    """What is said outside the boxes that hold only the target, and the last of those."""
    kept: list[Statement] = []
    boxed = None
    for each in said:
        kept.append(each)
        match kept[-3:]:
            case ["box", Formula() as held, "end box"] if _is_only_target(held, question):
                boxed = Attempt(held)
                del kept[-3:]
    return kept, boxed


def _marked(said: Said, question: Question, *, is_tagged: bool) -> Attempt | None:
    said, boxed_target = _without_boxed_targets(said, question)
    if "box" in said or "end box" in said:
        end = max((at for at, each in enumerate(said) if each == "end box"), default=len(said))
        start = max((at for at in range(end) if said[at] in ("box", "end box")), default=0)
        # A box that is only a part of a formula marks the whole of it.
        return _last_attempt(said[start + 1 if said[start] == "box" else 0 : end], question)
    only_target = boxed_target
    for part in reversed(_split(said, "label")[1:][-_MOST_LABELS:]):
        answer = _labelled(part, question)
        if answer and _is_only_target(answer.formula, question):
            only_target = answer
        elif answer and (not answer.formula or answer.formula.is_offered(question)):
            return answer
    if not is_tagged:
        # A claim is no conclusion if the search goes on after it.
        *searched, last = _split(said, "searching")
        said = [each for part in searched for each in (*part, "word") if each != "claim"] + last
    answer = _last_attempt([each for each in said if each != "label"], question)
    if not (answer and answer.formula):
        return only_target or answer
    # Beside a box, an unmarked expression is an answer only if it says that it makes the target.
    says_so = len(answer.formula.sides) > 1 and answer.formula.is_offered(question)
    return boxed_target if boxed_target and not (says_so or is_tagged) else answer


def _labelled(said: Said, question: Question) -> Attempt | None:
    """A label marks what comes first after it. That may be a whole list of steps."""
    for at, each in enumerate(said):
        if not isinstance(each, Formula):
            if each == "claim":
                return NO_SOLUTION
        elif each.calculates(question):
            if _is_whole(each, question) and len(each.chain(question)) == 1:
                return Attempt(each)
            return _last_attempt(said, question)
        elif at == 0 and not each.in_sentence:
            return Attempt(each)
    return None


def _is_whole(formula: Formula, question: Question) -> bool:
    return formula.is_offered(question) and plays(formula.expression, question)


def _last_attempt(said: Said, question: Question) -> Attempt | None:
    first = said[0] if said else None
    answer = Attempt(first) if isinstance(first, Formula) and not first.in_sentence else None
    steps: list[Formula] = []
    # The last expression that was offered with all its cards, and the equations since.
    whole: Formula | None = None
    working: list[Formula] = []
    candidates = [
        each
        for each in said
        if each == "claim" or (isinstance(each, Formula) and each.calculates(question))
    ]
    for each in candidates[-_MOST_STATEMENTS:]:
        if not isinstance(each, Formula):
            answer, whole = NO_SOLUTION, None
            continue
        *earlier, last = each.chain(question)
        steps += earlier
        if whole and not earlier and not _is_rival(last, whole, working, question):
            working.append(last)
        elif answer != NO_SOLUTION or last.is_offered(question):
            answer, working = Attempt(last, tuple(steps)), []
            whole = last if not earlier and _is_whole(last, question) else None
        if len(last.sides) > 1:
            steps.append(last)
    return answer


def _is_rival(formula: Formula, whole: Formula, working: list[Formula], question: Question) -> bool:
    """True for another attempt, and false for working that explains the expression before it."""
    offered = formula.is_offered(question)
    may_be_whole = offered or not question.rules.subsets
    if may_be_whole and plays(formula.expression, question):
        return True
    sides = [formula.expression, *(side for step in working for side in step.sides)]
    if any("." in token.text for side in sides for token in side):
        return False
    numbers = figures(formula.expression)
    only_cards = not working and {*numbers} <= {*map(str, question.hand)}
    if offered and (only_cards or len(numbers) >= len(figures(whole.expression))):
        return True
    return bool(working) and may_be_whole and is_whole_list([*working, formula], question)
