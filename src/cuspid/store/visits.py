"""The tables of a visit: its photos, what the models said, and what clinicians said."""

import json
import sqlite3
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field, TypeAdapter

from cuspid.screening.records import PhotoRecord, Record
from cuspid.store import patients
from cuspid.store.edits import Correction, Edit, Technique
from cuspid.store.errors import NotFound
from cuspid.store.fields import Entry, now
from cuspid.store.patients import StoredPatient

Slot = Literal["front", "front_open", "right", "left", "upper", "lower"]
"""A step of the capture guide."""

_EDITS = TypeAdapter(tuple[Edit, ...])


class VisitDetails(Entry):
    day: date = Field(default_factory=date.today, ge=date(1900, 1, 1), le=date(2999, 1, 1))
    age: float | None = Field(None, ge=0, le=130)
    """In years, on that day."""
    technique: Technique = Technique()


class Visit(VisitDetails):
    id: int
    patient: StoredPatient
    revision: int
    """Goes up with every change. A correction names the one that its author was looking at."""

    def place(self, sha256: str = "") -> PurePosixPath:
        """Where in the vault its photos are, or one of them."""
        return self.patient.place / str(self.id) / sha256


class StoredPhoto(Record):
    id: int
    visit: int
    sha256: str
    name: str
    slot: Slot | None
    added_by: str
    added_at: datetime


class Provenance(Record):
    """Which models gave a result."""

    versions: dict[str, str]
    top_grade: int


class Screening(Record):
    id: int
    at: datetime
    provenance: Provenance
    record: PhotoRecord


def add(
    db: sqlite3.Connection, patient: int, details: VisitDetails, origin: str | None = None
) -> int:
    patients.get(db, patient)
    (row,) = db.execute(
        "INSERT INTO visits (day, age, upper, lower, patient, origin)"
        " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        (*_columns(details), patient, origin),
    )
    return int(row["id"])


def update(db: sqlite3.Connection, visit: int, details: VisitDetails) -> None:
    db.execute(
        "UPDATE visits SET day = ?, age = ?, upper = ?, lower = ? WHERE id = ?",
        (*_columns(details), visit),
    )


def _columns(details: VisitDetails) -> tuple[object, ...]:
    return details.day.isoformat(), details.age, details.technique.upper, details.technique.lower


def get(db: sqlite3.Connection, visit: int) -> Visit:
    row = db.execute("SELECT * FROM visits WHERE id = ?", (visit,)).fetchone()
    if row is None:
        raise NotFound("visit", visit)
    return Visit(
        id=visit,
        patient=patients.get(db, row["patient"]),
        day=row["day"],
        age=row["age"],
        technique=Technique(upper=row["upper"], lower=row["lower"]),
        revision=row["revision"],
    )


def of_patient(db: sqlite3.Connection, patient: int) -> list[int]:
    """Oldest first."""
    rows = db.execute("SELECT id FROM visits WHERE patient = ? ORDER BY day, id", (patient,))
    return [row["id"] for row in rows]


def imported_from(db: sqlite3.Connection, origin: str, hashes: Sequence[str]) -> int | None:
    """The visit from a folder of this name. A name alone may be reused, so a photo must match."""
    row = db.execute(
        "SELECT visit FROM photos CROSS JOIN visits ON visits.id = visit"
        " WHERE sha256 IN (SELECT value FROM json_each(?)) AND origin = ?",
        (json.dumps(hashes), origin),
    ).fetchone()
    return None if row is None else int(row["visit"])


def advance(db: sqlite3.Connection, visit: int) -> None:
    db.execute("UPDATE visits SET revision = revision + 1 WHERE id = ?", (visit,))


def delete(db: sqlite3.Connection, visit: int) -> None:
    db.execute("DELETE FROM visits WHERE id = ?", (visit,))


def add_photo(
    db: sqlite3.Connection, visit: int, sha256: str, name: str, slot: Slot | None, author: str
) -> int:
    (row,) = db.execute(
        "INSERT INTO photos (visit, sha256, name, slot, added_by, added_at)"
        " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        (visit, sha256, name, slot, author, now().isoformat()),
    )
    return int(row["id"])


def get_photo(db: sqlite3.Connection, photo: int) -> StoredPhoto:
    row = db.execute("SELECT * FROM photos WHERE id = ?", (photo,)).fetchone()
    if row is None:
        raise NotFound("photo", photo)
    return StoredPhoto(**row)


def photos(db: sqlite3.Connection, visit: int) -> list[StoredPhoto]:
    rows = db.execute("SELECT * FROM photos WHERE visit = ? ORDER BY id", (visit,))
    return [StoredPhoto(**row) for row in rows]


def filed_elsewhere(db: sqlite3.Connection, visit: int) -> list[str]:
    """The names of this visit's photos that another visit holds as well."""
    rows = db.execute(
        "SELECT name FROM photos AS own WHERE visit = :visit AND EXISTS"
        " (SELECT 1 FROM photos WHERE sha256 = own.sha256 AND visit != :visit) ORDER BY id",
        {"visit": visit},
    )
    return [row["name"] for row in rows]


def is_held(db: sqlite3.Connection, place: PurePosixPath) -> bool:
    """Whether there is a patient, visit or photo for this place in the vault."""
    key, visit, sha256 = (*place.parts, None, None)[:3]
    row = db.execute(
        "SELECT 1 FROM patients LEFT JOIN visits ON patient = patients.id"
        " LEFT JOIN photos ON visit = visits.id WHERE key = :key"
        " AND (:visit IS NULL OR visits.id = :visit) AND (:sha256 IS NULL OR sha256 = :sha256)",
        {"key": key, "visit": visit, "sha256": sha256},
    ).fetchone()
    return row is not None


def delete_photo(db: sqlite3.Connection, photo: int) -> None:
    db.execute("DELETE FROM photos WHERE id = ?", (photo,))


def add_screening(
    db: sqlite3.Connection, photo: int, provenance: Provenance, record: PhotoRecord
) -> None:
    db.execute(
        "INSERT INTO screenings (photo, at, models, record) VALUES (?, ?, ?, ?)",
        (photo, now().isoformat(), provenance.model_dump_json(), record.model_dump_json()),
    )


def latest_screenings(db: sqlite3.Connection, visit: int) -> dict[int, Screening]:
    """By photo, in the order of `photos`."""
    rows = db.execute(
        "SELECT screenings.* FROM photos JOIN screenings"
        " ON screenings.id = (SELECT max(id) FROM screenings WHERE photo = photos.id)"
        " WHERE photos.visit = ? ORDER BY photos.id",
        (visit,),
    )
    return {
        row["photo"]: Screening(
            id=row["id"],
            at=row["at"],
            provenance=json.loads(row["models"]),
            record=PhotoRecord.model_validate_json(row["record"]),
        )
        for row in rows
    }


def add_correction(
    db: sqlite3.Connection, visit: Visit, author: str, edits: Sequence[Edit], undoes: int | None
) -> None:
    """It takes the visit's next revision."""
    text = _EDITS.dump_json(tuple(edits)).decode()
    db.execute(
        "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)",
        (visit.id, visit.revision + 1, author, now().isoformat(), text, undoes),
    )


def corrections(db: sqlite3.Connection, visit: int) -> list[Correction]:
    rows = db.execute(
        "SELECT revision, author, at, edits, undoes FROM corrections WHERE visit = ?"
        " ORDER BY revision",
        (visit,),
    )
    return [Correction(**{**row, "edits": _EDITS.validate_json(row["edits"])}) for row in rows]
