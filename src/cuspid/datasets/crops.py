"""Which teeth of a patient's photos may carry the grades of the dentist's sheet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cuspid.datasets.grades import LabelledTooth
from cuspid.dental.notation import is_back_tooth
from cuspid.dental.terms import OCCLUSAL_VIEWS, View
from cuspid.screening.chart import is_whole
from cuspid.screening.records import PhotoRecord

Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Candidate:
    """One tooth in one photo."""

    photo: int
    box: Box
    """In fractions of the photo."""
    fdi: int | None
    view: View | None
    fault: str | None = None
    """Why it may not be labelled, whatever the sheet says."""


@dataclass(frozen=True, slots=True)
class Choice:
    candidate: Candidate
    grade: int | None
    reason: str | None
    """Why it is left out; None when it is cropped."""


def grade_shows(fdi: int, view: View | None) -> bool:
    """A grade belongs to the tooth, and a back tooth's decay seldom shows from the cheek."""
    return view in OCCLUSAL_VIEWS or not is_back_tooth(fdi)


def numbered_by_model(index: int, photo: PhotoRecord) -> Iterator[Candidate]:
    if photo.status != "ok" or not (photo.width and photo.height):
        return
    for tooth in photo.teeth:
        x0, y0, x1, y1 = tooth.box
        box = x0 / photo.width, y0 / photo.height, x1 / photo.width, y1 / photo.height
        fault = None if is_whole(tooth, photo) else "cut off by the edge of the photo"
        yield Candidate(index, box, tooth.fdi, photo.view, fault)


def numbered_by_hand(
    index: int, photo: PhotoRecord, teeth: Sequence[LabelledTooth]
) -> Iterator[Candidate]:
    uses = Counter(tooth.fdi for tooth in teeth)
    for tooth in teeth:
        fault = "its number is used twice in the photo" if uses[tooth.fdi] > 1 else None
        yield Candidate(index, tooth.box, tooth.fdi, photo.view, fault)


def choose(candidate: Candidate, grades: Mapping[int, int], all_views: bool) -> Choice:
    if candidate.fdi is None:
        return Choice(candidate, None, "its number is unsure")
    grade, reason = grades.get(candidate.fdi), candidate.fault
    if grade is None:
        reason = "the sheet has no grade for it"
    elif not (all_views or grade_shows(candidate.fdi, candidate.view)):
        reason = "a back tooth, not in an occlusal view"
    return Choice(candidate, grade, reason)
