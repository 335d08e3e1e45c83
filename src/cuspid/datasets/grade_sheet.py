"""A dentist's sheet of caries grades: a column a tooth, or a row a tooth."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuspid.datasets.names import listed, patient_key
from cuspid.datasets.tables import (
    PATIENT_COLUMN,
    TOOTH_COLUMN,
    Row,
    Table,
    cell_name,
    find_column,
    name_key,
    read_tables,
    whole_number,
)
from cuspid.dental.notation import Notation, parse_tooth
from cuspid.dental.terms import GRADES
from cuspid.errors import CuspidError

_PATIENT_COLUMN = (*PATIENT_COLUMN, "id", "code", "name")
_GRADE_COLUMN = ("grade", "caries grade", "score", "label", "class", "caries")
_SUMMARY_ROWS = {"total", "totals", "sum", "mean", "average", "count", "grandtotal", "subtotal"}
_EMPTY = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "na", "n/a", "#n/a", "nan", "null"}
_TOOTH = re.compile(
    r"(?:(?:tooth|fdi|t(?=\W*\d))[\s_#-]*|#\s*)?(\d[.,]?\d?|[ul][rl] ?\w|[a-t])", re.I
)
_GRADE = re.compile(r"(?:(?:grade|gr|g)[\s_.:-]*)?0*(\d)(?:[.,]0+)?", re.I)
_NUMERAL = re.compile(r"\d[\d.,/+E-]*")
_ROMAN_GRADE = re.compile(r"grade\s*(i{1,3})", re.I)


@dataclass(frozen=True)
class GradeSheet:
    grades: dict[str, dict[int, int]]
    """Patient, as first written, to FDI number to grade. A tooth not examined is absent."""
    marks: dict[str, int]
    """How often each mark that is no grade (`M`, `F`, `RCT`) occurs."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Entry:
    """The cell that holds what was found for one tooth."""

    table: Table
    row: Row
    column: int
    patient: str
    fdi: int


def read_grade_sheet(path: Path | str, notation: Notation = "fdi") -> GradeSheet:
    """Read every sheet of a file that has grades. An empty cell is "not examined", never 0."""
    tables = read_tables(
        Path(path),
        lambda cells: _is_long(cells) or _is_wide(cells, notation),
        "a patient column and one column a tooth (11, 12, ...), or patient, tooth and grade",
    )
    notes: list[str] = []
    grades: dict[str, dict[int, int]] = {}
    spellings: dict[str, str] = {}
    found: dict[tuple[str, int], tuple[int | str, _Entry]] = {}
    for table in (block for each in tables for block in _blocks(each, notation)):
        read = _long_entries if _is_long(table.header.cells) else _wide_entries
        for entry in read(table, notation, notes):
            patient = spellings.setdefault(patient_key(entry.patient), entry.patient)
            teeth = grades.setdefault(patient, {})
            if (value := _value(entry)) is None:
                continue
            earlier, first = found.setdefault((patient, entry.fdi), (value, entry))
            if earlier != value:
                sheet = "" if first.table.source == table.source else f" of {first.table.source}"
                raise table.error(
                    entry.row,
                    entry.column,
                    f"tooth {entry.fdi} of patient {patient} is {value} here but {earlier} in cell "
                    f"{cell_name(first.row, first.column)}{sheet}. Keep one of them.",
                )
            if isinstance(value, int):
                teeth[entry.fdi] = value
    if not any(grades.values()):
        raise CuspidError(f"{Path(path).name} holds no grades. Enter 0 to 3 for examined teeth.")
    marks = Counter(value for value, _ in found.values() if isinstance(value, str))
    if marks:
        counts = ", ".join(f"{mark} ({count})" for mark, count in marks.most_common())
        notes.append(f"Left out, marks that are not grades: {counts}.")
    return GradeSheet(grades, dict(marks), tuple(notes))


def tooth_in(table: Table, row: Row, column: int, notation: Notation = "fdi") -> int:
    """The FDI number in a cell, written as `11`, `1.1`, `T11` or `Tooth 11`."""
    text = _tooth_text(row[column]) or ""
    # A dot belongs to FDI: 1.1 is never Universal 11.
    fdi = parse_tooth(re.sub("[.,]", "", text) if notation == "fdi" else text, notation)
    if fdi is None:
        name = "FDI" if notation == "fdi" else notation.title()
        raise table.error(
            row,
            column,
            f"{row[column]!r} is not a tooth in {name} notation. Correct it, or name the sheet's "
            "notation with --notation (fdi, universal or palmer).",
        )
    return fdi


