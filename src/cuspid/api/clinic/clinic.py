"""A data folder and the models: everything that the web app can do."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import numpy as np
from platformdirs import user_data_path
from pydantic import TypeAdapter

from cuspid.api.clinic.filing import Filing, NewPhoto
from cuspid.api.clinic.views import Arrival, PatientView, VisitView, patient_view, visit_view
from cuspid.api.predict import Paths, as_paths
from cuspid.errors import CuspidError
from cuspid.photos import load_photo
from cuspid.reports.pictures import jpeg
from cuspid.screening.discovery import printable
from cuspid.screening.models import Models
from cuspid.screening.patient import PatientRecord
from cuspid.store import derived, patients, visits, worklist
from cuspid.store.edits import Edit, SignOff
from cuspid.store.errors import Conflict, NotFound
from cuspid.store.fields import Name, check_unchanged
from cuspid.store.intake import complete
from cuspid.store.log import first_clash, standing
from cuspid.store.patients import Details
from cuspid.store.statistics import CohortFigures, cohort_figures
from cuspid.store.store import Store
from cuspid.store.summary import Stage
from cuspid.store.vault import seal
from cuspid.store.visits import Slot, Visit, VisitDetails
from cuspid.store.worklist import WorkList

Size = Literal["small", "screen", "full"]
_LONGEST_SIDES: dict[Size, int] = {"small": 360, "screen": 2016, "full": 4096}

checked_name = TypeAdapter(Name).validate_python


class Clinic:
    """Safe to call from many threads. A change is on the disk when its method returns."""

    def __init__(self, data_dir: Path | str | None = None, model: Paths | None = None) -> None:
        self.models = Models.load(as_paths(model))
        self.store = Store(Path(data_dir or user_data_path("cuspid", appauthor=False)).absolute())
        self.filing = Filing(self.store.vault, self.models)
        self._reading = self.store.database.reading
        self._writing = self.store.database.writing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    # Patients

    def add_patient(self, details: Details, visit: VisitDetails | None = None) -> VisitView:
        """A patient always has a visit, and this is their first."""
        with self._writing() as db:
            first = visits.add(db, patients.add(db, details), visit or VisitDetails())
            derived.refresh(db, first)
            return visit_view(db, first)

    def patient(self, patient: int) -> PatientView:
        with self._reading() as db:
            return patient_view(db, patient)

    def change_patient(self, patient: int, was: Details, now: Details) -> PatientView:
        with self._writing() as db:
            check_unchanged(patients.get(db, patient), was, "this patient's details")
            patients.update(db, patient, now)
            return patient_view(db, patient)

    def delete_patient(self, patient: int) -> None:
        with self.store.moving_files() as db:
            self.store.vault.doubt(patients.get(db, patient).place)
            patients.delete(db, patient)

    def work_list(
        self, search: str = "", stage: Stage | None = None, limit: int = 50, offset: int = 0
    ) -> WorkList:
        with self._reading() as db:
            return worklist.work_list(db, search, stage, limit, offset)

    def cohort(self, search: str = "") -> CohortFigures:
        with self._reading() as db:
            return cohort_figures(worklist.last_summaries(db, search))

    def records(self, search: str = "") -> Iterator[PatientRecord]:
        """Each patient's last visit, corrected, as they all stood at one moment."""
        with self._reading() as db:
            for visit in worklist.last_visits(db, search):
                yield derived.chart(db, visits.get(db, visit)).record

    # Visits

    def add_visit(self, patient: int, details: VisitDetails | None = None) -> VisitView:
        with self._writing() as db:
            visit = visits.add(db, patient, details or VisitDetails())
            derived.refresh(db, visit)
            return visit_view(db, visit)

    def visit(self, visit: int) -> VisitView:
        with self._reading() as db:
            return visit_view(db, visit)

    def visit_details(self, visit: int) -> Visit:
        with self._reading() as db:
            return visits.get(db, visit)

    def visits_at(self, stage: Stage) -> list[int]:
        with self._reading() as db:
            return worklist.visits_at(db, stage)

    def change_visit(self, visit: int, was: VisitDetails, now: VisitDetails) -> VisitView:
        """A new answer about the mirror screens that arch's photos again."""
        with self._writing() as db:
            before = visits.get(db, visit)
            check_unchanged(before, was, "this visit's details")
            visits.update(db, visit, now)
            after = visits.get(db, visit)
            screenings = visits.latest_screenings(db, visit)
            for photo in visits.photos(db, visit):
                if before.technique.differs(after.technique, screenings[photo.id].record.view):
                    self.filing.note(db, after, photo, self.filing.screen_stored(after, photo))
            derived.refresh(db, visit)
            return visit_view(db, visit)

    def delete_visit(self, visit: int) -> None:
        with self.store.moving_files() as db:
            found = visits.get(db, visit)
            if visits.of_patient(db, found.patient.id) == [visit]:
                raise Conflict("This is the patient's only visit. Delete the patient instead.")
            self.store.vault.doubt(found.place())
            visits.delete(db, visit)
            derived.point_at_last_visit(db, found.patient.id)

    def screen_again(self, visit: int) -> VisitView:
        """With today's models. Every correction stays; a new result asks for a new signature."""
        view = self.visit(visit)
        results = {photo.id: self.filing.screen_stored(view.visit, photo) for photo in view.photos}
        with self._writing() as db:
            current, last = visits.get(db, visit), visits.latest_screenings(db, visit)
            for photo in visits.photos(db, visit):
                new, old = results.get(photo.id), last[photo.id]
                if new and (new.record, new.provenance) != (old.record, old.provenance):
                    self.filing.note(db, current, photo, new)
            if visits.latest_screenings(db, visit) != last:
                derived.refresh(db, visit)
            return visit_view(db, visit)

    # Photos

    def add_photo(self, visit: int, path: Path, author: str, slot: Slot | None = None) -> Arrival:
        with self.store.vault.scratch() as scratch:
            shutil.copyfile(path, scratch)
            return self.admit(visit, scratch, printable(path.name), author, slot)

    def admit(
        self, visit: int, scratch: Path, name: str, author: str, slot: Slot | None
    ) -> Arrival:
        """Screen a scratch file of the vault and keep it. One that cannot be read is refused."""
        result = self.filing.screen(scratch, name, slot, self.visit_details(visit).technique)
        new = NewPhoto(scratch, seal(scratch), name, slot, result)
        with self.store.moving_files() as db:
            added = self.filing.add(db, visits.get(db, visit), new, checked_name(author))
            if added:
                derived.refresh(db, visit)
        view = self.visit(visit)
        photo = added or next(photo.id for photo in view.photos if photo.sha256 == new.sha256)
        return Arrival(photo=photo, repeated=not added, view=view)

    def picture(self, photo: int, size: Size) -> bytes:
        """A JPEG with the mouth upright and no camera metadata."""
        with self._reading() as db:
            stored = visits.get_photo(db, photo)
            place = visits.get(db, stored.visit).place(stored.sha256)
            turn = visits.latest_screenings(db, stored.visit)[photo].record.turn
        vault, name, side = self.store.vault, f"{size}-{turn}", _LONGEST_SIDES[size]
        with suppress(FileNotFoundError):
            return vault.preview(place, name).read_bytes()
        content = jpeg(np.rot90(load_photo(vault.original(place), side).pixels, turn), side)
        # Under the lock, so that no preview outlives its photo. A full disk only costs time.
        with suppress(OSError, NotFound), self._writing() as db:
            visits.get_photo(db, photo)
            vault.keep_preview(place, name, content)
        return content

    def delete_photo(self, photo: int) -> VisitView:
        with self.store.moving_files() as db:
            stored = visits.get_photo(db, photo)
            self.store.vault.doubt(visits.get(db, stored.visit).place(stored.sha256))
            visits.delete_photo(db, photo)
            derived.refresh(db, stored.visit)
            return visit_view(db, stored.visit)

    # Corrections

    def correct(self, visit: int, edit: Edit, revision: int, author: str) -> VisitView:
        """`revision` is the one that the author was looking at.

        Changes by others since then are kept. If one bears on this edit, it raises `Conflict`.
        """
        with self._writing() as db:
            current = visits.get(db, visit)
            if revision > current.revision:
                raise CuspidError(f"This visit is at revision {current.revision}, not {revision}.")
            edits = complete(edit, derived.chart(db, current), current.technique)
            if clash := first_clash(edits[-1], revision, visits.corrections(db, visit)):
                raise Conflict(f"{clash.author} has just changed this. Look at it again first.")
            if isinstance(edit, SignOff) and revision != current.revision:
                raise Conflict("This visit has just changed. Look at it again before you sign.")
            visits.add_correction(db, current, checked_name(author), edits, undoes=None)
            derived.refresh(db, visit)
            return visit_view(db, visit)

    def undo(self, visit: int, revision: int, author: str) -> VisitView:
        """Take back the correction of that revision. Undoing an undo is a redo."""
        with self._writing() as db:
            current = visits.get(db, visit)
            if all(one.revision != revision for one in standing(visits.corrections(db, visit))):
                raise Conflict("That correction has been undone already, or was never made.")
            visits.add_correction(db, current, checked_name(author), (), undoes=revision)
            derived.refresh(db, visit)
            return visit_view(db, visit)
