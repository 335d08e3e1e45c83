"""Photos of a phantom, and models that know it, so that tests of the web app know what to expect.

The phantom has deep decay in 36 and early decay in 16, which show only on the biting surfaces.
Its front photo shows gingivitis.
"""

import io
import itertools
from functools import cache
from types import SimpleNamespace

import numpy as np
from phantom_patient import phantom_photos
from PIL import Image

from cuspid.dental.notation import mirrored
from cuspid.photos import UnreadablePhoto, load_photo, resize
from cuspid.screening.records import PhotoRecord
from cuspid.store.edits import Place
from cuspid.store.patients import Details
from cuspid.store.visits import VisitDetails

SIZE = (480, 360)
VIEWS = ("front", "right", "left", "upper", "lower")
DIRECT = {"upper": "direct", "lower": "direct"}
_serial = itertools.count()


@cache
def _drawn(view):
    decay = ((36, 2), (16, 1)) if view in ("upper", "lower") else ()
    findings = ("gingivitis",) if view == "front" else ()
    records, photos = phantom_photos(decay=decay, findings=findings, size=SIZE)
    return records[VIEWS.index(view)], photos[VIEWS.index(view)].pixels


def photo_bytes(view, format="JPEG", dark=False, **options):
    """Each call gives another file of the same picture."""
    file = io.BytesIO()
    options.setdefault("comment", f"shot {next(_serial)}")
    Image.fromarray(_drawn(view)[1] // (8 if dark else 1)).save(file, format, **options)
    return file.getvalue()


class KnowingModels:
    """Stands in for `examine`. Set `version` and `alter` to stand for other models."""

    def __init__(self):
        self.version, self.alter = "first", lambda tooth: tooth
        self._small = {view: resize(_drawn(view)[1], (32, 24)).astype(int) for view in VIEWS}

    def load(self, _runs):
        return SimpleNamespace(versions={"grader": self.version}, top_grade=2)

    def examine(self, path, _models, occlusal, name):
        try:
            pixels = resize(load_photo(path).pixels, (32, 24))
        except UnreadablePhoto as error:
            return PhotoRecord(path=name, status="unreadable", reason=error.reason)
        if pixels.mean() < 30:
            dark = {"reason": "it is too dark: turn on the flash", "view": "front"}
            return PhotoRecord(path=name, status="retake", width=SIZE[0], height=SIZE[1], **dark)
        view = min(VIEWS, key=lambda view: np.abs(self._small[view] - pixels).mean())
        record, how = _drawn(view)[0], occlusal.get(view, "direct")
        number = {"direct": lambda fdi: fdi, "mirror": mirrored, None: lambda _: None}[how]
        teeth = [self.alter(t.model_copy(update={"fdi": number(t.fdi)})) for t in record.teeth]
        changes = {"teeth": [t for t in teeth if t], "mirrored": how and how == "mirror"}
        return record.model_copy(update=changes)


def add_photo(clinic, visit, view, name=None, content=None, slot=None):
    with clinic.store.vault.scratch() as scratch:
        scratch.write_bytes(content or photo_bytes(view))
        return clinic.admit(visit, scratch, name or f"{view}.jpg", "Sam", slot)


def photographed(clinic, name="Ada", views=VIEWS, technique=DIRECT, **details):
    """A new patient's visit, with photos of these views."""
    visit = VisitDetails(age=14, technique=technique)
    visit_id = clinic.add_patient(Details(name=name, **details), visit).visit.id
    for view in views:
        add_photo(clinic, visit_id, view)
    return visit_id


def correct(clinic, visit, edit, author="Dr Rao"):
    return clinic.correct(visit, edit, clinic.visit_details(visit).revision, author)


def place_of(view, photo_view, fdi):
    photos = zip(view.chart.photo_ids, view.chart.record.photos, strict=True)
    return next(
        Place(photo=photo, box=tooth.box)
        for photo, record in photos
        for tooth in record.teeth
        if record.view == photo_view and tooth.fdi == fdi
    )
