"""Worksheets in Cuspid's look, on which text is always text and never a formula or a link."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from cuspid.reports.palette import PALETTE

Style = Mapping[str, Any]

WRAPPED: Style = {"text_wrap": True}
CENTRED: Style = {"align": "center"}
PERCENT: Style = {"num_format": "0.0%"}
_HEADER_ROW = 2


def toned(tone: str) -> Style:
    return {"font_color": PALETTE[tone], "bg_color": PALETTE[f"{tone}-tint"]}


@dataclass(frozen=True, slots=True)
class Cell:
    value: str | float | None
    style: Style
    link: str | None = None
    """A file, relative to the workbook."""


Value = Cell | str | float | None


class Book:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self._formats: dict[tuple[tuple[str, Any], ...], Any] = {}

    def format(self, style: Style) -> Any:
        key = tuple(style.items())
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format({"valign": "top", **style})
        return self._formats[key]


@contextmanager
def open_book(file: IO[bytes], properties: Mapping[str, Any]) -> Iterator[Book]:
    try:
        with Workbook(file, {"constant_memory": True}) as workbook:
            workbook.set_properties(dict(properties))
            yield Book(workbook)
    except FileCreateError as error:
        raise error.args[0] from None


class Sheet:
    """A title, a line of explanation, a header that stays in view, and rows added in order."""

    def __init__(
        self, book: Book, name: str, title: str, note: str, columns: Sequence[tuple[str, float]]
    ) -> None:
        self._book, self._row, self._width = book, 0, len(columns)
        self._sheet = book.workbook.add_worksheet(name)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._sheet.repeat_rows(_HEADER_ROW)
        self._sheet.freeze_panes(_HEADER_ROW + 1, 1)
        for index, (_, width) in enumerate(columns):
            self._sheet.set_column(index, index, width)
        self.add([Cell(title, {"bold": True, "font_size": 14, "font_color": PALETTE["brand"]})])
        self.add([Cell(note, {"font_color": PALETTE["muted"]})])
        header = {"bold": True, "font_color": PALETTE["paper"], "bg_color": PALETTE["brand"]}
        self.add([Cell(heading, {**header, **WRAPPED}) for heading, _ in columns])

    def add(self, values: Sequence[Value]) -> None:
        for column, value in enumerate(values):
            cell = value if isinstance(value, Cell) else Cell(value, {})
            at = self._row, column
            if cell.link:
                style = self._book.format({"font_color": PALETTE["brand"], "underline": 1})
                self._sheet.write_url(*at, f"external:{cell.link}", style, cell.value)
            elif isinstance(cell.value, str) and cell.value:
                # The prefix keeps it text when someone edits the cell. XlsxWriter would pass
                # "<r>...</r>" through as XML.
                style = self._book.format({**cell.style, "quote_prefix": True})
                self._sheet.write_string(*at, cell.value + " " * cell.value.endswith("</r>"), style)
            elif isinstance(cell.value, int | float):
                self._sheet.write_number(*at, cell.value, self._book.format(cell.style))
        self._row += 1

    def add_filter(self) -> None:
        self._sheet.autofilter(_HEADER_ROW, 0, self._row - 1, self._width - 1)
