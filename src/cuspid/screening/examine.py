"""One photo to its findings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cuspid.photos import Box, Photo, Pixels, UnreadablePhoto, load_photo
from cuspid.screening import quality
from cuspid.screening.boxes import Boxes
from cuspid.screening.conditions import check_conditions
from cuspid.screening.framing import DETAIL, NO_MOUTH, Framed, NotAMouth, frame_mouth, read_upright
from cuspid.screening.layout import span_of, turned_boxes
from cuspid.screening.models import Models
from cuspid.screening.numbering import number_photos
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.teeth import find_teeth, grade_boxes
from cuspid.screening.views import OcclusalByArch, decide_view

__all__ = ["DETAIL", "Examined", "OcclusalByArch", "examine", "load_and_examine"]

# The span of the teeth of a distant mouth: under this many pixels it cannot be read at all,
# and under that share of the photo not well; with few pixels, under twice that share.
_SPECK_BELOW = 40
_TOO_FAR_BELOW = 130
_TOO_FAR_SHARE = 0.1
_TEETH_THAT_PROVE_A_MOUTH = 3


class Examined(NamedTuple):
    record: PhotoRecord
    photo: Photo | None = None
    mouth: Pixels | None = None
    """What the models were shown: cropped, and turned upright."""


def examine(
    source: Path | bytes, models: Models, occlusal: OcclusalByArch = None, name: str | None = None
) -> PhotoRecord:
    return load_and_examine(source, models, occlusal, name).record


def load_and_examine(
    source: Path | bytes, models: Models, occlusal: OcclusalByArch = None, name: str | None = None
) -> Examined:
    """A photo's record, and its pixels for whoever draws it. `name` is the record's path."""
    name = name or ("photo" if isinstance(source, bytes) else str(source))
    decode: Callable[[int], Photo] = partial(load_photo, source)
    try:
        photo = decode(DETAIL)
        return _screen(photo, frame_mouth(models.layout, photo, decode), name, models, occlusal)
    except UnreadablePhoto as error:
        return Examined(PhotoRecord(path=name, status="unreadable", reason=error.reason))
    except NotAMouth as refusal:
        size = {"width": photo.width, "height": photo.height}
        record = PhotoRecord(path=name, status="not_a_mouth", reason=str(refusal), **size)
        return Examined(record, photo)


def _screen(
    photo: Photo, framed: Framed, name: str, models: Models, occlusal: OcclusalByArch
) -> Examined:
    def in_pixels(box: Box) -> tuple[int, int, int, int]:
        fractions = framed.in_photo(np.array([box]))[0]
        x0, y0, x1, y1 = np.rint(fractions * ((photo.width, photo.height) * 2)).astype(int).tolist()
        return x0, y0, x1, y1

    found = find_teeth(models.finder, framed.picture.pixels)
    faults = _faults(photo, framed, found.boxes)
    framed, boxes, reading = read_upright(models.layout, framed, found.boxes)
    picture, resembles = framed.picture, reading.resembles
    viewing = decide_view(reading.views, name, occlusal)
    grades = grade_boxes(models.grader, picture.pixels, boxes)
    conditions = check_conditions(models.conditions, picture)
    record = PhotoRecord(
        path=name,
        status="retake" if faults else "ok",
        reason=" ".join(faults) or None,
        width=photo.width,
        height=photo.height,
        view=viewing.view,
        mirrored=viewing.mirrored,
        turn=framed.turn,
        mouth=in_pixels((0, 0, 1, 1)) if framed.is_cropped else None,
        notes=list(viewing.notes) if resembles else [],
        conditions=conditions.probabilities,
        findings=list(conditions.findings),
        evidence={label: in_pixels(box) for label, box in conditions.findings.items()},
        teeth=[
            ToothRecord(
                box=in_pixels(box),
                score=round(float(score), 4),
                grade=graded.grade,
                grade_probabilities=tuple(graded.probabilities),
                lesions=[[in_pixels((x, y, x, y))[:2] for x, y in one] for one in graded.lesions],
                resembles=likeness,
            )
            for box, score, graded, likeness in zip(
                boxes, found.scores, grades, resembles, strict=True
            )
        ],
    )
    return Examined(number_photos([record])[0], photo, picture.pixels)


def _faults(photo: Photo, framed: Framed, teeth: Boxes) -> list[str]:
    if framed.needs_teeth and len(teeth) < _TEETH_THAT_PROVE_A_MOUTH:
        raise NotAMouth(NO_MOUTH)
    if framed.is_far and len(teeth) < _TEETH_THAT_PROVE_A_MOUTH:
        return [quality.TOO_FAR]
    if not len(teeth):
        return quality.faults(framed.thumbnail, None)
    if framed.is_cropped or framed.is_far:
        x0, y0, x1, y1 = span_of(framed.in_photo(teeth))
        across = max((x1 - x0) * photo.width, (y1 - y0) * photo.height)
        if across < _SPECK_BELOW and framed.needs_teeth:
            raise NotAMouth(quality.TOO_FAR)
        share = across / max(photo.width, photo.height)
        if share < _TOO_FAR_SHARE * (2 if across < _TOO_FAR_BELOW else 1):
            return [quality.TOO_FAR]
    return quality.faults(framed.thumbnail, span_of(turned_boxes(teeth, -framed.turn)))
