"""One patient's photos and grades to their crops."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from cuspid.datasets.crops import Candidate, Choice, choose, numbered_by_hand, numbered_by_model
from cuspid.datasets.grades import LabelledTooth
from cuspid.dental.terms import Occlusal
from cuspid.files import real
from cuspid.photos import Pixels, crop, load_photo
from cuspid.reports.contact_sheets import OVERVIEW, Crop, LeftOut, NumberedPhoto, Outline
from cuspid.reports.pictures import inline_picture
from cuspid.screening.discovery import PatientFolder, printable
from cuspid.screening.examine import examine
from cuspid.screening.models import Models
from cuspid.screening.reconcile import reconcile
from cuspid.screening.records import PhotoRecord

MARGIN = 0.1
"""As the paper recipes expect, so that `screen` later cuts teeth as the model saw them."""
FULL_DETAIL = 4000
JPEG_QUALITY = 95


@dataclass
class Cuttings:
    patient: str
    crops: list[Crop] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    photos: list[NumberedPhoto] = field(default_factory=list)


@dataclass(frozen=True)
class Cutter:
    out: Path
    models: Models
    occlusal: Occlusal | None
    annotated: Mapping[Path, Sequence[LabelledTooth]] | None
    """By resolved path. When given, no number comes from a model."""
    all_views: bool
    doubtful: Set[Path]
    """Photos that are filed under two patients, and so cannot be given either's grades."""

    def cut(self, folder: PatientFolder, grades: Mapping[int, int], serial: int) -> Cuttings:
        """`serial` tells this patient's files from those of another with a similar id."""
        own = [path for path in folder.photos if path not in self.doubtful]
        records = reconcile(
            [examine(p, self.models, self.occlusal, printable(p.name)) for p in own]
        )
        stem = f"{serial:04}-" + re.sub(r"[\W_]+", "-", folder.id)[-40:].strip("-")
        result = Cuttings(folder.id)
        result.left_out += [
            LeftOut(folder.id, None, printable(path.name), "also filed under another patient")
            for path in folder.photos
            if path in self.doubtful
        ]
        for index, (path, record) in enumerate(zip(own, records, strict=True)):
            choices = [choose(c, grades, self.all_views) for c in self._teeth(index, path, record)]
            if not choices:
                result.left_out.append(
                    LeftOut(folder.id, None, record.path, self._why_none(record))
                )
                continue
            pixels = load_photo(path, FULL_DETAIL).pixels
            result.photos.append(_overview(pixels, record, choices))
            for choice in choices:
                tooth, view = choice.candidate, record.view or "other"
                if choice.reason or choice.grade is None or tooth.fdi is None:
                    reason = choice.reason or ""
                    result.left_out.append(LeftOut(folder.id, tooth.fdi, record.path, reason))
                    continue
                name = f"crops/{choice.grade}/{stem}_{tooth.fdi}_{view}_{index + 1}.jpg"
                _save(np.rot90(crop(pixels, tooth.box, MARGIN), record.turn), self.out / name)
                result.crops.append(
                    Crop(name, choice.grade, folder.id, tooth.fdi, view, record.path)
                )
        uncropped = sorted(grades.keys() - {each.tooth for each in result.crops})
        reason = "graded in the sheet, but has no crop"
        result.left_out += [LeftOut(folder.id, fdi, "", reason) for fdi in uncropped]
        return result

    def _teeth(self, index: int, path: Path, record: PhotoRecord) -> Iterator[Candidate]:
        if self.annotated is None:
            yield from numbered_by_model(index, record)
        elif record.status != "unreadable":
            yield from numbered_by_hand(index, record, self.annotated.get(real(path), ()))

    def _why_none(self, record: PhotoRecord) -> str:
        if self.annotated is not None and record.status != "unreadable":
            return "the annotations have no teeth for the photo"
        if record.status == "ok":
            return "no tooth was found in the photo"
        return f"the photo is not usable: {record.reason}"


def _save(pixels: Pixels, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=JPEG_QUALITY, subsampling=0)


def _overview(pixels: Pixels, record: PhotoRecord, choices: Sequence[Choice]) -> NumberedPhoto:
    return NumberedPhoto(
        caption=" ".join([f"{record.path}: {record.view or 'other'} view.", *record.notes]),
        picture=inline_picture(pixels, OVERVIEW),
        aspect=pixels.shape[1] / pixels.shape[0],
        outlines=[
            Outline(
                choice.candidate.box,
                f"{choice.candidate.fdi or '?'}" + (f":{choice.grade}" if choice.grade else ""),
                cropped=choice.reason is None,
            )
            for choice in choices
        ],
    )
