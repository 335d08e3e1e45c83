"""Running the layout model: is this a mouth, where and which way up, and which tooth is which."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

import cv2
import numpy as np

from cuspid.bundle import Bundle
from cuspid.dental.notation import ALL_TEETH
from cuspid.dental.terms import VIEWS, View
from cuspid.photos import Box, Pixels
from cuspid.screening.alignment import Floats
from cuspid.screening.boxes import Boxes
from cuspid.screening.conditions import Picture

Scene = Literal["close", "far", "not_a_mouth"]
SCENES: tuple[Scene, ...] = get_args(Scene)
LABELS = (*map(str, ALL_TEETH), "stray")
"""The model's classes of tooth. A stray one is no part of the arch in view."""

MOUTH_MARGIN = 0.3
"""What a crop keeps on each side of the teeth, as a share of their span: lips and gums."""
_TOOTHY = 0.3  # a patch with this share of teeth belongs to the mouth
_TURN_PRIOR = (1, 0, 0, 0)  # log odds: most photos are upright
_SURE_OF_TURN = 0.85
_LEAST_RESEMBLANCE = 0.002


@dataclass(frozen=True)
class Glance:
    """What the model says of a picture before its teeth are found."""

    picture: Picture
    scene: dict[Scene, float]
    turns: Floats
    """The probability that 0 to 3 quarter turns anticlockwise put it upright."""
    toothy: Floats
    """The share of each patch that is teeth."""

    @classmethod
    def at(cls, layout: Bundle, pixels: Pixels) -> Self:
        picture = Picture(pixels)
        said = layout.run(**picture.inputs(layout), boxes=np.zeros((1, 1, 4), np.float32))
        scene = dict(zip(SCENES, said["scene"][0].tolist(), strict=True))
        return cls(picture, scene, said["turn"][0], said["toothy"][0])

    def teeth_box(self) -> Box | None:
        """Around the strongest patch of teeth and what adjoins it."""
        peak = self.toothy.max()
        if peak < _TOOTHY / 2 and self.scene["far"] < 0.5:
            return None
        toothy = (self.toothy >= min(_TOOTHY, peak / 2)).astype(np.uint8)
        _, regions = cv2.connectedComponents(cv2.dilate(toothy, np.ones((3, 3), np.uint8)))
        rows, columns = np.nonzero(toothy * (regions == regions.flat[self.toothy.argmax()]))
        corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        return tuple((corners / (self.toothy.shape[::-1] * 2)).tolist())


def span_of(boxes: Boxes) -> Box:
    """The one box that holds them all."""
    return (*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())


def around_mouth(teeth: Box, width: int, height: int) -> Box:
    """The crop for teeth that lie in this box of a picture; both in fractions."""
    size = np.array([width, height])
    low, high = np.multiply(teeth[:2], size), np.multiply(teeth[2:], size)
    span = high - low
    half = np.maximum(span / 2 + MOUTH_MARGIN * span, 0.55 * span.max())
    corners = np.stack([(low + high) / 2 - half, (low + high) / 2 + half]) / size
    return tuple(corners.clip(0, 1).ravel().tolist())


def upright(layout: Bundle, glance: Glance) -> tuple[int, float, Glance]:
    """The quarter turns that put a mouth upright, their log odds, and a glance at it so turned.

    A turn is taken only after a look at the turned picture, whose opinion is added to the first.
    """
    tried, belief = {0: glance}, np.log(glance.turns + 1e-3) + _TURN_PRIOR
    while True:
        chances = np.exp(belief) / np.exp(belief).sum()
        best, second = np.argsort(-chances)[:2].tolist()
        if best in tried and (chances[best] >= _SURE_OF_TURN or second in tried):
            return best, float(belief[best] - belief[(best + 2) % 4]), tried[best]
        turn = second if best in tried else best
        tried[turn] = Glance.at(layout, np.ascontiguousarray(np.rot90(glance.picture.pixels, turn)))
        belief += np.roll(np.log(tried[turn].turns + 1e-3), turn)


def turned_boxes(boxes: Boxes, turns: int) -> Boxes:
    """Boxes, in fractions, after their picture is turned anticlockwise by quarters."""
    for _ in range(turns % 4):
        boxes = np.stack([boxes[:, 1], 1 - boxes[:, 2], boxes[:, 3], 1 - boxes[:, 0]], axis=1)
    return boxes


@dataclass(frozen=True)
class Reading:
    """What the model says of a picture once its teeth are found."""

    views: dict[View, float]
    resembles: list[dict[int, float]]
    upright_odds: float
    """The log odds, by its teeth, that the picture is not upside down."""


def read_teeth(layout: Bundle, picture: Picture, boxes: Boxes) -> Reading:
    if not len(boxes):
        return Reading({view: float(view == "other") for view in VIEWS}, [], 0)
    said = layout.run(**picture.inputs(layout), boxes=boxes[None].astype(np.float32))
    resembles = [
        {fdi: round(p, 3) for fdi, p in zip(ALL_TEETH, row, strict=True) if p >= _LEAST_RESEMBLANCE}
        or {ALL_TEETH[int(np.argmax(row))]: _LEAST_RESEMBLANCE}
        for row in said["teeth"][0, :, :-1].tolist()
    ]
    right_way, inverted = np.log(said["inverted"][0] + 1e-3).tolist()
    views = dict(zip(VIEWS, said["view"][0].tolist(), strict=True))
    return Reading(views, resembles, right_way - inverted)
