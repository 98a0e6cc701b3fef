"""A verdict for each answer in a file, and marks for groups of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack, get_args

from make24.files.columns import PuzzleFlags, parted
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleFile, PuzzleRow
from make24.grading import judge
from make24.grading.final import NO_SOLUTION
from make24.grading.replies import text_of
from make24.grading.verdict import Question, Reason, Verdict
from make24.options import names_in, rules_and_target, spec_of
from make24_engine.errors import InputError
from make24_engine.game.cards import Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets


class RowVerdict(NamedTuple):
    """The grade of one answer. A bad row has only its `number` and its `problem`."""

    number: int
    """Its line in a text file, its row in a sheet, and else its place, from 1."""
    cards: Hand | None
    """Ascending, unless the rules are `ordered`."""
    target: int | None
    verdict: Verdict | None
    """None too if it says "no solution" and the search ran out of time."""
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class Marks:
    """The totals of one group of answers."""

    key: tuple[object, ...]
    """Its cells in the columns of `by`."""
    answers: int
    correct: int
    accuracy: float
    pass_at: Mapping[int, float]
    """For each k, the chance of a correct answer among k, averaged over the puzzles."""


@dataclass(frozen=True, kw_only=True)
class FileVerdict:
    """The grades of a file of answers."""

    rows: tuple[RowVerdict, ...]
    """One for each answer, in the file's order, and one for each bad row."""
    reasons: Mapping[Reason, int]
    """How many answers got each reason."""
    invalid: int
    """How many rows are bad."""
    undecided: int
    """For how many answers time ran out."""
    notes: tuple[str, ...]
    """What was assumed in reading the file."""
    kept: tuple[tuple[object, ...], ...] = ()
    """With `keep`, the cells of those columns for each of `rows`."""
    groups: tuple[Marks, ...] = ()
    """With `by` or `pass_at`, in the order in which the file first has them."""


def check_file(
    file: PathText,
    *,
    target: int | None = None,
    rules: str | Rules | None = None,
    db: PathText | None = None,
    allow_negation: bool = False,
    strict: bool = False,
    steps: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    answer_column: str | None = None,
    keep: str | Iterable[str] | None = None,
    by: str | Iterable[str] | None = None,
    pass_at: Numbers | None = None,
    progress: bool = True,
    **flags: Unpack[PuzzleFlags],
) -> FileVerdict:
    """Grade each answer in a file, or in standard input for `-`, as `check` would.

    `target` is for the rows that have none, and `timeout` is for each puzzle. Unless `rules` is
    given, a file with the columns `ops`, `whole` and `subsets` brings its own. `keep` and `by` name
    columns: to carry through, and to total the answers by.
    """
    given = locals()
    grader = FileGrader(**given.pop("flags"), **given)
    graded = [each for batch in grader.batches() for each in batch]
    return FileVerdict(
        rows=tuple(row for row, _ in graded),
        reasons=grader.reasons,
        invalid=grader.invalid,
        undecided=grader.undecided,
        notes=tuple(grader.file.notes),
        kept=tuple(kept for _, kept in graded if grader.keep),
        groups=tuple(grader.groups()),
    )


