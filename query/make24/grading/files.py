"""A verdict for each answer in a file, and marks for groups of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, Self, Unpack, get_args

from make24.arguments import checked
from make24.files.collected import AnswerFile
from make24.files.paths import PathText
from make24.files.puzzles import PuzzleRow
from make24.grading import judge
from make24.grading.final import NO_SOLUTION, Attempt, answer_in
from make24.grading.judge import Grading
from make24.grading.replies import text_of
from make24.grading.targets import OneHand, TargetMarks, solvable_targets, target_marks
from make24.grading.verdict import Question, Reason, Verdict
from make24.options import FileSetup, PuzzleFlags, file_setup_of, names_in
from make24_engine.errors import InputError
from make24_engine.game.cards import Cards, Hand
from make24_engine.game.clock import DEFAULT_TIMEOUT, Clock
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.ranges import Numbers, parse_targets

_UNANSWERED = Verdict(correct=False, reason="no_answer", message="It is unanswered.")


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
    unanswered: int = 0
    """How many of `answers` were left blank, in a form or a list."""
    targets: TargetMarks | None = None
    """With `cards`, how each target stands for this group."""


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
    answer_column: str = ""
    """The column that was graded. If the rows differ in that, their columns with commas between."""
    unanswered: int = 0
    """How many answers were left blank, in a form or a list. Their reason is `no_answer`."""
    targets: TargetMarks | None = None
    """With `cards`, how each target stands."""


@dataclass(frozen=True, kw_only=True)
class Tabulation:
    """Which column is graded, which are carried through, and how the answers are totalled."""

    answer_column: str | None
    keep: tuple[str, ...]
    by: tuple[str, ...]
    pass_at: tuple[int, ...]

    @classmethod
    def of(
        cls,
        answer_column: str | None,
        keep: str | Iterable[str] | None,
        by: str | Iterable[str] | None,
        pass_at: Numbers | None,
    ) -> Self:
        ks = () if pass_at is None else parse_targets(pass_at, "--pass-at")
        if any(k < 1 for k in ks):
            raise InputError("--pass-at takes numbers of samples, 1 or more, like 1,8.")
        return cls(answer_column=answer_column, keep=names_in(keep), by=names_in(by), pass_at=ks)

    @property
    def has_totals(self) -> bool:
        return bool(self.by or self.pass_at)


class GradedRow(NamedTuple):
    row: RowVerdict
    kept: tuple[object, ...]
    """Its cells in the columns to keep."""

    @property
    def number(self) -> int:
        return self.row.number

    @property
    def problem(self) -> str | None:
        return self.row.problem


class _Submission(NamedTuple):
    """One answer in a row."""

    reply: str
    question: Question
    final: Attempt | None


@dataclass
class _Group:
    """What has been graded so far, of one group or of the whole file."""

    tally: Counter[tuple[Question | None, bool]] = field(default_factory=Counter)
    """How many answers to each question were correct, and how many not."""
    unanswered: int = 0
    answered: dict[int, bool] = field(default_factory=dict)
    """For one hand, whether each target that has an answer has a correct one."""


@checked
def check_file(
    file: PathText,
    *,
    cards: Cards | None = None,
    targets: Numbers | None = None,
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

    The file may be a form's export, with a column for each puzzle. With `cards`, all its answers
    are for that hand, and the result says how each of `targets`, or of the game's, stands.
    """
    file_setup = file_setup_of(rules, flags, db=db, target=target)
    grader = FileGrader(
        file,
        file_setup,
        OneHand.of(cards, targets, file_setup.setup),
        Grading(allow_negation=allow_negation, strict=strict, steps=steps, timeout=timeout),
        Tabulation.of(answer_column, keep, by, pass_at),
        Progress(progress),
    )
    graded = [each for batch in grader.batches() for each in batch]
    return FileVerdict(
        rows=tuple(each.row for each in graded),
        reasons=grader.reasons,
        invalid=grader.invalid,
        undecided=grader.undecided,
        notes=tuple(grader.file.notes),
        kept=tuple(each.kept for each in graded) if grader.tabulation.keep else (),
        groups=tuple(grader.groups()),
        answer_column=",".join(grader.file.answer_columns),
        unanswered=grader.unanswered,
        targets=grader.targets(),
    )


