"""A patient's report: every word and picture, made once for the HTML and the PDF to print."""

from cuspid.reports.patient.report import PatientReport, patient_report

__all__ = ["PatientReport", "patient_report"]
