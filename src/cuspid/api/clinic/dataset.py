"""Reviewed teeth as a data set for `train`: COCO annotations, in a zip."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cuspid.api.clinic.clinic import Clinic
from cuspid.datasets.crops import grade_shows
from cuspid.datasets.dataset import Part
from cuspid.datasets.grades import tooth_label
from cuspid.errors import CuspidError
from cuspid.photos import load_photo
from cuspid.reports.patient.frame import Frame
from cuspid.reports.pictures import jpeg
from cuspid.screening.batch import side_by_side
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.store.chart import Word
from cuspid.store.errors import NotFound

HELD_OUT_ONE_IN = 5
_LONGEST_SIDE = 1600

_Label = tuple[str, list[float]]


@dataclass(frozen=True)
class _Image:
    name: str
    patient: str
    content: bytes
    width: int
    height: int
    labels: list[_Label]


@dataclass
class _Coco:
    images: list[dict[str, Any]] = field(default_factory=list)
    annotations: list[dict[str, Any]] = field(default_factory=list)
    categories: dict[str, int] = field(default_factory=dict)

    def add(self, image: _Image) -> None:
        number = len(self.images) + 1
        size = {"width": image.width, "height": image.height}
        self.images.append({"id": number, "file_name": image.name, "patient": image.patient} | size)
        for label, box in image.labels:
            category = self.categories.setdefault(label, len(self.categories) + 1)
            links = {"id": len(self.annotations) + 1, "image_id": number, "category_id": category}
            self.annotations.append({**links, "bbox": box, "area": box[2] * box[3], "iscrowd": 0})

    def text(self) -> str:
        categories = [{"id": number, "name": name} for name, number in self.categories.items()]
        return json.dumps({**vars(self), "categories": categories})


def part_of(patient_key: str) -> Part:
    """By the patient's random key, so that nobody changes sides as the clinic grows."""
    return "test" if int(patient_key, 16) % HELD_OUT_ONE_IN == 0 else "train"


def dataset_zip(clinic: Clinic) -> Iterator[bytes]:
    """The zip in pieces, made as they are asked for. It holds no names and no camera metadata."""
    reviewed = clinic.visits_at("reviewed")
    if not reviewed:
        raise CuspidError("No visit has been reviewed. Sign one off, then export again.")
    return _pieces(side_by_side(lambda visit: _images(clinic, visit), reviewed))


class _Spool(io.RawIOBase):
    """Cannot seek, so zipfile never goes back to bytes that have been sent."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces)


def _pieces(images_by_visit: Iterator[list[_Image]]) -> Iterator[bytes]:
    spool, parts = _Spool(), defaultdict[Part, _Coco](_Coco)
    with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for images in images_by_visit:
            for image in images:
                part = part_of(image.patient)
                archive.writestr(f"{part}/{image.name}", image.content)
                parts[part].add(image)
            yield spool.drain()
        for part, coco in parts.items():
            archive.writestr(f"{part}/annotations.json", coco.text())
    yield spool.drain()


def _images(clinic: Clinic, visit: int) -> list[_Image]:
    try:
        view = clinic.visit(visit)
    except NotFound:  # deleted while the export ran
        return []
    images, chart, patient = [], view.chart, view.visit.patient.key
    for stored, record, notes in zip(view.photos, chart.record.photos, chart.outlines, strict=True):
        if record.status != "ok" or not any(note.word for note in notes):
            continue
        path = clinic.store.vault.original(view.visit.place(stored.sha256))
        frame = Frame(load_photo(path, _LONGEST_SIDE), record)
        height, width = frame.pixels.shape[:2]
        scale = width / frame.width
        labels = []
        for tooth, note in zip(record.teeth, notes, strict=True):
            x0, y0, x1, y1 = (round(value * scale, 1) for value in frame.place(tooth.box))
            is_filled = note.word is not None and note.word.mark == "filled"
            label = tooth_label(tooth.fdi, _grade(note.word, tooth, record), is_filled)
            labels.append((label, [x0, y0, round(x1 - x0, 1), round(y1 - y0, 1)]))
        name, content = f"{patient[:12]}-{stored.id}.jpg", jpeg(frame.pixels)
        images.append(_Image(name, patient, content, width, height, labels))
    return images


def _grade(word: Word | None, tooth: ToothRecord, photo: PhotoRecord) -> int | None:
    """Only a clinician's grade is a label, and decay only in a view that can show it."""
    if word is None or word.mark in ("missing", "absent"):
        return None
    if isinstance(word.mark, str) or word.mark == 0:
        return 0
    return word.mark if tooth.fdi is None or grade_shows(tooth.fdi, photo.view) else None