class FileGrader:
    """Grades a file a batch at a time, so that its length does not matter."""

    def __init__(
        self,
        file: PathText,
        file_setup: FileSetup,
        one_hand: OneHand | None,
        grading: Grading,
        tabulation: Tabulation,
        progress: Progress,
    ) -> None:
        self.file = _opened(file, file_setup, one_hand, tabulation)
        self.one_hand = one_hand
        self.tabulation = tabulation
        self.reasons: dict[Reason, int] = dict.fromkeys(get_args(Reason), 0)
        self.invalid = self.undecided = self.unanswered = 0
        self._setup = file_setup.setup
        self._with_flags = cache(self._setup.with_flags)  # Most rows carry the same rules.
        self._grading = grading
        self._progress = progress
        self._groups: dict[tuple[object, ...], _Group] = defaultdict(_Group)
        self._answered: dict[int, bool] = {}
        self._asked: set[int] = set()
        self._made: set[int] = set()

    def batches(self) -> Iterator[list[GradedRow]]:
        with self._progress.if_long(None, "rows") as show:
            for batch in self.file.batches():
                yield list(self._graded(batch))
                show(self.file.count)

    def groups(self) -> Iterator[Marks]:
        """These, like the targets, are known once all the batches are read."""
        for key, group in self._groups.items() if self.tabulation.has_totals else ():
            correct = sum(count for (_, right), count in group.tally.items() if right)
            yield Marks(
                key=key,
                answers=group.tally.total(),
                correct=correct,
                accuracy=correct / group.tally.total(),
                pass_at={k: _pass_at(k, key, group.tally) for k in self.tabulation.pass_at},
                unanswered=group.unanswered,
                targets=target_marks(group.answered, self.solvable) if self.one_hand else None,
            )

    def targets(self) -> TargetMarks | None:
        return target_marks(self._answered, self.solvable) if self.one_hand else None

    @cached_property
    def solvable(self) -> dict[int, bool | None]:
        """Whether the one hand can make each of the game's targets."""
        if self.one_hand is None:
            return {}
        targets = set(self.one_hand.targets or self._asked)
        rules = judge.with_negation(self._setup.rules, self._grading.allow_negation)
        hand, timeout = self.one_hand.hand, self._grading.timeout
        unknown = targets - self._made
        searched = solvable_targets(hand, unknown, rules, timeout, self._progress)
        return dict.fromkeys(targets & self._made, True) | searched

    def _graded(self, rows: Sequence[PuzzleRow]) -> Iterator[GradedRow]:
        by_row = [list(self._submissions(row)) for row in rows]
        solvable = _decided(chain.from_iterable(by_row), self._grading.timeout)
        for row, submissions in zip(rows, by_row, strict=True):
            kept = row.kept[: len(self.tabulation.keep)]
            if not submissions:
                self.invalid += 1
                yield GradedRow(RowVerdict(row.number, None, None, None, row.problem), kept)
            for reply, question, final in submissions:
                verdict = None
                if self.one_hand:
                    self._asked.add(question.target)
                if final == NO_SOLUTION and solvable[question] is None:
                    self.undecided += 1
                else:
                    verdict = judge.on_attempt(final, question, solvable=solvable.get(question))
                    if not reply and self.file.is_collected:
                        verdict = _UNANSWERED
                    self._count(verdict, question, row)
                    if self._grading.steps:
                        clock = Clock(self._grading.timeout)
                        verdict = judge.with_steps(verdict, reply, final, question, clock)
                graded = RowVerdict(row.number, question.hand, row.target, verdict, None)
                yield GradedRow(graded, kept)

    def _submissions(self, row: PuzzleRow) -> Iterator[_Submission]:
        """A bad row has none."""
        if row.cards is None or row.target is None:
            return
        rules = self._with_flags(row.rules) if row.rules else self._setup.rules
        rules = judge.with_negation(rules, self._grading.allow_negation)
        question = Question(rules.hand(row.cards), row.target, rules)
        for reply in map(text_of, row.answers or [""]):
            final = answer_in(reply, question, strict=self._grading.strict)
            yield _Submission(reply, question, final)

    def _count(self, verdict: Verdict, question: Question, row: PuzzleRow) -> None:
        self.reasons[verdict.reason] += 1
        if not (self.tabulation.has_totals or self.file.is_collected):
            return
        group = self._groups[tuple(map(_group_cell, row.kept[len(self.tabulation.keep) :]))]
        # Only pass@k needs a count for each question, which takes memory.
        group.tally[question if self.tabulation.pass_at else None, verdict.correct] += 1
        if verdict is _UNANSWERED:
            self.unanswered += 1
            group.unanswered += 1
        elif self.one_hand:
            for answered in self._answered, group.answered:
                answered[question.target] = answered.get(question.target) or verdict.correct
            if verdict.value == question.target:
                self._made.add(question.target)


