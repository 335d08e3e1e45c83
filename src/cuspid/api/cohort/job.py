"""One patient, from photos to the bytes of their files. It writes nothing, so it runs anywhere."""

import contextlib
import hashlib
import json
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cuspid
from cuspid.dental.notation import Notation
from cuspid.dental.terms import Arch, Occlusal
from cuspid.errors import CuspidError
from cuspid.reports.fhir import fhir_bundle
from cuspid.reports.html import patient_html
from cuspid.reports.pages import environment
from cuspid.reports.patient import patient_report
from cuspid.reports.pdf import patient_pdf
from cuspid.screening.batch import side_by_side
from cuspid.screening.copies import likeness
from cuspid.screening.discovery import printable
from cuspid.screening.examine import Examined, load_and_examine
from cuspid.screening.models import Models
from cuspid.screening.patient import Patient, Source, SourcePhoto
from cuspid.screening.reconcile import reconcile
from cuspid.screening.results import FHIR, HTML, PDF, RESULT
from cuspid.screening.summary import summarise

log = logging.getLogger(__name__)

Outcome = dict[str, bytes] | str
"""A patient's files by name, or why they could not be made."""


@dataclass(frozen=True, slots=True)
class Settings:
    """What all the patients of one run have in common."""

    models_digest: str
    notation: Notation
    synthetic: bool


@dataclass(frozen=True, slots=True)
class JobPhoto:
    name: str
    sha256: str | None
    shared: bool = False
    content: bytes | None = None
    """Carried along when the job runs on another machine."""


@dataclass(frozen=True, slots=True)
class Job:
    patient: Patient
    folder: str
    photos: tuple[JobPhoto, ...]
    occlusal: Mapping[Arch, Occlusal | None]
    settings: Settings

    @property
    def fingerprint(self) -> str:
        """Changes with whatever would change the patient's files, and not if the folder moves."""
        settings = self.settings
        facts = [
            [cuspid.__version__, settings.models_digest, settings.notation, settings.synthetic],
            [self.patient.model_dump(), dict(self.occlusal)],
            [(photo.name, photo.sha256) for photo in self.photos],
        ]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def warm_up(models: Models) -> None:
    """Load, on a spare thread, what the first patient would otherwise wait for step by step."""

    def load() -> None:
        # The photos need the encoder first, and load it themselves. They also report any fault.
        with contextlib.suppress(Exception):
            for bundle in models.bundles.values():
                bundle.graph.session()
            environment().get_template("patient.html")

    threading.Thread(target=load).start()


def attempt(job: Job, models: Models, threaded: bool = False) -> Outcome:
    """One patient's fault, whatever it is, must not stop the rest."""
    try:
        return _files(job, models, threaded)
    except CuspidError as error:
        return str(error)
    except Exception as error:
        log.debug("Screening %s failed", job.patient.id, exc_info=True)
        return f"Screening failed ({type(error).__name__}: {error}). Try this folder by itself."


def _files(job: Job, models: Models, threaded: bool) -> dict[str, bytes]:
    def look(photo: JobPhoto) -> Examined:
        source = Path(job.folder, photo.name) if photo.content is None else photo.content
        return load_and_examine(source, models, job.occlusal, printable(photo.name))

    examined = list((side_by_side if threaded else map)(look, job.photos))
    decoded = [each.photo for each in examined]
    source = Source(
        folder=printable(job.folder),
        fingerprint=job.fingerprint,
        photos=[
            SourcePhoto(
                sha256=file.sha256,
                likeness=likeness(photo.pixels) if photo else None,
                shared=file.shared,
            )
            for file, photo in zip(job.photos, decoded, strict=True)
        ],
    )
    record = summarise(
        job.patient,
        reconcile([each.record for each in examined]),
        models,
        warnings=_warnings(job),
        synthetic=job.settings.synthetic,
    ).model_copy(update={"source": source})
    report = patient_report(record, decoded, job.settings.notation)
    return {
        RESULT: record.model_dump_json().encode(),
        HTML: patient_html(report).encode(),
        PDF: patient_pdf(report),
        FHIR: json.dumps(fhir_bundle(record), indent=1).encode(),
    }


def _warnings(job: Job) -> list[str]:
    # The other patient is not named, since this report is handed to a family.
    shared = ", ".join(printable(photo.name) for photo in job.photos if photo.shared)
    return [f"Also filed under another patient, so check whose it is: {shared}."] if shared else []
