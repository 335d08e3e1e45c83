"""FDI numbers for the teeth of photos, from the layout model's evidence. Null when unsure.

All the work is done on the picture as it looks, as if it were taken directly. A mirrored photo's
numbers change sides at the very end.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuspid.dental.notation import ALL_TEETH, arch_teeth, is_primary, mirrored
from cuspid.dental.terms import OCCLUSAL_VIEWS, Arch
from cuspid.errors import CuspidError
from cuspid.screening.alignment import SLOTS, Floats, align, gaps_between, order_along_arch
from cuspid.screening.boxes import areas
from cuspid.screening.dentition import SHED_SLOTS, erupted_odds, primary_chance
from cuspid.screening.gaps import gap_votes, present_odds
from cuspid.screening.records import PhotoRecord, ToothRecord

ARCHES: tuple[Arch, ...] = ("upper", "lower")
PLACES = {
    fdi: (row, slot + (SHED_SLOTS.start if primary else 0), int(primary))
    for row, arch in enumerate(ARCHES)
    for primary in (False, True)
    for slot, fdi in enumerate(arch_teeth(arch, primary))
}
"""FDI number to arch, slot and dentition (1 is primary): an index into a tooth's evidence."""
_NUMBERS = {place: fdi for fdi, place in PLACES.items()}

SURE_FROM = 0.9
"""A tooth whose likeliest number is less probable than this gets none."""
# The model sees all teeth at once, so their evidence is far from independent: it counts for less.
_SLOT_WEIGHT = 0.5
_DENTITION_WEIGHT = 0.6
_FLOOR = 0.00005  # evidence for a slot that the model rules out
_OUTSIDE = 0.001  # and for a box being no tooth of the arch
_ONE_TOOTH_BELOW = -0.45  # a gap, in tooth widths
_DOUBLE = 0.02
_CERTAIN = 1e9
_ANY = np.ones((len(ARCHES), SLOTS))


@dataclass(frozen=True)
class _Teeth:
    boxes: Floats
    evidence: Floats
    """By tooth, arch, slot and dentition."""
    arches: NDArray[np.intp]

    def slots(
        self, primary: Floats | None = None, anchors: Sequence[int] = (), present: Floats = _ANY
    ) -> Floats:
        """The probability of each arch and slot for each tooth."""
        evidence = self.evidence.sum(-1)
        outside = _OUTSIDE + (1 - evidence.sum(-1)).clip(0) ** 2
        if primary is not None:
            suits = np.stack([1 - primary, primary], -1)
            suited = (self.evidence * (0.15 + 0.85 * suits / suits.max(-1, keepdims=True))).sum(-1)
            evidence = suited * (evidence.sum(-1) / suited.sum(-1).clip(1e-9))[..., None]
        weighed = (evidence + _FLOOR) ** _SLOT_WEIGHT * present
        if primary is not None:
            weighed *= erupted_odds(primary)
        weighed[list(anchors)] = evidence[list(anchors)] * _CERTAIN
        slots = np.zeros(evidence.shape)
        for arch in set(self.arches.tolist()):
            own = np.flatnonzero(self.arches == arch)
            own = own[order_along_arch(self.boxes[own], evidence[own, arch])]
            slots[own, arch] = align(self.boxes[own], weighed[own, arch], outside[own, arch])
        return slots


def number_photos(photos: Sequence[PhotoRecord]) -> list[PhotoRecord]:
    """Number the photos of one mouth, which settle together which teeth are primary or lost."""
    teeth = {
        index: _read(photo)
        for index, photo in enumerate(photos)
        if any(tooth.resembles for tooth in photo.teeth)
    }
    votes, voters = np.zeros((2, 2, SLOTS))
    alone = {index: own.slots() for index, own in teeth.items()}
    for index, own in teeth.items():
        slots = alone[index] * (1 if photos[index].status == "ok" else 0.3)
        log_odds = np.diff(np.log(own.evidence + 0.01))[..., 0]
        seen = np.stack([(slots * log_odds).sum(0), slots.sum(0)])
        # A photo of unknown side speaks for both sides equally.
        flipped = {False: 0, True: 1, None: 0.5}[photos[index].mirrored]
        vote, voter = (1 - flipped) * seen + flipped * seen[..., ::-1]
        votes, voters = votes + vote, voters + voter
    primary = primary_chance(_DENTITION_WEIGHT * votes / np.sqrt(voters.clip(1)))
    present = _ANY
    if len(teeth) > 1:
        present = present_odds(np.sum([_gaps(photos[i], alone[i]) for i in teeth], 0))

    numbered = list(photos)
    for index, own in teeth.items():
        sides = slice(None, None, -1 if photos[index].mirrored else 1)
        slots = own.slots(primary[:, sides], present=present[:, sides])
        numbered[index] = _with_numbers(photos[index], _decide(slots, primary[:, sides]))
    return numbered


