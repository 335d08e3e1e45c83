"""Geometry of boxes held as rows of x0, y0, x1, y1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating[Any]]


def areas(boxes: Boxes) -> Boxes:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1))


def intersections(first: Boxes, second: Boxes) -> Boxes:
    """The area that each of `first` (rows) shares with each of `second` (columns)."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.asarray((high - low).clip(0).prod(-1))


def overlaps(first: Boxes, second: Boxes) -> Boxes:
    """Intersection over union of each of `first` with each of `second`."""
    shared = intersections(first, second)
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared).clip(1e-12))


def match_boxes(found: Boxes, true: Boxes, least_overlap: float = 0.5) -> NDArray[np.int64]:
    """For each found box, best first, the index of the true box that it takes, or -1."""
    matches = np.full(len(found), -1)
    if len(true):
        free = overlaps(found, true)
        for index, row in enumerate(free):
            if row.max() >= least_overlap:
                matches[index] = row.argmax()
                free[:, matches[index]] = -1
    return matches
