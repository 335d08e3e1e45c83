"""Teeth, with their numbers and caries grades, from the shapes drawn on a photo.

A shape is a tooth when its label is `tooth`, an FDI number, a grade, or several of these:
`tooth 36 grade 2`, `36`, `grade 2`, `T36_G2`. `ungraded` in the place of a grade says that it is
unknown. A tooth that states neither takes its grade from the lesions drawn on it. `restored` at
the end marks a filling, a crown or a bracket.
"""

import re
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.dataset import Dataset, Sample, Shape
from cuspid.dental.notation import parse_tooth

Box = tuple[float, float, float, float]

LESION_GRADES = {"caries": 1, "cavity": 2, "root stump": 3}
_TOOTH_LABEL = re.compile(
    r"(?=.)(?:tooth|teeth|fdi|t(?= ?\d))? ?(?P<fdi>\d\.?\d)? ?"
    r"(?:(?:grade|g) ?(?P<grade>[0-3])|(?P<ungraded>ungraded))?(?P<restored> restored)?"
)


@dataclass(frozen=True, slots=True)
class LabelledTooth:
    box: Box
    fdi: int | None
    grade: int | None
    outline: NDArray[np.float64] = field(compare=False, repr=False)
    """Its polygon, or the corners of its box."""
    lesions: tuple[tuple[int, NDArray[np.float64]], ...] = field(compare=False, repr=False)
    """The grade and outline of each lesion whose centre lies on it."""
    restored: bool = False


def tooth_label(fdi: int | None, grade: int | None, restored: bool = False) -> str:
    """The label to export a tooth under."""
    number = "" if fdi is None else f" {fdi}"
    state = "ungraded" if grade is None else f"grade {grade}"
    return f"tooth{number} {state}" + " restored" * restored


def labelled_teeth(sample: Sample) -> list[LabelledTooth]:
    """Every tooth of a photo. One that states no grade and has no lesion on it is grade 0."""
    lesions = [
        (grade, outline := _outline(shape), outline.mean(axis=0).tolist())
        for shape in sample.shapes
        if (grade := LESION_GRADES.get(_plain(shape.label)))
    ]
    teeth = []
    for shape in sample.shapes:
        if not (label := _TOOTH_LABEL.fullmatch(_plain(shape.label))):
            continue
        outline = _outline(shape)
        edge = outline.astype(np.float32)
        own = tuple((g, o) for g, o, at in lesions if cv2.pointPolygonTest(edge, at, False) >= 0)
        grade = int(label["grade"]) if label["grade"] else None
        if grade is None and not label["ungraded"]:
            grade = max((lesion_grade for lesion_grade, _ in own), default=0)
        fdi = parse_tooth((label["fdi"] or "").replace(".", ""))
        teeth.append(LabelledTooth(shape.box, fdi, grade, outline, own, bool(label["restored"])))
    return teeth


def grade_teeth(sample: Sample) -> list[tuple[Box, int]]:
    """The box and grade of each tooth whose grade is known."""
    return [(tooth.box, tooth.grade) for tooth in labelled_teeth(sample) if tooth.grade is not None]


def has_grades(dataset: Dataset) -> bool:
    """Whether the labels speak of decay at all. If not, grade 0 would only mean "not drawn"."""
    return any(
        name in LESION_GRADES or ((label := _TOOTH_LABEL.fullmatch(name)) and label["grade"])
        for name in map(_plain, dataset.classes)
    )


def _plain(label: str) -> str:
    return re.sub(r"[\s_:#-]+", " ", label).strip().casefold()


def _outline(shape: Shape) -> NDArray[np.float64]:
    x0, y0, x1, y1 = shape.box
    return np.array(shape.polygon or ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), float)
