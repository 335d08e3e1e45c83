"""The patients' table."""

import json
import sqlite3
import unicodedata
import uuid
from pathlib import PurePosixPath

from pydantic import Field

from cuspid.store.errors import NotFound
from cuspid.store.fields import Entry, Name, Text


class Details(Entry):
    name: Name
    reference: Text = ""
    """The clinic's or the school's own number for them."""
    groups: dict[Name, Text] = Field({}, max_length=20)
    """Such as school and class."""


class StoredPatient(Details):
    id: int
    key: str

    @property
    def place(self) -> PurePosixPath:
        """Where in the vault their photos are."""
        return PurePosixPath(self.key)


def searchable(text: str) -> str:
    """Without case or accents, so that "jose" finds José."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def add(db: sqlite3.Connection, details: Details) -> int:
    (row,) = db.execute(
        "INSERT INTO patients (name, reference, groups, search, key)"
        " VALUES (?, ?, ?, ?, ?) RETURNING id",
        (*_columns(details), uuid.uuid4().hex),
    )
    return int(row["id"])


def get(db: sqlite3.Connection, patient: int) -> StoredPatient:
    row = db.execute(
        "SELECT id, key, name, reference, groups FROM patients WHERE id = ?", (patient,)
    ).fetchone()
    if row is None:
        raise NotFound("patient", patient)
    return StoredPatient(**{**row, "groups": json.loads(row["groups"])})


def known_as(db: sqlite3.Connection, details: Details) -> int | None:
    """The patient with this very name and reference."""
    row = db.execute(
        "SELECT id FROM patients WHERE reference = ? AND name = ?",
        (details.reference, details.name),
    ).fetchone()
    return None if row is None else int(row["id"])


def update(db: sqlite3.Connection, patient: int, details: Details) -> None:
    db.execute(
        "UPDATE patients SET name = ?, reference = ?, groups = ?, search = ? WHERE id = ?",
        (*_columns(details), patient),
    )


def delete(db: sqlite3.Connection, patient: int) -> None:
    db.execute("DELETE FROM patients WHERE id = ?", (patient,))


def _columns(details: Details) -> tuple[str, str, str, str]:
    words = " ".join([details.name, details.reference, *details.groups.values()])
    groups = json.dumps({name: value for name, value in details.groups.items() if value})
    return details.name, details.reference, groups, searchable(words)
