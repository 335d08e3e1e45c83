"""The one photo loader: any supported file to upright sRGB pixels."""

import io
import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from cuspid.errors import CuspidError
from cuspid.photos.colour import in_srgb
from cuspid.photos.prepare import Pixels

MAX_PIXELS = 260_000_000
MAX_BYTES = 1_000_000_000

_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "TIFF", "BMP", "AVIF")  # MPO opens as JPEG
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TOO_LARGE = f"the photo is over the limit of {MAX_PIXELS // 10**6} megapixels; save it smaller"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow's own limit would refuse the photos of 200-megapixel phones.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadablePhoto(CuspidError):
    """A file that gives no picture. `reason` says why, without naming the file."""

    def __init__(self, reason: str, name: str = "The photo") -> None:
        super().__init__(f"{name} cannot be read: {reason}.")
        self.reason = reason


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    """Upright sRGB, perhaps decoded at less than full size."""
    width: int
    height: int
    """Of the upright photo at full size."""


def load_photo(source: Path | bytes, longest_side: int | None = None) -> Photo:
    """Decode a photo, whatever its name says that it is.

    With `longest_side`, a large photo is reduced by a whole factor, which is several times
    quicker, and keeps at least that many pixels along its longer side.
    """
    name = "The photo" if isinstance(source, bytes) else str(source)
    try:
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        if size == 0:
            raise ValueError("the file is empty; copy it from the camera again")
        if size > MAX_BYTES:
            raise ValueError(f"the file is over the limit of {MAX_BYTES // 10**9} GB")
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(_TOO_LARGE)
            return _decode(image, longest_side)
    # Decoders report a damaged file with almost any type of exception.
    except Exception as error:
        raise UnreadablePhoto(_cause(error), name) from error


def _cause(error: Exception) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "it is damaged, or is not a JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP photo"
    if isinstance(error, Image.DecompressionBombError):
        return _TOO_LARGE
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    text = " ".join(str(error).split())
    if text.startswith(("the file is", "the photo is")):
        return text
    return f"the file is cut off or damaged ({text}); copy it from the camera again"


def _decode(image: Image.Image, longest_side: int | None) -> Photo:
    if image.format == "TIFF":
        image.load()  # turns it upright, and drops the orientation tag
    width, height = image.size
    if longest_side:
        scale = longest_side / max(width, height)
        image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    image.load()
    turn = _TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    colours = image.info.get("icc_profile"), image.info.get("nclx_profile")

    image = _opaque_8_bit(image)
    if longest_side and (factor := max(image.size) // longest_side) > 1:
        image = image.reduce(factor)
    image = in_srgb(image, *colours)
    if turn is not None:
        image = image.transpose(turn)
        if turn in (_TO_UPRIGHT[5], _TO_UPRIGHT[6], _TO_UPRIGHT[7], _TO_UPRIGHT[8]):
            width, height = height, width
    return Photo(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), width, height)


def _opaque_8_bit(image: Image.Image) -> Image.Image:
    """The picture as RGB, L or CMYK, over white where it is transparent."""
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.mode == "F":
        values = np.asarray(image)
        return Image.fromarray(values * (255 if values.max() <= 1 else 1)).convert("L")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")
