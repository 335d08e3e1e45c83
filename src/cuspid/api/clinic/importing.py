"""Bringing in folders of photos, or the output of `screen`. Each patient arrives whole or not."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from cuspid.api.clinic.clinic import Clinic, checked_name
from cuspid.api.clinic.filing import NewPhoto, Result
from cuspid.api.clinic.jobs import Work
from cuspid.datasets.roster import RosterEntry, match_roster
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError
from cuspid.files import real
from cuspid.photos import UnreadablePhoto, walk
from cuspid.photos.load import MAX_BYTES
from cuspid.screening.discovery import PatientFolder, Problem, discover, printable
from cuspid.screening.patient import Patient, PatientRecord
from cuspid.screening.results import RESULT, WORKBOOK, read_result
from cuspid.store import derived, patients, visits
from cuspid.store.edits import Technique
from cuspid.store.fields import complaints
from cuspid.store.patients import Details
from cuspid.store.vault import seal
from cuspid.store.visits import Provenance, VisitDetails


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    sha256: str | None = None
    result: Result | None = None
    """What `screen` made of the file that had that hash."""


def importing(
    clinic: Clinic,
    folder: Path,
    author: str,
    occlusal: Occlusal | None = None,
    roster: Path | None = None,
) -> Work:
    """Photos are copied. A patient who was imported before gains only those that are new."""
    importer = _Importer(clinic, checked_name(author))
    chosen, own = real(folder), real(clinic.store.root)
    if chosen.is_relative_to(own) or own.is_relative_to(chosen):
        raise CuspidError(
            f"{folder} overlaps Cuspid's own data folder. Choose one that holds only the photos."
        )
    if results := list(_results_in(folder)):
        steps = [(printable(r.parent.name), partial(importer.screened, r)) for r in results]
        return Work("Importing results", steps)
    cohort = discover(folder, ignore=(roster,) if roster else ())
    entries = match_roster(roster, cohort) if roster else {}
    steps = [
        (patient.id, partial(importer.unscreened, patient, entries.get(patient.id), occlusal))
        for patient in cohort.patients
    ]
    return Work("Importing photos", steps, cohort.problems)


def _results_in(root: Path) -> Iterator[Path]:
    """Nothing, unless `root` is the output of `screen`, or one patient's part of it."""
    if not any((root / name).is_file() for name in (RESULT, WORKBOOK)):
        return

    def refuse(error: OSError) -> None:
        raise error

    for folder, subfolders, names in walk(root, refuse):
        subfolders.sort()
        if RESULT in names:
            yield folder / RESULT


class _Importer:
    def __init__(self, clinic: Clinic, author: str) -> None:
        self._clinic = clinic
        self._author = author

    def unscreened(
        self,
        folder: PatientFolder,
        entry: RosterEntry | None,
        occlusal: Occlusal | None,
        problems: list[Problem],
    ) -> bool:
        patient, by_arch = Patient(id=folder.id), {"upper": occlusal, "lower": occlusal}
        if entry:
            patient = Patient(id=folder.id, name=entry.name, age=entry.age, groups=entry.groups)
            by_arch.update({str(arch): how for arch, how in entry.occlusal.items()})
        visit = VisitDetails(age=patient.age, technique=Technique(**by_arch))
        files = [_File(path, printable(path.name)) for path in folder.photos]
        return self._bring(patient, visit, files, problems)

    def screened(self, path: Path, problems: list[Problem]) -> bool:
        record = read_result(path)
        if record.source is None or not Path(record.source.folder).is_dir():
            where = f" from {record.source.folder}" if record.source else ""
            raise CuspidError(f"Its photos are gone{where}. Import them from where they are now.")
        technique = _technique_of(record)
        provenance = Provenance(versions=record.models, top_grade=record.top_grade)
        files = [
            _File(
                Path(record.source.folder, Path(photo.path).name),
                photo.path,
                source.sha256,
                None if photo.status == "unreadable" else Result(photo, provenance, technique),
            )
            for photo, source in zip(record.photos, record.source.photos, strict=True)
        ]
        day = record.screened_at.date()
        visit = VisitDetails(day=day, age=record.patient.age, technique=technique)
        patient = record.patient
        if record.synthetic:
            patient = patient.model_copy(update={"name": f"{patient.id} (synthetic)"})
        return self._bring(patient, visit, files, problems)

    def _bring(
        self, patient: Patient, visit: VisitDetails, files: Sequence[_File], problems: list[Problem]
    ) -> bool:
        store, filing = self._clinic.store, self._clinic.filing
        with ExitStack() as scratches:
            copies = []
            for file in files:
                scratch = scratches.enter_context(store.vault.scratch())
                if fault := _copy(file.path, scratch):
                    problems.append(Problem(patient.id, f"{file.name} is left out: {fault}."))
                else:
                    copies.append((file, scratch, seal(scratch)))
            hashes = [sha256 for _, _, sha256 in copies]
            with store.database.reading() as db:
                known = visits.imported_from(db, patient.id, hashes)
                held = {photo.sha256 for photo in visits.photos(db, known)} if known else set()

            new = []
            for file, scratch, sha256 in (copy for copy in copies if copy[2] not in held):
                result = file.result if file.sha256 == sha256 else None
                try:
                    result = result or filing.screen(scratch, file.name, None, visit.technique)
                    new.append(NewPhoto(scratch, sha256, file.name, None, result))
                except UnreadablePhoto as error:
                    problems.append(Problem(patient.id, str(error)))
            if not new and not known:
                raise CuspidError("None of the photos can be read, so the patient was not added.")
            if new:
                with store.moving_files() as db:
                    stored = visits.get(db, known or _add_visit(db, patient, visit))
                    for photo in new:
                        filing.add(db, stored, photo, self._author)
                    derived.refresh(db, stored.id)
            return bool(new)


def _copy(source: Path, scratch: Path) -> str | None:
    """Why a file cannot be had, if it cannot. A fault of the data folder's disk is raised."""
    try:
        if not source.is_file() or source.stat().st_size > MAX_BYTES:
            return "it is missing, or is too large for a photo"
        original = source.open("rb")
    except OSError as error:
        return str(error.strerror).lower()
    with original, scratch.open("wb") as copy:
        shutil.copyfileobj(original, copy)
    return None


def _add_visit(db: sqlite3.Connection, patient: Patient, visit: VisitDetails) -> int:
    """Only a roster's id and name together are taken to mean a patient who is already here."""
    *above, own = patient.id.split("/")
    groups = patient.groups or ({"folder": "/".join(above)} if above else {})
    try:
        details = Details(
            name=patient.name or own, reference=patient.id if patient.name else "", groups=groups
        )
    except ValidationError as error:
        raise CuspidError(f"{complaints(error.errors())} Mend the folder or roster.") from None
    returning = patients.known_as(db, details) if patient.name else None
    return visits.add(db, returning or patients.add(db, details), visit, origin=patient.id)


def _technique_of(record: PatientRecord) -> Technique:
    return Technique.model_validate(
        {
            photo.view: "mirror" if photo.mirrored else "direct"
            for photo in record.photos
            if photo.view in ("upper", "lower") and photo.mirrored is not None
        }
    )
