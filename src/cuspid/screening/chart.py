"""The tooth chart: each tooth's looks from all the photos, fused surface by surface."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from cuspid.dental.notation import (
    ALL_TEETH,
    PERMANENT_TEETH,
    PRIMARY_TEETH,
    is_back_tooth,
    is_primary,
)
from cuspid.dental.terms import OCCLUSAL_VIEWS
from cuspid.screening import pooling
from cuspid.screening.patient import ChartEntry, Dentition, Doubt, Sighting, Surface, Suspect
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.teeth import likeliest_decay

DECAYED_FROM = 0.85
"""Stricter than for one tooth in one photo: a healthy mouth gives some fifty chances to err."""
DEEP_FROM = 0.5
"""Or this probability of a deep cavity, which is worse to miss and less like a stain."""
SMALLEST_CLEAR_TOOTH = 24
"""Pixels, along the shorter side of its box."""
_EDGE = 0.002


@dataclass(frozen=True)
class Look:
    """One tooth in one photo."""

    sighting: Sighting
    photo: PhotoRecord
    tooth: ToothRecord

    @property
    def probability(self) -> float:
        return self.tooth.caries_probability

    @property
    def deep(self) -> float:
        return self.tooth.deep_probability

    @property
    def is_alarming(self) -> bool:
        return bool(self.tooth.grade) and _convinces(self.probability, self.deep)

    @property
    def trusted(self) -> bool:
        return self.photo.status == "ok"

    @property
    def weight(self) -> float:
        """Its size in its photo, so that a sliver at the corner of the mouth counts for little."""
        x0, y0, x1, y1 = self.tooth.box
        photo_area = (self.photo.width or 1) * (self.photo.height or 1)
        return math.sqrt(max((x1 - x0) * (y1 - y0), 1) / photo_area)

    @property
    def surface(self) -> Surface | None:
        if self.tooth.fdi is None or self.photo.view in (None, "other"):
            return None
        if self.photo.view in OCCLUSAL_VIEWS:
            return "occlusal" if is_back_tooth(self.tooth.fdi) else "lingual"
        return "buccal"

    @property
    def is_clear(self) -> bool:
        """Whole and large enough to clear a surface. Part of a tooth can still show decay."""
        x0, y0, x1, y1 = self.tooth.box
        large = min(x1 - x0, y1 - y0) >= SMALLEST_CLEAR_TOOTH
        return self.trusted and large and is_whole(self.tooth, self.photo)


def is_whole(tooth: ToothRecord, photo: PhotoRecord) -> bool:
    """Whether the tooth stops short of every edge of the photo."""
    x0, y0, x1, y1 = tooth.box
    width, height = photo.width or 1, photo.height or 1
    return min(x0 / width, y0 / height, 1 - x1 / width, 1 - y1 / height) > _EDGE


def looks_at(photos: Sequence[PhotoRecord]) -> Iterator[Look]:
    for photo_index, photo in enumerate(photos):
        if photo.status in ("ok", "retake"):
            for tooth_index, tooth in enumerate(photo.teeth):
                yield Look(Sighting(photo=photo_index, tooth=tooth_index), photo, tooth)


def dentition_of(teeth: Iterable[int]) -> Dentition | None:
    kinds = set(map(is_primary, teeth))
    if len(kinds) == 1:
        return "primary" if kinds.pop() else "permanent"
    return "mixed" if kinds else None


def places_of(dentition: Dentition | None) -> tuple[int, ...]:
    return {"primary": PRIMARY_TEETH, "mixed": ALL_TEETH}.get(dentition or "", PERMANENT_TEETH)


def chart_teeth(photos: Sequence[PhotoRecord]) -> dict[int, ChartEntry]:
    """An entry for each tooth that has its number in some photo."""
    by_number = defaultdict(list)
    for look in looks_at(photos):
        if look.tooth.fdi is not None:
            by_number[look.tooth.fdi].append(look)
    return {fdi: _fuse(fdi, looks) for fdi, looks in by_number.items()}


def _fuse(fdi: int, looks: list[Look]) -> ChartEntry:
    by_surface = defaultdict(list)
    surfaces = sorted({look.surface for look in looks if look.surface and look.is_clear})
    for look in looks:
        # Half a tooth that looks sound does not contradict the whole tooth.
        outdone = look.tooth.grade == 0 and not look.is_clear and look.surface in surfaces
        if look.trusted and not outdone:
            by_surface[look.surface].append(look)
    # Looks at one surface check each other. A sound cheek side says nothing of the biting side.
    worst = max(by_surface.values(), key=_agreed, default=[])
    main_surface = "occlusal" if is_back_tooth(fdi) else "buccal"

    def entry(order: Iterable[Look], **fields: object) -> ChartEntry:
        return ChartEntry.model_validate(
            {
                "surfaces": surfaces,
                "sightings": [look.sighting for look in order],
                "decay_probability": round(_agreed(worst), 3) if worst else None,
                **fields,
            }
        )

    by_suspicion = sorted(looks, key=lambda look: (not look.trusted, -look.probability))
    if any(look.tooth.grade for look in worst):
        deep = pooling.agreed([look.deep for look in worst], [look.weight for look in worst])
        if _convinces(_agreed(worst), deep):
            return entry(by_suspicion, state="decayed", grade=_grade(worst))
    doubt: Doubt
    if not all(map(_mostly_sound, by_surface.values())):
        doubt = "possible_decay"
    elif any(look.trusted and look.is_alarming for look in looks):
        doubt = "views_disagree"
    elif main_surface in surfaces:
        clearest = sorted(
            looks, key=lambda look: (not look.is_clear, look.surface != main_surface, -look.weight)
        )
        return entry(clearest, state="sound", grade=0)
    elif not worst or any(look.surface == main_surface for look in looks):
        doubt = "poor_photo"
    else:
        doubt = "biting_surface_not_seen" if is_back_tooth(fdi) else "outer_surface_not_seen"
    return entry(by_suspicion, state="uncertain", doubt=doubt)


def _convinces(decay: float, deep: float) -> bool:
    return decay >= DECAYED_FROM or deep >= DEEP_FROM


def _agreed(looks: Sequence[Look]) -> float:
    return pooling.agreed([look.probability for look in looks], [look.weight for look in looks])


def _mostly_sound(looks: Sequence[Look]) -> bool:
    return fmean([look.tooth.grade == 0 for look in looks], [look.weight for look in looks]) > 0.5


def _grade(looks: Sequence[Look]) -> int:
    """The likeliest grade, given that the tooth is decayed."""
    weights = [look.weight for look in looks]
    by_grade = zip(*(look.tooth.grade_probabilities for look in looks), strict=True)
    return likeliest_decay([fmean(chances, weights) for chances in by_grade])


def unnumbered_suspects(photos: Sequence[PhotoRecord]) -> list[Suspect]:
    """Teeth with no number that look decayed, the surest first.

    They cannot be matched from photo to photo, so a view's photos must convince together.
    """
    looks = [look for look in looks_at(photos) if look.tooth.fdi is None]
    in_photo = defaultdict(list)
    for look in looks:
        in_photo[look.sighting.photo].append(look)

    def view_convinces(look: Look) -> bool:
        same_view = [
            in_photo[index]
            for index, photo in enumerate(photos)
            if photo.status == "ok" and photo.view == look.photo.view
        ]
        return _convinces(
            pooling.anywhere([max((o.probability for o in own), default=0) for own in same_view]),
            pooling.anywhere([max((o.deep for o in own), default=0) for own in same_view]),
        )

    suspects = []
    for look in sorted(looks, key=lambda look: (not look.trusted, -look.probability)):
        decayed = look.trusted and look.is_alarming and view_convinces(look)
        if look.tooth.grade or look.probability >= 0.5:
            suspects.append(
                Suspect(
                    **look.sighting.model_dump(),
                    state="decayed" if decayed else "uncertain",
                    grade=_grade([look]) if decayed else None,
                    decay_probability=round(look.probability, 3),
                )
            )
    return suspects
