"""The label files of this folder and the published tooth outlines, read against a data folder."""

import csv
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cuspid.datasets import read_dataset
from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.grades import Box, tooth_label
from cuspid.photos import find_photos
from cuspid.photos.phantom import Phantom

HERE = Path(__file__).parent
WHOLE = (0.0, 0.0, 1.0, 1.0)

Row = dict[str, str]


def box_of(thousandths: Sequence[int | str]) -> Box:
    x0, y0, x1, y1 = (int(edge) / 1000 for edge in thousandths)
    return x0, y0, x1, y1


def rows_by_photo(name: str, data: Path) -> dict[Path, list[Row]]:
    rows = defaultdict(list)
    with (HERE / name).open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            rows[data / row["path"]].append(row)
    return rows


def layouts(data: Path, only: str = "") -> Iterator[Sample]:
    """Numbered teeth, stray teeth, and the view as a box round the whole photo."""
    for line in (HERE / "layout.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if row["path"].startswith(only):
            teeth = [
                Shape("stray" if fdi == "stray" else tooth_label(fdi, None), box_of(box))
                for fdi, *box in row["teeth"]
            ]
            shapes = (Shape(row["view"], WHOLE), *teeth)
            patient = row.get("patient")
            yield Sample(data / row["path"], shapes=shapes, patient=patient, split=row["part"])


def not_mouths(folder: Path) -> Iterator[Sample]:
    for path in find_photos(folder):
        part = {0: "test", 1: "valid"}.get(_lot(path, 7), "train")
        yield Sample(path, shapes=(Shape("not_a_mouth", WHOLE),), split=part)


def phantoms(folder: Path, count: int) -> Iterator[Sample]:
    """Drawn patients, for training only, so that the demonstration's own is read like a mouth."""
    for seed in range(1000, 1000 + count):
        phantom = Phantom(seed, ("permanent", "primary", "mixed")[seed % 3])
        for path, photo in phantom.save(folder / str(seed), (480, 360)).items():
            teeth = [
                Shape(tooth_label(t.fdi, None), tuple(np.divide(t.box, (480, 360) * 2).tolist()))
                for t in photo.teeth
            ]
            yield Sample(path, shapes=(Shape(photo.view, WHOLE), *teeth), split="train")


def mouths(data: Path) -> Iterator[Sample]:
    """Every photo of teeth/ and patients/.

    The valid part is fixed here, since a drawn one can take the only patient with brackets.
    """
    for sample in read_dataset(data / "teeth").samples:
        if sample.split == "valid":
            yield replace(sample, split="test")
        else:
            yield replace(sample, split="train" if _lot(sample.path, 10) else "valid")
    for sample in layouts(data, "patients/"):
        teeth = tuple(shape for shape in sample.shapes if shape.label.startswith("tooth"))
        yield replace(sample, shapes=teeth)


def _lot(path: Path, lots: int) -> int:
    return zlib.crc32(path.name.encode()) % lots
