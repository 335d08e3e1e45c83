"""A visit's reports, with the corrections in them."""

import json
from typing import Literal

from cuspid.api.clinic.clinic import Clinic
from cuspid.dental.notation import Notation
from cuspid.reports.fhir import fhir_bundle
from cuspid.reports.html import patient_html
from cuspid.reports.patient import patient_report
from cuspid.reports.pdf import patient_pdf

VisitFile = Literal["report.pdf", "report.html", "fhir.json", "result.json"]


def visit_file(clinic: Clinic, visit: int, name: VisitFile, notation: Notation = "fdi") -> bytes:
    """The same files that `screen` writes for a patient."""
    view = clinic.visit(visit)
    record = view.chart.record
    if name == "result.json":
        return record.model_dump_json().encode()
    if name == "fhir.json":
        return json.dumps(fhir_bundle(record), indent=1).encode()
    paths = [clinic.store.vault.original(view.visit.place(photo.sha256)) for photo in view.photos]
    report = patient_report(record, paths, notation)
    return patient_pdf(report) if name == "report.pdf" else patient_html(report).encode()
