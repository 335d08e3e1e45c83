"""One photo to its findings."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cuspid.dental.terms import Arch, Occlusal
from cuspid.photos import Box, Photo, UnreadablePhoto, load_photo
from cuspid.screening.conditions import Picture, check_conditions
from cuspid.screening.models import Models
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.teeth import decide_grade, find_teeth, grade_probabilities

DETAIL = 1000
"""Pixels kept along a photo's longer side: enough to cut each tooth at the grader's own size."""

OcclusalByArch = Occlusal | Mapping[Arch, Occlusal | None] | None


def examine(
    source: Path | bytes, models: Models, occlusal: OcclusalByArch = None, name: str | None = None
) -> PhotoRecord:
    return load_and_examine(source, models, occlusal, name)[1]


def load_and_examine(
    source: Path | bytes, models: Models, occlusal: OcclusalByArch = None, name: str | None = None
) -> tuple[Photo | None, PhotoRecord]:
    """A photo's record, and its pixels for whoever draws it. `name` is the record's path."""
    name = name or ("photo" if isinstance(source, bytes) else str(source))
    try:
        photo = load_photo(source, DETAIL)
    except UnreadablePhoto as error:
        return None, PhotoRecord(path=name, status="unreadable", reason=error.reason)
    return photo, examine_photo(photo, name, models, occlusal)


def examine_photo(photo: Photo, name: str, models: Models, occlusal: OcclusalByArch) -> PhotoRecord:
    def in_pixels(box: Box) -> tuple[int, int, int, int]:
        x0, y0, x1, y1 = np.rint(np.multiply(box, (photo.width, photo.height) * 2)).astype(int)
        return int(x0), int(y0), int(x1), int(y1)

    found = find_teeth(models.finder, photo.pixels)
    grades = grade_probabilities(models.grader, photo.pixels, found.boxes).round(4)
    conditions = check_conditions(models.conditions, Picture(photo.pixels))
    return PhotoRecord(
        path=name,
        status="ok",
        width=photo.width,
        height=photo.height,
        conditions=conditions.probabilities,
        findings=list(conditions.findings),
        evidence={label: in_pixels(box) for label, box in conditions.findings.items()},
        teeth=[
            ToothRecord(
                box=in_pixels(box),
                score=round(float(score), 4),
                grade=decide_grade(row, models.grader.manifest.thresholds),
                grade_probabilities=tuple(row),
            )
            for box, score, row in zip(found.boxes, found.scores, grades, strict=True)
        ],
    )
