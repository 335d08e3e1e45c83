"""CSV that a spreadsheet opens in the right encoding, and in which no text runs as a formula."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = tuple("=+-@\t\r")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """With a byte order mark, to be written as UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows(map(_inert, row) for row in rows)
    return "\ufeff" + file.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
