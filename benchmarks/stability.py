"""How often an answer of `predict` flips when a photo changes in a way that should not matter.

    python benchmarks/stability.py PHOTOS... [--count 40]

A tooth flips between sound and decayed; a change to or from "unsure" is counted apart. A photo
flips between having a finding and having none.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import cuspid
from cuspid.photos import find_photos, load_photo
from cuspid.screening.boxes import match_boxes

WARMER = (1.06, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.92, 0)
CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "as it is": (lambda image: image, 98),
    "mirrored": (ImageOps.mirror, 98),
    "turned 3 degrees": (lambda image: image.rotate(3, Image.Resampling.BICUBIC), 98),
    "JPEG quality 60": (lambda image: image, 60),
    "warmer white balance": (lambda image: image.convert("RGB", WARMER), 98),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=40)
    arguments = parser.parse_args()
    paths = [photo for folder in arguments.photos for photo in find_photos(folder)]
    paths = paths[:: max(1, len(paths) // arguments.count)][: arguments.count]
    images = [Image.fromarray(load_photo(path).pixels) for path in paths]

    answers = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, (change, quality) in CHANGES.items():
            for number, image in enumerate(images):
                change(image).save(Path(scratch, f"{number}.jpg"), quality=quality)
            answers[name] = cuspid.predict(scratch)

    originals = answers.pop("as it is")
    for name, changed in answers.items():
        grades = []
        for before, after in zip(originals, changed, strict=True):
            old, new = (np.reshape([t.box for t in r.teeth], (-1, 4)) for r in (before, after))
            if name == "mirrored":
                new = new[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [after.width, 0, after.width, 0]
            pairs = zip(after.teeth, match_boxes(new, old, 0.4), strict=True)
            grades += [(before.teeth[at].grade, tooth.grade) for tooth, at in pairs if at >= 0]
        flips = sum(None not in pair and bool(pair[0]) != bool(pair[1]) for pair in grades)
        doubts = sum(pair.count(None) == 1 for pair in grades)
        photos = zip(originals, changed, strict=True)
        flagged = sum(bool(before.findings) != bool(after.findings) for before, after in photos)
        print(
            f"{name:22} teeth: {flips} flipped and {doubts} to or from unsure, of {len(grades)}; "
            f"photos: {flagged} of {len(changed)}"
        )


if __name__ == "__main__":
    main()
