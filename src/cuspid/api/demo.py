"""`cuspid.demo`: the real models on a drawn patient, for someone with no photos at hand."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from cuspid.api.screen import screen
from cuspid.dental.notation import Notation
from cuspid.errors import CuspidError
from cuspid.files import write_atomically
from cuspid.photos import find_photos
from cuspid.photos.phantom import Phantom
from cuspid.screening.patient import PatientRecord

DRAWN_DECAY = {16: 1, 21: 1, 36: 2}
_SEED = 1
_SIZE = (1024, 768)


@dataclass(frozen=True)
class Demo:
    drawn: dict[int, int]
    """The true grade of each tooth, by FDI number."""
    record: PatientRecord
    """What the models said."""
    photos: Path
    report: Path


def demo(out: Path | str = "cuspid-demo", *, notation: Notation = "fdi") -> Demo:
    """Draw five views into `out/photos`, and screen them into `out/results`."""
    out = Path(out)
    photos = out / "photos" / "Phantom"
    phantom = Phantom(_SEED, decay=DRAWN_DECAY)
    with tempfile.TemporaryDirectory() as scratch:
        drawings = {path.name: path.read_bytes() for path in phantom.save(Path(scratch), _SIZE)}
    # Someone's own photos must be neither overwritten nor reported as synthetic.
    for path in find_photos(photos) if photos.is_dir() else []:
        if path.read_bytes() not in drawings.values():
            raise CuspidError(f"{path} is not one of the demo's drawings. Give another --out.")
    for name, drawing in drawings.items():
        write_atomically(photos / name, drawing)
    screening = screen(
        photos, out / "results", occlusal="direct", notation=notation, synthetic=True
    )
    if screening.failed:
        raise CuspidError(next(problem.text for problem in screening.problems if problem.failed))
    (patient,) = screening.patients
    return Demo(phantom.grades, patient.record, photos, patient.report)
