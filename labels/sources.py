"""The label files of this folder and the published tooth outlines, read against a data folder."""

import csv
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cuspid.datasets import read_dataset
from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.grades import Box, tooth_label
from cuspid.photos import find_photos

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
        part = {0: "test", 1: "valid"}.get(zlib.crc32(path.name.encode()) % 7, "train")
        yield Sample(path, shapes=(Shape("not_a_mouth", WHOLE),), split=part)


def mouths(data: Path) -> Iterator[Sample]:
    """Every photo of teeth/ and patients/, in train or test. Training carves its own valid part."""
    for sample in read_dataset(data / "teeth").samples:
        yield replace(sample, split="test" if sample.split == "valid" else "train")
    for sample in layouts(data, "patients/"):
        teeth = tuple(shape for shape in sample.shapes if shape.label.startswith("tooth"))
        yield replace(sample, shapes=teeth, split="test" if sample.split == "test" else "train")
