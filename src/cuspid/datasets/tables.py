"""Tables as people save them: CSV or a workbook, with titles and gaps around the header."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from xlsxwriter.utility import xl_col_to_name

from cuspid.datasets.workbooks import Grid, read_sheets
from cuspid.errors import CuspidError

TEXT_SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
MAX_BYTES = 100_000_000
MAX_TITLE_ROWS = 50
PATIENT_COLUMN = (
    *("patient", "patient id", "patient no", "patient number", "patient code", "patient name"),
    *("subject", "subject id", "participant", "participant id", "case", "case id", "pid"),
)
TOOTH_COLUMN = ("tooth", "fdi", "tooth number", "tooth no", "tooth id", "tooth fdi", "teeth")

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet shows it, from 1."""
    cells: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        """The text in a column; empty if the row is short or the table has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Table:
    source: str
    """The file's name and, in a workbook, the sheet's."""
    header: Row
    rows: tuple[Row, ...]

    def column(self, *names: str) -> int | None:
        """The column of the first of `names` in the header, whatever its case and punctuation."""
        return find_column(self.header.cells, names)

    def error(self, row: Row, column: int, problem: str) -> CuspidError:
        return CuspidError(f"{self.source}, cell {cell_name(row, column)}: {problem}")


def cell_name(row: Row, column: int) -> str:
    return f"{xl_col_to_name(column)}{row.number}"


def find_column(header: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [name_key(cell) for cell in header]
    return next((keys.index(key) for key in map(name_key, names) if key in keys), None)


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def whole_number(text: str) -> str:
    """`2.0` and `2,00` as `2`; any other text as it is."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def read_tables(path: Path, is_header: HeaderTest, expected: str) -> list[Table]:
    """The table on each visible sheet of a workbook that has one, or the one in a text file.

    A table starts at the first row that passes `is_header`. Cells are trimmed text; empty rows and
    repeats of the header are dropped. `expected` words the header for the error when none is found.
    """
    tables = find_tables(path, is_header)
    if not tables:
        raise CuspidError(
            f"{path.name} has no header in its first {MAX_TITLE_ROWS} rows. It needs {expected}."
        )
    return tables


def find_tables(path: Path, is_header: HeaderTest) -> list[Table]:
    """As `read_tables`, for a file that may well hold no such table."""
    if not path.is_file():
        raise CuspidError(f"There is no file at {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise CuspidError(f"{path.name} is over {MAX_BYTES // 10**6} MB. Save the table alone.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = [_table(source, grid, is_header) for source, grid in read_sheets(path)]
        return [table for table in sheets if table]
    if path.suffix.lower() not in TEXT_SUFFIXES:
        raise CuspidError(f"{path.name} is not a table. Save it as xlsx, xls, ods or CSV.")
    return _text_tables(path, is_header)


def _table(source: str, grid: Grid, is_header: HeaderTest) -> Table | None:
    for index, cells in enumerate(grid[:MAX_TITLE_ROWS]):
        header = Row(index + 1, _tidy(cells))
        if any(header.cells) and is_header(header.cells):
            rows = (Row(n, _tidy(row)) for n, row in enumerate(grid[index + 1 :], index + 2))
            kept = (row for row in rows if any(row.cells) and row.cells != header.cells)
            return Table(source, header, tuple(kept))
    return None


def _tidy(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", cell.replace("\0", "")).strip() for cell in cells)


def _text_tables(path: Path, is_header: HeaderTest) -> list[Table]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CuspidError(
            f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.'
        ) from None

    def read(delimiter: str, whole: bool) -> Table | None:
        rows = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=whole
        )
        try:
            return _table(
                path.name, list(islice(rows, None if whole else MAX_TITLE_ROWS)), is_header
            )
        except csv.Error as error:
            raise CuspidError(
                f"{path.name} is not CSV by line {rows.line_num} ({error}). Look for a stray quote."
            ) from None

    # The right delimiter is the one that splits the header into the most cells.
    widths = {each: len(top.header.cells) for each in ",;\t|" if (top := read(each, whole=False))}
    table = read(max(widths, key=widths.__getitem__), whole=True) if widths else None
    return [table] if table else []
