"""How often `screen` refers healthy-looking mouths and diseased ones, by the number of photos.

    python benchmarks/referrals.py PATIENTS --run RUN [--part test]

PATIENTS holds the real patients of labels/patients.csv. RUN is the training run of the conditions
model in use: its held-out photos are dealt into composite patients. Each figure is followed, in
brackets, by what referring on any finding of any photo would give.
"""

import argparse
import csv
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from cuspid.photos import find_photos
from cuspid.screening.batch import examine_all
from cuspid.screening.models import Models
from cuspid.screening.patient import Patient
from cuspid.screening.reconcile import reconcile
from cuspid.screening.records import PhotoRecord
from cuspid.screening.summary import summarise
from cuspid.training.run import Run

with (Path(__file__).parents[1] / "labels/patients.csv").open(encoding="utf-8") as _file:
    _LOOKS_HEALTHY = {row["patient"]: row["looks_healthy"] for row in csv.DictReader(_file)}
HEALTHY = [name for name, answer in _LOOKS_HEALTHY.items() if answer == "yes"]
DISEASED = [name for name, answer in _LOOKS_HEALTHY.items() if answer == "no"]
COUNTS = (1, 3, 6, 12)
DRAWS = 200

Photos = Sequence[PhotoRecord]


def held_out(run: Path, part: str) -> tuple[list[Path], list[Path]]:
    """Healthy and diseased photos, one from each group of copies, and none of a known patient."""
    unseen = (entry for entry in Run(run).split if entry.split == part and not entry.patient)
    entries = {entry.group: entry for entry in reversed(list(unseen))}
    healthy = [Path(entry.path) for entry in entries.values() if not entry.labels]
    return healthy, [Path(entry.path) for entry in entries.values() if entry.labels]


def without_numbers(photo: PhotoRecord) -> PhotoRecord:
    """Different people's teeth must not outvote each other as if they were one tooth."""
    teeth = [tooth.model_copy(update={"fdi": None}) for tooth in photo.teeth]
    return photo.model_copy(update={"teeth": teeth})


def rates(patients: Sequence[Photos], models: Models) -> str:
    adult = Patient(id="anyone", age=30)
    advice = [summarise(adult, photos, models).referral.advice for photos in patients]
    referred = sum(each in ("soon", "routine") for each in advice)
    any_photo = sum(
        any(photo.findings or any(tooth.grade for tooth in photo.teeth) for photo in photos)
        for photos in patients
    )
    if len(patients) < DRAWS:
        return f"{referred} of {len(patients)} ({any_photo})"
    return f"{referred / len(patients):.0%} ({any_photo / len(patients):.0%})"


def report(real: dict[str, Photos], healthy: Photos, diseased: Photos, models: Models) -> None:
    rng = random.Random(0)

    def some_of(names: Sequence[str]) -> Callable[[int], Photos]:
        def draw(count: int) -> Photos:
            photos = real[rng.choice(names)]
            return rng.sample(photos, min(count, len(photos)))

        return draw

    draws: dict[str, Callable[[int], Photos]] = {
        f"{len(HEALTHY)} healthy-looking patients": some_of(HEALTHY),
        f"{len(DISEASED)} patients with visible disease": some_of(DISEASED),
        f"Composites of {len(healthy)} healthy photos": lambda count: rng.sample(healthy, count),
        f"One of {len(diseased)} diseased photos among healthy ones": lambda count: [
            rng.choice(diseased),
            *rng.sample(healthy, count - 1),
        ],
    }
    print("| Referred, with at most this many photos |", " | ".join(map(str, COUNTS)), "|")
    print("|---" * (len(COUNTS) + 1) + "|")
    for name, draw in draws.items():
        row = (rates([draw(count) for _ in range(DRAWS)], models) for count in COUNTS)
        print(f"| {name} |", " | ".join(row), "|")
    for kind, names in (("Healthy-looking", HEALTHY), ("Visible disease", DISEASED)):
        print(f"{kind}, all photos: {rates([real[name] for name in names], models)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patients", type=Path)
    parser.add_argument("--run", type=Path, required=True)
    parser.add_argument("--part", default="test", choices=["valid", "test"])
    arguments = parser.parse_args()
    models = Models.load()
    real = {
        name: reconcile(list(examine_all(find_photos(arguments.patients / name), models, "mirror")))
        for name in (*HEALTHY, *DISEASED)
    }
    healthy, diseased = (
        [without_numbers(photo) for photo in examine_all(paths, models)]
        for paths in held_out(arguments.run, arguments.part)
    )
    print(", ".join(models.versions.values()))
    report(real, healthy, diseased, models)


if __name__ == "__main__":
    main()
