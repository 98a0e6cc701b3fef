"""Which of the things that a reply says is its final answer.

It is the last one given. Whether an answer is right plays no part in the choice, so a list of
guesses earns no more than its last.
"""

from collections import Counter, deque
from typing import NamedTuple

from make24.grading import marks
from make24.grading.parser import evaluate, numbers_in, parse
from make24.grading.statements import Formula, statements
from make24.grading.verdict import Puzzle, Rejection
from make24_engine.game.cards import MAX_CARDS, Number

_OPENING_MARKS = (marks.TAG, marks.BOX, marks.LABEL)


class FinalAnswer(NamedTuple):
    formula: Formula | None = None
    steps: tuple[Formula, ...] = ()
    """The steps before the formula, in case it is the last of a list."""
    no_solution: bool = False


def final_answer(reply: str, puzzle: Puzzle) -> FinalAnswer:
    reader = _Reader(puzzle)
    for statement in statements(reply):
        reader.read(statement)
    return reader.answer


class _Attempt(NamedTuple):
    """An expression that plays the cards, which later formulas may be the working of."""

    cards: list[int]
    value: Number
    values: frozenset[Number]
    """Those of its cards and steps."""

    def is_explained_by(self, expression: str, *, amid_working: bool) -> bool:
        numbers = numbers_in(expression)
        is_shorter = len(numbers) < len(self.cards)
        if "." in expression:
            return is_shorter
        if not (values := _values(expression)):
            return False
        if values[-1] != self.value:
            # A step on fractions takes more numbers to write than it uses up.
            return values[-1] in self.values and (is_shorter or values[-1].denominator > 1)
        if not amid_working and Counter(numbers) <= Counter(self.cards):
            return False  # Straight after 8/(3-8/3), 8*3 is another answer.
        terms = {abs(term) for value in self.values for term in value.as_integer_ratio()}
        return is_shorter and terms.issuperset(numbers)


class _Reader:
    """Keeps the final answer so far."""

    answer: FinalAnswer
    _open_mark: str | None
    """The tag, box or label that still waits for its answer."""
    _offered: bool
    """The answer is a formula, and does not say itself that it makes some other number."""
    _marked: bool
    """It came in a tag or a box, or after a label."""
    _attempt: _Attempt | None
    _has_working: bool

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._steps: deque[Formula] = deque(maxlen=MAX_CARDS)
        self._take(FinalAnswer())
        # A number alone is an answer only at the very start, or straight after a mark.
        self._expects_number = True

    def read(self, statement: Formula | str) -> None:
        if isinstance(statement, Formula):
            self._read_formula(statement)
        elif statement in _OPENING_MARKS:
            self._open_mark = statement
        elif statement in (marks.END_TAG, marks.END_BOX):
            if self._open_mark in (marks.TAG, marks.BOX):
                self._take(FinalAnswer())
            self._marked = self.answer.formula is not None
        elif statement in marks.CLAIMS and self._is_final(statement):
            self._take(FinalAnswer(no_solution=True))
        self._expects_number = statement in _OPENING_MARKS

    def _is_final(self, claim: str) -> bool:
        if claim == marks.CLAIM or self._open_mark:
            return True
        return claim == marks.WEAK_CLAIM and not self._offered

    def _take(self, answer: FinalAnswer, *, offered: bool = False) -> None:
        self._marked = offered and self._open_mark is not None
        self._open_mark, self._offered, self._has_working = None, offered, False
        self._attempt = self._attempt_in(answer.formula) if offered and answer.formula else None
        self.answer = answer

    def _read_formula(self, formula: Formula) -> None:
        if not formula.calculates(self._puzzle):
            self._read_number(formula)
            return
        if self._open_mark:
            self._steps.clear()
        if self._open_mark or not self._is_remark(formula):
            self._take(FinalAnswer(formula, tuple(self._steps)), offered=self._offers(formula))
        else:
            self._has_working = True
        if len(formula.sides) > 1:
            self._steps.append(formula)

    def _read_number(self, formula: Formula) -> None:
        if not self._expects_number or formula.in_sentence:
            return
        target = self._puzzle.target
        is_result = formula.text == str(target) and target not in self._puzzle.hand
        if is_result and self._open_mark == marks.LABEL and self.answer.formula:
            # "8/(3-8/3), so the answer is 24" gives no second answer.
            self._open_mark = None
        else:
            self._take(FinalAnswer(formula))

    def _is_remark(self, formula: Formula) -> bool:
        """Whether a formula only comments on the answer before it."""
        if self.answer.no_solution:
            return not self._offers(formula)
        if not self._marked and not self._attempt:
            return False
        expression = formula.expression(self._puzzle)
        numbers = numbers_in(expression)
        plays = self._puzzle.is_played_by(numbers)
        if plays and not self._puzzle.rules.subsets:
            return False
        if self._attempt and self._attempt.is_explained_by(
            expression, amid_working=self._has_working
        ):
            return True
        # A marked answer gives way only to what is plainly another.
        claims_target = str(self._puzzle.target) in formula.results
        is_rival = plays or claims_target or len(numbers) >= len(self._puzzle.hand)
        return self._marked and not is_rival

    def _offers(self, formula: Formula) -> bool:
        results = formula.results
        return not formula.denied and (not results or str(self._puzzle.target) in results)

    def _attempt_in(self, formula: Formula) -> _Attempt | None:
        expression = formula.expression(self._puzzle)
        numbers = numbers_in(expression)
        values = _values(expression) if self._puzzle.is_played_by(numbers) else []
        return _Attempt(numbers, values[-1], frozenset(values)) if values else None


def _values(expression: str) -> list[Number]:
    try:
        return evaluate(parse(expression))
    except Rejection:
        return []
