"""Every research command on a small and a large input, and the sheet of a large cohort.

    python benchmarks/commands.py DATA [--only NAME...]

DATA holds oral-conditions/, teeth/ and patients/. Each command starts cold, with an empty cache.
Needs Linux or macOS.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from screening import cost_of

from cuspid.dental.notation import PERMANENT_TEETH

SIZES = {"small": 1, "large": 10}
PHOTOS = 60
PATIENTS = 3
SHEET_PATIENTS = 1000
TRAINING = ("--recipe", "dchp", "--epochs", "1")


def link_inputs(data: Path, work: Path, times: int) -> None:
    """Class folders, photos of a new class, patients, and a sheet that grades many more."""
    draw = random.Random(times)
    classes = {
        "healthy": data / "teeth/images/train",
        "ulcer": data / "oral-conditions/Mouth Ulcer",
    }
    wanted = {f"classes/{name}": (folder, PHOTOS // 2) for name, folder in classes.items()}
    wanted["new"] = data / "oral-conditions/hypodontia", 5
    for name, (folder, count) in wanted.items():
        (work / name).mkdir(parents=True)
        for index, photo in enumerate(draw.sample(sorted(folder.rglob("*.jp*g")), count * times)):
            (work / name / f"{index}.jpg").symlink_to(photo.absolute())

    photos = draw.sample(sorted((data / "teeth/images/train").glob("*.jpg")), 6 * PATIENTS * times)
    for index, photo in enumerate(photos):
        (patient := work / "patients" / str(index // 6)).mkdir(parents=True, exist_ok=True)
        (patient / f"{index}.jpg").symlink_to(photo.absolute())
    rows = [[row, *draw.choices("0012", k=32)] for row in range(SHEET_PATIENTS * times)]
    lines = (",".join(map(str, row)) for row in [["patient", *PERMANENT_TEETH], *rows])
    (work / "grades.csv").write_text("\n".join(lines), encoding="utf-8")


def time_sheet(work: Path, patient: Path, count: int) -> float:
    """From as many stored results to `cohort.xlsx`, as at the end of `screen`."""
    import cuspid
    from cuspid.api.cohort.outcome import Screening, sum_up

    (screened,) = cuspid.screen(patient, work / "one", occlusal="direct").patients
    record, out, draw = screened.record, work / "cohort", random.Random(0)
    folders = {f"class-{n // 25}/{n}": Path(f"class-{n // 25}/{n}") for n in range(count)}
    for name, folder in folders.items():
        unlike = [{"likeness": draw.randbytes(32).hex()} for _ in record.photos]
        source = {"photos": [record.source.photos[0].model_copy(update=new) for new in unlike]}
        own = {"patient": record.patient.model_copy(update={"id": name})}
        own["source"] = record.source.model_copy(update=source)
        (out / folder).mkdir(parents=True)
        (out / folder / "result.json").write_text(record.model_copy(update=own).model_dump_json())
    start = time.perf_counter()
    sum_up(Screening(out), folders, set(), "fdi")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", help="commands, or sheet; most need train")
    given = parser.parse_args()
    for size, times in SIZES.items():
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            link_inputs(given.data, work, times)
            classes, run = work / "classes", work / "train"
            commands = {
                "audit": [classes],
                "train": [classes, *TRAINING],
                "compare": [classes, *TRAINING, "--seeds", "2"],
                "evaluate": [run, classes],
                "explain": [work / "new", "--model", run],
                "teach": [run, work / "new", "--name", "gap"],
                "crop": [work / "patients", "--sheet", work / "grades.csv"],
            }
            os.environ["CUSPID_CACHE"] = str(work / "cache")
            for name, words in commands.items():
                if name in (given.only or commands):
                    shutil.rmtree(work / "cache", ignore_errors=True)
                    print(
                        f"{name}, {size}: {cost_of(name, *words, '--out', work / name)}", flush=True
                    )
            if "sheet" in (given.only or ["sheet"]):
                count, patient = SHEET_PATIENTS * times, given.data / "patients/five-view-a"
                with ProcessPoolExecutor(1) as apart:
                    seconds = apart.submit(time_sheet, work, patient, count).result()
                print(f"the sheet of {count:,} patients: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
