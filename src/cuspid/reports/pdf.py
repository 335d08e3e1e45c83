"""A patient's report as a PDF, set by Typst.

The report reaches the template as JSON data, so nothing in a name is ever read as markup.
"""

import logging
from functools import cache
from importlib.resources import files

import font_source_sans_pro
import typst
from pydantic_core import to_json

import cuspid
from cuspid.reports.pages import render
from cuspid.reports.palette import PALETTE
from cuspid.reports.patient import PatientReport

logger = logging.getLogger(__name__)

_NO_GLYPH = "could not be displayed"


def patient_pdf(report: PatientReport) -> bytes:
    """PDF/A, unless some letter is in no font of this computer; the PDF then says so."""
    # PDF/A forbids a missing glyph. That tells when the slower search of system fonts is needed.
    for system_fonts in (False, True):
        try:
            return _typeset(report, system_fonts, complete=True)
        except typst.TypstError as error:
            if _NO_GLYPH not in error.message:
                raise
    logger.warning(
        "No font on this computer has all the letters in the PDF report of %s, so some print as "
        "boxes. Install a font for that script, such as Noto Sans.",
        report.name,
    )
    return _typeset(report, system_fonts=True, complete=False)


@cache
def _fonts(system_fonts: bool) -> typst.Fonts:
    return typst.Fonts(system_fonts, font_paths=[font_source_sans_pro.font_directory])


def _typeset(report: PatientReport, system_fonts: bool, complete: bool) -> bytes:
    data = {
        "report": report,
        "palette": PALETTE,
        "logo": render("logo.svg"),
        "version": cuspid.__version__,
        "complete": complete,
    }
    return typst.compile(
        files("cuspid.reports").joinpath("templates/patient.typ").read_bytes(),
        font_paths=_fonts(system_fonts),
        sys_inputs={"data": to_json(data).decode()},
        pdf_standards=["a-2b"] if complete else [],
        timestamp=int(report.screened_at.timestamp()),
    )