def gaps_in(photo: PhotoRecord) -> Floats:
    """Its `gap_votes`, by the patient's own sides."""
    return _gaps(photo, _read(photo).slots()) if photo.teeth else np.zeros((2, 2, SLOTS))


def _gaps(photo: PhotoRecord, slots: Floats) -> Floats:
    if photo.status != "ok" or photo.mirrored is None:
        return np.zeros((2, 2, SLOTS))
    votes = gap_votes(slots, photo.view)
    return votes[..., ::-1] if photo.mirrored else votes


def renumber(photo: PhotoRecord, fixed: Mapping[int, int]) -> PhotoRecord:
    """Give the teeth at these indices these FDI numbers, and count their arches again from them.

    The numbers also settle whether the photo is mirrored.
    """
    for index, fdi in fixed.items():
        if fdi not in ALL_TEETH or not 0 <= index < len(photo.teeth):
            raise CuspidError(f"Tooth {index} of the photo cannot be {fdi}. Give an FDI number.")
    if len(set(fixed.values())) < len(fixed):
        raise CuspidError("Two teeth of one photo cannot have the same number. Change one.")
    if not fixed:
        return photo

    teeth = _read(photo)
    flipped = _is_mirrored(photo, teeth, fixed)
    anchors = {index: PLACES[_flip(fdi, flipped)] for index, fdi in fixed.items()}
    teeth = _counted_from(teeth, anchors, one_arch=photo.view in OCCLUSAL_VIEWS)
    primary = primary_chance(_corrected_dentition(photo, teeth, anchors))
    counted = _decide(teeth.slots(primary, list(anchors)), primary, sure_from=0.6)

    corrected_arches = {arch for arch, _, _ in anchors.values()}
    numbers: list[int | None] = []
    for index, (tooth, recounted) in enumerate(zip(photo.teeth, counted, strict=True)):
        number = recounted
        if teeth.arches[index] not in corrected_arches and flipped == photo.mirrored:
            number = tooth.fdi and _flip(tooth.fdi, flipped)
        taken = number is not None and _flip(number, flipped) in fixed.values()
        numbers.append(_NUMBERS[anchors[index]] if index in anchors else None if taken else number)
    return _with_numbers(photo.model_copy(update={"mirrored": flipped}), numbers)


def _flip(fdi: int, flipped: bool | None) -> int:
    return mirrored(fdi) if flipped else fdi


def _resemblance(tooth: ToothRecord, flipped: bool | None) -> Mapping[int, float]:
    """A tooth that a person drew has no evidence but its number."""
    return tooth.resembles or ({_flip(tooth.fdi, flipped): 0.9} if tooth.fdi else {})


def _read(photo: PhotoRecord) -> _Teeth:
    boxes = np.array([tooth.box for tooth in photo.teeth], float)
    evidence = np.zeros((len(boxes), 2, SLOTS, 2))
    for index, tooth in enumerate(photo.teeth):
        for fdi, probability in _resemblance(tooth, photo.mirrored).items():
            evidence[index][PLACES[fdi]] = probability
    by_arch = evidence.sum((2, 3))
    arches, known = by_arch.argmax(1), by_arch.any(1)
    if photo.view in ARCHES:
        arches[:] = by_arch.sum(0).argmax() if known.any() else ARCHES.index(photo.view)
    elif known.any():
        arches[~known] = arches[known][_nearest(boxes[~known], boxes[known])]
    elif np.ptp(heights := boxes[:, 1::2].mean(1)) > np.mean(boxes[:, 3] - boxes[:, 1]) / 2:
        arches = (heights > (heights.min() + heights.max()) / 2).astype(np.intp)
    # Of two boxes on one tooth, the surer or larger takes its number.
    merit = np.array([tooth.score for tooth in photo.teeth]) * np.sqrt(areas(boxes))
    doubles = (gaps_between(boxes) < _ONE_TOOTH_BELOW) & (arches[:, None] == arches)
    evidence[(doubles & (merit[:, None] < merit)).any(1)] *= _DOUBLE
    evidence[~known, arches[~known], :, 0] = 1 / SLOTS
    return _Teeth(boxes, evidence, arches)


