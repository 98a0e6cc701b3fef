"""The words of prompts and completions."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from make24_engine.errors import InputError, QueryError
from make24_engine.game.cards import hand_text
from make24_engine.game.expression import as_played, parse
from make24_engine.game.operators import OPERATORS, Operator
from make24_engine.game.rules import Rules

DEFAULT_PROMPT = (
    "Make {target} from the numbers {numbers}. {rules} Work step by step, then give your final "
    "expression, with no equals sign, in this form: <answer>...</answer>"
)


def rules_text(rules: Rules, *, unsolvable: bool) -> str:
    """The rules in force, and, if some puzzles are `unsolvable`, how to say so."""
    ops = rules.operators
    signs = [op for op in ops if OPERATORS[op].arity == 2]
    barred = ["join digits together"] * ("join" not in ops)
    barred += ["use a minus sign to negate"] * ("-" in ops and "neg" not in ops)
    sentences = {
        f"You may use {' '.join(signs)} and brackets.": bool(signs),
        **{
            f"You may {row.wording}{_written(row)}.": op in ops and op not in signs
            for op, row in OPERATORS.items()
        },
        "Use each number exactly once.": not rules.subsets,
        "Use each number at most once; you need not use them all.": rules.subsets,
        "Keep the numbers in the order given.": rules.ordered,
        "Every step must give a whole number, 0 or more.": rules.whole,
        "A step may be negative.": not rules.whole and "-" in ops,
        "A step may be a fraction.": not rules.whole and "/" in ops,
        "A power, written with ^, must have an exact rational value.": "^" in ops,
        f"Do not {', or '.join(barred)}.": bool(barred),
        'If it cannot be done, the answer is "no solution".': unsolvable,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _written(row: Operator) -> str:
    return f", written {row.pattern.format('x', 'y')}" if row.pattern else ""


def prompts(template: str, rules: str, cards: pa.Array, targets: pa.Array) -> pa.Array:
    """The template filled in for each puzzle. Any other braces in it stay as they are."""
    fields = {
        "{numbers}": pc.binary_join(cards.cast(pa.list_(pa.string())), ", "),
        "{target}": targets.cast(pa.string()),
        "{rules}": rules,
    }
    pieces = re.split(f"({'|'.join(map(re.escape, fields))})", template)
    return pc.binary_join_element_wise(*(fields.get(piece, piece) for piece in pieces), "")


def completion(cards: list[int], target: int, solution: str | None, rules: Rules) -> str:
    """A worked answer.

    >>> print(completion([4, 3, 2], 24, "4*3*2", Rules()))
    4 * 3 = 12
    12 * 2 = 24
    <answer>4*3*2</answer>
    """
    if solution is None:
        return (
            f"Under these rules, these numbers cannot make {target}.\n<answer>No solution</answer>"
        )
    try:
        expression = as_played(parse(solution), tuple(cards), rules)
    except InputError:
        expression = None
    if expression is None or expression.value != target:
        raise QueryError(
            f"{solution!r} does not make {target} from {hand_text(cards)} under {rules}, so it "
            "cannot be a completion. Select each puzzle's own solution, with --db for its rules."
        )
    steps = expression.worked_steps() or [f"{target} is one of the numbers."]
    return "\n".join([*steps, f"<answer>{solution}</answer>"])
