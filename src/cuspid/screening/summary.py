"""From a patient's photo records to their patient record. Pure, but for the time of day."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Protocol

import cuspid
from cuspid.screening.chart import chart_teeth, dentition_of, places_of, unnumbered_suspects
from cuspid.screening.findings import pool_conditions
from cuspid.screening.patient import (
    ChartEntry,
    ConditionEntry,
    Patient,
    PatientRecord,
    Review,
    Verdict,
)
from cuspid.screening.records import PhotoRecord
from cuspid.screening.referral import refer

SHEDDING_ENDS_AT_AGE = 13


class Provenance(Protocol):
    """What a record says of its models: loaded ones, or those of a stored screening."""

    @property
    def versions(self) -> dict[str, str]: ...

    @property
    def top_grade(self) -> int: ...


def summarise(
    patient: Patient,
    photos: Sequence[PhotoRecord],
    models: Provenance,
    *,
    review: Review | None = None,
    warnings: Iterable[str] = (),
    synthetic: bool = False,
) -> PatientRecord:
    """Fuse photos that have been reconciled, let a review overrule them, and give the advice."""
    said = review or Review()
    seen = chart_teeth(photos)
    for fdi, verdict in said.teeth.items():
        seen[fdi] = _overrule_tooth(seen.get(fdi, ChartEntry()), verdict)
    dentition = dentition_of(
        fdi for fdi, entry in seen.items() if entry.state not in ("missing", "absent")
    )
    chart = {fdi: seen.get(fdi, ChartEntry()) for fdi in sorted({*places_of(dentition), *seen})}

    settled = {(s.photo, s.tooth) for s in (*said.dismissed, *said.suspects)}
    unsettled = (s for s in unnumbered_suspects(photos) if (s.photo, s.tooth) not in settled)
    unnumbered = [*said.suspects, *unsettled]

    conditions = pool_conditions(photos)
    for name, present in said.conditions.items():
        entry = conditions.get(name, ConditionEntry(state="not_found", probability=0))
        conditions[name] = entry.model_copy(
            update={"state": "found" if present else "not_found", "confirmed": True}
        )

    old_enough = patient.age >= SHEDDING_ENDS_AT_AGE if patient.age is not None else None
    shedding = dentition in ("primary", "mixed") or old_enough is False
    shedding |= dentition is None and not old_enough
    return PatientRecord(
        cuspid_version=cuspid.__version__,
        screened_at=datetime.now(UTC).astimezone().replace(microsecond=0),
        synthetic=synthetic,
        patient=patient,
        models=models.versions,
        top_grade=models.top_grade,
        dentition=dentition,
        referral=refer(chart, unnumbered, conditions, photos, shedding=shedding),
        chart=chart,
        unnumbered=unnumbered,
        conditions=conditions,
        warnings=list(warnings),
        review=review,
        photos=list(photos),
    )


def _overrule_tooth(entry: ChartEntry, verdict: Verdict) -> ChartEntry:
    return entry.model_copy(
        update={
            "state": verdict.state,
            "grade": {"sound": 0, "decayed": verdict.grade}.get(verdict.state),
            "doubt": None,
            "confirmed": True,
            "model_state": entry.state,
            "model_grade": entry.grade,
        }
    )
