"""A patient's record, which is `result.json`: what all their photos say together."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from cuspid.screening.records import PhotoRecord

FORMAT_VERSION = 1

ToothState = Literal["sound", "decayed", "uncertain", "not_seen"]
Surface = Literal["occlusal", "buccal", "lingual"]
Doubt = Literal["possible_decay", "views_disagree", "biting_surface_not_seen", "poor_photo"]
Advice = Literal["soon", "routine", "retake", "no_finding"]  # the most urgent first
Cause = Literal["deep_decay", "decay", "condition", "no_usable_photo", "incomplete"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Patient(Frozen):
    """Who was screened. `id` is the folder's path within the cohort; the rest is the roster's."""

    id: str
    name: str | None = None
    age: float | None = None
    groups: dict[str, str] = {}  # such as school and class


class Sighting(Frozen):
    """One tooth in one photo: `record.photos[photo].teeth[tooth]`."""

    photo: int
    tooth: int


class ChartEntry(Frozen):
    """One tooth, over all the photos that show it."""

    state: ToothState = "not_seen"
    grade: int | None = None  # 0 when sound, 1 to 3 when decayed, otherwise None
    decay_probability: float | None = None
    doubt: Doubt | None = None  # why the state is uncertain
    surfaces: list[Surface] = []  # seen in a trusted photo; buccal includes labial
    sightings: list[Sighting] = []  # the most telling first


class Suspect(Sighting):
    """A tooth that looks decayed and has no number. It may also be on the chart, from elsewhere."""

    state: Literal["decayed", "uncertain"]
    grade: int | None
    decay_probability: float


class ConditionEntry(Frozen):
    """One oral condition, over all the trusted photos."""

    state: Literal["found", "uncertain", "not_found"]
    probability: float
    photos: list[int] = []  # those in which it was flagged, the strongest first


class Reason(Frozen):
    """One ground for the advice, with a plain English sentence for the dentist."""

    cause: Cause
    text: str
    teeth: list[int] = []  # FDI numbers
    unnumbered: int = 0  # the most suspect teeth without a number in any one photo
    condition: str | None = None


class Referral(Frozen):
    advice: Advice
    reasons: list[Reason] = []  # the most urgent first


class PatientRecord(Frozen):
    format_version: int = FORMAT_VERSION
    cuspid_version: str
    screened_at: datetime
    synthetic: bool = False  # drawn photos, not a person
    patient: Patient
    models: dict[str, str]  # role to name and version
    top_grade: int = 2  # 2 is worded "2 or worse": the grader has not learned grade 3
    dentition: Literal["permanent", "primary", "mixed"] | None  # None when nothing is numbered
    referral: Referral
    chart: dict[int, ChartEntry]  # by FDI number: every place of the dentition, seen or not
    unnumbered: list[Suspect] = []
    conditions: dict[str, ConditionEntry] = {}  # empty when no photo is trusted
    warnings: list[str] = []  # for the dentist, such as a photo filed under two patients
    photos: list[PhotoRecord]
