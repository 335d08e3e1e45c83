"""The drawn patient, and photos of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cuspid.files import replacing
from cuspid.photos.phantom.arches import grow_arch
from cuspid.photos.phantom.canvas import Canvas
from cuspid.photos.phantom.facial import draw_bite
from cuspid.photos.phantom.occlusal import draw_arch

STANDARD_VIEWS = ("front", "right", "left", "upper", "lower")
_TURNS = {"front": 0.0, "right": -0.88, "left": 0.88}
_LARGEST_DRAWING = 1280  # a larger photo is enlarged from this
_NARROWEST_TOOTH = 0.012  # of the photo's width; a sliver gets no box


@dataclass(frozen=True)
class PhantomTooth:
    box: tuple[int, int, int, int]
    fdi: int
    grade: int


@dataclass(frozen=True)
class PhantomPhoto:
    view: str
    pixels: NDArray[np.uint8]
    teeth: list[PhantomTooth]

    def save(self, path: Path) -> Path:
        """Write the photo in the format that the suffix names."""
        with replacing(path) as partial:
            Image.fromarray(self.pixels).save(partial, quality=92)
        return path


class Phantom:
    """The same arguments always draw the same mouth.

    `decay` maps FDI numbers to grades 1 to 3; without it the seed picks four decayed teeth.
    """

    grades: dict[int, int]
    """Of every tooth that is present."""

    def __init__(
        self,
        seed: int = 0,
        dentition: Literal["permanent", "primary", "mixed"] = "permanent",
        decay: Mapping[int, int] | None = None,
        missing: Collection[int] = (),
    ) -> None:
        self.seed = seed
        if decay is None:
            present = list(Phantom(seed, dentition, {}, missing).grades)
            chosen = np.random.default_rng(seed).permutation(present).tolist()
            decay = dict(zip(chosen, (1, 2, 1, 2), strict=False))
        random = np.random.default_rng(seed)
        self._complexion = random.uniform()
        self._upper = grow_arch(True, dentition, decay, missing, random)
        self._lower = grow_arch(False, dentition, decay, missing, random)
        self.grades = {crown.fdi: crown.grade for crown in self._upper.crowns + self._lower.crowns}

    def photo(
        self,
        view: str = "front",
        size: tuple[int, int] = (480, 360),
        mirror: bool = False,
        apart: bool = False,
    ) -> PhantomPhoto:
        """One of the standard views. `mirror` reverses it, and `apart` opens the bite."""
        shrink = min(1, _LARGEST_DRAWING / max(size))
        canvas = self._draw(view, (round(size[0] * shrink), round(size[1] * shrink)), apart)
        order = -1 if mirror else 1
        image = Image.fromarray(canvas.lit()[:, ::order]).resize(size)
        _mark_as_synthetic(image)
        numbers = canvas.fdi[:, ::order]
        teeth = []
        for fdi, grade in self.grades.items():
            shown = numbers == fdi
            xs, ys = np.flatnonzero(shown.any(axis=0)), np.flatnonzero(shown.any(axis=1))
            if len(xs) > _NARROWEST_TOOTH * numbers.shape[1]:
                corners = np.array([xs[0], ys[0], xs[-1] + 1, ys[-1] + 1]) / shrink
                x0, y0, x1, y1 = np.minimum(corners, size * 2).astype(int).tolist()
                teeth.append(PhantomTooth((x0, y0, x1, y1), fdi, grade))
        return PhantomPhoto(view, np.array(image), teeth)

    def save(
        self, folder: Path, size: tuple[int, int] = (480, 360), mirror: bool = False
    ) -> dict[Path, PhantomPhoto]:
        """Write `front.jpg` and the other views. `mirror` reverses the two occlusal ones."""
        photos = [self.photo(view, size, mirror and view not in _TURNS) for view in STANDARD_VIEWS]
        return {photo.save(folder / f"{photo.view}.jpg"): photo for photo in photos}

    def _draw(self, view: str, size: tuple[int, int], apart: bool) -> Canvas:
        random = np.random.default_rng([self.seed, STANDARD_VIEWS.index(view)])
        across = (17 + 0.76 * self._upper.length) * random.uniform(0.97, 1.03)
        if view in _TURNS:
            canvas = Canvas(size, across, random)
            turn = _TURNS[view] + random.normal(0, 0.03)
            draw_bite(canvas, self._upper, self._lower, turn, 8 * apart, self._complexion)
        else:
            canvas = Canvas(size, 1.5 * across, random)
            draw_arch(canvas, self._upper if view == "upper" else self._lower, self._complexion)
        return canvas


def _mark_as_synthetic(image: Image.Image) -> None:
    height = max(8, image.height // 36)
    corner = (height, image.height - height)
    ImageDraw.Draw(image).text(corner, "SYNTHETIC", "white", anchor="ls", font_size=height)
