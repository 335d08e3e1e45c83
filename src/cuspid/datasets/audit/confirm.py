"""Whether two aligned thumbnails are one exposure, detail for detail.

Two photos of one mouth share many keypoints. But lips, glints, instruments and the viewpoint move
between them, so their fine detail disagrees somewhere. That of two copies agrees all over.
"""

from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.audit.align import Affine, inverse, is_plausible
from cuspid.datasets.audit.fingerprint import DARKEST, Floats
from cuspid.photos import Pixels

WINDOW = (15, 15)
MIN_ENERGY = 0.3
"""Below this mean square of detail, in grey levels, a window holds only noise."""
MIN_CORRELATION = 0.7
MAX_WEIGHT = 1.5
"""Of a window, where one of median detail has 1."""
COPY_AREAS, COPY_SHARES = (1500, 6000), (0.95, 0.85)
"""The less there is to compare, the better it must agree."""
SCENE_AREA, SCENE_SHARE = 9000, 0.55
REFINEMENTS = 4

_SPECK = np.ones((3, 3), np.uint8)
_MARGIN = np.ones((7, 7), np.uint8)


class Verdict(IntEnum):
    UNRELATED = 0
    SAME_SCENE = 1
    COPY = 2


class Agreement(NamedTuple):
    """Ordered from worst to best."""

    verdict: Verdict = Verdict.UNRELATED
    share: float = 0.0
    """The part of `area` in which the detail is the same."""
    area: int = 0
    """The pixels in which both thumbnails have detail."""


def _judged(share: float, area: int) -> Agreement:
    if area >= COPY_AREAS[0] and share >= np.interp(area, COPY_AREAS, COPY_SHARES):
        return Agreement(Verdict.COPY, share, area)
    if share >= SCENE_SHARE and area >= SCENE_AREA:
        return Agreement(Verdict.SAME_SCENE, share, area)
    return Agreement(Verdict.UNRELATED, share, area)


def compare(first: Pixels, second: Pixels, matrix: Affine) -> Agreement:
    """The best agreement near `matrix`, which maps `first` to `second`."""
    if abs(np.linalg.det(matrix[:, :2])) < 1:
        first, second, matrix = second, first, inverse(matrix)
    # `first` now shows the scene smaller. Blur `second` to match, lest it alias.
    our_mask, their_mask = _not_fill(first), _not_fill(second)
    if (zoom_squared := abs(np.linalg.det(matrix[:, :2]))) > 1.5:
        second = np.asarray(cv2.GaussianBlur(second, (0, 0), 0.5 * (zoom_squared - 1) ** 0.5))
    size = first.shape[::-1]
    best = Agreement()
    for step in range(REFINEMENTS + 1):
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        warped = cv2.warpAffine(second, matrix, size, None, flags, cv2.BORDER_REPLICATE)
        seen = cv2.warpAffine(their_mask, matrix, size, None, cv2.WARP_INVERSE_MAP)
        mask = np.asarray(cv2.erode(cv2.min(seen, our_mask), _MARGIN, borderValue=0), np.uint8)
        greys = _exposed_alike(first, np.asarray(warped, np.uint8), mask)
        ours, theirs = (_detail(grey) * mask for grey in greys)
        overlay = _Overlay(ours, theirs, mask)
        now = overlay.agreement()
        # Refining is for maps that are nearly right, and only while it helps.
        hopeful = now.area >= COPY_AREAS[0] and now.share >= max(
            0.12 * (step + 1), best.share + 0.01
        )
        best = max(best, now)
        if best.verdict == Verdict.COPY or not hopeful:
            break
        matrix = matrix @ overlay.correction()
        if not is_plausible(matrix):
            break
    return best


class _Overlay:
    """The detail of two thumbnails in one frame, and how it correlates around each pixel."""

    def __init__(self, ours: Floats, theirs: Floats, mask: NDArray[np.uint8]) -> None:
        self.ours, self.theirs = ours, theirs
        self.our_energy, self.their_energy = _local_mean(ours * ours), _local_mean(theirs * theirs)
        product = self.our_energy * self.their_energy
        self.correlation = _local_mean(ours * theirs) / np.sqrt(np.maximum(product, 1e-6))
        self.detailed = (mask[::2, ::2] > 0) & (
            np.minimum(self.our_energy, self.their_energy) > MIN_ENERGY
        )

    def agreement(self) -> Agreement:
        """Faint windows, where noise alone can break the match, count for less."""
        if not self.detailed.any():
            return Agreement()
        ours, theirs = self.our_energy[self.detailed], self.their_energy[self.detailed]
        strength = np.maximum(ours / np.median(ours[::7]), theirs / np.median(theirs[::7]))
        weights = np.minimum(strength, MAX_WEIGHT)
        same = self.correlation[self.detailed] > MIN_CORRELATION
        return _judged(float(weights @ same / weights.sum()), 4 * len(same))

    def correction(self) -> NDArray[np.float64]:
        """One Lucas-Kanade step, as a 3 x 3 matrix, led by the parts that already agree."""
        where = self.detailed
        y, x = (2 * index for index in np.nonzero(where))
        slope_x, slope_y = (cv2.Sobel(self.ours, -1, dx, 1 - dx)[y, x] / 8 for dx in (1, 0))
        gain = np.sqrt(self.our_energy[where] / self.their_energy[where])
        error = gain * self.theirs[y, x] - self.ours[y, x]
        weight = np.maximum(self.correlation[where], 0) ** 2 / (self.our_energy[where] + 1)
        slopes = np.stack([slope * term for slope in (slope_x, slope_y) for term in (x, y, 1.0)])
        step = np.linalg.lstsq((slopes * weight) @ slopes.T, slopes @ (weight * error))[0]
        return np.vstack([np.eye(2, 3) - 1.3 * step.reshape(2, 3), (0, 0, 1)])


def _not_fill(grey: Pixels) -> NDArray[np.uint8]:
    """1 but for pure black, which may hide in one copy what another shows."""
    return np.asarray(cv2.dilate((grey > DARKEST // 2).view(np.uint8), _SPECK))


def _exposed_alike(first: Pixels, second: Pixels, mask: NDArray[np.uint8]) -> tuple[Pixels, Pixels]:
    """If one has lost many more tones to black and white, give the other the same histogram."""
    counts = [cv2.calcHist([grey], [0], mask, [256], [0, 256]).ravel() for grey in (first, second)]
    lost = [count[: DARKEST + 8].sum() + count[-8:].sum() for count in counts]
    if abs(lost[0] - lost[1]) <= 0.1 * counts[0].sum():
        return first, second
    richer, poorer = counts if lost[0] < lost[1] else counts[::-1]
    tones = np.searchsorted(poorer.cumsum(), richer.cumsum() - richer / 2).clip(0, 255)
    table = tones.astype(np.uint8)
    return (table[first], second) if lost[0] < lost[1] else (first, table[second])


def _detail(grey: Pixels) -> Floats:
    values = grey.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(values, (5, 5), 1) - cv2.GaussianBlur(values, (11, 11), 2.2))


def _local_mean(values: Floats) -> Floats:
    """Over a window around every second pixel, which is dense enough."""
    return np.ascontiguousarray(cv2.blur(values, WINDOW)[::2, ::2], np.float32)
