"""Plays a list of steps against the cards. An expression alone is a list of one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from make24.grading.parser import NEGATE, Postfix, evaluate, parse
from make24.grading.statements import Formula, is_result
from make24.grading.verdict import Puzzle, Rejection, shortened
from make24_engine.game.cards import Number

# How a negative or fractional result is written when a later step uses it. `#` is a number.
_WRITTEN_RESULTS = ("#~#/", "##/~", "##/", "#~")
_TIGHT_FRACTION = re.compile(r"(?<![0-9./^])[0-9]++/[0-9]++(?![./^])")
_SPACED_OPERATOR = re.compile(r" [-+*/] ")


def value_of(steps: Sequence[Formula], puzzle: Puzzle) -> Number:
    """What the last of some steps makes. Each uses up cards and results, and leaves its own."""
    table: Counter[Number] = Counter(puzzle.hand)
    value: Number = 0
    for number, step in enumerate(steps, 1):
        expression = step.expression(puzzle)
        postfix = _parsed(expression, puzzle, table, follows=number > 1)
        if number == len(steps) and table.total() and not puzzle.rules.subsets:
            unused = " ".join(map(str, table.elements()))
            raise Rejection("wrong_cards", f"It leaves {shortened(unused)} unused.")
        value = evaluate(postfix, whole=puzzle.rules.whole)[-1]
        _check_sides(step, expression, value, is_last=number == len(steps))
        table[value] += 1
    return value


def _parsed(expression: str, puzzle: Puzzle, table: Counter[Number], *, follows: bool) -> Postfix:
    """An expression, whose numbers are taken off the table."""
    ops = puzzle.rules.ops
    if follows:
        postfix = list(_with_results(parse(_grouped(expression, table)), table))
        if barred := [item for item in postfix if isinstance(item, str) and item not in ops + "~"]:
            raise Rejection("illegal_operator", f"{barred[0]} is not allowed: use only {ops}.")
    else:
        postfix = parse(expression, ops)
    if NEGATE in postfix and not puzzle.allow_negation:
        raise Rejection("illegal_operator", "A - needs a number on each side: no negation.")
    for item in postfix:
        if not isinstance(item, str):
            if not table[item]:
                fault = "is used too often" if item in table else "is not one of the cards"
                raise Rejection("wrong_cards", f"{shortened(item)} {fault}.")
            table[item] -= 1
    return postfix


def _grouped(step: str, table: Counter[Number]) -> str:
    """In `8 / 1/3`, the spaces show that an earlier result is the divisor."""
    if not _SPACED_OPERATOR.search(step):
        return step
    results = {str(abs(value)) for value in +table if value.denominator > 1}
    return _TIGHT_FRACTION.sub(lambda it: f"({it[0]})" if it[0] in results else it[0], step)


def _with_results(postfix: Postfix, table: Counter[Number]) -> Iterator[Number | str]:
    """Read `1/3` or `-2` as one number where an earlier step has made it."""
    shape = "".join(item if isinstance(item, str) else "#" for item in postfix)
    results = Counter(
        {value: n for value, n in table.items() if value < 0 or value.denominator > 1}
    )
    at = 0
    while at < len(postfix):
        item, length = postfix[at], 1
        for written in _WRITTEN_RESULTS:
            if len(written) < len(shape) and shape.startswith(written, at):
                with suppress(Rejection):
                    value = evaluate(postfix[at : at + len(written)])[-1]
                    if results[value]:
                        results[value] -= 1
                        item, length = value, len(written)
                        break
        yield item
        at += length


def _check_sides(step: Formula, expression: str, value: Number, *, is_last: bool) -> None:
    """The rest of a chain must be true. The last result stated is not read at all."""
    before = set(step.sides[: step.sides.index(expression)])
    for side in dict.fromkeys(step.sides):
        rounded = "." in side and side not in before
        if side == expression or side.isalpha() or (is_result(side) and (is_last or rounded)):
            continue
        if evaluate(parse(side, decimals=True))[-1] != value and not rounded:
            raise Rejection(
                "wrong_value" if is_last else "illegal_step",
                f"{shortened(expression)} is {shortened(value)}, not {shortened(side)}.",
            )
