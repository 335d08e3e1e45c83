"""A patient's results on disk. Nothing that was there is ever overwritten."""

import hashlib
import itertools
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import read_versioned, replacing
from cuspid.screening.patient import FORMAT_VERSION, PatientRecord

RESULT, HTML, PDF, FHIR = "result.json", "report.html", "report.pdf", "fhir.json"
PATIENT_FILES = (RESULT, HTML, PDF, FHIR)
WORKBOOK = "cohort.xlsx"
EARLIER = "earlier"
_RESERVED = {*PATIENT_FILES, WORKBOOK, EARLIER}


class DamagedResult(CuspidError):
    """A `result.json` that cannot be read, and can be made again."""


def read_result(path: Path) -> PatientRecord:
    damaged = DamagedResult(f"{path} is damaged. Screen the patient again.")
    return read_versioned(path, FORMAT_VERSION, PatientRecord.model_validate, damaged)


def folder_names(ids: Sequence[str]) -> dict[str, Path]:
    """Each patient's folder in the output: their id, with a suffix where that would clash.

    Windows and macOS take Anna and anna for one folder, and results get copied to both.
    """

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold().rstrip(". ")

    def marked(name: str, unique: str) -> str:
        return f"{name}~{hashlib.sha256(unique.encode()).hexdigest()[:6]}"

    uses = Counter(map(key, ids))
    folders = {}
    for patient in ids:
        parts = [marked(p, p) if key(p) in _RESERVED else p for p in patient.split("/")]
        if uses[key(patient)] > 1:
            parts[-1] = marked(parts[-1], patient)
        folders[patient] = Path(*parts)
    return folders


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files that belong together, and move those they replace to `earlier/`.

    Nothing is moved until all are written, so a full disk changes nothing. The first file leaves
    first and arrives last: wherever it is present, the others are its own.
    """
    with ExitStack() as arrivals:
        for name, content in files.items():
            arrivals.enter_context(replacing(folder / name)).write_bytes(content)
        _set_aside([folder / name for name in files if (folder / name).exists()])


def _set_aside(paths: list[Path]) -> None:
    if not paths:
        return
    earlier = paths[0].parent / EARLIER
    earlier.mkdir(exist_ok=True)
    stamp = f"{datetime.fromtimestamp(paths[0].stat().st_mtime, UTC):%Y-%m-%dT%H%M%SZ}"
    for repeat in itertools.count(1):
        prefix = stamp if repeat == 1 else f"{stamp}.{repeat}"
        moves = {path: earlier / f"{prefix}-{path.name}" for path in paths}
        if not any(target.exists() for target in moves.values()):
            break
    for path, target in moves.items():
        path.rename(target)
