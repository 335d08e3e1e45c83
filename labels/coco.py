"""Write samples as a COCO set that refers to the photos where they lie."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cuspid.datasets.dataset import Sample, Shape
from cuspid.files import write_atomically
from cuspid.photos import load_photo


def write_coco(samples: Sequence[Sample], out: Path) -> None:
    """One file for each part: train.json, valid.json, test.json."""
    classes = sorted({shape.label for sample in samples for shape in sample.shapes})
    categories = [{"id": number, "name": name} for number, name in enumerate(classes)]
    for part in {sample.split for sample in samples}:
        images, regions = [], []
        for number, sample in enumerate(s for s in samples if s.split == part):
            photo = load_photo(sample.path, 64)
            width, height = photo.width, photo.height
            size = {"width": width, "height": height}
            name = sample.path.as_posix()
            images.append({"id": number, "file_name": name, "patient": sample.patient, **size})
            for shape in sample.shapes:
                ids = {"image_id": number, "category_id": classes.index(shape.label)}
                regions.append({"id": len(regions), **ids, **_in_pixels(shape, width, height)})
        coco = {"images": images, "annotations": regions, "categories": categories}
        write_atomically(out / f"{part}.json", json.dumps(coco))


def _in_pixels(shape: Shape, width: int, height: int) -> dict[str, Any]:
    x0, y0, x1, y1 = shape.box
    outline = [round(pixel, 2) for x, y in shape.polygon for pixel in (x * width, y * height)]
    return {
        "bbox": [x0 * width, y0 * height, (x1 - x0) * width, (y1 - y0) * height],
        "segmentation": [outline] if outline else [],
    }
