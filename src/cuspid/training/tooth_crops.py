"""Graded teeth cut from photos at their own resolution, with room around them to augment in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.dataset import Sample
from cuspid.datasets.grades import LabelledTooth, labelled_teeth
from cuspid.networks.grader import MAP_STRIDE
from cuspid.photos import Pixels, crop, load_photo, resize
from cuspid.screening.examine import DETAIL
from cuspid.training.augment import Matrix, mask_of, moved

ROOM = 0.3
"""The share of a tooth's box that is kept on each side of it."""
_IN_PLACE = np.eye(2, 3)


@dataclass(frozen=True)
class ToothCrop:
    pixels: Pixels
    grade: int
    tooth: Matrix | None = None
    """Its outline in fractions of the crop, where the labels outline the lesions too."""
    lesions: tuple[tuple[int, Matrix], ...] = ()
    restored: bool = False

    def maps(self, size: int, placement: Matrix = _IN_PLACE) -> NDArray[np.float32]:
        """Where the tooth, its caries and its cavities lie, in the cells of the grader's maps."""
        drawn = () if self.tooth is None else ((0, self.tooth), *self.lesions)
        placed = [(min(kind, 2), moved(outline, placement) * size) for kind, outline in drawn]
        layers = ([outline for kind, outline in placed if kind == layer] for layer in range(3))
        maps = np.stack([mask_of(outlines, (size, size)) for outlines in layers])
        cells = maps.reshape(3, size // MAP_STRIDE, MAP_STRIDE, -1, MAP_STRIDE).mean((2, 4))
        # A thin fissure fills little of its cell, and marks it all the same.
        return np.asarray((cells * np.array([1, 5, 3])[:, None, None]).clip(max=1), np.float32)


def cut_teeth(
    sample: Sample, grade_of: dict[str, int], side: int, margin: float, room: float
) -> list[ToothCrop]:
    """Each graded tooth with `room` around it. A file that is itself a crop has `margin`."""
    pixels = load_photo(sample.path, DETAIL).pixels
    if not sample.shapes:
        inset = margin / (1 + 2 * margin)
        whole = crop(pixels, (inset, inset, 1 - inset, 1 - inset), room)
        return [ToothCrop(resize(whole, (side, side)), grade_of[name]) for name in sample.labels]
    return [
        _cut(pixels, tooth, tooth.grade, side, room)
        for tooth in labelled_teeth(sample)
        if tooth.grade is not None
    ]


def _cut(pixels: Pixels, tooth: LabelledTooth, grade: int, side: int, room: float) -> ToothCrop:
    picture = resize(crop(pixels, tooth.box, room), (side, side))
    if len(tooth.outline) <= 4 or (grade and not tooth.lesions):
        return ToothCrop(picture, grade, restored=tooth.restored)
    corner, extent = np.array(tooth.box[:2]), np.subtract(tooth.box[2:], tooth.box[:2]).clip(1e-6)

    def placed(outline: Matrix) -> Matrix:
        return np.asarray(((outline - corner) / extent + room) / (1 + 2 * room))

    lesions = tuple((kind, placed(outline)) for kind, outline in tooth.lesions if grade)
    return ToothCrop(picture, grade, placed(tooth.outline), lesions, tooth.restored)
