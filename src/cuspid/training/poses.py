"""Posed copies of a labelled photo, encoded once: what the layout head trains on."""

import zlib
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.datasets import Sample
from cuspid.datasets.layouts import MIRRORED, Layout, layout_of
from cuspid.dental.terms import View
from cuspid.photos import Pixels, load_photo
from cuspid.screening.alignment import Floats
from cuspid.screening.boxes import Boxes, areas
from cuspid.screening.layout import Scene, around_mouth, span_of
from cuspid.training.augment import degrade, moved, placement, random_pose, relight, warp
from cuspid.training.tokens import cached_encoding

FAR_BELOW = 0.42
"""A mouth is far when its teeth span less than this of the picture, both ways."""
_DETAIL = 500
_FEWEST_IN_A_SMILE = 6
_OTHER_SIDE: dict[View | None, View] = {"left": "right", "right": "left"}


@dataclass(frozen=True)
class Pose:
    tokens: NDArray[np.float16]
    layout: Layout
    scene: Scene


def poses_of(sample: Sample, count: int, size: tuple[int, int]) -> list[Pose]:
    """The first is upright and framed as screening would frame it; the others are random."""
    pixels, layout = load_photo(sample.path, _DETAIL).pixels, layout_of(sample)
    poses = []
    for index in range(count):
        # Seeded by the picture, so that its tokens are found in the cache whatever else changes.
        random = np.random.default_rng([zlib.crc32(pixels[::8, ::8].tobytes()), index])
        matrix = _choose_placement(pixels, layout, index, random)
        border = cv2.BORDER_REPLICATE if random.random() < 0.5 else cv2.BORDER_CONSTANT
        picture = warp(pixels, matrix, size, border)
        if index:
            picture = degrade(relight(picture, random, 1.3), random)
            picture = _spoiled(picture, random) if random.random() < 0.08 else picture
        posed = placed(layout, matrix)
        scene: Scene = "far" if _is_far(posed) else "close" if posed.is_mouth else "not_a_mouth"
        poses.append(Pose(cached_encoding(picture)["tokens"][0], posed, scene))
    return poses


def moved_boxes(boxes: Boxes, matrix: Floats) -> Floats:
    """Each box is taken for the ellipse in it, so that a tilt does not make it grow."""
    centres = moved((boxes[:, :2] + boxes[:, 2:]) / 2, matrix)
    radii = np.sqrt(((boxes[:, 2:] - boxes[:, :2]) / 2) ** 2 @ (matrix[:, :2] ** 2).T)
    return np.hstack([centres - radii, centres + radii])


def mirror_image(layout: Layout) -> Layout:
    """The labels of a layout that has been mirrored."""
    view = _OTHER_SIDE.get(layout.view, layout.view)
    return replace(layout, view=view, classes=MIRRORED[layout.classes])


def placed(layout: Layout, matrix: Floats) -> Layout:
    """The layout of a warped photo, without the teeth that left it."""
    boxes = moved_boxes(layout.boxes, matrix)
    inside = areas(boxes.clip(0, 1)) > 0.4 * areas(boxes)
    handedness = np.sign(np.linalg.det(matrix[:, :2]))
    rightward = None if layout.rightward is None else handedness * matrix[:, :2] @ layout.rightward
    layout = replace(
        layout, boxes=boxes[inside].clip(0, 1), classes=layout.classes[inside], rightward=rightward
    )
    return mirror_image(layout) if handedness < 0 else layout


def _spoiled(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Badly blurred or burnt out: such a mouth must be retaken, but is still a mouth."""
    if random.random() < 0.65:
        return np.asarray(cv2.GaussianBlur(picture, (0, 0), random.uniform(1.5, 5)), np.uint8)
    return np.asarray(cv2.convertScaleAbs(picture, alpha=random.uniform(1.5, 3)), np.uint8)


def _is_far(layout: Layout) -> bool:
    if len(layout.boxes) < _FEWEST_IN_A_SMILE:
        return False
    x0, y0, x1, y1 = span_of(layout.boxes)
    return max(x1 - x0, y1 - y0) < FAR_BELOW


def _turning(quarters: int) -> Floats:
    return np.linalg.matrix_power(np.array([[0.0, 1.0], [-1.0, 0.0]]), quarters)


def _choose_placement(
    pixels: Pixels, layout: Layout, index: int, random: np.random.Generator
) -> Floats:
    frame = np.array([0.0, 0.0, 1.0, 1.0])
    has_face, is_smile = False, len(layout.boxes) >= _FEWEST_IN_A_SMILE
    if is_smile:
        mouth = np.array(around_mouth(span_of(layout.boxes), *pixels.shape[1::-1]))
        has_face = (mouth[2:] - mouth[:2]).max() < 0.95
        frame = mouth if has_face and (index or _is_far(layout)) else frame
    centre, extent = (frame[:2] + frame[2:]) / 2, frame[2:] - frame[:2]
    if index == 0:
        return placement(_turning(layout.turn), centre, 1 / extent)

    tilt = random_pose(random, 45 if random.random() < 0.25 else 15, 0.08)
    turns = layout.turn + (random.choice([1, 2, 2, 3]) if index % 2 else 0)
    zoom = np.exp(random.uniform(-0.1, 0.3))
    if (has_face and index == 2) or (random.random() < 0.05 and is_smile):
        zoom = random.uniform(0.15, 0.55)
        shift = random.uniform(-0.25, 0.25, 2) / zoom
    else:
        shift = random.uniform(-0.1, 0.1, 2)
    return placement(_turning(turns) @ tilt, centre + shift * extent, zoom / extent)
