"""The page of `cuspid explain`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageColor

from cuspid.bundle import Manifest
from cuspid.evaluation.explanation import Explanation, Patch
from cuspid.evaluation.metrics import Array
from cuspid.photos import Pixels, crop, load_photo, resize
from cuspid.reports.pages import render
from cuspid.reports.palette import PALETTE
from cuspid.reports.pictures import inline_picture

PROTOTYPES_SHOWN = 5
_SIDE = 480
_PATCH = 0.36  # the share of a training photo that is shown around its best place


@dataclass(frozen=True)
class ExplainedPhoto:
    path: Path
    explanations: list[Explanation] = field(default_factory=list)
    caution: str | None = None
    """Why the answer is not to be trusted, or why there is none."""
    picture: Pixels | None = field(default=None, repr=False)
    """What the model was shown. The maps of the explanations lie over it."""


def explanation_page(
    manifest: Manifest, photos: Sequence[ExplainedPhoto], nearest: Sequence[Sequence[Patch]]
) -> str:
    return render(
        "explanation.html",
        manifest=manifest,
        photos=photos,
        shown=PROTOTYPES_SHOWN,
        picture=inline_picture,
        lit=lambda pixels, heat, side: inline_picture(_lit(pixels, heat), side),
        patches=lambda prototype: (
            [_patch(patch) for patch in nearest[prototype]] if nearest else []
        ),
        has_patches=bool(nearest),
    )


def shrunk(pixels: Pixels) -> Pixels:
    width, height = (
        (np.array(pixels.shape[1::-1]) * _SIDE / max(pixels.shape[:2])).clip(1).astype(int)
    )
    return resize(pixels, (width, height))


def _lit(pixels: Pixels, heat: Array) -> Pixels:
    """The photo dimmed except where `heat` is high, with a line at half its peak."""
    smooth = cv2.resize(heat, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0)
    light = smooth / (smooth.max() or 1)
    grey = pixels.mean(2, keepdims=True) * 0.4
    mixed = (grey + (pixels - grey) * (1.5 * light[..., None]).clip(0, 1)).astype(np.uint8)
    edges, _ = cv2.findContours(
        (light > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    cv2.drawContours(mixed, edges, -1, ImageColor.getrgb(PALETTE["good-bright"]), 2, cv2.LINE_AA)
    return np.asarray(mixed)


def _patch(patch: Patch) -> str:
    left, top = (np.array(patch.centre) - _PATCH / 2).clip(0, 1 - _PATCH)
    cut = crop(load_photo(patch.path, _SIDE).pixels, (left, top, left + _PATCH, top + _PATCH))
    return inline_picture(resize(cut, (128, 128)))
