"""A relief with a colour at each pixel, lit as if by a phone's flash."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.photos.phantom.arches import Crown, Field

Colour = tuple[float, float, float]
Window = tuple[slice, slice]
WHOLE: Window = (slice(None), slice(None))

ENAMEL, DENTINE = (0.96, 0.93, 0.85), (0.91, 0.80, 0.60)
GUM, MUCOSA, THROAT = (0.92, 0.56, 0.55), (0.76, 0.30, 0.33), (0.16, 0.03, 0.04)
_STAIN, _CAVITY, _LIP = (0.52, 0.32, 0.13), (0.13, 0.07, 0.04), (0.76, 0.45, 0.43)
_FAIR_SKIN, _DARK_SKIN = (0.90, 0.70, 0.60), (0.46, 0.30, 0.22)


def ramp(values: Field, start: float, end: float) -> Field:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    share: Field = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def bell(values: Field, width: float) -> Field:
    return np.exp(-np.minimum((values / width) ** 2, 30))


def mix(first: Colour | Field, second: Colour | Field, share: Field) -> Field:
    """Blend two colours, or two pictures stored as red, green and blue planes."""
    start, end = (
        np.array(colour, np.float32)[:, None, None] if isinstance(colour, tuple) else colour
        for colour in (first, second)
    )
    return start + (end - start) * share


class Canvas:
    """`x` and `y` are millimetres from the middle of the picture, which is `across` wide."""

    def __init__(self, size: tuple[int, int], across: float, random: np.random.Generator) -> None:
        width, height = self.size = size
        self.random = random
        self.scale = min(width, height * 4 / 3) / across
        self.across = across
        self.x, self.y = np.meshgrid(
            *((np.arange(side, dtype=np.float32) - side / 2) / self.scale for side in size)
        )
        self.colour = np.zeros((3, height, width), np.float32)
        self.relief = np.zeros((height, width), np.float32)
        self.gloss = np.zeros((height, width), np.float32)
        self.fdi = np.zeros((height, width), np.uint8)
        self.coarse, self.fine = self._noise(3.5), self._noise(0.7)

    def _noise(self, grain: float) -> Field:
        cells = round(self.across / grain)
        values = self.random.standard_normal((cells * 3 // 4, cells), np.float32)
        return np.asarray(cv2.resize(values, self.size, interpolation=cv2.INTER_CUBIC), np.float32)

    def paint(
        self,
        inside: Field,
        colour: Field,
        relief: Field,
        gloss: float = 0.6,
        window: Window = WHOLE,
        fdi: int = 0,
    ) -> None:
        """Cover what is there, wherever `inside` (a distance from the outline) is positive."""
        cover = np.clip(inside * self.scale + 0.5, 0, 1)
        self.colour[:, *window] = mix(self.colour[:, *window], colour, cover)
        self.relief[window] += (relief - self.relief[window]) * cover
        self.gloss[window] += (gloss - self.gloss[window]) * cover
        self.fdi[window][cover > 0.5] = fdi

    def paint_crown(
        self,
        crown: Crown,
        window: Window,
        inside: Field,
        colour: Field,
        relief: Field,
        from_lesion: Field,
    ) -> None:
        """Paint a tooth, and its decay about the place where `from_lesion` is zero."""
        colour = colour * crown.shade * (1 + 0.008 * self.coarse[window])
        if crown.grade:
            radius = crown.width * (0.07, 0.24, 0.52)[crown.grade - 1]
            ragged = from_lesion + 0.12 * self.fine[window] + 0.2 * self.coarse[window]
            hollow = ramp(ragged, radius * 1.15, radius * 0.45)
            colour = mix(colour, _STAIN, ramp(ragged, radius + 1.1, radius * 0.7) * 0.85)
            colour = mix(colour, _CAVITY, hollow * (0.75 if crown.grade == 1 else 0.95))
            relief = relief - hollow * 0.35 * crown.grade
        self.paint(inside, colour, relief, 0.8, window, crown.fdi)

    def paint_lips(self, half_width: float, half_height: float, complexion: float) -> None:
        """Lips held open about the middle of the picture, and the skin around them."""
        reach = (abs(self.x / half_width) ** 2.5 + abs(self.y / half_height) ** 2.5) ** 0.4
        outside = (reach - 1) * half_height + 0.06 * self.coarse
        self.colour *= 1 - 0.5 * ramp(outside, -4, 0.5)
        lip = outside / (7 - 4.5 * ramp(abs(self.x), 0.2 * half_width, half_width))
        skin = mix(_FAIR_SKIN, _DARK_SKIN, np.full((1, 1), complexion, np.float32))
        colour = mix(mix(MUCOSA, _LIP, ramp(lip, 0, 0.5)), skin, ramp(lip, 0.85, 1.2))
        relief = 4 + 2.4 * np.sin(np.clip(lip, 0, 1.1) * 2) + 0.008 * self.fine
        self.paint(outside, colour * (1 + 0.008 * self.fine), relief, 0.22)

    def _blurred(self, values: Field, millimetres: float) -> Field:
        side = 2 * round(millimetres * self.scale) + 1
        return np.asarray(cv2.blur(cv2.blur(values, (side, side)), (side, side)), np.float32)

    def lit(self) -> NDArray[np.uint8]:
        relief = self._blurred(self.relief, 0.11)
        down, right = np.gradient(relief + 0.007 * self.fine + 0.03 * self.coarse, 1 / self.scale)
        facing = 1 / np.sqrt(1 + right**2 + down**2)
        diffuse = np.clip((0.96 + 0.08 * right + 0.26 * down) * facing, 0, 1)
        hollow = np.clip(self._blurred(relief, 1.0) - relief, 0, 2)
        light = (0.58 + 0.44 * diffuse) * (1 - 0.24 * hollow)
        light *= 1 - 0.55 * (self.x**2 + self.y**2) / self.across**2
        glint = self.gloss * bell(np.hypot(right - 0.1, down - 0.26), 0.085)
        # Light that has scattered through tissue is red, so shadows are warm.
        shaded = self.colour * np.stack([0.12 + 0.88 * light, light, 1.04 * light - 0.04])
        pixels = mix(shaded, (1, 1, 1), glint * 0.75)
        return np.asarray(np.dstack(list(pixels)).clip(0, 1) * 255, np.uint8)
