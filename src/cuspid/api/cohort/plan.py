"""What there is to do for each patient, and whether an earlier run has done it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from cuspid.api.cohort.job import Job, JobPhoto, Settings
from cuspid.bundle.runtime import file_sha256
from cuspid.dental.terms import Arch, Occlusal
from cuspid.photos.load import MAX_BYTES
from cuspid.progress import track
from cuspid.screening.batch import side_by_side
from cuspid.screening.copies import shared_files
from cuspid.screening.discovery import PatientFolder
from cuspid.screening.patient import Patient
from cuspid.screening.results import PATIENT_FILES, RESULT, DamagedResult, read_result

if TYPE_CHECKING:
    from cuspid.datasets.roster import RosterEntry


def plan(
    folders: Sequence[PatientFolder],
    roster: Mapping[str, "RosterEntry"],
    occlusal: Occlusal | None,
    settings: Settings,
) -> list[Job]:
    """A job for each folder. Photos are known by their content, since copying changes dates."""
    digests = digests_of(folders)
    shared = shared_files(digests)
    jobs = []
    for folder in folders:
        photos = tuple(
            JobPhoto(name, digest, digest in shared)
            for name, digest in zip(folder.names, digests[folder.id], strict=True)
        )
        patient = Patient(id=folder.id)
        by_arch: dict[Arch, Occlusal | None] = dict.fromkeys(get_args(Arch), occlusal)
        if entry := roster.get(folder.id):
            patient = Patient(id=folder.id, name=entry.name, age=entry.age, groups=entry.groups)
            by_arch.update(entry.occlusal)
        jobs.append(Job(patient, str(folder.path.absolute()), photos, by_arch, settings))
    return jobs


def digests_of(folders: Sequence[PatientFolder]) -> dict[str, list[str | None]]:
    """The hash of each photo, by patient."""
    hashed = side_by_side(lambda folder: (folder.id, list(map(_digest, folder.photos))), folders)
    return dict(track(hashed, "Reading photos", len(folders)))


def _digest(path: Path) -> str | None:
    """None for a file that the loader will refuse, and say why."""
    try:
        return file_sha256(path) if 0 < path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None


def is_finished(job: Job, folder: Path) -> bool:
    """Whether `folder` holds all this job's files. A result from a newer Cuspid is an error."""
    try:
        source = read_result(folder / RESULT).source
    except (OSError, DamagedResult):
        return False
    return (
        source is not None
        and source.fingerprint == job.fingerprint
        and all((folder / name).is_file() for name in PATIENT_FILES)
        # A report must not keep its warning once the copy under another patient is gone.
        and all(
            now.shared for was, now in zip(source.photos, job.photos, strict=True) if was.shared
        )
    )
