"""Which folders are patients."""

from dataclasses import dataclass, field
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import real
from cuspid.photos import find_photos, is_photo, natural_order, walk

MAX_PHOTOS = 40
_NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that the user must be told, about one patient, folder or row."""

    subject: str
    text: str
    failed: bool = False
    """A patient was not screened."""


@dataclass(frozen=True, slots=True)
class PatientFolder:
    id: str
    """Its path within the cohort, with forward slashes."""
    path: Path
    names: tuple[str, ...]
    """Of its photos, in natural order."""

    @property
    def photos(self) -> list[Path]:
        return [self.path / name for name in self.names]


@dataclass
class Cohort:
    patients: list[PatientFolder] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def printable(name: str) -> str:
    """A file name that can be saved as text, even if its bytes are in no known encoding."""
    return name.encode(errors="backslashreplace").decode()


def some_of(names: list[str]) -> str:
    """Such as "a, b, c and 4 more"."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def discover(root: Path, ignore: tuple[Path, ...] = ()) -> Cohort:
    """Every folder that itself holds photos is a patient. All else that is met is a problem.

    `ignore` names what the caller knows of already, such as the roster and the output folder.
    """
    if not root.is_dir():
        what = "is a file" if root.exists() else "does not exist"
        raise CuspidError(f"{root} {what}. Give a patient's folder, or a folder of such folders.")
    ignored = {real(path) for path in ignore}
    cohort = Cohort()

    def name_of(folder: Path) -> str:
        own_name = real(root).name or "patient"
        return printable(own_name if folder == root else folder.relative_to(root).as_posix())

    def unlistable(error: OSError) -> None:
        text = f"The folder cannot be opened ({error.strerror}). Check its permissions."
        cohort.problems.append(Problem(name_of(Path(error.filename)), text, failed=True))

    for folder, subfolders, names in walk(root, unlistable):
        here = real(folder)
        subfolders[:] = sorted(n for n in subfolders if not _known(here / n, ignored))
        photos = sorted(filter(is_photo, (folder / n for n in sorted(names))), key=natural_order)
        patient = PatientFolder(name_of(folder), folder, tuple(photo.name for photo in photos))
        if 0 < len(photos) <= MAX_PHOTOS:
            cohort.patients.append(patient)
        elif photos:
            cohort.problems.append(Problem(patient.id, _camera_roll(len(photos)), failed=True))
        elif not subfolders:
            text = "The folder holds no photos. Put the patient's photos in it."
            cohort.problems.append(Problem(patient.id, text))
        others = sorted({*names} - {*patient.names})
        if others := [printable(name) for name in others if here / name not in ignored]:
            cohort.problems.append(Problem(patient.id, f"Not photos: {some_of(others)}."))

    if not cohort.patients:
        details = "".join(f"\n  {p.subject}: {p.text}" for p in cohort.problems[:10])
        raise CuspidError(f"{root} holds no patient to screen.{details}")
    cohort.patients = _with_own_ids(cohort.patients, root)
    cohort.problems += _nested(cohort.patients)
    return cohort


def _known(folder: Path, ignored: set[Path]) -> bool:
    """Photos are never passed over, wherever they lie."""
    return folder in ignored and not find_photos(folder)


def _camera_roll(count: int) -> str:
    return (
        f"{count} photos in one folder are too many for one patient (at most {MAX_PHOTOS}). "
        "Split them: make a folder for each patient inside it, and move their photos there."
    )


def _with_own_ids(patients: list[PatientFolder], root: Path) -> list[PatientFolder]:
    """In order. Photos at the top are named for the root, unless a subfolder has that name."""
    first, *rest = patients
    if first.path == root and any(other.id == first.id for other in rest):
        first = PatientFolder(f"{first.id} (top folder)", first.path, first.names)
    return sorted([first, *rest], key=lambda patient: natural_order(Path(patient.id)))


def _nested(patients: list[PatientFolder]) -> list[Problem]:
    above = {parent for patient in patients for parent in patient.path.parents}
    text = (
        "The folder holds photos as well as folders of photos, and each counts as a patient of "
        "its own. Keep all of one patient's photos in one folder."
    )
    return [Problem(patient.id, text) for patient in patients if patient.path in above]
