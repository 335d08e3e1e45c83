"""The whole report: who it is about, the patient's page and the dentist's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from cuspid.dental.notation import Notation
from cuspid.reports import wording
from cuspid.reports.patient.clinical import Clinical, write_clinical
from cuspid.reports.patient.evidence import Evidence, PhotoSource
from cuspid.reports.patient.letter import Letter, write_letter
from cuspid.screening.patient import PatientRecord


@dataclass(frozen=True)
class PatientReport:
    name: str
    particulars: list[tuple[str, str]]
    screened_at: datetime
    synthetic: str | None
    review: str
    review_note: str | None
    disclaimer: str
    letter: Letter
    clinical: Clinical


def patient_report(
    record: PatientRecord, photos: Sequence[PhotoSource], notation: Notation = "fdi"
) -> PatientReport:
    """`photos` are in the order of `record.photos`: decoded, files, or None where not at hand."""
    clinical = write_clinical(record, Evidence(record, photos, notation), notation)
    return PatientReport(
        name=record.patient.name or record.patient.id,
        particulars=_particulars(record),
        screened_at=record.screened_at,
        synthetic=wording.SYNTHETIC if record.synthetic else None,
        review=wording.review_status(record.review),
        review_note=record.review.note if record.review else None,
        disclaimer=wording.NOT_A_DIAGNOSIS,
        letter=write_letter(record, clinical.to_examine + clinical.unnumbered),
        clinical=clinical,
    )


def _particulars(record: PatientRecord) -> list[tuple[str, str]]:
    patient, day = record.patient, record.screened_at
    particulars = [
        ("ID", patient.id if patient.name not in (None, patient.id) else ""),
        ("Age", "" if patient.age is None else f"{patient.age:g}"),
        # The roster's other columns may hold a phone number or a teacher's remark.
        ("School", patient.groups.get("school", "")),
        ("Class", patient.groups.get("class", "")),
        ("Screened", f"{day.day} {day:%B %Y}"),
        ("Photos", str(len(record.photos))),
    ]
    return [(label, value) for label, value in particulars if value]
