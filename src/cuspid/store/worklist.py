"""Finding patients, each by their last visit."""

import json
import sqlite3
from datetime import date
from typing import get_args

from cuspid.screening.records import Record
from cuspid.store.patients import searchable
from cuspid.store.summary import Stage, Summary

_MOST_WORDS = 10


class Row(Record):
    patient: int
    name: str
    reference: str
    groups: dict[str, str]
    visit: int
    day: date
    age: float | None
    summary: Summary


class WorkList(Record):
    rows: list[Row]
    counts: dict[Stage, int]
    """Of all who match the search, at each stage."""


def work_list(
    db: sqlite3.Connection, search: str, stage: Stage | None, limit: int, offset: int
) -> WorkList:
    """The most urgent first; among equals, the most uncertain, then the longest waiting."""
    matching, words = _matching(search)
    counts = dict(db.execute(f"SELECT stage, count(*) {matching} GROUP BY stage", words).fetchall())
    rows = db.execute(
        "SELECT patients.id AS patient, name, reference, groups, visit, day, age, summary"
        f" {matching} AND stage = coalesce(?, stage)"
        " ORDER BY urgency, uncertain DESC, day, visit LIMIT ? OFFSET ?",
        (*words, stage, limit, offset),
    )
    return WorkList(
        rows=[
            Row(**{**row, **{name: json.loads(row[name]) for name in ("groups", "summary")}})
            for row in rows
        ],
        counts={stage: counts.get(stage, 0) for stage in get_args(Stage)},
    )


def last_summaries(db: sqlite3.Connection, search: str) -> list[Summary]:
    matching, words = _matching(search)
    rows = db.execute(f"SELECT summary {matching}", words)
    return [Summary.model_validate_json(text) for (text,) in rows]


def last_visits(db: sqlite3.Connection, search: str) -> list[int]:
    """Those with something in them."""
    matching, words = _matching(search)
    rows = db.execute(f"SELECT visit {matching} AND stage != 'capture' ORDER BY search", words)
    return [visit for (visit,) in rows]


def visits_at(db: sqlite3.Connection, stage: Stage) -> list[int]:
    """Earlier visits too."""
    rows = db.execute("SELECT visit FROM summaries WHERE stage = ? ORDER BY visit", (stage,))
    return [visit for (visit,) in rows]


def _matching(search: str) -> tuple[str, list[str]]:
    words = searchable(search).split()[:_MOST_WORDS]
    tables = (
        "FROM patients JOIN summaries ON visit = last_visit JOIN visits ON visits.id = last_visit"
    )
    return f"{tables} WHERE true" + " AND instr(search, ?)" * len(words), words
