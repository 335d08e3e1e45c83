"""COCO: one JSON file for the whole set, or one for each part."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pydantic import AliasChoices, Field, JsonValue

from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.names import listed, part_named, part_of_path
from cuspid.datasets.readers.source import (
    Annotation,
    Reading,
    Side,
    Source,
    make_shape,
    pairs,
    parse_json,
)
from cuspid.errors import CuspidError


class _Image(Annotation):
    id: str
    file_name: str
    width: Side
    height: Side
    patient: str | None = Field(None, validation_alias=AliasChoices("patient", "patient_id"))


class _Region(Annotation):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float] | tuple[()] | None = None
    segmentation: list[list[float]] | dict[str, JsonValue] | None = None


class _Category(Annotation):
    id: str
    name: str


class _File(Annotation):
    images: list[_Image]
    annotations: list[_Region] = Field(default_factory=list)
    categories: list[_Category]


def read_coco(source: Source) -> Reading | None:
    samples: list[Sample] = []
    missing: list[str] = []
    empty: list[str] = []
    found = False
    for path in source.files(".json"):
        if not (coco := parse_json(path, _File, "COCO", "categories", "file_name")):
            continue
        found = True
        shapes = _shapes(path, coco)
        for image in coco.images:
            photo = source.locate(image.file_name, _photo_folder(path, source))
            if photo is None:
                missing.append(image.file_name)
                continue
            empty += [image.file_name] * shapes[image.id].count(None)
            part = part_named(path.stem) or part_of_path(path, source.root)
            part = part or part_of_path(photo, source.root)
            kept = tuple(filter(None, shapes[image.id]))
            samples.append(Sample(photo, shapes=kept, patient=image.patient, split=part))
    notes = [
        *listed("Left out, listed photos that were not found", missing),
        *listed("Left out, shapes with no area", empty),
    ]
    if not found:
        return None
    return Reading(
        "COCO annotations", samples, notes + source.unused(samples, "that are not listed")
    )


def _photo_folder(path: Path, source: Source) -> Path:
    """Where to look first: `instances_val.json` speaks of the photos in a folder such as `val`."""
    part = part_named(path.stem)
    bases = (path.parent, path.parent.parent, path.parent.parent / "images")
    for base in bases:
        if part and base.is_dir() and base.is_relative_to(source.root):
            for folder in sorted(base.iterdir()):
                if folder.is_dir() and part_named(folder.name) == part:
                    return folder
    return path.parent


def _shapes(path: Path, coco: _File) -> dict[str, list[Shape | None]]:
    """By image id. Each file numbers its own categories, so only their names are kept."""
    names = {category.id: category.name for category in coco.categories}
    images = {image.id: image for image in coco.images}
    if len(images) < len(coco.images):
        raise CuspidError(f"{path} gives two images the same id. Export it again.")
    shapes = defaultdict(list)
    for index, region in enumerate(coco.annotations):
        if region.category_id not in names or region.image_id not in images:
            raise CuspidError(
                f"In {path}, annotation {index} has a category or image id that the file does "
                "not list. Export it again."
            )
        shapes[region.image_id].append(
            _shape(region, names[region.category_id], images[region.image_id])
        )
    return shapes


def _shape(region: _Region, label: str, image: _Image) -> Shape | None:
    """The box and, if the outline is in one piece, its polygon."""
    pieces = region.segmentation if isinstance(region.segmentation, list) else []
    points = [point for piece in pieces for point in pairs(piece)]
    if outline := make_shape(label, points, image.width, image.height):
        return outline if len(pieces) == 1 else replace(outline, polygon=())
    x, y, width, height = region.bbox or (0, 0, 0, 0)
    return make_shape(label, [(x, y), (x + width, y + height)], image.width, image.height)
