"""`cuspid.crop`: patients' photos and the dentist's sheet to labelled tooth crops."""

import logging
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from cuspid.api.cohort.cutting import Cutter
from cuspid.api.cohort.plan import digests_of
from cuspid.api.outputs import new_folder
from cuspid.api.predict import Paths, as_paths
from cuspid.datasets import read_dataset, read_grade_sheet
from cuspid.datasets.grades import LabelledTooth, labelled_teeth
from cuspid.datasets.matching import Claim, match_folders
from cuspid.dental.notation import Notation
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError, check_choice
from cuspid.files import filling, real, write_atomically
from cuspid.progress import track
from cuspid.reports.contact_sheets import ContactSheets, Crop, LeftOut
from cuspid.reports.csv_file import csv_text
from cuspid.screening.batch import side_by_side
from cuspid.screening.copies import shared_files
from cuspid.screening.discovery import Cohort, PatientFolder, Problem, discover
from cuspid.screening.models import Models

log = logging.getLogger(__name__)

MANIFEST = "crops.csv"
CHECK = "check"


@dataclass(frozen=True)
class Cropping:
    out: Path
    crops: list[Crop]
    left_out: list[LeftOut]
    """Teeth and photos that gave no crop."""
    problems: list[Problem]
    """With folders, and with rows of the sheet."""

    @property
    def contact_sheets(self) -> Path:
        return self.out / CHECK / "index.html"


def crop(
    photos: Path | str,
    sheet: Path | str,
    out: Path | str,
    *,
    occlusal: Occlusal | None = None,
    annotations: Path | str | None = None,
    all_views: bool = False,
    notation: Notation = "fdi",
    model: Paths | None = None,
) -> Cropping:
    """Cut out each numbered tooth and label it with its grade in `sheet`, as data for `train`.

    Numbers come from the models, or from `annotations` (COCO, YOLO or LabelMe, with FDI numbers
    as labels). Back teeth are cut from occlusal photos alone, unless `all_views` is set.
    """
    check_choice("way of taking occlusal photos", occlusal, Occlusal)
    check_choice("notation", notation, Notation)
    photos, sheet, out = Path(photos), Path(sheet), Path(out)
    _check_out(out, photos)
    cohort = discover(photos, ignore=(sheet, *as_paths(annotations)))
    graded = _graded_patients(cohort, sheet, notation)
    annotated = _annotated(Path(annotations), cohort) if annotations else None
    models = Models.load(as_paths(model))
    if occlusal is None and annotated is None:
        log.warning("Without --occlusal, teeth in occlusal photos get no number, and so no crop.")

    digests = digests_of(cohort.patients)
    shared = shared_files(digests)
    doubtful = {
        path
        for folder in cohort.patients
        for path, digest in zip(folder.photos, digests[folder.id], strict=True)
        if digest in shared
    }

    with filling(out) as made:
        cutter = Cutter(made, models, occlusal, annotated, all_views, doubtful)
        result, sheets = Cropping(out, [], [], cohort.problems), ContactSheets(made / CHECK)
        work = side_by_side(lambda job: cutter.cut(*job[1], job[0]), enumerate(graded, 1))
        for cuttings in track(work, "Cropping", len(graded)):
            result.crops.extend(cuttings.crops)
            result.left_out.extend(cuttings.left_out)
            sheets.add_patient(cuttings.patient, cuttings.photos)
        unmatched = [
            LeftOut(problem.subject, None, "", problem.text) for problem in cohort.problems
        ]
        sheets.finish(made, result.crops, result.left_out)
        _write_table(made / CHECK / "left-out.csv", LeftOut, [*unmatched, *result.left_out])
        _write_table(made / MANIFEST, Crop, result.crops)
    return result


def _check_out(out: Path, photos: Path) -> None:
    if real(out).is_relative_to(real(photos)):
        raise CuspidError(
            f"{out} is inside {photos}, where the crops would pass for patients. "
            "Give --out a folder outside it."
        )
    new_folder(out, "crops")


def _graded_patients(
    cohort: Cohort, sheet: Path, notation: Notation
) -> list[tuple[PatientFolder, dict[int, int]]]:
    grades = read_grade_sheet(sheet, notation)
    for note in grades.notes:
        log.info(note)
    claims = [Claim(f"patient {patient} of {sheet.name}", patient) for patient in grades.grades]
    rows = match_folders(claims, cohort, sheet.name)
    return [
        (folder, grades.grades[claims[rows[folder.id]].id])
        for folder in cohort.patients
        if folder.id in rows
    ]


def _annotated(path: Path, cohort: Cohort) -> dict[Path, list[LabelledTooth]]:
    teeth = {real(sample.path): labelled_teeth(sample) for sample in read_dataset(path).samples}
    own = (real(photo) for folder in cohort.patients for photo in folder.photos)
    if not any(tooth.fdi for photo in own for tooth in teeth.get(photo, ())):
        raise CuspidError(
            f"{path} numbers no tooth in these patients' photos. It must name the photos where "
            "they lie, and label each tooth with its FDI number, such as 36."
        )
    return teeth


def _write_table(path: Path, kind: type[Crop | LeftOut], rows: Sequence[Crop | LeftOut]) -> None:
    header = [column.name for column in fields(kind)]
    write_atomically(path, csv_text([header, *map(astuple, rows)]))
