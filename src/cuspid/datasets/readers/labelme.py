"""LabelMe: a JSON file for each photo, with shapes and flags."""

import math
from pathlib import Path, PureWindowsPath

from pydantic import Field

from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.names import listed, part_of_path
from cuspid.datasets.readers.source import (
    Annotation,
    Reading,
    Side,
    Source,
    make_shape,
    parse_json,
)


class _Region(Annotation):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None


class _File(Annotation):
    shapes: list[_Region]
    flags: dict[str, bool] | None = None
    photo: str = Field(alias="imagePath")
    width: Side = Field(alias="imageWidth")
    height: Side = Field(alias="imageHeight")


def read_labelme(source: Source) -> Reading | None:
    samples: list[Sample] = []
    missing: list[str] = []
    empty: list[str] = []
    for path in source.files(".json"):
        if not (file := parse_json(path, _File, "LabelMe", "shapes", "imagePath")):
            continue
        if not (photo := _photo(path, file, source)):
            missing.append(path.name)
            continue
        shapes = [_shape(region, file) for region in file.shapes]
        empty += [path.name] * shapes.count(None)
        labels = tuple(
            name for name, ticked in (file.flags or {}).items() if ticked and name.strip()
        )
        part = part_of_path(photo, source.root)
        samples.append(Sample(photo, labels, tuple(filter(None, shapes)), split=part))
    if not samples and not missing:
        return None
    notes = [
        *listed("Left out, annotations whose photo was not found", missing),
        *listed("Left out, points, lines and shapes with no area", empty),
        *source.unused(samples, "with no annotation file"),
    ]
    return Reading("LabelMe annotations", samples, notes)


def _photo(path: Path, file: _File, source: Source) -> Path | None:
    """Renaming a photo along with its JSON file leaves the old name inside, so try that first."""
    namesake = source.locate(path.stem + PureWindowsPath(file.photo).suffix, path.parent)
    if namesake and namesake.parent == path.parent:
        return namesake
    return source.locate(file.photo, path.parent) or namesake


def _shape(region: _Region, file: _File) -> Shape | None:
    points = region.points
    if region.shape_type in ("point", "points", "line", "linestrip"):
        return None
    if region.shape_type == "circle" and len(points) == 2:
        (x, y), radius = points[0], math.dist(*points)
        points = [(x - radius, y - radius), (x + radius, y + radius)]
    return make_shape(region.label, points, file.width, file.height)
