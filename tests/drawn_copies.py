"""Pictures with detail at every scale, as photos have, and altered copies of them."""

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps


def texture(seed, size=(240, 180)):
    random = np.random.default_rng(seed)
    layers = [
        cv2.resize(random.normal(size=(3 * n, 4 * n)), size, interpolation=cv2.INTER_CUBIC) / n**0.3
        for n in (2, 4, 8, 16)
    ]
    tone = 125 + 32 * sum(layers)
    return Image.fromarray((tone[..., None] + (40, 0, -10)).clip(0, 255).astype(np.uint8))


def smeared(image):
    matrix = cv2.getRotationMatrix2D((60, 60), 30, 0.9)
    pixels = cv2.warpAffine(np.asarray(image), matrix, image.size, borderMode=cv2.BORDER_REPLICATE)
    return Image.fromarray(pixels)


CHANGES = {
    "rotated": lambda image: image.rotate(37, Image.Resampling.BILINEAR),
    "mirrored": lambda image: ImageOps.mirror(image.rotate(10)),
    "sheared": lambda image: image.transform(
        image.size, Image.Transform.AFFINE, (1, 0.7, -60, 0, 1, 0), Image.Resampling.BILINEAR
    ),
    "cropped": lambda image: image.crop((70, 40, 220, 160)),
    "shrunk": lambda image: image.resize((88, 66)),
    "stretched": lambda image: image.resize((100, 260)).rotate(90, expand=True),
    "blown": lambda image: ImageEnhance.Contrast(image).enhance(4),
    "padded": lambda image: ImageOps.expand(image, 70, "white"),
    "smeared": smeared,
}


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path
