"""The layout of a labelled photo: its view, its numbered teeth and which way up it is.

The view is a label of the photo, or of a box of any size drawn on it: one of the six views,
`mouth` for a mouth in some unstated view, or `not_a_mouth`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.dataset import Sample
from cuspid.datasets.grades import labelled_teeth
from cuspid.dental.notation import ALL_TEETH, mirrored
from cuspid.dental.terms import OCCLUSAL_VIEWS, VIEWS, View
from cuspid.screening.alignment import Floats
from cuspid.screening.numbering import PLACES

UNNUMBERED = -1
STRAY = len(ALL_TEETH)
MIRRORED = np.array([*(ALL_TEETH.index(mirrored(fdi)) for fdi in ALL_TEETH), STRAY, UNNUMBERED])
"""Each class of tooth as a mirror shows it."""
_FEWEST_TO_ORIENT = 4


@dataclass(frozen=True)
class Layout:
    is_mouth: bool
    view: View | None
    boxes: Floats
    classes: NDArray[np.int64]
    """Of each box: an index into `ALL_TEETH`, as if there were no mirror; STRAY; or UNNUMBERED."""
    rightward: Floats | None
    """The direction in the photo, in fractions, that points right once it is upright."""

    @property
    def turn(self) -> int:
        return 0 if self.rightward is None else quarter_turns(self.rightward)


def quarter_turns(rightward: Floats) -> int:
    """Anticlockwise, to bring this direction nearest to pointing right."""
    return int(np.rint(np.arctan2(rightward[1], rightward[0]) / (np.pi / 2))) % 4


def layout_of(sample: Sample) -> Layout:
    """Numbers tell which way up a photo is, and whether it is mirrored. Without, it is upright."""
    names = {name.casefold() for name in (*sample.labels, *(s.label for s in sample.shapes))}
    view = next((view for view in VIEWS if view in names), None)
    teeth = labelled_teeth(sample)
    strays = [shape.box for shape in sample.shapes if shape.label.casefold() == "stray"]
    boxes = np.array([*(tooth.box for tooth in teeth), *strays]).reshape(-1, 4)
    classes = np.array(
        [ALL_TEETH.index(t.fdi) if t.fdi else UNNUMBERED for t in teeth] + [STRAY] * len(strays),
        np.int64,
    )
    rightward = None if view in (None, "other") else np.array([1.0, 0.0])
    numbered = [index for index, tooth in enumerate(teeth) if tooth.fdi]
    if len(numbered) >= _FEWEST_TO_ORIENT:
        arch, slot, _ = np.array([PLACES[ALL_TEETH[classes[index]]] for index in numbered]).T
        centres = (boxes[numbered, :2] + boxes[numbered, 2:]) / 2
        rightward, reversed_ = _orientation(centres, arch, slot - 7.5, view)
        classes = MIRRORED[classes] if reversed_ else classes
    return Layout("not_a_mouth" not in names, view, boxes, classes, rightward)


def _orientation(
    centres: Floats, arch: Floats, slot: Floats, view: View | None
) -> tuple[Floats, bool]:
    """Upright, the lower arch is below the upper; in an occlusal view the lips face outwards."""
    terms = [np.ones_like(slot), slot]
    if view in OCCLUSAL_VIEWS:
        terms.append(slot**2 * (1 if view == "upper" else -1))
    elif np.ptp(arch):
        terms.append(arch)
    _, leftward, *downward = np.linalg.lstsq(np.stack(terms, 1), centres)[0]
    # The patient's left is the picture's right, unless that would stand the mouth on its head.
    reversed_ = bool(downward and np.linalg.det([leftward, downward[0]]) < 0)
    return (-leftward if reversed_ else leftward), reversed_