def _nearest(boxes: Floats, others: Floats) -> NDArray[np.intp]:
    return np.asarray(abs(boxes[:, None] - others).sum(-1).argmin(1))


def _decide(slots: Floats, primary: Floats, sure_from: float = SURE_FROM) -> list[int | None]:
    chances = slots[..., None] * np.stack([1 - primary, primary], -1)
    sure = {
        tooth: (arch, slot, age) for tooth, arch, slot, age in np.argwhere(chances >= sure_from)
    }
    return [_NUMBERS[sure[tooth]] if tooth in sure else None for tooth in range(len(slots))]


def _with_numbers(photo: PhotoRecord, as_seen: Sequence[int | None]) -> PhotoRecord:
    sided = photo.mirrored is not None
    teeth = [
        tooth.model_copy(update={"fdi": _flip(fdi, photo.mirrored) if fdi and sided else None})
        for tooth, fdi in zip(photo.teeth, as_seen, strict=True)
    ]
    return photo.model_copy(update={"teeth": teeth})


def _is_mirrored(photo: PhotoRecord, teeth: _Teeth, fixed: Mapping[int, int]) -> bool:
    """Whichever makes the fixed numbers the smaller correction. One slot does not overturn it."""

    def correction(flipped: bool) -> float:
        slots = np.array([PLACES[_flip(fdi, flipped)][1] for fdi in fixed.values()])
        evidence = teeth.evidence[list(fixed)].sum((1, 3))
        moved = (evidence * abs(np.arange(SLOTS) - slots[:, None])).sum()
        return float(moved) - 1.5 * (flipped == photo.mirrored)

    return correction(True) < correction(False) - 1e-6


def _counted_from(
    teeth: _Teeth, anchors: Mapping[int, tuple[int, int, int]], one_arch: bool
) -> _Teeth:
    """Move each tooth's evidence along the arch as far as that of its nearest anchor must move."""
    slots = teeth.slots().sum(1)
    arches = teeth.arches.copy()
    if one_arch:
        arches[:] = next(iter(anchors.values()))[0]
    arches[list(anchors)] = [arch for arch, _, _ in anchors.values()]
    evidence = np.zeros_like(teeth.evidence)
    for index, arch in enumerate(arches):
        own, shift = teeth.evidence[index, teeth.arches[index]], 0
        if near := [i for i in anchors if arches[i] == arch and slots[i].max() > 0.3]:
            anchor = near[_nearest(teeth.boxes[[index]], teeth.boxes[near])[0]]
            shift = anchors[anchor][1] - int(slots[anchor].argmax())
        if index in anchors:
            evidence[index][anchors[index]] = 1
        else:
            evidence[index, arch] = np.eye(SLOTS, k=-shift) @ own
    return _Teeth(teeth.boxes, evidence, arches)


def _corrected_dentition(
    photo: PhotoRecord, teeth: _Teeth, anchors: Mapping[int, tuple[int, int, int]]
) -> Floats:
    """Log odds of primary: firm at the anchors, and otherwise as the photo stood."""
    log_odds: Floats = np.diff(np.log(teeth.evidence.sum(0) + 0.05))[..., 0] * _DENTITION_WEIGHT
    for tooth in photo.teeth:
        if tooth.fdi is not None:
            place = PLACES[_flip(tooth.fdi, photo.mirrored)][:2]
            log_odds[place] = 3 if is_primary(tooth.fdi) else -3
    # A back tooth of the other dentition puts the whole photo's in doubt; an incisor does not.
    if any(
        abs(slot - 7.5) > 2 and (log_odds[arch, slot] > 0) != primary and log_odds[arch, slot]
        for arch, slot, primary in anchors.values()
    ):
        log_odds[:] = 0
    for arch, slot, primary in anchors.values():
        log_odds[arch, slot] = 12 if primary else -12
    return log_odds
