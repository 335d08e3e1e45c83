"""Put the grades of grades.csv on the teeth of teeth/ and patients/."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sources import Row, box_of, mouths, rows_by_photo

from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.grades import LESION_GRADES, Box, LabelledTooth, labelled_teeth, tooth_label
from cuspid.screening.boxes import match_boxes

KINDS = ("front", "back", "restored")
CANINE = 3


def graded(data: Path, kind: str | None = None) -> Iterator[Sample]:
    """Each photo with its teeth and lesions. With a `kind`, the other teeth are ungraded."""
    grades, positions = rows_by_photo("grades.csv", data), rows_by_photo("positions.csv", data)
    for sample in mouths(data):
        rows = grades[sample.path]
        teeth = labelled_teeth(sample if sample.patient else _with_stumps(sample, rows))
        matched = _row_of_each(teeth, rows)
        outlines = {shape.box: shape.polygon for shape in sample.shapes if shape.label == "Tooth"}
        placed = _row_of_each(teeth, positions[sample.path])
        shapes = [shape for shape in sample.shapes if shape.label.casefold() in LESION_GRADES]
        for tooth, row, place in zip(teeth, matched, placed, strict=True):
            wanted = kind is None or kind in _kinds(tooth, {**row, **place})
            grade = _grade(tooth, row) if wanted else None
            label = tooth_label(tooth.fdi, grade, bool(row.get("restoration")))
            shapes.append(Shape(label, tooth.box, outlines.get(tooth.box, ())))
        yield replace(sample, shapes=tuple(shapes))


def lone_restorations(data: Path) -> Iterator[Sample]:
    """Restored teeth in the sources that have no outlines. Their other teeth are not boxed."""
    for path, rows in rows_by_photo("grades.csv", data).items():
        if path.relative_to(data).parts[0] not in ("teeth", "patients"):
            label = tooth_label(None, 0, restored=True)
            yield Sample(path, shapes=tuple(Shape(label, _box(row)) for row in rows), split="train")


def _with_stumps(sample: Sample, rows: Sequence[Row]) -> Sample:
    """teeth/ leaves most stumps and metal crowns out, so a row that fits no tooth adds one."""
    matched = _row_of_each(labelled_teeth(sample), rows)
    added = (Shape("tooth", _box(row)) for row in rows if row not in matched)
    return replace(sample, shapes=(*sample.shapes, *added))


def _box(row: Row) -> Box:
    return box_of([row["x0"], row["y0"], row["x1"], row["y1"]])


def _row_of_each(teeth: Sequence[LabelledTooth], rows: Sequence[Row]) -> list[Row]:
    """The row that speaks of each tooth, or an empty one."""
    found: list[Row] = [{} for _ in teeth]
    if teeth and rows:
        stated, drawn = np.array([_box(row) for row in rows]), np.array([t.box for t in teeth])
        for row, tooth in zip(rows, match_boxes(stated, drawn), strict=True):
            if tooth >= 0:
                found[tooth] = row
    return found


def _grade(tooth: LabelledTooth, row: Row) -> int | None:
    if not row:
        return tooth.grade
    return int(row["grade"]) if row["grade"] else None


def _kinds(tooth: LabelledTooth, row: Row) -> set[str]:
    position = row.get("position", "")
    if tooth.fdi:
        position = "back" if tooth.fdi % 10 > CANINE else "front"
    return {position, "restored"} if row.get("restoration") else {position}
