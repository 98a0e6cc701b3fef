"""A verdict for each row of a file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Unpack, get_args

from make24.files.puzzles import PuzzleFile, PuzzleRow
from make24.grading.judge import grade
from make24.grading.verdict import Puzzle, Reason, Verdict
from make24.options import rules_and_target
from make24.storage.locations import PathText
from make24_engine.errors import InputError, TimeLimitError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.progress import Progress


class RowVerdict(NamedTuple):
    """The grade of one row. A bad row has only its `number` and its `problem`."""

    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """Ascending."""
    target: int | None
    verdict: Verdict | None
    """None too if it says "no solution" and the search ran out of time."""
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class FileVerdict:
    """The grades of a file of answers."""

    rows: tuple[RowVerdict, ...]
    """In the file's order, bad ones too."""
    reasons: Mapping[Reason, int]
    """How many rows got each reason."""
    invalid: int
    """How many rows are bad."""
    undecided: int
    """For how many rows time ran out."""
    notes: tuple[str, ...]
    """What was assumed in reading the file."""


def check_file(
    file: PathText,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    allow_negation: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    cards_column: str | None = None,
    target_column: str | None = None,
    answer_column: str | None = None,
    progress: bool = True,
    **flags: Unpack[RuleFlags],
) -> FileVerdict:
    """Grade each row of a file, or of standard input for `-`, as `check` would.

    `target` is for the rows that have none, and `timeout` is for each puzzle. Unless `rules` is
    given, a file with the columns `ops`, `whole` and `subsets` brings its own.
    """
    game, goal = rules_and_target(rules, target=target, **flags)
    Clock(timeout)
    read = PuzzleFile(
        file,
        cards_column=cards_column,
        target_column=target_column,
        answer_column=answer_column,
        answers=True,
        target=goal,
        carried=rules is None,
    )

    def graded(row: PuzzleRow, answer: object) -> RowVerdict:
        if row.cards is None or row.target is None:
            return RowVerdict(row.number, None, None, None, row.problem)
        hand = tuple(sorted(row.cards))
        try:
            own = (row.rules or game).changed(**flags)
            verdict = grade(answer, Puzzle(hand, row.target, own, allow_negation), timeout)
        except InputError as error:
            return RowVerdict(row.number, None, None, None, str(error))
        except TimeLimitError:
            verdict = None
        return RowVerdict(row.number, hand, row.target, verdict, None)

    rows: list[RowVerdict] = []
    with Progress(progress).bar(None, "answers", delay=2) as bar:
        for row in read:
            rows += [graded(row, answer) for answer in row.answers or [None]]
            bar.update()
    return _summed(rows, tuple(read.notes))


def _summed(rows: list[RowVerdict], notes: tuple[str, ...]) -> FileVerdict:
    counts = Counter(row.verdict.reason for row in rows if row.verdict is not None)
    invalid = sum(row.problem is not None for row in rows)
    return FileVerdict(
        rows=tuple(rows),
        reasons={reason: counts[reason] for reason in get_args(Reason)},
        invalid=invalid,
        undecided=len(rows) - invalid - counts.total(),
        notes=notes,
    )
