"""Files that Cuspid 0.1.0 wrote, of drawn pictures. They are never made again: each must open."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from drawn_classes import draw_classes

import cuspid
from cuspid.api.clinic import Clinic
from cuspid.screening.results import read_result
from cuspid.store.edits import MarkTooth
from cuspid.training.run import Run

STORED = Path(__file__).parent / "v1"


def test_a_result_opens_whole():
    stored = json.loads((STORED / "result.json").read_bytes())
    record = read_result(STORED / "result.json").model_dump(mode="json", exclude_unset=True)
    assert record == stored


def test_a_run_opens_and_its_bundle_predicts(tmp_path):
    run = Run(STORED / "run")
    assert (run.config.recipe["name"], len(run.split), run.metrics.leaky) == ("dchp", 16, False)
    photos = draw_classes(tmp_path / "photos", ["green", "red"], 1)
    assert [one.label for one in cuspid.predict(photos, model=run.folder)] == ["green", "red"]


def test_the_web_database_opens_and_its_corrections_replay(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cuspid.sqlite")) as db:
        db.executescript((STORED / "cuspid.sql").read_text(encoding="utf-8"))
    with Clinic(tmp_path) as clinic:
        stored = clinic.visit(1)
        assert (stored.summary.stage, len(stored.history)) == ("reviewed", 9)
        assert stored.chart.record.review.note == "See again in a month."
        view = clinic.correct(1, MarkTooth(tooth=11, mark=0), stored.visit.revision, "Clinician")
    chart = view.chart.record.chart
    assert (chart[46].state, chart[36].grade, chart[35].grade) == ("filled", 2, 0)
    assert view.summary.conditions == ["ulcer"] and view.summary.stage == "reviewed"
