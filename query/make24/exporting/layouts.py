"""The columns of an export: the source's own, or those that training libraries expect."""

from dataclasses import dataclass

import pyarrow as pa

from make24.exporting.prompts import DEFAULT_PROMPT, completion, prompts
from make24.exporting.request import Request
from make24.exporting.source import Source
from make24.storage.views import identifier
from make24_engine.errors import InputError
from make24_engine.game.rules import Rules


def columns_needed(source: Source, request: Request) -> dict[str, str]:
    """The SQL expressions that the layout is made from, by name."""
    if request.layout == "plain":
        return {name: identifier(name) for name in _chosen(source, request.column_names)}
    option = f"--layout {request.layout}"
    columns = {"cards": source.cards(option), "target": source.target(option)}
    if request.layout == "chat":
        columns["solution"] = f"{source.require(option, 'expression', 'solution')}::VARCHAR"
    return columns


@dataclass(frozen=True)
class Layout:
    """Turns the columns needed into the columns written, for one split."""

    request: Request
    split: str
    rules: Rules
    rules_text: str

    def arranged(self, table: pa.Table, first_row: int) -> pa.Table:
        if self.request.layout == "plain":
            return table
        columns = {name: table[name].combine_chunks() for name in table.column_names}
        text = prompts(
            self.request.prompt or DEFAULT_PROMPT,
            self.rules_text,
            columns["cards"],
            columns["target"],
        )
        prompt = _messages("user", text)
        if self.request.layout == "verl":
            return self._verl(prompt, first_row, **columns)
        return self._chat(prompt, **columns)

    def _verl(
        self, prompt: pa.Array, first_row: int, cards: pa.Array, target: pa.Array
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
                    ground_truth=_struct(numbers=cards, target=target),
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
        self, prompt: pa.Array, cards: pa.Array, target: pa.Array, solution: pa.Array
    ) -> pa.Table:
        puzzles = zip(cards.to_pylist(), target.to_pylist(), solution.to_pylist(), strict=True)
        worked = pa.array([completion(*puzzle, self.rules) for puzzle in puzzles], pa.string())
        columns = {"prompt": prompt, "completion": _messages("assistant", worked)}
        columns |= {"numbers": cards, "target": target}
        return pa.table(columns | self._rule_columns(len(prompt)))

    def _rule_columns(self, rows: int) -> dict[str, pa.Array]:
        """With these, a reward function grades each row under its own rules."""
        return {flag: pa.repeat(value, rows) for flag, value in self.rules.flags().items()}


def _chosen(source: Source, names: list[str]) -> list[str]:
    known = {name.lower(): name for name in source.types}
    if len({name.lower() for name in names}) < len(names):
        raise InputError("--columns names a column twice. Name each once.")
    chosen = [source.require("--columns", known.get(name.lower(), name)) for name in names]
    return chosen or list(source.types)


def _struct(**fields: pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))


def _messages(role: str, content: pa.Array) -> pa.Array:
    """For each row, a conversation of one message."""
    messages = _struct(content=content, role=pa.repeat(role, len(content)))
    return pa.ListArray.from_arrays(pa.arange(0, len(content) + 1).cast(pa.int32()), messages)
