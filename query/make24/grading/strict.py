"""The one marked answer of a reply, for training. No prose is read."""

import re

from make24.grading.final import NO_SOLUTION, Attempt
from make24.grading.latex import without_latex
from make24.grading.replies import thought_and_said
from make24.grading.statements import Formula

_LONGEST = 10_000
_BRACES = re.compile(r"\\boxed\{|[{}]")
_ONLY_A_BOX = re.compile(r"\\boxed\{(.*)\}", re.DOTALL)
_SIGNS = str.maketrans("×·÷−\n\t\r$", "**/-    ")
_GRAMMAR = re.compile(r"((?:[-+*/^()\[\]{}!√0-9. ]++|sqrt)++)(?:= *+(-?[0-9]{1,19}+) *+)?")
_TOKEN = re.compile(r" *no[ _]solution *", re.IGNORECASE)


def strict_answer(reply: str, target: int) -> Attempt | None:
    """
    >>> strict_answer(r"<answer>1+1</answer> or \\boxed{6 \\times 4 = 24}", 24).formula.text
    '6 * 4'
    """
    text = _marked(thought_and_said(reply)[1])
    if text is None or len(text) > _LONGEST:
        return None
    text = text.translate(_SIGNS)
    if "\\" in text:
        box = _ONLY_A_BOX.fullmatch(text.strip())
        text = without_latex(box[1] if box else text)
    if (match := _GRAMMAR.fullmatch(text)) and match[2] in (None, str(target)):
        expression = match[1].strip()
        return Attempt(Formula(expression, (expression,)))
    return NO_SOLUTION if _TOKEN.fullmatch(text) else None


def _marked(text: str) -> str | None:
    """What is in the complete tag or box that ends last."""
    start = text.rfind("<answer>", 0, max(text.rfind("</answer>"), 0))
    end = text.find("</answer>", start) if start >= 0 else -1
    found = text[start + len("<answer>") : end] if start >= 0 else None
    opened: list[re.Match[str]] = []
    first = text.find("\\boxed{", max(end, 0))
    span = None
    for brace in _BRACES.finditer(text, first) if first >= 0 else ():
        if brace[0] != "}":
            opened.append(brace)
        elif opened and (opening := opened.pop())[0] != "{":
            span = opening.end(), brace.start()
    return text[span[0] : span[1]] if span else found
