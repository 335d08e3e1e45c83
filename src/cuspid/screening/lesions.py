"""Outlines of decay, from the grader's map of one tooth's crop."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.photos import Box

Points = NDArray[np.float64]
"""A row of x and y for each corner."""

_SIDE = 112  # to which the map is enlarged, so that an outline is smooth
_SMALLEST = 0.003  # share of the crop


def outline_lesions(
    chances: NDArray[np.float32], threshold: float, box: Box, margin: float
) -> list[Points]:
    """Each region of the map that reaches `threshold`, in the units of the tooth's `box`."""
    enlarged = cv2.resize(chances, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
    regions, _ = cv2.findContours(
        (enlarged >= threshold).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    corner, extent = np.array(box[:2]), np.subtract(box[2:], box[:2])
    in_crop = [
        (cv2.approxPolyDP(region, 0.8, closed=True)[:, 0] + 0.5) / _SIDE
        for region in regions
        if cv2.contourArea(region) >= _SMALLEST * _SIDE**2
    ]
    return [corner + extent * (points * (1 + 2 * margin) - margin) for points in in_crop]
