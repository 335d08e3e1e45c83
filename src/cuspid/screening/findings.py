"""The oral conditions of a patient, from those of their photos."""

from collections.abc import Sequence

from cuspid.screening import pooling
from cuspid.screening.patient import ConditionEntry
from cuspid.screening.records import PhotoRecord

FOUND_FROM = 0.3
"""Chosen on held-out photos dealt into patients: see benchmarks/referrals.py."""


def pool_conditions(photos: Sequence[PhotoRecord]) -> dict[str, ConditionEntry]:
    trusted = {index: photo for index, photo in enumerate(photos) if photo.status == "ok"}
    names = dict.fromkeys(name for photo in trusted.values() for name in photo.conditions)
    return {name: _pool(name, trusted) for name in names}


def _pool(name: str, photos: dict[int, PhotoRecord]) -> ConditionEntry:
    scores = {i: photo.conditions[name] for i, photo in photos.items() if name in photo.conditions}
    flagged = sorted((i for i in scores if name in photos[i].findings), key=lambda i: -scores[i])
    probability = pooling.anywhere(list(scores.values()))
    if not flagged:
        return ConditionEntry(state="not_found", probability=round(probability, 3))
    return ConditionEntry(
        state="found" if probability >= FOUND_FROM else "uncertain",
        probability=round(probability, 3),
        photos=flagged,
    )
