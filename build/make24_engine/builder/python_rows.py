"""A shard's rows, from the Python solver."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from make24_engine.builder.parquet import Rows
from make24_engine.builder.plan import Plan
from make24_engine.format.schema import COLUMNS, stored_columns
from make24_engine.game.cards import Hand, hand_text
from make24_engine.game.difficulty import SCORED_SIZE, difficulty
from make24_engine.game.expression import Expression
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.spec import deck_of

Cells = dict[str, Any]

# A solver remembers sub-hands, so it is replaced now and then to bound its memory.
_SECONDS_PER_SOLVER = 3


def python_batches(plan: Plan, hand_ids: range) -> Iterator[Rows]:
    step = max(int(_SECONDS_PER_SOLVER / plan.seconds_per_hand), 1)
    for start in range(0, len(hand_ids), step):
        rows: dict[str, list[Cells]] = {dataset: [] for dataset in COLUMNS}
        for dataset, row in _rows(plan, hand_ids[start : start + step]):
            rows[dataset].append(row)
        for dataset in stored_columns(plan.spec.solutions):
            columns = {
                name: pa.array([row[name] for row in rows[dataset]], kind)
                for name, kind in COLUMNS[dataset].items()
            }
            yield Rows(dataset, columns)


def solution_cells(solution: Expression) -> Cells:
    ops = [step.op for step in solution.steps()]
    return {
        "expression": str(solution),
        "uses_fraction": solution.uses_fraction,
        "n_add": ops.count("+"),
        "n_sub": ops.count("-"),
        "n_mul": ops.count("*"),
        "n_div": ops.count("/"),
        "peak": float(solution.peak),
    }


def puzzle_cells(hand: Hand, solutions: list[Expression]) -> Cells:
    scored = solutions and len(hand) == SCORED_SIZE
    return {
        "solvable": bool(solutions),
        "solution": str(solutions[0]) if solutions else None,
        "n_solutions": len(solutions),
        "needs_fraction": solutions[0].uses_fraction if solutions else None,
        "difficulty": difficulty(hand, solutions) if scored else None,
    }


def _rows(plan: Plan, hand_ids: range) -> Iterator[tuple[str, Cells]]:
    spec, deck = plan.spec, deck_of(plan.spec)
    search = Search(spec.rules, table_size=plan.table_size)
    solver = Solver(spec.rules, table_size=plan.table_size) if spec.solutions == "all" else None
    for hand_id, hand in zip(hand_ids, deck.hands(hand_ids), strict=True):
        yield "hands", {"hand_id": hand_id, "hand": hand_text(hand), "deals": deck.deals(hand)}
        for target in spec.target_values:
            key = {"hand_id": hand_id, "target": target}
            if solver:
                solutions = solver.distinct(hand, target)
                for rank, solution in enumerate(solutions, 1):
                    yield "solutions", key | {"rank": rank} | solution_cells(solution)
            else:
                solutions = list(filter(None, [search.solution(hand, target)]))
            yield "puzzles", key | puzzle_cells(hand, solutions)
