"""A patient's report as one page that needs no other file."""

from cuspid.reports.pages import render
from cuspid.reports.patient import PatientReport


def patient_html(report: PatientReport) -> str:
    return render("patient.html", report=report, letter=report.letter, clinical=report.clinical)
