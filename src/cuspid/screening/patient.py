"""A patient's record, which is `result.json`: what all their photos say together."""

from datetime import datetime
from typing import Literal

from cuspid.screening.records import PhotoRecord, Record

FORMAT_VERSION = 1

ModelState = Literal["sound", "decayed", "uncertain", "not_seen"]
ClinicalState = Literal["sound", "decayed", "filled", "missing", "absent"]
"""`missing` is through caries, `absent` for any other cause. Only a clinician can say which."""
ToothState = Literal[ModelState, ClinicalState]
Surface = Literal["occlusal", "buccal", "lingual"]
"""Buccal includes labial, and lingual includes palatal."""
Doubt = Literal[
    "possible_decay",
    "views_disagree",
    "biting_surface_not_seen",
    "outer_surface_not_seen",
    "poor_photo",
]
Dentition = Literal["permanent", "primary", "mixed"]
Advice = Literal["soon", "routine", "retake", "no_finding"]
"""The most urgent first."""
Cause = Literal["deep_decay", "decay", "condition", "no_usable_photo", "incomplete"]


class Patient(Record):
    id: str
    """The path of their folder within the cohort. The other fields come from the roster."""
    name: str | None = None
    age: float | None = None
    groups: dict[str, str] = {}
    """Such as school and class."""


class Sighting(Record):
    """One tooth in one photo: `record.photos[photo].teeth[tooth]`."""

    photo: int
    tooth: int


class Suspect(Sighting):
    """A tooth that looks decayed and has no number. Another photo may have put it on the chart."""

    state: Literal["decayed", "uncertain"]
    grade: int | None
    decay_probability: float


class Verdict(Record):
    """A clinician's word on one tooth."""

    state: ClinicalState
    grade: int | None = None


class Review(Record):
    """What a clinician has said, which overrules the models."""

    teeth: dict[int, Verdict] = {}
    conditions: dict[str, bool] = {}
    dismissed: list[Sighting] = []
    """Suspect teeth without a number that are not decayed."""
    suspects: list[Suspect] = []
    """Teeth without a number that are, whatever the model said."""
    signed_by: str | None = None
    signed_at: str | None = None
    note: str | None = None


class ChartEntry(Record):
    """One tooth, over all the photos that show it."""

    state: ToothState = "not_seen"
    grade: int | None = None
    """0 when sound, 1 to 3 when decayed."""
    decay_probability: float | None = None
    doubt: Doubt | None = None
    """Why the state is uncertain."""
    surfaces: list[Surface] = []
    """Those seen well."""
    sightings: list[Sighting] = []
    """The most telling first."""
    confirmed: bool = False
    """The state and grade are a clinician's, and the next two fields hold the model's."""
    model_state: ToothState | None = None
    model_grade: int | None = None


class ConditionEntry(Record):
    """One oral condition, over all the trusted photos."""

    state: Literal["found", "uncertain", "not_found"]
    probability: float
    photos: list[int] = []
    """Those in which it was flagged, the strongest first."""
    confirmed: bool = False


class Reason(Record):
    """One ground for the advice."""

    cause: Cause
    text: str
    """A short phrase for the dentist. It names no tooth, so it holds in any notation."""
    teeth: list[int] = []
    unnumbered: int = 0
    """The most suspect teeth without a number in any one photo."""
    condition: str | None = None
    views: list[str] = []
    """Those still to be photographed."""


class Referral(Record):
    advice: Advice
    reasons: list[Reason] = []
    """The most urgent first."""


class SourcePhoto(Record):
    sha256: str | None
    """None when the file could not be opened."""
    likeness: str | None = None
    """A hash of the picture that survives resizing and recompression."""
    shared: bool = False
    """The same file was filed under another patient."""


class Source(Record):
    """Where `screen` found the photos, and what a rerun compares."""

    folder: str
    """Absolute. The `path` of each photo is relative to it."""
    fingerprint: str
    """Of the photos, models and settings."""
    photos: list[SourcePhoto]


class PatientRecord(Record):
    format_version: int = FORMAT_VERSION
    cuspid_version: str
    screened_at: datetime
    synthetic: bool = False
    """The photos are drawings, not of a person."""
    patient: Patient
    models: dict[str, str]
    """Role to name and version."""
    top_grade: int = 2
    """2 is worded "2 or worse": the grader has not learned grade 3."""
    dentition: Dentition | None
    """None when no tooth has a number."""
    referral: Referral
    chart: dict[int, ChartEntry]
    """By FDI number: every place of the dentition, seen or not."""
    unnumbered: list[Suspect] = []
    conditions: dict[str, ConditionEntry] = {}
    """Empty when no photo is trusted."""
    warnings: list[str] = []
    """For the dentist, such as a photo filed under two patients."""
    review: Review | None = None
    photos: list[PhotoRecord]
    source: Source | None = None
