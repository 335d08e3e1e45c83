"""The cells of a workbook's sheets, as text."""

import re
import zipfile
import zlib
from datetime import datetime, time
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from cuspid.errors import CuspidError

Grid = list[list[str]]

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^>/]*>\s*<(?:v|is|f)\b')
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def read_sheets(path: Path) -> list[tuple[str, Grid]]:
    """Each visible sheet, with its name for messages."""
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            merges = path.suffix.lower() != ".ods"  # calamine cannot read those of ODS
            sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in shown)
            return [(f"{path.name}, sheet {s.name!r}", _grid(s, merges)) for s in sheets]
    except _DAMAGE as error:
        raise CuspidError(
            f"{path.name} cannot be read as a workbook ({error}). "
            "Open it and save it again, with no password."
        ) from None


def _check_size(path: Path) -> None:
    """Calamine holds a sheet as one rectangle, and ends the process if that does not fit."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as parts:
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
            raise CuspidError(f"{path.name} is too large when unpacked. Save the table alone.")
        for name in filter(lambda name: name.startswith("xl/worksheets/"), parts.namelist()):
            column, row = b"A", 1
            for cell in _FILLED_CELL.finditer(parts.read(name)):
                column = max(column, cell[1], key=lambda letters: (len(letters), letters))
                row = max(row, int(cell[2]))
            corner = f"{column.decode()}{row}"
            if row * xl_cell_to_rowcol(corner)[1] > MAX_CELLS:
                raise CuspidError(
                    f"A sheet of {path.name} reaches as far as {corner}. Delete the stray cells."
                )


def _grid(sheet: CalamineSheet, merges: bool) -> Grid:
    grid = [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards, such as a patient beside their teeth, holds for each of its rows.
    for (top, left), (bottom, _) in (sheet.merged_cell_ranges or ()) if merges else ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
