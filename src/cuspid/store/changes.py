"""What differs between two visits of one patient."""

from typing import Literal

from cuspid.screening.patient import ChartEntry, PatientRecord, ToothState
from cuspid.screening.records import Record

_UNKNOWN = ("uncertain", "not_seen")


class ToothChange(Record):
    fdi: int
    before: tuple[ToothState, int | None]
    after: tuple[ToothState, int | None]
    trend: Literal["new", "deeper", "treated", "unchecked", "other"]
    """`unchecked`: it was decayed, and this visit does not show it well enough to say."""
    confirmed: bool
    """A clinician stands for both states."""


class Changes(Record):
    teeth: list[ToothChange]
    new_conditions: list[str]
    gone_conditions: list[str]


def changes(earlier: PatientRecord, later: PatientRecord) -> Changes:
    """What was not seen well is never taken to have got better."""
    teeth = [
        change
        for fdi in sorted({*earlier.chart, *later.chart})
        if (change := _change(fdi, *(r.chart.get(fdi, ChartEntry()) for r in (earlier, later))))
    ]
    found_before = _conditions(earlier, "found")
    return Changes(
        teeth=teeth,
        new_conditions=sorted(_conditions(later, "found") - found_before),
        gone_conditions=sorted(
            name
            for name in _conditions(later, "not_found") & found_before
            if later.conditions[name].confirmed or _looked_again(name, earlier, later)
        ),
    )


def _conditions(record: PatientRecord, state: str) -> set[str]:
    return {name for name, entry in record.conditions.items() if entry.state == state}


def _looked_again(condition: str, earlier: PatientRecord, later: PatientRecord) -> bool:
    """Whether the later visit has each view in which the model had found a condition."""
    views = {earlier.photos[index].view for index in earlier.conditions[condition].photos}
    return bool(views) and views <= {photo.view for photo in later.photos if photo.status == "ok"}


def _change(fdi: int, old: ChartEntry, new: ChartEntry) -> ToothChange | None:
    before, after = (old.state, old.grade), (new.state, new.grade)
    was_decayed, is_decayed = old.state == "decayed", new.state == "decayed"
    unknown = old.state in _UNKNOWN or new.state in _UNKNOWN
    if before == after or (unknown and not (was_decayed or is_decayed)):
        return None
    trends = {
        "new": is_decayed and not was_decayed,
        "deeper": is_decayed and (new.grade or 0) > (old.grade or 0),
        "treated": was_decayed and new.state in ("filled", "missing"),
        "unchecked": unknown,
        "other": True,
    }
    return ToothChange.model_validate(
        {
            "fdi": fdi,
            "before": before,
            "after": after,
            "trend": next(trend for trend, holds in trends.items() if holds),
            "confirmed": old.confirmed and new.confirmed,
        }
    )
