"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from make24.files.columns import Entry, Wanted
from make24.files.grids import OPENING_ROWS, Cells, grid_entries, header_place, holds_hand
from make24.files.source import check_size
from make24_engine.errors import InputError


def workbook_entries(data: bytes, wanted: Wanted, notes: list[str]) -> Iterator[Entry]:
    """From the first sheet that has puzzles."""
    sheets = {name: rows for name, rows in _sheets(data).items() if rows}
    headed = [name for name in sheets if header_place(_head(sheets[name]), wanted) is not None]
    likely = headed or [name for name in sheets if any(map(holds_hand, _head(sheets[name])))]
    if not sheets:
        return iter(())
    chosen = (likely or list(sheets))[0]
    if len(sheets) > 1:
        notes.append(f"Of its {len(sheets)} sheets, only {chosen!r} is read.")
    return grid_entries(enumerate(sheets[chosen], 1), wanted, notes)


def _head(rows: list[Cells]) -> list[Cells]:
    return rows[:OPENING_ROWS]


def _sheets(data: bytes) -> dict[str, list[Cells]]:
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_size(sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"It is no workbook, or a damaged one ({error}). Save it again.") from None
