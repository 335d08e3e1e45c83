"""The record that faultless models would give of a phantom, for testing what prints it."""

from functools import cache
from types import SimpleNamespace

from cuspid.dental.terms import CONDITIONS
from cuspid.photos import Photo
from cuspid.photos.phantom import STANDARD_VIEWS, Phantom
from cuspid.screening.patient import Patient
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.summary import summarise

MODELS = SimpleNamespace(versions={"finder": "finder-7f3a", "grader": "grader-19c2"}, top_grade=2)
_PROBABILITIES = [(0.97, 0.02, 0.01, 0), (0.08, 0.8, 0.12, 0), (0.02, 0.08, 0.9, 0)]


@cache
def _drawn(dentition, decay, size):
    phantom = Phantom(1, dentition, dict(decay))
    return [phantom.photo(view, size) for view in STANDARD_VIEWS]


def _triangle_in(x0, y0, x1, y1):
    return [(x0 + 5, y0 + 5), (x1 - 5, y0 + 5), (x0 + 5, y1 - 5)]


def phantom_photos(dentition="permanent", decay=((36, 2), (16, 1)), findings=(), size=(480, 360)):
    """The records of the five views, and their pixels."""
    drawn = _drawn(dentition, decay, size)
    records = [
        PhotoRecord(
            path=f"{photo.view}.jpg",
            status="ok",
            width=size[0],
            height=size[1],
            view=photo.view,
            conditions={name: 0.93 if name in findings else 0.04 for name in CONDITIONS},
            findings=list(findings),
            evidence=dict.fromkeys(findings, photo.teeth[0].box),
            teeth=[
                ToothRecord(
                    box=tooth.box,
                    score=0.95,
                    fdi=tooth.fdi,
                    grade=tooth.grade,
                    grade_probabilities=_PROBABILITIES[tooth.grade],
                    lesions=[_triangle_in(*tooth.box)] if tooth.grade else [],
                )
                for tooth in photo.teeth
            ],
        )
        for photo in drawn
    ]
    return records, [Photo(photo.pixels, *size) for photo in drawn]


def record_of(photos, name=None, **options):
    patient = Patient(id="p1", name=name, age=14, groups={"school": "Hillside", "class": "8B"})
    return summarise(patient, photos, MODELS, **options)
