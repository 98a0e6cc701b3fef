"""A list of answers for one hand, in lines or in columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from make24.files.answer_table import AnswerTable
from make24.files.answers import is_arithmetic, passed_over_note, wanted_columns
from make24.files.cells import answer_in, hand_in, is_empty, is_integer, target_in, unwrapped
from make24.files.columns import (
    FileEntry,
    Samples,
    Wanted,
    find_columns,
    key_of,
    names_cards,
    unknown_column,
)
from make24.files.lines import LineReader, stated_target
from make24.files.puzzles import PuzzleRow
from make24.files.source import Tell, mostly
from make24_engine.errors import InputError
from make24_engine.game.cards import hand_text, shown
from make24_engine.ranges import numbers_text

_ALSO_TARGETS = ("number", "n", "value", "result", "total", "make", "answer", "数字", "结果")


class AnswerList(AnswerTable):
    """Its targets are in a column, or in its lines, or all the same."""

    def __init__(
        self,
        names: tuple[str, ...],
        samples: Samples,
        wanted: Wanted,
        target: int | None,
        tell: Tell,
        *,
        assumed: bool,
    ) -> None:
        """`target` is for the answers that name none, and `assumed` if the user did not give it."""
        super().__init__(names, wanted, tell)
        self._is_assumed = assumed
        self._target = target
        has_header = any(names) and names != ("cards",)  # That is the name of a bare JSON value.
        self._target_place, self._answer_place = _list_columns(names, samples, wanted, tell)
        self.answer_columns = [names[self._answer_place]] if has_header else []
        texts = [_text(row[self._answer_place]).strip() for row in samples]
        opening = [line for text in texts for line in text.splitlines()]
        self._reader = LineReader(opening, wanted.hand, tell)
        is_open = target is None or (assumed and self._name_other_targets(texts))
        self._has_lines = self._target_place is None and is_open
        if self._target_place is None and not self._has_lines:
            tell(f"All its answers are taken to be for the target {target}.")
        self._is_in_title = not has_header
        self._answered: Counter[tuple[str, int]] = Counter()

    def _name_other_targets(self, texts: Sequence[str]) -> bool:
        """A worked answer may state many results. Its last is the one that it is for."""
        stated = [(text, self._reader.target_of(text.splitlines()[-1])) for text in texts if text]
        answers = [own for text, own in stated if own is not None or is_arithmetic(text)]
        return bool(answers) and mostly(own not in (None, self._target) for own in answers)

    def rows(self, entries: Iterator[FileEntry]) -> Iterator[PuzzleRow]:
        for row in super().rows(entries):
            if row.target is not None and any(row.answers):
                self._answered[str(row.kept) if self._wanted.totals else "", row.target] += 1
            yield row
        repeated = {target for (_, target), count in self._answered.items() if count > 1}
        if repeated and (self._has_lines or self._target_place is not None):
            self._tell(
                f"It has several answers for {numbers_text(sorted(repeated))}. Each is graded, and "
                "a target is right if one of them is."
            )

    def _answers(self, number: int, cells: Sequence[Any]) -> Iterator[PuzzleRow]:
        self._is_in_title = self._is_in_title and self._is_title(cells)
        if self._is_in_title:
            title = " ".join(filter(None, map(_text, cells)))
            self._tell(f"Row {number}, {shown(title)}, is taken for a title.")
            return
        cell = cells[self._answer_place]
        parts = [cell]
        if self._has_lines and (cell is None or type(cell) in (str, list)):
            parts = [line for line in _text(cell).splitlines() if line.strip()]
        if not parts:
            self._tell(f"Row {number} has no answers.")
        for part in parts:
            try:
                target, answers = self._answer(number, cells, part)
            except InputError as error:
                yield self._bad(number, cells, str(error))
            else:
                yield self._row(number, cells, self._wanted.hand, target, answers)

    def _answer(
        self, number: int, cells: Sequence[Any], cell: object
    ) -> tuple[int, Sequence[object]]:
        hand = self._wanted.hand
        if self._has_lines:
            target, answer = self._reader.read(answer_in(cell, hand))
            if target is None:
                raise InputError("It names no target. Write it like 5 = 7-2.")
            return target, [answer]
        if self._target_place is None:
            target = self._target
        else:
            target = target_in(_without_sign(cells[self._target_place]))
            if target is None and not self._is_assumed:
                target = self._target
        if target is None:
            raise InputError("It has no target.")
        return target, self._typed(number, cell, hand, target)

    def _is_title(self, cells: Sequence[Any]) -> bool:
        if self._target_place is not None and _is_target(cells[self._target_place]):
            return False
        return self._reader.is_title(" ".join(filter(None, map(_text, cells))))


def _text(cell: object) -> str:
    """The items of a list are its lines."""
    if isinstance(cell, list):
        return "\n".join(map(str, cell))
    return "" if cell is None else unwrapped(str(cell))


def _without_sign(cell: object) -> object:
    """A sheet to fill in may have `5 =` for a target."""
    return cell.rstrip(" =:.)") if isinstance(cell, str) else cell


def _list_columns(
    names: tuple[str, ...], samples: Samples, wanted: Wanted, tell: Tell
) -> tuple[int | None, int]:
    """The places of the target, if it has a column, and of the answer."""
    columns = [[row[at] for row in samples if not is_empty(row[at])] for at in range(len(names))]
    for name, cells in zip(names, columns, strict=True):
        if names_cards([name], wanted) and any(len(hand_in(cell)) > 1 for cell in cells):
            raise InputError(f"It has cards of its own. Leave out {hand_text(wanted.hand)}.")
    target = find_columns(names, wanted, samples).target
    if len(names) == 1 and target is None:
        return None, 0
    if target is None and (target := _guessed_target(names, columns, tell)) is not None:
        tell(f"The targets are taken from column {target + 1}. If not, give --target-column.")
    if any(names) or wanted.answer_column:
        free = ["" if at == target else name for at, name in enumerate(names)]
        found = wanted_columns(free, wanted._replace(target_column=None, keep=()), samples)
        if found.answer is None:
            raise unknown_column(found.passed_over or free, "answer")
        if found.passed_over:
            tell(passed_over_note(names[found.answer], found.passed_over))
        return target, found.answer
    others = [at for at in range(len(names)) if at != target]
    # Answers have digits, unlike names, and only they have arithmetic.
    choices = (
        [at for at in others if _has_arithmetic(columns[at])]
        or [at for at in others if any(map(str.isdigit, str(columns[at])))]
        or others[-1:]
    )
    if len(choices) != 1:
        raise unknown_column([str(at + 1) for at in choices], "answer")
    tell(f"It has no header, so the answers are taken from column {choices[0] + 1}.")
    return target, choices[0]


def _guessed_target(names: Sequence[str], columns: Samples, tell: Tell) -> int | None:
    """A column of integers, unless it only numbers the rows."""
    places = [
        at
        for at, cells in enumerate(columns)
        if key_of(names[at]) in _ALSO_TARGETS or not any(names)
        if cells and not _has_arithmetic(cells) and mostly(map(_is_target, cells))
    ]
    stated = {
        stated_target(str(cell))
        for cells in columns
        for cell in cells
        if "=" in str(cell) and not _is_target(cell)
    }
    for at in places:
        numbers = [target_in(_without_sign(cell)) for cell in columns[at] if _is_target(cell)]
        counts_up = numbers == list(range(1, len(numbers) + 1))
        agrees = stated <= {None, *numbers}
        if counts_up and (len(places) > 1 or not agrees):
            tell(f"Column {at + 1} is taken for the numbers of the rows, and not for targets.")
            places.remove(at)
            break
    if len(places) > 1:
        raise unknown_column([names[at] or str(at + 1) for at in places], "target")
    return places[0] if places else None


def _is_target(cell: object) -> bool:
    return is_integer(_without_sign(cell))


def _has_arithmetic(cells: Sequence[object]) -> bool:
    return any(is_arithmetic(str(cell)) for cell in cells)
