"""The referral rule. The first line that holds gives the advice.

soon        a tooth of grade 2 or worse, four or more decayed teeth, or an ulcer
routine     any other decayed tooth or condition; missing teeth only in a permanent dentition
retake      nothing found, but no usable photo, or none of the front or of an arch
no_finding  otherwise
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from cuspid.screening.patient import (
    Advice,
    ChartEntry,
    ConditionEntry,
    Reason,
    Referral,
    Suspect,
)
from cuspid.screening.records import PhotoRecord

MANY_DECAYED = 4
FEWEST_TEETH_IN_VIEW = 6
"""A photo with fewer is a close-up, and does not stand for its view."""
_NEEDED_VIEWS = {"front": ("front", "left", "right"), "upper": ("upper",), "lower": ("lower",)}
_CONDITION_TEXTS = {
    "caries": "Signs of decay in the photos as a whole",
    "hypodontia": "Missing teeth",
}

Ground = tuple[Advice, Reason]


def refer(
    chart: Mapping[int, ChartEntry],
    unnumbered: Sequence[Suspect],
    conditions: Mapping[str, ConditionEntry],
    photos: Sequence[PhotoRecord],
    *,
    shedding: bool,
) -> Referral:
    """`shedding` is whether a gap may be no more than a primary tooth that has fallen out."""
    grounds = [*_decay(chart, unnumbered), *_conditions(conditions, shedding), *_unseen(photos)]
    grounds.sort(key=lambda ground: ("soon", "routine", "retake").index(ground[0]))
    advice = grounds[0][0] if grounds else "no_finding"
    return Referral(advice=advice, reasons=[reason for _, reason in grounds])


def fewest_teeth(suspects: Sequence[Suspect]) -> int:
    """How many different teeth these must be, since two photos may show the same one."""
    return max(Counter(suspect.photo for suspect in suspects).values(), default=0)


def _decay(chart: Mapping[int, ChartEntry], unnumbered: Sequence[Suspect]) -> Iterator[Ground]:
    teeth = {fdi: entry.grade or 1 for fdi, entry in chart.items() if entry.state == "decayed"}
    suspects = [suspect for suspect in unnumbered if suspect.state == "decayed"]
    many = max(len(teeth), fewest_teeth(suspects)) >= MANY_DECAYED
    early = f"Early decay ({MANY_DECAYED} or more decayed teeth in all)" if many else "Early decay"
    for deep in (True, False):
        numbers = sorted(fdi for fdi, grade in teeth.items() if (grade >= 2) == deep)
        others = fewest_teeth([s for s in suspects if ((s.grade or 1) >= 2) == deep])
        if numbers or others:
            reason = Reason(
                cause="deep_decay" if deep else "decay",
                text="Deep decay" if deep else early,
                teeth=numbers,
                unnumbered=others,
            )
            yield "soon" if deep or many else "routine", reason


def _conditions(conditions: Mapping[str, ConditionEntry], shedding: bool) -> Iterator[Ground]:
    for name, entry in conditions.items():
        natural_gap = name == "hypodontia" and shedding and not entry.confirmed
        if entry.state == "found" and not natural_gap:
            text = _CONDITION_TEXTS.get(name, name.capitalize())
            reason = Reason(cause="condition", text=text, condition=name)
            yield "soon" if name == "ulcer" else "routine", reason


def _unseen(photos: Sequence[PhotoRecord]) -> Iterator[Ground]:
    trusted = [photo for photo in photos if photo.status == "ok"]
    seen = {photo.view for photo in trusted if len(photo.teeth) >= FEWEST_TEETH_IN_VIEW}
    views = [view for view, will_do in _NEEDED_VIEWS.items() if seen.isdisjoint(will_do)]
    if not trusted:
        yield "retake", Reason(cause="no_usable_photo", text="No usable photo", views=views)
    elif views:
        text = f"Not seen well: {', '.join(views)} teeth"
        yield "retake", Reason(cause="incomplete", text=text, views=views)
