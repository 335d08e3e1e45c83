"""Time and peak memory of `cuspid screen`: one patient from a cold start, and growing cohorts.

    python benchmarks/screening.py [--photos FOLDER] [--cohorts 10 100 1000]

FOLDER holds one patient's photos; without it they are drawn. Needs Linux or macOS.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PHONE = (4032, 3024)
PHOTOS_A_PATIENT = 6


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes:.0f} MB"


def screen(folder: Path, out: Path) -> Cost:
    return cost_of("screen", folder, "--out", out, "--occlusal", "direct")


def cost_of(*words: str | Path) -> Cost:
    """Of one command, in a process of its own."""
    command = [sys.executable, "-m", "cuspid", *words]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This failed: cuspid {' '.join(map(str, words))}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def save_patient(source: Path | None, folder: Path) -> None:
    """Six 12-megapixel JPEGs, with a sensor's noise so that they weigh what a phone's do."""
    import numpy as np
    from PIL import Image

    from cuspid.photos import find_photos, load_photo, resize
    from cuspid.photos.phantom import STANDARD_VIEWS, Phantom

    if source:
        pictures = [load_photo(path).pixels for path in find_photos(source)[:PHOTOS_A_PATIENT]]
    else:
        pictures = [Phantom(1).photo(view, (1008, 756)).pixels for view in STANDARD_VIEWS]
    folder.mkdir()
    rng = np.random.default_rng(0)
    for index, pixels in zip(range(PHOTOS_A_PATIENT), itertools.cycle(pictures)):
        noisy = resize(pixels, PHONE) + rng.integers(-5, 6, (*PHONE[::-1], 1), np.int16)
        Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(
            folder / f"{index}.jpg", quality=92
        )


def link_cohort(patient: Path, folder: Path, size: int) -> None:
    for index in range(size):
        own = folder / f"class-{index // 25}" / f"child-{index}"
        own.mkdir(parents=True)
        for photo in patient.iterdir():
            (own / photo.name).symlink_to(photo)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--cohorts", type=int, nargs="*", default=[10, 100])
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        # Apart, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(save_patient, arguments.photos, work / "patient").result()
        colds = [screen(work / "patient", work / f"cold-{n}") for n in range(arguments.repeats)]
        median = statistics.median_low(cost.seconds for cost in colds)
        print("One patient, cold start:", next(c for c in colds if c.seconds == median), flush=True)
        for size in arguments.cohorts:
            link_cohort(work / "patient", work / f"cohort-{size}", size)
            first, again = (screen(work / f"cohort-{size}", work / f"out-{size}") for _ in range(2))
            each = (
                f"{first.seconds / size:.2f} s ({first.cpu_seconds / size:.2f} s of CPU) a patient"
            )
            print(f"{size} patients: {first}; {each}; rerun {again}", flush=True)


if __name__ == "__main__":
    main()
