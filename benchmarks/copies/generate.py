"""Make a set whose true copies are known: python benchmarks/copies/generate.py OUT PHOTOS..."""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from cuspid.photos import find_photos, load_photo, resize

LONGEST_SIDE = 512
FILLS = (cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT)


def rotate(image, rng):
    if rng.random() < 0.25:
        return image.rotate(90 * rng.integers(1, 4), expand=True)
    angle = np.radians(rng.uniform(-45, 45))
    return warp(image, [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], rng)


def mirror(image, rng):
    across, down = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM
    return image.transpose(across if rng.random() < 0.75 else down)


def shear(image, rng):
    matrix = np.array([[1, rng.choice([-1, 1]) * rng.uniform(0.1, 0.45)], [0, 1]])
    return warp(image, matrix if rng.random() < 0.5 else matrix.T, rng)


def crop(image, rng):
    kept = rng.uniform(0.55, 0.95, 2)
    corner = rng.uniform(0, 1 - kept)
    return image.crop((*(corner * image.size).round(), *((corner + kept) * image.size).round()))


def rescale(image, rng):
    if rng.random() < 0.25:
        return image.resize((224, 224))
    return image.resize((np.array(image.size) * rng.uniform(0.35, 0.9)).astype(int).tolist())


def expose(image, rng):
    image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.5, 1.9))
    image = ImageEnhance.Contrast(image).enhance(np.exp(rng.uniform(-0.4, 0.9)))
    return ImageEnhance.Color(image).enhance(rng.uniform(0.6, 1.5))


def degrade(image, rng):
    if rng.random() < 0.5:
        return image.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 1.5)))
    noise = rng.normal(0, rng.uniform(3, 10), (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def warp(image, linear, rng):
    centre = np.array(image.size) / 2
    matrix = np.column_stack([linear, centre - np.array(linear) @ centre])
    fill = FILLS[rng.integers(len(FILLS))]
    return Image.fromarray(cv2.warpAffine(np.asarray(image), matrix, image.size, borderMode=fill))


CHANGES = (rotate, mirror, shear, crop, rescale, expose, degrade)


def generate(out: Path, photos: list[Path], seed: int) -> None:
    """A third of the photos stay alone; the others get 1 to 8 copies, each changed 1 to 4 ways."""
    rng = np.random.default_rng(seed)
    (out / "photos").mkdir(parents=True)
    rows = []
    for group, path in enumerate(photos):
        pixels = load_photo(path, LONGEST_SIDE).pixels
        scale = min(1, LONGEST_SIDE / max(pixels.shape))
        size = round(pixels.shape[1] * scale), round(pixels.shape[0] * scale)
        original = Image.fromarray(resize(pixels, size))
        copies = 0 if rng.random() < 1 / 3 else rng.integers(1, 9)
        for count in (0, *rng.integers(1, 5, copies)):
            changes = [CHANGES[i] for i in sorted(rng.choice(len(CHANGES), count, replace=False))]
            image = original
            for change in changes:
                image = change(image, rng)
            name = f"{rng.bytes(6).hex()}.jpg"
            image.save(out / "photos" / name, quality=int(rng.integers(50, 95)))
            rows.append((name, group, " ".join(change.__name__ for change in changes), path))
    with (out / "truth.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("path", "group", "changes", "source"), *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    found = [photo for path in arguments.photos for photo in find_photos(path)]
    generate(arguments.out, found, arguments.seed)
