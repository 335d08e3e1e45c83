"""What the photos of one patient say together: their dentition, and whether a mirror was used."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cuspid.dental.notation import arch_of
from cuspid.dental.terms import Arch
from cuspid.screening.alignment import SLOTS, Floats
from cuspid.screening.boxes import areas, intersections
from cuspid.screening.layout import span_of
from cuspid.screening.numbering import ARCHES, PLACES, number_photos
from cuspid.screening.records import PhotoRecord

CONTRADICTED = (
    "The other photos show this arch the other way round, so its teeth have no numbers. "
    "Check whether it was taken through a mirror."
)
# What an arch shows on one side only: the weight of a gap, and of a deep cavity.
_MARKS = np.array([2, 1])
_CONTRADICTED_FROM = 2


def reconcile(photos: Sequence[PhotoRecord]) -> list[PhotoRecord]:
    """Number one patient's photos again, together, and withdraw numbers that others contradict."""
    numbered = number_photos(photos)
    facing = [p for p in numbered if p.status == "ok" and p.view in ("front", "left", "right")]
    for arch in ARCHES:
        expected = np.sign(sum((_marks(photo, arch) for photo in facing), np.zeros((2, SLOTS))))
        agreement = {
            index: _agreement(_marks(photo, arch), expected)
            for index, photo in enumerate(numbered)
            if photo.view == arch and photo.mirrored is not None
        }
        if min(agreement.values(), default=0) <= -_CONTRADICTED_FROM:
            # An arch's photos were most likely all taken alike, unless one shows otherwise.
            for index in (i for i, score in agreement.items() if score < _CONTRADICTED_FROM):
                numbered[index] = _without_side(numbered[index])
    return numbered


def _marks(photo: PhotoRecord, arch: Arch) -> Floats:
    """For each kind of mark and each slot: 1 if it is there, -1 if it is not, 0 if unseen."""
    marks = np.zeros((2, SLOTS))
    teeth = {PLACES[t.fdi][1]: t for t in photo.teeth if t.fdi and arch_of(t.fdi) == arch}
    for slot, tooth in teeth.items():
        deep, sound = sum(tooth.grade_probabilities[2:]) > 0.8, tooth.grade_probabilities[0] > 0.8
        marks[:, slot] = -1, deep - sound
    unnumbered = np.array([t.box for t in photo.teeth if t.fdi is None], float).reshape(-1, 4)
    for first, second in pairwise(sorted(teeth)):
        span = np.array(span_of(np.array([teeth[first].box, teeth[second].box], float)))
        if not (intersections(span[None], unnumbered) > areas(unnumbered) / 2).any():
            marks[0, first + 1 : second] = 1
    return marks


def _agreement(seen: Floats, expected: Floats) -> float:
    """Positive when one-sided marks are on the same side in both, negative when they are not."""
    one_sided = [np.trunc((marks - marks[:, ::-1]) / 2) for marks in (seen, expected)]
    return float(_MARKS @ (one_sided[0] * one_sided[1]).sum(1)) / 2


def _without_side(photo: PhotoRecord) -> PhotoRecord:
    teeth = [tooth.model_copy(update={"fdi": None}) for tooth in photo.teeth]
    notes = [*photo.notes, CONTRADICTED]
    return photo.model_copy(update={"teeth": teeth, "mirrored": None, "notes": notes})
