"""The few kilobytes kept of each file, from which its copies are found and confirmed."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.photos import Pixels

Floats = NDArray[np.float32]

THUMBNAIL_SIDE = 192
"""Of a square with the area of the largest thumbnail. A thumbnail keeps the photo's shape."""
MIN_SIDE = 64
DARKEST = 16
"""A thumbnail is darker than this only where the photo is pure black, as fill is."""
STRETCH = 1.8
KEYPOINT_SIDE = 128
MAX_KEYPOINTS = 128
SKETCH_SIDE = 12
MAX_ELONGATION = 8

_MIRRORED_ANGLES = -np.arange(8) % 8


@dataclass(frozen=True, slots=True)
class Keypoints:
    places: NDArray[np.complex64]
    """x + iy in the thumbnail."""
    frames: NDArray[np.complex64]
    """Size and direction, so that the ratio of two is the turn and zoom between them."""
    descriptors: NDArray[np.int8]
    """RootSIFT, as 64 values that a mirror keeps and then 64 that it negates."""


@dataclass(frozen=True, slots=True)
class Fingerprint:
    jpeg: bytes
    """The grey thumbnail, compressed so that 100,000 of them fit in memory."""
    keypoints: Keypoints
    sketch: Floats
    """The whole frame's layout, whatever its exposure and shape: unit-length DCT terms."""

    @property
    def thumbnail(self) -> Pixels:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))


def fingerprint(pixels: Pixels) -> Fingerprint:
    pixels = _without_margins(pixels)
    side = np.clip((pixels.shape[0] * pixels.shape[1]) ** 0.5, MIN_SIDE, THUMBNAIL_SIDE)
    red, green, blue = cv2.split(_scaled(pixels, _size_of_area(pixels, side)))
    # Green holds most of a mouth's detail, and keeps it when red is over-exposed.
    thumbnail = cv2.normalize(green, green.copy(), DARKEST, 255, cv2.NORM_MINMAX)
    thumbnail[cv2.max(cv2.max(red, green), blue) < 8] = 0
    return _of_thumbnail(np.asarray(thumbnail, np.uint8))


def stretched_views(original: Fingerprint) -> list[Fingerprint]:
    """The file stretched in four directions. One undoes a stretch or shear too strong for SIFT."""
    thumbnail = original.thumbnail
    height, width = thumbnail.shape
    views = []
    for angle in np.radians((0, 45, 90, 135)):
        along = np.array([np.cos(angle), np.sin(angle)])
        linear = (np.eye(2) + (STRETCH - 1) * np.outer(along, along)) / STRETCH**0.5
        size = np.abs(linear) @ (width, height)
        shift = (size - linear @ (width, height)) / 2
        view = cv2.warpAffine(
            thumbnail, np.column_stack([linear, shift]), size.astype(int).tolist()
        )
        views.append(_of_thumbnail(np.asarray(view, np.uint8)))
    return views


def _of_thumbnail(thumbnail: Pixels) -> Fingerprint:
    jpeg = cv2.imencode(".jpg", thumbnail, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
    return Fingerprint(jpeg, _keypoints(thumbnail), _sketch(thumbnail))


def _without_margins(pixels: Pixels) -> Pixels:
    """Cut off padding: rows and columns of one flat colour at the edges."""
    green = np.ascontiguousarray(pixels[..., 1])
    rows, columns = (np.flatnonzero(np.ptp(green, axis=axis) > 12) for axis in (1, 0))
    if min(len(rows), len(columns)) < 16:
        return pixels
    return pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _scaled(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize with no shift at all: `photos.resize` may drop a last row, which would misalign."""
    method = cv2.INTER_AREA if size[0] < 0.7 * pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


def _keypoints(thumbnail: Pixels) -> Keypoints:
    width, height = _size_of_area(thumbnail, KEYPOINT_SIDE)
    grey = _scaled(thumbnail, (width, height))
    sift = cv2.SIFT.create(MAX_KEYPOINTS, 3, 0.012, 10, 1.6, True)
    found, described = sift.detectAndCompute(grey, None)
    found = found[:MAX_KEYPOINTS]
    values = np.array([(*k.pt, k.size, k.angle) for k in found], np.float32).reshape(-1, 4)
    x = (values[:, 0] + 0.5) * thumbnail.shape[1] / width - 0.5
    y = (values[:, 1] + 0.5) * thumbnail.shape[0] / height - 0.5
    frames = values[:, 2] * np.exp(1j * np.radians(values[:, 3]))
    sifts = np.zeros((0, 128)) if described is None else described[:MAX_KEYPOINTS]
    return Keypoints((x + 1j * y).astype(np.complex64), frames.astype(np.complex64), _fold(sifts))


def _size_of_area(grey: Pixels, side: float) -> tuple[int, int]:
    shape = np.clip(grey.shape[1] / grey.shape[0], 1 / MAX_ELONGATION, MAX_ELONGATION) ** 0.5
    return round(side * shape), round(side / shape)


def _fold(sifts: NDArray[Any]) -> NDArray[np.int8]:
    """A mirror swaps the halves of a descriptor, so keep their sum and their difference."""
    roots = np.sqrt(sifts / np.maximum(sifts.sum(axis=1, keepdims=True), 1)).reshape(-1, 4, 4, 8)
    top = roots[:, :2].reshape(-1, 64)
    bottom = roots[:, :1:-1][..., _MIRRORED_ANGLES].reshape(-1, 64)
    even = top + bottom
    folded = np.hstack([even - even.mean(axis=1, keepdims=True), top - bottom])
    return np.asarray((unit_length(folded) * 300).round().clip(-127, 127), np.int8)


def _sketch(thumbnail: Pixels) -> Floats:
    ranks = cv2.equalizeHist(_scaled(thumbnail, (32, 32))).astype(np.float32)
    terms = cv2.dct(ranks)[:SKETCH_SIDE, :SKETCH_SIDE]
    # Finer terms are weaker, and tell mouths apart better.
    terms = terms * np.hypot(*np.indices(terms.shape))
    return unit_length(terms.reshape(1, -1)).reshape(terms.shape)


def unit_length(rows: NDArray[Any]) -> Floats:
    values = rows.astype(np.float32)
    return np.asarray(values / (np.sqrt(np.einsum("ij,ij->i", values, values))[:, None] + 1e-6))


def likeness(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """For all pairs of unit descriptors: their sum is the cosine, their difference its mirror's."""
    return first[:, :64] @ second[:, :64].T, first[:, 64:] @ second[:, 64:].T
