"""Excel and OpenDocument workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any, TypeAlias

from make24.files.answers import has_answers
from make24.files.cells import SheetFormula
from make24.files.columns import Wanted
from make24.files.grids import GridRow, header_place, holds_hand
from make24.files.headings import form_headings
from make24.files.source import Tell, check_size, peeked
from make24_engine.errors import InputError

_Sheet: TypeAlias = tuple[str, bool, Iterable[Iterable[Any]]]
"""Its name, whether it is visible, and its rows."""


def sheet_rows(stream: IO[bytes], wanted: Wanted, tell: Tell) -> Iterator[GridRow]:
    """From the first visible sheet that has puzzles. One with answers goes before their key."""
    check_size(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    try:
        filled, best = 0, None
        for name, visible, cells in _sheets(stream.read()):
            head, rows = peeked(_filled(cells))
            samples = [row for _, row in head]
            place = header_place(samples, wanted)
            names = [] if place is None else list(map(str, samples[place]))
            has_puzzles = bool(names) or any(map(holds_hand, samples))
            is_answered = wanted.answers and not wanted.answer_column
            is_answered = is_answered and (has_answers(names) or bool(form_headings(names, wanted)))
            merit = bool(head), visible, is_answered, bool(names), has_puzzles
            filled += bool(head)
            if best is None or merit > best:
                best, chosen, chosen_rows = merit, name, rows
        if filled > 1:
            tell(f"Of its {filled} sheets, only {chosen!r} is read.")
        if filled:
            yield from chosen_rows
    except (InputError, MemoryError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # A panic in calamine is no Exception.
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise InputError(f"It is no workbook, or a damaged one ({cause}). Save it again.") from None


def _sheets(data: bytes) -> Iterator[_Sheet]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" in archive.namelist():
                yield from _xlsx_sheets(data)
                return
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        yield sheet.name, sheet.visible == SheetVisibleEnum.Visible, rows


def _xlsx_sheets(data: bytes) -> Iterator[_Sheet]:
    """Unlike calamine, openpyxl streams a sheet, and shows its formulas and its errors."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        typed = load_workbook(io.BytesIO(data), read_only=True)
        shown = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in typed.worksheets:
        yield sheet.title, sheet.sheet_state == "visible", _xlsx_rows(sheet, shown[sheet.title])


def _xlsx_rows(typed: Any, shown: Any) -> Iterator[Iterable[Any]]:
    """The saved values take a second pass, which goes only as far as the last formula."""
    typed.reset_dimensions()
    shown.reset_dimensions()
    values = enumerate(shown.values)
    for place, cells in enumerate(typed.values):
        if any(map(_is_formula, cells)):
            saved = next(row for at, row in values if at == place)
            cells = [
                SheetFormula.of(getattr(cell, "text", cell), value)
                if _is_formula(cell) and cell != value
                else cell
                for cell, value in zip(cells, saved, strict=True)
            ]
        yield cells


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _filled(rows: Iterable[Iterable[Any]]) -> Iterator[GridRow]:
    for number, row in enumerate(rows, 1):
        if row and any(cell not in (None, "") for cell in row):
            yield number, ["" if cell is None else cell for cell in row]
