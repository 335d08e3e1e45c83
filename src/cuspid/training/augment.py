"""Random changes of pose, light and sharpness that leave a photo's meaning as it is."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.photos import Pixels

Matrix = NDArray[np.float64]


def random_pose(
    random: np.random.Generator, degrees: float, stretch: float, turned: float = 0.0
) -> Matrix:
    """A 2x2 tilt, stretch and mirror; with probability `turned`, any quarter turn as well."""
    angle = np.radians(random.uniform(-degrees, degrees))
    if random.random() < turned:
        angle += np.pi / 2 * random.integers(1, 4)
    ratio = np.exp(random.uniform(-stretch, stretch))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.asarray(rotation @ np.diag([ratio * random.choice([-1, 1]), 1 / ratio]))


def placement(pose: Matrix, centre: Matrix, zoom: float | Matrix) -> Matrix:
    """The 2x3 map, in fractions of each picture, that puts `centre` in the middle."""
    linear = pose * zoom
    return np.column_stack([linear, 0.5 - linear @ centre])


def moved(points: Matrix, matrix: Matrix) -> Matrix:
    return points @ matrix[:, :2].T + matrix[:, 2]


def mask_of(outlines: Iterable[Matrix], size: tuple[int, int]) -> NDArray[np.uint8]:
    """1 inside any of the outlines, which are in pixels of a picture of (width, height)."""
    mask = np.zeros(size[::-1], np.uint8)
    for outline in outlines:  # one by one, or their overlaps would be left out
        cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))
    return mask


def warp(
    picture: Pixels, matrix: Matrix, size: tuple[int, int], border: int = cv2.BORDER_CONSTANT
) -> Pixels:
    """Apply a `placement`, giving a picture of (width, height)."""
    scaled = np.array(size)[:, None] * matrix / [picture.shape[1], picture.shape[0], 1]
    if np.sqrt(abs(np.linalg.det(scaled[:, :2]))) < 0.5 and min(picture.shape[:2]) > 8:
        half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return warp(np.asarray(half, np.uint8), matrix, size, border)
    scaled[:, 2] += scaled[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
    return np.asarray(cv2.warpAffine(picture, scaled, size, borderMode=border), np.uint8)


def relight(picture: Pixels, random: np.random.Generator, strength: float = 1.0) -> Pixels:
    """Another exposure, white balance, contrast and saturation."""
    gains = np.exp(strength * (random.normal(0, 0.12) + random.normal(0, 0.045, 3)))
    gamma, saturation = np.exp(strength * random.normal(0, 0.15, 2))
    curves = 255 * np.linspace(0, 1, 256)[:, None, None] ** gamma * gains
    lit = cv2.LUT(picture, curves.clip(0, 255).round().astype(np.uint8))
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    return np.asarray(cv2.transform(lit, mix), np.uint8)


def degrade(picture: Pixels, random: np.random.Generator, chance: float = 0.15) -> Pixels:
    """Sometimes soften or recompress, as small lenses and messaging apps do."""
    if random.random() < chance:
        picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), random.uniform(0.5, 1.3)), np.uint8)
    if random.random() < chance:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 90))]
        _, saved = cv2.imencode(".jpg", picture[..., ::-1], quality)
        picture = np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB), np.uint8)
    return picture
