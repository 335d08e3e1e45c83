"""Whether a picture is fit to screen: colour, light and sharpness, with advice when it is not."""

import cv2
import numpy as np

from cuspid.photos import Box, Pixels, crop, resize

DARK = "The photo is too dark. Turn on the flash, or face a window or a lamp, and take it again."
GLARE = (
    "Glare hides the teeth. Dry them with a tissue, move the light a little further away or to "
    "one side, and take it again."
)
BLURRED = (
    "The photo is blurred. Wipe the lens, hold the phone still, tap the teeth on the screen to "
    "focus, and take it again."
)
TOO_FAR = (
    "The mouth is too far away. Hold the phone about a hand's length from it, so that the teeth "
    "fill the screen, and take it again."
)
TOO_SMALL = "The picture is too small to show the teeth. Use the original photo from the camera."

_SIDE = 320  # judged at this size, at which a tooth is about 30 pixels wide
_SMALLEST_SIDE = 64
_DARK_BELOW = 80
_GLARE_FROM = 0.2
_BLURRED_FROM = 1.8
_COLOURLESS_BELOW = 0.07
_MIDDLE = (0.2, 0.2, 0.8, 0.8)


def thumbnail(pixels: Pixels) -> Pixels:
    """Never enlarged: a small photo is not a blurred one."""
    height, width = pixels.shape[:2]
    scale = min(1, _SIDE / max(height, width))
    return resize(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))


def colour(small: Pixels) -> float:
    """How much the picture varies in hue, against how much in tone. A tinted X-ray has none."""
    values = small[::4, ::4].reshape(-1, 3).astype(np.float32)
    spread = np.linalg.svd(values - values.mean(0), compute_uv=False)
    return float(spread[1:].sum() / max(spread[0], 1e-6))


def is_colourless(small: Pixels) -> bool:
    return colour(small) < _COLOURLESS_BELOW


def brightness(small: Pixels) -> float:
    """Of the brightest parts, which should be the teeth; 0 to 255."""
    greys = np.sort(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)[::2, ::2], axis=None, kind="stable")
    return float(greys[int(0.98 * len(greys))])


def brightened(pixels: Pixels, small: Pixels) -> Pixels:
    """A dark photo, lifted until the models can read it."""
    level = brightness(small)
    if level >= _DARK_BELOW:
        return pixels
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=180 / max(level, 8)), np.uint8)


def glare(small: Pixels, teeth: Box | None) -> float:
    """The share of the region of the teeth that is burnt out to white."""
    region = np.ascontiguousarray(crop(small, teeth or _MIDDLE))
    return float(cv2.inRange(region, np.full(3, 248), np.full(3, 255)).mean() / 255)


def blur(small: Pixels) -> float:
    """The width of the sharpest edges in pixels, in the direction in which they are widest.

    Smoothing flattens a sharp edge more than a soft one, whatever its contrast.
    """
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)
    smoothed = cv2.GaussianBlur(grey, (0, 0), 2)
    widths = []
    for across, down in ((1, 0), (0, 1)):
        before, after = (
            cv2.norm(cv2.multiply(slope, slope), cv2.NORM_L2)
            for slope in (cv2.Sobel(each, -1, across, down) for each in (grey, smoothed))
        )
        widths.append(2 / np.sqrt(max((before / max(after, 1e-6)) ** (4 / 3) - 1, 1e-3)))
    return float(max(widths))


def faults(small: Pixels, teeth: Box | None) -> list[str]:
    """Advice for each fault of a `thumbnail` whose teeth lie in this box."""
    if max(small.shape[:2]) < _SMALLEST_SIDE:
        return [TOO_SMALL]
    found = {
        DARK: brightness(small) < _DARK_BELOW,
        GLARE: glare(small, teeth) >= _GLARE_FROM,
        BLURRED: blur(small) >= _BLURRED_FROM,
    }
    return [advice for advice, is_there in found.items() if is_there]
