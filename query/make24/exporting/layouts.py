"""The columns of an export: the source's own, or those that training libraries expect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from make24.exporting.request import Request
from make24.exporting.source import Source
from make24.storage.views import identifier
from make24_engine.errors import InputError, QueryError
from make24_engine.game.cards import hand_text
from make24_engine.game.expression import as_played, parse
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules

DEFAULT_PROMPT = (
    "Make {target} from the numbers {numbers}. {rules} Work step by step, then give your final "
    "expression, with no equals sign, in this form: <answer>...</answer>"
)


def columns_needed(source: Source, request: Request) -> dict[str, str]:
    """The SQL expressions that the layout is made from, by name."""
    if request.layout == "plain":
        return {name: identifier(name) for name in _chosen(source, request.columns)}
    option = f"--layout {request.layout}"
    columns = {"cards": source.cards(option), "target": source.target(option)}
    columns["solvable"] = source.solvable()
    if request.layout == "chat":
        columns["solution"] = f"{source.require(option, 'expression', 'solution')}::VARCHAR"
    return columns


def _chosen(source: Source, names: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in source.types}
    if len({name.lower() for name in names}) < len(names):
        raise InputError("--columns names a column twice. Name each once.")
    chosen = [source.require("--columns", known.get(name.lower(), name)) for name in names]
    return chosen or list(source.types)


@dataclass(frozen=True)
class Layout:
    """Turns the columns needed into the columns written, for one split."""

    request: Request
    split: str
    rules: Rules
    has_unsolvable: bool
    """Whether prompts must say how to answer a puzzle that has no solution."""

    def arranged(self, table: pa.Table, first_row: int) -> pa.Table:
        if self.request.layout == "plain":
            return table
        cards = table["cards"].combine_chunks()
        target = table["target"].combine_chunks()
        solvable = table["solvable"].combine_chunks()
        template = self.request.prompt or DEFAULT_PROMPT
        rules = _rules_text(self.rules, unsolvable=self.has_unsolvable)
        prompt = _messages("user", _prompts(template, rules, cards, target))
        if self.request.layout == "verl":
            return self._verl(prompt, first_row, cards, target, solvable)
        return self._chat(prompt, cards, target, solvable, table["solution"].combine_chunks())

    def _verl(
        self,
        prompt: pa.Array,
        first_row: int,
        cards: pa.Array,
        target: pa.Array,
        solvable: pa.Array,
    ) -> pa.Table:
        rows = len(prompt)
        return pa.table(
            {
                "target": target,
                "nums": cards,
                "data_source": pa.repeat(self.request.data_source or "make24", rows),
                "prompt": prompt,
                "ability": pa.repeat("math", rows),
                "reward_model": _struct(
                    ground_truth=_struct(numbers=cards, target=target, solvable=solvable),
                    style=pa.repeat("rule", rows),
                ),
                "extra_info": _struct(
                    index=pa.arange(first_row, first_row + rows),
                    split=pa.repeat(self.split, rows),
                    **self._rule_columns(rows),
                ),
            }
        )

    def _chat(
        self,
        prompt: pa.Array,
        cards: pa.Array,
        target: pa.Array,
        solvable: pa.Array,
        solution: pa.Array,
    ) -> pa.Table:
        puzzles = zip(cards.to_pylist(), target.to_pylist(), solution.to_pylist(), strict=True)
        worked = pa.array([_completion(*puzzle, self.rules) for puzzle in puzzles], pa.string())
        return pa.table(
            {
                "prompt": prompt,
                "completion": _messages("assistant", worked),
                "numbers": cards,
                "target": target,
                **self._rule_columns(len(prompt)),
                "solvable": solvable,
            }
        )

    def _rule_columns(self, rows: int) -> dict[str, pa.Array]:
        """With these, a reward function grades each row under its own rules."""
        return {flag: pa.repeat(value, rows) for flag, value in self.rules.flags().items()}


def _struct(**fields: pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))


def _messages(role: str, content: pa.Array) -> pa.Array:
    """For each row, a conversation of one message."""
    messages = _struct(content=content, role=pa.repeat(role, len(content)))
    return pa.ListArray.from_arrays(pa.arange(0, len(content) + 1).cast(pa.int32()), messages)


def _rules_text(rules: Rules, *, unsolvable: bool) -> str:
    """The rules in force, and, if some puzzles are `unsolvable`, how to say so."""
    ops = rules.operators
    sentences = _operator_sentences(ops)
    if rules.subsets:
        sentences.append("Use each number at most once; you need not use them all.")
    else:
        sentences.append("Use each number exactly once.")
    if rules.ordered:
        sentences.append("Keep the numbers in the order given.")
    if rules.whole:
        sentences.append("Every step must give a whole number, 0 or more.")
    if "-" in ops and not rules.whole:
        sentences.append("A step may be negative.")
    if "/" in ops and not rules.whole:
        sentences.append("A step may be a fraction.")
    if "^" in ops:
        sentences.append("A power, written with ^, must have an exact rational value.")
    if "dot" in ops and "join" in ops:
        sentences.append("The point may also stand among joined numbers, as in 4.4.")
    if "dot" in ops:
        sentences.append("A 0 before the point counts as one of the numbers.")
    barred = []
    if "join" not in ops:
        barred.append("join digits together")
    if "-" in ops and "neg" not in ops:
        barred.append("use a minus sign to negate")
    if barred:
        sentences.append(f"Do not {', or '.join(barred)}.")
    if unsolvable:
        sentences.append('If it cannot be done, the answer is "no solution".')
    return " ".join(sentences)


def _operator_sentences(ops: Sequence[str]) -> list[str]:
    """One for all the signs that stand between two numbers, and one for each other operator."""
    signs = [op for op in ops if OPERATORS[op].arity == 2]
    sentences = [f"You may use {' '.join(signs)} and brackets."] if signs else []
    for op, row in OPERATORS.items():
        if op in ops and op not in signs:
            written = f", written {row.pattern.format('x', 'y')}" if row.pattern else ""
            sentences.append(f"You may {row.wording}{written}.")
    return sentences


def _prompts(template: str, rules: str, cards: pa.Array, targets: pa.Array) -> pa.Array:
    """The template filled in for each puzzle. Any other braces in it stay as they are."""
    fields = {
        "{numbers}": pc.binary_join(cards.cast(pa.list_(pa.string())), ", "),
        "{target}": targets.cast(pa.string()),
        "{rules}": rules,
    }
    pieces = re.split(f"({'|'.join(map(re.escape, fields))})", template)
    return pc.binary_join_element_wise(*(fields.get(piece, piece) for piece in pieces), "")


def _completion(cards: list[int], target: int, solution: str | None, rules: Rules) -> str:
    """A worked answer.

    >>> print(_completion([4, 3, 2], 24, "4*3*2", Rules()))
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
