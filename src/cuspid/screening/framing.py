"""From a whole photo to the upright picture of a mouth that the models are shown."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cuspid.bundle import Bundle
from cuspid.photos import Photo, Pixels, crop
from cuspid.screening import quality
from cuspid.screening.boxes import Boxes
from cuspid.screening.conditions import Picture
from cuspid.screening.layout import Glance, around_mouth, turned_boxes, upright

NO_MOUTH = "No mouth is in this picture. Photograph the teeth from close by, with the lips apart."
NO_COLOUR = (
    "This looks like an X-ray, or has no colour. Only colour photos of a mouth are screened."
)

DETAIL = 1000
"""Pixels kept along a photo's longer side: enough to cut each tooth at the grader's own size."""
_WHOLE = (0.0, 0.0, 1.0, 1.0)
_MOST_ZOOMS = 2
_MOUTH_FROM = 0.5
_CROP_IS_MOUTH_FROM = 0.8  # higher, since the crop was chosen for looking like one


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
    """Upright too, and as dark as the photo was."""

    @property
    def is_cropped(self) -> bool:
        return self.region != _WHOLE

    def in_photo(self, boxes: Boxes) -> Boxes:
        """Boxes in fractions of the picture, as fractions of the photo."""
        return _within(self.region, turned_boxes(boxes, -self.turn))

    def in_picture(self, boxes: Boxes) -> Boxes:
        """The reverse of `in_photo`."""
        size = np.tile(np.subtract(self.region[2:], self.region[:2]), 2)
        return turned_boxes((boxes - self.region[:2] * 2) / size, self.turn)


def frame_mouth(layout: Bundle, photo: Photo, decode: Callable[[int], Photo]) -> Framed:
    """Close in on a distant mouth, for which `decode` gives the photo with a longer side."""
    region: tuple[float, ...] = _WHOLE
    small = quality.thumbnail(photo.pixels)
    if quality.is_colourless(small):
        raise NotAMouth(NO_COLOUR if small.std((0, 1)).max() > 3 else NO_MOUTH)
    glance = Glance.at(layout, quality.brightened(photo.pixels, small))
    for _ in range(_MOST_ZOOMS):
        teeth = glance.teeth_box()
        if glance.scene["close"] >= _MOUTH_FROM or teeth is None:
            break
        closer = around_mouth(teeth, *glance.picture.pixels.shape[1::-1])
        if closer == _WHOLE:
            break
        region = tuple(_within(region, np.array([closer]))[0].tolist())
        wanted = DETAIL / max(region[2] - region[0], region[3] - region[1])
        if max(photo.pixels.shape) < min(0.7 * wanted, max(photo.width, photo.height)):
            photo = decode(round(0.7 * wanted))
        pixels = np.ascontiguousarray(crop(photo.pixels, region))
        small = quality.thumbnail(pixels)
        glance = Glance.at(layout, quality.brightened(pixels, small))
    if 1 - glance.scene["not_a_mouth"] < (_MOUTH_FROM if region == _WHOLE else _CROP_IS_MOUTH_FROM):
        raise NotAMouth(NO_MOUTH)
    turn, glance = upright(layout, glance)
    return Framed(glance.picture, region, turn, np.ascontiguousarray(np.rot90(small, turn)))


def _within(region: tuple[float, ...], boxes: Boxes) -> Boxes:
    return np.asarray(region[:2] * 2 + boxes * np.tile(np.subtract(region[2:], region[:2]), 2))
