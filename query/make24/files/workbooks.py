"""Excel and OpenDocument workbooks."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any, TypeAlias

from make24.files.cells import SheetFormula
from make24.files.columns import Wanted
from make24.files.grids import GridRow, header_place, holds_hand
from make24.files.source import OPENING_ROWS, check_size, whole
from make24_engine.errors import InputError

Sheets: TypeAlias = dict[str, tuple[bool, Callable[[], Iterator[GridRow]]]]
"""By name, whether each is visible, and a way to read it from its start."""


def sheet_rows(stream: IO[bytes], wanted: Wanted, notes: list[str]) -> Iterator[GridRow]:
    """From the first visible sheet that has puzzles."""
    with _explaining():
        sheets = _sheets(whole(stream))
        heads = {
            name: [cells for _, cells in islice(rows(), OPENING_ROWS)]
            for name, (_, rows) in sheets.items()
        }
        filled = [name for name in sheets if heads[name]]

        def merit(name: str) -> tuple[bool, bool, bool]:
            headed = header_place(heads[name], wanted) is not None
            visible, _ = sheets[name]
            return visible, headed, headed or any(map(holds_hand, heads[name]))

        if filled:
            chosen = max(filled, key=merit)
            if len(filled) > 1:
                notes.append(f"Of its {len(filled)} sheets, only {chosen!r} is read.")
            yield from sheets[chosen][1]()


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # A panic in calamine is no Exception.
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise InputError(f"It is no workbook, or a damaged one ({cause}). Save it again.") from None


def _sheets(data: bytes) -> Sheets:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" in archive.namelist():
                return _xlsx_sheets(data)
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(name: str) -> Iterator[GridRow]:
        return _filled(book.get_sheet_by_name(name).to_python(skip_empty_area=False))

    return {
        sheet.name: (sheet.visible == SheetVisibleEnum.Visible, partial(rows, sheet.name))
        for sheet in book.sheets_metadata
    }


def _xlsx_sheets(data: bytes) -> Sheets:
    """Unlike calamine, openpyxl streams a sheet, and shows its formulas and its errors."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        typed, shown = (
            load_workbook(io.BytesIO(data), read_only=True, data_only=only)
            for only in (False, True)
        )

    def cells_of(sheet: Any) -> Iterator[tuple[Any, ...]]:
        sheet.reset_dimensions()
        return sheet.iter_rows(values_only=True)  # type: ignore[no-any-return]

    def rows(name: str) -> Iterator[GridRow]:
        values = enumerate(cells_of(shown[name]), 1)
        for number, cells in _filled(cells_of(typed[name])):
            if any(map(_is_formula, cells)):
                saved = next(row for at, row in values if at == number)
                cells = [
                    SheetFormula.of(getattr(cell, "text", cell), value)
                    if _is_formula(cell) and cell != value
                    else cell
                    for cell, value in zip(cells, saved, strict=True)
                ]
            yield number, cells

    return {
        sheet.title: (sheet.sheet_state == "visible", partial(rows, sheet.title))
        for sheet in typed.worksheets
    }


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _filled(rows: Iterable[Iterable[Any]]) -> Iterator[GridRow]:
    for number, row in enumerate(rows, 1):
        if row and any(cell not in (None, "") for cell in row):
            yield number, ["" if cell is None else cell for cell in row]
