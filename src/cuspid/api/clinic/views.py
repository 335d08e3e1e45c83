"""What the clinic answers with."""

import sqlite3

from cuspid.screening.patient import PatientRecord
from cuspid.screening.records import Record
from cuspid.store import derived, patients, visits
from cuspid.store.changes import Changes, changes
from cuspid.store.chart import Chart
from cuspid.store.edits import Correction
from cuspid.store.log import standing
from cuspid.store.patients import StoredPatient
from cuspid.store.summary import Summary
from cuspid.store.visits import StoredPhoto, Visit


class VisitView(Record):
    visit: Visit
    photos: list[StoredPhoto]
    """In the order of `chart.record.photos`."""
    chart: Chart
    summary: Summary
    history: list[Correction]
    standing: list[int]
    """The revisions in `history` that have not been undone."""


class Arrival(Record):
    photo: int
    repeated: bool
    """The visit had this very file already, so sending a photo twice is harmless."""
    view: VisitView


class VisitLine(Record):
    visit: Visit
    summary: Summary
    changes: Changes | None
    """Since the last visit before it that has findings."""


class PatientView(Record):
    patient: StoredPatient
    visits: list[VisitLine]
    """Oldest first."""


def visit_view(db: sqlite3.Connection, visit_id: int) -> VisitView:
    visit = visits.get(db, visit_id)
    history = visits.corrections(db, visit_id)
    return VisitView(
        visit=visit,
        photos=visits.photos(db, visit_id),
        chart=derived.chart(db, visit),
        summary=derived.summary(db, visit_id),
        history=history,
        standing=[correction.revision for correction in standing(history)],
    )


def patient_view(db: sqlite3.Connection, patient: int) -> PatientView:
    lines = []
    earlier: PatientRecord | None = None
    for visit_id in visits.of_patient(db, patient):
        visit, summary = visits.get(db, visit_id), derived.summary(db, visit_id)
        record = derived.chart(db, visit).record if summary.advice else None
        changed = changes(earlier, record) if earlier and record else None
        lines.append(VisitLine(visit=visit, summary=summary, changes=changed))
        earlier = record or earlier
    return PatientView(patient=patients.get(db, patient), visits=lines)
