import pytest
from typer.testing import CliRunner

import cuspid
from cuspid.api import demo as demo_api
from cuspid.cli import app
from cuspid.reports.marks import chart_mark
from cuspid.reports.wording import SYNTHETIC
from cuspid.screening.patient import ChartEntry


@pytest.fixture(autouse=True)
def _small_drawings(monkeypatch):
    monkeypatch.setattr(demo_api, "_SIZE", (400, 300))


def test_the_demo_prints_what_the_models_said_beside_what_was_drawn(tmp_path):
    printed = CliRunner().invoke(app, ["demo", "--out", str(tmp_path)], catch_exceptions=False)
    again = cuspid.demo(tmp_path)
    record = again.record
    assert record.synthetic
    assert SYNTHETIC in printed.stdout
    assert SYNTHETIC in again.report.read_text(encoding="utf-8")
    assert again.report.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    lines = [" ".join(line.split()) for line in printed.stdout.splitlines()]
    for fdi, grade in demo_api.DRAWN_DECAY.items():
        said = chart_mark(record.chart.get(fdi, ChartEntry()), record.top_grade)
        assert f"{fdi} Grade {grade} {said.name}" in lines


def test_the_demo_leaves_a_users_own_photo_alone(tmp_path):
    own = tmp_path / "photos" / "Phantom" / "front.jpg"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"my own photo")
    with pytest.raises(cuspid.CuspidError, match="another --out"):
        cuspid.demo(tmp_path)
    assert own.read_bytes() == b"my own photo"
