"""Finds the bullets and the numbers of lists, which could be taken for minus signs and cards."""

from make24.grading.tokens import Token, Tokens, parted, shape_of

_PAUSE = Token("pause", ";")
_ENDS_OF_NUMBERING = frozenset(".)]:-")


def without_lists(tokens: Tokens) -> list[Token]:
    """A pause stands for each bullet and rule, and for the number of each item."""
    result = []
    for section in parted(tokens, ("tag", "end tag")):
        lines = list(parted(section, ("line",)))
        has_bullets = sum(map(_is_item, lines)) > 1
        previous = ""
        for line in lines:
            first, shape = line[0].text, shape_of(line[:-1])
            # A dash that opens a line is a minus, unless it is plainly a bullet.
            opens_list = (previous, first) in (("", "*"), (":", "*"), (":", "-")) and line[1].spaced
            if len(shape) > 2 and not shape.strip("-*="):
                result += [_PAUSE, line[-1]]
            elif opens_list or (has_bullets and _is_item(line)) or first == ">":
                result += [_PAUSE, *line[1:]]
            else:
                result += line
            previous = shape[-1:] or previous
    return _without_numbering(result)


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