class FileGrader:
    """Grades a file a batch at a time, so that its length does not matter. See `check_file`."""

    def __init__(
        self,
        file: PathText,
        *,
        target: int | None,
        rules: str | Rules | None,
        db: PathText | None,
        allow_negation: bool,
        strict: bool,
        steps: bool,
        timeout: float | None,
        answer_column: str | None,
        keep: str | Iterable[str] | None,
        by: str | Iterable[str] | None,
        pass_at: Numbers | None,
        progress: bool = True,
        **flags: Any,
    ) -> None:
        Clock(timeout)
        reading, self._flags = parted(flags)
        base = spec_of(rules, db, **self._flags)
        game, goal = rules_and_target(base, target=target, **self._flags)
        self._rules = {None: judge.with_negation(game, allow_negation)}
        self._negation, self._strict, self._steps = allow_negation, strict, steps
        self._timeout, self._progress = timeout, Progress(progress)
        self.keep, self.by = names_in(keep), names_in(by)
        self.ks = () if pass_at is None else parse_targets(pass_at, "--pass-at")
        if self.ks and self.ks[0] < 1:
            raise InputError("--pass-at takes numbers of samples, 1 or more, like 1,8.")
        self.file = PuzzleFile(
            file,
            target=goal,
            assumed=target is None,
            answers=True,
            answer_column=answer_column,
            keep=self.keep + self.by,
            carried=base is None,
            **reading,
        )
        self.reasons: dict[Reason, int] = dict.fromkeys(get_args(Reason), 0)
        self.invalid = self.undecided = 0
        self._tallies: dict[tuple[object, ...], Counter[tuple[Question | None, bool]]] = (
            defaultdict(Counter)
        )

    def batches(self) -> Iterator[list[tuple[RowVerdict, tuple[object, ...]]]]:
        """Each verdict comes with the cells to keep."""
        with self._progress.if_long(None, "rows") as show:
            for batch in self.file.batches():
                yield list(self._graded(batch))
                show(self.file.count)

    def groups(self) -> Iterator[Marks]:
        for key, tally in self._tallies.items():
            correct = sum(count for (_, right), count in tally.items() if right)
            chances = {k: [*self._pass_at(k, key, tally)] for k in self.ks}
            pass_at = {k: math.fsum(each) / len(each) for k, each in chances.items()}
            yield Marks(
                key=key,
                answers=tally.total(),
                correct=correct,
                accuracy=correct / tally.total(),
                pass_at=pass_at,
            )

    def _pass_at(self, k: int, key: tuple[object, ...], tally: Counter[Any]) -> Iterator[float]:
        """The unbiased estimate of Chen et al. (2021), for each puzzle."""
        for question in dict.fromkeys(question for question, _ in tally):
            wrong, count = tally[question, False], tally[question, False] + tally[question, True]
            if count < k:
                group = f" from {', '.join(map(str, key))}" * bool(key)
                raise InputError(
                    f"pass@{k} needs {k} answers to each puzzle, and {list(question.hand)} to "
                    f"{question.target} has {count}{group}. Lower --pass-at."
                )
            yield 1 - math.comb(wrong, k) / math.comb(count, k)

    def _graded(self, rows: Sequence[PuzzleRow]) -> Iterator[tuple[RowVerdict, tuple[object, ...]]]:
        answers = [
            (
                row,
                reply,
                question,
                question and judge.answer_in(reply, question, strict=self._strict),
            )
            for row in rows
            for question in [self._question(row)]
            for reply in map(text_of, row.answers or [""])
        ]
        solvable = self._decided(
            {question for _, _, question, final in answers if question and final == NO_SOLUTION}
        )
        for row, reply, question, final in answers:
            verdict = None
            if question is None:
                self.invalid += 1
            elif final != NO_SOLUTION:
                verdict = judge.on_attempt(final, question)
            elif (known := solvable[question]) is not None:
                verdict = judge.on_claim(question, solvable=known)
            else:
                self.undecided += 1
            if question and verdict is not None:
                self.reasons[verdict.reason] += 1
                if self.by or self.ks:
                    key = tuple(map(_group_cell, row.kept[len(self.keep) :]))
                    self._tallies[key][question if self.ks else None, verdict.correct] += 1
                if self._steps:
                    verdict = judge.with_steps(
                        verdict, reply, final, question, Clock(self._timeout)
                    )
            yield (
                RowVerdict(
                    row.number, question and question.hand, row.target, verdict, row.problem
                ),
                row.kept[: len(self.keep)],
            )

    def _question(self, row: PuzzleRow) -> Question | None:
        if row.cards is None or row.target is None:
            return None
        rules: dict[Any, Rules] = self._rules
        if row.rules and row.rules not in rules:
            rules[row.rules] = judge.with_negation(row.rules.changed(**self._flags), self._negation)
        return Question(rules[row.rules].hand(row.cards), row.target, rules[row.rules])

    def _decided(self, claims: set[Question]) -> dict[Question, bool | None]:
        """Whether each is solvable, all at once."""
        from make24_engine.solve import first_solutions

        solvable: dict[Question, bool | None] = {}
        for rules in {claim.rules for claim in claims}:
            group = [claim for claim in claims if claim.rules == rules]
            answers = first_solutions(
                [claim[:2] for claim in group],
                rules,
                timeout=self._timeout,
                progress=Progress(False),
            )
            solvable |= {claim: answer[0] for claim, answer in zip(group, answers, strict=True)}
        return solvable


def _group_cell(cell: object) -> object:
    """A name is the same with or without spaces round it."""
    if isinstance(cell, str):
        return cell.strip()
    return str(cell) if isinstance(cell, list | dict) else cell