def _opened(
    file: PathText, file_setup: FileSetup, one_hand: OneHand | None, tabulation: Tabulation
) -> AnswerFile:
    """Answers are played by the rules in their rows, unless any are named."""
    setup = one_hand.setup if one_hand else file_setup.setup
    if one_hand and file_setup.cards_column:
        raise InputError("Give the cards or --cards-column, not both.")
    wanted = file_setup.wanted()._replace(
        answers=True,
        answer_column=tabulation.answer_column,
        keep=tabulation.keep + tabulation.by,
        totals=bool(tabulation.by),
        carried=not setup.rules_are_named,
        hand=one_hand.hand if one_hand else (),
    )
    # In a game of many targets, there is none to assume.
    has_no_target = one_hand and one_hand.targets and not setup.target_is_given
    target = None if has_no_target else setup.target
    return AnswerFile(file, wanted, target, assumed=not setup.target_is_given)


def _decided(batch: Iterable[_Submission], timeout: float | None) -> dict[Question, bool | None]:
    """Whether each puzzle said to have no solution has one. All at once is many times quicker."""
    from make24_engine.solve import first_solutions

    claims = dict.fromkeys(each.question for each in batch if each.final == NO_SOLUTION)
    solvable: dict[Question, bool | None] = {}
    for rules in {claim.rules for claim in claims}:
        puzzles = [(claim.hand, claim.target) for claim in claims if claim.rules == rules]
        answers = first_solutions(puzzles, rules, timeout=timeout, progress=Progress(False))
        for puzzle, (is_solvable, _) in zip(puzzles, answers, strict=True):
            solvable[Question(*puzzle, rules)] = is_solvable
    return solvable


def _pass_at(
    k: int, key: tuple[object, ...], tally: Counter[tuple[Question | None, bool]]
) -> float:
    """The unbiased estimate of Chen et al. (2021), averaged over the puzzles."""
    chances = []
    for question in dict.fromkeys(question for question, _ in tally if question):
        wrong = tally[question, False]
        count = wrong + tally[question, True]
        if count < k:
            group = f" from {', '.join(map(str, key))}" if key else ""
            raise InputError(
                f"pass@{k} needs {k} answers to each puzzle, and {list(question.hand)} to "
                f"{question.target} has {count}{group}. Lower --pass-at."
            )
        chances.append(1 - math.comb(wrong, k) / math.comb(count, k))
    return math.fsum(chances) / len(chances)


def _group_cell(cell: object) -> object:
    """A name is the same with or without spaces round it."""
    if isinstance(cell, str):
        return cell.strip()
    return str(cell) if isinstance(cell, list | dict) else cell
