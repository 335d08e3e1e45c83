"""Views, tooth numbers and the photo check on the labelled patients, from file to chart.

    python benchmarks/numbering.py DATA RUN... [--spoiled]

DATA holds patients/. Each RUN is a layout run, and is shown the patients of its test part. Photos
go in under a neutral name, and the finder's own boxes are used.
"""

import argparse
import io
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from cuspid.dental.notation import mirrored
from cuspid.dental.terms import OCCLUSAL_VIEWS
from cuspid.screening import quality
from cuspid.screening.batch import side_by_side
from cuspid.screening.boxes import areas, match_boxes
from cuspid.screening.examine import examine
from cuspid.screening.layout import turned_boxes
from cuspid.screening.models import Models
from cuspid.screening.reconcile import reconcile
from cuspid.screening.records import PhotoRecord
from cuspid.training.run import Run

LABELS = Path(__file__).parents[1] / "labels" / "layout.jsonl"
CLEAR_FROM = 0.5
"""A tooth is clearly visible from this share of the area of its photo's median tooth."""

Row = dict[str, Any]
Change = Callable[[Image.Image], Image.Image]


def far_away(photo: Image.Image) -> Image.Image:
    wall = Image.new("RGB", photo.size, (190, 150, 130))
    wall.paste(photo.reduce(9), (photo.width // 3, photo.height // 2))
    return wall


SPOILED: dict[str, tuple[Change, str]] = {
    "blur of 1% of the width": (
        lambda photo: photo.filter(ImageFilter.GaussianBlur(photo.width / 100)),
        quality.BLURRED,
    ),
    "a sixth of the light": (lambda p: ImageEnhance.Brightness(p).enhance(1 / 6), quality.DARK),
    "2.5 times the light": (lambda p: ImageEnhance.Brightness(p).enhance(2.5), quality.GLARE),
    "a ninth of the size": (far_away, quality.TOO_FAR),
}


def through_mirror(row: Row) -> bool:
    """The survey's occlusal photos are still reversed. The labels say how each photo looks."""
    return not row["patient"].startswith("five-view")


def screened(row: Row, data: Path, models: Models, change: Change) -> PhotoRecord:
    file = io.BytesIO()
    change(Image.open(data / row["path"])).save(file, "BMP")
    return examine(file.getvalue(), models, "mirror" if through_mirror(row) else "direct")


def true_numbers(row: Row) -> list[int | None]:
    flip = through_mirror(row) and row["view"] in OCCLUSAL_VIEWS
    numbers = [fdi if isinstance(fdi, int) else None for fdi, *_ in row["teeth"]]
    return [mirrored(fdi) if fdi and flip else fdi for fdi in numbers]


def outcomes(row: Row, record: PhotoRecord, turn: int = 0) -> Counter[str]:
    """What became of each clearly visible tooth."""
    true = turned_boxes(np.array([box for _, *box in row["teeth"]]) / 1000, turn)
    found = np.array([tooth.box for tooth in record.teeth]).reshape(-1, 4)
    matches = match_boxes(found / ((record.width, record.height) * 2), true, 0.4)
    given = {match: tooth.fdi for match, tooth in zip(matches, record.teeth, strict=True)}
    clear = areas(true) >= CLEAR_FROM * np.median(areas(true))
    tally: Counter[str] = Counter()
    for index, fdi in enumerate(true_numbers(row)):
        if fdi and clear[index]:
            said = given.get(index, "not found")
            tally[{fdi: "right", None: "no number", "not found": said}.get(said, "wrong")] += 1
    return tally


def report(title: str, rows: list[Row], records: list[PhotoRecord], turn: int = 0) -> None:
    pairs = list(zip(rows, records, strict=True))
    tally = sum((outcomes(row, record, turn) for row, record in pairs), Counter[str]())
    kinds = ("right", "wrong", "no number", "not found")
    print(
        f"{title}: ok {sum(record.status == 'ok' for record in records)}/{len(rows)},",
        f"view {sum(row['view'] == record.view for row, record in pairs)}/{len(rows)};",
        f"of {tally.total()} teeth,",
        ", ".join(f"{kind} {tally[kind] / tally.total():.1%}" for kind in kinds),
    )


def report_patients(rows: list[Row], records: list[PhotoRecord]) -> None:
    patients = defaultdict(list)
    for index, row in enumerate(rows):
        patients[row["patient"]].append(index)
    together = list(records)
    for patient, own in patients.items():
        for index, record in zip(own, reconcile([records[i] for i in own]), strict=True):
            together[index] = record
        present = {fdi for i in own for fdi in true_numbers(rows[i]) if fdi}
        charted = {tooth.fdi for i in own for tooth in together[i].teeth if tooth.fdi}
        report(f"  {patient}", [rows[i] for i in own], [together[i] for i in own])
        print(
            f"    charted {len(charted & present)}/{len(present)};",
            f"charted but not labelled: {sorted(charted - present)}",
        )
    report("Each patient together", rows, together)


def held_out(run: Path) -> list[Row]:
    patients = {entry.patient for entry in Run(run).split if entry.split == "test"} - {None}
    rows = map(json.loads, LABELS.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if row.get("patient") in patients]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--spoiled", action="store_true", help="also turn and spoil each photo")
    given = parser.parse_args()
    loaded = {run: Models.load([run]) for run in given.runs}
    work = [(row, models) for run, models in loaded.items() for row in held_out(run)]
    rows = [row for row, _ in work]

    def screen_all(change: Change) -> list[PhotoRecord]:
        return list(side_by_side(lambda job: screened(job[0], given.data, job[1], change), work))

    records = screen_all(lambda photo: photo)
    report("Each photo alone", rows, records)
    report_patients(rows, records)
    if not given.spoiled:
        return
    for turn in (1, 2):
        records = screen_all(lambda photo, turn=turn: photo.rotate(90 * turn, expand=True))
        report(f"Each photo alone, turned by {90 * turn} degrees", rows, records, turn)
    for name, (change, advice) in SPOILED.items():
        records = screen_all(change)
        advised = sum(advice in (record.reason or "") for record in records)
        statuses = dict(Counter(record.status for record in records))
        print(f"With {name}: the right advice for {advised}/{len(rows)}; {statuses}")


if __name__ == "__main__":
    main()
