"""The affine map from one thumbnail to another."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.audit.fingerprint import Floats, Keypoints, likeness, unit_length

Affine = NDArray[np.float64]
"""2 x 3."""

MAX_MATCHES = 48
MIN_INLIERS = 4
MAX_ZOOM = 6
MAX_STRETCH = 4


def align_keypoints(first: Keypoints, second: Keypoints) -> list[Affine]:
    """The maps that matching keypoints support, plain and mirrored, the best supported first."""
    if min(len(first.places), len(second.places)) < MIN_INLIERS:
        return []
    even, odd = likeness(unit_length(first.descriptors), unit_length(second.descriptors))
    fits = [_fit(first, second, even + odd, False), _fit(first, second, even - odd, True)]
    return [matrix for _, matrix in sorted(filter(None, fits), key=lambda fit: -fit[0])]


def _fit(
    first: Keypoints, second: Keypoints, alike: Floats, mirrored: bool
) -> tuple[int, Affine] | None:
    nearest = alike.argmax(axis=1)
    mutual = np.flatnonzero(alike.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    ours = mutual[np.argsort(-alike[mutual, nearest[mutual]])[:MAX_MATCHES]]
    here, there = first.places[ours], second.places[nearest[ours]]

    # One match implies a turn, a zoom and a shift. Take the one that most others roughly bear out.
    frames, places = (
        (first.frames[ours].conj(), here.conj()) if mirrored else (first.frames[ours], here)
    )
    turns = second.frames[nearest[ours]] / frames
    expected = turns[:, None] * (places - places[:, None])
    near = np.abs(there - there[:, None] - expected) < 4 + 0.45 * np.abs(expected)
    near &= np.abs(turns - turns[:, None]) < 0.6 * np.abs(turns)
    support = near[near.sum(axis=1).argmax()]
    if support.sum() < MIN_INLIERS:
        return None
    source, target = (z[support].view(np.float32).reshape(-1, 2) for z in (here, there))
    matrix, inliers = cv2.estimateAffine2D(source, target, ransacReprojThreshold=3, maxIters=200)
    if matrix is None or not is_plausible(matrix) or (np.linalg.det(matrix[:, :2]) < 0) != mirrored:
        return None
    # SIFT gives some places twice, with two directions.
    count = len(set(here[support][inliers.ravel() > 0].tolist()))
    return (count, np.asarray(matrix, np.float64)) if count >= MIN_INLIERS else None


def align_frames(first: tuple[int, ...], second: tuple[int, ...], turn: int) -> Affine:
    """Whole frame onto whole frame. Bits of `turn`: 4 transposes, then 1 flips x and 2 flips y."""
    linear = np.eye(2)[::-1] if turn & 4 else np.eye(2)
    linear = np.diag([-1 if turn & 1 else 1, -1 if turn & 2 else 1]) @ linear
    source, target = np.array(first[::-1]), np.array(second[::-1])
    linear = target[:, None] * linear / source
    return np.column_stack([linear, (target - 1) / 2 - linear @ (source - 1) / 2])


def coverage(keypoints: Keypoints, matrix: Affine, shape: tuple[int, ...]) -> float:
    """How much of a file's content lands in another's frame. Fill and smears have no keypoints."""
    points = keypoints.places.view(np.float32).reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
    return float(((points >= 0) & (points < shape[::-1])).all(axis=1).mean())


def inverse(matrix: Affine) -> Affine:
    return np.asarray(cv2.invertAffineTransform(matrix), np.float64)


def is_plausible(matrix: Affine) -> bool:
    if not np.isfinite(matrix).all():
        return False
    most, least = np.linalg.svd(matrix[:, :2], compute_uv=False)
    return bool(least > 1 / MAX_ZOOM and most < min(MAX_ZOOM, MAX_STRETCH * least))
