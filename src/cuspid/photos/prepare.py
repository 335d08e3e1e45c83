"""The one preprocessing. Networks take these bytes, and normalise them inside their graphs."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Height x width x RGB."""
Box = Sequence[float]
"""x0, y0, x1, y1."""


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Stretch to (width, height), without aliasing."""
    result = pixels
    # Averaging by two is many times quicker than by a fraction, so do most of the way like that.
    while result.shape[1] >= 2 * size[0] and result.shape[0] >= 2 * size[1]:
        half_height, half_width = result.shape[0] // 2, result.shape[1] // 2
        even = result[: 2 * half_height, : 2 * half_width]
        halved = cv2.resize(even, (half_width, half_height), interpolation=cv2.INTER_AREA)
        result = np.asarray(halved, np.uint8)
    aliases = result.shape[1] >= 2 * size[0] or result.shape[0] >= 2 * size[1]
    method = cv2.INTER_AREA if aliases else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(result, size, interpolation=method), np.uint8)


def crop(pixels: Pixels, box: Box, margin: float = 0.0) -> Pixels:
    """Cut out a box, given in fractions of the photo, with `margin` of its size on each side.

    What lies outside the photo is black, so the box is always at the centre of its crop.
    """
    height, width = pixels.shape[:2]
    pad_x, pad_y = margin * (box[2] - box[0]), margin * (box[3] - box[1])
    x0 = min(round((box[0] - pad_x) * width), width - 1)
    y0 = min(round((box[1] - pad_y) * height), height - 1)
    x1 = max(round((box[2] + pad_x) * width), x0 + 1, 1)
    y1 = max(round((box[3] + pad_y) * height), y0 + 1, 1)
    inside = pixels[max(y0, 0) : y1, max(x0, 0) : x1]
    outside = (max(-y0, 0), max(y1 - height, 0), max(-x0, 0), max(x1 - width, 0))
    if not any(outside):
        return inside
    return np.asarray(cv2.copyMakeBorder(inside, *outside, cv2.BORDER_CONSTANT), np.uint8)
