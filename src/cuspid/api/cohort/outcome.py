"""What `screen` returns, and the workbook that sums a run up."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cuspid.dental.notation import Notation
from cuspid.dental.terms import OCCLUSAL_VIEWS
from cuspid.progress import track
from cuspid.reports.workbook import cohort_workbook
from cuspid.screening.copies import CopyFinder
from cuspid.screening.discovery import Problem, some_of
from cuspid.screening.patient import Advice, PatientRecord
from cuspid.screening.results import HTML, PDF, RESULT, WORKBOOK, publish, read_result

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ScreenedPatient:
    id: str
    folder: Path
    advice: Advice
    skipped: bool
    """An earlier run had finished them."""

    @property
    def record(self) -> PatientRecord:
        """Read from disk each time, so that a cohort of any size takes little memory."""
        return read_result(self.folder / RESULT)

    @property
    def report(self) -> Path:
        return self.folder / HTML


@dataclass
class Screening:
    out: Path
    patients: list[ScreenedPatient] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def workbook(self) -> Path:
        return self.out / WORKBOOK

    @property
    def failed(self) -> list[str]:
        """The patients who could not be screened."""
        return list(dict.fromkeys(problem.subject for problem in self.problems if problem.failed))


def sum_up(
    screening: Screening, folders: Mapping[str, Path], skipped: set[str], notation: Notation
) -> None:
    """Fill `screening` from the results in `folders`, and write its workbook if that changed."""

    sideless = []

    def records() -> Iterator[PatientRecord]:
        copies = CopyFinder()
        for patient, folder in track(folders.items(), "Making the sheet", len(folders)):
            record = read_result(screening.out / folder / RESULT)
            screening.patients.append(
                ScreenedPatient(
                    patient, screening.out / folder, record.referral.advice, patient in skipped
                )
            )
            screening.problems += _photo_problems(record)
            if any(p.view in OCCLUSAL_VIEWS and p.mirrored is None for p in record.photos):
                sideless.append(patient)
            copies.add(record)
            yield record
        screening.problems += copies.problems()

    links = {patient: (folder / PDF).as_posix() for patient, folder in folders.items()}
    workbook = cohort_workbook(records(), screening.problems, notation, links)
    if not (screening.workbook.is_file() and screening.workbook.read_bytes() == workbook):
        publish(screening.out, {WORKBOOK: workbook})
    if sideless:
        log.warning(
            "Teeth in occlusal photos have no numbers (%r). Give --occlusal mirror or direct; "
            "if you did, the other photos contradict it.",
            some_of(sideless),
        )


def _photo_problems(record: PatientRecord) -> Iterator[Problem]:
    patient = record.patient.id
    unreadable = [photo for photo in record.photos if photo.status == "unreadable"]
    for photo in unreadable:
        text = f"{photo.path} cannot be read: {photo.reason}."
        yield Problem(patient, text, failed=len(unreadable) == len(record.photos))
    for status, what in (("not_a_mouth", "Not a mouth"), ("retake", "Too poor to trust")):
        if names := [photo.path for photo in record.photos if photo.status == status]:
            yield Problem(patient, f"{what}: {some_of(names)}.")