def _tooth_text(cell: str) -> str | None:
    """What a cell says without its decoration, if it looks like a tooth in any notation."""
    match = _TOOTH.fullmatch(whole_number(unicodedata.normalize("NFKC", cell)))
    return match[1].replace(" ", "") if match else None


def _tooth_columns(header: Sequence[str], notation: Notation) -> list[int]:
    texts = {column: text for column, cell in enumerate(header) if (text := _tooth_text(cell))}
    unlettered = [column for column, text in texts.items() if len(text) > 1 or text.isdigit()]
    # Beside numbered teeth, lone letters are totals such as D, M and F. Only Universal has them.
    return list(texts) if notation == "universal" or not unlettered else unlettered


def _is_long(header: Sequence[str]) -> bool:
    return None not in (find_column(header, TOOTH_COLUMN), find_column(header, _GRADE_COLUMN))


def _is_wide(header: Sequence[str], notation: Notation) -> bool:
    teeth = _tooth_columns(header, notation)
    named = find_column(header, _PATIENT_COLUMN) is not None
    # A title such as "Class 3, Room 12" has a number or two; a header is mostly teeth.
    mostly_teeth = len(teeth) >= 2 and 2 * len(teeth) > sum(map(bool, header))
    return bool(teeth) and (named or mostly_teeth)


def _blocks(table: Table, notation: Notation) -> Iterator[Table]:
    """A table, cut where a new header starts, as when the lower teeth follow the upper."""
    column = table.column(*_PATIENT_COLUMN)
    header, start = table.header, 0
    for index, row in enumerate(table.rows):
        if column is not None and row[column] == header[column] and _is_wide(row.cells, notation):
            yield Table(table.source, header, table.rows[start:index])
            header, start = row, index + 1
    yield Table(table.source, header, table.rows[start:])


def _patient_rows(
    table: Table, taken: Sequence[int], notes: list[str]
) -> Iterator[tuple[str, Row]]:
    """Each row with its patient, from the column so named or else the first in use."""
    column = table.column(*_PATIENT_COLUMN)
    if column is None:
        column = next((c for c in range(min(taken)) if any(row[c] for row in table.rows)), None)
    if column is None:
        raise table.error(
            table.header,
            min(taken),
            "no patients are named before this column. Add a column of their ids.",
        )
    unused = [h for c, h in enumerate(table.header.cells) if h and c not in (column, *taken)]
    notes += listed(f"{table.source}: columns left out", unused)
    skipped, width = [], len(table.header.cells)
    for row in table.rows:
        filled = any(row[c] for c in taken)
        if not filled or any(name_key(row[c]) in _SUMMARY_ROWS for c in (0, column)):
            skipped.append(f"row {row.number}")
        elif any(row.cells[width:]):
            raise table.error(row, width, "this row is longer than the header. Correct it.")
        elif not row[column]:
            raise table.error(row, column, "this row has no patient. Enter the patient's id.")
        else:
            yield whole_number(row[column]), row
    notes += listed(f"{table.source}: left out, totals and rows with no grade", skipped)


def _wide_entries(table: Table, notation: Notation, notes: list[str]) -> Iterator[_Entry]:
    columns = _tooth_columns(table.header.cells, notation)
    # A header of digits that is no tooth, such as 111 or a date made of 1.1, is a slip.
    columns += [
        c
        for c, cell in enumerate(table.header.cells)
        if _NUMERAL.fullmatch(cell) and c not in columns
    ]
    teeth = {column: tooth_in(table, table.header, column, notation) for column in columns}
    for patient, row in _patient_rows(table, columns, notes):
        for column, fdi in teeth.items():
            yield _Entry(table, row, column, patient, fdi)


def _long_entries(table: Table, notation: Notation, notes: list[str]) -> Iterator[_Entry]:
    tooth, grade = table.column(*TOOTH_COLUMN), table.column(*_GRADE_COLUMN)
    assert tooth is not None and grade is not None
    for patient, row in _patient_rows(table, (tooth, grade), notes):
        yield _Entry(table, row, grade, patient, tooth_in(table, row, tooth, notation))


def _value(entry: _Entry) -> int | str | None:
    """A grade, a mark, or None for a tooth that was not examined."""
    text = entry.row[entry.column].removeprefix("'")
    if text.casefold() in _EMPTY:
        return None
    if (number := _GRADE.fullmatch(text)) and int(number[1]) in GRADES:
        return int(number[1])
    if roman := _ROMAN_GRADE.fullmatch(text):
        return len(roman[1])
    if re.search(r"\d|grade", text, re.I):
        raise entry.table.error(
            entry.row,
            entry.column,
            f"{text!r} is not a grade. Enter 0, 1, 2 or 3, a mark such as M or F, or nothing.",
        )
    return text.upper()
