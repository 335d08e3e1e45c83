"""What a file looks like apart from its content: size, borders, exposure and sharpness."""

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict

from cuspid.photos import Photo, resize
from cuspid.screening import quality

_SIDE = 96
_BLOCKS = 8
_FAULTS = {
    quality.DARK: "dark",
    quality.GLARE: "blown out",
    quality.BLURRED: "blurred",
    quality.TOO_SMALL: "tiny",
}


class Look(BaseModel):
    model_config = ConfigDict(frozen=True)

    width: int
    height: int
    black_border: float
    """The part of the frame's edge that is black, as a rotation or padding leaves it."""
    smeared_border: float
    """The part of the frame's edge that is streaks, as repeating the last pixel leaves it."""
    clipped: float
    """The part of the picture in which red is at its limit."""
    blown_out: float
    """The part in which green is too."""
    brightness: float
    """From 0 to 1, of the brightest tenth."""
    faults: tuple[str, ...]
    """Those for which screening would ask for another photo."""

    @property
    def alteration(self) -> float:
        """Least for the file of a group that is likeliest its original."""
        return (
            2 * self.black_border
            + self.smeared_border
            + self.clipped
            + self.blown_out
            + 0.3 * (1 - self.brightness)
        )


def look_of(photo: Photo) -> Look:
    small = quality.thumbnail(photo.pixels)
    pixels = resize(small, (_SIDE, _SIDE))
    red, green, blue = cv2.split(pixels)
    peak = np.maximum(np.maximum(red, green), blue)
    return Look(
        width=photo.width,
        height=photo.height,
        black_border=round(float((_ring(peak) < 10).mean()), 3),
        smeared_border=round(float(_ring(_streaks(green)).mean()), 3),
        clipped=round(float((red > 250).mean()), 3),
        blown_out=round(float((np.minimum(red, green) > 250).mean()), 3),
        brightness=round(float(np.percentile(peak[::2, ::2], 90)) / 255, 3),
        faults=tuple(_FAULTS[advice] for advice in quality.faults(small, None)),
    )


def _ring(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[1:-1, 0], values[1:-1, -1]])


def _streaks(grey: cv2.typing.MatLike) -> np.ndarray:
    """For each block, near 1 if it varies in one direction only, by its structure tensor."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    x, y = cv2.Scharr(smooth, -1, 1, 0), cv2.Scharr(smooth, -1, 0, 1)
    xx, yy, xy = (
        cv2.resize(product[1:-1, 1:-1], (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA)
        for product in (x * x, y * y, x * y)
    )
    coherence = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1)
    return np.asarray((coherence - 0.9) / 0.08).clip(0, 1)
