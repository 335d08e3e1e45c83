"""Pictures for reports. They are encoded afresh from pixels, so no camera metadata follows."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cuspid.reports.pages import data_uri

JPEG_QUALITY = 82


def jpeg(pixels: NDArray[np.uint8], longest_side: int | None = None) -> bytes:
    """RGB pixels as a JPEG file, reduced if they are larger than `longest_side`."""
    image = Image.fromarray(pixels)
    if longest_side is not None:
        image.thumbnail((longest_side, longest_side))
    file = io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def inline_picture(pixels: NDArray[np.uint8], longest_side: int | None = None) -> str:
    """RGB pixels as the value of an `<img src>`."""
    return data_uri(jpeg(pixels, longest_side))
