"""From a whole photo to the upright picture of a mouth that the models are shown."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cuspid.bundle import Bundle
from cuspid.photos import Photo, Pixels, crop
from cuspid.screening import quality
from cuspid.screening.boxes import Boxes
from cuspid.screening.conditions import Picture
from cuspid.screening.layout import Glance, Reading, around_mouth, read_teeth, turned_boxes, upright

NO_MOUTH = "No mouth is in this picture. Photograph the teeth from close by, with the lips apart."
NO_COLOUR = (
    "This looks like an X-ray, or has no colour. Only colour photos of a mouth are screened."
)

DETAIL = 1000
"""Pixels kept along a photo's longer side: enough to cut each tooth at the grader's own size."""
_CROP_DETAIL = 700
_WHOLE: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)
_MOST_ZOOMS = 2
_WORTH_CROPPING = 0.9
_THINNEST = 8  # pixels of the thumbnail
_BLANK_BELOW = 1.5  # grey levels
_UPRIGHT_FROM = 1.0  # log odds
_CLOSE_FROM = 0.8
_MOUTH_FROM = 0.7
_CROP_IS_MOUTH_FROM = 0.9  # higher, since the crop was chosen for looking like one


class NotAMouth(Exception):
    """Its text is the reason."""


@dataclass(frozen=True)
class Framed:
    picture: Picture
    """The mouth, upright."""
    region: tuple[float, ...]
    """The part of the photo that it shows, in fractions."""
    turn: int
    thumbnail: Pixels
    """Of the region: not turned, and as dark as the photo was."""
    upright_odds: float = 0.0
    """The log odds of this turn against the opposite one."""
    needs_teeth: bool = False
    """Only the crop looked like a mouth, so it is none unless teeth are found in it."""
    is_far: bool = False
    """The mouth is still small in the picture."""

    @property
    def is_cropped(self) -> bool:
        return self.region != _WHOLE

    def inverted(self) -> "Framed":
        picture = Picture(np.ascontiguousarray(np.rot90(self.picture.pixels, 2)))
        turn = (self.turn + 2) % 4
        return replace(self, picture=picture, turn=turn, upright_odds=-self.upright_odds)

    def in_photo(self, boxes: Boxes) -> Boxes:
        """Boxes in fractions of the picture, as fractions of the photo."""
        return _within(self.region, turned_boxes(boxes, -self.turn))

    def in_picture(self, boxes: Boxes) -> Boxes:
        """The reverse of `in_photo`."""
        size = np.tile(np.subtract(self.region[2:], self.region[:2]), 2)
        return turned_boxes((boxes - self.region[:2] * 2) / size, self.turn)


def frame_mouth(layout: Bundle, photo: Photo, decode: Callable[[int], Photo]) -> Framed:
    """Close in on a distant mouth, for which `decode` gives the photo with a longer side."""
    small = quality.thumbnail(photo.pixels)
    if min(small.shape[:2]) < _THINNEST or small.std((0, 1)).max() < _BLANK_BELOW:
        raise NotAMouth(NO_MOUTH)
    if quality.is_colourless(small):
        raise NotAMouth(NO_COLOUR)
    glance = Glance.at(layout, quality.brightened(photo.pixels, small))
    is_mouth = 1 - glance.scene["not_a_mouth"] >= _MOUTH_FROM
    chosen = (glance, _WHOLE, small) if is_mouth else None

    region = _WHOLE
    for _ in range(_MOST_ZOOMS):
        teeth = glance.teeth_box()
        if glance.scene["close"] >= _CLOSE_FROM or teeth is None:
            break
        closer = around_mouth(teeth, *glance.picture.pixels.shape[1::-1])
        if max(closer[2] - closer[0], closer[3] - closer[1]) > _WORTH_CROPPING:
            break
        region = tuple(_within(region, np.array([closer]))[0].tolist())
        wanted = round(_CROP_DETAIL / max(region[2] - region[0], region[3] - region[1]))
        if max(photo.pixels.shape) < min(wanted, max(photo.width, photo.height)):
            photo = decode(wanted)
        pixels = np.ascontiguousarray(crop(photo.pixels, region))
        small = quality.thumbnail(pixels)
        glance = Glance.at(layout, quality.brightened(pixels, small))
        if 1 - glance.scene["not_a_mouth"] >= _CROP_IS_MOUTH_FROM:
            chosen = glance, region, small
    if chosen is None:
        raise NotAMouth(NO_MOUTH)
    glance, region, small = chosen
    is_far = glance.scene["far"] > glance.scene["close"]
    turn, odds, glance = upright(layout, glance)
    return Framed(
        glance.picture, region, turn, small, odds, needs_teeth=not is_mouth, is_far=is_far
    )


def read_upright(layout: Bundle, framed: Framed, boxes: Boxes) -> tuple[Framed, Boxes, Reading]:
    """Read the teeth, and turn the picture over if they show that it is upside down.

    Every number would be wrong in that case, so if doubt remains, no view is sure.
    """
    reading = read_teeth(layout, framed.picture, boxes)
    if not len(boxes) or min(reading.upright_odds, framed.upright_odds) >= _UPRIGHT_FROM:
        return framed, boxes, reading
    other, other_boxes = framed.inverted(), turned_boxes(boxes, 2)
    other_reading = read_teeth(layout, other.picture, other_boxes)
    odds = framed.upright_odds / 2 + reading.upright_odds - other_reading.upright_odds
    if odds < 0:
        framed, boxes, reading = other, other_boxes, other_reading
    if abs(odds) < _UPRIGHT_FROM:
        reading = replace(reading, views={view: p / 2 for view, p in reading.views.items()})
    return framed, boxes, reading


def _within(region: tuple[float, ...], boxes: Boxes) -> Boxes:
    return np.asarray(region[:2] * 2 + boxes * np.tile(np.subtract(region[2:], region[:2]), 2))
