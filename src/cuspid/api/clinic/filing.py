"""Screening photos, and filing them with their results. The slow part holds no lock."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from cuspid.dental.terms import Arch, Occlusal
from cuspid.photos import UnreadablePhoto
from cuspid.screening.discovery import MAX_PHOTOS
from cuspid.screening.examine import examine
from cuspid.screening.models import Models
from cuspid.screening.records import PhotoRecord
from cuspid.screening.views import NAME_SAYS
from cuspid.store import visits
from cuspid.store.edits import Technique
from cuspid.store.errors import Conflict
from cuspid.store.vault import Vault
from cuspid.store.visits import Provenance, Slot, StoredPhoto, Visit


@dataclass(frozen=True)
class Result:
    record: PhotoRecord
    provenance: Provenance
    technique: Technique
    """The one that it was screened under, which the visit may have left since."""


@dataclass(frozen=True)
class NewPhoto:
    sealed: Path
    sha256: str
    name: str
    slot: Slot | None
    result: Result


class Filing:
    def __init__(self, vault: Vault, models: Models) -> None:
        self._vault = vault
        self._models = models
        self._provenance = Provenance(versions=models.versions, top_grade=models.top_grade)

    def screen(self, path: Path, name: str, slot: Slot | None, technique: Technique) -> Result:
        """A step of the guide names the view, as a file's name can."""
        by_arch: dict[Arch, Occlusal | None] = {"upper": technique.upper, "lower": technique.lower}
        hint = slot.removesuffix("_open") if slot else name
        record = examine(path, self._models, by_arch, hint)
        if record.status == "unreadable":
            raise UnreadablePhoto(record.reason or "it is damaged", name)
        source = "The guide asked for" if slot else NAME_SAYS
        notes = [note.replace(NAME_SAYS, source) for note in record.notes]
        record = record.model_copy(update={"path": name, "notes": notes})
        return Result(record, self._provenance, technique)

    def screen_stored(self, visit: Visit, photo: StoredPhoto) -> Result:
        path = self._vault.original(visit.place(photo.sha256))
        return self.screen(path, photo.name, photo.slot, visit.technique)

    def add(self, db: sqlite3.Connection, visit: Visit, new: NewPhoto, author: str) -> int | None:
        """The photo's id, or None if the visit has it already."""
        held = visits.photos(db, visit.id)
        if any(photo.sha256 == new.sha256 for photo in held):
            return None
        if len(held) >= MAX_PHOTOS:
            raise Conflict(f"A visit holds at most {MAX_PHOTOS} photos. Delete some first.")
        # The file is in place before the commit, so no row ever lacks its photo.
        self._vault.keep(new.sealed, visit.place(new.sha256))
        photo = visits.add_photo(db, visit.id, new.sha256, new.name, new.slot, author)
        self.note(db, visit, visits.get_photo(db, photo), new.result)
        return photo

    def note(
        self, db: sqlite3.Connection, visit: Visit, photo: StoredPhoto, result: Result
    ) -> None:
        if result.technique.differs(visit.technique, result.record.view):
            result = self.screen_stored(visit, photo)
        visits.add_screening(db, photo.id, result.provenance, result.record)
