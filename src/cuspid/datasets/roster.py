"""The roster: who each folder of photos is, and how their biting surfaces were photographed."""

import re
from dataclasses import dataclass
from pathlib import Path

from cuspid.datasets.matching import Claim, match_folders
from cuspid.datasets.tables import (
    PATIENT_COLUMN,
    Row,
    Table,
    find_column,
    name_key,
    read_tables,
    whole_number,
)
from cuspid.dental.terms import Arch, Occlusal
from cuspid.screening.discovery import Cohort

OLDEST_AGE = 120

_ID = ("id", "folder", "student id", "pupil id", "child id", *PATIENT_COLUMN, "code")
_NAME = ("name", "full name", "patient name", "child name", "student name", "pupil name")
_NAME_PARTS = (("first name", "given name", "forename"), ("last name", "family name", "surname"))
_AGE = ("age", "age years", "age in years")
_BOTH_ARCHES = ("occlusal", "mirror or direct", "mirror/direct", "mirror")
_ARCHES: dict[Arch, tuple[str, ...]] = {
    "upper": ("upper", "occlusal upper", "upper occlusal", "upper mirror", "mirror upper"),
    "lower": ("lower", "occlusal lower", "lower occlusal", "lower mirror", "mirror lower"),
}
_EMPTY = ("", "na", "nan", "unknown")
_PLACES = ("school", "class")


@dataclass(frozen=True, slots=True)
class RosterEntry:
    place: str
    """The file and row, for messages."""
    id: str
    name: str | None
    age: float | None
    groups: dict[str, str]
    """School, class and every other column."""
    occlusal: dict[Arch, Occlusal]


def read_roster(path: Path) -> list[RosterEntry]:
    tables = read_tables(
        path,
        lambda header: find_column(header, (*_ID, *_NAME)) is not None,
        "a column named id, which holds the name of each patient's folder",
    )
    return [entry for table in tables for entry in _entries(table)]


def match_roster(path: Path, cohort: Cohort) -> dict[str, RosterEntry]:
    """The entry of each patient who has one."""
    roster = read_roster(path)
    claims = [
        Claim(entry.place, entry.id, [entry.groups[g] for g in _PLACES if g in entry.groups])
        for entry in roster
    ]
    rows = match_folders(claims, cohort, path.name)
    return {patient: roster[row] for patient, row in rows.items()}


def _entries(table: Table) -> list[RosterEntry]:
    id_column, age = table.column(*_ID, *_NAME), table.column(*_AGE)
    names = [table.column(*_NAME)]
    if names == [None]:
        names = [table.column(*part) for part in _NAME_PARTS]
    both = table.column(*_BOTH_ARCHES)
    arches = {arch: table.column(*headings) for arch, headings in _ARCHES.items()}
    known = {id_column, age, both, *names, *arches.values()}
    groups = {
        name_key(heading) if name_key(heading) in _PLACES else heading: column
        for column, heading in enumerate(table.header.cells)
        if heading and column not in known
    }
    return [
        RosterEntry(
            place=f"{table.source}, row {row.number}",
            id=whole_number(row[id_column]),
            name=" ".join(" ".join(row[column] for column in names).split()) or None,
            age=_age(table, row, age),
            groups={group: row[column] for group, column in groups.items() if row[column]},
            occlusal={
                arch: how
                for arch, column in arches.items()
                if (how := _occlusal(table, row, column) or _occlusal(table, row, both))
            },
        )
        for row in table.rows
    ]


def _age(table: Table, row: Row, column: int | None) -> float | None:
    if column is None or name_key(row[column]) in _EMPTY:
        return None
    number = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(?:y|yrs?|years?)?", row[column], re.IGNORECASE)
    if not number or (age := float(number[1].replace(",", "."))) > OLDEST_AGE:
        raise table.error(row, column, f"{row[column]!r} is not an age. Give years, such as 7.")
    return age


def _occlusal(table: Table, row: Row, column: int | None) -> Occlusal | None:
    if column is None or (word := name_key(row[column])) in _EMPTY:
        return None
    # Yes and no answer only a heading that asks about the mirror alone.
    heading = name_key(table.header[column])
    asks = "mirror" in heading and "direct" not in heading
    if word == "mirror" or (asks and word in ("yes", "true")):
        return "mirror"
    if word == "direct" or (asks and word in ("no", "false")):
        return "direct"
    raise table.error(row, column, f"{row[column]!r} is neither mirror nor direct. Give one.")
