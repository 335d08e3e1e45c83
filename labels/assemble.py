"""Join the labels in layout.jsonl with their photos, as a COCO data set that Cuspid trains on.

python labels/assemble.py PHOTOS OUT [--others FOLDER] [--only patients]
"""

import argparse
import json
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cuspid.datasets.grades import tooth_label
from cuspid.photos import find_photos, load_photo

LABELS = Path(__file__).with_name("layout.jsonl")
WHOLE = [0, 0, 1000, 1000]


def labelled(photos: Path, only: str) -> Iterator[dict[str, Any]]:
    for line in LABELS.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if row["path"].startswith(only):
            teeth = [
                ("stray" if fdi == "stray" else tooth_label(fdi, None), box)
                for fdi, *box in row["teeth"]
            ]
            yield {**row, "path": photos / row["path"], "shapes": [(row["view"], WHOLE), *teeth]}


def others(folder: Path) -> Iterator[dict[str, Any]]:
    for path in find_photos(folder):
        part = {0: "test", 1: "valid"}.get(zlib.crc32(path.name.encode()) % 7, "train")
        yield {"path": path, "part": part, "shapes": [("not_a_mouth", WHOLE)]}


def assemble(rows: list[dict[str, Any]], out: Path) -> None:
    classes = sorted({label for row in rows for label, _ in row["shapes"]})
    images, regions = [], []
    for number, row in enumerate(rows):
        name = f"{row['part']}/{number:05}{row['path'].suffix.lower()}"
        (out / row["part"]).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(row["path"], out / name)
        photo = load_photo(row["path"], 64)
        size = {"width": photo.width, "height": photo.height}
        images.append({"id": number, "file_name": name, "patient": row.get("patient"), **size})
        for label, (x0, y0, x1, y1) in row["shapes"]:
            across, down = photo.width / 1000, photo.height / 1000
            box = [x0 * across, y0 * down, (x1 - x0) * across, (y1 - y0) * down]
            regions.append({"image_id": number, "category_id": classes.index(label), "bbox": box})
    categories = [{"id": number, "name": name} for number, name in enumerate(classes)]
    coco = {"images": images, "annotations": regions, "categories": categories}
    (out / "annotations.json").write_text(json.dumps(coco), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that holds patients/, teeth/ ...")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--others", type=Path, help="a folder of pictures that are not mouths")
    parser.add_argument("--only", default="", help="keep the photos whose path starts with this")
    given = parser.parse_args()
    if given.out.exists():
        parser.error(f"{given.out} exists already. Name a new folder.")
    extra = others(given.others) if given.others else ()
    assemble([*labelled(given.photos, given.only), *extra], given.out)
