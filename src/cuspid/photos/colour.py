"""From the colours that a file states to sRGB. Gums in Display P3 would look pale without it."""

import io
from collections.abc import Mapping
from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

# Linear light to linear sRGB, by the code of the primaries in ITU-T H.273.
_WIDE_GAMUTS = {
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983)),
}
_PERCEPTUAL_QUANTISER = 16


def in_srgb(image: Image.Image, icc: bytes | None, nclx: Mapping[str, int] | None) -> Image.Image:
    """By an ICC profile, or by the codes that a HEIC file may have in its place."""
    if icc:
        transform = _from_profile(icc, image.mode)
        return transform.apply(image) if transform else image
    if nclx and nclx["transfer_characteristics"] == _PERCEPTUAL_QUANTISER:
        raise ValueError("the photo is in HDR (PQ), which would look washed out; save it as a JPEG")
    if nclx and image.mode == "RGB" and (gamut := _WIDE_GAMUTS.get(nclx["color_primaries"])):
        to_light, to_levels = _srgb_curves()
        light = cv2.transform(to_light[np.asarray(image)], np.array(gamut))
        return Image.fromarray(to_levels[np.asarray(light, np.uint16)])
    return image


@cache
def _srgb_curves() -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Tables from 8-bit levels to 16-bit linear light, and back."""
    levels = np.linspace(0, 1, 256)
    light = 65535 * np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    back = np.interp(np.arange(65536), light, np.arange(256))
    return light.round().astype(np.uint16), back.round().astype(np.uint8)


@lru_cache(maxsize=16)
def _from_profile(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where it is sRGB already, or is broken."""
    try:
        embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(embedded).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            embedded, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (ImageCms.PyCMSError, OSError):
        return None
