"""Pages for checking labelled crops by eye: the crops of each grade, and each photo's numbers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuspid.dental.terms import GRADE_MEANINGS
from cuspid.files import write_atomically
from cuspid.photos import Box, load_photo
from cuspid.reports.pages import render
from cuspid.reports.pictures import inline_picture

CROPS_A_PAGE = 300
PATIENTS_A_PAGE = 10
THUMBNAIL = 160
OVERVIEW = 720


@dataclass(frozen=True, slots=True)
class Crop:
    """A row of `crops.csv`."""

    path: str
    label: int
    patient: str
    tooth: int
    view: str
    source: str


@dataclass(frozen=True, slots=True)
class LeftOut:
    patient: str
    tooth: int | None
    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Outline:
    box: Box
    text: str
    cropped: bool


@dataclass(frozen=True, slots=True)
class NumberedPhoto:
    caption: str
    picture: str
    aspect: float
    outlines: Sequence[Outline]


class ContactSheets:
    """Writes each page as soon as it is full, so that few pictures are held at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._waiting: dict[str, Sequence[NumberedPhoto]] = {}
        self._number_pages: dict[str, str] = {}

    def add_patient(self, patient: str, photos: Sequence[NumberedPhoto]) -> None:
        self._waiting[patient] = photos
        if len(self._waiting) == PATIENTS_A_PAGE:
            self._write_numbers()

    def _write_numbers(self) -> None:
        name, patients = f"numbers-{len(self._number_pages) + 1}.html", list(self._waiting)
        self._number_pages[name] = " to ".join(dict.fromkeys((patients[0], patients[-1])))
        self._write(name, "contact_numbers.html", patients=self._waiting)
        self._waiting = {}

    def finish(self, root: Path, crops: Sequence[Crop], left_out: Sequence[LeftOut]) -> None:
        """`root` is the folder that the crops' paths start from."""
        if self._waiting:
            self._write_numbers()
        grades = []
        for grade in sorted({crop.label for crop in crops}):
            own = [crop for crop in crops if crop.label == grade]
            pages = [
                f"grade-{grade}-{n + 1}.html" for n in range(math.ceil(len(own) / CROPS_A_PAGE))
            ]
            heading = f"Grade {grade}: {GRADE_MEANINGS[grade]}"
            for index, name in enumerate(pages):
                shown = [
                    (
                        crop,
                        inline_picture(load_photo(root / crop.path, THUMBNAIL).pixels, THUMBNAIL),
                    )
                    for crop in own[index * CROPS_A_PAGE : (index + 1) * CROPS_A_PAGE]
                ]
                self._write(name, "contact_crops.html", heading=heading, crops=shown)
            teeth = len({(crop.patient, crop.tooth) for crop in own})
            grades.append((heading, teeth, len(own), pages))
        self._write(
            "index.html",
            "contact_index.html",
            grades=grades,
            number_pages=self._number_pages,
            reasons=Counter(each.reason for each in left_out).most_common(),
        )

    def _write(self, name: str, template: str, **context: object) -> None:
        write_atomically(self._folder / name, render(template, **context))
