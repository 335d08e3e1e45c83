"""What the photos of one patient say together: their dentition, and whether a mirror was used."""

from collections.abc import Sequence

import numpy as np

from cuspid.screening.alignment import SLOTS, Floats
from cuspid.screening.gaps import gap_share
from cuspid.screening.numbering import ARCHES, PLACES, gaps_in, number_photos
from cuspid.screening.records import PhotoRecord

CONTRADICTED = (
    "The other photos show this arch the other way round, so its teeth have no numbers. "
    "Check whether it was taken through a mirror."
)
# One fairly sure gap, or two deep cavities, on the wrong side are a contradiction.
_GAP_WEIGHT = 4
_CAVITY_WEIGHT = 0.5


def reconcile(photos: Sequence[PhotoRecord]) -> list[PhotoRecord]:
    """Number one patient's photos again, together, and withdraw numbers that others contradict."""
    numbered = number_photos(photos)
    facing = [p for p in numbered if p.status == "ok" and p.view in ("front", "left", "right")]
    expected, withdrawn = _one_sided(facing), set[int]()
    for row, arch in enumerate(ARCHES):
        agreement = {
            index: (_one_sided([photo]) * expected)[:, row].sum(1) @ (_GAP_WEIGHT, _CAVITY_WEIGHT)
            for index, photo in enumerate(numbered)
            if photo.view == arch and photo.mirrored is not None
        }
        if min(agreement.values(), default=0) <= -1:
            # An arch's photos were most likely all taken alike, unless one shows otherwise.
            withdrawn |= {index for index, score in agreement.items() if score < 1}
    if not withdrawn:
        return numbered
    # Their gaps must not mislead the other photos.
    return number_photos([_without_side(p) if i in withdrawn else p for i, p in enumerate(photos)])


def _one_sided(photos: Sequence[PhotoRecord]) -> Floats:
    """For gaps and for deep cavities, by arch: 1 at a right slot alone, -1 at a left one alone."""
    gaps = gap_share(sum(map(gaps_in, photos), np.zeros((2, 2, SLOTS))))
    cavities = np.zeros((2, SLOTS))
    for tooth in (tooth for photo in photos for tooth in photo.teeth):
        if tooth.fdi:
            deep, sound = tooth.deep_probability, tooth.grade_probabilities[0]
            cavities[PLACES[tooth.fdi][:2]] += (deep > 0.8) - (sound > 0.8)
    cavities = np.sign(cavities)
    marks = [gaps - gaps[:, ::-1], np.trunc((cavities - cavities[:, ::-1]) / 2)]
    return np.stack(marks)[..., : SLOTS // 2]


def _without_side(photo: PhotoRecord) -> PhotoRecord:
    teeth = [tooth.model_copy(update={"fdi": None}) for tooth in photo.teeth]
    notes = [*photo.notes, CONTRADICTED]
    return photo.model_copy(update={"teeth": teeth, "mirrored": None, "notes": notes})
