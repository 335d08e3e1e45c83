"""A photo as a report shows it: upright, and cut to the mouth, so that no face is printed."""

import numpy as np

from cuspid.photos import Box, Photo, Pixels, crop
from cuspid.screening.records import PhotoRecord


class Frame:
    """Lengths are in pixels of the full-size photo, however much `pixels` is reduced."""

    def __init__(self, photo: Photo, record: PhotoRecord) -> None:
        self._window = x0, y0, x1, y1 = record.mouth or (0, 0, photo.width, photo.height)
        self._turn = record.turn % 4
        self.width, self.height = (y1 - y0, x1 - x0) if self._turn % 2 else (x1 - x0, y1 - y0)
        mouth = _part(photo.pixels, self._window, photo.width, photo.height)
        self.pixels = np.ascontiguousarray(np.rot90(mouth, self._turn))

    def place(self, box: Box) -> Box:
        """Where a box of the photo lies in the frame."""
        left, top, right, bottom = self._window
        width, height = right - left, bottom - top
        x0, y0, x1, y1 = box[0] - left, box[1] - top, box[2] - left, box[3] - top
        for _ in range(self._turn):
            x0, y0, x1, y1 = y0, width - x1, y1, width - x0
            width, height = height, width
        return x0, y0, x1, y1

    def part(self, box: Box) -> Pixels:
        return _part(self.pixels, box, self.width, self.height)


def _part(pixels: Pixels, box: Box, width: int, height: int) -> Pixels:
    return crop(pixels, (box[0] / width, box[1] / height, box[2] / width, box[3] / height))
