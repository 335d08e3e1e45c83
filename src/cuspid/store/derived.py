"""Keeping each visit's chart and summary in step with it, so that reading works nothing out."""

import sqlite3
from typing import get_args

from cuspid.screening.patient import Advice
from cuspid.store import visits
from cuspid.store.chart import Chart, compose, patient_of
from cuspid.store.summary import Summary, summary_of
from cuspid.store.visits import Visit

_URGENCY: tuple[Advice | None, ...] = (*get_args(Advice), None)


def refresh(db: sqlite3.Connection, visit_id: int) -> None:
    """Call once in the transaction of every change to a visit."""
    visits.advance(db, visit_id)
    visit = visits.get(db, visit_id)
    save(db, visit, compose(db, visit))


def make_missing(db: sqlite3.Connection) -> None:
    for (visit,) in db.execute("SELECT id FROM visits EXCEPT SELECT visit FROM charts").fetchall():
        refresh(db, visit)


def save(db: sqlite3.Connection, visit: Visit, chart: Chart) -> None:
    summary = summary_of(chart)
    urgency = _URGENCY.index(summary.advice)
    db.execute("REPLACE INTO charts VALUES (?, ?)", (visit.id, chart.model_dump_json()))
    db.execute(
        "REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)",
        (visit.id, summary.stage, urgency, summary.uncertain, summary.model_dump_json()),
    )
    point_at_last_visit(db, visit.patient.id)


def point_at_last_visit(db: sqlite3.Connection, patient: int) -> None:
    """A visit with nothing in it yet does not hide the findings of the one before."""
    db.execute(
        "UPDATE patients SET last_visit = (SELECT id FROM visits JOIN summaries ON visit = id"
        " WHERE patient = :patient ORDER BY stage = 'capture', day DESC, id DESC LIMIT 1)"
        " WHERE id = :patient",
        {"patient": patient},
    )


def chart(db: sqlite3.Connection, visit: Visit) -> Chart:
    (text,) = db.execute("SELECT chart FROM charts WHERE visit = ?", (visit.id,)).fetchone()
    stored = Chart.model_validate_json(text)
    # The other patient is not named, since a report is handed to a family.
    shared = ", ".join(visits.filed_elsewhere(db, visit.id))
    warnings = (
        [f"Also filed under another visit, so check whose it is: {shared}."] if shared else []
    )
    record = stored.record.model_copy(update={"patient": patient_of(visit), "warnings": warnings})
    return stored.model_copy(update={"record": record})


def summary(db: sqlite3.Connection, visit: int) -> Summary:
    (text,) = db.execute("SELECT summary FROM summaries WHERE visit = ?", (visit,)).fetchone()
    return Summary.model_validate_json(text)
